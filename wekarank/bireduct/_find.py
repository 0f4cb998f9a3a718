"""From a data set and settings to a bireduct."""

from dataclasses import asdict
from functools import partial

import numpy as np

from wekarank.bireduct._coverage import Coverage, Meter
from wekarank.bireduct._finishing import finish
from wekarank.bireduct._ranking import Goal
from wekarank.bireduct._result import Bireduct, Step
from wekarank.bireduct._searches import harmony_search, random_subsets, swarm_search
from wekarank.bireduct._settings import Settings
from wekarank.bireduct._sfrifs import sfrifs
from wekarank.bireduct._table import Table
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import InputError, counted, some_of, warn
from wekarank.support.progress import Progress, no_progress

#: Conflicts take rows² / 8 bytes, which is 1.25 GB here.
MAX_ROWS = 100_000


def find_bireduct(
    data: Dataset,
    *,
    method: str = "psobr",
    similarity: str = "sim3",
    epsilon: float | None = None,
    ranking: str | None = None,
    particles: int | None = None,
    iterations: int | None = None,
    max_speed: int | None = None,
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
        A nominal class, and numeric, date or nominal attributes. Values may be missing.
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
    seed
        Equal seeds give equal results.
    progress
        Called often with the work done and an estimate of the total. It may raise to cancel.

    Examples
    --------
    >>> from wekarank.data.reading import read
    >>> find_bireduct(read("wine"), method="sfrifs")
    <Bireduct: 5 of 13 attributes, 177 of 178 rows>
    """
    given = Settings(method, similarity, epsilon, ranking, particles, iterations, max_speed, seed)
    result = Reducer(data).find(given, progress)
    _warn_of_losses(result)
    _warn_of_identifiers(result)
    return result


class Reducer:
    """Finds bireducts of one data set. Runs with the same similarity share what they learn."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._labelled = _labelled_rows(data)
        self._coverages: dict[str, Coverage] = {}

    def find(self, given: Settings, progress: Progress = no_progress) -> Bireduct:
        settings = given.checked(len(self._data.feature_indices))
        coverage = self._coverage(settings.similarity)
        coverage.meter = Meter(progress)
        history: list[Step] = []
        if settings.method == "sfrifs":
            subset, kept = sfrifs(coverage)
        else:
            subset, kept = _search(coverage, settings, history)
        coverage.meter.finish()
        return Bireduct(
            self._data,
            np.array(self._data.feature_indices, dtype=np.intp)[subset],
            np.sort(self._labelled[coverage.table.rows[kept]]),
            {name: value for name, value in asdict(settings).items() if value is not None},
            tuple(history),
        )

    def _coverage(self, similarity: str) -> Coverage:
        if similarity not in self._coverages:
            self._coverages[similarity] = Coverage(Table(self._data, self._labelled, similarity))
        return self._coverages[similarity]


def _labelled_rows(data: Dataset) -> Ints:
    if not isinstance(data, Dataset):
        raise InputError(
            f"data must be a Dataset, not {type(data).__name__}. Get one from wekarank.read()."
        )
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


def _search(coverage: Coverage, settings: Settings, history: list[Step]) -> tuple[Bools, Bools]:
    """Features and rows. Each iteration's best is appended to ``history``."""
    assert settings.epsilon is not None
    assert settings.particles is not None
    assert settings.iterations is not None
    table = coverage.table
    goal = Goal(table.n_rows, settings.epsilon, compact=settings.ranking == "compact")
    judge = partial(goal.judge, coverage=coverage)
    random = np.random.default_rng(settings.seed)
    subsets = random_subsets(settings.particles, table.n_features, random)
    if settings.max_speed is None:
        bests = harmony_search(judge, subsets, settings.iterations, random)
    else:
        bests = swarm_search(judge, subsets, settings.iterations, settings.max_speed, random)
    # Finishing takes about one more step for each feature.
    coverage.meter.expect(settings.particles * (settings.iterations + 1) + table.n_features)
    for best in bests:
        history.append(Step(goal.fitness(best.k), int(np.count_nonzero(best.subset)), best.k))
    return finish(coverage, best.subset, goal.least_rows)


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
                "identifier, leave it out with --ignore."
            )
