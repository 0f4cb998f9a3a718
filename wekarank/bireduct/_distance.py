"""How far apart two values are: one minus Liu and Pan's similarities (equations 4 to 6)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import InputError, counted, either, some_of

SIMILARITIES = ("sim1", "sim2", "sim3")

#: Rows × attributes. Sparse data counts in full, since distances need every value.
MAX_VALUES = 50_000_000

# So small that, under every similarity, unequal label indices are at a distance of exactly 1.
_NOMINAL_SPREAD = 2.0**-10


def feature_columns(data: Dataset) -> Floats:
    """Features × rows, dense. Refuses strings, and data past the limit."""
    features = data.feature_indices
    strings = [data.names[index] for index in features if data.attributes[index].kind == "string"]
    if strings:
        raise InputError(
            f"string attributes have no distance: {some_of(strings)}. "
            f"{either('Drop them', 'Leave them out with --ignore')}, or declare their labels.",
            data.source,
        )
    if data.n_rows * len(features) > MAX_VALUES:
        raise InputError(
            f"{counted(data.n_rows, 'row')} × {counted(len(features), 'attribute')} is over the "
            f"limit of {MAX_VALUES:,} values. Keep fewer first, as with 'wekarank select'.",
            data.source,
        )
    return data.dense().T[features]


def nominal_features(data: Dataset) -> Bools:
    kinds = [data.attributes[index].kind for index in data.feature_indices]
    return np.array([kind == "nominal" for kind in kinds], dtype=bool)


@dataclass(frozen=True)
class Metric:
    """Each feature's unit of distance: its range or its sample standard deviation.

    Numeric columns are first divided by a power of two, which changes no digit and keeps squares
    and ranges from overflowing. A constant feature has an infinite spread.
    """

    exponents: Ints
    spreads: Floats
    gaussian: bool

    @classmethod
    def fit(cls, columns: Floats, nominal: Bools, similarity: str) -> "Metric":
        exponents = np.zeros(len(columns), dtype=np.intp)
        spreads = np.full(len(columns), np.inf)
        for feature, column in enumerate(columns):
            known = column[~np.isnan(column)]
            if nominal[feature]:
                spreads[feature] = _NOMINAL_SPREAD
            elif known.size and known.min() < known.max():
                exponents[feature] = np.frexp(np.abs(known).max())[1]
                known = np.ldexp(known, -exponents[feature])
                spreads[feature] = np.ptp(known) if similarity == "sim1" else known.std(ddof=1)
        return cls(exponents, spreads, gaussian=similarity == "sim2")

    def normalise(self, columns: Floats) -> Floats:
        """Columns as `distance` takes them."""
        with np.errstate(over="ignore"):
            scaled: Floats = np.ldexp(columns, -self.exponents[:, None], order="C")
        return scaled

    def distance(self, first: Floats, second: Floats, features: int | Ints) -> Floats:
        """d from 0 to 1, and 0 where a value is missing. The arguments broadcast together."""
        gaps = first - second
        gaps /= self.spreads[features]
        distances = self.saturate(gaps)
        np.minimum(distances, 1, out=distances)
        np.fmax(distances, 0, out=distances)
        return distances

    def saturate(self, gaps: NDArray[Any]) -> NDArray[Any]:
        """Turn signed gaps, in spreads, into distances in place, not yet capped at 1."""
        if self.gaussian:
            np.square(gaps, out=gaps)
            gaps *= -0.5
            np.subtract(1, np.exp(gaps, out=gaps), out=gaps)
        else:
            np.abs(gaps, out=gaps)
        return gaps
