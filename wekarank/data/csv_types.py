"""Choosing a CSV column's type, and reading it as labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from wekarank.data.attribute import ISO_DATE_FORMAT, Attribute
from wekarank.data.csv_column import TextColumn, Typed
from wekarank.data.csv_dates import in_pattern, likeliest_dates, read_dates
from wekarank.data.csv_numbers import is_number, plain_numbers, read_numbers
from wekarank.data.wording import shown
from wekarank.support.errors import some_of, warn

_WHOLE = re.compile(r"([+-]?[0-9]+)(?:\.0*|,00?)?")
#: As in 12 kg, 1 200,50 zł and R$ 12,50.
_WITH_UNIT = re.compile(
    r"[+-]?[0-9][0-9.,\s]*+[^\W\d][^\s\d]{0,7}|-?[A-Za-z]{1,3}[$.\s]\s?-?[0-9.,'’\s]+[.,][0-9]{2}"
)
#: A column with more different numbers than this is a measurement, not a set of codes.
_FEW_CODES = 8


def read_declared(column: TextColumn, declared: Attribute, *, is_stated: bool) -> Typed:
    """``declared`` is the training data's attribute, or one that the user has stated."""
    if declared.kind == "numeric":
        return plain_numbers(column) or read_numbers(column)
    if declared.kind == "date":
        reading = in_pattern(column.known, declared.date_format or ISO_DATE_FORMAT)
        if reading.n_misfits and not (is_stated and reading.pattern != ISO_DATE_FORMAT):
            reading = likeliest_dates(column) or reading
        return read_dates(column, reading)
    # Only the training data's labels can say that a text such as NA is a value.
    attribute, codes = _read_labels(column, declared.labels if declared.kind == "nominal" else ())
    return replace(attribute, kind=declared.kind), codes


def guess_class(column: TextColumn) -> Typed:
    if column.known and all(map(_WHOLE.fullmatch, column.known)):
        column.tell("read the whole numbers of the class {} as labels (--type NAME=numeric).")
        return _read_labels(column, spell=_without_fraction)
    if column.known and all(map(is_number, column.known)):
        return guess(column)
    return _guessed_labels(column)


def guess(column: TextColumn) -> Typed:
    if _holds_codes(column):
        column.tell("read {} as labels, to keep leading zeros or all digits (--type NAME=numeric).")
        return _read_labels(column)
    if plain := plain_numbers(column):
        return plain
    if all(map(column.settings.is_missing, column.texts.values())) or _is_meant_as_numbers(column):
        return read_numbers(column)
    if reading := likeliest_dates(column):
        column.tell(f"read {{}} as dates in the pattern {reading.pattern} (--type).")
        return read_dates(column, reading)
    return _guessed_labels(column)


def _without_fraction(text: str) -> str:
    """pandas writes the class 1 as 1.0 once any row lacks a class."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def _holds_codes(column: TextColumn) -> bool:
    """Digits that a number would not keep, as in 01234 or a card number."""
    is_missing = column.settings.is_missing
    if not all(cell.strip().isdecimal() or is_missing(cell.strip()) for cell in column.cells[:20]):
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
    measured = len(numbers) > _FEW_CODES or not all(map(_WHOLE.fullmatch, numbers))
    if measured and len(others) <= max(2, len(numbers) / 20):
        return True
    column.tell("read {} as labels, since not all values are numbers (--type, --missing).")
    return False


def _read_labels(
    column: TextColumn, wanted: Sequence[str] = (), spell: Callable[[str], str] = str
) -> Typed:
    protected = set(wanted) - {""}
    labels: dict[str, tuple[int, str]] = {}
    codes = {}
    for text in column.texts.values():
        if text in protected or not column.settings.is_missing(text):
            # An accented letter can be stored in two ways that look the same.
            key = text if text in protected else unicodedata.normalize("NFC", spell(text))
            codes[text] = float(labels.setdefault(key, (len(labels), spell(text)))[0])
    attribute = Attribute.nominal(column.name, (label for _, label in labels.values()))
    return attribute, column.expand(codes)


def _guessed_labels(column: TextColumn) -> Typed:
    attribute, codes = _read_labels(column)
    labels = attribute.labels
    start = f"{column.facts.path}: {shown(column.name)}"
    alike = defaultdict(list)
    for label in labels:
        alike[label.casefold().rstrip(".")].append(label)
    # Single letters and short codes often differ by case on purpose.
    twins = [group for key, group in alike.items() if len(group) > 1 and len(key) > 2]
    if twins and len(labels) < len(codes):
        warn(f"{start} has labels that look alike, but count as different: {some_of(twins[0])}.")
    if len(labels) > _FEW_CODES and all(map(_WITH_UNIT.fullmatch, labels)):
        warn(f"{start} is read as labels. If {shown(labels[0])} is a number, remove the unit.")
    return attribute, codes
