"""The options that name a data file and say how to read it."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wekarank.cli.options import PATH, Decorator, stacked
from wekarank.data.bundled import locate

if TYPE_CHECKING:
    from wekarank.data.dataset import Dataset


@dataclass(frozen=True)
class Reader:
    """The user's reading options. ``settings`` are keyword arguments of `wekarank.read`."""

    settings: dict[str, Any]

    def read(self, path: str | Path) -> "Dataset":
        from wekarank.data.reading import read

        return read(path, **self.settings)

    def read_matching(self, path: str | Path, header: "Dataset") -> "Dataset":
        """A second file, recoded by name to have exactly ``header``'s attributes."""
        return self.read_matching_with_ids(path, header, ())[0]

    def read_matching_with_ids(
        self, path: str | Path, header: "Dataset", ids: Iterable[str]
    ) -> tuple["Dataset", dict[str, list[str]]]:
        """`read_matching`, and the columns ``ids`` by name, as the text that the file has."""
        from wekarank.data.reading import read_matching_with_ids

        options = {key: value for key, value in self.settings.items() if key not in _CLASS_SETTINGS}
        return read_matching_with_ids(path, header, ids, **options)


def _types(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = [entry.rpartition("=") for entry in given]
    if not all(columns for columns, _, _ in pairs):
        raise click.BadParameter("write it as COLUMN=TYPE, as in zip=nominal.")
    return {columns: kind for columns, _, kind in pairs}


_class_flags = stacked(
    click.option(
        "-c",
        "--class",
        "class_attribute",
        default="last",
        show_default=True,
        metavar="COLUMN",
        help="The class: a name, a position from 1, first, last or none.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        metavar="COLUMNS",
        help="Leave these out: names, positions or ranges, as in id,3-5.",
    ),
)

_format_flags = stacked(
    click.option(
        "--type",
        "types",
        multiple=True,
        callback=_types,
        metavar="COLUMNS=TYPE",
        help="Read these as numeric, nominal, string or date[:PATTERN].",
    ),
    click.option("--encoding", metavar="NAME", help="The text's encoding, if guessed wrong."),
    click.option("--separator", metavar="CHAR", help="CSV: a character, tab or space."),
    click.option("--decimal", metavar="point|comma", help="CSV: the decimal mark."),
    click.option(
        "--header-line",
        type=click.IntRange(min=0),
        metavar="N",
        help="CSV: the line that has the names, or 0 for none.",
    ),
    click.option(
        "--missing",
        multiple=True,
        metavar="TEXT",
        help="CSV: what means missing, in place of ?, NA and the like. Repeatable.",
    ),
    click.option("--keep-index", is_flag=True, help="CSV: keep a first column that has no name."),
)

_CLASS_SETTINGS: tuple[str, ...] = ("class_attribute", "ignore")
_FORMAT_SETTINGS = (
    "types",
    "encoding",
    "separator",
    "decimal",
    "header_line",
    "missing",
    "keep_index",
)


def reading_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add ``-c``, ``--ignore`` and the format flags. The command gets ``reader``."""
    return _class_flags(format_options(function))


def format_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Only the format flags, where a saved model decides the class. The command gets ``reader``."""

    @_format_flags
    @functools.wraps(function)
    def wrapper(**rest: Any) -> Any:
        settings = {name: rest.pop(name) for name in _CLASS_SETTINGS if name in rest}
        for name in _FORMAT_SETTINGS:
            value = rest.pop(name)
            if value or (name == "header_line" and value == 0):
                settings[name] = value
        return function(reader=Reader(settings), **rest)

    return wrapper


def main_file(
    *,
    required: bool = True,
    description: str = "The data: an ARFF or CSV file, or a bundled set's name. Same as FILE.",
) -> Decorator:
    """Take the main file as ``-t FILE`` or plainly. The command gets ``path``, located."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @click.argument("file", required=False, type=PATH)
        @click.option(
            "-t",
            "--train",
            "named_file",
            type=PATH,
            metavar="FILE",
            help=description,
        )
        @functools.wraps(function)
        def wrapper(file: str | None, named_file: str | None, **rest: Any) -> Any:
            if file is not None and named_file is not None:
                raise click.UsageError(f"Two files were given, {named_file!r} and {file!r}.")
            name = named_file if file is None else file
            if name is None and required:
                raise click.UsageError("Name a data file or a bundled set, as in: -t iris")
            return function(path=None if name is None else locate(name), **rest)

        return wrapper

    return decorate
