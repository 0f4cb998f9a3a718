"""Parquet files, through pandas and pyarrow."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import IO

from wekarank.data.dataset import Dataset
from wekarank.data.io.table import FileTable, Hints, Piece
from wekarank.data.io.text_source import Source
from wekarank.data.io.value_text import class_and_weight_losses
from wekarank.data.numerals import label_text
from wekarank.data.typing.request import Request
from wekarank.data.words import is_free_text
from wekarank.support.errors import some_of
from wekarank.support.frames import as_pandas
from wekarank.support.installing import require_extra


def recognises(source: Source) -> bool:
    return source.start.startswith(b"PAR1\x15")


class ParquetTable(FileTable):
    """The columns have a frame's types. An index counts as a column if it has a name."""

    guesses_types = True

    def __init__(self, source: Source, _hints: Hints) -> None:
        require_extra("pyarrow", "pyarrow", source.name)

        from pyarrow import parquet, types  # type: ignore[import-untyped]

        self._source, content = source, source.content()
        try:
            # In nanoseconds, Spark's and Impala's timestamps overflow after the year 2262.
            file = parquet.ParquetFile(io.BytesIO(content), coerce_int96_timestamp_unit="ms")
            frame = as_pandas(file.read(use_threads=False))
            named = [name for name in frame.index.names if name and name not in frame.columns]
            self._frame = frame.reset_index(named) if named else frame
        # pyarrow and pandas raise many kinds of error for a damaged file.
        except Exception as error:
            raise source.error(
                "this is not a whole Parquet file. Copy or save it again."
            ) from error
        if self._frame.empty:
            raise source.error("this file is empty, so there are no rows.")
        self._days = {each.name for each in file.schema_arrow if types.is_date(each.type)}
        self.names = [str(name) for name in self._frame.columns]

    def read(self, request: Request) -> Piece:
        from wekarank.data.frames import from_frame

        source = self._source
        typed = from_frame(self._frame, request, source.name)
        data = Dataset(*typed, relation=source.stem, source=source.name)
        return Piece(data, {self.names[at]: self._texts(at) for at in request.as_text})

    def _texts(self, position: int) -> list[str]:
        cells = self._frame.iloc[:, position]
        cells = cells.dt.date if self.names[position] in self._days else cells
        pairs = zip(cells, cells.isna(), strict=True)
        return ["" if is_gap else label_text(cell) for cell, is_gap in pairs]


def write(data: Dataset, stream: IO[bytes]) -> Sequence[str]:
    require_extra("pyarrow", "pyarrow", None)
    losses = class_and_weight_losses(data, "Parquet")
    strings = [
        each.name
        for at, each in enumerate(data.attributes)
        if each.kind == "string"
        and (at == data.class_index or not is_free_text(each.labels, data.column(at), [""]))
    ]
    if strings:
        losses.append(f"the strings of {some_of(strings)} will read back as labels.")
    frame = replace(data, values=data.dense()).to_frame()
    stream.write(frame.to_parquet(engine="pyarrow", index=False))
    return losses
