"""Checking what callers pass: matrices, sizes, classes, costs and initial subsets."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.errors import InputError, argument, counted, either

Axis: TypeAlias = Literal["row", "column"]

#: Sums of squares of larger values could overflow.
LARGEST_VALUE = 1e100

_COUNT = re.compile(r"[-+]?\d{1,18}")
_PERCENTAGE = re.compile(r"(\d{1,18}\.?\d{0,18}|\.\d{1,18}) *%")


@dataclass(frozen=True, eq=False)
class Items:
    """What there is to choose from.

    Attributes
    ----------
    matrix
        Dense or CSR, with one row for each item or, given ``group_starts``, each item's member.
    group_starts
        Item g is the rows ``group_starts[g]:group_starts[g + 1]``.
    y
        For columns, the class index of each data row, or -1.
    codes
        For columns, their discrete values, where `discretize` would not know better.
    costs
        What each item costs, where there is a budget.
    """

    matrix: Matrix
    axis: Axis
    group_starts: Ints | None = None
    y: Ints | None = None
    codes: Matrix | None = None
    costs: Floats | None = None

    @property
    def count(self) -> int:
        starts = self.group_starts
        return int(self.matrix.shape[0]) if starts is None else len(starts) - 1

    def priced(self, costs: ArrayLike | None) -> "Items":
        if costs is None:
            return self
        return replace(self, costs=_as_costs(costs, self.count, self.axis))


def as_matrix(values: Any, name: str = "X") -> Matrix:
    """A finite float64 array, or a CSR array with sorted entries and no stored zeros."""
    if hasattr(values, "class_index"):
        raise InputError(f"{name} is a Dataset. Pass it to reduce_dataset, which codes it first.")
    try:
        matrix = _converted(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a table of real numbers ({error}).") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(
            f"{name} must have two dimensions, neither empty, but its shape is {matrix.shape}."
        )
    if found := first_where(matrix, lambda x: ~((x >= -LARGEST_VALUE) & (x <= LARGEST_VALUE))):
        row, column, value = found
        raise InputError(
            f"{name}[{row}, {column}] is {value}, and values must be finite and within "
            f"±{LARGEST_VALUE:g}. Impute or rescale them first."
        )
    return matrix


def _converted(values: Any) -> Matrix:
    if np.iscomplexobj(values):
        raise TypeError("it holds complex ones")
    if not hasattr(values, "tocsr"):
        return np.asarray(values, dtype=np.float64)

    from scipy import sparse

    matrix = sparse.csr_array(values, dtype=np.float64)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix


def transposed(matrix: Matrix) -> Matrix:
    return matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr()


def as_csr(matrix: Matrix) -> Matrix:
    """The CSR form. From a dense array this is several times faster than scipy's way."""
    from scipy import sparse

    if not isinstance(matrix, np.ndarray):
        return matrix
    present = matrix != 0
    starts = np.append(0, np.cumsum(np.count_nonzero(present, axis=1)))
    columns = np.broadcast_to(np.arange(matrix.shape[1]), matrix.shape)[present]
    return sparse.csr_array((matrix[present], columns, starts), shape=matrix.shape)


def first_where(matrix: Matrix, test: Callable[[Any], Any]) -> tuple[int, int, float] | None:
    """The row, column and value of the first entry that passes ``test``, which zero must not."""
    dense = isinstance(matrix, np.ndarray)
    hits = test(matrix if dense else matrix.data)
    if not hits.any():
        return None
    at = int(hits.argmax())
    if dense:
        row, column = divmod(at, matrix.shape[1])
        return row, column, float(matrix[row, column])
    row = int(np.searchsorted(matrix.indptr, at, side="right")) - 1
    return row, int(matrix.indices[at]), float(matrix.data[at])


def resolve_size(k: object, n: int, axis: Axis, taken: int = 0) -> int:
    """How many to pick, from a count or from a percentage of ``n``, which is rounded up."""
    text = k.strip() if isinstance(k, str) else ""
    if share := _PERCENTAGE.fullmatch(text):
        # In floating point, 7% of 100 would round up to 8.
        percent = Fraction(share[1])
        if not 0 < percent <= 100:
            raise InputError(f"a percentage must be above 0% and at most 100%, not {text}.")
        return min(math.ceil(percent * n / 100), n - taken)
    if _COUNT.fullmatch(text):
        k = int(text)
    if not isinstance(k, Integral) or isinstance(k, bool):
        raise InputError(
            f"the number of {axis}s must be a whole number or a percentage such as '10%', "
            f"not {k!r}."
        )
    if not 1 <= int(k) <= n - taken:
        beyond = " outside the initial subset" if taken else ""
        raise InputError(
            f"cannot select {counted(int(k), axis)} from {n - taken:,}{beyond}. "
            f"Ask for 1 to {n - taken:,}, or for a percentage."
        )
    return int(k)


def as_subset(initial: ArrayLike, n: int, axis: Axis) -> Ints:
    """Distinct indices that leave something to pick."""
    indices = np.asarray(sorted(initial) if isinstance(initial, set | frozenset) else initial)
    if indices.ndim != 1 or (indices.size and indices.dtype.kind not in "iu"):
        raise InputError(f"initial must be a list of 0-based {axis} indices.")
    outside = indices[(indices < 0) | (indices >= n)]
    if outside.size:
        raise InputError(f"initial holds {outside[0]}, but {axis} indices run from 0 to {n - 1}.")
    if len(np.unique(indices)) < len(indices):
        raise InputError(f"the initial subset names a {axis} twice. Name each one once.")
    if len(indices) == n:
        raise InputError(f"the initial subset holds every {axis}, which leaves none to select.")
    return indices.astype(np.intp)


def as_classes(labels: ArrayLike, n_rows: int, name: str) -> Ints:
    """Each row's index among the sorted distinct labels."""
    values = np.asarray(labels)
    if values.shape != (n_rows,):
        raise InputError(
            f"{name} must hold one label for each of {counted(n_rows, 'row')}, "
            f"but its shape is {values.shape}."
        )
    try:
        distinct, indices = np.unique(values, return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes types of label, or has missing ones.") from error
    if (distinct != distinct).any():
        raise InputError(f"{name} has missing labels. Leave those rows out.")
    if distinct.dtype.kind == "f" and (distinct % 1 != 0).any():
        raise InputError(f"{name} must hold class labels, not continuous values. Bin them first.")
    return indices


def class_quotas(available: Ints, taken: Ints, k: int) -> Ints:
    """``k`` picks in proportion to the classes' ``available`` rows, with no class left empty.

    ``taken`` counts each class's initial rows. Equal claims go to the earlier class.
    """
    least = (taken == 0).astype(np.intp)
    if k < least.sum():
        raise InputError(
            f"{counted(k, 'row')} cannot keep all {least.sum():,} classes. "
            f"Ask for at least {least.sum():,}, or ignore the class with "
            f"{either('per_class=False', '--no-per-class')}."
        )
    total = available.sum()
    quotas = np.maximum(least, available * k // total)
    while surplus := quotas.sum() - k:
        owed = (available * k - quotas * total).astype(np.float64)
        if surplus < 0:
            quotas[owed.argmax()] += 1
        else:
            owed[quotas == least] = np.inf
            quotas[len(owed) - 1 - owed[::-1].argmin()] -= 1
    return np.asarray(quotas)


def _as_costs(costs: ArrayLike, n: int, axis: Axis) -> Floats:
    """A positive cost for each of ``n`` items."""
    name = argument("costs")
    values = np.asarray(costs)
    if values.shape != (n,) or values.dtype.kind not in "iuf":
        raise InputError(f"{name} must give one number for each of {counted(n, axis)}.")
    wrong = np.flatnonzero(~((values >= 1e-30) & (values <= 1e30)))
    if len(wrong):
        raise InputError(
            f"{name} must be above 0, from 1e-30 to 1e30, but {axis} {wrong[0] + 1:,} of {n:,} "
            f"costs {values[wrong[0]]:g}. What is free belongs in {argument('initial')}."
        )
    return values.astype(np.float64)
