"""The tables of pandas, polars and Arrow, told apart without importing any of the three."""

import sys
from typing import Any

_ARROW_TABLES = ("Table", "RecordBatch")


def is_frame(given: object) -> bool:
    """Whether this is a table of pandas, polars or Arrow. A single column is not."""
    return (
        _is_of(given, "pandas", "DataFrame")
        or _is_of(given, "polars", "DataFrame")
        or _is_of(given, "pyarrow", *_ARROW_TABLES)
    )


def is_pandas(given: object) -> bool:
    """Whether this is a frame or a series of pandas, whose rows have an index."""
    return _is_of(given, "pandas", "DataFrame", "Series")


def as_pandas(given: Any) -> Any:
    """A table or a column of polars or Arrow as that of pandas, and anything else as it is.

    Whole numbers with gaps become nullable integers, since doubles would merge long ones.
    """
    if _is_of(given, "pyarrow", *_ARROW_TABLES):
        return _from_arrow(given)
    if _is_of(given, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(sys.modules["pyarrow"].table({"": given}))[""].rename(None)
    if _is_of(given, "polars", "Series"):
        return _from_polars(given)
    if _is_of(given, "polars", "DataFrame"):
        import pandas as pd

        return pd.DataFrame({column.name: _from_polars(column) for column in given})
    return given


def _is_of(given: object, library: str, *kinds: str) -> bool:
    module = sys.modules.get(library)
    return any(isinstance(given, getattr(module, kind, ())) for kind in kinds)


def _from_arrow(table: Any) -> Any:
    import pandas as pd

    pa = sys.modules["pyarrow"]
    table = pa.table(table) if isinstance(table, pa.RecordBatch) else table
    for at, field in enumerate(table.schema):
        # polars numbers its labels without a sign, which older versions of pyarrow cannot convert.
        if pa.types.is_dictionary(kind := field.type) and pa.types.is_unsigned_integer(
            kind.index_type
        ):
            signed = pa.dictionary(pa.int64(), kind.value_type, kind.ordered)
            table = table.set_column(at, field.name, table.column(at).cast(signed))
    nullable = {
        column.type: pd.api.types.pandas_dtype(str(column.type).title().replace("Ui", "UI"))
        for column in table.columns
        if column.null_count and pa.types.is_integer(column.type)
    }
    # As objects, days after 2262 would be beyond pandas 2.
    return table.to_pandas(types_mapper=nullable.get, date_as_object=False, use_threads=False)


def _from_polars(column: Any) -> Any:
    """Its own ``to_pandas`` needs pyarrow."""
    import pandas as pd

    pl, kind = sys.modules["polars"], column.dtype
    if kind in (pl.Enum, pl.Categorical):
        texts = column.cast(pl.String)
        order = (
            kind.categories if kind == pl.Enum else texts.drop_nulls().unique(maintain_order=True)
        )
        values = pd.Categorical(texts.to_numpy(), order.to_list(), ordered=kind == pl.Enum)
    elif kind.is_nested() or str(kind).endswith("128") or kind == pl.Null:
        values = pd.Series(column.to_list(), dtype=object)
    elif kind.is_integer() and column.null_count():
        values = pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    else:
        values = column.to_numpy()
    series = pd.Series(values, name=column.name or None, copy=True)
    zone = getattr(kind, "time_zone", None)
    return series.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else series
