"""A stream of rows, read line by line: JSON objects, or CSV."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from wekarank.data.attribute import first_repeat
from wekarank.data.columns import ColumnFinder
from wekarank.data.dataset import Dataset
from wekarank.data.io.csv.dialect import guess_dialect, without_hint
from wekarank.data.io.csv.output import unguarded
from wekarank.data.io.grid.rows import is_blank
from wekarank.data.io.records import RecordMatcher
from wekarank.data.io.table import Hints, Piece
from wekarank.data.matching import Matcher, feature_names, find_attributes, name_key, names_by_order
from wekarank.data.numerals import label_text
from wekarank.data.typing.step import Typing
from wekarank.support.errors import InputError, counted, marked_cause, shown

#: The matcher remembers each new class, and a stream may bring them without end.
_NEW_CLASSES_KEPT = 1000


class Setting(NamedTuple):
    """``key`` is as the line wrote it."""

    key: str
    value: Any


class LineReader:
    """Reads a stream's lines one by one: JSON objects, or CSV below a line of names.

    A bad line raises `InputError`, and the next can follow. ``options`` are as for `read`.
    A JSON line may lack the ids that are ``optional``. ``id_names`` is None until a CSV stream's
    columns are known.

    ``settings`` name keys that a JSON line may have for itself, unless they are among its ids.
    ``own`` has those of the last line, by name.
    """

    def __init__(
        self,
        header: Dataset,
        ids: Iterable[str] = (),
        *,
        optional: Iterable[str] = (),
        settings: Iterable[str] = (),
        new_classes: bool = False,
        **options: Any,
    ) -> None:
        self._header, self._ids = header, list(ids)
        self._records = RecordMatcher(header, hints := Hints.checked(**options))
        self._typing = Typing(request := self._records.request, None)
        self._new_matcher = partial(
            Matcher, header, new_classes=new_classes, vouched=request.vouched
        )
        self._matcher = self._new_matcher()
        self._separator, self._header_line = hints.separator, hints.header_line
        self._feature_keys = set(map(name_key, feature_names(header)))
        self._names: list[str] | None = None
        self._first: list[str] | None = None
        self.id_names: list[str] | None = None
        self._optional = list(optional)
        self._settings = set(settings)
        self.own: dict[str, Setting] = {}
        self._is_json = False
        self._line = 0

    def read(self, line: str) -> Piece | None:
        """The line's row and its ids; None for a line that holds no row."""
        self._line += 1
        line = line.removeprefix("\ufeff").rstrip("\r\n")
        if not line.strip() or self._line < (self._header_line or 0):
            return None
        try:
            self._is_json |= self._names is None and is_json(line)
            record = _from_json(line) if self._is_json else self._from_csv(line)
            if record is None:
                return None
            names = self.id_names
            if names is None:
                keys = [*record, *(name for name in self._optional if name not in record)]
                names = _columns(keys, self._ids)
            ids = {name: [as_cell(record.get(name))] for name in names}
            self.own = self._own(record, names) if self._is_json else {}
            return Piece(self._matched(record), ids)
        except InputError as error:
            raise InputError(marked_cause(error), line=self._line) from None

    def _matched(self, record: dict[str, Any]) -> Dataset:
        row = self._matcher.match(self._records.typed([record], self._typing))
        self._matcher.report(is_scored=False)
        if len(row.classes) > len(self._header.classes) + _NEW_CLASSES_KEPT:
            self._matcher = self._new_matcher()
        return row

    def _own(self, record: dict[str, Any], ids: Sequence[str]) -> dict[str, Setting]:
        return {
            name: Setting(key, value)
            for key, value in record.items()
            if (name := name_key(key)) in self._settings and value is not None and key not in ids
        }

    def _from_csv(self, line: str) -> dict[str, str] | None:
        if self._names is None and (hinted := without_hint(line + "\n")[1]):
            self._separator = hinted
            return None
        dialect = guess_dialect(line, self._separator)
        (record,) = dialect.records(self._line, line, iter(()), None)
        # A sender waits for an answer to each line, so all its cells, though empty, make a row.
        is_whole = self._names is not None and len(record.cells) == len(self._names) > 1
        if (is_blank(record.cells) and not is_whole) or record.cells == self._first:
            return None
        cells = list(map(unguarded, record.texts))
        if self._names is None or self._are_late_names(cells):
            has_names = self._take_names(cells)
            self._separator = self._typing.facts.separator = dialect.separator
            if has_names:
                self._first = record.cells
                return None
        assert self._names is not None
        width = len(self._names)
        if any(self._names[len(cells) :]) or any(cells[width:]):
            if re.match(r"#[\s#]", line):
                return None
            raise InputError(
                f"the row has {counted(len(cells), 'cell')}, but there are {width} columns. Give "
                f"every row all its cells, with quotes around those that hold {self._separator!r}."
            )
        return dict(zip(self._names, cells, strict=False))

    def _are_late_names(self, cells: list[str]) -> bool:
        """A title may have passed for a row, and the order below it may be another."""
        is_in_order = self._first is None and self._header_line is None
        return is_in_order and self._feature_keys <= set(map(name_key, cells))

    def _take_names(self, cells: list[str]) -> bool:
        """Whether the first line has the names. If not, the order is the training data's."""
        header = self._header
        is_named = not self._feature_keys.isdisjoint(map(name_key, cells))
        is_data = not (is_named or self._header_line) or self._header_line == 0
        if is_data and (names := names_by_order(len(cells), header, None)):
            self._names, self.id_names = names, _columns(names, self._ids)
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


def is_json(line: str) -> bool:
    """Also where the line has lost its start, as the first one from ``tail -c`` has."""
    text = line.strip("\ufeff \t\r\n")
    has_lost_start = text.endswith("}") and text.count("}") > text.count("{")
    return text.startswith(("{", "[")) or has_lost_start


def _from_json(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise InputError(f"this is not valid JSON ({cause}). Give one object a line.") from None
    if not isinstance(record, dict):
        raise InputError('each line of JSON must be one object, as in {"girth": 1.5}.')
    return record


def as_cell(value: Any) -> str:
    """A JSON value as a CSV file would hold it."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else label_text(value)


def _columns(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return [names[at] for at in ColumnFinder(names, None).many(wanted)] if wanted else []
