"""Telling a row of totals from a row of data."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from wekarank.data.io.grid.rows import RowRun
from wekarank.data.typing.column import cell_text
from wekarank.data.typing.numbers import POINT, STYLES, NumberStyle, is_number

_SUMMARY = re.compile(
    r"(?:(?:grand )?total[se]?|total (?:general|général|geral)|totaal|sum|summ[ae]|suma|somm[ae]"
    r"|soma|razem|gesamt(?:summe|ergebnis)?|итого?|合计|合計|总计|総計|mean|average):?",
    re.IGNORECASE,
)


def summary_word(texts: Sequence[str]) -> int | None:
    """The place of a word such as Total."""
    return next((at for at, text in enumerate(texts) if _SUMMARY.fullmatch(text)), None)


def are_totals(cells: Sequence[object], runs: Iterable[RowRun]) -> bool:
    """Whether the numbers among the cells are the sums of these rows, by either decimal mark."""
    numbers = [at for at, cell in enumerate(cells) if is_number(cell_text(cell).strip())]
    sums, n_rows = defaultdict[tuple[str, int], float](float), 0
    for run in runs:
        n_rows += len(run.lines)
        for (name, style), at in product(STYLES.items(), numbers):
            counts = Counter(run.columns[at]).items()
            sums[name, at] += sum(n * (_value(cell, style) or 0) for cell, n in counts)
    return (n_rows > 1 and any(sums.values())) and any(
        all(_is_rounded_sum(cells[at], style, sums[name, at], n_rows) for at in numbers)
        for name, style in STYLES.items()
    )


def _value(cell: object, style: NumberStyle) -> float | None:
    return (style if isinstance(cell, str) else POINT).parse(cell_text(cell).strip())


def _is_rounded_sum(cell: object, style: NumberStyle, total: float, n_rows: int) -> bool:
    """A spreadsheet adds up exact values, but saves them and their sum as it shows them."""
    decimals = cell_text(cell).partition(style.mark if isinstance(cell, str) else ".")[2]
    half_unit = 10.0 ** -len(re.sub(r"\D.*", "", decimals)) / 2
    allowed = max(min(half_unit * (n_rows + 1), abs(total) / 100), half_unit, abs(total) / 1e9)
    number = _value(cell, style)
    return number is not None and abs(number - total) <= allowed < math.inf
