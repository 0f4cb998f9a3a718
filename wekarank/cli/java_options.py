"""How the JVM starts: the options for that, and what suits the work."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from wekarank.bridge.jvm import claim_process, configure_java, expect_brief_run
from wekarank.cli.options import PATH, stacked

#: Learners whose time grows gently with the data, so that small data means a brief run.
_QUICK_LEARNERS = re.compile(r"([\w.]*\.)?(J48|NaiveBayes)(\s.*)?")
#: Values times folds. Up to here these learners finish sooner with Java's quick compiler alone.
_BRIEF_WORK = 300_000


def suit_java_to(learner: str, n_values: int, folds: int) -> None:
    """For a command whose whole work is to find this learner's metrics on so much data."""
    if _QUICK_LEARNERS.fullmatch(learner.strip()) and n_values * folds <= _BRIEF_WORK:
        expect_brief_run()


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
