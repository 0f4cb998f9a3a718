"""A batch as a report: what was run, what failed, and how the schemes compare."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from wekarank.batch import tables
from wekarank.batch.comparison import Comparison, Contender
from wekarank.batch.data_sets import BUNDLED, IN_MEMORY
from wekarank.batch.plan import NO_REDUCTION, BatchPlan
from wekarank.batch.plots import curves_plot, folds_plot, ranks_plot, sweeps_plot
from wekarank.batch.results import BatchResults
from wekarank.cascade.methods import BENCHMARK, METHODS
from wekarank.data.bundled import bundled_names
from wekarank.render.document import (
    ABSENT,
    Block,
    Facts,
    Heading,
    Paragraph,
    Report,
    Table,
    Verbatim,
    one_line,
)
from wekarank.support.errors import argument, counted
from wekarank.support.run import spelled

#: Deeper levels are in the summary, and get a table by data set only when asked for.
_LEVELS_IN_FULL = 5
_PAIRS_IN_A_NOTEBOOK = 30


def batch_report(
    comparison: Comparison, *, plots: bool = False, brief: bool = False, deviations: bool = False
) -> Report:
    """``brief`` keeps to one level and leaves out the lists of failures, learners and files."""
    results = comparison.results
    blocks: list[Block] = [_settings(results), *_caveats(comparison), *_gaps(results, brief=brief)]
    if comparison.columns:
        blocks += _leaderboard(comparison)
        blocks += sweeps_plot(comparison) if plots else []
        blocks += _against_benchmark(comparison, brief=brief)
        blocks += [curves_plot(comparison)] if plots and comparison.metric_row.by_level else []
        blocks += _by_data_set(comparison, brief=brief, deviations=deviations)
        blocks += _fold_by_fold(comparison, plots=plots)
        blocks += _against_full_data(comparison, brief=brief)
        blocks += _between_learners(comparison, deviations=deviations)
    if comparison.against_baseline or (comparison.columns and not brief):
        blocks += _ranks(comparison, plots=plots)
    if comparison.columns and not brief:
        blocks += [Heading("Sizes and times"), *tables.costs(comparison)]
    if not brief:
        blocks += [Heading("Learners"), _commands(results.plan)]
        blocks += [Heading("Data sets"), _data_sets(results)]
    return Report("Batch results", blocks)


def notebook_results(results: BatchResults) -> Report:
    return notebook_comparison(Comparison(results))


def notebook_comparison(comparison: Comparison) -> Report:
    results = comparison.results
    blocks = [_settings(results), *_caveats(comparison), *_gaps(results, brief=True)]
    if comparison.leaderboard:
        table = tables.leaderboard(comparison, _PAIRS_IN_A_NOTEBOOK)
        blocks += [Heading(table.title), table]
    return Report("", blocks)


def dry_run_report(results: BatchResults) -> Report:
    plan = results.plan
    counts: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for record in results.records:
        counts[record.unit.dataset, record.unit.scheme][record.status] += 1
    states = {"missing": "To do", "reused": "Stored", "failed": "Unreadable"}
    rows = [
        [plan.datasets[dataset], plan.schemes[scheme].name, *(str(count[name]) for name in states)]
        for (dataset, scheme), count in counts.items()
    ]
    totals = [f"{results.counts[name]:,}" for name in states]
    table = Table(
        ["Data set", "Learner", *states.values()],
        [*rows, ["All", "", *totals]],
        "Cross-validations, one for each run. Nothing was computed or written.",
    )
    return Report("Dry run", [_settings(results), table])


def failure_lines(results: BatchResults) -> list[tuple[str, str]]:
    """Each cause once for its data set: where it struck, and what it was."""
    plan = results.plan
    struck: dict[tuple[int, str], list[int]] = defaultdict(list)
    for record in results.records:
        if record.cause is not None:
            struck[record.unit.dataset, record.cause].append(record.unit.scheme)
    lines = []
    for (dataset, cause), schemes in struck.items():
        names = [plan.schemes[scheme].name for scheme in dict.fromkeys(schemes)]
        who = "every learner" if len(names) == len(plan.schemes) > 1 else ", ".join(names)
        if len(schemes) < len(names) * plan.runs:
            who += f", in {counted(len(schemes), 'run')}"
        lines.append((f"{plan.datasets[dataset]}, {who}", cause))
    return lines


def _settings(results: BatchResults) -> Facts:
    plan, versions = results.plan, results.versions

    def each(values: Iterable[object]) -> str:
        return " or ".join(dict.fromkeys(map(str, values)))

    seeds = f"seed {plan.seed}"
    if plan.runs > 1:
        seeds = f"{plan.runs:,} runs with seeds {plan.seed} to {plan.seed_of(plan.runs)}"
    learners = counted(len({scheme.learner for scheme in plan.schemes}), "learner")
    reductions = dict.fromkeys(scheme.reduction for scheme in plan.schemes)
    lengths, modes = each(s.k_text for s in plan.schemes), each(s.mode for s in plan.schemes)
    splits = (plan.splitting(scheme.folds).describe_split() for scheme in plan.schemes)
    split = each(text.removesuffix(f", seed {plan.seed}") for text in splits)
    reduces = list(reductions) != [NO_REDUCTION]
    pairs = [
        ("Batch", f"{counted(len(plan.datasets), 'data set')} × {learners}"),
        ("Filters", "; ".join(plan.filters)),
        ("Reductions", "; ".join(reductions) if reduces else ""),
        ("Test mode", f"{split}, {seeds}" if reduces or plan.split_kind.is_random else split),
        ("Cascade", f"k = {lengths}, {modes}, {plan.protocol} protocol"),
        ("Versions", "wekarank {wekarank}, Weka {weka}, Java {java}".format(**versions)),
    ]
    return Facts([(name, text) for name, text in pairs if text])


def _caveats(comparison: Comparison) -> Iterator[Block]:
    title = comparison.metric_row.title
    if comparison.lacking:
        yield Paragraph(
            f"{title} is absent from {counted(comparison.lacking, 'result')}, stored before "
            "wekarank had it. To compute it, run the batch again with "
            f"{spelled(argument('all_metrics', True))}."
        )
    if comparison.undefined:
        yield Paragraph(
            f"{title} is undefined in {counted(comparison.undefined, 'result')}, as where Weka "
            "prints a question mark. The tables leave those out."
        )
    if not comparison.metric_row.by_level and comparison.columns:
        yield Paragraph(
            f"{title} scores a method's first model, so methods that share one are shown once."
        )
    if not comparison.results.plan.split_kind.is_random:
        yield Paragraph("These folds are not drawn at random, so there are no t-tests over them.")


def _gaps(results: BatchResults, *, brief: bool) -> list[Block]:
    counts = results.counts
    gaps = [f"{counts['failed']:,} failed"] if counts["failed"] else []
    gaps += [f"{counts['missing']:,} did not run yet"] if counts["missing"] else []
    if not gaps:
        return []
    summary = Paragraph(
        f"Of {counted(len(results.records), 'cross-validation')}, {' and '.join(gaps)}. The tables "
        "rest on those that finished. Running the same batch again does only the others."
    )
    if brief or not counts["failed"]:
        return [summary]
    causes = (Paragraph(f"{where}: {cause}") for where, cause in failure_lines(results))
    return [Heading("Failures"), summary, *causes]


def _leaderboard(comparison: Comparison) -> Iterator[Block]:
    yield Heading(f"Leaderboard{tables.at_level(comparison)}")
    if not (board := comparison.leaderboard):
        yield Paragraph("No data set has results for every pair, so none can be called the best.")
        return
    yield tables.leaderboard(comparison)
    doubt = (
        f"The best of {len(board):,} was chosen on these same folds, so its figure is optimistic: "
        "confirm it on other rows. "
    )
    yield Paragraph(f"{doubt if len(board) > 1 else ''}To train it:")
    yield Verbatim(one_line(_training(comparison.results, board[0].column)))


def _training(results: BatchResults, column: Contender) -> str:
    plan, scheme = results.plan, results.plan.schemes[column.scheme]
    k = min(scheme.k, max(facts.classes for facts in results.data.values()))
    reduction = None if scheme.reduction == NO_REDUCTION else scheme.reduction
    if not scheme.is_weka:
        reduce = f", reduce={reduction!r}" if reduction else ""
        return f"CascadeRanker({scheme.text}, k={k}, method={column.method!r}{reduce}).fit(X, y)"
    words = ["wekarank", "train", "-t", _only_file(results) or "DATA", "-W", scheme.text]
    words += [word for line in plan.filters for word in ("-F", line)]
    words += ["--method", column.method, "-k", str(k), *plan.read_flags]
    words += [] if plan.split_column is None else ["--ignore", str(plan.split_column)]
    words += ["--reduce", reduction] if reduction else []
    return shlex.join([*words, "-d", "best.model"])


def _only_file(results: BatchResults) -> str | None:
    name, *others = results.plan.datasets
    if others or (origin := results.data[0].file) == IN_MEMORY:
        return None
    return origin if origin != BUNDLED else name if name in bundled_names() else None


def _against_benchmark(comparison: Comparison, *, brief: bool) -> Iterator[Block]:
    levels = [comparison.level] if brief and len(comparison.methods) > 2 else comparison.levels
    shown = [each for each in comparison.against_benchmark if each.level in levels]
    for method in comparison.methods:
        if contests := [each for each in shown if each.column.method == method]:
            sides = METHODS[BENCHMARK].title, METHODS[method].title
            table = tables.summary(comparison, contests, sides)
            yield from (Heading(table.title), table)
    yield from tables.why_untested(comparison, shown)


def _by_data_set(comparison: Comparison, *, brief: bool, deviations: bool) -> Iterator[Block]:
    shown = {comparison.level, *([] if brief else comparison.levels[:_LEVELS_IN_FULL])}
    for level in sorted(shown):
        if parts := list(tables.by_data_set(comparison, level, deviations=deviations)):
            yield Heading(parts[0].title)
            yield from parts


def _fold_by_fold(comparison: Comparison, *, plots: bool) -> Iterator[Block]:
    if comparison.results.plan.split_kind.is_ordered:
        parts = list(tables.by_fold(comparison))
        yield Heading(parts[0].title)
        yield from [folds_plot(comparison)] if plots else []
        yield from parts


def _against_full_data(comparison: Comparison, *, brief: bool) -> Iterator[Block]:
    if contests := comparison.against_full_data:
        yield Heading("Reduced against full data")
        yield tables.summary(comparison, contests, ("Full", "Reduced"))
        yield from tables.why_untested(comparison, contests)
        yield from tables.costs(comparison) if brief else [tables.reductions(comparison)]


def _between_learners(comparison: Comparison, *, deviations: bool) -> Iterator[Block]:
    if contests := comparison.against_baseline:
        parts = list(tables.against_baseline(comparison, deviations=deviations))
        yield from [Heading(parts[0].title), *parts, *tables.why_untested(comparison, contests)]


def _ranks(comparison: Comparison, *, plots: bool) -> Iterator[Block]:
    yield Heading(f"Ranks across data sets{tables.at_level(comparison)}")
    yield from tables.ranks(comparison)
    if plots and comparison.ranks.test is not None:
        yield ranks_plot(comparison)


def _commands(plan: BatchPlan) -> Facts:
    return Facts(list({scheme.learner: scheme.command for scheme in plan.schemes}.items()))


def _data_sets(results: BatchResults) -> Table:
    rows = []
    for at, name in enumerate(results.plan.datasets):
        if (facts := results.data.get(at)) is None:
            rows.append([name, *[ABSENT] * 4])
        else:
            sizes = (f"{size:,}" for size in (facts.rows, facts.attributes, facts.classes))
            rows.append([name, *sizes, facts.file])
    return Table(
        ["Data set", "Rows", "Attributes", "Classes", "File"],
        rows,
        "The class is not counted among the attributes.",
        title="Data sets",
    )
