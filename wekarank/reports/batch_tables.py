"""The tables of a batch's report."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from wekarank.experiments.batch.comparison import Column, Comparison, Contest
from wekarank.experiments.batch.plan import METHODS
from wekarank.experiments.statistics import FEWEST_FOR_FRIEDMAN, fewest_for_wilcoxon
from wekarank.reports.document import ABSENT, Block, Paragraph, Table, number
from wekarank.support.errors import counted

#: The characters that learners' columns may take. Further learners go on in another table.
_ROOM = 76
#: Demšar's rule of thumb for trusting Friedman's chi-square.
_ENOUGH_FOR_CHI_SQUARE = 11
_TIMES = {"reduce_seconds": "Reduce", "train_seconds": "Train", "predict_seconds": "Predict"}


def metric_title(comparison: Comparison) -> str:
    return "Accuracy" if comparison.metric == "accuracy" else f"Macro {comparison.metric}"


def summary(
    comparison: Comparison, contests: Sequence[Contest], sides: tuple[str, str]
) -> list[Block]:
    """A row for each contest. ``sides`` names the base and what is tested against it."""
    rows = []
    for contest in contests:
        base = fmean(pairing.base for pairing in contest.pairings.values())
        value = fmean(pairing.value for pairing in contest.pairings.values())
        label = [_scheme(comparison, contest.column), str(contest.level)]
        means = [number(base), number(value), number(value - base, signed=True)]
        tallies = [_tally(contest.plain), _tally(contest.significant), _p(contest.wilcoxon_p)]
        rows.append([*label, str(len(contest.pairings)), *means, *tallies])
    table = Table(
        ["Learner", "Top", "Sets", *sides, "Gain", "Any margin", "t-test", "Wilcoxon p"],
        rows,
        f"{metric_title(comparison)} in percent, as the mean over the data sets that have that "
        "level. Top is the number of classes listed.",
        [("", 6), ("Wins/ties/losses", 2), ("", 1)],
    )
    return [table, *_untested(contests), *_too_few_for_wilcoxon(comparison, contests)]


def by_data_set(comparison: Comparison, level: int) -> Iterator[Table]:
    contests = {each.column: each for each in comparison.against_benchmark if each.level == level}
    caption = _marks_caption(comparison, "its benchmark") if contests else ""
    present = [each for each in comparison.leaders if comparison.shared_by([each], level)]
    for leaders in _side_by_side(comparison, present, least_width=22):
        columns = [Column(each.scheme, method) for each in leaders for method in METHODS]
        yield Table(
            ["Data set", *["Benchmark", "Cascade", ""] * len(leaders)],
            _grid(comparison, columns, level, contests, marked=columns[1::2]),
            caption,
            [("", 1), *((_scheme(comparison, each), 3) for each in leaders)],
        )
        caption = ""


def against_baseline(comparison: Comparison) -> Iterator[Block]:
    contests = {contest.column: contest for contest in comparison.against_baseline}
    base = comparison.against_baseline[0].base
    caption = _marks_caption(comparison, "the first column")
    for others in _side_by_side(comparison, list(contests), least_width=12):
        rows = _grid(comparison, [base, *others], comparison.level, contests, marked=others)
        ps = (cell for column in others for cell in (_p(contests[column].wilcoxon_p), ""))
        rows.append(["Wilcoxon p", "", *ps])
        names = [cell for column in others for cell in (_leader(comparison, column), "")]
        yield Table(["Data set", _leader(comparison, base), *names], rows, caption)
        caption = ""
    yield from _untested(comparison.against_baseline)
    yield from _too_few_for_wilcoxon(comparison, comparison.against_baseline)


def ranks(comparison: Comparison) -> Iterator[Block]:
    columns, n_sets = comparison.ranks.columns, len(comparison.ranks.datasets)
    if (test := comparison.ranks.test) is None:
        yield Paragraph(
            f"There are too few results for Friedman's test and its diagram. They need 3 methods "
            f"with results on the same {FEWEST_FOR_FRIEDMAN} data sets; this batch has "
            f"{counted(len(columns), 'method')} on {counted(n_sets, 'data set')}."
        )
        return
    verdict = "The methods differ" if test.p <= comparison.alpha else "It finds no difference"
    text = (
        f"Friedman's test on {len(columns)} methods and the {n_sets:,} data sets that have them "
        f"all: χ² = {test.statistic:.2f}, p {'' if test.p < 0.0001 else '= '}{_p(test.p)}. "
        f"{verdict} at {comparison.alpha:g}. To tell two methods apart, Nemenyi's test needs their "
        f"mean ranks to differ by {test.critical_difference:.2f}."
    )
    is_rough = n_sets < _ENOUGH_FOR_CHI_SQUARE
    yield Paragraph(text + (" With so few data sets, p is only rough." if is_rough else ""))
    order = np.argsort(test.mean_ranks, kind="stable")
    rows = [[comparison.name(columns[at]), number(test.mean_ranks[at])] for at in order]
    yield Table(["Method", "Mean rank"], rows)


def reductions(comparison: Comparison) -> Table:
    level = comparison.level
    contests = {each.column: each for each in comparison.against_full_data if each.level == level}
    rows = []
    for dataset in comparison.datasets:
        for column in comparison.leaders:
            if (value := comparison.value(dataset, column, level)) is not None:
                label = comparison.results.plan.datasets[dataset], _scheme(comparison, column)
                spent = _spent(comparison, [dataset], column)
                mark = _mark(contests.get(column), dataset)
                rows.append([*label, number(value), mark, *_sizes(spent), *_times(spent)])
    return Table(
        ["Data set", "Learner", f"Top {level}", "", "Rows", "Attributes", *_TIMES.values()],
        rows,
        f"The cascade. {_marks_caption(comparison, 'on the full data')}",
        [("", 4), ("Trained on", 2), ("CPU ms a fold", 3)],
    )


def costs(comparison: Comparison) -> Iterator[Block]:
    if not (datasets := comparison.shared_by(comparison.columns, 1)):
        yield Paragraph("No data set has results for every learner, so times are not compared.")
        return
    rows = []
    for column in comparison.columns:
        spent = _spent(comparison, datasets, column)
        rows.append([comparison.name(column), *_sizes(spent), *_times(spent)])
    yield Table(
        ["Method", "Rows", "Attributes", *_TIMES.values()],
        rows,
        f"Means over the {counted(len(datasets), 'data set')} with results for every learner. "
        "Times are the CPU time of the threads that did the work.",
        [("", 1), ("Trained on", 2), ("CPU ms a fold", 3)],
    )


def _spent(comparison: Comparison, datasets: Sequence[int], column: Column) -> dict[str, float]:
    outcomes = (each for dataset in datasets for each in comparison.outcomes(dataset, column))
    spent = [outcome.spent(column.method) for outcome in outcomes]
    return {name: float(np.mean([each[name] for each in spent])) for name in spent[0]}


def _sizes(spent: dict[str, float]) -> list[str]:
    return [f"{spent['training_rows']:,.0f}", f"{spent['training_attributes']:,.1f}"]


def _times(spent: dict[str, float]) -> list[str]:
    return [f"{1000 * spent[name]:,.1f}" if spent[name] else ABSENT for name in _TIMES]


def _grid(
    comparison: Comparison,
    columns: Sequence[Column],
    level: int,
    contests: dict[Column, Contest],
    marked: Sequence[Column],
) -> list[list[str]]:
    """Data sets × columns with Weka's marks and tallies. ``marked`` columns take two cells."""

    def row(label: str, cells: Sequence[str], dataset: int | None = None) -> list[str]:
        line = [label]
        for column, cell in zip(columns, cells, strict=True):
            line += [cell, _mark(contests.get(column), dataset)] if column in marked else [cell]
        return line

    rows = []
    for dataset in comparison.datasets:
        values = [comparison.value(dataset, column, level) for column in columns]
        if any(value is not None for value in values):
            name = comparison.results.plan.datasets[dataset]
            rows.append(row(name, list(map(number, values)), dataset))
    present = [column for column in columns if comparison.shared_by([column], level)]
    # Means over different data sets could not be compared.
    if len(shared := comparison.shared_by(present, level)) > 1 and present:
        means = {c: fmean(comparison.curve(on, c)[level - 1] for on in shared) for c in present}
        label = "Mean" if len(shared) == len(rows) else f"Mean of {len(shared):,} in common"
        rows.append(row(label, [number(means.get(column)) for column in columns]))
    if contests.keys() & columns:
        tallies = {column: f"({_tally(each.significant)})" for column, each in contests.items()}
        rows.append(row("(v/ /*)", [tallies.get(column, "") for column in columns]))
    return rows


def _marks_caption(comparison: Comparison, base: str) -> str:
    return (
        f"v marks a result significantly better than {base}, and * one significantly worse "
        f"(corrected resampled t-test at {comparison.alpha:g})."
    )


def _untested(contests: Sequence[Contest]) -> list[Block]:
    if all(each.p is not None for contest in contests for each in contest.pairings.values()):
        return []
    return [
        Paragraph(
            "Some pairs have no t-test, and are left out of its tallies: it needs the same number "
            "of folds on both sides, and a run that both have finished."
        )
    ]


def _too_few_for_wilcoxon(comparison: Comparison, contests: Sequence[Contest]) -> list[Block]:
    if all(contest.wilcoxon_p is not None for contest in contests):
        return []
    needed = fewest_for_wilcoxon(comparison.alpha)
    return [
        Paragraph(
            "A dash for p means too few data sets for Wilcoxon's test: it takes "
            f"{needed} to reach {comparison.alpha:g}."
        )
    ]


def _scheme(comparison: Comparison, column: Column) -> str:
    return comparison.results.plan.schemes[column.scheme].name


def _leader(comparison: Comparison, column: Column) -> str:
    return _scheme(comparison, column) if column.method == "cascade" else comparison.name(column)


def _mark(contest: Contest | None, dataset: int | None) -> str:
    if contest is None or dataset is None or dataset not in contest.pairings:
        return ""
    return contest.pairings[dataset].mark


def _tally(counts: tuple[int, int, int]) -> str:
    return "/".join(map(str, counts))


def _p(p: float | None) -> str:
    return "< 0.0001" if p is not None and p < 0.0001 else number(p, 4)


def _side_by_side(
    comparison: Comparison, columns: Sequence[Column], least_width: int
) -> list[list[Column]]:
    tables: list[list[Column]] = []
    room = 0
    for column in columns:
        width = max(least_width, len(_scheme(comparison, column)) + 5)
        if width > room:
            tables.append([])
            room = _ROOM
        tables[-1].append(column)
        room -= width
    return tables
