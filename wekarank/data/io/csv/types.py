"""Choosing a CSV column's type, and reading it as labels."""

import ast
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from wekarank.data.attribute import ISO_DATE_FORMAT, Attribute
from wekarank.data.column_roles import FEW_CODES, is_free_text
from wekarank.data.columns import type_option
from wekarank.data.io.csv import dates
from wekarank.data.io.csv.column import TextColumn, Typed
from wekarank.data.io.csv.numbers import is_number, read_numbers
from wekarank.data.io.settings import setting
from wekarank.data.retyping import as_printed
from wekarank.support.errors import shown, some_of, warn

_WHOLE = re.compile(r"([+-]?[0-9]+)(?:\.0*|,00?)?")
#: As in 12 kg, 1 200,50 zł and R$ 12,50.
_WITH_UNIT = re.compile(
    r"[+-]?[0-9][0-9.,\s]*+[^\W\d][^\s\d]{0,7}|-?[A-Za-z]{1,3}[$.\s]\s?-?[0-9.,'’\s]+[.,][0-9]{2}"
)
_PADDED_DECIMAL = re.compile(r"0\d+\.\d+")
#: How pandas saves the labels that scipy's ARFF reader gives.
_BYTES = re.compile(r"""b(['"])(?:(?!\1)[ -\[\]-~]|\\[\\'tnr]|\\x[0-9a-f]{2})*+\1""")


def read_declared(column: TextColumn, declared: Attribute, *, is_stated: bool) -> Typed:
    """``declared`` is the training data's attribute, or one that the user has stated."""
    if declared.kind == "numeric":
        return read_numbers(column)
    if declared.kind == "date":
        reading = dates.in_pattern(column.known, declared.date_format or ISO_DATE_FORMAT)
        if reading.n_misfits and not (is_stated and reading.pattern != ISO_DATE_FORMAT):
            reading = dates.likeliest_dates(column) or reading
            if dates.swaps_day_and_month(reading.pattern, declared.date_format or ""):
                column.tell(
                    f"read {{}} in the pattern {reading.pattern}, since not all dates fit the "
                    f"earlier data's {declared.date_format} ({setting('types')})."
                )
        return dates.read_dates(column, reading)
    if declared.kind == "string":
        attribute, codes = _read_labels(column, key=_one_accent)
        return replace(attribute, kind="string"), codes
    return _plain_labels(column, declared.labels)


def guess_class(column: TextColumn) -> Typed:
    known = column.known
    if known and all(map(_WHOLE.fullmatch, known)):
        column.tell(f"read the whole numbers of the class {{}} as labels ({_as('numeric')}).")
        return _read_labels(column, spell=_without_fraction)
    if known and all(map(is_number, known)):
        return _codes(column) if any(map(_PADDED_DECIMAL.fullmatch, known)) else guess(column)
    return _guessed_labels(column)


def guess(column: TextColumn) -> Typed:
    if _holds_codes(column):
        return _codes(column)
    if all(map(column.settings.is_missing, column.texts)) or _is_meant_as_numbers(column):
        if any(map(_PADDED_DECIMAL.fullmatch, column.known)):
            column.tell(f"read {{}} as numbers, without their leading zeros ({_as('nominal')}).")
        return read_numbers(column)
    if reading := dates.likeliest_dates(column):
        dates.tell_of_dates(column, reading.pattern)
        return dates.read_dates(column, reading)
    dates.tell_of_possible_dates(column)
    if len(column.known) > len(column.codes) / 2 and is_free_text(column.known):
        way_out = type_option(column.name, "string")
        column.tell(f"read {{}} as labels, but it looks like free text. If so, use {way_out}.")
    return _guessed_labels(column)


def _codes(column: TextColumn) -> Typed:
    column.tell(f"read {{}} as labels, to keep leading zeros or all digits ({_as('numeric')}).")
    return _read_labels(column)


def _as(kind: str) -> str:
    return type_option("NAME", kind)


def _one_accent(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _without_fraction(text: str) -> str:
    """pandas writes the class 1 as 1.0 once any row lacks a class."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def _holds_codes(column: TextColumn) -> bool:
    """Digits that a number would not keep, as in 01234 or a card number."""
    first = (column.texts[int(code)] for code in column.codes[:20])
    if not all(text.isdecimal() or column.settings.is_missing(text) for text in first):
        return False
    return all(map(str.isdecimal, column.known)) and any(
        (text[0] == "0" and len(text) > 1) or (len(text) > 15 and f"{float(text):.0f}" != text)
        for text in column.known
    )


def _is_meant_as_numbers(column: TextColumn) -> bool:
    """All numbers, or so nearly that the rest are slips. 2, 3, 4 and 5more are labels."""
    numbers: list[str] = []
    others: list[str] = []
    for text in column.known:
        (numbers if is_number(text) else others).append(text)
        if len(others) > 100 + 2 * len(numbers):
            return False
    # By themselves, (1), 1- and inf are more often labels than numbers.
    if not any(text[-1] not in ")-" and not text.isalpha() for text in numbers):
        return False
    if not others:
        return True
    if len(numbers) <= len(others):
        return False
    measured = len(numbers) > FEW_CODES or not all(map(_WHOLE.fullmatch, numbers))
    if measured and len(others) <= max(2, len(numbers) / 20):
        return True
    settings = f"{setting('types')}, {setting('missing')}"
    column.tell(f"read {{}} as labels, since not all values are numbers ({settings}).")
    return False


def _read_labels(
    column: TextColumn,
    wanted: Sequence[str] = (),
    spell: Callable[[str], str] = str,
    key: Callable[[str], str] = as_printed,
) -> Typed:
    """Texts that have one ``key`` are one label, since nobody could tell them apart.

    Only the training data's labels, ``wanted``, can say that a text such as NA is a value.
    """
    protected, gaps = set(wanted) - {""}, column.settings.missing_texts
    if spell is str and all(map(str.isascii, column.texts)):
        is_label = ~np.fromiter(map((gaps - protected).__contains__, column.texts), bool)
        attribute = Attribute.nominal(column.name, compress(column.texts, is_label))
        if is_label.all():
            return attribute, column.codes
        return attribute, column.by_row(np.where(is_label, is_label.cumsum() - 1, np.nan))
    labels: dict[str, str] = {}
    places: dict[str, int] = {}
    codes: dict[str, float] = {}
    for text in column.texts:
        label = spell(text)
        if text in protected or label not in gaps:
            same = text if text in protected else key(label)
            codes[text] = places.setdefault(same, len(places))
            first = labels.setdefault(same, label)
            if first != label and _one_accent(first) != _one_accent(label):
                column.tell("united labels of {} that differ only in a kind of space.")
                labels[same] = same
    return Attribute.nominal(column.name, labels.values()), column.expand(codes)


def _plain_labels(column: TextColumn, wanted: Sequence[str] = ()) -> Typed:
    known = column.known
    if not (known and all(map(_BYTES.fullmatch, known)) and set(wanted).isdisjoint(known)):
        return _read_labels(column, wanted)
    column.tell("read the labels of {}, which are saved as Python's bytes, without their b''.")
    texts = {text: ast.literal_eval(text).decode("utf-8", "replace") for text in known}
    return _read_labels(column, spell=lambda text: texts.get(text, text))


def _guessed_labels(column: TextColumn) -> Typed:
    attribute, codes = _plain_labels(column)
    labels = attribute.labels
    start = f"{column.facts.path}: {shown(column.name)}"
    alike = defaultdict(list)
    for label in labels if len(labels) < len(codes) else ():
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        alike[" ".join(plain.split())].append(label)
    # Single letters and short codes often differ by case on purpose.
    if twins := [group for key, group in alike.items() if len(group) > 1 and len(key) > 2]:
        warn(f"{start} has labels that look alike, but count as different: {some_of(twins[0])}.")
    if len(labels) > FEW_CODES and all(map(_WITH_UNIT.fullmatch, labels)):
        warn(f"{start} is read as labels. If {shown(labels[0])} is a number, remove the unit.")
    return attribute, codes
