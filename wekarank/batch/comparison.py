"""A batch's statistics: methods against benchmarks, learners against each other, and the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from statistics import fmean, median_low
from typing import Any, NamedTuple

import numpy as np

from wekarank.batch import significance
from wekarank.batch.contests import Contender, Contest, Pairing, with_holm
from wekarank.batch.figures import FIRST_METRIC, POOLED, SPENT, grouped_rows
from wekarank.batch.plan import NO_REDUCTION
from wekarank.batch.results import BatchResults
from wekarank.cascade.methods import BENCHMARK, CASCADE, METHODS
from wekarank.metrics.catalogue import METRICS
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument, did_you_mean, some_of

DEFAULT_ALPHA = 0.05
SMALLEST_ALPHA = 1e-6

_OUTCOMES = ("wins", "ties", "losses")


@dataclass(frozen=True)
class Ranks:
    columns: list[Contender]
    datasets: list[int]
    #: None where there are too few of either.
    test: significance.Friedman | None


class Standing(NamedTuple):
    """A place on the leaderboard. ``contest`` is against the best, which has none."""

    column: Contender
    value: float
    cpu_seconds: float
    contest: Contest | None


class Comparison(Displayed):
    """A batch's results, tested on one metric. `to_frame` is the leaderboard, `to_dict` all.

    Attributes
    ----------
    results
        The batch.
    metric, level, alpha
        As for `report_batch`.
    baseline
        The pair of learner and method that the others are tested against.
    lacking, undefined
        How many results are left out, as they were stored without the metric or have no value.
    """

    def __init__(
        self,
        results: BatchResults,
        *,
        metric: str = FIRST_METRIC,
        level: int | None = None,
        baseline: str | None = None,
        alpha: float = DEFAULT_ALPHA,
    ) -> None:
        self.results = results
        self.metric = one_of(argument("metric"), metric, METRICS)
        self.metric_row = METRICS[self.metric]
        self.alpha = _checked_alpha(alpha)
        self.lacking = self.undefined = 0
        self._sign = 1 if self.metric_row.higher_is_better else -1
        self._cells = results.figures
        self._rows = dict(self._usable_rows())
        self._means = {key: self._mean_curve(rows) for key, rows in self._rows.items()}
        order = list(METHODS).index
        columns = {column for _, column in self._rows}
        self.columns = sorted(columns, key=lambda each: (each.scheme, order(each.method)))
        self.methods = sorted({column.method for column in columns}, key=order)
        self.datasets = sorted({dataset for dataset, _ in self._rows})
        self._classes = {at: results.data[at].classes_with_rows for at in self.datasets}
        self.levels = range(1, max(map(len, self._means.values()), default=1) + 1)
        self.level = self._usual_level() if level is None else self._checked_level(level)
        self.baseline = self._find_baseline(baseline)

    def __repr__(self) -> str:
        return f"<Comparison of {self.metric} at level {self.level}: {self.results!r}>"

    def name(self, column: Contender) -> str:
        return f"{self.results.plan.schemes[column.scheme].name} {column.method}"

    def curve(self, dataset: int, column: Contender) -> Floats:
        """The metric at each level, averaged over the finished runs. Empty if there are none."""
        return np.asarray(self._means.get((dataset, column), ()))

    def value(self, dataset: int, column: Contender, level: int) -> float | None:
        curve = self.curve(dataset, column)
        return float(curve[level - 1]) if level <= len(curve) else None

    def fold_values(self, dataset: int, column: Contender, level: int) -> Floats:
        """Runs × folds."""
        if (rows := self._rows.get((dataset, column))) is None:
            return np.empty(0)
        return np.asarray(self._cells[self.metric][rows[:, 1:, level - 1]])

    def deviation(self, dataset: int, column: Contender, level: int) -> float | None:
        """Over the `fold_values` that are known. None for fewer than two."""
        folds = self.fold_values(dataset, column, level)
        known = folds[~np.isnan(folds)]
        return float(known.std(ddof=1)) if len(known) > 1 else None

    def mean(self, datasets: Sequence[int], column: Contender, level: int) -> float:
        return fmean(self.curve(dataset, column)[level - 1] for dataset in datasets)

    def spent(self, datasets: Sequence[int], column: Contender) -> dict[str, float]:
        """A fold's mean sizes and times."""
        found = (self._rows[on, column] for on in datasets if (on, column) in self._rows)
        pooled = np.concatenate([rows[:, POOLED, 0] for rows in found])
        return {name: fmean(self._cells[name][pooled]) for name in SPENT}

    def shared_by(self, columns: Sequence[Contender], level: int) -> list[int]:
        """The data sets on which every one of these columns has that level, less the `full`."""
        full = self.full(level)
        return [
            dataset
            for dataset in self.datasets
            if dataset not in full
            and all(level <= len(self.curve(dataset, column)) for column in columns)
        ]

    def full(self, level: int) -> set[int]:
        """The data sets whose lists of this length hold every class, and so tell nothing apart."""
        if self.metric_row.scores_full_lists or not self.metric_row.by_level:
            return set()
        return {dataset for dataset, count in self._classes.items() if count <= level}

    @cached_property
    def leaders(self) -> list[Contender]:
        """Each scheme's cascade, or else its first method."""
        chosen: dict[int, Contender] = {}
        for column in self.columns:
            if column.scheme not in chosen or column.method == CASCADE:
                chosen[column.scheme] = column
        return list(chosen.values())

    @cached_property
    def leaderboard(self) -> list[Standing]:
        """The best first, by the mean over `ranks`' data sets. Equals keep the batch's order."""
        if not (datasets := self.ranks.datasets):
            return []
        means = {column: self.mean(datasets, column, self.level) for column in self.ranks.columns}
        order = sorted(means, key=lambda column: -self._sign * round(means[column], 9))

        rivals = [self._contest(column, order[0], self.level, datasets) for column in order[1:]]

        def standing(column: Contender, contest: Contest | None) -> Standing:
            spent = self.spent(datasets, column)
            seconds = sum(value for name, value in spent.items() if name.endswith("_seconds"))
            return Standing(column, means[column], seconds, contest)

        return list(map(standing, order, [None, *with_holm(rivals, self.alpha)]))

    @cached_property
    def against_benchmark(self) -> list[Contest]:
        rivals = (column for column in self.columns if column.method != BENCHMARK)
        pairs = [(column, Contender(column.scheme, BENCHMARK)) for column in rivals]
        return self._contests(pairs, self.levels)

    @cached_property
    def against_baseline(self) -> list[Contest]:
        """Benchmarks take part only where they stand alone, or meet another benchmark."""
        if (base := self.baseline) is None:
            return []
        columns = (
            column
            for column in self.columns
            if column.method != BENCHMARK or column in self.leaders or base.method == BENCHMARK
        )
        return self._contests([(each, base) for each in columns if each != base], [self.level])

    @cached_property
    def against_full_data(self) -> list[Contest]:
        schemes = self.results.plan.schemes
        places = {scheme: at for at, scheme in enumerate(schemes)}
        pairs = []
        for column in self.leaders:
            full = places.get(replace(schemes[column.scheme], reduction=NO_REDUCTION))
            if full is not None and full != column.scheme:
                pairs.append((column, Contender(full, column.method)))
        return self._contests(pairs, self.levels)

    @cached_property
    def ranks(self) -> Ranks:
        columns = [column for column in self.columns if self.shared_by([column], self.level)]
        datasets = self.shared_by(columns, self.level)
        if len(columns) < 3 or len(datasets) < significance.FEWEST_FOR_FRIEDMAN:
            return Ranks(columns, datasets, None)
        scores = [[self.value(on, column, self.level) for column in columns] for on in datasets]
        test = significance.friedman(self._sign * np.array(scores), self.alpha)
        return Ranks(columns, datasets, test)

    def to_frame(self) -> Any:
        """The leaderboard as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each pair of learner and method, the best first: its mean figure, its CPU
            seconds a fold, and its wins, ties, losses and Wilcoxon's p against the best.
            ``wilcoxon_p`` has no correction; ``wilcoxon_p_holm`` and the tallies have Holm's.
        """
        import pandas as pd

        return pd.DataFrame(self._leaderboard_rows())

    def table(self, name: str, *, format: str = "text") -> str:
        """One of the report's tables for a paper: with deviations, and no advice or CPU times.

        Parameters
        ----------
        name
            The metric's name, such as ``"accuracy"``, for the table by data set; or another, such
            as ``"leaderboard"``, ``"baseline"`` or ``"ranks"``.
        format
            ``"text"``, ``"markdown"``, ``"latex"`` or ``"html"``. The LaTeX is a float with a
            caption and a label, and needs booktabs and graphicx.

        Returns
        -------
        str
            What ``wekarank report --table`` prints.

        Raises
        ------
        InputError
            If the batch has no such table. The message lists those that it has.
        """
        from wekarank.batch.report import batch_table

        return batch_table(self, name, format)

    def to_dict(self) -> dict[str, Any]:
        """Every figure and test.

        Returns
        -------
        dict
            What ``wekarank batch --json`` and ``wekarank report --json`` print.
        """
        kinds = ("against_benchmark", "against_baseline", "against_full_data")
        tests = {kind: list(map(self._contest_dict, getattr(self, kind))) for kind in kinds}
        settings = {"metric": self.metric, "level": self.level, "alpha": self.alpha}
        overall = {"friedman": self._friedman_dict(), "leaderboard": self._leaderboard_rows()}
        absent: dict[str, Any] = {"lacking": self.lacking, "undefined": self.undefined}
        absent["full_lists"] = full_names(self, self.level)
        return self.results.to_dict() | {"statistics": settings | tests | overall | absent}

    def _usable_rows(self) -> Iterator[tuple[tuple[int, Contender], Ints]]:
        """The frame's rows for each data set and contender: runs × (pooled, each fold) × levels."""
        cells, units = self._cells, self.results.plan.units
        for (dataset, scheme, method), rows in grouped_rows(cells).items():
            if method != self._stand_in(method, units[cells["unit"][rows.flat[0]]].methods):
                continue
            lacking = sum(self.metric in absent for absent in cells["absent"][rows[:, POOLED, 0]])
            has_gap = np.isnan(cells[self.metric][rows[:, POOLED]]).any(axis=1)
            self.lacking += lacking
            self.undefined += int(has_gap.sum()) - lacking
            if not has_gap.all():
                yield (dataset, Contender(scheme, method)), rows[~has_gap]

    def _mean_curve(self, rows: Ints) -> Floats:
        figures = self._cells[self.metric]
        if self.metric_row.averages_folds:
            means = np.nanmean(figures[rows[:, 1:]], axis=(0, 1))
        else:
            means = figures[rows[:, POOLED]].mean(axis=0)
        return np.asarray(means if self.metric_row.by_level else means[:1])

    def _stand_in(self, method: str, among: Sequence[str]) -> str:
        """On a first model's metric, the methods that share that model are one contender."""
        if self.metric_row.by_level:
            return method
        return next(name for name in among if METHODS[name].wrap is METHODS[method].wrap)

    def _contests(
        self, pairs: Sequence[tuple[Contender, Contender]], levels: Sequence[int]
    ) -> list[Contest]:
        contests = [
            self._contest(column, base, level, datasets)
            for column, base in pairs
            for level in levels
            if (datasets := self.shared_by([column, base], level))
        ]
        return with_holm(contests, self.alpha)

    def _contest(
        self, column: Contender, base: Contender, level: int, datasets: list[int]
    ) -> Contest:
        pairings = {on: self._pairing(on, column, base, level) for on in datasets}
        margins = self._sign * np.array([each.value - each.base for each in pairings.values()])
        is_enough = len(pairings) >= significance.fewest_for_wilcoxon(self.alpha)
        p = significance.wilcoxon(margins) if is_enough else None
        return Contest(column, base, level, pairings, significance.signs(margins), p)

    def _pairing(self, dataset: int, column: Contender, base: Contender, level: int) -> Pairing:
        values = [float(self.curve(dataset, each)[level - 1]) for each in (column, base)]
        cells, plan = self._cells, self.results.plan
        ours, theirs = self._rows[dataset, column], self._rows[dataset, base]
        our_runs, their_runs = (cells["run"][rows[:, POOLED, 0]] for rows in (ours, theirs))
        _, our_part, their_part = np.intersect1d(
            our_runs, their_runs, assume_unique=True, return_indices=True
        )
        same_folds = plan.schemes[column.scheme].folds == plan.schemes[base.scheme].folds
        if not (len(our_part) and same_folds and plan.split_kind.is_random):
            return Pairing(values[0], values[1], None, "")
        ours, theirs = ours[our_part, 1:, level - 1], theirs[their_part, 1:, level - 1]
        differences = cells[self.metric][ours] - cells[self.metric][theirs]
        differences = self._sign * differences[~np.isnan(differences)]
        # Weka's figures get Weka's test, which sets the test rows' weight against a count of rows.
        tested = cells["test_weight" if self.metric_row.experimenter else "test_rows"]
        ratio = tested[theirs].sum() / cells["split_rows"][theirs].sum()
        p = significance.corrected_t_test(differences, ratio)
        mark = "" if p is None or p > self.alpha else "v" if differences.mean() > 0 else "*"
        return Pairing(values[0], values[1], p, mark)

    def _usual_level(self) -> int:
        """The deepest that leaves a class unlisted on most data sets. A full list says nothing."""
        deepest: dict[int, int] = {}
        for (dataset, _), curve in self._means.items():
            limit = deepest.get(dataset, self._classes[dataset] - 1)
            deepest[dataset] = min(limit, len(curve))
        return median_low(deepest.values()) if deepest else 1

    def _checked_level(self, level: int) -> int:
        setting = argument("level")
        if not self.metric_row.by_level and level != 1:
            raise InputError(f"{self.metric} scores a model, not lists, so leave out {setting}.")
        return whole_number(setting, level, 1, len(self.levels) if self.columns else None)

    def _find_baseline(self, name: str | None) -> Contender | None:
        """A learner by its name in the tables or its line as given, and perhaps a method."""
        if name is None or not self.columns:
            return next(iter(self.leaders), None)
        plan, known = self.results.plan, {}
        for leader in self.leaders:
            scheme = plan.schemes[leader.scheme]
            methods = [entry.method for entry in plan.entries if entry.scheme == leader.scheme]
            pairs = {f" {m}": Contender(leader.scheme, self._stand_in(m, methods)) for m in methods}
            for ending, column in ({"": leader} | pairs).items():
                if column in self.columns:
                    known[scheme.name + ending] = column
                    known.setdefault(" ".join(scheme.text.split()) + ending, column)
        if (found := known.get(name) or known.get(" ".join(str(name).split()))) is None:
            learners = [plan.schemes[each.scheme].name for each in self.leaders]
            raise InputError(
                f"there are no results for a learner {name!r}.{did_you_mean(str(name), known)} "
                f"Those with results are {some_of(learners, 12)}, and a method may follow: "
                f"{', '.join(self.methods)}."
            )
        return found

    def _leaderboard_rows(self) -> list[dict[str, Any]]:
        rows = []
        for column, value, seconds, contest in self.leaderboard:
            scheme = self.results.plan.schemes[column.scheme]
            tally = contest.significant if contest and any(contest.significant) else (None,) * 3
            rows.append(
                {"learner": scheme.learner, "reduction": scheme.reduction, "method": column.method}
                | {self.metric: value, "cpu_seconds": seconds}
                | dict(zip(_OUTCOMES, tally, strict=True))
                | {"wilcoxon_p": contest and contest.wilcoxon_p}
                | {"wilcoxon_p_holm": contest and contest.wilcoxon_p_holm}
            )
        return rows

    def _contest_dict(self, contest: Contest) -> dict[str, Any]:
        names = self.results.plan.datasets
        return {
            "scheme": self.name(contest.column),
            "base": self.name(contest.base),
            "level": contest.level,
            "datasets": {names[at]: each._asdict() for at, each in contest.pairings.items()},
            "significant": dict(zip(_OUTCOMES, contest.significant, strict=True)),
            "any_margin": dict(zip(_OUTCOMES, contest.plain, strict=True)),
            "wilcoxon_p": contest.wilcoxon_p,
            "wilcoxon_p_holm": contest.wilcoxon_p_holm,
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

    def _report(self) -> Report:
        from wekarank.batch.report import notebook_report

        return notebook_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.batch.plots import draw_leaderboard

        draw_leaderboard(self, axes)


def at_level(comparison: Comparison, level: int | None = None) -> str:
    """To end a heading."""
    return f", top {level or comparison.level}" if comparison.metric_row.by_level else ""


def full_names(comparison: Comparison, level: int) -> list[str]:
    return [comparison.results.plan.datasets[at] for at in sorted(comparison.full(level))]


def left_out(comparison: Comparison, level: int) -> str:
    """To end a caption, where lists of this length hold every class of some data sets."""
    if not (names := full_names(comparison, level)):
        return ""
    return (
        f" Lists of {level} hold every class of {some_of(names, 6)}, so means, tests and ranks "
        f"leave {'it' if len(names) == 1 else 'those'} out."
    )


def _checked_alpha(alpha: object) -> float:
    if isinstance(alpha, Real) and SMALLEST_ALPHA <= float(alpha) <= 0.5:
        return float(alpha)
    raise InputError(f"alpha must be from {SMALLEST_ALPHA:f} to 0.5, such as 0.05, not {alpha!r}.")
