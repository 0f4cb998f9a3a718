"""The one table type that every part of the package takes and returns."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data.attribute import Attribute
from wekarank.data.columns import ColumnFinder
from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.errors import InputError

#: A row's class index where it has no class.
NO_CLASS = -1


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """An immutable table in Weka's coding.

    Parameters
    ----------
    values
        Rows × attributes, the class included, as float64: a numpy array or a scipy sparse
        matrix, which stays sparse. NaN is missing; see `Attribute` for the rest. A read-only
        array is used as it is, and any other is copied.
    attributes
        One for each column.
    class_index
        The class's 0-based column, or None.
    weights
        One for each row; 1 by default.
    relation
        ARFF's name for the table.
    source
        The file that it came from, for messages.
    """

    values: Matrix
    attributes: tuple[Attribute, ...]
    class_index: int | None = None
    weights: Floats = field(default_factory=lambda: np.empty(0))
    relation: str = "data"
    source: str | None = None

    def __post_init__(self) -> None:
        values = _frozen_matrix(self.values)
        weights = self.weights if np.size(self.weights) else np.ones(values.shape[0])
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "attributes", tuple(self.attributes))
        object.__setattr__(self, "weights", _frozen(weights))
        self._check_shapes()

    def _check_shapes(self) -> None:
        if self.values.ndim != 2 or self.values.shape[1] != len(self.attributes):
            raise InputError(
                f"values of shape {self.values.shape} do not fit {len(self.attributes)} attributes."
            )
        if self.weights.shape != (self.n_rows,):
            raise InputError(f"{self.weights.size} weights do not fit {self.n_rows} rows.")
        if not (np.isfinite(self.weights) & (self.weights >= 0)).all():
            raise InputError("weights must be finite and not negative.", self.source)
        if self.class_index is not None and not 0 <= self.class_index < self.n_attributes:
            raise InputError(
                f"class_index must be from 0 to {self.n_attributes - 1}, not {self.class_index}."
            )

    def __len__(self) -> int:
        return self.n_rows

    def __repr__(self) -> str:
        target = "no class" if self.class_index is None else f"class {self.class_attribute.name!r}"
        size = f"{self.n_rows} rows, {self.n_attributes} attributes"
        return f"<Dataset {self.relation!r}: {size}, {target}>"

    @property
    def n_rows(self) -> int:
        return int(self.values.shape[0])

    @property
    def n_attributes(self) -> int:
        return len(self.attributes)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @property
    def feature_indices(self) -> list[int]:
        """Every column but the class."""
        return [index for index in range(self.n_attributes) if index != self.class_index]

    @property
    def class_attribute(self) -> Attribute:
        if self.class_index is None:
            raise InputError("no attribute is set as the class. Choose one with -c.", self.source)
        return self.attributes[self.class_index]

    @property
    def classes(self) -> tuple[str, ...]:
        """The class's declared labels. Raises `InputError` unless the class is nominal."""
        target = self.class_attribute
        if target.kind != "nominal":
            raise InputError(
                f"the class {target.name!r} is {target.kind}, and it must be nominal. "
                "Choose another attribute with -c, or declare its labels.",
                self.source,
            )
        return target.labels

    @cached_property
    def y(self) -> Ints:
        """Each row's index in `classes`, or -1 where it has no class."""
        _ = self.classes
        assert self.class_index is not None
        indices = np.nan_to_num(self.column(self.class_index), nan=NO_CLASS).astype(np.intp)
        indices.flags.writeable = False
        return indices

    @property
    def class_counts(self) -> Ints:
        """The number of rows in each of `classes`."""
        return np.bincount(self.y[self.y != NO_CLASS], minlength=len(self.classes))

    def require_two_classes(self) -> None:
        """Refuse data in which there is nothing to tell apart."""
        present = [self.classes[index] for index in np.flatnonzero(self.class_counts)]
        if len(present) < 2:
            found = f"only one class, {present[0]!r}, has rows" if present else "no row has a class"
            raise InputError(
                f"{found} in {self.class_attribute.name!r}, and at least two classes are needed. "
                "Choose another attribute with -c, or add rows of other classes.",
                self.source,
            )

    def column(self, index: int) -> Floats:
        """One column, dense."""
        if self.is_sparse:
            return np.asarray(self.values[:, [index]].toarray().ravel())
        return np.asarray(self.values[:, index])

    def dense(self) -> Floats:
        """All values as a numpy array, which for sparse data may be large."""
        return np.asarray(self.values.toarray() if self.is_sparse else self.values)

    def index_of(self, attribute: str | int) -> int:
        """The column of a name, a 1-based position, ``first`` or ``last``. A name wins."""
        return self._finder.one(attribute)

    @cached_property
    def _finder(self) -> ColumnFinder:
        return ColumnFinder(self.names, self.source)

    def with_class(self, attribute: str | int | None) -> "Dataset":
        """The same table with another class, named as for `index_of`, or with none."""
        return self.with_class_index(None if attribute is None else self.index_of(attribute))

    def with_class_index(self, class_index: int | None) -> "Dataset":
        return replace(self, class_index=class_index)

    def take(self, rows: ArrayLike) -> "Dataset":
        """These 0-based rows, or the rows of a boolean mask, in the order given."""
        chosen = np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
        return replace(self, values=_sealed(self.values[chosen]), weights=self.weights[chosen])

    def select(self, columns: Iterable[int]) -> "Dataset":
        """These 0-based columns, in the order given. The class stays if it is among them."""
        kept = [int(column) for column in columns]
        return replace(
            self,
            values=_sealed(self.values[:, kept]),
            attributes=tuple(self.attributes[column] for column in kept),
            class_index=kept.index(self.class_index) if self.class_index in kept else None,
        )

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of the attributes, class, values and weights; not of the relation or file."""
        header = [self.class_index, self.is_sparse, [entry.to_json() for entry in self.attributes]]
        digest = hashlib.sha256(json.dumps(header).encode())
        parts = [self.weights]
        if self.is_sparse:
            parts += [self.values.indptr, self.values.indices, self.values.data]
        else:
            parts += [self.values[start : start + 4096] for start in range(0, self.n_rows, 4096)]
        for part in parts:
            # NaNs have many bit patterns, so all become one.
            digest.update(np.where(np.isnan(part), np.nan, part).astype("<f8").tobytes())
        return digest.hexdigest()


def _sealed(fresh: Matrix) -> Matrix:
    """Mark an array that nobody else holds, so that the constructor need not copy it."""
    if isinstance(fresh, np.ndarray):
        fresh.flags.writeable = False
    return fresh


def _frozen(values: Any) -> Floats:
    if isinstance(values, np.ndarray) and values.dtype == np.float64 and not values.flags.writeable:
        return values
    return np.asarray(_sealed(np.array(values, dtype=np.float64)))


def _frozen_matrix(values: Any) -> Matrix:
    if not hasattr(values, "tocsr"):
        return _frozen(values)

    from scipy import sparse

    if isinstance(values, sparse.csr_array) and not values.data.flags.writeable:
        return values
    matrix = sparse.csr_array(values, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    matrix.data.flags.writeable = False
    return matrix
