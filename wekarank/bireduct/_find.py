"""From a data set and settings to a bireduct."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from wekarank.bireduct import defaults
from wekarank.bireduct._bireduct import BestSoFar, Bireduct, SeedResult
from wekarank.bireduct._distances import LabelledRows
from wekarank.bireduct._methods import climb, harmony_search, random_subsets, sfrifs, swarm_search
from wekarank.bireduct._subsets import Coverage, Goal, JudgedSubset, StepCount, finish
from wekarank.data.column_roles import refuse_identifiers
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.support.arrays import Bools, Ints
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument, counted, warn
from wekarank.support.run import Progress, running, stage

#: Conflicts take rows² / 8 bytes, which is 1.25 GB here.
MAX_ROWS = 100_000
MAX_PARTICLES = 10_000
MAX_ITERATIONS = 100_000
MAX_RUNS = 1_000


def find_bireduct(
    data: Any,
    *,
    method: str = defaults.METHOD,
    similarity: str = defaults.SIMILARITY,
    epsilon: float | None = None,
    ranking: str | None = None,
    particles: int | None = None,
    iterations: int | None = None,
    max_speed: int | None = None,
    local_search: bool | None = None,
    runs: int | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Bireduct:
    """Choose few attributes, and rows whose classes those attributes tell apart.

    No kept attribute can go, and no other row can join, without two rows of different classes
    becoming too close. Rows without a class are left out, and weights play no part. Ties go to
    the first row or attribute. For the paper's search, give ``ranking="fitness"`` and
    ``local_search=False``.

    Parameters
    ----------
    data
        A `Dataset`, a frame, a file or a bundled set's name, with a nominal class and numeric,
        date or nominal attributes. Values may be missing.
    method
        ``psobr`` (particle swarm), ``hsfsbr`` (harmony search) or ``sfrifs`` (greedy). The last
        takes none of the settings from ``epsilon`` to ``runs``.
    similarity
        How a numeric gap counts: ``sim1`` against the range, ``sim2`` on a Gaussian curve, or
        ``sim3`` against the standard deviation.
    epsilon
        The largest share of rows to drop, from 0 to below 1; 0.2 by default.
    ranking
        ``compact`` prefers the smallest subset that keeps at least 1 − ε of the rows.
        ``balanced``, the default, must also keep half of each class, or 1 − ε if that is less.
        ``fitness`` prefers the subset that keeps closest to 1 − ε of the rows.
    particles, iterations
        The size and length of the search; 20 each by default.
    max_speed
        The most attributes that a particle changes in one move; a third of them by default.
    local_search
        After the search, drop, add or swap single attributes for as long as the ranking rises.
        On by default.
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
        If the data has strings, fewer than two classes or over 100,000 rows, an identifier would
        be kept, or a setting is out of range or would do nothing.

    Examples
    --------
    >>> find_bireduct("wine", method="sfrifs")
    <Bireduct: 5 of 13 attributes, 177 of 178 rows>
    """
    finder = _BireductFinder(as_dataset(data))
    search = (epsilon, ranking, particles, iterations, max_speed, local_search, runs, seed)
    settings = _checked_settings(finder.n_features, method, similarity, *search)
    with running(progress=progress):
        result = finder.find(settings)
    refuse_identifiers(result.original, result.attributes.tolist())
    if not len(result.attributes):
        can_help = settings.get("epsilon") and settings["ranking"] != "balanced"
        advice = " The balanced ranking, or a smaller epsilon, keeps more." if can_help else ""
        warn(f"no attribute was kept, so classifiers will predict the largest class.{advice}")
    return result


def find_bireducts(
    data: Any, settings: Iterable[Mapping[str, Any]], *, progress: Progress | None = None
) -> Iterator[Bireduct]:
    """`find_bireduct` under many settings, which share their work. No result is refused.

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
    every = [_checked_settings(finder.n_features, **given) for given in settings]

    def find(index: int) -> Bireduct:
        with running(progress=progress), stage(index, len(every)):
            return finder.find(every[index])

    return (find(index) for index in range(len(every)))


def _checked_settings(
    n_features: int,
    method: str = defaults.METHOD,
    similarity: str = defaults.SIMILARITY,
    epsilon: float | None = None,
    ranking: str | None = None,
    particles: int | None = None,
    iterations: int | None = None,
    max_speed: int | None = None,
    local_search: bool | None = None,
    runs: int | None = None,
    seed: int = 1,
) -> dict[str, Any]:
    """`Bireduct.settings`: the defaults filled in, and what the method does not use left out."""
    settings: dict[str, Any] = {
        "method": one_of(argument("method"), method, defaults.METHODS),
        "similarity": one_of(argument("similarity"), similarity, defaults.SIMILARITIES),
    }
    seed = whole_number(argument("seed"), seed, 0)
    if method == "sfrifs":
        _refuse(
            method, epsilon=epsilon, ranking=ranking, particles=particles, iterations=iterations
        )
        _refuse(method, max_speed=max_speed, local_search=local_search, runs=runs)
        return settings
    if method == "psobr":
        max_speed = _count("max_speed", max_speed, max(1, n_features // 3), n_features)
    else:
        _refuse(method, max_speed=max_speed)
    ranking = defaults.RANKING if ranking is None else ranking
    settings |= {
        "epsilon": _checked_epsilon(defaults.EPSILON if epsilon is None else epsilon),
        "ranking": one_of(argument("ranking"), ranking, defaults.RANKINGS),
        "particles": _count("particles", particles, defaults.PARTICLES, MAX_PARTICLES),
        "iterations": _count("iterations", iterations, defaults.ITERATIONS, MAX_ITERATIONS),
        "max_speed": max_speed if method == "psobr" else None,
        "seed": seed,
        "local_search": defaults.LOCAL_SEARCH if local_search is None else bool(local_search),
        "runs": _count("runs", runs, None, MAX_RUNS),
    }
    return {name: value for name, value in settings.items() if value is not None}


def _count(name: str, value: object, default: int | None, high: int) -> int | None:
    return default if value is None else whole_number(argument(name), value, 1, high)


def _refuse(method: str, **unused: object) -> None:
    for name, value in unused.items():
        if value is not None and value is not False:
            raise InputError(
                f"{argument(name)} would do nothing with the method {method}. "
                "Leave it out, or use psobr."
            )


def _checked_epsilon(value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < 1:
        return float(value)
    raise InputError(
        f"{argument('epsilon')} must be at least 0 and below 1, not {value!r}. "
        "It is the share of rows that may be dropped, as in 0.2 for a fifth."
    )


class _BireductFinder:
    """Finds bireducts of one data set. Runs with the same similarity share what they learn."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._labelled = _labelled_rows(data)
        self._features = np.array(data.feature_indices, dtype=np.intp)
        self.n_features = len(self._features)
        self._coverages: dict[str, Coverage] = {}

    def find(self, settings: dict[str, Any]) -> Bireduct:
        if (similarity := settings["similarity"]) not in self._coverages:
            table = LabelledRows(self._data, self._labelled, similarity)
            self._coverages[similarity] = Coverage(table)
        coverage = self._coverages[similarity]
        coverage.steps = StepCount()
        if settings["method"] == "sfrifs":
            subset, kept = sfrifs(coverage)
            history: tuple[BestSoFar, ...] = ()
            runs: tuple[SeedResult, ...] = ()
        else:
            subset, kept, history, runs = self._best_run(coverage, settings)
        coverage.steps.finish()
        rows = np.sort(self._labelled[coverage.table.rows[kept]])
        return Bireduct(self._data, self._features[subset], rows, settings, history, runs)

    def _best_run(
        self, coverage: Coverage, settings: dict[str, Any]
    ) -> tuple[Bools, Bools, tuple[BestSoFar, ...], tuple[SeedResult, ...]]:
        """The earliest of the runs whose finished result ranks highest, with a record of each."""
        goal = Goal(coverage.class_sizes, settings["epsilon"], settings["ranking"])
        seeds = range(settings["seed"], settings["seed"] + settings.get("runs", 1))
        # The subsets that a run judges. A feature adds about one, or ten in a local search.
        expected = settings["particles"] * (settings["iterations"] + 1)
        expected += self.n_features * (10 if settings["local_search"] else 1)
        results, runs = [], []
        for seed in seeds:
            coverage.steps.later = expected * (seeds[-1] - seed)
            coverage.steps.expect(expected)
            bests = _search(coverage, goal, settings, seed)
            subset, kept = finish(coverage, bests[-1].subset, goal)
            steps = (BestSoFar(goal.fitness(k), int(each.sum()), k) for each, k, _ in bests)
            results.append((subset, kept, tuple(steps)))
            runs.append(SeedResult(seed, tuple(self._features[subset].tolist()), int(kept.sum())))
        ranks = [goal.rank(subset, coverage.by_class(kept)) for subset, kept, _ in results]
        return *results[ranks.index(max(ranks))], tuple(runs)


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


def _search(
    coverage: Coverage, goal: Goal, settings: dict[str, Any], seed: int
) -> list[JudgedSubset]:
    """The best subset at the start, and after each iteration and local move."""
    judge = partial(goal.judge, coverage=coverage)
    random, iterations = np.random.default_rng(seed), settings["iterations"]
    subsets = random_subsets(settings["particles"], coverage.table.n_features, random)
    if settings["method"] == "psobr":
        bests = list(swarm_search(judge, subsets, iterations, settings["max_speed"], random))
    else:
        bests = list(harmony_search(judge, subsets, iterations, random))
    if settings["local_search"]:
        bests += climb(judge, bests[-1])
    return bests
