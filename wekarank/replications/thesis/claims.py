"""The claims of chapter 4, each as a test of the results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from wekarank.data.generated import gaussians
from wekarank.render.document import number
from wekarank.replications.replication import (
    HOLDS,
    NOT_RUN,
    THESIS_ONLY,
    TIE_FAULT,
    UNCHECKABLE,
    UNCLEAR,
    WEKA_ONLY,
    Claim,
    deviation,
    verdict,
)
from wekarank.replications.thesis import design
from wekarank.replications.thesis.design import MEANS_TABLES, WINS_TABLES, published_gain
from wekarank.replications.thesis.scores import METHODS, METRICS, OUTCOMES, PROTOCOLS, ScoreGrid
from wekarank.replications.thesis.timing import Timing
from wekarank.support.arrays import Floats
from wekarank.support.errors import counted

#: A claim's verdict under one protocol, and the figures.
_Reading: TypeAlias = tuple[str, str]

#: The thesis protocol's figures, but for the corrected benchmark's precision and recall.
_WITHOUT_FAULT = "thesis, without the tie fault"

#: A gain or loss is reproduced if ours has its sign, and at least this share of its size.
SHARE = 2 / 3

_LEVELS = (1, 2, 3)
_MACRO = ("precision", "recall")

#: The gains and losses that the thesis's text singles out: table, learner and level.
_SINGLED_OUT = [
    ("4.9", "J48", 2),
    ("4.9", "J48", 3),
    ("4.11", "IBk5", 3),
    ("4.11", "RandomForest", 2),
    ("4.12", "J48", 2),
    ("4.12", "J48", 3),
    ("4.12", "RandomForest", 2),
]
_SINGLED_OUT_SYNTHETIC = [
    ("J48", "unbalanced-near"),
    ("IBk5", "unbalanced-near"),
    ("RandomForest", "unbalanced-near"),
    ("IBk5", "balanced-near"),
    ("IBk5", "normal-near"),
]


def examples_claim(examples: Mapping[str, Floats], published: Any) -> Claim:
    printed = published["examples"]
    gaps = np.concatenate([(ours - printed[table]).ravel() for table, ours in examples.items()])
    agree = (abs(gaps) < 0.005).tolist()
    text = "The worked examples follow from the definitions of the metrics."
    ours = f"{sum(agree)} of {len(agree)} figures agree to the printed digit."
    return Claim(_source(list(examples)), text, verdict(*agree), ours)


def time_claims(times: Mapping[str, Mapping[str, Timing]]) -> Iterator[Claim]:
    tests: dict[str, Callable[[Mapping[str, Timing]], bool]] = {
        "The plain classifier is fastest, then the dynamic cascade, then the static one.": (
            lambda t: t["classifier"].total_ms < t["dynamic"].total_ms < t["static"].total_ms
        ),
        "The static and the dynamic cascade give the same lists.": (
            lambda t: t["static"].lists == t["dynamic"].lists
        ),
    }
    for text, test in tests.items():
        groups = {
            start: ", ".join(name for name, each in times.items() if test(each) == wanted)
            for start, wanted in (("True of", True), ("Not of", False))
        }
        ours = " ".join(f"{start} {names}." for start, names in groups.items() if names)
        yield Claim("Table 4.8", text, verdict(*map(test, times.values())), ours)


def public_claims(scores: ScoreGrid, published: Any, tables: Sequence[str]) -> Iterator[Claim]:
    judge = _PublicClaims(_with_fault_isolated(scores), published)
    cells = [(learner, level) for learner in design.LEARNERS for level in _LEVELS]
    yield from (judge.gain(*cell) for cell in _SINGLED_OUT if cell[0] in tables)
    if "4.9" in tables:
        first = [(learner, level) for learner, level in cells if level == 1]
        others = [(learner, level) for learner, level in cells if learner != "J48"]
        yield judge.small("4.9", "The two methods hardly differ in 1-accuracy", first, 1)
        yield judge.small("4.9", "Without J48, accuracy hardly differs", others, 2)
    for table in ("4.11", "4.12"):
        if table in tables:
            rest = [cell for cell in cells if (table, *cell) not in _SINGLED_OUT]
            text = f"Outside the cases singled out, {MEANS_TABLES[table]} hardly differs"
            yield judge.small(table, text, rest, 1)
    for table, levels in (("4.10", (2, 3)), ("4.13", (2, 3)), ("4.14", (2,))):
        if table in tables:
            yield judge.more_wins(table, levels)
    if "4.14" in tables:
        yield judge.always_tied()
    yield judge.ten_sets([table for table in tables if table in design.PUBLIC_TABLES])


def synthetic_claims(by_kind: Mapping[str, ScoreGrid], published: Any) -> Iterator[Claim]:
    scores = {kind: _with_fault_isolated(each) for kind, each in by_kind.items()}
    for learner, kind in _SINGLED_OUT_SYNTHETIC:
        claimed = published["synthetic"][learner][kind]["gain"][1:]
        yield _synthetic_gain(scores[kind], learner, kind, claimed)
    yield _little_when_apart(scores)


def _with_fault_isolated(scores: ScoreGrid) -> ScoreGrid:
    """Adds `_WITHOUT_FAULT`. The fault lies in the benchmark's precision and recall alone."""
    faulty = np.s_[:, :, METHODS.index("benchmark"), METRICS.index("precision") :]
    mended = scores.by_protocol["thesis"].copy()
    mended[faulty] = scores.by_protocol["weka"][faulty]
    return replace(scores, by_protocol={**scores.by_protocol, _WITHOUT_FAULT: mended})


def _under_both(
    table: str, text: str, published: str, read: Callable[[str], _Reading], missing: Sequence[str]
) -> Claim:
    """Read a claim under both protocols, unless the run is ``missing`` something."""
    if missing:
        return Claim(f"Table {table}", text, NOT_RUN, f"It needs {', '.join(missing)}.")
    (thesis, first), (weka, second) = map(read, PROTOCOLS)
    if thesis == weka:
        found = thesis
    elif UNCLEAR in (thesis, weka):
        found = UNCLEAR
    elif weka == HOLDS:
        found = WEKA_ONLY
    else:
        found = THESIS_ONLY if read(_WITHOUT_FAULT)[0] == HOLDS else TIE_FAULT
    ours = f"Thesis protocol: {first}. Corrected: {second}."
    return Claim(f"Table {table}", text, found, ours, published)


def _source(tables: Sequence[str]) -> str:
    return f"Tables {', '.join(tables)}" if len(tables) > 1 else f"Table {tables[0]}"


@dataclass(frozen=True)
class _PublicClaims:
    scores: ScoreGrid
    published: Mapping[str, Any]

    def _missing(self, *learners: str) -> list[str]:
        """A mean over a few sets says nothing of a claim about ten."""
        needed = dict.fromkeys([*design.OFFLINE_SETS, *(learners or design.LEARNERS)])
        return [name for name in needed if name not in self.scores.sets + self.scores.learners]

    def _gain_under(self, protocol: str | None, table: str, learner: str, level: int) -> float:
        """The published gain is under the protocol None."""
        if protocol is None:
            return published_gain(self.published["means"], MEANS_TABLES[table], learner, level)
        return float(self.scores.gains(protocol, learner, MEANS_TABLES[table])[:, level - 1].mean())

    def gain(self, table: str, learner: str, level: int) -> Claim:
        claimed = self._gain_under(None, table, learner, level)
        text = (
            f"With {learner}, the cascade {'gains' if claimed > 0 else 'loses'} about "
            f"{abs(claimed):.1f} points of {level}-{MEANS_TABLES[table]}."
        )

        def read(protocol: str) -> _Reading:
            gain = self._gain_under(protocol, table, learner, level)
            real = self._gain_under(_WITHOUT_FAULT, table, learner, level)
            shown = _signed(gain)
            if protocol == "thesis" and gain > max(0, 2 * real):
                shown = f"{shown}, mostly from the tie fault"
            return verdict(gain / claimed >= SHARE), shown

        return _under_both(table, text, _signed(claimed), read, self._missing(learner))

    def small(self, table: str, start: str, cells: list[tuple[str, int]], limit: int) -> Claim:
        def read(protocol: str | None) -> _Reading:
            learner, level = max(cells, key=lambda at: abs(self._gain_under(protocol, table, *at)))
            gain = self._gain_under(protocol, table, learner, level)
            return verdict(abs(gain) < limit), f"up to {_signed(gain)} ({learner}, level {level})"

        text = f"{start}: by under {counted(limit, 'point')}."
        return _under_both(table, text, read(None)[1], read, self._missing(*dict(cells)))

    def _wins_under(self, protocol: str | None, table: str) -> Any:
        """`OUTCOMES` × levels."""
        if protocol is None:
            return np.array([self.published["wins"][WINS_TABLES[table]][o] for o in OUTCOMES])
        return self.scores.wins(protocol, WINS_TABLES[table])

    def more_wins(self, table: str, levels: Sequence[int]) -> Claim:
        def read(protocol: str | None) -> _Reading:
            counts = self._wins_under(protocol, table).T[np.subtract(levels, 1)]
            shown = " and ".join(f"{won} to {lost}" for lost, won, _ in counts)
            return verdict(*(won > lost for lost, won, _ in counts)), shown

        named = " and ".join(f"{level}-{WINS_TABLES[table]}" for level in levels)
        text = f"The cascade wins more often than the benchmark in {named}."
        return _under_both(table, text, read(None)[1], read, self._missing())

    def always_tied(self) -> Claim:
        def read(protocol: str | None) -> _Reading:
            counts = self._wins_under(protocol, "4.14")[:, 2].tolist()
            return verdict(counts[-1] == sum(counts)), f"{counts[-1]} ties in {sum(counts)}"

        text = "The two methods always tie in 3-recall."
        return _under_both("4.14", text, read(None)[1], read, self._missing())

    def ten_sets(self, tables: Sequence[str]) -> Claim:
        reason = "Which rows the thesis drew for nursery, poker-hand and Covertype is unknown."
        if design.PRIVATE not in self.scores.sets:
            reason += (
                " Data-Zero is private. It is the only data on network faults, so how well the "
                "cascade finds a real failed node cannot be checked either."
            )
        text = "The exact means and win counts over the ten data sets."
        return Claim(_source(tables), text, UNCHECKABLE, reason)


def _synthetic_gain(scores: ScoreGrid, learner: str, kind: str, claimed: Sequence[float]) -> Claim:
    text = (
        f"On {kind} data, {learner}'s cascade gains about {claimed[0]:.1f} points of 2-precision "
        f"and {claimed[1]:.1f} of 2-recall."
    )

    def read(protocol: str) -> _Reading:
        gains = [scores.gains(protocol, learner, metric)[:, 1] for metric in _MACRO]
        tests = (_reaches(ours, SHARE * size) for ours, size in zip(gains, claimed, strict=True))
        return verdict(*tests), " and ".join(_signed(ours.mean()) for ours in gains)

    published = " and ".join(map(_signed, claimed))
    return _under_both("4.16", text, published, read, _lacking(scores, [learner]))


def _little_when_apart(scores: Mapping[str, ScoreGrid]) -> Claim:
    text = "On adjacent and distant data, the cascade gains at most 1 point."
    kinds = [kind for kind in gaussians.KINDS if not kind.endswith("-near")]
    learners = design.TABLE_LEARNERS["4.16"]

    def read(protocol: str) -> _Reading:
        gains = {
            f"{learner}, {kind}, {metric}": scores[kind].gains(protocol, learner, metric)[:, 1]
            for kind in kinds
            for learner in learners
            for metric in METRICS
        }
        place = max(gains, key=lambda name: gains[name].mean())
        tests = (_reaches(-samples, -1) for samples in gains.values())
        return verdict(*tests), f"up to {_signed(gains[place].mean())} ({place})"

    return _under_both("4.16", text, "no figures", read, _lacking(scores[kinds[0]], learners))


def _lacking(scores: ScoreGrid, learners: Sequence[str]) -> list[str]:
    missing = [name for name in learners if name not in scores.learners]
    # One sample has no spread, and would make every verdict look firm.
    return missing if len(scores.sets) > 1 else [*missing, "a second sample"]


def _reaches(samples: Floats, threshold: float) -> bool | None:
    """Whether the mean does. None where it is within a standard error of the threshold."""
    margin = float(samples.mean()) - threshold
    return None if abs(margin) < (deviation(samples) or 0) / len(samples) ** 0.5 else margin >= 0


def _signed(gain: float) -> str:
    return number(float(gain), signed=True)
