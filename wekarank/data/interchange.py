"""A table's values and attributes to and from arrays and liac-arff's dicts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute, numbers_as_labels, unused_name
from wekarank.data.matrices import sparse_entries, with_column
from wekarank.data.numerals import SCIPY_MISSING, are_whole, label_text
from wekarank.data.typing.request import Request
from wekarank.data.words import is_free_text
from wekarank.support.arrays import Floats, Matrix
from wekarank.support.errors import InputError, shown, warn
from wekarank.support.frames import as_pandas, is_frame


def from_arrays(
    features: Any, y: Any, names: Sequence[str] | None
) -> tuple[Matrix, tuple[Attribute, ...], int | None]:
    """The values, the attributes and the class's column."""
    values, attributes = _features(as_pandas(features))
    if names is not None:
        if len(names) != len(attributes):
            raise InputError(f"{len(names)} names do not fit {len(attributes)} columns.")
        attributes = tuple(replace(a, name=str(n)) for a, n in zip(attributes, names, strict=True))
    if y is None:
        return values, attributes, None
    target, column = _class_column(as_pandas(y), {attribute.name for attribute in attributes})
    if len(column) != values.shape[0]:
        raise InputError(f"X has {values.shape[0]} rows, but y has {len(column)}.")
    return with_column(values, column), (*attributes, target), len(attributes)


def checked_features(X: Any, estimator: Any, least_rows: int = 1) -> Any:
    """Numbers under scikit-learn's rules. A frame, as that of pandas, and text pass as they are."""
    from sklearn.utils.validation import check_array

    if is_frame(X := as_pandas(X)) and X.size:
        return X
    checks = {"accept_sparse": "csr", "ensure_min_samples": least_rows, "estimator": estimator}
    try:
        return check_array(X, dtype=np.float64, ensure_all_finite="allow-nan", **checks)
    except ValueError as error:
        if "could not convert string" not in str(error):
            raise
        return X


def _features(features: Any) -> tuple[Matrix, tuple[Attribute, ...]]:
    if not is_frame(features):
        table = features if hasattr(features, "tocsr") else _array(features)
        if table.ndim != 2:
            raise InputError(
                "X must have rows of equal length, in two dimensions, but its shape is "
                f"{table.shape}. Give a single row as [row]."
            )
        names = [f"x{number}" for number in range(1, table.shape[1] + 1)]
        if table.dtype.kind in "biuf":
            return table, tuple(map(Attribute, names))

    import pandas as pd

    from wekarank.data.frames import from_frame

    if is_frame(features):
        return from_frame(features, Request(range(features.shape[1])))
    values, attributes = from_frame(pd.DataFrame(table, columns=names))
    return values, tuple(
        replace(each, kind="string") if is_free_text(each.labels, values[:, at]) else each
        for at, each in enumerate(attributes)
    )


def _array(values: Any) -> Any:
    if np.ma.isMaskedArray(values):
        return np.ma.filled(values.astype(float if values.dtype.kind in "biuf" else object), np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        return np.array(values, dtype=object)
    # In a list that has both text and numbers, numpy would turn the numbers into text.
    return np.array(values, dtype=object) if array.dtype.kind == "U" else array


def _class_column(y: Any, taken: set[str]) -> tuple[Attribute, Floats]:
    name = unused_name(y.name if isinstance(getattr(y, "name", None), str) else "class", taken)
    if hasattr(y, "isna") and y.ndim == 1:
        if y.dtype.name == "category":
            from wekarank.data.frames import categorical_column

            return categorical_column(name, y)
        y = y.to_numpy(dtype=object, na_value=None)
    column = _array(y)
    column = column[:, 0] if column.shape[1:] == (1,) else column
    if column.ndim != 1:
        raise InputError(f"y must hold one class for each row, but its shape is {column.shape}.")
    cells = [None if _is_missing(cell) else cell for cell in column.tolist()]
    if all(cell is None or _is_number(cell) for cell in cells):
        numbers = np.array(cells, dtype=np.float64)
        if not are_whole(numbers):
            return Attribute(name), numbers
        if not (np.abs(numbers) >= 2**53).any():
            return numbers_as_labels(name, numbers)
    texts = [None if cell is None else label_text(cell) for cell in cells]
    labels = tuple(sorted({text for text in texts if text is not None}))
    code_of = {None: np.nan} | {label: float(code) for code, label in enumerate(labels)}
    return Attribute.nominal(name, labels), np.array([code_of[text] for text in texts])


def _is_number(cell: Any) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, bytes):
        return cell == SCIPY_MISSING
    return cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell))


def from_liac(content: Mapping[str, Any]) -> tuple[Matrix, tuple[Attribute, ...]]:
    if not isinstance(content, Mapping) or not {"attributes", "data"} <= set(content):
        raise InputError("expected liac-arff's dict, with the keys 'attributes' and 'data'.")
    coders = [_LiacColumn(name, declared) for name, declared in content["attributes"]]
    rows = content["data"]
    # liac-arff gives COO data as a tuple of three lists, and takes it as a scipy matrix.
    if hasattr(rows, "tocoo"):
        entries = rows.tocoo()
        values = _liac_sparse(entries.data, entries.row, entries.col, rows.shape[0], coders)
    elif isinstance(rows, tuple) and len(rows) == 3 and all(isinstance(p, list) for p in rows):
        values = _liac_sparse(rows[0], rows[1], rows[2], max(rows[1], default=-1) + 1, coders)
    else:
        values = _liac_rows(list(rows), coders)
    return values, tuple(coder.finished() for coder in coders)


class _LiacColumn:
    def __init__(self, name: str, declared: str | Sequence[Any]) -> None:
        if not isinstance(declared, str):
            self.attribute = Attribute.nominal(name, map(label_text, declared))
        elif declared.upper() == "STRING":
            self.attribute = Attribute(name, "string")
        elif declared.upper() in ("NUMERIC", "REAL", "INTEGER"):
            self.attribute = Attribute(name)
        else:
            raise InputError(f"{shown(name)} has the type {declared!r}, which liac-arff has not.")
        self._codes = {label: code for code, label in enumerate(self.attribute.labels)}

    def finished(self) -> Attribute:
        return replace(self.attribute, labels=tuple(self._codes))

    def value(self, cell: Any) -> float:
        if _is_missing(cell):
            return math.nan
        if self.attribute.kind == "string":
            return self._codes.setdefault(str(cell), len(self._codes))
        try:
            # With encode_nominal, liac-arff gives a label's index as a number.
            if self.attribute.kind == "numeric" or _is_number(cell):
                return float(cell)
            return self._codes[str(cell)]
        except (KeyError, TypeError, ValueError):
            name = shown(self.attribute.name)
            raise InputError(f"{cell!r} is not a value that {name} declares.") from None


def _liac_rows(rows: list[Any], coders: list[_LiacColumn]) -> Matrix:
    if rows and isinstance(rows[0], Mapping):
        cells = [cell for row in rows for cell in row.values()]
        row_of = [number for number, row in enumerate(rows) for _ in row]
        return _liac_sparse(cells, row_of, [at for row in rows for at in row], len(rows), coders)
    values = np.empty((len(rows), len(coders)))
    for number, row in enumerate(rows):
        if len(row) != len(coders):
            raise InputError(
                f"row {number + 1} has {len(row)} values for {len(coders)} attributes."
            )
        values[number] = [coder.value(cell) for coder, cell in zip(coders, row, strict=True)]
    return values


def _liac_sparse(
    cells: Any, rows: Any, columns: Any, n_rows: int, coders: list[_LiacColumn]
) -> Matrix:
    from scipy import sparse

    if not all(0 <= column < len(coders) for column in columns):
        raise InputError(f"a sparse row has an index outside 0 to {len(coders) - 1}.")
    given = np.bincount(np.asarray(columns, dtype=np.intp), minlength=len(coders))
    for coder, count in zip(coders, given, strict=True):
        if coder.attribute.kind == "string" and count < n_rows:
            name = shown(coder.attribute.name)
            raise InputError(f"a sparse row leaves out the string {name}. Give its text or None.")
    values = [coders[column].value(cell) for column, cell in zip(columns, cells, strict=True)]
    return sparse.csr_array((values, (rows, columns)), (n_rows, len(coders)), dtype=np.float64)


def to_liac(values: Matrix, attributes: Sequence[Attribute], relation: str) -> dict[str, Any]:
    if any(attribute.kind == "date" for attribute in attributes):
        warn("liac-arff has no dates, so they become milliseconds since 1970.")

    def declared(attribute: Attribute) -> str | list[str]:
        if attribute.kind == "nominal":
            return list(attribute.labels)
        return "STRING" if attribute.kind == "string" else "NUMERIC"

    def cell(column: int, value: float) -> str | float | None:
        attribute = attributes[column]
        if math.isnan(value):
            return None
        return attribute.labels[int(value)] if attribute.has_labels else value

    rows: list[Any]
    if isinstance(values, np.ndarray):
        rows = [[cell(at, value) for at, value in enumerate(row)] for row in values.tolist()]
    else:
        entries = sparse_entries(values, attributes)
        rows = [{at: cell(at, value) for at, value in row} for row in entries]
    header = [(attribute.name, declared(attribute)) for attribute in attributes]
    return {"description": "", "relation": relation, "attributes": header, "data": rows}
