"""The sections of a batch's report that compare its learners and methods, with their tables."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from wekarank.batch.comparison import Comparison, at_level, left_out
from wekarank.batch.contests import Contender, Contest
from wekarank.batch.figures import POOLED, grouped_rows
from wekarank.batch.learning_curves import learning_curves
from wekarank.batch.plots import curves_plot, learning_plot, ranks_plot
from wekarank.batch.significance import FEWEST_FOR_FRIEDMAN, fewest_for_wilcoxon
from wekarank.batch.table_parts import (
    best_cells,
    captioned,
    deviation_cell,
    figure_cell,
    holm_text,
    latex_label,
    leader_name,
    mark_cell,
    marks_text,
    measure_text,
    out_of_reach,
    p_cell,
    scheme_name,
    spent_cells,
    spread_over,
    tally_cell,
    tested_cell,
)
from wekarank.cascade.methods import BENCHMARK, METHODS
from wekarank.render.document import (
    ABSENT,
    Block,
    Heading,
    Paragraph,
    Table,
    best_of,
    number,
    rules_between,
    runs_of,
)
from wekarank.support.errors import counted

#: Demšar's rule of thumb for trusting Friedman's chi-square.
_ENOUGH_FOR_CHI_SQUARE = 11
_FOLDS_IN_A_PART = 5
_SPENT = ("Rows", "Attributes", "Reduce", "Train", "Predict")
_SPENT_GROUPS = (("Trained on", 2), ("CPU ms a fold", 3))
#: What the contests that share Holm's correction have in common.
_EACH_BENCHMARK, _EACH_FULL = "each benchmark", "each learner's full data"


def leaderboard(comparison: Comparison, most: int | None = None) -> Table:
    board, datasets = comparison.leaderboard, comparison.ranks.datasets
    tests = _tests_against_best(comparison)
    rows = [
        [
            str(place + 1),
            scheme_name(comparison, column),
            column.method,
            figure_cell(comparison, value),
            figure_cell(comparison, value - board[0].value, signed=True) if place else "",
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
    caption = f"{measure_text(comparison)}, {where}.{left_out(comparison, comparison.level)}"
    contests = [standing.contest for standing in board if standing.contest]
    caption += " Tests are against the best." if tests else ""
    if "t-test" in tests:
        caption += f" The t-test counts wins/ties/losses at {comparison.alpha:g}."
    caption += holm_text(contests, "the best")
    if len(rows) < len(board):
        caption += f" These are the best {len(rows)} of {len(board):,}."
    return Table(
        ["", "Learner", "Method", "Mean", "Gap", "CPU ms", *tests],
        rows,
        caption,
        title=f"Leaderboard{at_level(comparison)}",
        name="leaderboard",
        label=latex_label(comparison, "leaderboard", comparison.level),
        best=best_cells(comparison, rows, [[(at, 3) for at in range(len(rows))]]),
        best_note="The best mean is in bold.",
        advice="CPU ms are for one fold, and higher for what ran while Java warmed up."
        + out_of_reach(comparison, contests),
        asides=[5],
    )


def _tests_against_best(comparison: Comparison) -> dict[str, list[str]]:
    """A column for each test that can be made."""
    contests = [standing.contest for standing in comparison.leaderboard if standing.contest]
    tests = {}
    if any(any(each.significant) for each in contests):
        if len(datasets := comparison.ranks.datasets) == 1:
            tests["t-test p"] = [p_cell(each.pairings[datasets[0]].p_holm) for each in contests]
        else:
            tests["t-test"] = [tested_cell(each) for each in contests]
    if any(each.wilcoxon_p is not None for each in contests):
        tests["Wilcoxon p"] = [p_cell(each.wilcoxon_p_holm) for each in contests]
    return {name: ["", *cells] for name, cells in tests.items()}


def against_benchmark(comparison: Comparison, *, brief: bool) -> Iterator[Block]:
    levels = [comparison.level] if brief and len(comparison.methods) > 2 else comparison.levels
    shown = [each for each in comparison.against_benchmark if each.level in levels]
    for method in comparison.methods:
        if contests := [each for each in shown if each.column.method == method]:
            sides = METHODS[BENCHMARK].title, METHODS[method].title
            table = _summary(comparison, contests, method, *sides, _EACH_BENCHMARK)
            yield from (Heading(table.title), table)
    yield from _why_untested(comparison, shown)


def against_full_data(comparison: Comparison, *, brief: bool) -> Iterator[Block]:
    if contests := comparison.against_full_data:
        yield Heading("Reduced against full data")
        yield _summary(comparison, contests, "reductions", "Full", "Reduced", _EACH_FULL)
        yield from _why_untested(comparison, contests)
        yield costs(comparison) if brief else _reductions(comparison)


def by_data_set(comparison: Comparison, level: int, *, deviations: bool) -> Iterator[Block]:
    """Learners stand side by side, or with more than two methods one below the other."""
    contests = {each.column: each for each in comparison.against_benchmark if each.level == level}
    methods = comparison.methods
    learners = [
        [Contender(each.scheme, method) for method in methods]
        for each in comparison.leaders
        if any(comparison.value(on, each, level) is not None for on in comparison.datasets)
    ]
    if not learners:
        return
    spread = spread_over(comparison, level) if deviations else ""

    def grid(columns: Sequence[Contender]) -> Table:
        headings = {column: METHODS[column.method].title for column in columns}
        marked = [column for column in columns if column.method != BENCHMARK]
        return _grid(comparison, headings, level, contests, marked, deviations=bool(spread))

    names = [scheme_name(comparison, columns[0]) for columns in learners]
    if len(methods) > 2:
        table = _stacked(names, list(map(grid, learners)))
    else:
        table = grid([column for columns in learners for column in columns])
        span = (len(table.columns) - 1) // len(names)
        groups = [("", 1), *((name, span) for name in names)]
        table = replace(table, groups=groups, parts=range(1, len(table.columns), span))
    marks = marks_text(comparison, list(contests.values()), "its benchmark", _EACH_BENCHMARK)
    title = f"{comparison.metric_row.title} by data set{at_level(comparison, level)}"
    yield Heading(title)
    yield replace(
        table,
        caption=captioned(comparison, marks, level, spread, is_measured=deviations),
        title=title,
        name=comparison.metric if level == comparison.level else "",
        label=latex_label(comparison, "", level),
    )


def against_baseline(comparison: Comparison, *, deviations: bool) -> Iterator[Block]:
    if not (contests := comparison.against_baseline):
        return
    base, level = contests[0].base, comparison.level
    spread = spread_over(comparison, level) if deviations else ""
    others = {contest.column: contest for contest in contests}
    headings = {column: leader_name(comparison, column) for column in [base, *others]}
    table = _grid(comparison, headings, level, others, list(others), deviations=bool(spread))
    starts = [at for at, heading in enumerate(table.columns) if heading][2:]
    ps = {at: p_cell(each.wilcoxon_p_holm) for at, each in zip(starts, contests, strict=True)}
    last = ["Wilcoxon p", *(ps.get(at, "") for at in range(1, len(table.columns)))]
    marks = marks_text(comparison, contests, "the first column", "that column")
    marks = marks or holm_text(contests, "the first column")
    title = f"Learners against {comparison.name(base)}{at_level(comparison)}"
    yield Heading(title)
    yield replace(
        table,
        rows=[*table.rows, last] if set(ps.values()) != {ABSENT} else table.rows,
        caption=captioned(comparison, marks, level, spread, is_measured=deviations),
        title=title,
        name="baseline",
        label=latex_label(comparison, "baseline", level),
        parts=starts,
        advice=out_of_reach(comparison, contests).strip(),
    )
    yield from _why_untested(comparison, contests)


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
    names, folds = comparison.results.plan.datasets, range(max(map(len, figures.values())))
    rows = [
        [names[dataset], comparison.name(column)]
        + [figure_cell(comparison, values[at]) if at < len(values) else ABSENT for at in folds]
        for (dataset, column), values in figures.items()
    ]
    rivals = ([(row, 2 + at) for row in run] for run in runs_of(rows) for at in folds)
    yield Table(
        ["Data set", "Method", *(str(at + 1) for at in folds)],
        rows,
        f"{measure_text(comparison)}. The last fold is the nearest to new rows.",
        [("", 2), ("Fold", len(folds))],
        title,
        name="folds",
        label=latex_label(comparison, "folds", level),
        best=best_cells(comparison, rows, rivals),
        best_note="The best in each fold is in bold.",
        parts=range(2, 2 + len(folds), _FOLDS_IN_A_PART),
        rules=rules_between(rows),
    )


def learning(comparison: Comparison, *, plots: bool) -> Iterator[Block]:
    if not (curves := learning_curves(comparison)):
        return
    level, spread = comparison.level, spread_over(comparison, comparison.level)
    learners = list(dict.fromkeys(course.learner for course in curves))
    columns = [(learner, method) for learner in learners for method in comparison.methods]
    found: dict[tuple[int, int], dict[tuple[str, str], list[str]]] = defaultdict(dict)
    for (dataset, learner, method), points in curves.items():
        for point in points:
            deviation = deviation_cell(comparison, dataset, point.column, level)
            cells = [figure_cell(comparison, point.value), deviation]
            found[dataset, round(point.rows)][learner, method] = cells
    width, names = 2 if spread else 1, comparison.results.plan.datasets
    rows = [
        [names[dataset], f"{size:,}"]
        + [cell for column in columns for cell in known.get(column, [ABSENT, ""])[:width]]
        for (dataset, size), known in sorted(found.items())
    ]
    headings = [cell for _, method in columns for cell in [METHODS[method].title, ""][:width]]
    span, title = width * len(comparison.methods), f"Learning curves{at_level(comparison)}"
    rivals = ([(on, at) for at in range(2, len(row), width)] for on, row in enumerate(rows))
    yield Heading(title)
    yield from [learning_plot(comparison, curves)] if plots else []
    yield Table(
        ["Data set", "Rows", *headings],
        rows,
        f"{captioned(comparison, '', level, spread)} Rows are those that trained, as a mean.",
        [("", 2), *((learner, span) for learner in learners)],
        title,
        name="learning",
        label=latex_label(comparison, "learning", level),
        best=best_cells(comparison, rows, rivals),
        parts=range(2, len(rows[0]), span),
        rules=rules_between(rows),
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
        f"all: χ² = {test.statistic:.2f}, p {'' if test.p < 0.0001 else '= '}{p_cell(test.p)}. "
        f"{verdict} at {comparison.alpha:g}. To tell two methods apart, Nemenyi's test needs their "
        f"mean ranks to differ by {test.critical_difference:.2f}."
    )
    is_rough = n_sets < _ENOUGH_FOR_CHI_SQUARE
    text += " With so few data sets, p is only rough." if is_rough else ""
    order = np.argsort(test.mean_ranks, kind="stable")
    rows = [[comparison.name(columns[at]), number(test.mean_ranks[at])] for at in order]
    yield Table(
        ["Method", "Mean rank"],
        rows,
        text + left_out(comparison, comparison.level),
        title=f"{comparison.metric_row.title}{at_level(comparison)}: mean ranks",
        name="ranks",
        label=latex_label(comparison, "ranks", comparison.level),
        best=best_of(rows, [[(at, 1) for at in range(len(rows))]], is_highest=False),
        best_note="The best rank is in bold.",
    )
    if plots:
        yield ranks_plot(comparison)


def without_copies(comparison: Comparison) -> Iterator[Block]:
    """For each data set with copies, how its best pair does on the other rows."""
    figures, rows = comparison.results.figures, []
    shown = ["copied_rows", "test_rows", "accuracy", "accuracy_without_copies"]
    means: dict[int, dict[Contender, list[float]]] = {}
    for (dataset, scheme, method), places in grouped_rows(figures).items():
        runs = places[:, POOLED, 0]
        if len(runs := runs[figures["copied_rows"][runs] > 0]):
            found = [_known_mean(figures[name][runs].tolist()) for name in shown]
            means.setdefault(dataset, {})[Contender(scheme, method)] = found
    for dataset, by_pair in means.items():
        best, (copied, tested, *accuracies) = max(by_pair.items(), key=lambda pair: pair[1][2])
        label = comparison.results.plan.datasets[dataset], comparison.name(best)
        rows.append([*label, *map(number, [100 * copied / tested, *accuracies])])
    if rows:
        yield Heading("Without copies")
        yield Table(
            ["Data set", "Best at top 1", "Copies", "All rows", "The others"],
            rows,
            "Percentages. Copies are the test rows that have an exact copy in training.",
            [("", 3), ("Accuracy, top 1", 2)],
            "Without copies",
            name="copies",
            advice="The metric accuracy_without_copies compares all learners on the others.",
        )


def _known_mean(values: list[float]) -> float:
    return fmean([value for value in values if not math.isnan(value)] or [math.nan])


def costs(comparison: Comparison) -> Block:
    if not (datasets := comparison.shared_by(comparison.columns, 1)):
        return Paragraph("No data set has results for every learner, so times are not compared.")
    rows = [
        [comparison.name(column), *spent_cells(comparison, datasets, column)]
        for column in comparison.columns
    ]
    return Table(
        ["Method", *_SPENT],
        rows,
        f"Means over the {counted(len(datasets), 'data set')} with results for every learner.",
        [("", 1), *_SPENT_GROUPS],
        "Training sizes",
        name="sizes",
        advice="Times are the CPU time of the threads that did the work.",
        asides=range(3, 6),
    )


def _summary(
    comparison: Comparison,
    contests: Sequence[Contest],
    name: str,
    base: str,
    rival: str,
    shared: str,
) -> Table:
    """A row for each contest. ``base`` and ``rival`` name its sides; `holm_text` has ``shared``."""
    row, rows = comparison.metric_row, []
    for contest in contests:
        label = [scheme_name(comparison, contest.column)]
        label += [str(contest.level)] if row.by_level else []
        theirs = fmean(pairing.base for pairing in contest.pairings.values())
        ours = fmean(pairing.value for pairing in contest.pairings.values())
        means = [figure_cell(comparison, theirs), figure_cell(comparison, ours)]
        means.append(figure_cell(comparison, ours - theirs, signed=True))
        tallies = [tally_cell(contest.plain), tested_cell(contest), p_cell(contest.wilcoxon_p_holm)]
        rows.append([*label, str(len(contest.pairings)), *means, *tallies])
    labels = ["Learner", "Top", "Sets"] if row.by_level else ["Learner", "Sets"]
    difference = "Gain" if row.higher_is_better else "Change"
    sets = "that have that level" if row.scores_full_lists else "whose lists leave out a class"
    levels = f" {sets}. Top is the number of classes listed" if row.by_level else ""
    caption = f"{measure_text(comparison)}, as the mean over the data sets{levels}."
    if any(any(contest.significant) for contest in contests):
        caption += f" The t-test is at {comparison.alpha:g}."
    means_at = len(labels), len(labels) + 1
    return Table(
        [*labels, base, rival, difference, "Any margin", "t-test", "Wilcoxon p"],
        rows,
        caption + holm_text(contests, shared),
        [("", len(labels) + 3), ("Wins/ties/losses", 2), ("", 1)],
        f"{rival} against {base.lower()}",
        name=name,
        label=latex_label(comparison, name),
        best=best_cells(
            comparison, rows, ([(on, at) for at in means_at] for on in range(len(rows)))
        ),
        best_note="The better mean is in bold.",
        rules=rules_between(rows),
        advice=out_of_reach(comparison, contests).strip(),
    )


def _reductions(comparison: Comparison) -> Table:
    level = comparison.level
    contests = {each.column: each for each in comparison.against_full_data if each.level == level}
    rows = []
    for dataset in comparison.datasets:
        for column in comparison.leaders:
            if (value := comparison.value(dataset, column, level)) is not None:
                label = comparison.results.plan.datasets[dataset], scheme_name(comparison, column)
                mark = mark_cell(contests.get(column), dataset)
                figure = figure_cell(comparison, value)
                rows.append([*label, figure, mark, *spent_cells(comparison, [dataset], column)])
    methods = " or ".join(dict.fromkeys(column.method for column in comparison.leaders))
    marks = marks_text(comparison, list(contests.values()), "on the full data", _EACH_FULL)
    heading = f"Top {level}" if comparison.metric_row.by_level else "Figure"
    return Table(
        ["Data set", "Learner", heading, "", *_SPENT],
        rows,
        f"The {methods}. {captioned(comparison, marks, level)}",
        [("", 4), *_SPENT_GROUPS],
        "Reductions by data set",
        name="reductions-by-set",
        label=latex_label(comparison, "reductions-by-set", level),
        best=best_cells(comparison, rows, ([(at, 2) for at in run] for run in runs_of(rows))),
        best_note="The best on each data set is in bold.",
        rules=rules_between(rows),
        asides=range(6, 9),
    )


def _why_untested(comparison: Comparison, contests: Sequence[Contest]) -> Iterator[Block]:
    is_whole = all(one.p is not None for each in contests for one in each.pairings.values())
    if not is_whole and not comparison.results.plan.why_untested:
        yield Paragraph(
            "Some pairs have no t-test, and are left out of its tallies: it needs the same number "
            "of folds on both sides, and two folds or runs that both have finished."
        )
    if any(contest.wilcoxon_p is None for contest in contests):
        yield Paragraph(
            "Where p is missing, there are too few data sets for Wilcoxon's test: it takes "
            f"{fewest_for_wilcoxon(comparison.alpha)} to reach {comparison.alpha:g}."
        )


def _grid(
    comparison: Comparison,
    headings: dict[Contender, str],
    level: int,
    contests: dict[Contender, Contest],
    marked: Sequence[Contender],
    *,
    deviations: bool,
) -> Table:
    """Data sets × columns with Weka's marks and tallies. Deviations and marks have own cells."""
    columns = list(headings)

    def row(label: str, cells: Iterable[str], dataset: int | None = None) -> list[str]:
        line = [label]
        for column, cell in zip(columns, cells, strict=True):
            line.append(cell)
            line += [deviation_cell(comparison, dataset, column, level)] if deviations else []
            line += [mark_cell(contests.get(column), dataset)] if column in marked else []
        return line

    rows = []
    for dataset in comparison.datasets:
        cells = [
            figure_cell(comparison, comparison.value(dataset, each, level)) for each in columns
        ]
        if set(cells) != {ABSENT}:
            rows.append(row(comparison.results.plan.datasets[dataset], cells, dataset))
    n_sets = len(rows)
    present = [column for column in columns if comparison.shared_by([column], level)]
    # Means over different data sets could not be compared.
    if len(shared := comparison.shared_by(present, level)) > 1 and present:
        means = {column: comparison.mean(shared, column, level) for column in present}
        label = "Mean" if len(shared) == n_sets else f"Mean of {len(shared):,}"
        rows.append(row(label, [figure_cell(comparison, means.get(column)) for column in columns]))
    header = row("Data set", headings.values())
    figures_at = [at for at, heading in enumerate(header) if heading][1:]
    best = best_cells(
        comparison, rows, ([(on, at) for at in figures_at] for on in range(len(rows)))
    )
    tested = {column: contests[column].significant for column in columns if column in contests}
    if tallies := {column: f"({tally_cell(each)})" for column, each in tested.items() if any(each)}:
        rows.append(row("(v/ /*)", [tallies.get(column, "") for column in columns]))
    return Table(header, rows, best=best, rules=[n_sets])


def _stacked(learners: Sequence[str], grids: Sequence[Table]) -> Table:
    rows: list[list[str]] = []
    best, starts = set(), []
    for learner, grid in zip(learners, grids, strict=True):
        starts.append(len(rows))
        best |= {(len(rows) + row, 1 + column) for row, column in grid.best}
        rows += (["" if at else learner, *row] for at, row in enumerate(grid.rows))
    return Table(["Learner", *grids[0].columns], rows, best=best, rules=starts[1:])
