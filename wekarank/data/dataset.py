"""The one table type that every part of the package takes and returns."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data.attribute import Attribute
from wekarank.data.columns import ColumnFinder
from wekarank.data.validation import check_attributes, check_values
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
        self._freeze()
        check_attributes(self.attributes, self.source)
        check_values(self.values, self.attributes, self.source)

    def _freeze(self) -> None:
        try:
            values = _frozen_matrix(self.values)
            given = self.weights is not None and np.size(self.weights)
            weights = _frozen(self.weights if given else np.ones(values.shape[:1]))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"values and weights must be arrays of numbers ({error}). "
                "For text, use Dataset.from_frame or Dataset.from_arrays."
            ) from error
        vars(self).update(values=values, attributes=tuple(self.attributes), weights=weights)
        self._check_shapes()

    def _derived(self, **changes: Any) -> "Dataset":
        """A part of this table, whose values need no second check."""
        part = object.__new__(Dataset)
        vars(part).update(
            {entry.name: getattr(self, entry.name) for entry in fields(self)} | changes
        )
        part._freeze()
        return part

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
        return self._derived(class_index=class_index)

    def take(self, rows: ArrayLike) -> "Dataset":
        """These 0-based rows, or the rows of a boolean mask, in the order given."""
        chosen = np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
        return self._derived(values=_sealed(self.values[chosen]), weights=self.weights[chosen])

    def select(self, columns: Iterable[int]) -> "Dataset":
        """These 0-based columns, in the order given. The class stays if it is among them."""
        kept = [int(column) for column in columns]
        attributes = tuple(self.attributes[column] for column in kept)
        check_attributes(attributes, self.source)
        return self._derived(
            values=_sealed(self.values[:, kept]),
            attributes=attributes,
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

    @staticmethod
    def from_frame(
        frame: Any,
        *,
        class_attribute: str | int | None = "last",
        types: Mapping[str | int, str] | None = None,
        weights: ArrayLike | None = None,
        relation: str = "data",
    ) -> "Dataset":
        """A pandas frame's columns, without its index.

        Categories, text (in first-seen order), booleans and a class of whole numbers become
        nominal. A date without a zone is in UTC. ``types`` overrides that, as in `wekarank.read`.
        """
        from wekarank.data.frames import from_frame

        return from_frame(frame, class_attribute, types, weights, relation)

    def to_frame(self) -> Any:
        """A pandas frame of every attribute: floats, categories, strings and dates in UTC."""
        from wekarank.data.frames import to_frame

        return to_frame(self)

    @staticmethod
    def from_arrays(
        X: Any,
        y: Any = None,
        *,
        weights: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        relation: str = "data",
    ) -> "Dataset":
        """Rows × features (numpy, scipy sparse, lists or a frame), with ``y`` as a last column.

        The features are ``x1``, ``x2``, ... unless a frame or ``names`` names them. The class's
        labels are sorted, as in scikit-learn; a ``y`` with fractions stays numeric.

        >>> Dataset.from_arrays([[0.5], [1.5], [2.5]], [10, 2, 10]).classes
        ('2', '10')
        """
        from wekarank.data.interchange import from_arrays

        return from_arrays(X, y, weights, names, relation)

    def to_arrays(self) -> tuple[Matrix, Any]:
        """``X`` in Weka's coding, and ``y`` as labels (None where missing), numbers or None."""
        from wekarank.data.interchange import to_arrays

        return to_arrays(self)

    @staticmethod
    def from_liac(
        content: Mapping[str, Any], *, class_attribute: str | int | None = "last"
    ) -> "Dataset":
        """What liac-arff's ``load`` returns, dense or sparse."""
        from wekarank.data.interchange import from_liac

        return from_liac(content, class_attribute)

    def to_liac(self) -> dict[str, Any]:
        """A dict for liac-arff's ``dump``. It warns of weights and dates, which that lacks."""
        from wekarank.data.interchange import to_liac

        return to_liac(self)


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
