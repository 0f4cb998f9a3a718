"""The options that name a data file and say how to read it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wekarank.cli.options import PATH, stacked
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
        from wekarank.data.reading import read_matching

        return read_matching(path, header)


def reading_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add ``-c``, ``--ignore`` and the format flags. The command gets ``reader``."""

    @stacked(
        click.option("-c", "--class", "class_attribute", default="last", help="The class."),
        click.option("--ignore", multiple=True, help="Attributes to leave out."),
    )
    @functools.wraps(function)
    def wrapper(class_attribute: str, ignore: tuple[str, ...], **rest: Any) -> Any:
        reader = Reader({"class_attribute": class_attribute, "ignore": ignore})
        return function(reader=reader, **rest)

    return wrapper


def main_file(*, required: bool = True) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Take the main file as ``-t FILE`` or plainly. The command gets ``path``, located."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @click.argument("file", required=False, type=PATH)
        @click.option(
            "-t",
            "--train",
            "named_file",
            type=PATH,
            metavar="FILE",
            help="The data: an ARFF or CSV file, or a bundled set's name. Same as FILE.",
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
