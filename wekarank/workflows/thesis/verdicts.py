"""From what each protocol measured to a verdict in plain words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wekarank.reports.thesis_results import NOT_RUN, PROTOCOLS, Claim

HOLDS = "Holds"
TIE_FAULT = "Depends on the tie fault"
THESIS_ONLY = "Holds only under the thesis protocol"
WEKA_ONLY = "Holds only under the weka protocol"
UNCLEAR = "Too close to call"
FAILS = "Does not hold"
UNCHECKABLE = "Cannot be checked"

ORDER = (HOLDS, TIE_FAULT, THESIS_ONLY, WEKA_ONLY, UNCLEAR, FAILS, NOT_RUN, UNCHECKABLE)


@dataclass(frozen=True)
class Reading:
    """What one protocol says of a claim. ``holds`` is None where the samples cannot tell."""

    holds: bool | None
    shown: str


def all_hold(outcomes: Sequence[bool | None]) -> bool | None:
    if False in outcomes:
        return False
    return None if None in outcomes else True


def judged(
    tables: str, text: str, published: str, metrics: Sequence[str], read: Callable[[str], Reading]
) -> Claim:
    """Read a claim under both protocols."""
    thesis, weka = map(read, PROTOCOLS)
    evidence = f"Published: {published}. Thesis protocol: {thesis.shown}. Corrected: {weka.shown}."
    return Claim(tables, text, verdict(thesis.holds, weka.holds, metrics), evidence)


def verdict(under_thesis: bool | None, under_weka: bool | None, metrics: Sequence[str]) -> str:
    if under_thesis is None or under_weka is None:
        return UNCLEAR
    if under_weka:
        return HOLDS if under_thesis else WEKA_ONLY
    if not under_thesis:
        return FAILS
    # The fault lies in the benchmark's precision and recall. It never touches accuracy.
    return THESIS_ONLY if "accuracy" in metrics else TIE_FAULT
