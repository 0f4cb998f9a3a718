"""Numbers as spreadsheets show them: decimal commas, thousands separators, currency and so on."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.columns import type_option
from wekarank.data.io.csv.column import FileFacts, TextColumn, Typed
from wekarank.data.io.settings import setting
from wekarank.data.numerals import PLAIN_NUMBER, are_whole
from wekarank.support.arrays import Floats
from wekarank.support.errors import shown

_SPACES = " \u00a0\u202f\u2009'’"
_SYMBOLS = "$€£¥₹₽₩₺₪%"
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
#: The typographic minus, and the full-width signs and digits of East Asian keyboards.
_AS_ASCII = {0x2212: ord("-")} | {code: code - 0xFEE0 for code in range(0xFF0B, 0xFF1A)}
_LONGEST = 400
_CODE = re.compile(r"\0 *+(?:0\d|\d{16}\d*+(?![.,]))")
_PERHAPS_GROUPED = re.compile(r"\s*+[+-]?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[0-9]{1,3})\s*")


@dataclass(frozen=True)
class NumberStyle:
    name: str
    mark: str
    shape: re.Pattern[str]

    @classmethod
    def build(cls, name: str, mark: str, thousands: str) -> "NumberStyle":
        grouped = "|".join(
            rf"[1-9]\d{{0,2}}(?:{re.escape(gap)}\d{{3}})+" for gap in thousands + _SPACES
        )
        # India groups by hundreds above the first thousand.
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else ""
        digits = rf"(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+"
        return cls(name, mark, re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d+)?"))

    def parse(self, text: str) -> float | None:
        """The number, which may be infinite, or None where the text is none in this style."""
        if self.mark == "." and PLAIN_NUMBER.fullmatch(text):
            return float(text)
        if len(text) > _LONGEST:
            return None
        bare = _undressed(text)
        if self.shape.fullmatch(bare):
            return float(re.sub(rf"[^\deE+{self.mark}-]", "", bare).replace(",", "."))
        return float("inf") if _INFINITY.fullmatch(bare) else None

    def parse_all(self, texts: Sequence[str]) -> list[float] | None:
        numbers = []
        for text in texts:
            if (number := self.parse(text)) is None:
                return None
            numbers.append(number)
        return numbers

    def total(self, cells: Any) -> float:
        if _are_doubles(cells):
            return float(np.nansum(cells))
        return sum(n * (self.parse(cell.strip()) or 0) for cell, n in Counter(cells).items())

    def is_rounded_sum(self, text: str, total: float, n_rows: int) -> bool:
        """A spreadsheet adds up exact values, but saves them and their sum as it shows them."""
        half_unit = 10.0 ** -len(re.sub(r"\D.*", "", text.partition(self.mark)[2])) / 2
        allowed = max(min(half_unit * (n_rows + 1), abs(total) / 100), half_unit, abs(total) / 1e9)
        number = self.parse(text)
        return n_rows > 1 and number is not None and abs(number - total) <= allowed < math.inf


POINT = NumberStyle.build("point", ".", ",")
COMMA = NumberStyle.build("comma", ",", ".")
STYLES = {style.name: style for style in (POINT, COMMA)}


def is_number(text: str) -> bool:
    """In either style."""
    return POINT.parse(text) is not None or COMMA.parse(text) is not None


def _undressed(text: str) -> str:
    """Without a currency or percent sign, and with an accountant's minus put in front."""
    text = text if text.isascii() else text.translate(_AS_ASCII)
    bare = text.strip(_SYMBOLS).strip()
    if bare == "-" != text:
        return "0"  # Excel's accounting format shows zero as $ -.
    text = bare
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    sign, rest = ("-", text[1:]) if text.startswith("-") else ("", text)
    return sign + rest.strip(_SYMBOLS).strip()


class PlainNumbers:
    """The quick way through a column of bare numbers and gaps, whose decimal mark is known."""

    def __init__(self, name: str, decimal: str | None, facts: FileFacts) -> None:
        self._name, self._decimal, self._facts = name, decimal, facts
        self.has_marks = False

    def suits(self, sample: Sequence[str]) -> bool:
        self.has_marks = re.search("[.,]", "".join(sample)) is not None
        known = self._facts.settings.without_gaps(map(str.strip, sample))
        if self._decimal is None and self.has_marks and all(map(_PERHAPS_GROUPED.fullmatch, known)):
            return False
        return bool(known) and is_number(known[0]) and self.parse(sample) is not None

    def parse(self, cells: Any) -> Floats | None:
        values = (
            cells if _are_doubles(cells) else self._from_text(np.asarray(cells, object).tolist())
        )
        self.has_marks = self.has_marks or (values is not None and not are_whole(values))
        return values

    def _from_text(self, cells: list[str]) -> Floats | None:
        settings, joined = self._facts.settings, "\0" + "\0".join(cells)
        is_comma = self._decimal == "comma"
        # Python takes 1_0 for a number, and a code such as 007 may need to stay as it is.
        if ("." if is_comma else ",") in joined or "_" in joined or _CODE.search(joined):
            return None
        texts = joined[1:].replace(",", ".").split("\0") if is_comma else cells
        try:
            values = np.fromiter(map(float, texts), np.float64, len(texts))
        except ValueError:
            values = np.fromiter(map(_float_or_nan, texts), np.float64, len(texts))
        if settings.missing_numbers:
            values[[settings.is_missing(cell.strip()) for cell in cells]] = np.nan
        rows = np.flatnonzero(~np.isfinite(values))
        values[rows] = np.nan
        return values if self._facts.are_gaps(cells[row] for row in rows.tolist()) else None

    def finished(self) -> Attribute:
        if self.has_marks:
            self._facts.readings.setdefault(self._name, self._decimal or "point")
            if self._decimal == "comma" and self._facts.settings.decimal is None:
                self._facts.guesses[_guess("a decimal comma")][self._name] = None
        return Attribute(self._name)


def _are_doubles(cells: Any) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind == "f"


def _float_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _guess(how: str) -> str:
    return f"read {{}} with {how} ({setting('decimal')})."


def read_numbers(column: TextColumn) -> Typed:
    style = _style(column)
    values = {}
    for text in column.known:
        value = style.parse(text)
        if value is None or not math.isfinite(value):
            raise column.error(text, _not_a_number(column, text, style))
        values[text] = value
    joined = "".join(column.known)
    if column.settings.decimal is None and ("," in joined or (style is COMMA and "." in joined)):
        how = "a decimal comma" if style is COMMA and "," in joined else "thousands separators"
        column.tell(_guess(how))
    if marked := next((text for text in column.known if "." in text or "," in text), None):
        column.keep_to(style.name, marked, setting("decimal", style.name))
    symbols = [symbol for symbol in _SYMBOLS if symbol in joined]
    if len(symbols) > 1:
        other = "" if column.facts.is_fixed else f", or use {type_option(column.name, 'nominal')}"
        raise column.error(
            next(text for text in column.known if symbols[1] in text),
            f"{shown(column.name)} mixes {' and '.join(symbols)}. Convert the values to one "
            f"unit{other}.",
        )
    if symbols:
        column.tell(f"read {{}} as numbers, without the {symbols[0]} sign ({setting('types')}).")
    return Attribute(column.name), column.expand(values)


def proven_decimal(columns: Iterable[Sequence[str]]) -> str | None:
    """The decimal mark without which some column would not be numbers, if they agree on one."""
    marked = (known for known in columns if re.search("[.,]", "".join(known)))
    fits = ([name for name, style in STYLES.items() if style.parse_all(known)] for known in marked)
    proven = {fitting[0] for fitting in fits if len(fitting) == 1}
    return proven.pop() if len(proven) == 1 else None


def _style(column: TextColumn) -> NumberStyle:
    if column.settings.decimal is not None:
        return STYLES[column.settings.decimal]
    known = column.known
    by_point, by_comma = POINT.parse_all(known), COMMA.parse_all(known)
    if by_point is None and by_comma is None:
        return min(POINT, COMMA, key=lambda style: [*map(style.parse, known)].count(None))
    if by_point is None or by_comma is None or by_point == by_comma:
        return COMMA if by_point is None else POINT
    if proven := column.facts.proven_decimal() or column.facts.readings.get(column.name):
        return STYLES[proven]
    if commas := [text for text in known if "," in text]:
        raise column.error(
            commas[0],
            f"in {shown(column.name)}, the comma of {shown(commas[0])} may mark decimals or "
            f"thousands. Use {setting('decimal', 'comma')} for decimals, or "
            f"{setting('decimal', 'point')} for thousands.",
        )
    if column.facts.separator == ";":
        column.tell(_guess("the point as a decimal mark, not for thousands"))
    return POINT


def _not_a_number(column: TextColumn, text: str, style: NumberStyle) -> str:
    start = f"{shown(column.name)} holds numbers, but {shown(text)}"
    if style.parse(text) is not None:
        return f"{start} is not finite. Correct it, or use {setting('missing', text)}."
    if is_number(text):
        way_out = f"Correct it, or set {setting('decimal')}."
        return f"{start} does not fit the decimal {style.name}. {way_out}"
    others = f", {type_option(column.name, 'nominal')} for labels, or {setting('ignore')}"
    return (
        f"{start} is not one. Correct it, or use {setting('missing', text)} if it means a missing "
        f"value{others if not column.facts.is_fixed else ''}."
    )
