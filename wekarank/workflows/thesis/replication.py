"""The whole job: choose, compute what is missing, judge, and report."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wekarank.bridge import jvm
from wekarank.models.learners import choose_learner
from wekarank.reports.output import write_report
from wekarank.reports.thesis import thesis_report
from wekarank.reports.thesis_results import Replication
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike, check_output, output_folder
from wekarank.support.progress import Progress, no_progress
from wekarank.support.threads import thread_count
from wekarank.support.version import __version__
from wekarank.workflows.thesis import design, sources
from wekarank.workflows.thesis.batches import score_sets, score_synthetic
from wekarank.workflows.thesis.claims import judge
from wekarank.workflows.thesis.examples import worked_examples
from wekarank.workflows.thesis.timing import measure_times

DEFAULT_SAMPLES, MAX_SAMPLES = 3, 100

_WITH_DATA = ("4.7", *design.PUBLIC_TABLES)
_WITH_LEARNERS = ("4.6", "4.8", *design.PUBLIC_TABLES, "4.16")
#: The tables that each setting changes.
_APPLIES_TO = {
    "--data": _WITH_DATA,
    "--download": _WITH_DATA,
    "--sets": _WITH_DATA,
    "--learners": _WITH_LEARNERS,
    "--samples": ("4.16",),
}
_OUTPUTS = ("report.txt", "report.tex", "report.html", "times.json")

Names = Iterable[str] | str | None


def replicate_thesis(
    output: PathLike,
    tables: Names = None,
    *,
    data: Iterable[PathLike] | PathLike = (),
    read_options: Mapping[str, Any] | None = None,
    download: bool = False,
    sets: Names = None,
    learners: Names = None,
    samples: int | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Replication:
    """Rebuild chapter 4 of Marques (2015), judge its claims, and write the report.

    Parameters
    ----------
    output
        The folder for the report and the results. What it already holds is not computed again.
    tables
        Such as ``"4.9"``, ``"4.9-4.14"`` or ``"fig4.3"``; all by default.
    data
        Files that replace the set of their name, or add one. A folder gives those of its files
        that are named after the thesis's sets.
    read_options
        Keyword arguments of `read`, for the files in ``data``.
    download
        Whether to add a sample of Covertype, fetched by scikit-learn.
    sets, learners
        Run only these, such as ``"iris,glass"`` and ``["J48", "IBk5"]``.
    samples
        How often to draw each simulated set of Table 4.16; 3 by default.
    jobs
        The number of threads; all cores by default. Table 4.8 always uses one.
    progress
        Called with the work done and the total.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     replicate_thesis(folder, "4.1-4.5").claims[0].evidence
    '39 of 39 figures agree to the printed digit.'
    """
    files = [data] if isinstance(data, str | os.PathLike) else list(data)
    sets, learners = design.listed("sets", sets), design.listed("learners", learners)
    chosen = design.chosen_tables(tables)
    _refuse_idle_settings(chosen, [files, download, sets, learners, samples is not None])
    if read_options and not files:
        raise InputError("-c and the other reading options apply only to files given with --data.")
    thread_count(jobs)
    plan = _Plan(
        chosen,
        design.chosen_names("learner", learners, list(design.LEARNERS)),
        whole_number("samples", DEFAULT_SAMPLES if samples is None else samples, 1, MAX_SAMPLES),
        jobs,
    )
    if tables:
        plan.check_learners()
    result = Replication(plan.feasible_tables, design.published_figures())
    if plan.wants(*_WITH_DATA):
        found = sources.public_sources(Path(output), files, download, sets, **(read_options or {}))
        result = replace(result, sources=found)
    folder = output_folder(output)
    for name in _OUTPUTS:
        check_output(folder / name, files)

    result = plan.measure(plan.prepare(result), folder, progress)
    result = replace(result, claims=judge(result))
    write_report(thesis_report(result), folder)
    return result


def _refuse_idle_settings(tables: Sequence[str], given: Sequence[object]) -> None:
    for (flag, changed), is_given in zip(_APPLIES_TO.items(), given, strict=True):
        if is_given and not set(tables) & set(changed):
            raise InputError(
                f"{flag} would do nothing for the tables named. Leave it out, or add one of "
                f"{', '.join(changed)}."
            )


@dataclass(frozen=True)
class _Plan:
    tables: tuple[str, ...]
    learners: Sequence[str]
    samples: int
    jobs: int | None

    def wants(self, *tables: str) -> bool:
        return bool(set(tables) & set(self.tables))

    def learners_of(self, table: str) -> list[str]:
        if not self.wants(table):
            return []
        return [name for name in design.TABLE_LEARNERS[table] if name in self.learners]

    @property
    def feasible_tables(self) -> tuple[str, ...]:
        """Without those that use none of the chosen learners."""
        limited = design.TABLE_LEARNERS
        return tuple(each for each in self.tables if each not in limited or self.learners_of(each))

    def check_learners(self) -> None:
        if table := min(set(self.tables) - set(self.feasible_tables), default=None):
            raise InputError(
                f"Table {table} covers only {', '.join(design.TABLE_LEARNERS[table])}. "
                "Add one of them to --learners, or leave the table out."
            )

    def prepare(self, result: Replication) -> Replication:
        """The quick parts. Java starts only if a table needs it."""
        examples = {table: cells for table, cells in worked_examples().items() if self.wants(table)}
        result = replace(result, examples=examples, versions={"wekarank": __version__})
        if self.wants("4.15", *design.FIGURES):
            result = replace(result, clouds=sources.clouds())
        if self.wants(*_WITH_LEARNERS):
            lines = {name: choose_learner(design.LEARNERS[name]).command for name in self.learners}
            result = replace(result, learners=lines, versions={**result.versions, **jvm.versions()})
        return result

    def measure(self, result: Replication, folder: Path, progress: Progress) -> Replication:
        timed, synthetic = self.learners_of("4.8"), self.learners_of("4.16")
        public = self.learners if self.wants(*design.PUBLIC_TABLES) else []
        rows = sum(source.data.n_rows for source in result.sources.values())
        # Rough costs, which only pace the progress bar.
        costs = 25 * len(timed), len(public) * rows / 400, 40 * len(synthetic) * self.samples
        stages = _stages(progress, costs)
        if timed:
            lines = {name: result.learners[name] for name in timed}
            data = sources.bundled(design.TIMED_SET)
            times = measure_times(lines, data, result.versions, folder / "times.json", stages[0])
            result = replace(result, times=times)
        if public:
            sets = {name: source.data for name, source in result.sources.items()}
            scores = score_sets(sets, public, folder / "public", self.jobs, stages[1])
            result = replace(result, public=scores)
        if synthetic:
            stem = folder / "synthetic"
            by_kind = score_synthetic(self.samples, synthetic, stem, self.jobs, stages[2])
            result = replace(result, synthetic=by_kind)
        return result


def _stages(progress: Progress, costs: Sequence[float]) -> list[Progress]:
    def stage(index: int) -> Progress:
        start, whole = sum(costs[:index]), sum(costs)
        return lambda done, total: progress(start + costs[index] * done / (total or 1), whole)

    return [stage(index) for index in range(len(costs))]
