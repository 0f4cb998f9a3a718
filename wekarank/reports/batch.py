"""A batch as a report: what was run, what failed, and how the schemes compare."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from wekarank.experiments.batch.comparison import Comparison
from wekarank.experiments.batch.plan import Plan
from wekarank.experiments.batch.results import BatchResults
from wekarank.reports import batch_tables as tables
from wekarank.reports.batch_plots import curves_plot, ranks_plot
from wekarank.reports.document import ABSENT, Block, Facts, Heading, Paragraph, Report, Table
from wekarank.support.errors import counted

#: Deeper levels are in the summary, and get a table by data set only when asked for.
_LEVELS_IN_FULL = 5


def batch_report(comparison: Comparison, *, plots: bool = False, brief: bool = False) -> Report:
    """``brief`` keeps to one level and leaves out the lists of failures, learners and files."""
    results = comparison.results
    blocks: list[Block] = [_settings(results), *_gaps(results, brief=brief)]
    if comparison.columns:
        blocks += _against_benchmark(comparison, plots=plots, brief=brief)
        blocks += _against_full_data(comparison, brief=brief)
        blocks += _between_learners(comparison)
    if comparison.against_baseline or (comparison.columns and not brief):
        blocks += _ranks(comparison, plots=plots)
    if comparison.columns and not brief:
        blocks += [Heading("Sizes and times"), *tables.costs(comparison)]
    if not brief:
        blocks += [Heading("Learners"), _commands(results.plan)]
        blocks += [Heading("Data sets"), _data_sets(results)]
    return Report("Batch results", blocks)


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
    folds = each(f"{scheme.folds}-fold" for scheme in plan.schemes)
    pairs = [
        ("Batch", f"{counted(len(plan.datasets), 'data set')} × {learners}"),
        ("Reductions", "; ".join(reductions)),
        ("Test mode", f"{folds} stratified cross-validation, {seeds}"),
        ("Cascade", f"k = {lengths}, {modes}, {plan.protocol} protocol"),
        ("Versions", "wekarank {wekarank}, Weka {weka}, Java {java}".format(**versions)),
    ]
    return Facts([pair for pair in pairs if pair != ("Reductions", "none")])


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


def _against_benchmark(comparison: Comparison, *, plots: bool, brief: bool) -> list[Block]:
    blocks: list[Block] = []
    if contests := comparison.against_benchmark:
        blocks.append(Heading("Cascade against benchmark"))
        blocks += tables.summary(comparison, contests, ("Benchmark", "Cascade"))
    if plots:
        blocks.append(curves_plot(comparison))
    shown = {comparison.level, *([] if brief else comparison.levels[:_LEVELS_IN_FULL])}
    for level in sorted(shown):
        blocks.append(Heading(f"{tables.metric_title(comparison)} by data set, top {level}"))
        blocks += tables.by_data_set(comparison, level)
    return blocks


def _against_full_data(comparison: Comparison, *, brief: bool) -> list[Block]:
    if not (contests := comparison.against_full_data):
        return []
    return [
        Heading("Reduced against full data"),
        *tables.summary(comparison, contests, ("Full", "Reduced")),
        *(tables.costs(comparison) if brief else [tables.reductions(comparison)]),
    ]


def _between_learners(comparison: Comparison) -> list[Block]:
    if not (contests := comparison.against_baseline):
        return []
    return [
        Heading(f"Learners against {comparison.name(contests[0].base)}, top {comparison.level}"),
        *tables.against_baseline(comparison),
    ]


def _ranks(comparison: Comparison, *, plots: bool) -> list[Block]:
    blocks: list[Block] = [
        Heading(f"Ranks across data sets, top {comparison.level}"),
        *tables.ranks(comparison),
    ]
    if plots and comparison.ranks.test is not None:
        blocks.append(ranks_plot(comparison))
    return blocks


def _commands(plan: Plan) -> Facts:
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
    )
