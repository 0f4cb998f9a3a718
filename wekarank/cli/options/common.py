"""Options that mean the same in every command."""

import json
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import click

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]

#: Paths are checked by the code that uses them, whose messages say more than click's.
PATH = click.Path(readable=False)


class _RangeUnsaid(click.Option):
    """For a range that goes without saying in the help."""

    def get_help_extra(self, ctx: click.Context) -> Any:
        return {key: text for key, text in super().get_help_extra(ctx).items() if key != "range"}


json_option: Decorator = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON."
)

seed_option: Decorator = click.option(
    "-s",
    "--seed",
    cls=_RangeUnsaid,
    type=click.IntRange(0, 2**63 - 1),
    default=1,
    show_default=True,
    metavar="N",
    help="Random seed.",
)

jobs_option: Decorator = click.option(
    "-j",
    "--jobs",
    cls=_RangeUnsaid,
    type=click.IntRange(min=1),
    metavar="N",
    help="Threads to use. Results do not depend on it.  [default: all cores]",
)

folds_option: Decorator = click.option(
    "-x", "--folds", type=int, default=10, show_default=True, metavar="N", help="Number of folds."
)

output_folder_option: Decorator = click.option(
    "-o", "--output", type=PATH, required=True, metavar="DIR", help="Folder to write to."
)


def output_option(description: str) -> Decorator:
    return click.option("-o", "--output", type=PATH, metavar="FILE", help=description)


def plot_option(description: str) -> Decorator:
    return click.option(
        "--plot", type=PATH, metavar="FILE", help=f"{description} (.png, .svg or .pdf)"
    )


def none_if_empty(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> Any:
    """The callback for a flag that repeats, where the Python argument's default is None."""
    return given or None


def stacked(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed in help in the order given."""

    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def was_given(name: str) -> bool:
    """Whether the user set this parameter, to refuse settings that would do nothing."""
    source = click.get_current_context().get_parameter_source(name)
    return source is click.core.ParameterSource.COMMANDLINE


def given_flags(names: Collection[str]) -> list[str]:
    """The flags of those parameters among ``names`` that the user set."""
    parameters = click.get_current_context().command.params
    return [each.opts[0] for each in parameters if each.name in names and was_given(each.name)]


def print_json(result: Any) -> None:
    """Strict JSON on stdout: numpy values become plain ones, and NaN becomes null."""
    click.echo(json.dumps(_plain(result), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, float) and value - value != 0:
        return None
    return value
