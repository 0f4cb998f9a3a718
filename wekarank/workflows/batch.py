"""Whole batches: plan, compute what is missing, store, and report."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any

from wekarank.bridge import jvm
from wekarank.experiments.batch.cluster import ClusterWorkers
from wekarank.experiments.batch.comparison import Comparison
from wekarank.experiments.batch.description import (
    blamed_on,
    check_read_options,
    is_description,
    read_toml,
)
from wekarank.experiments.batch.execution import Execution
from wekarank.experiments.batch.original import read_original
from wekarank.experiments.batch.plan import Plan
from wekarank.experiments.batch.planning import plan_grid
from wekarank.experiments.batch.results import BatchResults
from wekarank.experiments.batch.sources import DataSets, Source, check_apart, find_sources
from wekarank.experiments.batch.store import open_copy, open_for_writing
from wekarank.experiments.batch.workers import LocalWorkers, Workers
from wekarank.ranking.rules import Mode, Protocol
from wekarank.support.errors import InputError, note, some_of
from wekarank.support.files import PathLike, output_folder
from wekarank.support.progress import Progress, no_progress
from wekarank.support.threads import thread_count
from wekarank.support.version import __version__
from wekarank.workflows.batch_report import (
    check_report_files,
    importing_meanwhile,
    write_report_files,
)


def run_batch(
    data: DataSets,
    learners: str | Iterable[Any],
    output: PathLike,
    *,
    k: int | None = None,
    folds: int = 10,
    runs: int = 1,
    seed: int = 1,
    protocol: Protocol = "weka",
    mode: Mode = "dynamic",
    reduce: str | Iterable[str | None] | None = None,
    read_options: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    reports: bool = True,
    dry_run: bool = False,
    progress: Progress = no_progress,
) -> BatchResults:
    """Cross-validate each learner's cascade and benchmark on each data set, resumably.

    What fails is listed in the result's ``failures``, and the rest goes on.

    Parameters
    ----------
    data
        Files, folders, bundled sets' names or `Dataset`s; or a dict of them, keyed by name.
    learners
        Weka lines such as ``"IBk -K 5"``, or pww3 classifiers.
    output
        The folder for the store and the reports. What it already holds is not computed again.
    k
        The lists' length, 3 by default. It is cut to each data set's number of classes.
    runs, seed
        The first run uses ``seed``, the second ``seed + 1``, and so on.
    reduce
        Reductions of the training rows to compare, where ``"none"`` is the full data.
    read_options
        Keyword arguments of `read`, for every file.
    timeout
        The seconds that one cross-validation may take.
    scheduler
        The address of a Dask scheduler to send the work to.
    reports
        Whether to end by writing the tables and the page.
    dry_run
        Compute and write nothing. The result's ``counts`` say how much is missing.
    progress
        Called with the work done and the total, from other threads, one call at a time.

    The rest are as for `cross_validate`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     frame = run_batch(["iris", "wine"], ["J48"], folder, reports=False).to_frame()
    >>> frame.query("dataset == 'iris' and method == 'cascade'").accuracy.round(2).tolist()
    [96.0, 99.33, 100.0]
    """
    how = _How(jobs, timeout, scheduler, reports, dry_run, progress, read_options or {})
    sources = find_sources(data)
    settings: dict[str, Any] = {"k": k, "folds": folds, "runs": runs, "seed": seed}
    plan = plan_grid(sources, learners, reduce, protocol=protocol, mode=mode, **settings)
    return how.carry_out(plan, sources, Path(output))


def run_batch_file(path: PathLike, output: PathLike, **settings: Any) -> BatchResults:
    """Run the batch that a TOML file, or the original program's JSON file, describes.

    ``settings`` are those of `run_batch`, and override a TOML file's. A JSON file leaves open only
    how the files are read and where the work runs.
    """
    file = Path(path)
    if not is_description(file):
        raise InputError("a batch file's name must end in .toml or .json.", path)
    if file.suffix.lower() == ".toml":
        described: dict[str, Any] = {"learners": "J48"} | read_toml(file)
        settings["read_options"] = _merged(described, settings, file)
        with blamed_on(file):
            return run_batch(output=output, **described | settings)
    if fixed := [name for name in settings if name not in {each.name for each in fields(_How)}]:
        raise InputError(
            f"the original program's file decides {', '.join(fixed)}. Leave that out, or describe "
            "the batch with flags or TOML.",
            path,
        )
    settings["read_options"] = settings.get("read_options") or {}
    return _How(**settings).carry_out(*read_original(file), Path(output))


def _merged(described: dict[str, Any], settings: dict[str, Any], file: Path) -> dict[str, Any]:
    with blamed_on(file):
        check_read_options(options := described.get("read_options", {}))
    return {**options, **(settings.get("read_options") or {})}


@dataclass(frozen=True)
class _How:
    """The settings that are no part of a plan."""

    jobs: int | None = None
    timeout: float | None = None
    scheduler: str | None = None
    reports: bool = True
    dry_run: bool = False
    progress: Progress = no_progress
    read_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        thread_count(self.jobs)
        check_read_options(self.read_options)
        limit: object = self.timeout
        is_number = isinstance(limit, Real) and not isinstance(limit, bool)
        if self.timeout is not None and not (is_number and 0 < self.timeout < math.inf):
            raise InputError(f"timeout must be a number of seconds above 0, not {limit!r}.")
        if self.scheduler is not None and self.jobs is not None:
            raise InputError(
                "jobs (-j) does nothing with a scheduler. Set each worker's --nthreads instead."
            )

    def carry_out(self, plan: Plan, sources: Sequence[Source], folder: Path) -> BatchResults:
        versions = {"wekarank": __version__, **jvm.versions()}
        check_apart(sources, folder)
        if self.reports:
            check_report_files(plan, folder, [source.path for source in sources])
        with ExitStack() as stack:
            if self.dry_run:
                workers, store = None, stack.enter_context(open_copy(folder))
            else:
                workers = stack.enter_context(closing(self._workers(plan)))
                store = stack.enter_context(open_for_writing(output_folder(folder)))
            _note_what_drops_out(store.latest_plan(), plan)
            store.begin(plan, versions)
            execution = Execution(plan, sources, self.read_options, store, versions["weka"])
            if workers is None:
                execution.survey()
                return store.results()
            watching = importing_meanwhile if self.reports else nullcontext
            with watching(self.progress) as progress:
                execution.run(workers, progress)
            results = store.results()
            if self.reports:
                write_report_files(Comparison(results))
            return results

    def _workers(self, plan: Plan) -> Workers:
        if self.scheduler is not None:
            return ClusterWorkers(self.scheduler, self.timeout)
        return LocalWorkers(thread_count(self.jobs), len(plan.units), self.timeout)


def _note_what_drops_out(earlier: Plan | None, plan: Plan) -> None:
    def names(of: Plan) -> list[str]:
        return [*(scheme.name for scheme in of.schemes), *of.datasets]

    kept = set(names(plan))
    if earlier and (gone := [name for name in names(earlier) if name not in kept]):
        note(
            f"the reports cover this batch alone, without the last one's {some_of(gone, 3)}. "
            "Those results stay stored, so naming them again costs no time."
        )
