"""The options that describe a cascade: its learner, length, protocol and mode."""

import functools
from collections.abc import Callable
from typing import Any

import click

from wekarank.bridge.options import join_options
from wekarank.cli.options import Decorator
from wekarank.ranking.rules import MODES, PROTOCOLS

_TRAILING = "wekarank.learner_options"


class LearnerCommand(click.Command):
    """As in Weka, whatever follows ``--`` is for the learner. Use with `learner_option`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args:
            split = args.index("--")
            args, ctx.meta[_TRAILING] = args[:split], args[split + 1 :]
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name.startswith("--"):
                raise
            hint = "A learner's options go last, after --, as in: -W IBk -- -K 5"
            if error.option_name in ("-d", "-l"):
                hint = "wekarank train -d saves a model, and wekarank rank -l loads one."
            raise click.UsageError(f"There is no option {error.option_name}. {hint}", ctx) from None

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-W LEARNER [-- ITS OPTIONS]]"]


def _learners_flag(description: str) -> Decorator:
    return click.option(
        "-W", "--learner", "learners", multiple=True, metavar="LEARNER", help=description
    )


def _with_trailing_options(learners: tuple[str, ...]) -> tuple[str, ...]:
    trailing = click.get_current_context().meta.get(_TRAILING)
    if not trailing:
        return learners
    *others, last = learners or ("J48",)
    return (*others, f"{last} {join_options(trailing)}")


def learner_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """One ``-W``. The command gets ``learner``, a line with its options."""

    @_learners_flag('Any Weka classifier: J48, "IBk -K 5", an Explorer line.  [default: J48]')
    @functools.wraps(function)
    def wrapper(learners: tuple[str, ...], **rest: Any) -> Any:
        if len(learners) > 1:
            raise click.UsageError(
                "Give one -W. To compare learners use wekarank batch; to nest them, put the "
                "inner -W after --."
            )
        return function(learner=_with_trailing_options(learners or ("J48",))[0], **rest)

    return wrapper


def learners_option(description: str) -> Decorator:
    """Any number of ``-W``. The command gets ``learners``, which may be empty."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @_learners_flag(description)
        @functools.wraps(function)
        def wrapper(learners: tuple[str, ...], **rest: Any) -> Any:
            return function(learners=_with_trailing_options(learners), **rest)

        return wrapper

    return decorate


def k_option(
    description: str = "The lists' length.  [default: 3, or the number of classes]",
) -> Decorator:
    return click.option("-k", "k", type=int, metavar="N", help=description)


protocol_option = click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    default="weka",
    show_default=True,
    help="thesis gives the original program's numbers, faults included.",
)

mode_option = click.option(
    "--mode",
    type=click.Choice(MODES),
    default="dynamic",
    show_default=True,
    help="Train models when rows need them, or all beforehand. The lists are the same.",
)

_REDUCTION = 'Shrink the training rows first: "bireduct epsilon=0.2", "select rows=25%".'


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
    help=f"{_REDUCTION} Repeats; none is the full data.",
)
