"""A paper's claims, and the one rule for their verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from wekarank.render.document import Block, Facts, Paragraph
from wekarank.support.errors import counted

HOLDS = "Holds"
TIE_FAULT = "Depends on the tie fault"
THESIS_ONLY = "Holds only under the thesis protocol"
WEKA_ONLY = "Holds only under the weka protocol"
UNCLEAR = "Too close to call"
FAILS = "Does not hold"
NOT_RUN = "Not checked in this run"
UNCHECKABLE = "Cannot be checked"

_ORDER = (HOLDS, TIE_FAULT, THESIS_ONLY, WEKA_ONLY, UNCLEAR, FAILS, NOT_RUN, UNCHECKABLE)


def verdict(*tests: bool | None) -> str:
    """A claim holds if all its tests do, and fails if one does. None is a test that cannot tell."""
    return FAILS if False in tests else UNCLEAR if None in tests else HOLDS


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, and what our results make of it.

    Attributes
    ----------
    source, text
        Where the paper says it, such as ``"Table 4.9"``, and what.
    verdict
        Such as ``"Holds"`` or ``"Does not hold"``.
    ours, published
        The figures in words. ``published`` is empty where the paper gives none.
    """

    source: str
    text: str
    verdict: str
    ours: str
    published: str = ""

    @property
    def tables(self) -> str:
        """`source` without the word "Table"."""
        return self.source.removeprefix("Tables ").removeprefix("Table ")

    @property
    def evidence(self) -> str:
        """The published figures and then ours."""
        return f"Published: {self.published}. " * bool(self.published) + self.ours


def by_verdict(claims: Iterable[Claim]) -> dict[str, list[Claim]]:
    """From the verdicts that bear a paper out to those that say nothing of it."""
    groups: dict[str, list[Claim]] = {}
    for claim in sorted(claims, key=lambda claim: _ORDER.index(claim.verdict)):
        groups.setdefault(claim.verdict, []).append(claim)
    return groups


def claim_sections(claims: Iterable[Claim]) -> Iterator[tuple[str, Iterable[Block]]]:
    """Headings and their content: a count of the verdicts, and then each verdict's claims."""
    if groups := by_verdict(claims):
        yield "Verdicts", [Facts([(name, counted(len(groups[name]), "claim")) for name in groups])]
        yield from ((name, _claim_blocks(groups[name])) for name in groups)


def _claim_blocks(claims: Sequence[Claim]) -> Iterator[Block]:
    if claims[0].verdict == NOT_RUN:
        # A small run leaves out most claims, and for the same few reasons.
        for reason in dict.fromkeys(claim.ours for claim in claims):
            sources = dict.fromkeys(claim.source for claim in claims if claim.ours == reason)
            yield Paragraph(f"{', '.join(sources)}: {reason}")
    else:
        yield from (Paragraph(f"{c.source}: {c.text} {c.evidence}") for c in claims)
