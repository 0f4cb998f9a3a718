"""`run_batch` and `run_batch_file`: plan, compute what is missing, store, and report."""

import math
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

from wekarank.batch.cluster import ClusterWorkers
from wekarank.batch.comparison import Comparison
from wekarank.batch.data_sets import (
    DataSets,
    as_flags,
    check_apart,
    check_read_options,
    find_sources,
)
from wekarank.batch.description_files import blamed_on, is_description, read_original, read_toml
from wekarank.batch.execution import Execution
from wekarank.batch.grid import PreparedBatch, check_portable, plan_grid
from wekarank.batch.plan import BatchPlan
from wekarank.batch.report_files import room_for_reports, write_report_files
from wekarank.batch.results import BatchResults
from wekarank.batch.store import open_copy, open_for_writing
from wekarank.batch.workers import LocalWorkers, Workers
from wekarank.bridge import jvm
from wekarank.cascade.model_cache import Mode
from wekarank.cascade.splits import column_splits
from wekarank.metrics.lists import Protocol
from wekarank.support.errors import InputError, argument, note, some_of
from wekarank.support.files import PathLike, output_folder
from wekarank.support.run import Progress, current_run, running, unreported
from wekarank.support.version import __version__


def run_batch(
    data: DataSets,
    learners: Any,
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
    progress: Progress | None = None,
    methods: str | Iterable[str] | None = None,
    filters: Any = None,
    all_metrics: bool = False,
    **split: str | int | None,
) -> BatchResults:
    """Cross-validate each learner with each ranking method on each data set, resumably.

    What fails is listed in the result's ``failures``, and the rest goes on.

    Parameters
    ----------
    data
        Files, folders, bundled sets' names, frames or `Dataset` objects; or a dict of them, keyed
        by name.
    learners
        Any that `cross_validate` takes, Weka's or scikit-learn's; or a dict of them, keyed by
        name. A line may carry a name, as in ``"pruned=J48 -C 0.1"``, and may be a sweep over up to
        1,000 combinations, as in ``"J48 -C {0.1,0.25} -M {2,5}"``.
    output
        The folder for the store and the reports. What it already holds is not computed again.
    k
        The lists' length, 3 by default. It is cut to each data set's number of classes.
    runs, seed
        The first run uses ``seed``, the second ``seed + 1``, and so on.
    reduce
        Reductions of the training rows to compare, where ``"none"`` is the full data.
    read_options
        Keyword arguments of `read`, for every file. Frames take ``class_attribute`` and ``types``.
    timeout
        The seconds that one cross-validation may take.
    scheduler
        The address of a Dask scheduler to send the work to.
    reports
        Whether to end by writing the tables, the page and its plots.
    dry_run
        Compute and write nothing. The result's ``counts`` say how much is missing.
    progress
        Called with the work done and the total, from other threads, one call at a time.
    all_metrics
        Whether to compute again the results that were stored before some metric existed.
    folds
        Their number. For folds of your own, use ``fold_column``.
    protocol, mode, jobs, methods, filters
        As for `cross_validate`. The filters apply to every learner.
    **split
        ``group``, ``time`` or ``fold_column``, as for `cross_validate`.

    Returns
    -------
    BatchResults
        Every figure, and what failed.

    Raises
    ------
    InputError
        If a setting cannot be used, or a report would replace a file that is not wekarank's.
    RunError
        If Java is missing, the store cannot be written, or the cluster fails.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     frame = run_batch(["iris", "wine"], ["J48"], folder, reports=False).to_frame()
    >>> frame.query("dataset == 'iris' and method == 'cascade'").accuracy.round(2).tolist()
    [96.0, 99.33, 100.0]
    """
    options = read_options or {}
    with running(jobs, progress):
        how = _How(timeout, scheduler, reports, dry_run, options, all_metrics)
        batch = plan_grid(
            find_sources(data, options),
            learners,
            methods=methods,
            filters=filters,
            reduce=reduce,
            k=k,
            folds=folds,
            columns=split,
            runs=runs,
            seed=seed,
            protocol=protocol,
            mode=mode,
        )
        return how.carry_out(batch, Path(output))


def run_batch_file(path: PathLike, output: PathLike, **settings: Any) -> BatchResults:
    """Run the batch that a TOML file, or the original program's JSON file, describes.

    Parameters
    ----------
    path
        The file.
    output
        The folder for the store and the reports.
    **settings
        Those of `run_batch`, which override a TOML file's. A JSON file leaves open only how the
        files are read and where the work runs.

    Returns
    -------
    BatchResults
        As from `run_batch`.

    Raises
    ------
    InputError
        If the file cannot be used. Otherwise it raises what `run_batch` does.
    """
    file = Path(path)
    if not is_description(file):
        raise InputError("a batch file's name must end in .toml or .json.", path)
    if file.suffix.lower() == ".toml":
        described: dict[str, Any] = {"learners": "J48"} | read_toml(file)
        settings["read_options"] = _merged(described, settings, file)
        if any(settings.get(name) is not None for name in column_splits()):
            # One split takes the place of another.
            described |= dict.fromkeys(column_splits())
        with blamed_on(file):
            return run_batch(output=output, **described | settings)
    jobs, progress = settings.pop("jobs", None), settings.pop("progress", None)
    if fixed := [name for name in settings if name not in {each.name for each in fields(_How)}]:
        raise InputError(
            f"the original program's file decides {', '.join(fixed)}. Leave that out, or describe "
            "the batch with flags or TOML.",
            path,
        )
    settings["read_options"] = settings.get("read_options") or {}
    with running(jobs, progress):
        return _How(**settings).carry_out(read_original(file), Path(output))


def _merged(described: dict[str, Any], settings: dict[str, Any], file: Path) -> dict[str, Any]:
    with blamed_on(file):
        check_read_options(options := described.get("read_options", {}))
    return {**options, **(settings.get("read_options") or {})}


@dataclass(frozen=True)
class _How:
    """The settings that are no part of a plan."""

    timeout: float | None = None
    scheduler: str | None = None
    reports: bool = True
    dry_run: bool = False
    read_options: Mapping[str, Any] = field(default_factory=dict)
    all_metrics: bool = False

    def __post_init__(self) -> None:
        check_read_options(self.read_options)
        limit: object = self.timeout
        is_number = isinstance(limit, Real) and not isinstance(limit, bool)
        if self.timeout is not None and not (is_number and 0 < self.timeout < math.inf):
            raise InputError(f"timeout must be a number of seconds above 0, not {limit!r}.")
        if self.scheduler is not None and current_run().threads is not None:
            raise InputError(
                f"{argument('jobs')} does nothing with a scheduler. Set each worker's "
                "--nthreads instead."
            )

    def carry_out(self, batch: PreparedBatch, folder: Path) -> BatchResults:
        plan = replace(batch.plan, read_flags=as_flags(self.read_options))
        batch, versions = batch._replace(plan=plan), {"wekarank": __version__, **jvm.versions()}
        check_apart(batch.sources, folder)
        if self.timeout is not None or self.scheduler is not None:
            for learner in batch.learners:
                check_portable(learner)
        with ExitStack() as stack:
            if self.dry_run:
                workers, store = None, stack.enter_context(open_copy(folder))
            else:
                workers = stack.enter_context(closing(self._workers(plan)))
                if self.reports:
                    inputs = [source.path for source in batch.sources]
                    stack.enter_context(room_for_reports(plan, folder, inputs))
                store = stack.enter_context(open_for_writing(output_folder(folder)))
            _note_what_drops_out(store.latest_plan(), plan)
            store.begin(plan, versions)
            execution = Execution(
                batch, self.read_options, store, versions["weka"], all_metrics=self.all_metrics
            )
            if workers is None:
                execution.survey()
                return store.results()
            execution.run(workers)
            results = store.results()
            if self.reports:
                with unreported():
                    write_report_files(Comparison(results))
            return results

    def _workers(self, plan: BatchPlan) -> Workers:
        if self.scheduler is not None:
            return ClusterWorkers(self.scheduler, self.timeout)
        return LocalWorkers(plan, self.timeout)


def _note_what_drops_out(earlier: BatchPlan | None, plan: BatchPlan) -> None:
    def names(of: BatchPlan) -> list[str]:
        methods = dict.fromkeys(entry.method for entry in of.entries)
        return [*(scheme.name for scheme in of.schemes), *of.datasets, *methods]

    kept = set(names(plan))
    if earlier and (gone := [name for name in names(earlier) if name not in kept]):
        note(
            f"the reports cover this batch alone, without the last one's {some_of(gone, 3)}. "
            "Those results stay stored, so naming them again costs no time."
        )
