"""From a Dataset to plain numbers: one-hot coding, imputing and scaling."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from wekarank.data.attribute import WORD
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import by_column
from wekarank.support.arrays import Floats, Ints, Matrix, slices
from wekarank.support.errors import InputError, either

Scaling: TypeAlias = Literal["none", "standard", "unit"]

#: Sparse data is coded in dense blocks of about this many cells.
_BLOCK_CELLS = 2**21
_DOUBLE = np.finfo(np.float64)


@dataclass(frozen=True, eq=False)
class Coder:
    """Turns the attributes other than the class into finite numeric columns.

    A nominal attribute becomes one column for each label, and a missing value becomes the
    column's training mean. Then ``standard`` scaling gives mean 0 and deviation 1, and ``unit``
    maps the training range onto 0..1. Under both, a constant column becomes 0, and so does one
    whose spread is below 2.2e-308, too small to divide by. A text's words stay as they are.

    Attributes
    ----------
    owners
        For each coded column, the attribute that it came from.
    labels
        For each coded column, the label that it marks, or -1 for a number.
    """

    owners: Ints
    labels: Ints
    means: Floats
    offsets: Floats
    factors: Floats

    @classmethod
    def fit(cls, data: Dataset, scaling: Scaling = "none") -> "Coder":
        owners, labels = _layout(data)
        # Those that leave a word as it is.
        statistics = np.tile([[0.0], [1], [0], [1]], len(owners))
        measured = np.flatnonzero([data.attributes[at].unit != WORD for at in owners.tolist()])
        values = by_column(data.values)
        for block in slices(len(measured), _BLOCK_CELLS // max(1, data.n_rows)):
            part = measured[block]
            statistics[:, part] = _statistics(_expand(values, owners[part], labels[part]))
        means, deviations, lows, highs = statistics
        if scaling == "none":
            return cls(owners, labels, means, np.zeros_like(means), np.ones_like(means))
        with np.errstate(over="ignore"):
            ranges = np.minimum(highs - lows, _DOUBLE.max)
        offsets, spreads = (means, deviations) if scaling == "standard" else (lows, ranges)
        varies = (highs > lows) & (spreads >= _DOUBLE.smallest_normal)
        factors = np.divide(1, spreads, out=np.zeros_like(spreads), where=varies)
        return cls(owners, labels, means, offsets, factors)

    def transform(self, data: Dataset) -> Matrix:
        """Code data that has the training header. Sparse data gives a CSR array."""
        if not data.is_sparse:
            return self._code(data.values)

        from scipy import sparse

        # Where a zero stays a zero, only the stored values need coding.
        keeps_zeros = (self.labels < 0) & (self.offsets == 0)
        direct, rest = self.select(keeps_zeros), self.select(~keeps_zeros)
        stored = sparse.csr_array(data.values[:, direct.owners], copy=True)
        stored.data = direct.select(stored.indices)._finished(stored.data)
        stored.eliminate_zeros()
        if keeps_zeros.all():
            return stored
        parts = slices(max(1, data.n_rows), _BLOCK_CELLS // len(rest.owners))
        blocks = [sparse.csr_array(rest._code(data.values[part])) for part in parts]
        places = np.argsort(np.argsort(~keeps_zeros, kind="stable"))
        joined = sparse.hstack([stored, sparse.vstack(blocks)], format="csr")
        return joined[:, places].sorted_indices()

    def hold_dates(self, coded: Matrix, data: Dataset) -> None:
        """Under ``unit`` scaling, keep the ``coded`` dates within the training range, in place.

        New rows are ever later than the training rows. A linear model would carry a chance trend
        on without end, until the date outweighed all else.
        """
        is_date = np.array([each.kind == "date" for each in data.attributes])[self.owners]
        if isinstance(coded, np.ndarray):
            coded[:, is_date] = coded[:, is_date].clip(0, 1)
        elif is_date.any():
            stored = is_date[coded.indices]
            coded.data[stored] = coded.data[stored].clip(0, 1)

    def select(self, chosen: Any) -> "Coder":
        return Coder(**{name: column[chosen] for name, column in vars(self).items()})

    def _code(self, values: Matrix) -> Floats:
        return self._finished(_expand(values, self.owners, self.labels))

    def _finished(self, coded: Floats) -> Floats:
        coded = np.where(np.isnan(coded), self.means, coded)
        # A value far outside the training range stops at the largest double.
        with np.errstate(over="ignore"):
            np.clip(coded - self.offsets, _DOUBLE.min, _DOUBLE.max, out=coded)
            return np.clip(coded * self.factors, _DOUBLE.min, _DOUBLE.max, out=coded)

    def to_json(self) -> dict[str, list[float]]:
        return {name: array.tolist() for name, array in vars(self).items()}

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Coder":
        owners, labels = (np.array(entry[name], dtype=np.intp) for name in ("owners", "labels"))
        numbers = (np.array(entry[name], dtype=float) for name in ("means", "offsets", "factors"))
        return cls(owners, labels, *numbers)


def _layout(data: Dataset) -> tuple[Ints, Ints]:
    owners: list[int] = []
    labels: list[int] = []
    for index in data.feature_indices:
        attribute = data.attributes[index]
        if attribute.kind == "string":
            raise InputError(
                f"the string attribute {attribute.name!r} cannot be used as numbers. "
                f"Leave it out with {either('the ignore argument of read', '--ignore')}.",
                data.source,
            )
        marks = range(len(attribute.labels)) if attribute.kind == "nominal" else [-1]
        owners += [index] * len(marks)
        labels += marks
    return np.array(owners, dtype=np.intp), np.array(labels, dtype=np.intp)


def _expand(values: Matrix, owners: Ints, labels: Ints) -> Floats:
    columns = values[:, owners]
    dense = columns if isinstance(columns, np.ndarray) else columns.toarray()
    return np.where((labels < 0) | np.isnan(dense), dense, dense == labels)


def _statistics(columns: Floats) -> Floats:
    """Mean, deviation, least and greatest value of each column, once imputed."""
    if not len(columns):
        return np.zeros((4, columns.shape[1]))
    # The range comes from known values, as a rounded mean could make a constant column vary.
    lows = np.nan_to_num(np.fmin.reduce(columns, axis=0))
    highs = np.nan_to_num(np.fmax.reduce(columns, axis=0))
    # Scaling by a power of two changes no digit, and keeps sums and squares within range.
    _, powers = np.frexp(np.maximum(-lows, highs))
    scaled, known = np.ldexp(columns, -powers), ~np.isnan(columns)
    means = np.where(known, scaled, 0).sum(axis=0) / np.maximum(1, known.sum(axis=0))
    deviations = np.where(known, scaled, means).std(axis=0)
    return np.array([np.ldexp(means, powers), np.ldexp(deviations, powers), lows, highs])
