"""From what each protocol measured to a verdict in plain words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wekarank.reports.thesis_results import METHODS, METRICS, NOT_RUN, PROTOCOLS, Claim, Scores

HOLDS = "Holds"
TIE_FAULT = "Depends on the tie fault"
THESIS_ONLY = "Holds only under the thesis protocol"
WEKA_ONLY = "Holds only under the weka protocol"
UNCLEAR = "Too close to call"
FAILS = "Does not hold"
UNCHECKABLE = "Cannot be checked"

ORDER = (HOLDS, TIE_FAULT, THESIS_ONLY, WEKA_ONLY, UNCLEAR, FAILS, NOT_RUN, UNCHECKABLE)

#: The thesis protocol's figures, but for the corrected benchmark's precision and recall.
WITHOUT_FAULT = "thesis, without the tie fault"


@dataclass(frozen=True)
class Reading:
    """What one protocol says of a claim. ``holds`` is None where the samples cannot tell."""

    holds: bool | None
    shown: str


def all_hold(outcomes: Sequence[bool | None]) -> bool | None:
    if False in outcomes:
        return False
    return None if None in outcomes else True


def with_fault_isolated(scores: Scores) -> Scores:
    """Adds `WITHOUT_FAULT`. The fault lies in the benchmark's precision and recall alone."""
    thesis, weka = (scores.by_protocol[protocol] for protocol in PROTOCOLS)
    faulty = np.s_[:, :, METHODS.index("benchmark"), METRICS.index("precision") :]
    mended = thesis.copy()
    mended[faulty] = weka[faulty]
    return replace(scores, by_protocol={**scores.by_protocol, WITHOUT_FAULT: mended})


def judged(tables: str, text: str, published: str, read: Callable[[str], Reading]) -> Claim:
    """Read a claim under both protocols, and `WITHOUT_FAULT`."""
    thesis, weka = map(read, PROTOCOLS)
    evidence = f"Published: {published}. Thesis protocol: {thesis.shown}. Corrected: {weka.shown}."
    found = verdict(thesis.holds, weka.holds, read(WITHOUT_FAULT).holds)
    return Claim(tables, text, found, evidence)


def verdict(under_thesis: bool | None, under_weka: bool | None, without_fault: bool | None) -> str:
    if under_thesis is None or under_weka is None:
        return UNCLEAR
    if under_weka:
        return HOLDS if under_thesis else WEKA_ONLY
    if not under_thesis:
        return FAILS
    return THESIS_ONLY if without_fault else TIE_FAULT
