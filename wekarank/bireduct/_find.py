"""From a data set and settings to a bireduct."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekarank.bireduct._coverage import Coverage, Meter
from wekarank.bireduct._finishing import finish
from wekarank.bireduct._labelled_rows import LabelledRows
from wekarank.bireduct._ranking import Goal
from wekarank.bireduct._result import Bireduct, Run, Step
from wekarank.bireduct._searches import climb, harmony_search, random_subsets, swarm_search
from wekarank.bireduct._settings import Settings
from wekarank.bireduct._sfrifs import sfrifs
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import InputError, counted, either, some_of, warn
from wekarank.support.progress import Progress, no_progress, part_of

#: Conflicts take rows² / 8 bytes, which is 1.25 GB here.
MAX_ROWS = 100_000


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
    progress: Progress = no_progress,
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
    finder = _Finder(as_dataset(data))
    search = (epsilon, ranking, particles, iterations, max_speed, seed, local_search, runs)
    result = finder.find(finder.checked(Settings(method, similarity, *search)), progress)
    _warn_of_losses(result)
    _warn_of_identifiers(result)
    return result


def find_bireducts(
    data: Any, settings: Iterable[Mapping[str, Any]], *, progress: Progress = no_progress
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
    finder = _Finder(as_dataset(data))
    every = [finder.checked(Settings(**given)) for given in settings]
    return (finder.find(each, part_of(progress, at, len(every))) for at, each in enumerate(every))


class _Outcome(NamedTuple):
    """One run's features, its rows by position, and its best subsets on the way."""

    subset: Bools
    kept: Bools
    history: tuple[Step, ...] = ()


class _Finder:
    """Finds bireducts of one data set. Runs with the same similarity share what they learn."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._labelled = _labelled_rows(data)
        self._features = np.array(data.feature_indices, dtype=np.intp)
        self._coverages: dict[str, Coverage] = {}

    def checked(self, given: Settings) -> Settings:
        return given.checked(len(self._features))

    def find(self, settings: Settings, progress: Progress) -> Bireduct:
        coverage = self._coverage(settings.similarity)
        runs: tuple[Run, ...] = ()
        coverage.meter = Meter(progress)
        if settings.method == "sfrifs":
            best = _Outcome(*sfrifs(coverage))
        else:
            best, runs = self._best_run(coverage, settings)
        coverage.meter.finish()
        return Bireduct(
            self._data,
            self._features[best.subset],
            np.sort(self._labelled[coverage.table.rows[best.kept]]),
            {name: value for name, value in asdict(settings).items() if value is not None},
            best.history,
            runs,
        )

    def _best_run(self, coverage: Coverage, settings: Settings) -> tuple[_Outcome, tuple[Run, ...]]:
        """The earliest of the runs whose finished result ranks highest, and a record of each."""
        assert settings.epsilon is not None
        assert settings.seed is not None
        goal = Goal(coverage.table.n_rows, settings.epsilon, compact=settings.ranking == "compact")
        seeds = range(settings.seed, settings.seed + (settings.runs or 1))
        outcomes, runs = [], []
        steps = settings.expected_steps(len(self._features))
        for seed in seeds:
            coverage.meter.later = steps * (seeds[-1] - seed)
            coverage.meter.expect(steps)
            outcomes.append(found := _search(coverage, goal, settings, seed))
            attributes = tuple(self._features[found.subset].tolist())
            runs.append(Run(seed, attributes, int(np.count_nonzero(found.kept))))
        ranks = [goal.rank(len(run.attributes), run.n_rows) for run in runs]
        return outcomes[ranks.index(max(ranks))], tuple(runs)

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


def _search(coverage: Coverage, goal: Goal, settings: Settings, seed: int) -> _Outcome:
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
    steps = (Step(goal.fitness(each.k), int(each.subset.sum()), each.k) for each in bests)
    return _Outcome(*finish(coverage, bests[-1].subset, goal.least_rows), tuple(steps))


def _warn_of_losses(result: Bireduct) -> None:
    data = result.data
    advice = " A smaller epsilon keeps more." if result.settings.get("epsilon") else ""
    if not len(result.attributes):
        warn(f"no attribute was kept, so classifiers will predict the largest class.{advice}")
    lost = np.setdiff1d(np.flatnonzero(data.class_counts), data.y[result.rows])
    if len(lost):
        labels = some_of([data.classes[index] for index in lost])
        warn(f"no row was kept of {counted(len(lost), 'class', 'classes')}: {labels}.{advice}")


def _warn_of_identifiers(result: Bireduct) -> None:
    """A label for each row tells all rows apart, and says nothing about new ones."""
    data = result.data
    for index, name in zip(result.attributes.tolist(), result.names, strict=True):
        distinct = len(np.unique(data.column(index)))
        if data.attributes[index].has_labels and distinct > max(10, 0.9 * data.n_rows):
            warn(
                f"the kept attribute {name!r} has another label in nearly every row. If it is an "
                f"identifier, {either('drop that column', 'leave it out with --ignore')}."
            )
