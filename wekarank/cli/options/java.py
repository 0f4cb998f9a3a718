"""The options that say how Java starts and which Weka runs."""

import functools
from collections.abc import Callable
from typing import Any

from wekarank.bridge.jvm import claim_process, configure_java
from wekarank.cli.options.common import PATH, stacked
from wekarank.cli.sections import java_flag, memory_flag

_SETTINGS = ("heap", "weka_jar", "jars", "packages", "stock_weka")
_UNSET = (None, False, ())


def java_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options and apply them. The command gets no new parameter."""

    @stacked(
        memory_flag("--heap", metavar="SIZE", help="Java's largest heap, such as 512m or 4g."),
        java_flag("--weka-jar", type=PATH, metavar="FILE", help="Another weka.jar to use."),
        java_flag(
            "--jar", "jars", type=PATH, multiple=True, metavar="FILE", help="An extra jar. Repeats."
        ),
        java_flag("--packages", is_flag=True, help="Load the installed Weka packages."),
        java_flag(
            "--stock-weka", is_flag=True, help="Use no fast parts: slower, with the same results."
        ),
    )
    @functools.wraps(function)
    def wrapper(**given: Any) -> Any:
        claim_process()
        # A flag that was not given leaves the environment's setting as it is.
        settings = {name: given.pop(name) for name in _SETTINGS}
        configure_java(**{name: value for name, value in settings.items() if value not in _UNSET})
        return function(**given)

    return wrapper
