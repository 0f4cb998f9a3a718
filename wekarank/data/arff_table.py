"""An ARFF file whose header has been read, ready to give the columns that are asked for."""

from collections.abc import Iterable, Mapping, Sequence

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
        values, weights = self._rows(columns)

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

    def _rows(self, columns: Sequence[Column]) -> Block:
        source, reader = self._source, RowReader(self.names, columns, self._source.name)
        blocks: Iterable[Block]
        if source.size < LARGE_FILE_BYTES:
            blocks = (reader.read(*numbered) for numbered in source.blocks())
        else:
            from wekarank.data.arff_blocks import read_blocks

            blocks = read_blocks(source.blocks(), reader)
        rows = _stack(blocks, len(columns), source.most_blocks)
        if not len(rows.weights):
            raise source.error("there are no rows after @data. Check that the file is complete.")
        return rows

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


def _stack(blocks: Iterable[Block], width: int, n_blocks: int) -> Block:
    """One matrix. Dense rows are copied as they arrive, so that they are never held twice."""
    values, n_rows = np.empty((0, width)), 0
    weights, rest = [np.empty(0)], list[Matrix]()
    for part, part_weights in blocks:
        weights.append(part_weights)
        if rest or not isinstance(part, np.ndarray):
            rest.append(part)
            continue
        end = n_rows + len(part)
        if not n_rows:
            # Room that is never written takes no memory.
            values = np.empty((end * n_blocks, width))
        elif end > len(values):
            values.resize((end + end // 8, width), refcheck=False)
        values[n_rows:end], n_rows = part, end
    values.resize((n_rows, width), refcheck=False)
    values.flags.writeable = False
    return Block(_stack_sparse([values, *rest]) if rest else values, np.concatenate(weights))


def _stack_sparse(parts: list[Matrix]) -> Matrix:
    from scipy import sparse

    matrix = sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    matrix.sort_indices()
    matrix.eliminate_zeros()
    matrix.data.flags.writeable = False
    return matrix
