"""Turning one ARFF token into the double that stands for it."""

import math
import re
from contextlib import suppress
from dataclasses import replace

from wekarank.data.attribute import Attribute
from wekarank.data.dates import date_pattern, zones_in
from wekarank.data.io.arff.tokens import LineError, Mark, Token
from wekarank.data.numerals import PLAIN_NUMBER
from wekarank.data.typing.labels import as_printed, unique_by
from wekarank.support.errors import did_you_mean, shown

_JAVA_HEX = re.compile(r"[+-]?0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)p[+-]?[0-9]{1,4}")


class ColumnReader:
    """Reads the values of the file's ``position``-th attribute as ``attribute``.

    A string attribute is open: it takes any text and gives each new one the next code. ``zero`` is
    the text that a sparse row means by leaving it out, where the file declares another type.
    """

    def __init__(
        self,
        position: int,
        attribute: Attribute,
        zero: str | None = None,
        *,
        is_open: bool = False,
        null: str | None = None,
    ) -> None:
        self.position = position
        self.attribute = attribute
        self.zero = zero
        self.is_open = is_open or attribute.kind == "string"
        self._null = null
        self._a_date = ""
        self._is_numeric = attribute.kind == "numeric"
        self._codes = {label: float(code) for code, label in enumerate(attribute.labels)}

    def finished(self) -> Attribute:
        if self.is_open:
            return replace(self.attribute, labels=tuple(self._codes))
        # A zone after the pattern's end has been counted, so these are no clock times.
        has_zone = self._a_date and zones_in([self._a_date])
        return replace(self.attribute, zone="UTC") if has_zone else self.attribute

    def forget_strings(self) -> None:
        """Start the codes again, so that a file read in pieces does not pile up its strings."""
        if self.is_open:
            self._codes.clear()

    def value(self, token: Token) -> float:
        if not isinstance(token, str):
            return self._mark(token)
        if self._is_numeric:
            try:
                value = float(token)
                if value - value == 0 and "_" not in token:
                    return value
            except ValueError:
                pass
            return math.nan if token == self._null else _rare_number(token, self.attribute.name)
        if self.is_open:
            return self._codes.setdefault(token, float(len(self._codes)))
        if token in self._codes:
            return self._codes[token]
        if token == self._null:
            return math.nan
        return self._date(token) if self.attribute.kind == "date" else self._near_label(token)

    def _mark(self, mark: Mark) -> float:
        if mark is Mark.MISSING:
            return math.nan
        name = shown(self.attribute.name)
        if mark is Mark.EMPTY:
            raise LineError(f"the value of {name} is empty. Write ? for a missing value.")
        raise LineError(f"the value of {name} has a brace. Put the value in quotes.")

    def _date(self, text: str) -> float:
        self._a_date = text
        try:
            return date_pattern(self.attribute.date_format).parse(text)
        except ValueError:
            raise LineError(
                f"{shown(text)} is not a date in the pattern {self.attribute.date_format!r} of "
                f"{shown(self.attribute.name)}. Correct the value or the pattern."
            ) from None

    def _near_label(self, text: str) -> float:
        """Accents and spaces can be stored in several ways that look the same."""
        if (same := unique_by(as_printed, self.attribute.labels).get(as_printed(text))) is not None:
            return self._codes.setdefault(text, self._codes[same])
        hint = did_you_mean(text[:100], self.attribute.labels[:1000])
        raise LineError(
            f"{shown(text)} is not a declared label of {shown(self.attribute.name)}.{hint} "
            "Correct it, declare it, or write ? for a missing value."
        )


def _rare_number(text: str, name: str) -> float:
    """Java's other spellings of a number, and NaN, which Weka takes for a missing value."""
    bare = text.strip().replace("−", "-").lower()
    if bare.lstrip("+-") == "nan":
        return math.nan
    digits = bare[:-1] if bare.endswith(("d", "f")) else bare
    value = math.inf
    if PLAIN_NUMBER.fullmatch(digits):
        value = float(digits)
    elif len(digits) < 100 and _JAVA_HEX.fullmatch(digits):
        with suppress(OverflowError):
            value = float.fromhex(digits)
    elif bare.lstrip("+-") not in ("inf", "infinity"):
        raise LineError(
            f"{shown(name)} is numeric, but {shown(text)} is not a number. "
            "Correct it, or write ? for a missing value."
        )
    if math.isinf(value):
        raise LineError(
            f"the value {shown(text)} of {shown(name)} is not finite. "
            "Write a number, or ? for a missing value."
        )
    return value
