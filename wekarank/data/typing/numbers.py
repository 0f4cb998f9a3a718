"""Numbers as spreadsheets show them: decimal commas, thousands, currency, times and so on."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wekarank.data.attribute import SHORT_TIME, TIME, Attribute
from wekarank.data.columns import setting
from wekarank.data.numerals import PLAIN_NUMBER, TRUTH_VALUES
from wekarank.data.typing.column import Column, Typed
from wekarank.support.errors import shown

_SPACES = " \u00a0\u202f\u2009'’"
_SYMBOLS = "$€£¥₹₽₩₺₪%"
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
#: The typographic minus, and the full-width signs and digits of East Asian keyboards.
_AS_ASCII = {0x2212: ord("-")} | {code: code - 0xFEE0 for code in range(0xFF0B, 0xFF1A)}
_LONGEST = 400
_TIME = re.compile(
    r"(?:(-?\d{1,5}) days?,? \+?)?(\d{1,4}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d{1,9}))? ?([AP]M)?",
    re.IGNORECASE | re.ASCII,
)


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


def proven_decimal(columns: Iterable[Sequence[str]]) -> str | None:
    """The decimal mark without which some column would not be numbers, if they agree on one."""
    marked = (known for known in columns if re.search("[.,]", "".join(known)))
    fits = ([name for name, style in STYLES.items() if style.parse_all(known)] for known in marked)
    proven = {fitting[0] for fitting in fits if len(fitting) == 1}
    return proven.pop() if len(proven) == 1 else None


def spelt_numbers(column: Column) -> list[str]:
    """The texts whose value depends on how they are read."""
    return [text for text in column.known if text not in column.numbers]


def read_numbers(column: Column, remembered: str | None = None) -> Typed:
    """``remembered`` is the decimal mark of the training data."""
    texts, facts = spelt_numbers(column), column.facts
    style, values = _style(column, texts, remembered), []
    for text in column.known:
        value = column.numbers[text] if text in column.numbers else style.parse(text)
        value = TRUTH_VALUES.get(text.lower()) if value is None else value
        if value is None or not abs(value) < 2**1024:
            raise column.error(text, _not_a_number(column, text, style))
        values.append(value)
    marked = next((text for text in texts if "." in text or "," in text), None)
    earlier = facts.readings.get(column.name, style.name)
    if marked and earlier != style.name:
        marked = next((text for text in texts if STYLES[earlier].parse(text) is None), marked)
        raise column.error(
            marked,
            f"in {shown(column.name)}, {shown(marked)} has a decimal {style.name}, but earlier "
            f"rows were read with a decimal {earlier}. Correct it, or use "
            f"{setting('decimal', style.name)}.",
        )
    if marked:
        facts.readings[column.name] = style.name
    is_unusual = bool(marked) and (style is COMMA or "," in "".join(texts))
    if is_unusual and not facts.decimal:
        column.tell(decimal_note(style.name))
    decimal = style.name if is_unusual else None
    attribute = Attribute(column.name, decimal=decimal, unit=_unit(column, values))
    return attribute, column.gaps.blanked(column.expand(np.array(values, dtype=np.float64)))


def decimal_note(decimal: str) -> str:
    how = "a decimal comma" if decimal == "comma" else "commas as thousands separators"
    return f"read {{}} with {how} ({setting('decimal')})."


def _style(column: Column, texts: list[str], remembered: str | None) -> NumberStyle:
    facts = column.facts
    if facts.decimal is not None:
        return STYLES[facts.decimal]
    by_point, by_comma = POINT.parse_all(texts), COMMA.parse_all(texts)
    if by_point is None and by_comma is None:
        return min(POINT, COMMA, key=lambda style: [*map(style.parse, texts)].count(None))
    if by_point is None or by_comma is None or by_point == by_comma:
        return COMMA if by_point is None else POINT
    # Spreadsheets separate by semicolons where the comma marks decimals, and the point thousands.
    joined = "".join(texts)
    doubtful = "." if facts.separator == ";" and "," not in joined else ","
    if (facts.separator, remembered) in ((",", "comma"), (";", "point")):
        # This file is saved by another custom than the training data, so its decimals may be too.
        usual = "." if remembered == "comma" else ","
        doubtful, remembered = (usual, None) if usual in joined else (doubtful, remembered)
    if settled := facts.proven or facts.readings.get(column.name) or remembered:
        return STYLES[settled]
    if text := next((text for text in texts if doubtful in text), None):
        mark, other = ("comma", "point") if doubtful == "," else ("point", "comma")
        raise column.error(
            text,
            f"in {shown(column.name)}, the {mark} of {shown(text)} may mark decimals or thousands. "
            f"Use {setting('decimal', mark)} for decimals, or {setting('decimal', other)} for "
            "thousands.",
        )
    return POINT


def _unit(column: Column, values: list[float]) -> str | None:
    joined = "".join(column.known)
    symbols = [symbol for symbol in _SYMBOLS if symbol in joined]
    if not symbols:
        return None
    odd = (text for text in column.known if symbols[-1] in text)
    if symbols == ["%"]:
        # 0.07 beside 5% may be 7% or 0.07%.
        pairs = zip(column.known, values, strict=True)
        odd = (text for text, value in pairs if value and "%" not in text)
    if (symbols == ["%"] or len(symbols) > 1) and (text := next(odd, None)):
        usual = next(each for each in column.known if symbols[0] in each)
        other = "" if column.facts.is_fixed else f", or use {column.option('nominal')}"
        raise column.error(
            text,
            f"{shown(column.name)} mixes {shown(usual)} and {shown(text)}. Write all the values "
            f"in one unit, with its sign{other}.",
        )
    column.tell(f"read {{}} as numbers, without the {symbols[0]} sign.")
    return symbols[0]


def _not_a_number(column: Column, text: str, style: NumberStyle) -> str:
    start = f"{shown(column.name)} holds numbers, but {shown(text)}"
    if style.parse(text) is not None:
        return f"{start} is not finite. Correct it, or use {setting('missing', text)}."
    if is_number(text):
        way_out = f"Correct it, or set {setting('decimal')}."
        return f"{start} does not fit the decimal {style.name}. {way_out}"
    if are_times(column.known):
        return f"{start} is a time. For its seconds, use {column.option('numeric')}."
    others = f", {column.option('nominal')} for labels, or {setting('ignore')}"
    return (
        f"{start} is not one. Correct it, or use {setting('missing', text)} if it means a missing "
        f"value{others if not column.facts.is_fixed else ''}."
    )


def are_times(texts: Sequence[str]) -> bool:
    """Times of day, or durations."""
    return bool(texts) and all(map(_TIME.fullmatch, texts))


def read_times(column: Column) -> Typed:
    """As seconds. As in Excel, 8:11 is hours and minutes, and 8:11.5 minutes and seconds."""
    times = [time for time in map(_TIME.fullmatch, column.known) if time]
    short = [time[0] for time in times if not any(time.groups()[3:])]
    if short and (full := next((time[0] for time in times if time[4] or time[5]), None)):
        raise column.error(
            short[0],
            f"in {shown(column.name)}, {shown(short[0])} beside {shown(full)} may be hours and "
            "minutes, or minutes and seconds. Write each time with all three, as in 0:08:11.",
        )
    column.tell("read the times of {} as seconds.")
    attribute = Attribute(column.name, unit=SHORT_TIME if short else TIME)
    return attribute, column.expand(np.array(list(map(_seconds, times))))


def _seconds(time: re.Match[str]) -> float:
    days, hours, minutes, seconds, fraction, half = time.groups(default="")
    if fraction and not seconds:
        hours, minutes, seconds = "0", hours, minutes
    return datetime.timedelta(
        days=int(days or 0),
        hours=int(hours) % 12 + 12 * (half.upper() == "PM") if half else int(hours),
        minutes=int(minutes),
        seconds=float(f"0{seconds}.{fraction}"),
    ).total_seconds()
