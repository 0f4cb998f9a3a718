"""From a data set and settings to a bireduct."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wekarank.bireduct._bireduct import BestSoFar, Bireduct, SeedResult
from wekarank.bireduct._distances import SIMILARITIES, LabelledRows
from wekarank.bireduct._methods import climb, harmony_search, random_subsets, sfrifs, swarm_search
from wekarank.bireduct._subsets import RANKINGS, Coverage, Goal, StepCount, finish
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.support.arrays import Bools, Ints
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument, counted, either, some_of, warn
from wekarank.support.run import Progress, running, stage

METHODS = ("psobr", "hsfsbr", "sfrifs")

#: Conflicts take rows² / 8 bytes, which is 1.25 GB here.
MAX_ROWS = 100_000
MAX_PARTICLES = 10_000
MAX_ITERATIONS = 100_000
MAX_RUNS = 1_000


def find_bireduct(
    data: Any,
    *,
    method: str = "psobr",
    similarity: str = "sim3",
    epsilon: float | None = None,
    ranking: str | None = None,
    particles: int | None = None,
    iterations: int | None = None,
    max_speed: int | None = None,
    local_search: bool = False,
    runs: int | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Bireduct:
    """Choose few attributes, and rows whose classes those attributes tell apart.

    No kept attribute can go, and no other row can join, without two rows of different classes
    becoming too close. Rows without a class are left out, and weights play no part. Ties go to
    the first row or attribute.

    Parameters
    ----------
    data
        A `Dataset`, a frame, a file or a bundled set's name, with a nominal class and numeric,
        date or nominal attributes. Values may be missing.
    method
        ``psobr`` (particle swarm), ``hsfsbr`` (harmony search) or ``sfrifs`` (greedy). The last
        uses none of the settings from ``epsilon`` to ``seed``.
    similarity
        How a numeric gap counts: ``sim1`` against the range, ``sim2`` on a Gaussian curve, or
        ``sim3`` against the standard deviation.
    epsilon
        The largest share of rows to drop, from 0 to below 1; 0.2 by default.
    ranking
        ``fitness``, the default, prefers subsets that keep closest to 1 − ε of the rows.
        ``compact`` prefers the smallest that keeps at least that many.
    particles, iterations
        The size and length of the search; 20 each by default.
    max_speed
        The most attributes that a particle changes in one move; a third of them by default.
    local_search
        After the search, drop, add or swap single attributes for as long as the ranking rises.
        Recommended, with ``ranking="compact"``.
    runs
        Search this many times, with the seeds from ``seed`` up, and keep the best result.
    seed
        Equal seeds give equal results.
    progress
        Called often with the work done and an estimate of the total. It may raise to cancel.

    Returns
    -------
    Bireduct
        The kept attributes and rows, and how the search went.

    Raises
    ------
    InputError
        If the data has strings, fewer than two classes or over 100,000 rows, or a setting is out
        of range or would do nothing.

    Examples
    --------
    >>> find_bireduct("wine", method="sfrifs")
    <Bireduct: 5 of 13 attributes, 177 of 178 rows>
    """
    finder = _BireductFinder(as_dataset(data))
    search = (epsilon, ranking, particles, iterations, max_speed, seed, local_search, runs)
    with running(progress=progress):
        result = finder.find(finder.checked(_SearchSettings(method, similarity, *search)))
    _warn_of_losses(result)
    _warn_of_identifiers(result)
    return result


def find_bireducts(
    data: Any, settings: Iterable[Mapping[str, Any]], *, progress: Progress | None = None
) -> Iterator[Bireduct]:
    """`find_bireduct` under many settings, which share their work and give no warnings of losses.

    Parameters
    ----------
    data
        As for `find_bireduct`.
    settings
        For each bireduct, the keyword arguments of `find_bireduct`.
    progress
        Called often with the work done and the total.

    Returns
    -------
    Iterator[Bireduct]
        One for each of ``settings``, found when it is asked for.

    Raises
    ------
    InputError
        At once, if the data or any of the settings cannot be used.
    """
    finder = _BireductFinder(as_dataset(data))
    every = [finder.checked(_SearchSettings(**given)) for given in settings]

    def find(index: int) -> Bireduct:
        with running(progress=progress), stage(index, len(every)):
            return finder.find(every[index])

    return (find(index) for index in range(len(every)))


@dataclass(frozen=True)
class _SearchSettings:
    """The arguments of `find_bireduct`. None is "not given", and after `checked`, "not used"."""

    method: str = "psobr"
    similarity: str = "sim3"
    epsilon: float | None = None
    ranking: str | None = None
    particles: int | None = None
    iterations: int | None = None
    max_speed: int | None = None
    seed: int | None = 1
    local_search: bool | None = None
    runs: int | None = None

    def checked(self, n_features: int) -> "_SearchSettings":
        method = one_of(argument("method"), self.method, METHODS)
        similarity = one_of(argument("similarity"), self.similarity, SIMILARITIES)
        epsilon = _checked_epsilon(0.2 if self.epsilon is None else self.epsilon)
        seed = whole_number(argument("seed"), self.seed, 0)
        if method == "sfrifs":
            self._refuse("ranking", "particles", "iterations", "max_speed", "local_search", "runs")
            if self.epsilon is not None:
                warn("sfrifs ignores epsilon. To choose how many rows may go, use psobr or hsfsbr.")
            return _SearchSettings(method, similarity, seed=None)
        max_speed = None
        if method == "psobr":
            max_speed = self._count("max_speed", max(1, n_features // 3), n_features)
        else:
            self._refuse("max_speed")
        ranking = "fitness" if self.ranking is None else self.ranking
        return _SearchSettings(
            method,
            similarity,
            epsilon,
            one_of(argument("ranking"), ranking, RANKINGS),
            self._count("particles", 20, MAX_PARTICLES),
            self._count("iterations", 20, MAX_ITERATIONS),
            max_speed,
            seed,
            True if self.local_search else None,
            None if self.runs is None else self._count("runs", 1, MAX_RUNS),
        )

    def expected_steps(self, n_features: int) -> int:
        """The subsets that a run judges. A feature adds about one, or ten in a local search."""
        searched = (self.particles or 0) * ((self.iterations or 0) + 1)
        return searched + n_features * (10 if self.local_search else 1)

    def _count(self, name: str, default: int, high: int) -> int:
        value = getattr(self, name)
        return default if value is None else whole_number(argument(name), value, 1, high)

    def _refuse(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise InputError(
                    f"{argument(name)} would do nothing with the method {self.method}. "
                    "Leave it out, or use psobr."
                )


def _checked_epsilon(value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < 1:
        return float(value)
    raise InputError(
        f"{argument('epsilon')} must be at least 0 and below 1, not {value!r}. "
        "It is the share of rows that may be dropped, as in 0.2 for a fifth."
    )


class _Kept(NamedTuple):
    """One run's features, its rows by position, and its best subsets on the way."""

    subset: Bools
    kept: Bools
    history: tuple[BestSoFar, ...] = ()


class _BireductFinder:
    """Finds bireducts of one data set. Runs with the same similarity share what they learn."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._labelled = _labelled_rows(data)
        self._features = np.array(data.feature_indices, dtype=np.intp)
        self._coverages: dict[str, Coverage] = {}

    def checked(self, given: _SearchSettings) -> _SearchSettings:
        return given.checked(len(self._features))

    def find(self, settings: _SearchSettings) -> Bireduct:
        coverage = self._coverage(settings.similarity)
        runs: tuple[SeedResult, ...] = ()
        coverage.steps = StepCount()
        if settings.method == "sfrifs":
            best = _Kept(*sfrifs(coverage))
        else:
            best, runs = self._best_run(coverage, settings)
        coverage.steps.finish()
        return Bireduct(
            self._data,
            self._features[best.subset],
            np.sort(self._labelled[coverage.table.rows[best.kept]]),
            {name: value for name, value in asdict(settings).items() if value is not None},
            best.history,
            runs,
        )

    def _best_run(
        self, coverage: Coverage, settings: _SearchSettings
    ) -> tuple[_Kept, tuple[SeedResult, ...]]:
        """The earliest of the runs whose finished result ranks highest, and a record of each."""
        assert settings.epsilon is not None
        assert settings.seed is not None
        goal = Goal(coverage.table.n_rows, settings.epsilon, compact=settings.ranking == "compact")
        seeds = range(settings.seed, settings.seed + (settings.runs or 1))
        results, runs = [], []
        expected = settings.expected_steps(len(self._features))
        for seed in seeds:
            coverage.steps.later = expected * (seeds[-1] - seed)
            coverage.steps.expect(expected)
            results.append(found := _search_once(coverage, goal, settings, seed))
            attributes = tuple(self._features[found.subset].tolist())
            runs.append(SeedResult(seed, attributes, int(np.count_nonzero(found.kept))))
        ranks = [goal.rank(len(run.attributes), run.n_rows) for run in runs]
        return results[ranks.index(max(ranks))], tuple(runs)

    def _coverage(self, similarity: str) -> Coverage:
        if similarity not in self._coverages:
            self._coverages[similarity] = Coverage(
                LabelledRows(self._data, self._labelled, similarity)
            )
        return self._coverages[similarity]


def _labelled_rows(data: Dataset) -> Ints:
    data.require_two_classes()
    if not data.feature_indices:
        raise InputError("there is no attribute to reduce besides the class.", data.source)
    labelled = np.flatnonzero(data.y != NO_CLASS)
    if len(labelled) > MAX_ROWS:
        raise InputError(
            f"{counted(len(labelled), 'row')} is over the limit of {MAX_ROWS:,}, since every pair "
            "is compared. Keep fewer first, as with 'wekarank select'.",
            data.source,
        )
    return labelled


def _search_once(coverage: Coverage, goal: Goal, settings: _SearchSettings, seed: int) -> _Kept:
    assert settings.particles is not None
    assert settings.iterations is not None
    judge = partial(goal.judge, coverage=coverage)
    random = np.random.default_rng(seed)
    subsets = random_subsets(settings.particles, coverage.table.n_features, random)
    if settings.max_speed is None:
        bests = list(harmony_search(judge, subsets, settings.iterations, random))
    else:
        bests = list(swarm_search(judge, subsets, settings.iterations, settings.max_speed, random))
    if settings.local_search:
        bests += climb(judge, bests[-1])
    steps = (BestSoFar(goal.fitness(each.k), int(each.subset.sum()), each.k) for each in bests)
    return _Kept(*finish(coverage, bests[-1].subset, goal.least_rows), tuple(steps))


def _warn_of_losses(result: Bireduct) -> None:
    data = result.original
    advice = " A smaller epsilon keeps more." if result.settings.get("epsilon") else ""
    if not len(result.attributes):
        warn(f"no attribute was kept, so classifiers will predict the largest class.{advice}")
    lost = np.setdiff1d(np.flatnonzero(data.class_counts), data.y[result.rows])
    if len(lost):
        labels = some_of([data.classes[index] for index in lost])
        warn(f"no row was kept of {counted(len(lost), 'class', 'classes')}: {labels}.{advice}")


def _warn_of_identifiers(result: Bireduct) -> None:
    """A label for each row tells all rows apart, and says nothing about new ones."""
    data = result.original
    for index, name in zip(result.attributes.tolist(), result.names, strict=True):
        distinct = len(np.unique(data.column(index)))
        if data.attributes[index].has_labels and distinct > max(10, 0.9 * data.n_rows):
            warn(
                f"the kept attribute {name!r} has another label in nearly every row. If it is an "
                f"identifier, {either('drop that column', 'leave it out with --ignore')}."
            )
