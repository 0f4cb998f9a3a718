"""The whole job: choose, compute what is missing, judge, and report."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wekarank.bridge import jvm
from wekarank.cascade.learners import choose_learner
from wekarank.replications.result import judged, report_folder
from wekarank.replications.thesis import design, sources
from wekarank.replications.thesis import plots as thesis_plots
from wekarank.replications.thesis.batches import score_sets, score_synthetic
from wekarank.replications.thesis.claims import judge
from wekarank.replications.thesis.report import ThesisReplication
from wekarank.replications.thesis.timing import measure_times
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, either
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress, stages
from wekarank.support.threads import threads_for
from wekarank.support.version import __version__

DEFAULT_SAMPLES, MAX_SAMPLES = 3, 100

_WITH_DATA = ("4.7", *design.PUBLIC_TABLES)
_WITH_LEARNERS = ("4.6", "4.8", *design.PUBLIC_TABLES, "4.16")
#: The tables that each setting changes.
_APPLIES_TO = {
    "data": _WITH_DATA,
    "download": _WITH_DATA,
    "sets": _WITH_DATA,
    "learners": _WITH_LEARNERS,
    "samples": ("4.16",),
}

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
) -> ThesisReplication:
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

    Returns
    -------
    ThesisReplication
        The ``claims`` with their verdicts, and the figures.

    Raises
    ------
    InputError
        If a name is unknown, a setting would do nothing, or the report would replace a file that
        wekarank did not write.
    RunError
        If a cross-validation fails. The others are kept.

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
        given = either("read_options", "-c and the other reading options")
        raise InputError(f"{given} apply only to files given with {design.setting('data')}.")
    threads_for(jobs)
    learners = design.chosen_names("learner", learners, list(design.LEARNERS))
    samples = DEFAULT_SAMPLES if samples is None else samples
    samples = whole_number(design.setting("samples"), samples, 1, MAX_SAMPLES)
    chosen = _tables_covering(learners, chosen, are_named=bool(tables))
    found = {}
    if set(chosen) & set(_WITH_DATA):
        found = sources.public_sources(Path(output), files, download, sets, **(read_options or {}))
    plots = [f"{name}.png" for table, name in thesis_plots.NAMES.items() if table in chosen]
    with report_folder(ThesisReplication, output, plots, files) as folder:
        result = replace(_quick_parts(chosen, learners), sources=found)
        result = judged(_measured(result, folder, samples, jobs, progress), judge)
        result.save(folder)
    return result


def _refuse_idle_settings(tables: Sequence[str], given: Sequence[object]) -> None:
    for (name, changed), is_given in zip(_APPLIES_TO.items(), given, strict=True):
        if is_given and not set(tables) & set(changed):
            raise InputError(
                f"{design.setting(name)} would do nothing for the tables named. Leave it out, or "
                f"add one of {', '.join(changed)}."
            )


def _tables_covering(
    learners: Sequence[str], tables: Sequence[str], *, are_named: bool
) -> tuple[str, ...]:
    """A table that has none of the learners is left out, or refused if the caller named it."""
    empty = [table for table in tables if not design.learners_of(table, learners)]
    if empty and are_named:
        raise InputError(
            f"Table {empty[0]} covers only {', '.join(design.TABLE_LEARNERS[empty[0]])}. "
            f"Add one of them to {design.setting('learners')}, or leave the table out."
        )
    return tuple(table for table in tables if table not in empty)


def _quick_parts(tables: tuple[str, ...], learners: Sequence[str]) -> ThesisReplication:
    """Java starts only if a table needs it."""
    lines, versions = {}, {"wekarank": __version__}
    if set(tables) & set(_WITH_LEARNERS):
        lines = {name: choose_learner(design.LEARNERS[name]).command for name in learners}
        versions |= jvm.versions()
    return ThesisReplication(
        tables,
        design.published_figures(),
        learners=lines,
        examples={t: cells for t, cells in design.worked_examples().items() if t in tables},
        clouds=sources.clouds() if set(tables) & {"4.15", *thesis_plots.FIGURES} else {},
        versions=versions,
    )


def _measured(
    result: ThesisReplication, folder: Path, samples: int, jobs: int | None, progress: Progress
) -> ThesisReplication:
    """With the slow parts, which are kept in ``folder``."""
    learners = {table: design.learners_of(table, result.learners) for table in result.tables}
    timed, synthetic = learners.get("4.8", []), learners.get("4.16", [])
    public = list(result.learners) if set(result.tables) & set(design.PUBLIC_TABLES) else []
    sets = {name: source.data for name, source in result.sources.items()}
    rows = sum(data.n_rows for data in sets.values())
    # Rough costs, which only pace the progress bar.
    costs = 25 * len(timed), len(public) * rows / 400, 40 * len(synthetic) * samples
    bars = stages(progress, *costs)
    if timed:
        lines = {name: result.learners[name] for name in timed}
        data = sources.bundled(design.TIMED_SET)
        times = measure_times(lines, data, result.versions, folder / "times.json", bars[0])
        result = replace(result, times=times)
    if public:
        result = replace(result, public=score_sets(sets, public, folder / "public", jobs, bars[1]))
    if synthetic:
        by_kind = score_synthetic(samples, synthetic, folder / "synthetic", jobs, bars[2])
        result = replace(result, synthetic=by_kind)
    return result
