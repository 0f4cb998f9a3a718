"""What a format's reader gives: a table whose names are known, ready to read some columns."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekarank.data.attribute import distinct_texts
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import assemble, by_column, column_of
from wekarank.data.typing.column import Raw
from wekarank.data.typing.request import Request
from wekarank.data.typing.step import Typing

NO_ROWS = "there are no rows below the header. Check that it is complete."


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
