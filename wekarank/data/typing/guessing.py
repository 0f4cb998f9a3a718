"""Choosing the type of a column for which nobody has given one."""

import re

from wekarank.data.columns import setting, type_option
from wekarank.data.numerals import PLAIN_NUMBER
from wekarank.data.typing.column import Column, Typed
from wekarank.data.typing.dates import guess_dates, refuse_possible_dates
from wekarank.data.typing.labels import plain_labels, read_labels, read_strings, refuse_twins
from wekarank.data.typing.numbers import are_times, is_number, read_numbers, read_times
from wekarank.data.words import is_free_text
from wekarank.support.errors import shown

#: A column with more different values than this holds measurements, not a set of codes.
_FEW_CODES = 8
_WHOLE = re.compile(r"([+-]?[0-9]+)(?:\.0*|,00?)?")
_PADDED_DECIMAL = re.compile(r"0\d+\.\d+")
#: As in 12 kg, 1 200,50 zł and R$ 12,50.
_WITH_UNIT = re.compile(
    r"[+-]?[0-9][0-9.,\s]*+([^\W\d][^\s\d]{0,7})"
    r"|-?([A-Za-z]{1,3})[$.\s]\s?-?[0-9.,'’\s]+[.,][0-9]{2}"
)


def guess_class(column: Column) -> Typed:
    if column.is_declared:
        return read_labels(column)
    known = column.known
    if known and all(map(_WHOLE.fullmatch, known)):
        return read_labels(column, spell=without_fraction)
    if known and all(map(is_number, known)):
        return _codes(column) if any(map(_PADDED_DECIMAL.fullmatch, known)) else guess(column)
    return _labels(column)


def guess(column: Column) -> Typed:
    if _holds_codes(column):
        return _codes(column)
    if column.is_declared and not _is_mistyped(column):
        return _text(column) or read_labels(column)
    if column.gaps.texts.issuperset(column.texts) or _is_meant_as_numbers(column):
        if any(map(_PADDED_DECIMAL.fullmatch, column.known)):
            column.tell(f"read {{}} as numbers, without their leading zeros ({_as('nominal')}).")
        if column.is_declared and not column.has_only_numbers:
            column.tell(f"read the text of {{}} as numbers ({_as('nominal')}).")
        return read_numbers(column)
    if are_times(known := column.known) and not _may_be_ratios(known):
        return read_times(column)
    if dates := guess_dates(column):
        return dates
    if column.is_declared:
        return _text(column) or read_labels(column)
    refuse_possible_dates(column)
    _refuse_units(column)
    return _text(column) or _labels(column)


def without_fraction(text: str) -> str:
    """pandas writes the class 1 as 1.0 once any row lacks a class."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def _text(column: Column) -> Typed | None:
    is_text = is_free_text(column.texts, column.codes, column.gaps.texts)
    return read_strings(column) if is_text else None


def _labels(column: Column) -> Typed:
    attribute, codes = plain_labels(column)
    refuse_twins(column, attribute.labels)
    return attribute, codes


def _codes(column: Column) -> Typed:
    if column.has_only_numbers or not column.is_declared:
        column.tell(f"read {{}} as labels, to keep leading zeros or all digits ({_as('numeric')}).")
    return read_labels(column)


def _as(kind: str) -> str:
    return type_option("NAME", kind)


def _holds_codes(column: Column) -> bool:
    """Digits that a number would not keep, as in 01234 or a card number."""
    if column.has_only_numbers:
        return len(set(map(float, column.numbers.values()))) < len(column.numbers)
    first = (column.texts[int(code)] for code in column.codes[:20] if code >= 0)
    if not all(text.lstrip("-").isdecimal() or text in column.gaps.texts for text in first):
        return False
    return all(text.removeprefix("-").isdecimal() for text in column.known) and any(
        (text[0] == "0" and len(text) > 1) or (len(text) > 15 and f"{float(text):.0f}" != text)
        for text in column.known
    )


def _may_be_ratios(texts: list[str]) -> bool:
    """A few such as 1:20 and 50:50 lose nothing as labels."""
    return len(texts) <= _FEW_CODES and all(re.fullmatch(r"[1-9]\d*:\d\d", text) for text in texts)


def _is_mistyped(column: Column) -> bool:
    """Whether a frame's text may be values. pandas leaves dates as text, and numbers beside a ?."""
    known = column.known
    if column.has_only_numbers:
        return True
    if len(known) <= _FEW_CODES:
        return False
    are_whole = len(known) == len(column.texts) and all(map(_WHOLE.fullmatch, known))
    # As numbers, the versions 3.1 and 3.10 would be one.
    would_merge = all(map(PLAIN_NUMBER.fullmatch, known)) and len({*map(float, known)}) < len(known)
    if are_whole or would_merge:
        raise column.error(
            known[0],
            f"the text in {shown(column.name)}, such as {shown(known[0])}, may be numbers or "
            f"codes. Use {column.option('numeric')} or {column.option('nominal')}.",
        )
    return True


def _is_meant_as_numbers(column: Column) -> bool:
    """All numbers, or mostly measurements, so that the rest are slips. 2, 3, 5more are labels."""
    numbers: list[str] = []
    n_others = 0
    for text in column.known:
        if is_number(text):
            numbers.append(text)
        elif (n_others := n_others + 1) > 100 + 2 * len(numbers):
            return False
    # By themselves, (1), 1- and inf are more often labels than numbers.
    if not any(text[-1] not in ")-" and not text.isalpha() for text in numbers):
        return False
    is_measured = len(numbers) > _FEW_CODES or not all(map(_WHOLE.fullmatch, numbers))
    if 0 < n_others < len(numbers) and not is_measured:
        column.tell(
            f"read {{}} as labels, since not all values are numbers ({setting('missing')})."
        )
    return not n_others or (is_measured and n_others < len(numbers))


def _refuse_units(column: Column) -> None:
    known = column.known
    if len(known) <= _FEW_CODES or not all(map(_WITH_UNIT.fullmatch, known)):
        return
    # Codes such as 12A and 3rd have more endings than a measure has units.
    if len({found.groups() for found in map(_WITH_UNIT.fullmatch, known) if found}) <= 3:
        raise column.error(
            known[0],
            f"in {shown(column.name)}, {shown(known[0])} may be a number with a unit, or a label. "
            f"For numbers, remove the unit. For labels, use {column.option('nominal')}.",
        )
