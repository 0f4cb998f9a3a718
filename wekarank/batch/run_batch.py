"""`run_batch` and `run_batch_file`: from a user's settings to a checked plan, which is then run."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from wekarank.batch.data_sets import (
    DataSets,
    NamedData,
    check_read_options,
    find_sources,
    options_by_source,
)
from wekarank.batch.description_files import (
    blamed_on,
    is_description,
    read_original,
    read_set_up,
    read_toml,
)
from wekarank.batch.execution import RunSettings
from wekarank.batch.learners import given_filters, given_learners, listed, require_distinct
from wekarank.batch.plan import NO_REDUCTION, BatchPlan, PlanEntry, PreparedBatch
from wekarank.batch.results import BatchResults
from wekarank.batch.sweeps import variants
from wekarank.cascade.methods import cheaper_way, chosen_methods
from wekarank.cascade.model_cache import MODES, Mode
from wekarank.cascade.reductions import SWEPT_VALUES, is_sample, parse_reduction
from wekarank.cascade.splits import Splitting, choose_folds, choose_holdout, column_splits
from wekarank.cascade.text import DEFAULT_LEARNER, with_defaults
from wekarank.data.columns import default_class
from wekarank.metrics.lists import DEFAULT_K, PROTOCOLS, Protocol
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument, warnings_once
from wekarank.support.files import PathLike
from wekarank.support.run import Progress, advise, running

MAX_RUNS = 10_000
MAX_UNITS = 1_000_000

_HOLDOUT, _COLUMNS = {"split_percentage", "preserve_order"}, column_splits().keys()
#: A split that is given takes the place of these settings of a file.
_DISPLACED = {
    "folds": _HOLDOUT,
    "test": {"folds", *_HOLDOUT, *_COLUMNS},
    "split_percentage": {"folds", *_COLUMNS},
    **{name: {*_HOLDOUT, *_COLUMNS} for name in _COLUMNS},
}


@running()
def run_batch(
    data: DataSets,
    learners: Any,
    output: PathLike,
    *,
    k: int | None = None,
    folds: int | None = None,
    test: Any = None,
    split_percentage: float | None = None,
    preserve_order: bool = False,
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
        by name. ``{"train": ..., "test": ...}`` is one data set with its test set.
    learners
        Any that `cross_validate` takes, Weka's or scikit-learn's; or a dict of them, keyed by
        name. A line may carry a name, as in ``"pruned=J48 -C 0.1"``, and may be a sweep over up to
        1,000 combinations, as in ``"J48 -C {0.1,0.25} -M {2,5}"`` or ``"sklearn.SVC C={1,20}"``.
        None is J48, or the default for text if every set has some.
    output
        The folder for the store and the reports. What it already holds is not computed again.
    k
        The lists' length, 3 by default. It is cut to each data set's number of classes.
    runs, seed
        The first run uses ``seed``, the second ``seed + 1``, and so on.
    reduce
        Reductions of the training rows to compare, where ``"none"`` is the full data. One may be a
        sweep: ``"sample rows={10,25,50,100}%"`` gives a learning curve.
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
        Their number, 10 by default. For folds of your own, use ``fold_column``.
    test
        In place of folds, the test set of a single data set, as for `evaluate`.
    split_percentage
        In place of folds, the Experimenter's random split, which each run draws anew. It is
        stratified, unlike that of `evaluate`.
    preserve_order
        Whether that split takes the first rows to train, with no shuffle.
    protocol, mode, jobs, methods, filters
        As for `cross_validate`. The filters apply to every learner, and may be sweeps too.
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
    with running(jobs, progress):
        how = RunSettings(timeout, scheduler, reports, dry_run, read_options or {}, all_metrics)
        reading = {"class_attribute": default_class(protocol), **how.read_options}
        sources = find_sources(data, reading, test)
        k = DEFAULT_K if k is None else whole_number(argument("k"), k, 1)
        runs = whole_number("runs", runs, 1, MAX_RUNS)
        seed = whole_number("seed", seed, -(2**63), 2**63 - runs)
        one_of("protocol", protocol, PROTOCOLS)
        one_of("mode", mode, MODES)
        if learners is None:
            learners, methods = _defaults(sources, reading, methods, filters, split.values())
        names, ways, given = chosen_methods(methods), _reductions(reduce), given_learners(learners)
        chains = given_filters(filters)
        advise(cheaper_way(names, k))
        has_test = sources[0].test is not None
        holdout = choose_holdout(has_test, split_percentage, preserve_order, as_experimenter=True)
        splitting = _splitting(holdout, folds, seed, protocol, split)
        _check_runs(runs, splitting, list(ways), len(sources) * len(given) * len(chains))

        checked = [
            each.checked(k, splitting.folds, mode, chain) for each in given for chain in chains
        ]
        require_distinct([scheme for scheme, _ in checked])
        schemes = tuple(
            replace(scheme, reduction=way, reduction_sweep=sweep, swept=scheme.swept | swept)
            for scheme, _ in checked
            for way, (sweep, swept) in ways.items()
        )
        carried = [learner for _, learner in checked for _ in ways]

        datasets, everywhere = tuple(each.name for each in sources), tuple(range(len(sources)))
        entries = tuple(
            PlanEntry(at, name, everywhere) for at in range(len(schemes)) for name in names
        )
        plan = BatchPlan(datasets, schemes, entries, runs, seed, protocol, splitting.split)
        plan = replace(
            plan,
            split_column=splitting.split_column,
            split_percentage=splitting.split_percentage,
            preserve_order=splitting.preserve_order,
            filters=tuple(chains[0].typed),
        )
        return how.carry_out(PreparedBatch(plan, sources, carried), Path(output))


@running()
def run_batch_file(path: PathLike, output: PathLike, **settings: Any) -> BatchResults:
    """Run the batch that a file describes.

    Parameters
    ----------
    path
        A TOML file, a set-up that Weka's Experimenter saved (``.exp`` or ``.xml``), or the original
        program's JSON file.
    output
        The folder for the store and the reports.
    **settings
        Those of `run_batch`, which override the file's. A JSON file leaves open only how the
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
        raise InputError(
            "a batch file's name must end in .toml or .json, unless it is a set-up that Weka's "
            "Experimenter saved as .exp or .xml.",
            path,
        )
    if (suffix := file.suffix.lower()) != ".json":
        check_read_options(given := settings.get("read_options") or {})
        is_toml = suffix == ".toml"
        described = read_toml(file) if is_toml else read_set_up(file, given.get("encoding"))
        for name in settings.keys() & _DISPLACED.keys():
            if settings[name] is not None:
                described = {key: described[key] for key in described.keys() - _DISPLACED[name]}
        with blamed_on(file):
            check_read_options(options := described.get("read_options", {}))
            settings["read_options"] = {**options, **given}
            return run_batch(output=output, **described | settings)
    jobs, progress = settings.pop("jobs", None), settings.pop("progress", None)
    left_open = {each.name for each in fields(RunSettings)}
    if fixed := [name for name in settings if name not in left_open]:
        raise InputError(
            f"the original program's file decides {', '.join(fixed)}. Leave that out, or describe "
            "the batch with flags or TOML.",
            path,
        )
    settings["read_options"] = settings.get("read_options") or {}
    with running(jobs, progress):
        return RunSettings(**settings).carry_out(read_original(file), Path(output))


def _defaults(
    sources: Sequence[NamedData],
    reading: Mapping[str, Any],
    methods: Any,
    filters: Any,
    columns: Iterable[Any],
) -> tuple[Any, Any]:
    """Those for text if every set has some. The first that has none ends the reading."""
    columns, lines = list(filter(None, columns)), given_filters(filters)[0].lines
    chosen = DEFAULT_LEARNER, methods
    for source, options in zip(sources, options_by_source(sources, reading), strict=True):
        # A faulty file fails by itself when its turn comes.
        with suppress(InputError, OSError), warnings_once(held=True):
            data = source.read({**options, "not_ids": columns})
            if (chosen := with_defaults(None, methods, data, lines, columns))[0] == DEFAULT_LEARNER:
                break
    return chosen


def _reductions(given: str | Iterable[str | None] | None) -> dict[str, tuple[str, dict[str, str]]]:
    """Each in its own spelling, with its `Scheme`'s ``reduction_sweep`` and ``swept``."""
    ways: dict[str, tuple[str, dict[str, str]]] = {}
    for entry in listed(given) or [None]:
        line = NO_REDUCTION if entry is None else entry
        for each in variants(line, SWEPT_VALUES):
            is_full = str(each.text).lower() == NO_REDUCTION
            way = NO_REDUCTION if is_full else parse_reduction(each.text).text
            if way in ways:
                raise InputError(f"the reduction {way!r} is given twice. Leave one out.")
            # Samples have the learning curve, in place of a plot of their sweep.
            ways[way] = (line, each.swept()) if each.choices and not is_sample(way) else ("", {})
    return ways


def _splitting(
    holdout: Splitting | None, folds: Any, seed: int, protocol: str, columns: Mapping[str, Any]
) -> Splitting:
    how = choose_folds(10 if folds is None else folds, seed, protocol, columns)
    if holdout is not None:
        if folds is not None or how.columns:
            ours = how.option if how.columns else argument("folds")
            theirs = argument("split_percentage") if holdout.split_percentage else "a test set"
            raise InputError(f"{ours} and {theirs} are different tests. Give only one.")
        return replace(holdout, seed=seed)
    if how.splitter is not None:
        raise InputError(
            "a batch's folds must be a number, since it serves many data sets and is stored. Put "
            "each row's fold in a column and name it as fold_column, or call cross_validate."
        )
    if not isinstance(how.split_column, str | int | None):
        raise InputError("a split's column is given by its name or its position from 1.")
    return how


def _check_runs(runs: int, how: Splitting, reductions: list[str], pairs: int) -> None:
    """``pairs`` counts those of a data set and a learner."""
    if runs > 1 and not how.split_kind.is_random and reductions == [NO_REDUCTION]:
        raise InputError(
            f"every run would be the same, as nothing is random in {how.describe_split()}. "
            f"Leave out {argument('runs')}, or make it 1."
        )
    if (count := pairs * len(reductions) * runs) > MAX_UNITS:
        raise InputError(
            f"this batch has {count:,} cross-validations, past the limit of {MAX_UNITS:,}. "
            "Split it, or use fewer runs."
        )
