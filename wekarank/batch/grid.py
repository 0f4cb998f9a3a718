"""From a user's settings to a checked plan."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from wekarank.batch.learners import candidates, listed, told_apart
from wekarank.batch.sources import Source
from wekarank.batch.units import NO_REDUCTION, BatchPlan, Entry
from wekarank.cascade.learners import weka_line
from wekarank.cascade.methods import chosen_methods
from wekarank.cascade.reductions import parse_reduction
from wekarank.cascade.splits import Splitting, choose_folds
from wekarank.metrics.lists import DEFAULT_K, MODES, PROTOCOLS, Mode, Protocol
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument

MAX_RUNS = 10_000
MAX_UNITS = 1_000_000


class Batch(NamedTuple):
    """A plan, with what the store cannot keep: each data set's source, each scheme's learner."""

    plan: BatchPlan
    sources: Sequence[Source]
    learners: Sequence[Any]


def plan_grid(
    sources: Sequence[Source],
    learners: Any,
    *,
    methods: str | Iterable[str] | None,
    filters: Any,
    reduce: str | Iterable[str | None] | None,
    k: int | None,
    folds: int,
    columns: Mapping[str, Any],
    runs: int,
    seed: int,
    protocol: Protocol,
    mode: Mode,
) -> Batch:
    """Every learner with every reduction and method on every data set."""
    length = DEFAULT_K if k is None else whole_number(argument("k"), k, 1)
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    seed = whole_number("seed", seed, -(2**63), 2**63 - runs)
    one_of("protocol", protocol, PROTOCOLS)
    one_of("mode", mode, MODES)
    names, ways, given = chosen_methods(methods), _reductions(reduce), candidates(learners)
    how = _splitting(folds, seed, protocol, columns)
    if runs > 1 and not how.split_kind.is_random and ways == [NO_REDUCTION]:
        raise InputError(
            f"every run would be the same, as nothing is random in {how.describe_split()}. "
            f"Leave out {argument('runs')}."
        )
    if (count := len(sources) * len(given) * len(ways) * runs) > MAX_UNITS:
        raise InputError(
            f"this batch has {count:,} cross-validations, past the limit of {MAX_UNITS:,}. "
            "Split it, or use fewer runs."
        )
    lines = () if filters is None else tuple(weka_line(one) or one for one in listed(filters))
    checked = [each.checked(length, how.folds, mode, lines) for each in given]
    told_apart([scheme for scheme, _ in checked])
    schemes = tuple(replace(scheme, reduction=way) for scheme, _ in checked for way in ways)
    everywhere = tuple(range(len(sources)))
    entries = tuple(Entry(at, name, everywhere) for at in range(len(schemes)) for name in names)
    datasets = tuple(source.name for source in sources)
    plan = BatchPlan(
        datasets, schemes, entries, runs, seed, protocol, how.split, how.split_column, filters=lines
    )
    return Batch(plan, sources, [learner for _, learner in checked for _ in ways])


def _splitting(folds: Any, seed: int, protocol: Protocol, columns: Mapping[str, Any]) -> Splitting:
    how = choose_folds(folds, seed, protocol, columns)
    if how.splitter is not None:
        raise InputError(
            "a batch's folds must be a number, since it serves many data sets and is stored. Put "
            "each row's fold in a column and name it as fold_column, or call cross_validate."
        )
    if not isinstance(how.split_column, str | int | None):
        raise InputError("a split's column is given by its name or its position from 1.")
    return how


def _reductions(given: str | Iterable[str | None] | None) -> list[str]:
    ways = [_canonical(text) for text in listed(given)] or [NO_REDUCTION]
    for way in ways:
        if ways.count(way) > 1:
            raise InputError(f"the reduction {way!r} is given twice. Leave one out.")
    return ways


def _canonical(text: str | None) -> str:
    if text is None or str(text).strip().lower() == NO_REDUCTION:
        return NO_REDUCTION
    return parse_reduction(text).text
