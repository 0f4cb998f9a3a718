"""The options that name a learner and its filters."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from wekarank.bridge.learner_lines import join_options
from wekarank.bridge.serialization import is_weka_model
from wekarank.cascade.text import DEFAULT_LEARNER
from wekarank.cli.options.common import PATH, Decorator, none_if_empty
from wekarank.cli.sections import Command
from wekarank.support.errors import InputError

_TRAILING = "wekarank.learner_options"


class LearnerCommand(Command):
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
            raise click.UsageError(f"There is no option {error.option_name}. {hint}", ctx) from None

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-W LEARNER [-- ITS OPTIONS]]"]


def _with_trailing_options(learners: tuple[str, ...]) -> tuple[str, ...]:
    trailing = click.get_current_context().meta.get(_TRAILING)
    if not trailing:
        return learners
    *others, last = learners or (DEFAULT_LEARNER,)
    return (*others, f"{last} {join_options(trailing)}")


def _spare_saved_models(learners: tuple[str, ...]) -> None:
    """A model of Weka's is an input that the command does not know of, and no path may be it."""
    context = click.get_current_context()
    paths = [context.params.get(each.name) for each in context.command.params if each.type is PATH]
    for model in filter(is_weka_model, learners):
        for path in paths:
            if isinstance(path, str) and Path(path).is_file() and Path(path).samefile(model):
                raise InputError("this run reads its learner here. Choose another name.", path)


filters_option: Decorator = click.option(
    "-F",
    "--filter",
    "filters",
    multiple=True,
    metavar="FILTER",
    callback=none_if_empty,
    help='A Weka filter, fitted on training rows alone: Normalize, "Remove -R 1". Repeats.',
)


def learners_option(description: str) -> Decorator:
    """Any number of ``-W``. The command gets ``learners``, which may be empty."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @click.option(
            "-W", "--learner", "learners", multiple=True, metavar="LEARNER", help=description
        )
        @functools.wraps(function)
        def wrapper(learners: tuple[str, ...], **rest: Any) -> Any:
            _spare_saved_models(learners)
            return function(learners=_with_trailing_options(learners), **rest)

        return wrapper

    return decorate


def learner_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """One ``-W``, and `filters_option`. The command gets ``learner``: a whole line, or None."""

    @learners_option(
        'A classifier of Weka or scikit-learn: J48, "IBk -K 5", "sklearn.SVC C=2", an Explorer '
        "line, a model that Weka saved.  "
        f"[default: {DEFAULT_LEARNER}; for text, logistic regression]"
    )
    @filters_option
    @functools.wraps(function)
    def wrapper(learners: tuple[str, ...], **rest: Any) -> Any:
        if len(learners) > 1:
            raise click.UsageError(
                "Give one -W. To compare learners use wekarank batch; to nest them, put the "
                "inner -W after --."
            )
        return function(learner=learners[0] if learners else None, **rest)

    return wrapper
