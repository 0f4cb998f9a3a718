"""Numbers as spreadsheets show them: decimal commas, thousands separators, currency and so on."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.csv_column import JOINT, TextColumn, Typed
from wekarank.data.numerals import PLAIN_NUMBER
from wekarank.data.wording import shown
from wekarank.support.arrays import Floats

_SPACES = " \u00a0\u202f\u2009'’"
_SYMBOLS = "$€£¥₹₽₩₺₪%"
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
#: The typographic minus, and the full-width signs and digits of East Asian keyboards.
_AS_ASCII = {0x2212: ord("-")} | {code: code - 0xFEE0 for code in range(0xFF0B, 0xFF1A)}
_LONGEST = 400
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


def plain_numbers(column: TextColumn) -> Typed | None:
    """The quick way, for a column of bare numbers and missing values that leaves no doubt."""
    settings, cells = column.settings, column.cells
    joined = column.joined
    has_commas = "," in joined
    if has_commas:
        if "." in joined or settings.decimal == "point" or settings.missing is not None:
            return None
        cells = joined.replace(",", ".").split(JOINT)
    elif settings.decimal == "comma" and "." in joined:
        return None
    gaps = settings.missing_texts
    try:
        values = _floats(cells, gaps, may_be_numbers=settings.missing is not None)
    except ValueError:
        return None
    spellings = dict.fromkeys(cells[row] for row in np.flatnonzero(~np.isfinite(values)).tolist())
    may_be_grouped = settings.decimal is None and (has_commas or "." in joined)
    if may_be_grouped and all(cell in gaps or _PERHAPS_GROUPED.fullmatch(cell) for cell in cells):
        return None
    # A stated spelling such as -999 may hide behind spaces, and Python takes 1_0 for a number.
    padded = settings.missing is not None and re.search(r"\s", joined)
    if not gaps.issuperset(spellings) or padded or "_" in joined:
        return None
    column.facts.missing_spellings.update(spellings)
    if has_commas and settings.decimal is None:
        column.tell("read {} with a decimal comma (--decimal).")
    return Attribute(column.name), values


def _floats(cells: list[str], gaps: frozenset[str], *, may_be_numbers: bool) -> Floats:
    """Looking a cell up among the gaps costs as much as parsing it, so first try without."""
    if not may_be_numbers:
        with suppress(ValueError):
            return np.fromiter(map(float, cells), np.float64, len(cells))
    return np.array([math.nan if cell in gaps else float(cell) for cell in cells])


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
        column.tell(f"read {{}} with {how} (--decimal).")
    symbols = [symbol for symbol in _SYMBOLS if symbol in joined]
    if len(symbols) > 1:
        raise column.error(
            next(text for text in column.known if symbols[1] in text),
            f"{shown(column.name)} mixes {' and '.join(symbols)}. Convert the values to one unit, "
            f"or use {column.type_flag('nominal')}.",
        )
    if symbols:
        column.tell(f"read {{}} as numbers, without the {symbols[0]} sign (--type).")
    return Attribute(column.name), column.expand(values)


def proven_decimal(column: TextColumn) -> str | None:
    """The decimal mark without which this column would not be numbers."""
    fitting = [name for name, style in STYLES.items() if style.parse_all(column.known)]
    return fitting[0] if len(fitting) == 1 else None


def _style(column: TextColumn) -> NumberStyle:
    if column.settings.decimal is not None:
        return STYLES[column.settings.decimal]
    known = column.known
    by_point, by_comma = POINT.parse_all(known), COMMA.parse_all(known)
    if by_point is None and by_comma is None:
        return min(POINT, COMMA, key=lambda style: [*map(style.parse, known)].count(None))
    if by_point is None or by_comma is None or by_point == by_comma:
        return COMMA if by_point is None else POINT
    if proven := column.facts.proven_decimal():
        return STYLES[proven]
    if commas := [text for text in known if "," in text]:
        raise column.error(
            commas[0],
            f"in {shown(column.name)}, the comma of {shown(commas[0])} may mark decimals or "
            "thousands. Use --decimal comma for decimals, or --decimal point for thousands.",
        )
    if column.facts.separator == ";":
        column.tell("took the point in {} for a decimal mark, not for thousands (--decimal).")
    return POINT


def _not_a_number(column: TextColumn, text: str, style: NumberStyle) -> str:
    start = f"{shown(column.name)} holds numbers, but {shown(text)}"
    if style.parse(text) is not None:
        return f"{start} is not finite. Correct it, or use --missing {shown(text)}."
    if is_number(text):
        return f"{start} does not fit the decimal {style.name}. Correct it, or set --decimal."
    return (
        f"{start} is not one. Correct it, or use --missing {shown(text)} if it means a missing "
        f"value, {column.type_flag('nominal')} for labels, or --ignore."
    )
