"""The claims of chapter 4, each as a test of the results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.data.generated import gaussians
from wekarank.reports.document import number
from wekarank.reports.thesis_results import (
    MEANS_TABLES,
    METRICS,
    NOT_RUN,
    WINS_TABLES,
    Claim,
    Replication,
    Scores,
    Timing,
    spread,
)
from wekarank.support.arrays import Floats
from wekarank.workflows.thesis import design, verdicts
from wekarank.workflows.thesis.verdicts import FAILS, HOLDS, Reading, all_hold, judged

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


def judge(result: Replication) -> tuple[Claim, ...]:
    """The claims of the tables that were run, grouped by verdict."""
    claims = [*_example_claims(result), *_time_claims(result.times)]
    if result.public is not None:
        public = verdicts.with_fault_isolated(result.public)
        claims += _PublicClaims(public, result.published).claims(result.tables)
    if result.synthetic:
        synthetic = {kind: verdicts.with_fault_isolated(s) for kind, s in result.synthetic.items()}
        claims += _synthetic_claims(synthetic, result.published["synthetic"])
    return tuple(sorted(claims, key=lambda claim: verdicts.ORDER.index(claim.verdict)))


def _example_claims(result: Replication) -> Iterator[Claim]:
    if not result.examples:
        return
    published = result.published["examples"]
    gaps = np.concatenate([(ours - published[t]).ravel() for t, ours in result.examples.items()])
    agreeing = int((abs(gaps) < 0.005).sum())
    yield Claim(
        ", ".join(result.examples),
        "The worked examples follow from the definitions of the metrics.",
        HOLDS if agreeing == len(gaps) else FAILS,
        f"{agreeing} of {len(gaps)} figures agree to the printed digit.",
    )


def _time_claims(times: Mapping[str, Mapping[str, Timing]]) -> Iterator[Claim]:
    def claim(text: str, by_learner: dict[str, bool]) -> Claim:
        groups = {
            start: ", ".join(name for name, holds in by_learner.items() if holds == wanted)
            for start, wanted in (("True of", True), ("Not of", False))
        }
        evidence = " ".join(f"{start} {names}." for start, names in groups.items() if names)
        return Claim("4.8", text, HOLDS if all(by_learner.values()) else FAILS, evidence)

    if times:
        yield claim(
            "The plain classifier is fastest, then the dynamic cascade, then the static one.",
            {
                name: each["classifier"].total_ms
                < each["dynamic"].total_ms
                < each["static"].total_ms
                for name, each in times.items()
            },
        )
        yield claim(
            "The static and the dynamic cascade give the same lists.",
            {name: each["static"].lists == each["dynamic"].lists for name, each in times.items()},
        )


@dataclass(frozen=True)
class _PublicClaims:
    scores: Scores
    published: Mapping[str, Any]

    def claims(self, tables: Sequence[str]) -> Iterator[Claim]:
        yield from (self._gain(*cell) for cell in _SINGLED_OUT if cell[0] in tables)
        if "4.9" in tables:
            first = [(learner, 1) for learner in design.LEARNERS]
            others = [(name, j) for name in design.LEARNERS if name != "J48" for j in _LEVELS]
            yield self._small("4.9", "The two methods hardly differ in 1-accuracy", first, 1)
            yield self._small("4.9", "Without J48, accuracy hardly differs", others, 2)
        for table in ("4.11", "4.12"):
            if table in tables:
                cells = [(learner, level) for learner in design.LEARNERS for level in _LEVELS]
                rest = [cell for cell in cells if (table, *cell) not in _SINGLED_OUT]
                text = f"Outside the cases singled out, {MEANS_TABLES[table]} hardly differs"
                yield self._small(table, text, rest, 1)
        for table, levels in (("4.10", (2, 3)), ("4.13", (2, 3)), ("4.14", (2,))):
            if table in tables:
                yield self._more_wins(table, levels)
        if "4.14" in tables:
            yield self._always_tied()
        yield self._ten_sets([table for table in tables if table in design.PUBLIC_TABLES])

    def _not_run(self, table: str, text: str, learners: Sequence[str]) -> Claim | None:
        """A mean over a few sets says nothing of a claim about ten."""
        missing = [name for name in design.OFFLINE_SETS if name not in self.scores.sets]
        missing += [name for name in dict.fromkeys(learners) if name not in self.scores.learners]
        return _for_want_of(missing, table, text)

    def _our_gain(self, protocol: str, table: str, learner: str, level: int) -> float:
        return float(self.scores.gains(protocol, learner, MEANS_TABLES[table])[:, level - 1].mean())

    def _published_gain(self, table: str, learner: str, level: int) -> float:
        means = self.published["means"][MEANS_TABLES[table]][learner]
        return float(means["cascade"][level - 1] - means["benchmark"][level - 1])

    def _gain(self, table: str, learner: str, level: int) -> Claim:
        metric, claimed = MEANS_TABLES[table], self._published_gain(table, learner, level)
        text = (
            f"With {learner}, the cascade {'gains' if claimed > 0 else 'loses'} about "
            f"{abs(claimed):.1f} points of {level}-{metric}."
        )

        def read(protocol: str) -> Reading:
            gain = self._our_gain(protocol, table, learner, level)
            return Reading(gain / claimed >= SHARE, _signed(gain) + fault_remark(protocol, gain))

        def fault_remark(protocol: str, gain: float) -> str:
            real = self._our_gain(verdicts.WITHOUT_FAULT, table, learner, level)
            is_mostly_fault = protocol == "thesis" and gain > max(0, 2 * real)
            return ", mostly from the tie fault" if is_mostly_fault else ""

        return self._not_run(table, text, [learner]) or judged(table, text, _signed(claimed), read)

    def _small(self, table: str, start: str, cells: list[tuple[str, int]], limit: int) -> Claim:
        text = f"{start}: by under {limit} point{'s' * (limit > 1)}."

        def largest(gains: list[float]) -> Reading:
            gain, (learner, level) = max(zip(gains, cells, strict=True), key=lambda p: abs(p[0]))
            return Reading(abs(gain) < limit, f"up to {_signed(gain)} ({learner}, level {level})")

        return self._not_run(table, text, [learner for learner, _ in cells]) or judged(
            table,
            text,
            largest([self._published_gain(table, *cell) for cell in cells]).shown,
            lambda protocol: largest([self._our_gain(protocol, table, *cell) for cell in cells]),
        )

    def _more_wins(self, table: str, levels: Sequence[int]) -> Claim:
        metric = WINS_TABLES[table]
        named = " and ".join(f"{level}-{metric}" for level in levels)
        text = f"The cascade wins more often than the benchmark in {named}."

        def tally(benchmark: Any, cascade: Any, tie: Any) -> Reading:
            pairs = [(int(cascade[level - 1]), int(benchmark[level - 1])) for level in levels]
            shown = " and ".join(f"{won} to {lost}" for won, lost in pairs)
            return Reading(all(won > lost for won, lost in pairs), shown)

        return self._not_run(table, text, list(design.LEARNERS)) or judged(
            table,
            text,
            tally(**self.published["wins"][metric]).shown,
            lambda protocol: tally(*self.scores.wins(protocol, metric)),
        )

    def _always_tied(self) -> Claim:
        text = "The two methods always tie in 3-recall."

        def ties(counts: Sequence[int]) -> Reading:
            return Reading(counts[-1] == sum(counts), f"{counts[-1]} ties in {sum(counts)}")

        return self._not_run("4.14", text, list(design.LEARNERS)) or judged(
            "4.14",
            text,
            ties([counts[2] for counts in self.published["wins"]["recall"].values()]).shown,
            lambda protocol: ties(self.scores.wins(protocol, "recall")[:, 2].tolist()),
        )

    def _ten_sets(self, tables: Sequence[str]) -> Claim:
        reason = "Which rows the thesis drew for nursery, poker-hand and Covertype is unknown."
        if design.PRIVATE not in self.scores.sets:
            reason += (
                " Data-Zero is private. It is the only data on network faults, so how well the "
                "cascade finds a real failed node cannot be checked either."
            )
        text = "The exact means and win counts over the ten data sets."
        return Claim(", ".join(tables), text, verdicts.UNCHECKABLE, reason)


def _synthetic_claims(scores: Mapping[str, Scores], published: Any) -> Iterator[Claim]:
    for learner, kind in _SINGLED_OUT_SYNTHETIC:
        yield _synthetic_gain(scores[kind], learner, kind, published[learner][kind]["gain"][1:])
    yield _little_when_apart(scores)


def _synthetic_gain(scores: Scores, learner: str, kind: str, claimed: Sequence[float]) -> Claim:
    text = (
        f"On {kind} data, {learner}'s cascade gains about {claimed[0]:.1f} points of 2-precision "
        f"and {claimed[1]:.1f} of 2-recall."
    )

    def read(protocol: str) -> Reading:
        gains = [scores.gains(protocol, learner, metric)[:, 1] for metric in _MACRO]
        outcomes = [_reaches(ours, SHARE * size) for ours, size in zip(gains, claimed, strict=True)]
        return Reading(all_hold(outcomes), " and ".join(_signed(ours.mean()) for ours in gains))

    published = " and ".join(map(_signed, claimed))
    return _too_little(scores, text, [learner]) or judged("4.16", text, published, read)


def _little_when_apart(scores: Mapping[str, Scores]) -> Claim:
    text = "On adjacent and distant data, the cascade gains at most 1 point."
    kinds = [kind for kind in gaussians.KINDS if not kind.endswith("-near")]
    learners = design.TABLE_LEARNERS["4.16"]

    def read(protocol: str) -> Reading:
        gains = {
            f"{learner}, {kind}, {metric}": scores[kind].gains(protocol, learner, metric)[:, 1]
            for kind in kinds
            for learner in learners
            for metric in METRICS
        }
        place = max(gains, key=lambda name: gains[name].mean())
        holds = all_hold([_reaches(-samples, -1) for samples in gains.values()])
        return Reading(holds, f"up to {_signed(gains[place].mean())} ({place})")

    return _too_little(scores[kinds[0]], text, learners) or judged("4.16", text, "no figures", read)


def _too_little(scores: Scores, text: str, learners: Sequence[str]) -> Claim | None:
    missing = [name for name in learners if name not in scores.learners]
    # One sample has no spread, and would make every verdict look firm.
    missing += ["a second sample"] * (len(scores.sets) < 2)
    return _for_want_of(missing, "4.16", text)


def _for_want_of(missing: Sequence[str], table: str, text: str) -> Claim | None:
    return Claim(table, text, NOT_RUN, f"It needs {', '.join(missing)}.") if missing else None


def _reaches(samples: Floats, threshold: float) -> bool | None:
    """None where the threshold lies within a standard error of the mean."""
    margin = float(samples.mean()) - threshold
    return None if abs(margin) < (spread(samples) or 0) / len(samples) ** 0.5 else margin >= 0


def _signed(gain: float) -> str:
    return number(float(gain), signed=True)
