"""What a replication of the thesis finds. The published figures ride along, and stay apart."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.ranking.rules import Protocol
from wekarank.support.arrays import Floats, Ints

PROTOCOLS: tuple[Protocol, Protocol] = ("thesis", "weka")
METHODS = ("benchmark", "cascade")
METRICS = ("accuracy", "precision", "recall")
OUTCOMES = ("benchmark", "cascade", "tie")
#: In the order of Table 4.8.
CONFIGURATIONS = ("classifier", "static", "dynamic")

MEANS_TABLES = {"4.9": "accuracy", "4.11": "precision", "4.12": "recall"}
WINS_TABLES = {"4.10": "accuracy", "4.13": "precision", "4.14": "recall"}

#: The verdict on a claim whose sets or learners were left out.
NOT_RUN = "Not checked in this run"

#: Equal counts summed in another order can differ by this much.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Scores:
    """Percentages for every learner on several data sets, or on several samples of one.

    Each protocol's array is sets × learners × `METHODS` × `METRICS` × levels.
    """

    sets: tuple[str, ...]
    learners: tuple[str, ...]
    by_protocol: Mapping[str, Floats]

    def of(self, protocol: str, learner: str, method: str, metric: str) -> Floats:
        """Sets × levels."""
        at = self.learners.index(learner), METHODS.index(method), METRICS.index(metric)
        return self.by_protocol[protocol][:, at[0], at[1], at[2]]

    def gains(self, protocol: str, learner: str, metric: str) -> Floats:
        """Sets × levels: the cascade less the benchmark."""
        benchmark, cascade = (self.of(protocol, learner, method, metric) for method in METHODS)
        return cascade - benchmark

    def wins(self, protocol: str, metric: str) -> Ints:
        """`OUTCOMES` × levels, counting each pair of set and learner once."""
        gains = np.concatenate([self.gains(protocol, learner, metric) for learner in self.learners])
        outcomes = [gains < -_ROUNDING, gains > _ROUNDING, abs(gains) <= _ROUNDING]
        return np.asarray(np.sum(outcomes, axis=1))

    def to_dict(self) -> dict[str, Any]:
        def figures(protocol: str) -> dict[str, Any]:
            array = self.by_protocol[protocol]
            axes = self.learners, METHODS, METRICS
            return {
                "means": _labelled(array.mean(axis=0), *axes),
                "wins": {m: _labelled(self.wins(protocol, m), OUTCOMES) for m in METRICS},
                "by_set": _labelled(array, self.sets, *axes),
            }

        return {"sets": list(self.sets)} | {protocol: figures(protocol) for protocol in PROTOCOLS}


@dataclass(frozen=True)
class Timing:
    """Means over the folds, for one learner in one of `CONFIGURATIONS`."""

    train_ms: float
    test_ms: float
    models: float
    #: A SHA-256 of all rows' lists, to tell whether two configurations ranked alike.
    lists: str

    @property
    def total_ms(self) -> float:
        return self.train_ms + self.test_ms


@dataclass(frozen=True)
class Source:
    """One of Table 4.7's data sets, and where our copy is from."""

    data: Dataset
    origin: str


@dataclass(frozen=True)
class Claim:
    """Something that the thesis says, and what the results make of it."""

    tables: str
    text: str
    verdict: str
    evidence: str


@dataclass(frozen=True, eq=False)
class Replication:
    """The parts of chapter 4 that were asked for. Any other part is empty.

    Attributes
    ----------
    claims
        The thesis's claims, each with a verdict.
    tables
        The tables and figures covered, such as ``"4.9"`` and ``"fig4.3"``.
    published
        The thesis's own figures.
    learners
        Weka's full line for each of the thesis's learners that was chosen.
    examples, times, public, synthetic
        Tables 4.1–4.5, 4.8, 4.9–4.14 and 4.16.
    """

    tables: tuple[str, ...]
    published: Mapping[str, Any]
    learners: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, Source] = field(default_factory=dict)
    examples: Mapping[str, Floats] = field(default_factory=dict)
    times: Mapping[str, Mapping[str, Timing]] = field(default_factory=dict)
    public: Scores | None = None
    synthetic: Mapping[str, Scores] = field(default_factory=dict)
    #: One sample of each Gaussian set, for Table 4.15 and the figures.
    clouds: Mapping[str, Dataset] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    claims: tuple[Claim, ...] = ()

    def __repr__(self) -> str:
        return f"<Replication of the thesis: {', '.join(self.tables)}>"

    def to_dict(self) -> dict[str, Any]:
        """What ``wekarank replicate thesis --json`` prints."""
        return {
            "tables": list(self.tables),
            "claims": [asdict(claim) for claim in self.claims],
            "learners": dict(self.learners),
            "data": {name: _described(source) for name, source in self.sources.items()},
            "examples": {table: cells.tolist() for table, cells in self.examples.items()},
            "times": {
                learner: {name: _measured(timing) for name, timing in timings.items()}
                for learner, timings in self.times.items()
            },
            "public": None if self.public is None else self.public.to_dict(),
            "synthetic": {kind: scores.to_dict() for kind, scores in self.synthetic.items()},
            "versions": dict(self.versions),
            "published": dict(self.published),
        }


def spread(samples: Floats) -> float | None:
    """The standard deviation, which one sample does not have."""
    return float(samples.std(ddof=1)) if len(samples) > 1 else None


def _described(source: Source) -> dict[str, Any]:
    data = source.data
    sizes = {"rows": data.n_rows, "attributes": data.n_attributes, "classes": len(data.classes)}
    return {**sizes, "origin": source.origin}


def _measured(timing: Timing) -> dict[str, float]:
    return {name: getattr(timing, name) for name in ("train_ms", "test_ms", "total_ms", "models")}


def _labelled(array: Any, *axes: tuple[str, ...]) -> Any:
    """Nested dicts for the leading axes, and lists for the rest."""
    if not axes:
        return array.tolist()
    return {name: _labelled(part, *axes[1:]) for name, part in zip(axes[0], array, strict=True)}
