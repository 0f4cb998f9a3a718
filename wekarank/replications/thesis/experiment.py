"""The whole job: choose, compute what is missing, judge, and report."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from wekarank.bridge import jvm
from wekarank.cascade.learner import choose_learner
from wekarank.replications.replication import report_folder
from wekarank.replications.thesis import data_sets, design, plots
from wekarank.replications.thesis.design import Names
from wekarank.replications.thesis.report import ThesisReplication
from wekarank.replications.thesis.scores import score_sets, score_synthetic
from wekarank.replications.thesis.timing import measure_times, rough_seconds
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, either
from wekarank.support.files import PathLike, output_folder
from wekarank.support.run import Progress, running, stage
from wekarank.support.version import __version__

DEFAULT_SAMPLES, MAX_SAMPLES = 3, 100

_WITH_DATA = ("4.7", *design.PUBLIC_TABLES)
_WITH_LEARNERS = ("4.6", "4.8", *design.PUBLIC_TABLES, "4.16")
#: Other commands' flag for ``learners`` is -W.
_LEARNERS = either("learners", "--learners")


@running()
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
    write: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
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
    write
        Whether to write the report. The measurements are kept either way.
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
    ...     replicate_thesis(folder, "4.1-4.5").claims[0].ours
    '39 of 39 figures agree to the printed digit.'
    """
    files = [data] if isinstance(data, str | os.PathLike) else list(data)
    sets, learners = design.listed("sets", sets), design.listed("learners", learners)
    chosen = design.chosen_tables(tables)
    for name, is_given, changed in (
        (argument("data"), files, _WITH_DATA),
        (argument("download"), download, _WITH_DATA),
        (argument("sets"), sets, _WITH_DATA),
        (_LEARNERS, learners, _WITH_LEARNERS),
        (argument("samples"), samples is not None, ("4.16",)),
    ):
        # One table may be asked for with the settings of the whole run that made it.
        if is_given and write and not set(chosen) & set(changed):
            raise InputError(
                f"{name} would do nothing for the tables named. Leave it out, or add one of "
                f"{', '.join(changed)}."
            )
    if read_options and not files:
        given = either("read_options", "-c and the other reading options")
        raise InputError(f"{given} apply only to files given with {argument('data')}.")
    learners = design.chosen_names("learner", learners, list(design.LEARNERS))
    samples = DEFAULT_SAMPLES if samples is None else samples
    samples = whole_number(argument("samples"), samples, 1, MAX_SAMPLES)
    chosen = _tables_covering(learners, chosen, are_named=bool(tables))
    pictures = [f"{name}.png" for table, name in plots.NAMES.items() if table in chosen]
    with running(jobs, progress):
        found = {}
        if set(chosen) & set(_WITH_DATA):
            found = data_sets.public_sets(Path(output), files, download, sets, read_options or {})
        if not write:
            return _measure(chosen, learners, found, samples, output_folder(output))
        with report_folder(output, pictures, files) as folder:
            result = _measure(chosen, learners, found, samples, folder)
            result.save(folder)
    return result


def _tables_covering(
    learners: Sequence[str], tables: Sequence[str], *, are_named: bool
) -> tuple[str, ...]:
    """A table that has none of the learners is left out, or refused if the caller named it."""
    empty = [table for table in tables if not design.learners_of(table, learners)]
    if empty and are_named:
        raise InputError(
            f"Table {empty[0]} covers only {', '.join(design.TABLE_LEARNERS[empty[0]])}. "
            f"Add one of them to {_LEARNERS}, or leave the table out."
        )
    return tuple(table for table in tables if table not in empty)


def _measure(
    tables: tuple[str, ...],
    learners: Sequence[str],
    sources: Mapping[str, data_sets.PublicSet],
    samples: int,
    folder: Path,
) -> ThesisReplication:
    """Java starts only if a table needs it. The slow measurements are kept in ``folder``."""
    lines, versions = {}, {"wekarank": __version__}
    if set(tables) & set(_WITH_LEARNERS):
        lines = {name: choose_learner(design.LEARNERS[name]).command for name in learners}
        versions |= jvm.versions()
    by_table = {table: design.learners_of(table, learners) for table in tables}
    timed, simulated = by_table.get("4.8", []), by_table.get("4.16", [])
    scored = learners if set(tables) & set(design.PUBLIC_TABLES) else []
    sets = {name: source.data for name, source in sources.items()}
    rows = sum(data.n_rows for data in sets.values())
    # Rough seconds, which only pace the progress bar.
    costs = rough_seconds(timed), len(scored) * rows / 1600, 13 * len(simulated) * samples
    with stage(0, sum(costs), costs[0]):
        timed_lines = {name: lines[name] for name in timed}
        times = measure_times(timed_lines, versions, folder / "times.json") if timed else {}
    with stage(costs[0], sum(costs), costs[1]):
        public = score_sets(sets, scored, folder / "public") if scored else None
    with stage(sum(costs[:2]), sum(costs), costs[2]):
        synthetic = score_synthetic(samples, simulated, folder / "synthetic") if simulated else {}
    return ThesisReplication(
        tables,
        design.published_figures(),
        learners=lines,
        sources=sources,
        examples={t: cells for t, cells in design.worked_examples().items() if t in tables},
        times=times,
        public=public,
        synthetic=synthetic,
        clouds=data_sets.clouds() if set(tables) & {"4.15", *design.FIGURES} else {},
        versions=versions,
    )
