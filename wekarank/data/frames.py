"""A table's values and attributes to and from a pandas frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekarank.data.attribute import TIME, Attribute, decoded, first_repeat
from wekarank.data.matrices import by_column, column_of, sealed
from wekarank.data.numerals import SCIPY_MISSING, label_text
from wekarank.data.typing.column import Raw, Typed
from wekarank.data.typing.request import Request
from wekarank.data.typing.step import Typing
from wekarank.support.arrays import Floats, Matrix
from wekarank.support.errors import InputError, shown
from wekarank.support.frames import as_pandas

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")
_CELLS = ("string", "bytes", "mixed", "mixed-integer", "interval", "period", "time")
#: Before pandas 3, the type ``str`` turns a missing value into the text ``None``.
_TEXT = object if pd.__version__.startswith("2.") else "str"


def column_names(frame: Any, source: str | None = None) -> list[str]:
    names = [str(name) for name in frame.columns]
    if (twice := first_repeat(names)) is not None:
        raise InputError(f"two columns are named {shown(twice)}. Rename one.", source)
    return names


def from_frame(
    frame: Any, request: Request | None = None, source: str | None = None
) -> tuple[Matrix, tuple[Attribute, ...]]:
    """The requested columns, typed. Without a request, all as they are, and so text as labels."""
    names = column_names(frame, source)
    every = range(len(names))
    if request in (None, Request(every)) and (values := _plain_numbers(frame)) is not None:
        return sealed(values), tuple(map(Attribute, names))
    typing = Typing(request or Request(every, is_fixed=True), source, is_declared=True)
    columns, positions = [series for _, series in frame.items()], typing.request.positions
    is_sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)
    attributes, parts = [], []
    # A sparse frame's columns are made dense, so only one at a time.
    for some in ([at] for at in positions) if is_sparse else [positions]:
        for attribute, values in typing.typed(
            {at: _raw(names[at], columns[at], source) for at in some}
        ):
            attributes.append(attribute)
            parts.append((np.flatnonzero(values), values[values != 0]) if is_sparse else values)
    typing.report()
    return (_sparse if is_sparse else _dense)(parts, len(frame)), tuple(attributes)


def _plain_numbers(frame: Any) -> Matrix | None:
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes):
        return None
    values = frame.to_numpy(np.float64).copy()
    return None if (np.abs(values) >= 2**53).any() else values


def _dense(columns: list[Any], n_rows: int) -> Matrix:
    return sealed(np.column_stack(columns) if columns else np.empty((n_rows, 0)))


def _sparse(columns: list[Any], n_rows: int) -> Matrix:
    from scipy import sparse

    rows, values = zip(*columns, strict=True)
    ends = np.cumsum([0, *map(len, rows)])
    parts = np.concatenate(values), np.concatenate(rows), ends
    return sparse.csc_array(parts, (n_rows, len(columns)))


def _raw(name: str, series: Any, source: str | None) -> Raw:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.ArrowDtype):
        series = as_pandas(series.array.__arrow_array__())
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Raw.typed(*categorical_column(name, series))
    held = pd.api.types.infer_dtype(series.dropna() if series.dtype == object else series)
    if held in _NUMBERS:
        return _numbers(name, series, held)
    if held in _DATES:
        return _dates(name, series, source)
    if held in ("timedelta64", "timedelta"):
        seconds = pd.to_timedelta(series).dt.total_seconds().to_numpy(np.float64)
        return Raw.typed(Attribute(name, unit=TIME), seconds)
    if held == "boolean":
        return Raw.typed(*categorical_column(name, series.astype("boolean"), [False, True]))
    if held not in _CELLS or (held == "mixed" and not series.map(pd.api.types.is_scalar).all()):
        raise InputError(
            f"the column {shown(name)} holds values that are not real numbers, text, booleans or "
            "dates. Convert it or drop it.",
            source,
        )
    codes, cells = pd.factorize(
        series.mask(series.isin([SCIPY_MISSING])) if held != "string" else series
    )
    return Raw(name, codes, cells.tolist())


def _numbers(name: str, series: Any, held: str) -> Raw:
    numbers = series.to_numpy(dtype=np.float64, na_value=np.nan)
    if held in ("integer", "decimal") and (np.abs(numbers) >= 2**53).any():
        # Doubles could merge these, so the typing step gets them whole.
        codes, cells = pd.factorize(series, sort=True)
        if all(cell == int(cell) for cell in cells.tolist()):
            return Raw(name, codes, list(map(int, cells.tolist())))
    return Raw.typed(Attribute(name), numbers)


def _dates(name: str, series: Any, source: str | None) -> Raw:
    some = series.dropna() if series.dtype == object else series.dropna().head(1)
    zone, *others = dict.fromkeys(getattr(moment, "tzinfo", None) for moment in some) or [None]
    if others and None in (zone, *others):
        raise InputError(f"some dates of {shown(name)} have a time zone. Give all one.", source)
    instants = pd.to_datetime(series, utc=True).dt.tz_localize(None).dt.as_unit("ms").to_numpy()
    attribute = Attribute(name, "date", zone=None if zone is None else str(zone))
    return Raw.typed(attribute, np.where(series.isna(), np.nan, instants.astype(np.int64)))


def categorical_column(name: str, values: Any, categories: Any = None) -> Typed:
    categorical = pd.Categorical(values, categories=categories)
    # Values such as 1 and "1" become one label. The code -1, for missing, takes the last entry.
    labels: dict[str, int] = {}
    table = [
        np.nan
        if isinstance(category, bytes) and category == SCIPY_MISSING
        else labels.setdefault(label_text(category), len(labels))
        for category in categorical.categories
    ]
    return Attribute.nominal(name, labels), np.array([*table, np.nan])[categorical.codes]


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
