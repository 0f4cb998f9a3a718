"""An ARFF file whose header has been read, ready to give the columns that are asked for."""

from collections.abc import Mapping, Sequence

import numpy as np

from wekarank.data.arff_header import read_header
from wekarank.data.arff_rows import Block, RowReader
from wekarank.data.arff_values import Column
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.dates import date_pattern
from wekarank.data.matching import assemble
from wekarank.data.retyping import retyped
from wekarank.data.text_source import TextSource
from wekarank.support.arrays import Matrix

#: Below this size, reading line by line takes less time than importing pandas.
LARGE_FILE_BYTES = 4_000_000


class ArffTable:
    has_header = True

    def __init__(self, source: TextSource, default_name: str) -> None:
        self._source = source
        relation, self._attributes = read_header(source)
        self._relation = relation or default_name
        self.names = [attribute.name for attribute in self._attributes]

    def read(
        self,
        positions: Sequence[int],
        *,
        stated: Mapping[int, Attribute],
        as_text: Sequence[int],
        **_hints_for_csv: object,
    ) -> tuple[Dataset, list[list[str]]]:
        """The columns at ``positions``, as declared or as ``stated``, and the text of others."""
        columns = [Column(position, self._attributes[position]) for position in positions]
        columns += [self._text_column(position) for position in as_text]
        blocks = self._blocks(columns)
        weights = np.concatenate([block.weights for block in blocks])
        values = _stack(blocks, len(weights))

        path = self._source.name
        attributes = [column.finished() for column in columns]
        texts = []
        for index in range(len(positions), len(columns)):
            labels = [*attributes[index].labels, "?"]
            codes = np.nan_to_num(_column(values, index), nan=-1).astype(np.intp)
            texts.append([labels[code] for code in codes.tolist()])
        recoded = {}
        for index, position in enumerate(positions):
            if position in stated:
                attributes[index], recoded[index] = retyped(
                    _column(values, index), attributes[index], stated[position], path
                )
        if texts or recoded:
            values = assemble(values, range(len(positions)), recoded)
        kept = tuple(attributes[: len(positions)])
        return Dataset(values, kept, None, weights, self._relation, path), texts

    def _blocks(self, columns: Sequence[Column]) -> list[Block]:
        source, reader = self._source, RowReader(self.names, columns, self._source.name)
        if source.size < LARGE_FILE_BYTES:
            blocks = [reader.read(*numbered) for numbered in source.blocks()]
        else:
            from wekarank.data.arff_blocks import read_blocks

            blocks = read_blocks(source.blocks(), reader)
        if not any(len(block.weights) for block in blocks):
            raise source.error("there are no rows after @data. Check that the file is complete.")
        return blocks

    def _text_column(self, position: int) -> Column:
        declared = self._attributes[position]
        zero = next(iter(declared.labels), None) if declared.has_labels else "0"
        if declared.kind == "date":
            zero = date_pattern(declared.date_format).format(0)
        return Column(position, Attribute(declared.name, "string"), zero)


def _column(values: Matrix, index: int) -> Matrix:
    return (
        values[:, index] if isinstance(values, np.ndarray) else values[:, [index]].toarray()[:, 0]
    )


def _stack(blocks: list[Block], n_rows: int) -> Matrix:
    if not all(isinstance(block.values, np.ndarray) for block in blocks):
        from scipy import sparse

        parts = [sparse.csr_array(blocks.pop(0).values) for _ in range(len(blocks))]
        matrix = sparse.vstack(parts, format="csr")
        matrix.sort_indices()
        matrix.eliminate_zeros()
        matrix.data.flags.writeable = False
        return matrix
    # Each block is let go once copied, so that its memory can be used again.
    values = np.empty((n_rows, blocks[0].values.shape[1]))
    while blocks:
        part = blocks.pop().values
        values[n_rows - len(part) : n_rows] = part
        n_rows -= len(part)
    values.flags.writeable = False
    return values
