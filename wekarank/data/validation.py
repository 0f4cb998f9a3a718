"""Checks that a table built by hand means something."""

from collections.abc import Sequence

import numpy as np

from wekarank.data.attribute import Attribute, first_repeat
from wekarank.support.arrays import Bools, Floats, Matrix
from wekarank.support.errors import InputError, counted, shown

_BLOCK_CELLS = 2**18


def check_attributes(attributes: Sequence[Attribute], source: str | None) -> None:
    for attribute in attributes:
        if not isinstance(attribute, Attribute):
            raise InputError(f"attributes must be Attribute objects, not {attribute!r}.", source)
    if (twice := first_repeat(attribute.name for attribute in attributes)) is not None:
        raise InputError(f"two attributes are named {shown(twice)}. Rename one.", source)


def check_values(values: Matrix, attributes: Sequence[Attribute], source: str | None) -> None:
    """No value is infinite, and each code stands for one of its attribute's labels."""
    # Each column's number of labels, or -1 where any number will do.
    sizes = np.array([len(entry.labels) if entry.has_labels else -1 for entry in attributes])
    find = _first_dense_fault if isinstance(values, np.ndarray) else _first_sparse_fault
    if (fault := find(values, sizes)) is None:
        return
    attribute, value = attributes[fault[1]], float(values[fault])
    rule = (
        f"it has {counted(len(attribute.labels), 'label')}, whose codes count from 0"
        if attribute.has_labels
        else "values must be finite"
    )
    raise InputError(
        f"row {fault[0] + 1} has {value:g} for {shown(attribute.name)}, but {rule}. "
        "Use NaN for a missing value.",
        source,
    )


def _is_bad_code(codes: Floats, sizes: Floats) -> Bools:
    return np.asarray((codes < 0) | (codes >= sizes) | (np.floor(codes) < codes))


def _first_dense_fault(values: Floats, sizes: Floats) -> tuple[int, int] | None:
    coded = np.flatnonzero(sizes >= 0)
    step = max(1, _BLOCK_CELLS // max(1, len(sizes)))
    for start in range(0, len(values), step):
        block = values[start : start + step]
        faults = np.isinf(block)
        faults[:, coded] = _is_bad_code(block[:, coded], sizes[coded])
        if faults.any():
            row, column = np.argwhere(faults)[0]
            return start + int(row), int(column)
    return None


def _first_sparse_fault(values: Matrix, sizes: Floats) -> tuple[int, int] | None:
    faults = np.isinf(values.data)
    coded = np.flatnonzero((sizes >= 0)[values.indices])
    faults[coded] = _is_bad_code(values.data[coded], sizes[values.indices[coded]])
    if faults.any():
        first = int(faults.argmax())
        return int(np.searchsorted(values.indptr, first, "right")) - 1, int(values.indices[first])
    # An entry that is not stored is the first label, so there has to be one.
    for column in np.flatnonzero(sizes == 0):
        if len(rows := np.flatnonzero(values[:, [column]].toarray() == 0)):
            return int(rows[0]), int(column)
    return None
