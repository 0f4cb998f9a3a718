"""A stream of rows, read line by line: JSON objects, or CSV."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from wekarank.data.attribute import first_repeat
from wekarank.data.columns import ColumnFinder
from wekarank.data.dataset import Dataset
from wekarank.data.io.csv.numbers import is_number, proven_decimal
from wekarank.data.io.csv.output import unguarded
from wekarank.data.io.csv.records import guess_dialect, without_hint
from wekarank.data.io.records import RecordMatcher
from wekarank.data.io.settings import CsvSettings, setting
from wekarank.data.matching import find_attributes, name_key
from wekarank.data.numerals import label_text
from wekarank.support.errors import InputError, counted, marked_cause, note, shown, warn


class LineReader:
    """Reads a stream's lines one by one: JSON objects, or CSV below a line of names.

    A bad line raises `InputError`, and the next can follow. ``options`` are as for `read`.
    A JSON line may lack the ids that are ``optional``. ``id_names`` is None until a CSV stream's
    columns are known.
    """

    def __init__(
        self,
        header: Dataset,
        ids: Iterable[str] = (),
        *,
        optional: Iterable[str] = (),
        new_classes: bool = False,
        separator: str | None = None,
        header_line: int | None = None,
        **options: Any,
    ) -> None:
        self._header, self._ids, self._new_classes = header, list(ids), new_classes
        self._matcher = RecordMatcher(header, **options)
        self._separator = CsvSettings.checked(separator).separator
        self._header_line = header_line
        self._names: list[str] | None = None
        self._first: list[str] | None = None
        self.id_names: list[str] | None = None
        self._optional = list(optional)
        self._is_json = self._had_points = False
        self._line = 0

    def read(self, line: str) -> tuple[Dataset, dict[str, list[str]]] | None:
        """The line's row and its ids; None for a line that holds no row."""
        self._line += 1
        line = line.removeprefix("\ufeff").rstrip("\r\n")
        if not line.strip() or self._line < (self._header_line or 0):
            return None
        try:
            self._is_json |= self._names is None and line.lstrip().startswith(("{", "["))
            record = _from_json(line) if self._is_json else self._from_csv(line)
            if record is None:
                return None
            names = self.id_names
            if names is None:
                keys = [*record, *(name for name in self._optional if name not in record)]
                names = _columns(keys, self._ids)
            ids = {name: [_id_text(record.get(name))] for name in names}
            return self._matcher.match(record, new_classes=self._new_classes), ids
        except InputError as error:
            raise InputError(marked_cause(error), line=self._line) from None

    def _from_csv(self, line: str) -> dict[str, str] | None:
        if self._names is None and (hinted := without_hint(line + "\n")[1]):
            self._separator = hinted
            return None
        dialect = guess_dialect(line, self._separator, None)
        record = next(dialect.records([line], None), None)
        if record is None or record.cells == self._first:
            return None
        cells = [unguarded(cell.strip()) for cell in record.cells]
        if self._names is None:
            has_names = self._take_names(cells)
            self._separator = dialect.separator
            if has_names:
                self._first = record.cells
                return None
        assert self._names is not None
        width = len(self._names)
        if any(self._names[len(cells) :]) or any(cells[width:]):
            if line.startswith("#"):
                warn(f"skipped the comment on line {self._line}.")
                return None
            raise InputError(
                f"the row has {counted(len(cells), 'cell')}, but there are {width} columns. Give "
                f"every row all its cells, with quotes around those that hold {self._separator!r}."
            )
        row = dict(zip(self._names, cells, strict=False))
        self._watch_decimal(row)
        return row

    def _take_names(self, cells: list[str]) -> bool:
        """Whether the first line has the names. If not, the order is the training data's."""
        header = self._header
        features = [header.names[index] for index in header.feature_indices]
        is_named = not set(map(name_key, features)).isdisjoint(map(name_key, cells))
        by_width = {len(features): features, header.n_attributes: list(header.names)}
        is_data = not (is_named or self._header_line) or self._header_line == 0
        if is_data and len(cells) in by_width:
            warn("there is no row of names, so columns are taken in the training data's order.")
            self.id_names = _columns(by_width[len(cells)], self._ids)
            self._names = by_width[len(cells)]
            return False
        names = [cells[0] or "index", *cells[1:]]
        if (twice := first_repeat(filter(None, names))) is not None:
            raise InputError(f"two columns are named {shown(twice)}. Rename one.")
        ids = [names.index(name) for name in _columns(names, self._ids)]
        for name, position in zip(header.names, find_attributes(names, header, None), strict=True):
            if position is not None:
                names[position] = name
        self._names, self.id_names = names, [names[position] for position in ids]
        return True

    def _watch_decimal(self, row: Mapping[str, str]) -> None:
        """Once a line's numbers prove a decimal mark, it holds for the rest, as in a file."""
        settings = self._matcher.settings
        if settings.decimal is not None:
            return
        cells = settings.without_gaps(row.get(name, "") for name in self._matcher.numeric_names)
        marked = [cell for cell in cells if "," in cell or "." in cell]
        proven = proven_decimal([cell] for cell in marked)
        if proven == "comma" and self._had_points:
            raise InputError(
                "this line has a decimal comma, but earlier ones were read with a decimal point. "
                f"Correct it, or start again with {setting('decimal', 'comma')}."
            )
        if proven and "," in "".join(marked):
            how = "a decimal comma" if proven == "comma" else "commas as thousands separators"
            note(f"read the numbers with {how} ({setting('decimal')}).")
            self._matcher.settings = replace(settings, decimal=proven)
        self._had_points |= any("." in cell and is_number(cell) for cell in marked)


def _from_json(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise InputError(f"this is not valid JSON ({cause}). Give one object a line.") from None
    if not isinstance(record, dict):
        raise InputError('each line of JSON must be one object, as in {"girth": 1.5}.')
    return record


def _id_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else label_text(value)


def _columns(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return [names[at] for at in ColumnFinder(names, None).many(wanted)] if wanted else []
