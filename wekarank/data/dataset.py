"""The one table type that every part of the package takes and returns."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data import interchange
from wekarank.data.attribute import (
    Attribute,
    check_attributes,
    check_values,
    declaration,
    decoded,
    distinct_texts,
)
from wekarank.data.column_roles import Roles, note_lookalikes
from wekarank.data.columns import DEFAULT_CLASS, ColumnFinder, Unchosen, class_option, type_option
from wekarank.data.matrices import column_of, sealed
from wekarank.data.typing.request import Request, declared_types
from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.errors import InputError, counted, warn
from wekarank.support.frames import as_pandas, is_frame

#: A row's class index where it has no class.
NO_CLASS = -1

_SPARSE_PARTS = ("data", "indices", "indptr")
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_CHARACTERS = 5, 12, 40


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

    Raises
    ------
    InputError
        If the shapes do not fit, a value is infinite or stands for no label, or a weight is
        negative.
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
        target = (
            "no class" if self.class_index is None else f"class {_cut(self.class_attribute.name)!r}"
        )
        size = f"{self.n_rows} rows, {self.n_attributes} attributes"
        return f"<Dataset {_cut(self.relation)!r}: {size}, {target}>"

    def _repr_html_(self) -> str:
        """The first rows of the first columns and of the class, for a notebook."""
        import html

        shown = {*range(min(self.n_attributes, _SHOWN_COLUMNS)), self.class_index}
        top = self.take(np.arange(min(self.n_rows, _SHOWN_ROWS)))
        columns = [top._preview(index) for index in sorted(at for at in shown if at is not None)]
        rows = (
            "".join(f"<{tag}>{html.escape(_cut(text))}</{tag}>" for text in row)
            for number, row in enumerate(zip(*columns, strict=True))
            for tag in ["td" if number else "th"]
        )
        left_out = [(self.n_rows - top.n_rows, "row"), (self.n_attributes - len(columns), "column")]
        more = " and ".join(counted(count, f"more {noun}") for count, noun in left_out if count)
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<p>{html.escape(repr(self)[1:-1])}</p><table>{table}</table><p>{more}</p>"

    def _preview(self, index: int) -> list[str]:
        attribute = self.attributes[index]

        def text(value: float) -> str:
            if attribute.kind != "numeric":
                with suppress(ValueError):  # A date may lie outside its pattern's years.
                    return distinct_texts(np.array([value]), attribute)[0][0]
            return f"{value:.10g}"

        cells = ("?" if np.isnan(value) else text(value) for value in self.column(index))
        return [attribute.name, f"({attribute.kind})", *cells]

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return int(self.values.shape[0])

    @property
    def n_attributes(self) -> int:
        """The number of columns, the class included."""
        return len(self.attributes)

    @property
    def is_sparse(self) -> bool:
        """Whether ``values`` is a scipy CSR array."""
        return not isinstance(self.values, np.ndarray)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The attributes' names."""
        return tuple(attribute.name for attribute in self.attributes)

    @property
    def feature_indices(self) -> list[int]:
        """Every column but the class."""
        return [index for index in range(self.n_attributes) if index != self.class_index]

    @property
    def class_attribute(self) -> Attribute:
        """The class's declaration. Raises `InputError` if there is no class."""
        if self.class_index is None:
            raise InputError(
                f"no attribute is set as the class. Choose one with {class_option()}.", self.source
            )
        return self.attributes[self.class_index]

    @property
    def classes(self) -> tuple[str, ...]:
        """The class's declared labels. Raises `InputError` unless the class is nominal."""
        target = self.class_attribute
        if target.kind != "nominal":
            raise InputError(
                f"the class {target.name!r} is {target.kind}, and it must be nominal. "
                f"If its values are classes, use {type_option(target.name, 'nominal')}. "
                f"If not, choose another attribute with {class_option()}.",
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
        """Refuse data in which there is nothing to tell apart.

        Raises
        ------
        InputError
            Unless at least two classes have rows.
        """
        present = [self.classes[index] for index in np.flatnonzero(self.class_counts)]
        if len(present) < 2:
            found = f"only one class, {present[0]!r}, has rows" if present else "no row has a class"
            raise InputError(
                f"{found} in {self.class_attribute.name!r}, and at least two classes are needed. "
                f"Choose another attribute with {class_option()}, or add rows of other classes.",
                self.source,
            )

    def column(self, index: int) -> Floats:
        """One column, dense.

        Parameters
        ----------
        index
            Its 0-based place.

        Returns
        -------
        numpy.ndarray
        """
        return column_of(self.values, index)

    def dense(self) -> Floats:
        """All values, dense.

        Returns
        -------
        numpy.ndarray
            Rows × attributes, which for sparse data may be large.
        """
        return np.asarray(self.values.toarray() if self.is_sparse else self.values)

    def index_of(self, attribute: str | int) -> int:
        """Find a column.

        Parameters
        ----------
        attribute
            A name, a 1-based position, ``first`` or ``last``. A name wins.

        Returns
        -------
        int
            The 0-based column.

        Raises
        ------
        InputError
            If there is no such attribute.
        """
        return self._finder.one(attribute)

    @cached_property
    def _finder(self) -> ColumnFinder:
        return ColumnFinder(self.names, self.source)

    def with_class(self, attribute: str | int | None) -> "Dataset":
        """The same table with another class.

        Parameters
        ----------
        attribute
            As for `index_of`, or None for no class.

        Returns
        -------
        Dataset

        Raises
        ------
        InputError
            If there is no such attribute.
        """
        return self.with_class_index(None if attribute is None else self.index_of(attribute))

    def with_class_index(self, class_index: int | None) -> "Dataset":
        """The same table with another class.

        Parameters
        ----------
        class_index
            Its 0-based column, or None for no class.

        Returns
        -------
        Dataset

        Raises
        ------
        InputError
            If there is no such column.
        """
        return self if class_index == self.class_index else self._derived(class_index=class_index)

    def take(self, rows: ArrayLike) -> "Dataset":
        """Some rows, in the order given.

        Parameters
        ----------
        rows
            0-based rows, or a boolean mask.

        Returns
        -------
        Dataset
        """
        chosen = np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
        return self._derived(values=sealed(self.values[chosen]), weights=self.weights[chosen])

    def select(self, columns: Iterable[int]) -> "Dataset":
        """Some columns, in the order given. The class stays if it is among them.

        Parameters
        ----------
        columns
            0-based columns.

        Returns
        -------
        Dataset

        Raises
        ------
        InputError
            If one is given twice.
        """
        kept = [int(column) for column in columns]
        attributes = tuple(self.attributes[column] for column in kept)
        check_attributes(attributes, self.source)
        return self._derived(
            values=sealed(self.values[:, kept]),
            attributes=attributes,
            class_index=kept.index(self.class_index) if self.class_index in kept else None,
        )

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of the attributes, class, values and weights; not of the relation or file."""
        header = [self.class_index, self.is_sparse, list(map(declaration, self.attributes))]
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
        class_attribute: str | int | None = DEFAULT_CLASS,
        types: Mapping[str | int, str] | None = None,
        weights: ArrayLike | None = None,
        relation: str = "data",
    ) -> "Dataset":
        """A frame's columns, without its index.

        Categories, text (in first-seen order), booleans and a class of whole numbers become
        nominal. But text with more than 8 different values, if they are numbers, dates or times, is
        read as in a CSV file. A date without a zone is in UTC.

        Parameters
        ----------
        frame
            A ``DataFrame`` of pandas or polars, or an Arrow table.
        class_attribute
            A name, a 1-based position, ``first``, ``last`` or None. By default it is the last
            column, unless another looks more like the class.
        types
            Other types by column, as in `wekarank.read`.
        weights
            One for each row.
        relation
            The table's name.

        Returns
        -------
        Dataset

        Raises
        ------
        InputError
            If two columns share a name, one holds lists or other such objects, or no class is
            chosen and the last column is doubtful.
        """
        from wekarank.data.frames import column_names, from_frame

        if not is_frame(frame):
            raise InputError(f"expected a DataFrame or an Arrow table, not {type(frame).__name__}.")
        frame, is_default = as_pandas(frame), isinstance(class_attribute, Unchosen)
        finder = ColumnFinder(names := column_names(frame), None)
        wanted = len(names) if is_default else class_attribute
        target = None if wanted is None else finder.one(wanted)
        stated = declared_types(types, finder)
        typed = from_frame(frame, Request(range(len(names)), stated, class_position=target))
        data = Dataset(*typed, target, _row_weights(weights), relation)
        note_lookalikes(data.attributes, None)
        if is_default:
            kinds = enumerate(dtype.name for dtype in frame.dtypes)
            guessed = {names[at] for at, kind in kinds if kind != "category" and at not in stated}
            Roles(data, guessed).check_last_as_class()
        return data

    def to_frame(self) -> Any:
        """Every attribute, for pandas.

        Returns
        -------
        pandas.DataFrame
            Floats, categories, strings, and dates in UTC. Sparse numbers stay sparse.
        """
        from wekarank.data.frames import to_frame

        return to_frame(self.values, self.attributes)

    @staticmethod
    def from_arrays(
        X: Any,
        y: Any = None,
        *,
        weights: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        relation: str = "data",
    ) -> "Dataset":
        """Features, with ``y`` as a last column.

        Parameters
        ----------
        X
            Rows × features: numpy, scipy sparse, lists or a frame.
        y
            Each row's class. Labels are sorted, as in scikit-learn; fractions stay numeric.
        weights
            One for each row.
        names
            The features' names; by default a frame's own, or ``x1``, ``x2``, ...
        relation
            The table's name.

        Returns
        -------
        Dataset

        Raises
        ------
        InputError
            If the shapes do not fit each other.

        Examples
        --------
        >>> Dataset.from_arrays([[0.5], [1.5], [2.5]], [10, 2, 10]).classes
        ('2', '10')
        """
        return Dataset(*interchange.from_arrays(X, y, names), _row_weights(weights), relation)

    def to_arrays(self) -> tuple[Matrix, Any]:
        """The features and the class, apart.

        Returns
        -------
        X
            Rows × features, in Weka's coding.
        y
            Labels (None where missing), numbers, or None if there is no class.
        """
        features = self.values[:, self.feature_indices]
        if self.class_index is None:
            return features, None
        column, target = self.column(self.class_index), self.class_attribute
        return features, decoded(column, target) if target.has_labels else column.copy()

    @staticmethod
    def from_liac(
        content: Mapping[str, Any], *, class_attribute: str | int | None = DEFAULT_CLASS
    ) -> "Dataset":
        """A table from liac-arff.

        Parameters
        ----------
        content
            What its ``load`` returns, dense or sparse.
        class_attribute
            As in `from_frame`.

        Returns
        -------
        Dataset

        Raises
        ------
        InputError
            If a row does not fit the attributes.
        """
        data = Dataset(*interchange.from_liac(content), relation=content.get("relation") or "data")
        if not isinstance(class_attribute, Unchosen):
            return data.with_class(class_attribute)
        data = data.with_class(data.n_attributes)
        Roles(data).check_last_as_class()
        return data

    def to_liac(self) -> dict[str, Any]:
        """The table for liac-arff, with a warning of weights and dates, which that lacks.

        Returns
        -------
        dict
            For its ``dump``.
        """
        for loss in weight_losses(self, "liac-arff"):
            warn(loss)
        return interchange.to_liac(self.values, self.attributes, self.relation)


def weighted_features(data: Dataset) -> list[str]:
    """The names of those whose weight is not 1. The class's own weight means nothing to Weka."""
    return [data.names[at] for at in data.feature_indices if data.attributes[at].weight != 1]


def weight_losses(data: Dataset, format_name: str) -> list[str]:
    """For a format that holds no weights."""
    weights = {
        "row": data.weights,
        "attribute": np.array([each.weight for each in data.attributes]),
    }
    kinds = " or ".join(kind for kind, given in weights.items() if (given != 1).any())
    return [f"{format_name} has no {kinds} weights, so they are left out."] if kinds else []


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 3] + "..."


def _row_weights(weights: ArrayLike | None) -> Floats:
    try:
        return np.asarray([] if weights is None else weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("weights must be numbers, one for each row.") from error


def _frozen(values: Any) -> Floats:
    if isinstance(values, np.ndarray) and values.dtype == np.float64 and not values.flags.writeable:
        return values
    return np.asarray(sealed(np.array(values, dtype=np.float64)))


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


def to_state(data: Dataset) -> dict[str, Any]:
    """The table as plain values and arrays, for whatever is stored. `from_state` reads it back."""
    state = {
        "relation": data.relation,
        "class_index": data.class_index,
        "attributes": [attribute.to_json() for attribute in data.attributes],
    }
    return state | rows_state(data)


def from_state(state: Mapping[str, Any]) -> Dataset:
    """With no rows, if the state has only the header."""
    attributes = tuple(Attribute(**attribute) for attribute in state["attributes"])
    no_rows = np.empty((0, len(attributes)))
    header = Dataset(no_rows, attributes, state["class_index"], relation=state["relation"])
    return with_rows(header, state) if "weights" in state else header


def rows_state(data: Dataset) -> dict[str, Any]:
    """The arrays of the rows alone. `with_rows` puts them under a header again."""
    if data.is_sparse:
        parts = {part: getattr(data.values, part) for part in _SPARSE_PARTS}
        return {"weights": data.weights, **parts}
    return {"weights": data.weights, "values": data.values}


def with_rows(header: Dataset, state: Mapping[str, Any]) -> Dataset:
    if (values := state.get("values")) is None:
        from scipy import sparse

        shape = len(state["weights"]), header.n_attributes
        values = sparse.csr_array(tuple(state[part] for part in _SPARSE_PARTS), shape=shape)
        values.check_format()
    return replace(header, values=values, weights=state["weights"])
