"""A Dataset to and from a pandas frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wekarank.data.attribute import Attribute, first_repeat
from wekarank.data.columns import ColumnFinder
from wekarank.data.dataset import Dataset
from wekarank.data.interchange import decoded, row_weights
from wekarank.data.numerals import are_whole, label_text
from wekarank.data.retyping import declared_types, retyped
from wekarank.data.wording import shown
from wekarank.support.arrays import Floats, Matrix
from wekarank.support.errors import InputError

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")
_LABELS = ("string", "bytes", "boolean", "mixed", "mixed-integer", "interval", "period", "time")


def from_frame(
    frame: Any,
    class_attribute: str | int | None,
    types: Mapping[str | int, str] | None,
    weights: ArrayLike | None,
    relation: str,
) -> Dataset:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"expected a pandas DataFrame, not {type(frame).__name__}.")
    names = [str(name) for name in frame.columns]
    if (twice := first_repeat(names)) is not None:
        raise InputError(f"two columns are named {shown(twice)}. Rename one.")
    finder = ColumnFinder(names, None)
    class_index = None if class_attribute is None else finder.one(class_attribute)
    declared = declared_types(types, finder)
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
    values = (_sparse if is_sparse else _dense)(columns, len(frame))
    return Dataset(values, tuple(attributes), class_index, row_weights(weights), relation)


def _dense(columns: list[Any], n_rows: int) -> Matrix:
    values = np.column_stack(columns) if columns else np.empty((n_rows, 0))
    values.flags.writeable = False
    return values


def _sparse(columns: list[Any], n_rows: int) -> Matrix:
    from scipy import sparse

    rows, values = zip(*columns, strict=True)
    ends = np.cumsum([0, *map(len, rows)])
    parts = np.concatenate(values), np.concatenate(rows), ends
    return sparse.csc_array(parts, (n_rows, len(columns)))


def _column(name: str, series: Any) -> tuple[Attribute, Floats]:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.CategoricalDtype):
        return categorical_column(name, series)
    held = pd.api.types.infer_dtype(series.dropna() if series.dtype == object else series)
    if held in _NUMBERS:
        return Attribute(name), series.to_numpy(dtype=np.float64, na_value=np.nan)
    if held in _DATES:
        instants = pd.to_datetime(series, utc=True).dt.tz_localize(None).dt.as_unit("ms").to_numpy()
        return Attribute(name, "date"), np.where(series.isna(), np.nan, instants.astype(np.int64))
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


def categorical_column(name: str, values: Any, categories: Any = None) -> tuple[Attribute, Floats]:
    categorical = pd.Categorical(values, categories=categories)
    return _coded(name, categorical.codes, categorical.categories)


def _coded(name: str, codes: Any, categories: Any) -> tuple[Attribute, Floats]:
    # Values such as 1 and "1" become one label. The code -1, for missing, takes the last entry.
    labels: dict[str, int] = {}
    table = [labels.setdefault(label_text(category), len(labels)) for category in categories]
    return Attribute.nominal(name, labels), np.array([*table, np.nan])[codes]


def to_frame(data: Dataset) -> Any:
    values = data.values.tocsc() if data.is_sparse else data.values
    columns = {}
    for index, attribute in enumerate(data.attributes):
        column = _sparse_column(values, index) if data.is_sparse else values[:, index]
        if data.is_sparse and attribute.kind == "numeric":
            columns[attribute.name] = pd.arrays.SparseArray(column, fill_value=0.0)
        else:
            columns[attribute.name] = _array(attribute, column)
    return pd.DataFrame(columns, index=pd.RangeIndex(data.n_rows))


def _sparse_column(values: Matrix, index: int) -> Floats:
    stored = slice(values.indptr[index], values.indptr[index + 1])
    column = np.zeros(values.shape[0])
    column[values.indices[stored]] = values.data[stored]
    return column


def _array(attribute: Attribute, column: Floats) -> Any:
    if attribute.kind == "nominal":
        codes = np.nan_to_num(column, nan=-1).astype(np.intp)
        return pd.Categorical.from_codes(codes, attribute.labels)
    if attribute.kind == "string":
        return pd.array(decoded(column, attribute), dtype="str")
    if attribute.kind == "date":
        instants = np.rint(np.nan_to_num(column)).astype(np.int64).astype("datetime64[ms]")
        instants[np.isnan(column)] = np.datetime64("NaT")
        return pd.DatetimeIndex(instants, tz="UTC")
    return column
