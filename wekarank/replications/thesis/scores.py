"""The scores of Tables 4.9–4.14 and 4.16: a batch for each protocol, so that they resume."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.batch.results import BatchResults
from wekarank.batch.run_batch import run_batch
from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.data.dataset import Dataset
from wekarank.data.generated import gaussians, generate
from wekarank.metrics.lists import Protocol
from wekarank.replications.thesis import design
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import RunError, counted
from wekarank.support.run import stage

PROTOCOLS: tuple[Protocol, Protocol] = ("thesis", "weka")
METHODS = (BENCHMARK, CASCADE)
METRICS = ("accuracy", "precision", "recall")
OUTCOMES = (*METHODS, "tie")

#: Equal counts summed in another order can differ by this much.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class ScoreGrid:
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


def _labelled(array: Any, *axes: tuple[str, ...]) -> Any:
    """Nested dicts for the leading axes, and lists for the rest."""
    if not axes:
        return array.tolist()
    return {name: _labelled(part, *axes[1:]) for name, part in zip(axes[0], array, strict=True)}


def score_sets(sets: Mapping[str, Dataset], learners: Sequence[str], stem: Path) -> ScoreGrid:
    """Every learner on every set. The batches are kept in ``STEM-thesis`` and ``STEM-weka``."""
    by_protocol: dict[str, Floats] = {}
    for index, protocol in enumerate(PROTOCOLS):
        with stage(index, len(PROTOCOLS)):
            results = run_batch(
                sets,
                [design.LEARNERS[name] for name in learners],
                stem.with_name(f"{stem.name}-{protocol}"),
                k=design.K,
                folds=design.FOLDS,
                seed=design.SEED,
                protocol=protocol,
                reports=False,
            )
        by_protocol[protocol] = _figures(results, len(sets), len(learners))
    # The thesis's macro averages are over all declared classes, and the two must be comparable.
    shares = [np.mean(data.class_counts > 0) for data in sets.values()]
    by_protocol["weka"][:, :, :, METRICS.index("precision") :] *= np.reshape(
        shares, (-1, 1, 1, 1, 1)
    )
    return ScoreGrid(tuple(sets), tuple(learners), by_protocol)


def score_synthetic(samples: int, learners: Sequence[str], stem: Path) -> dict[str, ScoreGrid]:
    """For each of the nine Gaussian sets, the scores of its samples, drawn with seeds from 1."""
    seeds = range(1, samples + 1)
    drawn = [generate(kind, seed=seed) for kind in gaussians.KINDS for seed in seeds]
    scores = score_sets({data.relation: data for data in drawn}, learners, stem)

    def part(rows: slice) -> ScoreGrid:
        figures = {protocol: array[rows] for protocol, array in scores.by_protocol.items()}
        return ScoreGrid(scores.sets[rows], scores.learners, figures)

    return {
        kind: part(slice(index * samples, (index + 1) * samples))
        for index, kind in enumerate(gaussians.KINDS)
    }


def _figures(results: BatchResults, n_sets: int, n_learners: int) -> Floats:
    if failures := results.failures:
        first = failures[0]
        raise RunError(
            f"{counted(len(failures), 'cross-validation')} failed, and a mean needs them all. "
            f"The first was {first['learner']} on {first['dataset']}: {first['cause']} "
            "The rest are kept, so running again repeats only what failed."
        )
    frame = results.to_frame()
    # Each method's rows come by data set, then by learner, then by level.
    figures = [frame.loc[frame["method"] == method, list(METRICS)] for method in METHODS]
    shape = len(METHODS), n_sets, n_learners, design.K, len(METRICS)
    return np.array(figures, dtype=float).reshape(shape).transpose(1, 2, 0, 4, 3)
