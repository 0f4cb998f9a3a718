"""A table's values and attributes to and from a pandas frame."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekarank.data.attribute import Attribute, decoded, first_repeat
from wekarank.data.columns import ColumnFinder
from wekarank.data.matrices import by_column, column_of, sealed
from wekarank.data.numerals import SCIPY_MISSING, are_whole, label_text
from wekarank.data.retyping import declared_types, retyped
from wekarank.support.arrays import Floats, Matrix
from wekarank.support.errors import InputError, shown, warn

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")
_LABELS = ("string", "bytes", "boolean", "mixed", "mixed-integer", "interval", "period", "time")
#: Before pandas 3, the type ``str`` turns a missing value into the text ``None``.
_TEXT = object if pd.__version__.startswith("2.") else "str"


def from_frame(
    frame: Any,
    class_attribute: str | int | None = None,
    types: Mapping[str | int, str] | None = None,
) -> tuple[Matrix, tuple[Attribute, ...], int | None]:
    """The values, the attributes and the class's column."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"expected a pandas DataFrame, not {type(frame).__name__}.")
    names = [str(name) for name in frame.columns]
    if (twice := first_repeat(names)) is not None:
        raise InputError(f"two columns are named {shown(twice)}. Rename one.")
    finder = ColumnFinder(names, None)
    class_index = None if class_attribute is None else finder.one(class_attribute)
    declared = declared_types(types, finder)
    if class_index is None and not declared and _holds_only_numbers(frame):
        return sealed(frame.to_numpy(np.float64).copy()), tuple(map(Attribute, names)), None
    is_sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)
    attributes, columns = [], []
    for index, (_, series) in enumerate(frame.items()):
        attribute, column = _column(names[index], series)
        if index in declared:
            attribute, column = retyped(column, attribute, declared[index], None)
        elif index == class_index and attribute.kind == "numeric" and are_whole(column):
            attribute, column = retyped(column, attribute, Attribute("", "nominal"), None)
        attributes.append(attribute)
        columns.append((np.flatnonzero(column), column[column != 0]) if is_sparse else column)
    return (_sparse if is_sparse else _dense)(columns, len(frame)), tuple(attributes), class_index


def _holds_only_numbers(frame: Any) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes)


def _dense(columns: list[Any], n_rows: int) -> Matrix:
    return sealed(np.column_stack(columns) if columns else np.empty((n_rows, 0)))


def _sparse(columns: list[Any], n_rows: int) -> Matrix:
    from scipy import sparse

    rows, values = zip(*columns, strict=True)
    ends = np.cumsum([0, *map(len, rows)])
    parts = np.concatenate(values), np.concatenate(rows), ends
    return sparse.csc_array(parts, (n_rows, len(columns)))


def _column(name: str, series: Any) -> tuple[Attribute, Floats]:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.ArrowDtype):
        series = _without_arrow(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return categorical_column(name, series)
    held = pd.api.types.infer_dtype(series.dropna() if series.dtype == object else series)
    if held in _NUMBERS:
        return Attribute(name), _numbers(name, series)
    if held in _DATES:
        return _dates(name, series)
    if held in ("timedelta64", "timedelta"):
        return Attribute(name), pd.to_timedelta(series).dt.total_seconds().to_numpy(np.float64)
    if held not in _LABELS or (held == "mixed" and not series.map(pd.api.types.is_scalar).all()):
        raise InputError(
            f"the column {shown(name)} holds values that are not real numbers, text, booleans or "
            "dates. Convert it or drop it."
        )
    if held == "boolean":
        return categorical_column(name, series.astype("boolean"), [False, True])
    return _coded(name, *pd.factorize(series))


def _numbers(name: str, series: Any) -> Floats:
    numbers: Floats = series.to_numpy(dtype=np.float64, na_value=np.nan)
    if (np.abs(numbers) >= 2**53).any() and pd.Series(numbers).nunique() < series.nunique():
        warn(
            f"the numbers in {shown(name)} have too many digits, so different ones become equal. "
            "If they are codes, convert them to text."
        )
    return numbers


def _without_arrow(series: Any) -> Any:
    """The column as pandas holds it by default: a dictionary as categories, and so on."""
    import pyarrow  # type: ignore[import-untyped]

    # Integers with gaps would otherwise become doubles, and long codes lose digits.
    return pyarrow.array(series).to_pandas(integer_object_nulls=True)


def _dates(name: str, series: Any) -> tuple[Attribute, Floats]:
    zone = getattr(next(iter(series.dropna().head(1)), None), "tzinfo", None)
    instants = pd.to_datetime(series, utc=True).dt.tz_localize(None).dt.as_unit("ms").to_numpy()
    attribute = Attribute(name, "date", zone=None if zone is None else str(zone))
    return attribute, np.where(series.isna(), np.nan, instants.astype(np.int64))


def categorical_column(name: str, values: Any, categories: Any = None) -> tuple[Attribute, Floats]:
    categorical = pd.Categorical(values, categories=categories)
    return _coded(name, categorical.codes, categorical.categories)


def _coded(name: str, codes: Any, categories: Any) -> tuple[Attribute, Floats]:
    # Values such as 1 and "1" become one label. The code -1, for missing, takes the last entry.
    labels: dict[str, int] = {}
    table = [
        np.nan
        if isinstance(category, bytes) and category == SCIPY_MISSING
        else labels.setdefault(label_text(category), len(labels))
        for category in categories
    ]
    return Attribute.nominal(name, labels), np.array([*table, np.nan])[codes]


def to_frame(values: Matrix, attributes: Sequence[Attribute]) -> Any:
    values, is_sparse = by_column(values), not isinstance(values, np.ndarray)
    columns = {}
    for index, attribute in enumerate(attributes):
        column = column_of(values, index)
        if is_sparse and attribute.kind == "numeric":
            columns[attribute.name] = pd.arrays.SparseArray(column, fill_value=0.0)
        else:
            columns[attribute.name] = _array(attribute, column)
    return pd.DataFrame(columns, index=pd.RangeIndex(values.shape[0]))


def _array(attribute: Attribute, column: Floats) -> Any:
    if attribute.kind == "nominal":
        codes = np.nan_to_num(column, nan=-1).astype(np.intp)
        return pd.Categorical.from_codes(codes, attribute.labels)
    if attribute.kind == "string":
        return pd.Series(decoded(column, attribute), dtype=_TEXT)
    if attribute.kind == "date":
        instants = np.rint(np.nan_to_num(column)).astype(np.int64).astype("datetime64[ms]")
        instants[np.isnan(column)] = np.datetime64("NaT")
        return pd.DatetimeIndex(instants, tz="UTC")
    return column
