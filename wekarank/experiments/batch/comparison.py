"""A batch's statistics: cascades against benchmarks, learners against each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from wekarank.experiments import statistics
from wekarank.experiments.batch.outcome import METRICS, Outcome
from wekarank.experiments.batch.plan import METHODS, NO_REDUCTION
from wekarank.experiments.batch.results import BatchResults
from wekarank.support.arrays import Floats
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, did_you_mean, some_of

SMALLEST_ALPHA = 1e-6


class Column(NamedTuple):
    """One method of the scheme at this position in the plan."""

    scheme: int
    method: str


class Pairing(NamedTuple):
    """Two columns on one data set. ``mark`` is Weka's: ``v`` for better, ``*`` for worse."""

    value: float
    base: float
    p: float | None
    mark: str


@dataclass(frozen=True)
class Contest:
    """One column against another at one level, on each data set that has both."""

    column: Column
    base: Column
    level: int
    pairings: dict[int, Pairing]
    wilcoxon_p: float | None

    @property
    def significant(self) -> tuple[int, int, int]:
        """Wins, ties and losses by the t-test, on the data sets where it can be made."""
        marks = [pairing.mark for pairing in self.pairings.values() if pairing.p is not None]
        return marks.count("v"), marks.count(""), marks.count("*")

    @property
    def plain(self) -> tuple[int, int, int]:
        """Wins, ties and losses by any margin."""
        return statistics.signs(_margins(self.pairings))


@dataclass(frozen=True)
class Ranks:
    columns: list[Column]
    datasets: list[int]
    #: None where there are too few of either.
    test: statistics.Friedman | None


class Comparison:
    """A batch's ``results``, tested on one ``metric``. `to_dict` gives every figure.

    Schemes are compared with ``baseline`` and ranked at one ``level``.
    """

    def __init__(
        self,
        results: BatchResults,
        *,
        metric: str = "accuracy",
        level: int | None = None,
        baseline: str | None = None,
        alpha: float = 0.05,
    ) -> None:
        self.results = results
        self.metric = one_of("metric", metric, METRICS)
        self.alpha = _checked_alpha(alpha)
        self._runs: dict[tuple[int, Column], dict[int, Outcome]] = defaultdict(dict)
        for unit, method, outcome in results.finished():
            self._runs[unit.dataset, Column(unit.scheme, method)][unit.run] = outcome
        self._means = {
            key: np.mean([each.figures(key[1].method, metric) for each in runs.values()], axis=0)
            for key, runs in self._runs.items()
        }
        self.columns = sorted({column for _, column in self._runs})
        self.datasets = sorted({dataset for dataset, _ in self._runs})
        self.levels = range(1, max(map(len, self._means.values()), default=1) + 1)
        self.level = self._usual_level() if level is None else self._checked_level(level)
        self.baseline = self._find_baseline(baseline)

    def __repr__(self) -> str:
        return f"<Comparison of {self.metric} at level {self.level}: {self.results!r}>"

    def name(self, column: Column) -> str:
        return f"{self.results.plan.schemes[column.scheme].name} {column.method}"

    def curve(self, dataset: int, column: Column) -> Floats:
        """The metric at each level, averaged over the finished runs. Empty if there are none."""
        return np.asarray(self._means.get((dataset, column), ()))

    def value(self, dataset: int, column: Column, level: int) -> float | None:
        curve = self.curve(dataset, column)
        return float(curve[level - 1]) if level <= len(curve) else None

    def outcomes(self, dataset: int, column: Column) -> list[Outcome]:
        return list(self._runs.get((dataset, column), {}).values())

    def shared_by(self, columns: Sequence[Column], level: int) -> list[int]:
        """The data sets on which every one of these columns has that level."""
        return [
            dataset
            for dataset in self.datasets
            if all(level <= len(self.curve(dataset, column)) for column in columns)
        ]

    @cached_property
    def leaders(self) -> list[Column]:
        """Each scheme's cascade, or its benchmark if that is all it has."""
        return list({column.scheme: column for column in self.columns}.values())

    @cached_property
    def against_benchmark(self) -> list[Contest]:
        schemes = (column.scheme for column in self.leaders)
        pairs = [tuple(Column(scheme, method) for method in METHODS) for scheme in schemes]
        return self._contests([(cascade, base) for base, cascade in pairs], self.levels)

    @cached_property
    def against_baseline(self) -> list[Contest]:
        base = self.baseline
        pairs = [(column, base) for column in self.leaders if base is not None and column != base]
        return self._contests(pairs, [self.level])

    @cached_property
    def against_full_data(self) -> list[Contest]:
        schemes = self.results.plan.schemes
        by_scheme = {schemes[column.scheme]: column for column in self.leaders}
        pairs = [
            (column, full)
            for scheme, column in by_scheme.items()
            if (full := by_scheme.get(replace(scheme, reduction=NO_REDUCTION), column)) != column
        ]
        return self._contests(pairs, self.levels)

    @cached_property
    def ranks(self) -> Ranks:
        columns = [column for column in self.columns if self.shared_by([column], self.level)]
        datasets = self.shared_by(columns, self.level)
        if len(columns) < 3 or len(datasets) < statistics.FEWEST_FOR_FRIEDMAN:
            return Ranks(columns, datasets, None)
        scores = [[self.value(on, column, self.level) for column in columns] for on in datasets]
        return Ranks(columns, datasets, statistics.friedman(np.array(scores), self.alpha))

    def to_dict(self) -> dict[str, Any]:
        """What ``wekarank batch --json`` and ``wekarank report --json`` print."""
        kinds = ("against_benchmark", "against_baseline", "against_full_data")
        tests = {kind: list(map(self._contest_dict, getattr(self, kind))) for kind in kinds}
        settings = {"metric": self.metric, "level": self.level, "alpha": self.alpha}
        return self.results.to_dict() | {
            "statistics": settings | tests | {"friedman": self._friedman_dict()}
        }

    def _contests(
        self, pairs: Sequence[tuple[Column, Column]], levels: Sequence[int]
    ) -> list[Contest]:
        contests = []
        for column, base in pairs:
            for level in levels:
                datasets = self.shared_by([column, base], level)
                pairings = {on: self._pairing(on, column, base, level) for on in datasets}
                is_enough = len(pairings) >= statistics.fewest_for_wilcoxon(self.alpha)
                p = statistics.wilcoxon(_margins(pairings)) if is_enough else None
                contests += [Contest(column, base, level, pairings, p)] if pairings else []
        return contests

    def _pairing(self, dataset: int, column: Column, base: Column, level: int) -> Pairing:
        values = [float(self.curve(dataset, each)[level - 1]) for each in (column, base)]
        ours, theirs = self._runs[dataset, column], self._runs[dataset, base]
        schemes = self.results.plan.schemes
        runs = [run for run in ours if run in theirs]
        if not runs or schemes[column.scheme].folds != schemes[base.scheme].folds:
            return Pairing(values[0], values[1], None, "")

        def by_fold(outcomes: dict[int, Outcome], method: str) -> Floats:
            figures = [outcomes[run].fold_figures(method, self.metric) for run in runs]
            return np.concatenate([each[:, level - 1] for each in figures])

        differences = by_fold(ours, column.method) - by_fold(theirs, base.method)
        differences = differences[~np.isnan(differences)]
        sizes = theirs[runs[0]]
        ratio = sizes.cost("test_rows").sum() / sizes.cost("train_rows").sum()
        p = statistics.corrected_t_test(differences, ratio)
        mark = "" if p is None or p > self.alpha else "v" if differences.mean() > 0 else "*"
        return Pairing(values[0], values[1], p, mark)

    def _usual_level(self) -> int:
        """The deepest that leaves a class unlisted on most data sets. A full list says nothing."""
        deepest: dict[int, int] = {}
        for (dataset, _), curve in self._means.items():
            limit = deepest.get(dataset, self.results.data[dataset].classes - 1)
            deepest[dataset] = min(limit, len(curve))
        return median_low(deepest.values()) if deepest else 1

    def _checked_level(self, level: int) -> int:
        return whole_number("level", level, 1, len(self.levels))

    def _find_baseline(self, name: str | None) -> Column | None:
        """By its name in the tables, or by its line as it was given to the batch."""
        schemes = self.results.plan.schemes
        by_name = {schemes[each.scheme].name: each for each in self.leaders}
        if name is None:
            return next(iter(self.leaders), None)
        if name not in by_name:
            for each in self.leaders:
                if schemes[each.scheme].text.split() == str(name).split():
                    return each
            known = f"Those with results are {some_of(list(by_name), 12)}." if by_name else ""
            hint = did_you_mean(str(name), by_name)
            raise InputError(f"there are no results for a learner {name!r}.{hint} {known}".strip())
        return by_name[name]

    def _contest_dict(self, contest: Contest) -> dict[str, Any]:
        names, outcomes = self.results.plan.datasets, ("wins", "ties", "losses")
        return {
            "scheme": self.name(contest.column),
            "base": self.name(contest.base),
            "level": contest.level,
            "datasets": {names[at]: each._asdict() for at, each in contest.pairings.items()},
            "significant": dict(zip(outcomes, contest.significant, strict=True)),
            "any_margin": dict(zip(outcomes, contest.plain, strict=True)),
            "wilcoxon_p": contest.wilcoxon_p,
        }

    def _friedman_dict(self) -> dict[str, Any] | None:
        if (test := self.ranks.test) is None:
            return None
        names = map(self.name, self.ranks.columns)
        return {
            "datasets": len(self.ranks.datasets),
            "statistic": test.statistic,
            "p": test.p,
            "critical_difference": test.critical_difference,
            "mean_ranks": dict(zip(names, test.mean_ranks.tolist(), strict=True)),
        }


def _margins(pairings: dict[int, Pairing]) -> Floats:
    return np.array([pairing.value - pairing.base for pairing in pairings.values()])


def _checked_alpha(alpha: object) -> float:
    if isinstance(alpha, Real) and SMALLEST_ALPHA <= float(alpha) <= 0.5:
        return float(alpha)
    raise InputError(f"alpha must be from {SMALLEST_ALPHA:f} to 0.5, such as 0.05, not {alpha!r}.")
