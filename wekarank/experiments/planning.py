"""How many classes to check: one k for all rows, or a length for each."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wekarank.bridge.folds import stratified_folds
from wekarank.data.dataset import Dataset
from wekarank.experiments.evaluation import as_dataset, cross_validate
from wekarank.experiments.result import Evaluation
from wekarank.models.fitted import FittedCascade, Recipe
from wekarank.models.learners import choose_learner
from wekarank.ranking import conformal
from wekarank.ranking.planning import (
    FixedLengths,
    ListTrial,
    fixed_lengths,
    lowest_threshold,
    random_halves,
    run_trials,
    summarise_trials,
)
from wekarank.ranking.rules import list_length
from wekarank.support.arrays import Floats
from wekarank.support.checks import share, whole_number
from wekarank.support.errors import InputError, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress, part_of

DEFAULT_HALVES = 2
MAX_HALVES = 1000
DRAWS = 200


@dataclass(frozen=True)
class ShortClass:
    """A class whose hit rate, in percent, misses the target."""

    label: str
    rows: int
    hit_rate: float


@dataclass(frozen=True)
class Plan:
    """What `plan` found.

    Attributes
    ----------
    cascade, benchmark
        Each k's ``hit_rate``, ``lower_bound`` and ``cost``; the ``smallest_k`` and ``cheapest_k``.
    short_classes
        The classes below the target at the cascade's smallest k, or else at the depth limit.
    lists
        The held-out ``coverage`` and ``mean_length`` of ``"per_row"`` lists, of ``"one_k"`` and
        of the plain model's conformal sets, ``"plain_sets"``. None if they were not tried.
    evaluation
        The cross-validation behind the first three.
    """

    confidence: float
    crew_cost: float | None
    miss_cost: float | None
    cascade: FixedLengths
    benchmark: FixedLengths
    short_classes: list[ShortClass]
    lists: dict[str, ListTrial] | None
    evaluation: Evaluation

    def to_dict(self) -> dict[str, Any]:
        """What ``wekarank plan --json`` prints."""
        return {
            "confidence": self.confidence,
            "crew_cost": self.crew_cost,
            "miss_cost": self.miss_cost,
            "cascade": asdict(self.cascade),
            "benchmark": asdict(self.benchmark),
            "short_classes": [asdict(entry) for entry in self.short_classes],
            "lists": self.lists and {name: asdict(trial) for name, trial in self.lists.items()},
            "rows_scored": self.evaluation.cascade.n_rows,
            "settings": asdict(self.evaluation.settings),
            "versions": self.evaluation.versions,
        }


def plan(
    learner: Any,
    data: Dataset | PathLike,
    k: int | None = None,
    *,
    confidence: float = 0.95,
    crew_cost: float | None = None,
    miss_cost: float | None = None,
    halves: int = DEFAULT_HALVES,
    folds: int = 10,
    seed: int = 1,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Plan:
    """Find how long a list must be to hold the true class with this ``confidence``.

    Parameters
    ----------
    k
        The depth limit: 6 by default, or the number of classes if that is smaller.
    crew_cost, miss_cost
        What it costs to check one class, and to miss the true one. Give both or neither.
    halves
        How many training halves to try lists of varying length on. 0 leaves that out, which
        saves most of the time when there are many classes.

    The rest are as for `cross_validate`.

    Examples
    --------
    >>> plan("J48", "iris", confidence=0.95).cascade.smallest_k
    2
    """
    confidence = share("confidence", confidence)
    costs = _checked_costs(crew_cost, miss_cost)
    halves = whole_number("halves", halves, 0, MAX_HALVES)
    data = as_dataset(data)
    depth = list_length(k, len(data.classes), data.source, conformal.DEFAULT_DEPTH)
    first_step = part_of(progress, 0, 1 + halves)
    result = cross_validate(
        learner, data, depth, folds=folds, seed=seed, jobs=jobs, progress=first_step
    )
    trials = [
        _try_lists(
            learner, *split, depth, confidence, seed, jobs, part_of(progress, step, 1 + halves)
        )
        for step, split in enumerate(_halvings(data, halves, confidence, seed), start=1)
    ]
    cascade = fixed_lengths(result.cascade, confidence, costs)
    return Plan(
        confidence,
        crew_cost,
        miss_cost,
        cascade,
        fixed_lengths(result.benchmark, confidence, costs),
        _short_classes(result, cascade.smallest_k or depth, confidence),
        summarise_trials(trials) if trials else None,
        result,
    )


def _checked_costs(crew: float | None, miss: float | None) -> tuple[float, float] | None:
    if crew is None and miss is None:
        return None
    if crew is None or miss is None:
        raise InputError("give both --crew-cost and --miss-cost, or neither.")
    if not all(math.isfinite(cost) and cost >= 0 for cost in (crew, miss)):
        raise InputError(f"costs must be finite and not negative, not {crew:g} and {miss:g}.")
    return crew, miss


def _short_classes(result: Evaluation, k: int, confidence: float) -> list[ShortClass]:
    metrics = result.cascade
    rates = metrics.recall_per_class[k - 1].tolist()
    entries = map(ShortClass, metrics.classes, metrics.class_counts.tolist(), rates)
    short = [entry for entry in entries if entry.rows and entry.hit_rate < 100 * confidence - 1e-9]
    return sorted(short, key=lambda entry: entry.hit_rate)


def _halvings(
    data: Dataset, count: int, confidence: float, seed: int
) -> Iterator[tuple[Dataset, Dataset]]:
    """Training and held-out halves: Weka's two folds for this seed, then for the next seeds."""
    labelled = data.take(data.y >= 0)
    if count and labelled.n_rows // 4 < (needed := conformal.rows_needed(confidence)):
        warn(
            f"lists of varying length were not tried: a confidence of {confidence:g} needs "
            f"{needed:,} calibration rows, so {4 * needed:,} rows in all, and there are "
            f"{labelled.n_rows:,}."
        )
        return
    seeds = ((seed + step) % 2**63 for step in itertools.count())
    splits = itertools.chain.from_iterable(stratified_folds(labelled, 2, each) for each in seeds)
    for train, test in itertools.islice(splits, count):
        yield labelled.take(train), labelled.take(test)


def _try_lists(
    learner: Any,
    train: Dataset,
    test: Dataset,
    depth: int,
    confidence: float,
    seed: int,
    jobs: int | None,
    progress: Progress,
) -> Floats:
    cascade = FittedCascade(choose_learner(learner), train.take([]), train, Recipe(depth))
    draws = random_halves(test.n_rows, DRAWS, np.random.default_rng(seed % 2**63))
    # Whole lists would need a model for nearly every row at the deep levels. So rows are followed
    # to their hits first, which shows how much further any draw's threshold would take them.
    to_hits = cascade.rank(test, None, jobs, part_of(progress, 0, 2), until_hit=True)
    least = lowest_threshold(to_hits, test.y, confidence, draws)
    ranking = cascade.rank(
        test, None, jobs, part_of(progress, 1, 2), until_hit=True, least_doubt=least
    )
    return run_trials(ranking, test.y, confidence, draws)
