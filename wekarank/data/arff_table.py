"""An ARFF file whose header has been read, ready to give the columns that are asked for."""

from collections.abc import Sequence

import numpy as np

from wekarank.data.arff_header import read_header
from wekarank.data.arff_rows import Block, RowReader
from wekarank.data.arff_values import Column
from wekarank.data.attribute import Attribute
from wekarank.data.dates import date_pattern
from wekarank.data.text_source import TextSource
from wekarank.support.arrays import Floats, Matrix


class ArffTable:
    def __init__(self, source: TextSource) -> None:
        self.source = source
        self.relation, self.attributes = read_header(source)
        self.names = [attribute.name for attribute in self.attributes]

    def read(
        self, positions: Sequence[int], as_text: Sequence[int] = ()
    ) -> tuple[Matrix, list[Attribute], Floats]:
        """Values, attributes and weights: ``positions`` as declared, then ``as_text`` as text."""
        columns = [Column(position, self.attributes[position]) for position in positions]
        columns += [self._text_column(position) for position in as_text]
        reader = RowReader(self.names, columns)
        blocks = []
        for text in self.source.blocks():
            block = reader.read(text, self.source)
            self.source.line += block.n_lines
            blocks.append(block)
        if not any(len(block.weights) for block in blocks):
            raise self.source.error("there are no rows after @data. Check that it is complete.")
        weights = np.concatenate([block.weights for block in blocks])
        return _stack(blocks, len(weights)), [column.finished() for column in columns], weights

    def _text_column(self, position: int) -> Column:
        declared = self.attributes[position]
        zero = next(iter(declared.labels), None) if declared.has_labels else "0"
        if declared.kind == "date":
            zero = date_pattern(declared.date_format).format(0)
        return Column(position, Attribute(declared.name, "string"), zero)


def _stack(blocks: list[Block], n_rows: int) -> Matrix:
    if not all(isinstance(block.values, np.ndarray) for block in blocks):
        from scipy import sparse

        return sparse.vstack([sparse.csr_array(block.values) for block in blocks], format="csr")
    # Each block is let go once copied, so that the whole table is never held twice.
    values = np.empty((n_rows, blocks[0].values.shape[1]))
    while blocks:
        part = blocks.pop().values
        values[n_rows - len(part) : n_rows] = part
        n_rows -= len(part)
    values.flags.writeable = False
    return values
