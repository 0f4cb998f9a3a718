"""Coverage by class, and the classes that a promise leaves out."""

from collections.abc import Sequence

from wekarank.ranker import conformal
from wekarank.ranker.coverage import ClassCoverage
from wekarank.render.document import Table, number
from wekarank.support.errors import counted, some_of

WORST_SHOWN = 8


def percent(confidence: float) -> str:
    return f"{100 * confidence:.10g}%"


def coverage_table(entries: Sequence[ClassCoverage], confidence: float) -> Table:
    """``entries`` come worst first."""
    rows = [[each.label, f"{each.rows:,}", number(each.coverage)] for each in entries[:WORST_SHOWN]]
    under = sum(each.coverage < 100 * confidence - 1e-9 for each in entries)
    caption = (
        f"Under {percent(confidence)}: {under:,} of {counted(len(entries), 'class', 'classes')}."
    )
    if len(entries) > WORST_SHOWN:
        caption += f" These are the worst {WORST_SHOWN}; --json has all."
    return Table(["Class", "Rows", "Coverage"], rows, caption)


def pooled_facts(pooled: Sequence[str], confidence: float) -> list[tuple[str, str]]:
    """A line that names the classes which share a threshold, if there are any."""
    if not pooled:
        return []
    needed = conformal.rows_needed(confidence)
    reason = f"not covered one by one, with under {needed:,} calibration rows each"
    return [("Too few rows", f"{some_of(pooled, 20)}: {reason}")]
