"""The options that say how to rank: length, method, protocol, splits, promise and memory."""

import functools
from collections.abc import Callable
from typing import Any

import click

from wekarank.cascade.methods import CASCADE, DEFAULT_METHODS, METHODS, ONE_MODEL
from wekarank.cascade.model_cache import MODES, Eviction
from wekarank.cascade.splits import SPLITS, column_splits
from wekarank.cli.options.common import PATH, Decorator, none_if_empty, stacked, was_given
from wekarank.cli.sections import memory_flag, split_flag
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import PROTOCOLS, list_length
from wekarank.ranker.recipe import CALIBRATIONS, DEFAULT_CALIBRATION_SHARE


def k_option(
    description: str = "The lists' length.  [default: 3, or the number of classes]",
) -> Decorator:
    return click.option("-k", "k", type=int, metavar="N", help=description)


def refuse_long_k(k: int | None, data: Dataset) -> None:
    """A ranker cuts k to fit, for the sake of scikit-learn's folds. Here it is a slip."""
    if k is not None:
        list_length(k, len(data.classes), data.source)


protocol_option = click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    default="weka",
    show_default=True,
    help="thesis gives the original program's numbers, faults included.",
)

mode_option = memory_flag(
    "--mode",
    type=click.Choice(MODES),
    default="dynamic",
    show_default=True,
    help="Train models when rows need them, or all beforehand. The lists are the same.",
)

saved_mode_option = memory_flag(
    "--mode",
    type=click.Choice(MODES),
    help="Train models when rows need them, which keeps the training rows, or all now.  "
    "[default: static, unless the rows are kept]",
)

_REDUCTION = 'Shrink the training rows first: "bireduct epsilon=0.2", "sample rows=25%".'


def _none_if_so_named(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    return None if text == "none" else text


reduction_option = click.option(
    "--reduce", metavar="METHOD", callback=_none_if_so_named, help=_REDUCTION
)

reductions_option = click.option(
    "--reduce",
    "reductions",
    multiple=True,
    metavar="METHOD",
    help=f"{_REDUCTION} Repeats; none is the full data. A sweep, "
    '"sample rows={10,25,50,100}%", gives a learning curve.',
)

_FOR_TEXT = f"{ONE_MODEL} for text without -W"

methods_option: Decorator = click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(METHODS),
    metavar="NAME",
    callback=none_if_empty,
    help=f"A ranking method: {', '.join(METHODS)}. Repeats.  "
    f"[default: {' and '.join(DEFAULT_METHODS)}; {_FOR_TEXT}]",
)

method_option: Decorator = click.option(
    "--method",
    type=click.Choice(METHODS),
    metavar="NAME",
    help=f"The ranking method: {', '.join(METHODS)}.  [default: {CASCADE}; {_FOR_TEXT}]",
)


def split_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets ``group``, ``time`` and so on, to hand on as they are."""
    names = column_splits()
    flags = (
        split_flag(f"--{name}", metavar="COLUMN", help=SPLITS[name].column_help)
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


def holdout_options(split_help: str) -> Decorator:
    """The command gets ``test``, ``split_percentage`` and ``preserve_order``."""
    test_help = "Test on this file, matched by name."
    order_help = "Do not shuffle before that split."
    return stacked(
        click.option("-T", "--test", type=PATH, metavar="FILE", help=test_help),
        split_flag(
            "-split-percentage", "--split-percentage", type=float, metavar="P", help=split_help
        ),
        split_flag("-preserve-order", "--preserve-order", is_flag=True, help=order_help),
    )


_LEAVING_OUT = {"ignore": "--ignore", "ids": "--id"}


def _check_column(split: str, column: str) -> None:
    if not SPLITS[split].takes_folds and was_given("folds"):
        raise click.UsageError(f"--{split} decides the folds, so leave out -x.")
    given = click.get_current_context().params
    ignored = given.get("ignore") or ()
    if column in {part.strip() for entry in ignored for part in (entry, *entry.split(","))}:
        raise click.UsageError(
            f"--{split} must read its column, which is no feature. Leave it out of --ignore."
        )
    # Everywhere else a position is the file's, but a split sees only the columns that were read.
    shifting = next((flag for name, flag in _LEAVING_OUT.items() if given.get(name)), None)
    if shifting and (column.isdecimal() or column in ("first", "last")):
        raise click.UsageError(f"With {shifting}, give --{split} the column's name, not its place.")


def confidence_option(remark: str = "", **settings: Any) -> Decorator:
    description = f"How often a list must hold its row's class, such as 0.95.  {remark}".strip()
    return click.option("--confidence", type=float, metavar="SHARE", help=description, **settings)


promise_options: Decorator = stacked(
    confidence_option("Each list is then just long enough."),
    click.option(
        "--per-class",
        is_flag=True,
        help="Meet --confidence for each class. A list may then be longer than -k.",
    ),
    click.option(
        "--calibration",
        type=click.Choice(CALIBRATIONS),
        help="Set the lengths on held-out rows, or by cross-validation and train on all.  "
        "[default: cv with --per-class or --time, else holdout]",
    ),
    click.option(
        "--calibration-share",
        type=float,
        default=DEFAULT_CALIBRATION_SHARE,
        show_default=True,
        metavar="SHARE",
        help="The share of rows to hold out.",
    ),
)


def refuse_idle_flags(confidence: float | None, calibration: str) -> None:
    for name in ("calibration", "calibration_share"):
        if was_given(name) and confidence is None:
            raise click.UsageError(f"--{name.replace('_', '-')} applies only with --confidence.")
    if calibration == "cv" and was_given("calibration_share"):
        raise click.UsageError("--calibration cv holds no rows out, so drop --calibration-share.")
    if calibration != "cv" and was_given("folds"):
        raise click.UsageError("-x applies only with --calibration cv.")


def memory_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets ``eviction``: those settings of `Eviction` that the user gave."""

    @stacked(
        memory_flag(
            "--heap-threshold",
            type=float,
            metavar="SHARE",
            help="Drop kept models when Java's heap is fuller than this.  "
            f"[default: {Eviction.heap_threshold}]",
        ),
        memory_flag(
            "--drop-share",
            type=float,
            metavar="SHARE",
            help="The least-used share of the models to drop each time.  "
            f"[default: {Eviction.drop_share}]",
        ),
        memory_flag("--max-models", type=int, metavar="N", help="Keep at most this many models."),
    )
    @functools.wraps(function)
    def wrapper(**rest: Any) -> Any:
        given = {name: rest.pop(name) for name in ("heap_threshold", "drop_share", "max_models")}
        eviction = {name: value for name, value in given.items() if value is not None}
        return function(eviction=eviction, **rest)

    return wrapper
