"""What a format's reader takes and gives: the user's hints, and a table whose names are known."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wekarank.data.attribute import distinct_texts
from wekarank.data.dataset import Dataset
from wekarank.data.matching import empty_attributes
from wekarank.data.matrices import assemble, by_column, column_of
from wekarank.data.typing.column import Raw
from wekarank.data.typing.request import Request, Types, restated_types
from wekarank.data.typing.step import Typing
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError

#: The separator of columns that are lined up, so that a single space is part of a cell.
LINED_UP = "  "
SEPARATOR_NAMES = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "pipe",
    " ": "space",
    LINED_UP: "spaces",
}

NO_ROWS = "there are no rows below the header. Check that it is complete."


@dataclass(frozen=True)
class Hints:
    """The settings of `wekarank.read`, where None means: guess.

    ``names`` are the columns that the file must have.
    """

    types: Types = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    missing: frozenset[str] | None = None
    keep_index: bool = False
    sheet: str | int | None = None
    names: Collection[str] = ()

    @classmethod
    def checked(
        cls,
        types: Types = None,
        encoding: str | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        header_line: int | None = None,
        missing: Iterable[str] | str | None = None,
        keep_index: bool = False,
        sheet: str | int | None = None,
    ) -> "Hints":
        if decimal is not None:
            decimal = {".": "point", ",": "comma"}.get(decimal, decimal)
            one_of("the decimal mark", decimal, ("point", "comma"))
        if header_line is not None:
            header_line = whole_number("the header line", header_line, 0)
        if missing is not None:
            is_one = isinstance(missing, str) or not isinstance(missing, Iterable)
            missing = frozenset(str(text).strip() for text in ([missing] if is_one else missing))
        separator = _separator(separator)
        return cls(types, encoding, separator, decimal, header_line, missing, keep_index, sheet)

    def matching(
        self, header: Dataset, names: Sequence[str], found: Sequence[int | None]
    ) -> Request:
        """The request for the attributes of ``header``, which are ``found`` among ``names``."""
        pairs = zip(found, header.attributes, strict=True)
        expected = {at: attribute for at, attribute in pairs if at is not None}
        return Request(
            list(expected),
            restated_types(self.types, expected, names),
            expected,
            untyped={at for index in empty_attributes(header) if (at := found[index]) is not None},
            is_fixed=True,
            decimal=self.decimal,
            missing=self.missing,
        )


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    by_name = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t"}
    mark = by_name.get(str(given).lower(), str(given))
    if mark not in SEPARATOR_NAMES and (len(mark) != 1 or mark in "\"'\\\r\n\0"):
        raise InputError(
            f"the separator must be one character, other than a quote, or one of "
            f"{', '.join(SEPARATOR_NAMES.values())}, not {given!r}."
        )
    return mark


class Piece(NamedTuple):
    """Rows of the requested columns, and by name the texts of those wanted ``as_text``."""

    data: Dataset
    texts: dict[str, list[str]]


class FileTable:
    """``class_position`` and ``ignored`` are what the file itself says of its columns."""

    names: Sequence[str]
    class_position: int | None = None
    ignored: Collection[int] = ()
    #: The columns that have no heading, in a file that has a row of headings.
    unnamed: Collection[int] = ()
    has_header = True
    guesses_types = False

    def read(self, request: Request) -> Piece:
        """All the rows, with no class set."""
        raise NotImplementedError

    def pieces(self, request: Request) -> Iterator[Piece]:
        """The same rows in runs. Only a format that can hold few rows at a time gives several."""
        yield self.read(request)


class WholeTable(FileTable):
    """For a reader that gives a Dataset."""

    def __init__(self, data: Dataset, source: str) -> None:
        self._data = replace(data, source=source)
        self.names, self.class_position = data.names, data.class_index

    def read(self, request: Request) -> Piece:
        data = self._data.with_class_index(None)
        texts = {self.names[at]: column_texts(data, at) for at in request.as_text}
        return Piece(with_stated_types(data.select(request.positions), request), texts)


def with_stated_types(data: Dataset, request: Request) -> Dataset:
    """For a format that declares its types. ``data`` has the columns of the request's positions."""
    pairs = enumerate(request.positions)
    asked = [(index, at) for index, at in pairs if at in request.stated or request.missing]
    if not asked:
        return data
    typing = Typing(replace(request, class_position=None), data.source)
    attributes, columns, recoded = list(data.attributes), by_column(data.values), {}
    for index, position in asked:
        raw = Raw.typed(attributes[index], column_of(columns, index))
        ((typed, values),) = typing.typed({position: raw})
        attributes[index] = replace(typed, weight=attributes[index].weight)
        if values is not raw.values:
            recoded[index] = values
    typing.report()
    values = assemble(columns, range(data.n_attributes), recoded)
    return replace(data, values=values, attributes=tuple(attributes))


def column_texts(data: Dataset, index: int) -> list[str]:
    """Each row's value as text, with ``?`` where it is missing."""
    texts, places = distinct_texts(data.column(index), data.attributes[index])
    return list(np.array([*texts, "?"], dtype=object)[places])
