"""Which cells mean a missing value."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from wekarank.data.numerals import plain_number
from wekarank.support.arrays import Floats

_USUAL = frozenset(
    {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"}
)
#: In any letter case. Among text, these can be labels.
_AMONG_NUMBERS = frozenset(
    {"none", "missing", "na", "n/a", "n.a.", "nan", "-nan", "null", "-", "--", "–", "—", "."}
    | {"#nv", "#n/d", "#n/b", "#n/v", "#saknas", "#i/t", "#yok", "#н/д"}
)
_STARTS = {each for text in _AMONG_NUMBERS for each in text[0] + text[0].upper()}
#: A spreadsheet's other errors have one shape in all languages: #DIV/0!, #WERT!, #¿NOMBRE?
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/.]{1,15}[!?]")


class Gaps:
    """``stated`` codes take the place of the usual ones. Those ``remembered`` count in any case."""

    def __init__(self, stated: Iterable[str] | None = None, remembered: Iterable[str] = ()) -> None:
        self.are_stated = stated is not None
        self.codes = tuple(sorted({*(stated or ()), *remembered} - {""}))
        self.texts = frozenset({"", *self.codes, *(() if self.are_stated else _USUAL)})

    @cached_property
    def numbers(self) -> list[float]:
        """Codes such as -999, which a parser of numbers would not notice."""
        numbers = (plain_number(text.replace(",", ".")) for text in self.codes)
        return [number for number in numbers if number is not None]

    def blanked(self, values: Floats) -> Floats:
        is_code = np.isin(values, self.numbers) if self.numbers else np.False_
        return np.where(is_code, np.nan, values) if is_code.any() else values

    def among_numbers(self, text: str) -> bool:
        """Whether the text is a gap in a column of numbers or dates."""
        if self.are_stated or text in self.texts:
            return text in self.texts
        is_error = text[:1] == "#" and _SPREADSHEET_ERROR.fullmatch(text) is not None
        return is_error or text.lower() in _AMONG_NUMBERS

    def known(self, texts: Iterable[str]) -> list[str]:
        """The texts that are no gap among numbers. Most are cleared by their first character."""
        starts = {text[:1] for text in self.texts} | _STARTS
        return [text for text in texts if text[:1] not in starts or not self.among_numbers(text)]
