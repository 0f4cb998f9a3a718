"""A file whose attributes are declared and whose rows follow as lines: ARFF, KEEL and C4.5."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.dates import date_pattern
from wekarank.data.io import limits
from wekarank.data.io.arff.header import Header, looks_like_arff, read_header
from wekarank.data.io.arff.rows import ColumnReader, RowBlock, RowReader
from wekarank.data.io.arff.tokens import Token, tokenize
from wekarank.data.io.table import NO_ROWS, FileTable, Hints, Piece, column_texts, with_stated_types
from wekarank.data.io.text_source import Source, TextSource
from wekarank.data.matrices import sealed, stack
from wekarank.data.typing.request import Request
from wekarank.support.arrays import Matrix


def recognises(source: Source) -> bool:
    return looks_like_arff(source.text.head())


def read(source: Source, _hints: Hints, null: str | None = None) -> FileTable:
    source.text.refuse_empty()
    header = read_header(source.text)
    header = replace(header, relation=header.relation or source.stem, null=null)
    return DeclaredTable(source.text, header)


class DeclaredTable(FileTable):
    """``source`` stands at the first row, and ``split`` turns a line into its values."""

    def __init__(
        self, source: TextSource, header: Header, split: Callable[[Any], list[Token]] = tokenize
    ) -> None:
        self._source, self._header, self._split = source, header, split
        self.names = [attribute.name for attribute in header.attributes]
        self.class_position, self.ignored = header.class_position, header.ignored

    def read(self, request: Request) -> Piece:
        columns, weights = self._columns(request), []

        def matrices() -> Iterator[Matrix]:
            for block in self._blocks(columns):
                weights.append(block.weights)
                yield block.values

        values = stack(matrices(), len(columns), self._source.most_blocks)
        return self._piece(RowBlock(values, np.concatenate(weights)), columns, request)

    def pieces(self, request: Request) -> Iterator[Piece]:
        columns = self._columns(request)
        for block in self._blocks(columns):
            yield self._piece(block, columns, request)
            for column in columns:
                column.forget_strings()

    def _columns(self, request: Request) -> list[ColumnReader]:
        header, columns = self._header, []
        for at in request.positions:
            if at in header.faults and at not in request.stated:
                raise header.faults[at]
            is_open = at in header.unlisted
            columns.append(
                ColumnReader(at, header.attributes[at], is_open=is_open, null=header.null)
            )
        return columns + [self._text_column(position) for position in request.as_text]

    def _text_column(self, position: int) -> ColumnReader:
        declared = self._header.attributes[position]
        zero = next(iter(declared.labels), None) if declared.has_labels else "0"
        if declared.kind == "date":
            zero = date_pattern(declared.date_format).format(0)
        return ColumnReader(position, Attribute(declared.name, "string"), zero)

    def _blocks(self, columns: Sequence[ColumnReader]) -> Iterator[RowBlock]:
        source = self._source
        reader = RowReader(self.names, columns, source.name, self._split)
        has_rows = False
        for block in self._read_blocks(reader):
            if len(block.weights):
                has_rows = True
                yield block
        if not has_rows:
            raise source.error(NO_ROWS)

    def _read_blocks(self, reader: RowReader) -> Iterator[RowBlock]:
        if self._source.size < limits.LARGE_FILE_BYTES or self._split is not tokenize:
            return (reader.read(*numbered) for numbered in self._source.blocks())

        from wekarank.data.io.arff.blocks import read_blocks

        return read_blocks(self._source.blocks(), reader)

    def _piece(self, block: RowBlock, columns: Sequence[ColumnReader], request: Request) -> Piece:
        attributes, n_kept = [column.finished() for column in columns], len(request.positions)
        values, texts = sealed(block.values), {}
        for index, attribute in enumerate(attributes[n_kept:], n_kept):
            texts[attribute.name] = column_texts(Dataset(values[:, [index]], (attribute,)), 0)
        values = values[:, :n_kept] if texts else values
        relation, path = self._header.relation, self._source.name
        data = Dataset(values, tuple(attributes[:n_kept]), None, block.weights, relation, path)
        return Piece(with_stated_types(data, request), texts)
