"""The options that name a data file and say how to read it."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wekarank.cli.options.common import PATH, Decorator, stacked, was_given
from wekarank.cli.sections import reading_flag
from wekarank.data.bundled import locate
from wekarank.data.columns import CLASS_SETTINGS

if TYPE_CHECKING:
    from wekarank.data.dataset import Dataset
    from wekarank.data.io.table import Piece

_MAIN_FILES = "wekarank.main_files"


@dataclass(frozen=True)
class Reader:
    """The user's reading options. ``settings`` are keyword arguments of `wekarank.read`."""

    settings: dict[str, Any]

    def read(self, path: str | Path, **options: Any) -> "Dataset":
        """A file; the main one with the rows of every further ``-t``.

        ``options`` are those of `read_joined`, and the user's own win.
        """
        return self.read_with_ids(path, None, **options).data

    def read_with_ids(self, path: str | Path, ids: Iterable[str] | None, **options: Any) -> "Piece":
        """`read`, and the columns ``ids`` by name, as the text that the files have."""
        from wekarank.data.io.reading import read_joined_with_ids

        files = main_files()
        files = files if files[:1] == [Path(path)] else [Path(path)]
        return read_joined_with_ids(files, ids, **options | self.settings)

    def read_matching(
        self, path: str | Path, header: "Dataset", *, new_classes: bool = False
    ) -> "Dataset":
        """A second file, recoded by name to have ``header``'s attributes."""
        from wekarank.data.io.reading import read_matching

        return read_matching(path, header, new_classes=new_classes, **self.formats)

    def read_matching_in_pieces(
        self, path: str | Path, header: "Dataset", ids: Iterable[str], *, in_one: bool = False
    ) -> Iterator["Piece"]:
        """`read_matching` with its new classes, and the columns ``ids`` as text."""
        from wekarank.data.io.reading import read_matching_in_pieces

        return read_matching_in_pieces(
            path, header, ids, in_one=in_one, new_classes=True, **self.formats
        )

    @property
    def formats(self) -> dict[str, Any]:
        """The settings that hold for a second file too."""
        return {key: value for key, value in self.settings.items() if key not in CLASS_SETTINGS}


def main_files() -> list[Path]:
    """Every file that the running command was given through `main_file`."""
    context = click.get_current_context(silent=True)
    return list(context.meta.get(_MAIN_FILES, ())) if context else []


def _types(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = [entry.rpartition("=") for entry in given]
    if not all(columns for columns, _, _ in pairs):
        raise click.BadParameter("write it as COLUMN=TYPE, as in zip=nominal.")
    return {columns: kind for columns, _, kind in pairs}


_class_flags = stacked(
    reading_flag(
        "-c",
        "--class",
        "class_attribute",
        default="last",
        show_default=True,
        metavar="COLUMN",
        help="The class: a name, a position from 1, first, last or none.",
    ),
    reading_flag(
        "--ignore",
        multiple=True,
        metavar="COLUMNS",
        help="Leave these out: names, positions or ranges, as in id,3-5.",
    ),
)

_format_flags = stacked(
    reading_flag(
        "--type",
        "types",
        multiple=True,
        callback=_types,
        metavar="COLUMNS=TYPE",
        help="Read these as numeric, nominal, string or date[:PATTERN].",
    ),
    reading_flag("--encoding", metavar="NAME", help="The text's encoding, such as cp1250."),
    reading_flag(
        "--separator",
        metavar="CHAR",
        help="CSV: a character, tab, space, or spaces for two or more.",
    ),
    reading_flag("--decimal", metavar="point|comma", help="The decimal mark of numbers as text."),
    reading_flag(
        "--header-line",
        type=click.IntRange(min=0),
        metavar="N",
        help="CSV, Excel: the line that has the names, or 0 for none.",
    ),
    reading_flag(
        "--missing",
        multiple=True,
        metavar="TEXT",
        help="What means missing, in place of ?, NA and the like. Repeats.",
    ),
    reading_flag(
        "--keep-index", is_flag=True, help="CSV, Excel: keep a first column that has no name."
    ),
    reading_flag("--sheet", metavar="NAME", help="Excel: a sheet's name, or its position from 1."),
)

_FORMAT_SETTINGS = (
    "types",
    "encoding",
    "separator",
    "decimal",
    "header_line",
    "missing",
    "keep_index",
    "sheet",
)


def reading_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add ``-c``, ``--ignore`` and the format flags. The command gets ``reader``."""
    return _class_flags(format_options(function))


def format_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Only the format flags, where a saved model decides the class. The command gets ``reader``."""

    @_format_flags
    @functools.wraps(function)
    def wrapper(**rest: Any) -> Any:
        chosen = {name: rest.pop(name) for name in CLASS_SETTINGS if name in rest}
        settings = {name: value for name, value in chosen.items() if was_given(name)}
        for name in _FORMAT_SETTINGS:
            value = rest.pop(name)
            if value or (name == "header_line" and value == 0):
                settings[name] = value
        return function(reader=Reader(settings), **rest)

    return wrapper


def main_file(
    *,
    required: bool = True,
    joins: bool = True,
    description: str = "The data: a file, or a bundled set's name. Same as FILE.",
) -> Decorator:
    """Take the main file as ``-t FILE`` or plainly. The command gets ``path``, located.

    With ``joins``, `Reader.read` adds the rows of each further ``-t``. Without, one is refused.
    """
    description += " Repeat it to join files by name." if joins else ""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @click.argument("file", required=False, type=PATH)
        @click.option(
            "-t",
            "--train",
            "named_files",
            multiple=True,
            type=PATH,
            metavar="FILE",
            help=description,
        )
        @functools.wraps(function)
        def wrapper(file: str | None, named_files: tuple[str, ...], **rest: Any) -> Any:
            names = [*named_files, *([] if file is None else [file])]
            if len(names) > 1 and (file is not None or not joins):
                way_out = "To join them, put -t before each." if joins else "Name one."
                raise click.UsageError(
                    f"Two files were given, {names[0]!r} and {names[-1]!r}. {way_out}"
                )
            if not names and required:
                raise click.UsageError("Name a data file or a bundled set, as in: -t iris")
            return function(path=set_main_files(names)[0] if names else None, **rest)

        return wrapper

    return decorate


def set_main_files(names: Sequence[str]) -> list[Path]:
    paths = [locate(name) for name in names]
    if len({path.resolve() for path in paths}) < len(paths):
        raise click.UsageError("One file was given twice, so its rows would count twice.")
    click.get_current_context().meta[_MAIN_FILES] = paths
    return paths
