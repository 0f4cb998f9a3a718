"""The options that say when kept models are dropped."""

import functools
from collections.abc import Callable
from typing import Any

import click

from wekarank.cli.options.common import stacked


def memory_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets ``eviction``: those settings of `Eviction` that the user gave."""

    @stacked(
        click.option(
            "--heap-threshold",
            type=float,
            metavar="SHARE",
            help="Drop kept models when Java's heap is fuller than this.  [default: 0.9]",
        ),
        click.option(
            "--drop-share",
            type=float,
            metavar="SHARE",
            help="The least-used share of the models to drop each time.  [default: 0.2]",
        ),
        click.option("--max-models", type=int, metavar="N", help="Keep at most this many models."),
    )
    @functools.wraps(function)
    def wrapper(**rest: Any) -> Any:
        given = {name: rest.pop(name) for name in ("heap_threshold", "drop_share", "max_models")}
        eviction = {name: value for name, value in given.items() if value is not None}
        return function(eviction=eviction, **rest)

    return wrapper
