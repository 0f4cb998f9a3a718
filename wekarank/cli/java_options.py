"""The options that say how the JVM starts."""

import functools
from collections.abc import Callable
from typing import Any

import click

from wekarank.bridge.jvm import claim_process, configure_java
from wekarank.cli.options import PATH, stacked


def java_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options and apply them. The command gets no new parameter."""

    @stacked(
        click.option("--heap", metavar="SIZE", help="Java's largest heap, such as 512m or 4g."),
        click.option("--weka-jar", type=PATH, metavar="FILE", help="Another weka.jar to use."),
        click.option(
            "--jar", "jars", type=PATH, multiple=True, metavar="FILE", help="An extra jar. Repeats."
        ),
        click.option("--packages", is_flag=True, help="Load the installed Weka packages."),
    )
    @functools.wraps(function)
    def wrapper(
        heap: str | None, weka_jar: str | None, jars: tuple[str, ...], packages: bool, **rest: Any
    ) -> Any:
        claim_process()
        configure_java(heap=heap, weka_jar=weka_jar, jars=jars or None, packages=packages or None)
        return function(**rest)

    return wrapper
