"""What a format's reader gives: a table whose names are known, ready to read some columns."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import assemble
from wekarank.data.retyping import distinct_texts, retyped


@dataclass(frozen=True)
class Request:
    """The columns to read, by their 0-based positions in the file.

    ``stated`` holds the user's types, and ``expected`` the training data's, which only a format
    without types needs. The columns ``as_text`` are wanted as the file spells them. Those
    ``untyped`` were empty in training, so that their expected type means nothing. With
    ``is_fixed``, no setting could change a type or leave out a column, so none is advised.
    """

    positions: Sequence[int]
    stated: Mapping[int, Attribute] = field(default_factory=dict)
    expected: Mapping[int, Attribute] = field(default_factory=dict)
    class_position: int | None = None
    as_text: Sequence[int] = ()
    untyped: Collection[int] = ()
    is_fixed: bool = False


class Piece(NamedTuple):
    """Rows of the requested columns, without a class, and the texts of those ``as_text``."""

    data: Dataset
    texts: list[list[str]]


class Table:
    """``class_position`` and ``ignored`` are what the file itself says of its columns."""

    names: Sequence[str]
    class_position: int | None = None
    ignored: Collection[int] = ()
    #: The columns that have no heading, in a file that has a row of headings.
    unnamed: Collection[int] = ()
    has_header = True
    guesses_types = False

    def read(self, request: Request) -> Piece:
        raise NotImplementedError

    def pieces(self, request: Request) -> Iterator[Piece]:
        """The same rows in runs. Only a format that can hold few rows at a time gives several."""
        yield self.read(request)


class WholeTable(Table):
    """For a reader that gives a Dataset."""

    def __init__(self, data: Dataset, source: str) -> None:
        self._data = replace(data, source=source)
        self.names, self.class_position = data.names, data.class_index

    def read(self, request: Request) -> Piece:
        data = self._data.with_class_index(None)
        texts = [column_texts(data, position) for position in request.as_text]
        return Piece(with_stated_types(data.select(request.positions), request), texts)


def with_stated_types(data: Dataset, request: Request) -> Dataset:
    """``data`` has the columns of the request's positions."""
    attributes, recoded = list(data.attributes), {}
    for index, position in enumerate(request.positions):
        if position in request.stated:
            attributes[index], recoded[index] = retyped(
                data.column(index), attributes[index], request.stated[position], data.source
            )
    if not recoded:
        return data
    values = assemble(data.values, range(data.n_attributes), recoded)
    return replace(data, values=values, attributes=tuple(attributes))


def column_texts(data: Dataset, index: int) -> list[str]:
    """Each row's value as text, with ``?`` where it is missing."""
    column = data.column(index)
    known = ~np.isnan(column)
    texts, places = distinct_texts(column[known], data.attributes[index])
    cells = np.full(len(column), "?", dtype=object)
    cells[known] = np.array(texts, dtype=object)[places]
    return list(cells)
