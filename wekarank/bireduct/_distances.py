"""How far apart two values are, and a table's rows laid out for comparing every pair.

A distance is one minus a similarity of Liu and Pan (equations 4 to 6). It comes exactly in
float64, or quickly in float32.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wekarank.data.columns import type_option
from wekarank.data.dataset import Dataset
from wekarank.data.words import text_columns
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import InputError, counted, either, some_of

#: Rows × attributes. Sparse data counts in full, since distances need every value.
MAX_VALUES = 50_000_000

# So small that, under every similarity, unequal label indices are at a distance of exactly 1.
_NOMINAL_SPREAD = 2.0**-10

Singles: TypeAlias = NDArray[np.float32]

_LOOKUP_LEVELS = 64
_LOOKUP_BYTES = 32 * 2**20
_LEAST_MARGIN = 1e-4


def feature_columns(data: Dataset) -> Floats:
    """Features × rows, dense. Refuses strings, and data past the limit."""
    features = data.feature_indices
    strings = [data.names[index] for index in text_columns(data)]
    if strings:
        raise InputError(
            f"string attributes have no distance: {some_of(strings)}. "
            f"{either('Drop them', 'Leave them out with --ignore')}, or read them as labels with "
            f"{type_option(strings[0], 'nominal')}.",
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
class Scales:
    """Each feature's unit of distance: its range or its sample standard deviation.

    Numeric columns are first divided by a power of two, which changes no digit and keeps squares
    and ranges from overflowing. A constant feature has an infinite spread.
    """

    exponents: Ints
    spreads: Floats
    gaussian: bool

    @classmethod
    def fit(cls, columns: Floats, nominal: Bools, similarity: str) -> "Scales":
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


class LabelledRows:
    """Features × positions, for the ``labelled`` rows of the data.

    Positions are those rows sorted by class, so that pairs of different classes form rectangles.
    ``rows`` maps them back into ``labelled``. The last position is repeated up to a multiple of
    eight, for bit packing.
    """

    def __init__(self, data: Dataset, labelled: Ints, similarity: str) -> None:
        columns, classes = feature_columns(data).take(labelled, axis=1), data.y[labelled]
        nominal = nominal_features(data)
        self.n_features, self.n_rows = columns.shape
        self.scales = Scales.fit(columns, nominal, similarity)
        self.rows: Ints = np.argsort(classes, kind="stable")
        padded = np.pad(self.rows, (0, -self.n_rows % 8), mode="edge")
        self.classes: Ints = classes[padded]
        columns = columns.take(padded, axis=1)
        self._ranks, levels, agreement = _ranked(columns)
        #: All features, with those first that tell the most pairs apart.
        self.by_discernment: Ints = np.argsort(agreement, kind="stable")
        self._values = self.scales.normalise(columns)
        self._has_missing = [bool(np.isnan(column).any()) for column in columns]
        self._coordinates = self._in_spreads(nominal)
        reach = np.fmax.reduce(np.abs(self._coordinates), axis=1, initial=0)
        self._rounding = (np.where(nominal, 0, reach) + 4) * float(np.finfo(np.float32).eps)
        self._lookups = self._tabulate(levels)
        self._denominators = [
            1 if is_nominal else _denominator(column, similarity)
            for column, is_nominal in zip(columns, nominal, strict=True)
        ]

    def distances(self, features: Ints, first: Ints, second: Ints) -> Floats:
        """Exact d, as features × pairs."""
        values = self._values[features]
        return self.scales.distance(
            values.take(first, axis=1), values.take(second, axis=1), features[:, None]
        )

    def differ(self, features: Ints, first: Ints, second: Ints) -> Bools:
        """For each pair, whether d > 0 on any of the features."""
        ranks = self._ranks[features]
        gaps = ranks.take(first, axis=1) - ranks.take(second, axis=1)
        return np.asarray((np.abs(gaps) > 0).any(axis=0))

    def tile_distances(self, feature: int, rows: slice, columns: slice) -> Floats:
        """Exact d between two runs of positions."""
        values = self._values[feature]
        return self.scales.distance(values[rows, None], values[columns], feature)

    def tile_estimates(self, feature: int, rows: slice, columns: slice) -> Singles:
        """A fresh array of d, rounded to float32. Where d is 1 it may hold more."""
        if feature in self._lookups:
            levels, lookup = self._lookups[feature]
            return lookup[levels[rows], columns]
        coordinates = self._coordinates[feature]
        estimates = self.scales.saturate(coordinates[rows, None] - coordinates[columns])
        if self._has_missing[feature]:
            np.fmax(estimates, 0, out=estimates)
        return estimates

    def tile_agreement(self, feature: int, rows: slice, columns: slice) -> Bools:
        """Where d is 0."""
        left, right = self._ranks[feature, rows, None], self._ranks[feature, columns]
        if self._has_missing[feature]:
            return ~((left < right) | (left > right))
        return np.equal(left, right)

    def doubtful_sums(self, features: Ints) -> tuple[float, float]:
        """The sums of estimates that need rechecking: from the first to below the second.

        Outliers widen the span. It is empty where true sums come in coarse steps, as with
        small integers under sim1, since there a sum near 1 is 1.
        """
        margin = max(_LEAST_MARGIN, float(self._rounding[features].sum()))
        steps = math.lcm(*{self._denominators[feature] for feature in features.tolist()})
        return 1 - margin, 1 - margin if 0 < steps < 1 / (3 * margin) else 1 + margin

    def _in_spreads(self, nominal: Bools) -> Singles:
        # Centring keeps large offsets, such as dates, from using up float32's digits.
        centres = np.nansum(self._values, axis=1, where=np.isfinite(self.scales.spreads)[:, None])
        centres /= np.maximum(1, (~np.isnan(self._values)).sum(axis=1))
        centres[nominal] = 0
        centred: Floats = self._values - centres[:, None]
        centred /= self.scales.spreads[:, None]
        return centred.astype(np.float32)

    def _tabulate(self, n_levels: Ints) -> dict[int, tuple[Ints, Singles]]:
        """For few-valued features: each position's level, and each level's d to all positions."""
        lookups = {}
        room = _LOOKUP_BYTES
        for feature in np.argsort(n_levels, kind="stable").tolist():
            values = self._values[feature]
            room -= (4 * n_levels[feature] + 8) * len(values)
            if n_levels[feature] > _LOOKUP_LEVELS or room < 0:
                break
            distinct, levels = np.unique(values, return_inverse=True)
            lookup = self.scales.distance(distinct[:, None], values, feature)
            # Sums of exactly 1 are common, and each would be rechecked.
            lookup[lookup == 1] = 2
            lookups[feature] = levels, lookup.astype(np.float32)
        return lookups


def _ranked(columns: Floats) -> tuple[Singles, Ints, Floats]:
    """Values as ranks or NaN; and by feature, the distinct values and the pairs with d = 0."""
    ranks = np.empty(columns.shape, dtype=np.float32)
    levels = np.empty(len(columns), dtype=np.intp)
    agreement = np.empty(len(columns))
    for feature, column in enumerate(columns):
        distinct, rank, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks[feature] = np.where(np.isnan(column), np.nan, rank)
        levels[feature] = len(distinct)
        known = counts[~np.isnan(distinct)]
        agreement[feature] = len(column) ** 2 - known.sum() ** 2 + np.square(known).sum()
    return ranks, levels, agreement


def _denominator(column: Floats, similarity: str) -> int:
    """A whole number that makes every d of a numeric column whole, or 0 if none is known."""
    known = column[~np.isnan(column)]
    if similarity != "sim1" or not known.size or (known % 1).any():
        return 0
    return max(1, int(known.max()) - int(known.min()))
