"""The flags that follow from the tables of methods and splits."""

import functools
from collections.abc import Callable
from typing import Any

import click

from wekarank.cascade.methods import CASCADE, DEFAULT_METHODS, METHODS
from wekarank.cascade.splits import SPLITS, column_splits
from wekarank.cli.options.common import Decorator, stacked, was_given

methods_option: Decorator = click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(METHODS),
    metavar="NAME",
    callback=lambda _context, _option, names: names or None,
    help=f"A ranking method: {', '.join(METHODS)}. Repeats.  "
    f"[default: {' and '.join(DEFAULT_METHODS)}]",
)

method_option: Decorator = click.option(
    "--method",
    type=click.Choice(METHODS),
    default=CASCADE,
    show_default=True,
    metavar="NAME",
    help=f"The ranking method: {', '.join(METHODS)}.",
)


def split_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets ``group``, ``time`` and so on, to hand on as they are."""
    names = column_splits()
    flags = (
        click.option(f"--{name}", metavar="COLUMN", help=SPLITS[name].column_help)
        for name in names.values()
    )

    @stacked(*flags)
    @functools.wraps(function)
    def wrapper(**given: Any) -> Any:
        for argument, name in names.items():
            if given[argument] is not None:
                _check_column(name, given[argument])
        return function(**given)

    return wrapper


def _check_column(split: str, column: str) -> None:
    if not SPLITS[split].takes_folds and was_given("folds"):
        raise click.UsageError(f"--{split} decides the folds, so leave out -x.")
    ignored = click.get_current_context().params.get("ignore") or ()
    if column in {part.strip() for entry in ignored for part in (entry, *entry.split(","))}:
        raise click.UsageError(
            f"--{split} must read its column, which is no feature. Leave it out of --ignore."
        )
    # Everywhere else a position is the file's, but a split sees only the columns that were read.
    if was_given("ignore") and (column.isdecimal() or column in ("first", "last")):
        raise click.UsageError(f"With --ignore, give --{split} the column's name, not its place.")
