"""How a command's help is laid out: the common flags first, then its own, then sections."""

from functools import partial
from typing import Any

import click

#: Help lists these first, in this order, and then the command's other flags as it declares them.
_COMMON_FLAGS = (
    *("--train", "--data", "--test", "--load", "--save", "--output", "--learner", "--filter"),
    *(
        "--method",
        "-k",
        "--confidence",
        "--folds",
        "--runs",
        "--seed",
        "--jobs",
        "--json",
        "--plot",
    ),
)
_MAIN = "Options"
_TITLES = (_MAIN, "Other splits", "More results", "Reading files", "Memory", "Java")


class _FlagInSection(click.Option):
    def __init__(self, *names: Any, section: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


# Each is `click.option`, for a flag that help lists under that title.
split_flag, result_flag, reading_flag, memory_flag, java_flag = (
    partial(click.option, cls=_FlagInSection, section=title) for title in _TITLES[1:]
)


def _title_of(parameter: click.Parameter) -> str:
    return parameter.section if isinstance(parameter, _FlagInSection) else _MAIN


def _place_of(parameter: click.Parameter) -> tuple[int, int]:
    flag = parameter.opts[-1]
    among_common = _COMMON_FLAGS.index(flag) if flag in _COMMON_FLAGS else len(_COMMON_FLAGS)
    return _TITLES.index(_title_of(parameter)), among_common


class Command(click.Command):
    """The class of every command."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.params.sort(key=_place_of)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        for title in _TITLES:
            records = [each.get_help_record(ctx) for each in flags if _title_of(each) == title]
            if shown := [record for record in records if record is not None]:
                with formatter.section(title):
                    formatter.write_dl(shown)
