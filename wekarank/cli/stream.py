"""``wekarank rank --stream``: an answer to each line of standard input, as it arrives."""

import io
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from typing import Any

from wekarank.data.io.csv.output import csv_text
from wekarank.data.io.limits import MAX_LINE_LENGTH
from wekarank.data.io.lines import LineReader, Setting, as_cell, is_json
from wekarank.data.io.text_source import check_encoding
from wekarank.data.matching import name_key
from wekarank.ranker.exclusions import marks_by_row
from wekarank.ranker.fitted import Ranker
from wekarank.ranker.ranked_rows import Question, RankedRows
from wekarank.ranker.rankings_report import csv_names, csv_rows, explanation_texts, json_records
from wekarank.render.document import one_line
from wekarank.support.checks import share, whole_number
from wekarank.support.errors import (
    InputError,
    LearnerError,
    counted,
    for_command_line,
    marked,
    marked_cause,
    shown,
    tell,
    warn,
    warnings_once,
)
from wekarank.support.flags import flag_of
from wekarank.support.run import spelled

_SETTINGS = {"k", "confidence", "exclude"}
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
#: What differs between two messages of one kind: all from the first quote to the last, and counts.
_DETAILS = re.compile(r"""['"].*['"]( and [\d,]+ more)?|\d+""")


def answer_lines(question: Question, formats: Mapping[str, Any], *, as_json: bool) -> None:
    """``formats`` are the reading options."""
    stream = _Stream(question, formats, as_json)
    try:
        for number, line in enumerate(_lines(formats.get("encoding")), start=1):
            sys.stdout.write(stream.answer(line, number))
            sys.stdout.flush()
    finally:
        stream.watch.warn()
        if stream.n_errors:
            warn(f"{stream.n_errors:,} of {counted(stream.n_rows, 'row')} got an error record.")


class _Stream:
    """Answers are JSON lines, unless the input has shown itself to be CSV."""

    def __init__(self, question: Question, formats: Mapping[str, Any], as_json: bool) -> None:
        self.n_rows = self.n_errors = 0
        self.watch = question.model.watch
        self._question, self._as_json = question, as_json
        self._reader = LineReader(
            question.model.data,
            question.text_columns,
            optional=[question.exclude_column or ""],
            settings=_SETTINGS.difference(map(name_key, question.model.header.names)),
            new_classes=True,
            **formats,
        )
        self._names: Sequence[str] | None = None

    def answer(self, line: str | InputError, number: int) -> str:
        with _once_of_each_kind():
            outcome = self._outcome(line, number)
        head = ""
        if self._names is None and self._reader.id_names is not None and not self._as_json:
            ids = self._question.id_names(self._reader.id_names)
            self._names = csv_names(self._question, ids, "error")
            head = "" if self._question.explain else csv_text([self._names])
        if outcome is None:
            return head
        return head + (
            self._lists(outcome) if isinstance(outcome, RankedRows) else self._error(outcome)
        )

    def _outcome(self, line: str | InputError, number: int) -> RankedRows | dict[str, Any] | None:
        texts: Mapping[str, Sequence[str]] = {}
        try:
            # The reader counts lines, so it gets a blank one for one that cannot be read.
            row = self._reader.read("" if isinstance(line, InputError) else line)
            if isinstance(line, InputError):
                raise line
            if row is None:
                return None
            data, texts = row
            question = _as_asked(self._question, self._reader.own, self.n_rows + 1)
            piece = question.answer(data, texts, self.n_rows + 1)
        except (InputError, LearnerError) as error:
            cause = spelled(marked_cause(error))
            if not self.n_rows and self._is_faulty_header(line):
                raise InputError(cause, "standard input", number) from None
            self.n_rows, self.n_errors = self.n_rows + 1, self.n_errors + 1
            ids = {name: texts[name][0] for name in self._question.id_names(list(texts))}
            return {"row": self.n_rows, "ids": ids, "line": number, "error": cause}
        self.n_rows += 1
        self._watch(piece)
        return piece

    def _is_faulty_header(self, line: str | InputError) -> bool:
        """No row below such a line could be answered."""
        if isinstance(line, InputError) or self._reader.id_names is not None:
            return False
        words = set(map(name_key, re.split(r"""[,;|\t"'\ufeff]""", line)))
        return not is_json(line) and not words.isdisjoint(
            map(name_key, self._question.model.data.names)
        )

    def _watch(self, piece: RankedRows) -> None:
        listing = piece.listing
        # The command promises nothing for a line's own k or confidence.
        lists = listing.lists if listing.model is self._question.model else None
        self.watch.follow(listing.data, lists, listing.excluded)

    def _lists(self, piece: RankedRows) -> str:
        if self._names is None:
            return _json_line(next(json_records(piece)))
        if self._question.explain:
            return next(explanation_texts(piece))
        return csv_text([[*next(csv_rows(piece)), None]])

    def _error(self, record: dict[str, Any]) -> str:
        if self._names is None:
            return _json_line(record)
        cause = one_line(f"line {record['line']}: {record['error']}")
        if self._question.explain:
            return f"Row {record['row']}\n  Error, {cause}\n\n"
        known = [record["row"], *record["ids"].values()]
        return csv_text([[*known, *[None] * (len(self._names) - len(known) - 1), cause]])


@contextmanager
def _once_of_each_kind() -> Iterator[None]:
    """A warning that quotes a line's values would be a new one on each, and be kept for ever."""
    with warnings_once(held=True) as held:
        yield
    for topic, warning in held.items():
        text = marked(warning)
        tell(warning, _DETAILS.sub("", text) if topic == text else topic)


def _as_asked(question: Question, own: Mapping[str, Setting], row: int) -> Question:
    """The command's question, with a line's own settings."""
    if lengths := {name: own[name] for name in ("k", "confidence") if name in own}:
        question = replace(question, model=_adjusted(question.model, lengths))
    if "exclude" in own:
        (key, value), classes = own["exclude"], question.model.classes
        (marks,) = marks_by_row([as_cell(value)], classes, shown(key), question.exclude, row)
        question = replace(question, exclude=list(compress(classes, marks)))
    return question


def _adjusted(model: Ranker, own: Mapping[str, Setting]) -> Ranker:
    keys = {name: shown(setting.key) for name, setting in own.items()}
    k = confidence = None
    if "k" in own:
        # pandas writes 2.0 in a column that has gaps.
        value = own["k"].value
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        k = whole_number(keys["k"], value, 1, len(model.classes))
    if "confidence" in own:
        confidence = share(keys["confidence"], own["confidence"].value)
    try:
        return model.adjusted(k, confidence)
    except InputError as error:
        cause = for_command_line(
            marked_cause(error), lambda name: name if name in _SETTINGS else flag_of(name)
        )
        raise InputError(f"{' and '.join(keys.values())} cannot be used: {cause}") from None


def _json_line(record: Mapping[str, Any]) -> str:
    return json.dumps(record, allow_nan=False) + "\n"


def _lines(encoding: str | None) -> Iterator[str | InputError]:
    """Each line once it is whole, or what is wrong with it. A stream gives no time to guess."""
    if encoding is not None:
        check_encoding(encoding)
    text = io.TextIOWrapper(sys.stdin.buffer, encoding or "utf-8", errors="surrogateescape")
    try:
        while line := text.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH and not line.endswith("\n"):
                while (rest := text.readline(MAX_LINE_LENGTH)) and not rest.endswith("\n"):
                    pass
                yield InputError(f"the line is past the limit of {MAX_LINE_LENGTH:,} characters.")
            elif _NOT_TEXT.search(line):
                yield InputError(f"the line is not {text.encoding} text. Check --encoding.")
            else:
                yield line
    finally:
        text.detach()
