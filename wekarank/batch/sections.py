"""The sections of a batch's report that compare its learners and methods, with their tables."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from wekarank.batch.comparison import Comparison, Contender, Contest, at_level, left_out
from wekarank.batch.figures import POOLED
from wekarank.batch.plots import curves_plot, ranks_plot
from wekarank.batch.significance import FEWEST_FOR_FRIEDMAN, fewest_for_wilcoxon
from wekarank.cascade.methods import BENCHMARK, CASCADE, METHODS
from wekarank.render.document import ABSENT, Block, Heading, Paragraph, Table, number
from wekarank.support.errors import counted

#: The characters that learners' columns may take. Further learners go on in another table.
_ROOM = 76
#: Demšar's rule of thumb for trusting Friedman's chi-square.
_ENOUGH_FOR_CHI_SQUARE = 11
_FOLDS_ACROSS = 10
_SPENT = ("Rows", "Attributes", "Reduce", "Train", "Predict")
_SPENT_GROUPS = (("Trained on", 2), ("CPU ms a fold", 3))


def leaderboard(comparison: Comparison, most: int | None = None) -> Table:
    board, datasets = comparison.leaderboard, comparison.ranks.datasets
    tests = _tests_against_best(comparison)
    rows = [
        [
            str(place + 1),
            _scheme(comparison, column),
            column.method,
            _figure(comparison, value),
            _figure(comparison, value - board[0].value, signed=True) if place else "",
            f"{1000 * seconds:,.1f}",
            *(cells[place] for cells in tests.values()),
        ]
        for place, (column, value, seconds, _) in enumerate(board[:most])
    ]
    names = comparison.results.plan.datasets
    where = f"on {names[datasets[0]]}"
    if len(datasets) > 1:
        where = f"as the mean over {len(datasets):,} data sets"
    if len(datasets) + len(comparison.full(comparison.level)) < len(names):
        where += f" (of {len(names):,}; some lack a pair's figure here)"
    caption = f"{_measure(comparison)}, {where}.{left_out(comparison, comparison.level)}"
    caption += " CPU ms are for one fold, and higher for what ran while Java warmed up."
    caption += " Tests are against the best." if tests else ""
    if "t-test" in tests:
        caption += f" The t-test counts wins/ties/losses at {comparison.alpha:g}."
    if len(rows) < len(board):
        caption += f" These are the best {len(rows)} of {len(board):,}."
    columns = ["", "Learner", "Method", "Mean", "Gap", "CPU ms", *tests]
    return Table(columns, rows, caption, title=f"Leaderboard{at_level(comparison)}")


def _tests_against_best(comparison: Comparison) -> dict[str, list[str]]:
    """A column for each test that can be made."""
    contests = [standing.contest for standing in comparison.leaderboard if standing.contest]
    tests = {}
    if any(any(each.significant) for each in contests):
        if len(datasets := comparison.ranks.datasets) == 1:
            tests["t-test p"] = [_p(each.pairings[datasets[0]].p) for each in contests]
        else:
            tests["t-test"] = [_tested(each) for each in contests]
    if any(each.wilcoxon_p is not None for each in contests):
        tests["Wilcoxon p"] = [_p(each.wilcoxon_p) for each in contests]
    return {name: ["", *cells] for name, cells in tests.items()}


def against_benchmark(comparison: Comparison, *, brief: bool) -> Iterator[Block]:
    levels = [comparison.level] if brief and len(comparison.methods) > 2 else comparison.levels
    shown = [each for each in comparison.against_benchmark if each.level in levels]
    for method in comparison.methods:
        if contests := [each for each in shown if each.column.method == method]:
            table = _summary(comparison, contests, METHODS[BENCHMARK].title, METHODS[method].title)
            yield from (Heading(table.title), table)
    yield from _why_untested(comparison, shown)


def against_full_data(comparison: Comparison, *, brief: bool) -> Iterator[Block]:
    if contests := comparison.against_full_data:
        yield Heading("Reduced against full data")
        yield _summary(comparison, contests, "Full", "Reduced")
        yield from _why_untested(comparison, contests)
        yield costs(comparison) if brief else _reductions(comparison)


def by_data_set(comparison: Comparison, level: int, *, deviations: bool) -> Iterator[Block]:
    """Learners stand side by side, or with more than two methods one below the other."""
    contests = {each.column: each for each in comparison.against_benchmark if each.level == level}
    caption = _captioned(
        comparison, "its benchmark" if contests else "", level, deviations=deviations
    )
    title = f"{comparison.metric_row.title} by data set{at_level(comparison, level)}"
    present = [
        each
        for each in comparison.leaders
        if any(comparison.value(on, each, level) is not None for on in comparison.datasets)
    ]
    methods, header = comparison.methods, []
    for name in methods:
        header += [METHODS[name].title] if name == BENCHMARK else [METHODS[name].title, ""]

    def grid(leaders: Sequence[Contender]) -> list[list[str]]:
        columns = [Contender(each.scheme, method) for each in leaders for method in methods]
        marked = [column for column in columns if column.method != BENCHMARK]
        return _grid(comparison, columns, level, contests, marked, deviations=deviations)

    if present or len(methods) > 2:
        yield Heading(title)
    if len(methods) > 2:
        rows = [
            ["" if at else _scheme(comparison, leader), *row]
            for leader in present
            for at, row in enumerate(grid([leader]))
        ]
        yield Table(["Learner", "Data set", *header], rows, caption, title=title)
        return
    for leaders in _side_by_side(comparison, present, least_width=11 * len(methods)):
        groups = [("", 1), *((_scheme(comparison, each), len(header)) for each in leaders)]
        yield Table(["Data set", *header * len(leaders)], grid(leaders), caption, groups, title)
        caption = caption if deviations else ""


def against_baseline(comparison: Comparison, *, deviations: bool) -> Iterator[Block]:
    if not (contests := {contest.column: contest for contest in comparison.against_baseline}):
        return
    base, level = comparison.against_baseline[0].base, comparison.level
    caption = _captioned(comparison, "the first column", level, deviations=deviations)
    title = f"Learners against {comparison.name(base)}{at_level(comparison)}"
    yield Heading(title)
    for others in _side_by_side(comparison, list(contests), least_width=12):
        rows = _grid(comparison, [base, *others], level, contests, others, deviations=deviations)
        ps = (cell for column in others for cell in (_p(contests[column].wilcoxon_p), ""))
        rows.append(["Wilcoxon p", "", *ps])
        names = [cell for column in others for cell in (_leader(comparison, column), "")]
        yield Table(["Data set", _leader(comparison, base), *names], rows, caption, title=title)
        caption = caption if deviations else ""
    yield from _why_untested(comparison, comparison.against_baseline)


def by_fold(comparison: Comparison, *, plots: bool) -> Iterator[Block]:
    if not comparison.results.plan.split_kind.is_ordered:
        return
    level, title = comparison.level, f"Fold by fold{at_level(comparison)}"
    yield Heading(title)
    if plots:
        yield curves_plot(comparison, by_fold=True)
    figures = {
        (dataset, column): comparison.fold_values(dataset, column, level).mean(axis=0)
        for dataset in comparison.datasets
        for column in comparison.columns
        if comparison.value(dataset, column, level) is not None
    }
    names, count = comparison.results.plan.datasets, max(map(len, figures.values()))
    for start in range(0, count, _FOLDS_ACROSS):
        folds = range(start, min(count, start + _FOLDS_ACROSS))
        rows = [
            [names[dataset], comparison.name(column)]
            + [_figure(comparison, values[at]) if at < len(values) else ABSENT for at in folds]
            for (dataset, column), values in figures.items()
        ]
        yield Table(
            ["Data set", "Method", *(str(at + 1) for at in folds)],
            rows,
            f"{_measure(comparison)}. The last fold is the nearest to new rows.",
            [("", 2), ("Fold", len(folds))],
            title,
        )


def ranks(comparison: Comparison, *, plots: bool) -> Iterator[Block]:
    yield Heading(f"Ranks across data sets{at_level(comparison)}")
    columns, n_sets = comparison.ranks.columns, len(comparison.ranks.datasets)
    if (test := comparison.ranks.test) is None:
        yield Paragraph(
            f"There are too few results for Friedman's test and its diagram. They need 3 methods "
            f"with results on the same {FEWEST_FOR_FRIEDMAN} data sets; this batch has "
            f"{counted(len(columns), 'method')} on {counted(n_sets, 'data set')}."
            + left_out(comparison, comparison.level)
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
    text += " With so few data sets, p is only rough." if is_rough else ""
    yield Paragraph(text + left_out(comparison, comparison.level))
    order = np.argsort(test.mean_ranks, kind="stable")
    rows = [[comparison.name(columns[at]), number(test.mean_ranks[at])] for at in order]
    yield Table(["Method", "Mean rank"], rows, title=f"Mean ranks{at_level(comparison)}")
    if plots:
        yield ranks_plot(comparison)


def without_copies(comparison: Comparison) -> Iterator[Block]:
    """For each data set with copies, how its best pair does on the other rows."""
    figures, rows = comparison.results.figures, []
    first = figures[(figures.fold == POOLED) & (figures.level == 1) & (figures.copied_rows > 0)]
    shown = ["copied_rows", "test_rows", "accuracy", "accuracy_without_copies"]
    means = first.groupby(["dataset", "scheme", "method"])[shown].mean()
    for best in means.accuracy.groupby("dataset").idxmax():
        copied, tested, *accuracies = means.loc[best]
        label = comparison.results.plan.datasets[best[0]], comparison.name(Contender(*best[1:]))
        rows.append([*label, *map(number, [100 * copied / tested, *accuracies])])
    if rows:
        yield Heading("Without copies")
        yield Table(
            ["Data set", "Best at top 1", "Copies", "All rows", "The others"],
            rows,
            "Percentages. Copies are the test rows that have an exact copy in training. The metric "
            "accuracy_without_copies compares all learners on the others.",
            [("", 3), ("Accuracy, top 1", 2)],
            "Without copies",
        )


def costs(comparison: Comparison) -> Block:
    if not (datasets := comparison.shared_by(comparison.columns, 1)):
        return Paragraph("No data set has results for every learner, so times are not compared.")
    rows = [
        [comparison.name(column), *_spent(comparison, datasets, column)]
        for column in comparison.columns
    ]
    return Table(
        ["Method", *_SPENT],
        rows,
        f"Means over the {counted(len(datasets), 'data set')} with results for every learner. "
        "Times are the CPU time of the threads that did the work.",
        [("", 1), *_SPENT_GROUPS],
        "Sizes and times",
    )


def _summary(comparison: Comparison, contests: Sequence[Contest], base: str, rival: str) -> Table:
    """A row for each contest. ``base`` and ``rival`` name its two sides."""
    row, rows = comparison.metric_row, []
    for contest in contests:
        label = [_scheme(comparison, contest.column)]
        label += [str(contest.level)] if row.by_level else []
        theirs = fmean(pairing.base for pairing in contest.pairings.values())
        ours = fmean(pairing.value for pairing in contest.pairings.values())
        means = [_figure(comparison, theirs), _figure(comparison, ours)]
        means.append(_figure(comparison, ours - theirs, signed=True))
        tallies = [_tally(contest.plain), _tested(contest), _p(contest.wilcoxon_p)]
        rows.append([*label, str(len(contest.pairings)), *means, *tallies])
    labels = ["Learner", "Top", "Sets"] if row.by_level else ["Learner", "Sets"]
    difference = "Gain" if row.higher_is_better else "Change"
    sets = "that have that level" if row.scores_full_lists else "whose lists leave out a class"
    levels = f" {sets}. Top is the number of classes listed" if row.by_level else ""
    return Table(
        [*labels, base, rival, difference, "Any margin", "t-test", "Wilcoxon p"],
        rows,
        f"{_measure(comparison)}, as the mean over the data sets{levels}.",
        [("", len(labels) + 3), ("Wins/ties/losses", 2), ("", 1)],
        f"{rival} against {base.lower()}",
    )


def _reductions(comparison: Comparison) -> Table:
    level = comparison.level
    contests = {each.column: each for each in comparison.against_full_data if each.level == level}
    rows = []
    for dataset in comparison.datasets:
        for column in comparison.leaders:
            if (value := comparison.value(dataset, column, level)) is not None:
                label = comparison.results.plan.datasets[dataset], _scheme(comparison, column)
                mark = _mark(contests.get(column), dataset)
                figure = _figure(comparison, value)
                rows.append([*label, figure, mark, *_spent(comparison, [dataset], column)])
    methods = " or ".join(dict.fromkeys(column.method for column in comparison.leaders))
    heading = f"Top {level}" if comparison.metric_row.by_level else "Figure"
    return Table(
        ["Data set", "Learner", heading, "", *_SPENT],
        rows,
        f"The {methods}. {_captioned(comparison, 'on the full data', level)}".strip(),
        [("", 4), *_SPENT_GROUPS],
        "Reductions by data set",
    )


def _why_untested(comparison: Comparison, contests: Sequence[Contest]) -> Iterator[Block]:
    is_whole = all(one.p is not None for each in contests for one in each.pairings.values())
    if not is_whole and comparison.results.plan.split_kind.is_random:
        yield Paragraph(
            "Some pairs have no t-test, and are left out of its tallies: it needs the same number "
            "of folds on both sides, and a run that both have finished."
        )
    if any(contest.wilcoxon_p is None for contest in contests):
        yield Paragraph(
            "A dash for p means too few data sets for Wilcoxon's test: it takes "
            f"{fewest_for_wilcoxon(comparison.alpha)} to reach {comparison.alpha:g}."
        )


def _measure(comparison: Comparison) -> str:
    """The metric with its unit, to begin a caption."""
    row = comparison.metric_row
    unit = {"": "", "%": " in percent"}.get(row.unit, f" in {row.unit}")
    return row.title + unit + ("" if row.higher_is_better else " (lower is better)")


def _figure(comparison: Comparison, value: float | None, *, signed: bool = False) -> str:
    return number(value, comparison.metric_row.decimals, signed=signed)


def _spent(comparison: Comparison, datasets: Sequence[int], column: Contender) -> list[str]:
    """The cells under `_SPENT`."""
    spent = comparison.spent(datasets, column)
    sizes = f"{spent['training_rows']:,.0f}", f"{spent['training_attributes']:,.1f}"
    times = spent["reduce_seconds"], spent["train_seconds"], spent["predict_seconds"]
    return [*sizes, *(f"{1000 * seconds:,.1f}" if seconds else ABSENT for seconds in times)]


def _grid(
    comparison: Comparison,
    columns: Sequence[Contender],
    level: int,
    contests: dict[Contender, Contest],
    marked: Sequence[Contender],
    *,
    deviations: bool,
) -> list[list[str]]:
    """Data sets × columns with Weka's marks and tallies. ``marked`` columns take two cells."""

    def row(label: str, cells: Sequence[str], dataset: int | None = None) -> list[str]:
        line = [label]
        for column, cell in zip(columns, cells, strict=True):
            line += [cell, _mark(contests.get(column), dataset)] if column in marked else [cell]
        return line

    def figure(dataset: int, column: Contender) -> str:
        text = _figure(comparison, comparison.value(dataset, column, level))
        if not deviations or text == ABSENT:
            return text
        folds = comparison.fold_values(dataset, column, level)
        known = folds[~np.isnan(folds)]
        return f"{text} ± {_figure(comparison, known.std(ddof=1))}" if len(known) > 1 else text

    rows = []
    for dataset in comparison.datasets:
        if set(cells := [figure(dataset, column) for column in columns]) != {ABSENT}:
            rows.append(row(comparison.results.plan.datasets[dataset], cells, dataset))
    present = [column for column in columns if comparison.shared_by([column], level)]
    # Means over different data sets could not be compared.
    if len(shared := comparison.shared_by(present, level)) > 1 and present:
        means = {column: comparison.mean(shared, column, level) for column in present}
        label = "Mean" if len(shared) == len(rows) else f"Mean of {len(shared):,}"
        rows.append(row(label, [_figure(comparison, means.get(column)) for column in columns]))
    if contests.keys() & columns and comparison.results.plan.split_kind.is_random:
        tallies = {column: f"({_tally(each.significant)})" for column, each in contests.items()}
        rows.append(row("(v/ /*)", [tallies.get(column, "") for column in columns]))
    return rows


def _captioned(comparison: Comparison, base: str, level: int, *, deviations: bool = False) -> str:
    """``base`` is what the marks compare with, if there are any."""
    parts = []
    if deviations:
        parts.append(f"{_measure(comparison)}, ± the standard deviation over all runs' folds.")
    if base and comparison.results.plan.split_kind.is_random:
        parts.append(
            f"v marks a result significantly better than {base}, and * one significantly worse "
            f"(corrected resampled t-test at {comparison.alpha:g})."
        )
    return (" ".join(parts) + left_out(comparison, level)).strip()


def _scheme(comparison: Comparison, column: Contender) -> str:
    return comparison.results.plan.schemes[column.scheme].name


def _leader(comparison: Comparison, column: Contender) -> str:
    is_plain = column.method == CASCADE and len(comparison.methods) <= 2
    return _scheme(comparison, column) if is_plain else comparison.name(column)


def _mark(contest: Contest | None, dataset: int | None) -> str:
    if contest is None or dataset is None or dataset not in contest.pairings:
        return ""
    return contest.pairings[dataset].mark


def _tally(counts: tuple[int, int, int]) -> str:
    return "/".join(map(str, counts))


def _tested(contest: Contest) -> str:
    return _tally(contest.significant) if any(contest.significant) else ABSENT


def _p(p: float | None) -> str:
    return "< 0.0001" if p is not None and p < 0.0001 else number(p, 4)


def _side_by_side(
    comparison: Comparison, columns: Sequence[Contender], least_width: int
) -> list[list[Contender]]:
    tables: list[list[Contender]] = []
    room = 0
    for column in columns:
        width = max(least_width, len(_leader(comparison, column)) + 5)
        if width > room:
            tables.append([])
            room = _ROOM
        tables[-1].append(column)
        room -= width
    return tables
