"""A batch as a report: what was run, what failed, and how the schemes compare."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from wekarank.batch import sections
from wekarank.batch.comparison import Comparison, at_level, left_out
from wekarank.batch.contests import Contender
from wekarank.batch.data_sets import BUNDLED, IN_MEMORY
from wekarank.batch.plots import curves_plot, sweeps_plot
from wekarank.batch.results import BatchResults
from wekarank.cascade.methods import METHODS
from wekarank.cascade.sklearn_lines import is_sklearn_line
from wekarank.data.bundled import bundled_names
from wekarank.metrics.catalogue import METRICS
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
from wekarank.render.paper import paper_table
from wekarank.support.errors import argument, counted, some_of, warn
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
        blocks += sections.learning(comparison, plots=plots)
        blocks += sections.against_benchmark(comparison, brief=brief)
        if plots and comparison.metric_row.by_level:
            blocks.append(curves_plot(comparison, by_fold=False))
        in_full = [] if brief else comparison.levels[:_LEVELS_IN_FULL]
        for level in sorted({comparison.level, *in_full}):
            blocks += sections.by_data_set(comparison, level, deviations=deviations)
        blocks += sections.without_copies(comparison)
        blocks += sections.by_fold(comparison, plots=plots)
        blocks += sections.against_full_data(comparison, brief=brief)
        blocks += sections.against_baseline(comparison, deviations=deviations)
    if comparison.against_baseline or (comparison.columns and not brief):
        blocks += sections.ranks(comparison, plots=plots)
    if comparison.columns and not brief:
        blocks += [Heading("Sizes and times"), sections.costs(comparison)]
    if not brief:
        commands = {scheme.learner: scheme.command for scheme in results.plan.schemes}
        blocks += [Heading("Learners"), Facts(list(commands.items()))]
        blocks += [Heading("Data sets"), _data_sets(results)]
    return Report("Batch results", blocks)


def batch_table(comparison: Comparison, name: str, form: str) -> str:
    hint = ""
    if name in list(METRICS) and name != comparison.metric:
        hint = f" The table by data set is named after the metric: use {argument('metric', name)}."
    text = paper_table(batch_report(comparison, deviations=True), name, form, hint)
    # The report says this above its tables, and a table alone would not show it.
    for block in [*_outdated(comparison.results), *_gaps(comparison.results, brief=True)]:
        if isinstance(block, Paragraph):
            warn(block.text)
    return text


def notebook_report(comparison: Comparison) -> Report:
    results = comparison.results
    blocks = [_settings(results), *_caveats(comparison), *_gaps(results, brief=True)]
    if comparison.leaderboard:
        table = sections.leaderboard(comparison, _PAIRS_IN_A_NOTEBOOK)
        blocks += [Heading(table.title), table]
    return Report("", blocks)


def dry_run_report(results: BatchResults) -> Report:
    plan = results.plan
    counts: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for record in results.records:
        counts[record.unit.dataset, record.unit.scheme][record.status] += 1
    states = {"missing": "To do", "reused": "Stored", "failed": "Would fail"}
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
    reduces = any(scheme.reduce for scheme in plan.schemes)
    is_deep = any(METHODS[entry.method].is_deep for entry in plan.entries)
    mode = f"{modes}, " if is_deep else ""
    pairs = [
        ("Batch", f"{counted(len(plan.datasets), 'data set')} × {learners}"),
        ("Filters", "; ".join(plan.filters)),
        ("Reductions", "; ".join(reductions) if reduces else ""),
        ("Test mode", f"{split}, {seeds}" if reduces or plan.split_kind.is_random else split),
        ("Cascade" if is_deep else "Lists", f"k = {lengths}, {mode}{plan.protocol} protocol"),
        ("Versions", "wekarank {wekarank}, Weka {weka}, Java {java}".format(**versions)),
    ]
    return Facts([(name, text) for name, text in pairs if text])


def _outdated(results: BatchResults) -> Iterator[Block]:
    if outdated := results.outdated:
        names = some_of(list(dict.fromkeys(each["dataset"] for each in outdated)), 6)
        yield Paragraph(
            f"An older wekarank stored {counted(len(outdated), 'result')} on {names} with too few "
            "counts to be sure of today's definitions, such as that rows count by their weights, "
            "and that a fold's macro averages leave out the classes that it lacks. Running the "
            "same batch again computes only those that may differ."
        )


def _caveats(comparison: Comparison) -> Iterator[Block]:
    title = comparison.metric_row.title
    yield from _outdated(comparison.results)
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
    if comparison.metric_row.averages_folds:
        yield Paragraph(f"{title} is the mean of the folds' figures, as in Weka's Experimenter.")
    if why := comparison.results.plan.why_untested:
        yield Paragraph(why)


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
    yield Heading(f"Leaderboard{at_level(comparison)}")
    if not (board := comparison.leaderboard):
        text = "No data set is left with results for every pair, so none can be called the best."
        yield Paragraph(text + left_out(comparison, comparison.level))
        return
    yield sections.leaderboard(comparison)
    doubt = (
        f"The best of {len(board):,} was chosen on these same folds, so its figure is optimistic: "
        "confirm it on other rows. "
    )
    yield Paragraph(f"{doubt if len(board) > 1 else ''}To train it:")
    yield Verbatim(one_line(_training(comparison.results, board[0].column)))


def _training(results: BatchResults, column: Contender) -> str:
    plan, scheme = results.plan, results.plan.schemes[column.scheme]
    k = min(scheme.k, max(facts.classes for facts in results.data.values()))
    if not (scheme.is_weka or is_sklearn_line(scheme.text)):
        reduce = f", reduce={scheme.reduce!r}" if scheme.reduce else ""
        return f"CascadeRanker({scheme.text}, k={k}, method={column.method!r}{reduce}).fit(X, y)"
    words = ["wekarank", "train", "-t", _only_file(results) or "DATA", "-W", scheme.text]
    filters = plan.filters if scheme.filters is None else scheme.filters
    words += [word for line in filters for word in ("-F", line)]
    words += ["--method", column.method, "-k", str(k), *plan.read_flags]
    words += [] if plan.split_column is None else ["--ignore", str(plan.split_column)]
    words += ["--reduce", scheme.reduce] if scheme.reduce else []
    return shlex.join([*words, "-d", "best.model"])


def _only_file(results: BatchResults) -> str | None:
    name, *others = results.plan.datasets
    if others or (origin := results.data[0].file) == IN_MEMORY:
        return None
    return origin if origin != BUNDLED else name if name in bundled_names() else None


def _data_sets(results: BatchResults) -> Table:
    has_tests = any(facts.test_file for facts in results.data.values())
    columns = ["Data set", "Rows", "Attributes", "Classes", "File"]
    columns += ["Test rows", "Test file"] if has_tests else []
    rows = []
    for at, name in enumerate(results.plan.datasets):
        if (facts := results.data.get(at)) is None:
            rows.append([name, *[ABSENT] * (len(columns) - 1)])
        else:
            sizes = (f"{size:,}" for size in (facts.rows, facts.attributes, facts.classes))
            tested = [f"{facts.test_rows:,}", facts.test_file] if facts.test_file else []
            rows.append([name, *sizes, facts.file, *tested])
    return Table(
        columns,
        rows,
        "The class is not counted among the attributes.",
        title="Data sets",
        name="datasets",
        asides=[4, 6],
    )
