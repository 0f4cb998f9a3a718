"""Selecting rows or columns of an array."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.submodular._building import build, check_against, information, restricted
from wekarank.submodular._function import DEFAULT_FUNCTIONS, FunctionLike, Terms
from wekarank.submodular._inputs import (
    Axis,
    Items,
    as_classes,
    as_matrix,
    as_subset,
    resolve_size,
    transposed,
)
from wekarank.submodular._optimizers import LAZY_BASED, OPTIMIZERS, naive_information
from wekarank.submodular._quotas import class_quotas
from wekarank.submodular._search import Meter, Search
from wekarank.submodular._similarity import one_thread_if_large
from wekarank.submodular._two_phase import two_phase
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, counted, note, warn
from wekarank.support.progress import Progress, no_progress, part_of

#: A late pick of lazy facility location takes as long as about this many gains.
_LATE_PICK_GAINS = 80


@dataclass(frozen=True, eq=False)
class Selection:
    """Distinct 0-based ``indices`` in the order picked, and the ``gains`` that each one added."""

    indices: Ints
    gains: Floats

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def objective(self) -> float:
        """The function's value, less that of the initial subset."""
        return float(self.gains.sum())


def select_rows(
    X: Any,
    k: int | str | None,
    *,
    function: FunctionLike = DEFAULT_FUNCTIONS["row"],
    optimizer: str | None = None,
    initial: ArrayLike = (),
    per_class: ArrayLike | None = None,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Selection:
    """Choose rows that represent the rest, by the methods of Bartalis (2021), section 2.1.

    The largest gain wins each step, and equal gains go to the lowest index.

    Parameters
    ----------
    X
        Finite numbers, rows × columns: an array, a frame or a sparse matrix. It is not scaled.
    k
        How many to pick, or a percentage such as ``"10%"``, which is rounded up. For the
        bidirectional optimiser it is a cap, and None means no cap.
    function
        A name, a `Function`, a callable ``f(items, indices)`` that gives a subset's value, or
        a dict from any of those to non-negative weights.
    optimizer
        ``lazy`` (the default), ``naive``, ``two-stage``, ``approximate-lazy``, ``stochastic``,
        ``sample``, ``greedi``, ``modular`` or ``bidirectional``.
    initial
        Indices that count as chosen already. The result holds ``k`` others.
    per_class
        A label for each row. Each class is then searched alone, for its share of ``k`` and at
        least one row, and the picks come class by class.
    seed
        For the stochastic, sample, greedi and bidirectional optimisers.
    progress
        Called often with the work done and the total. Raising from it cancels the search.

    Examples
    --------
    >>> rows = [[9, 0, 0], [16, 0, 0], [0, 9, 0], [0, 0, 4], [0, 0, 4]]
    >>> select_rows(rows, 3)
    Selection(indices=array([0, 3, 2]), gains=array([1280.,  259.,   97.]))
    """
    plan = Plan.of("row", function, optimizer, seed)
    items = Items(as_matrix(X), "row")
    classes = None if per_class is None else as_classes(per_class, items.count, "per_class")
    return select(items, k, plan, initial, progress, classes)


def select_columns(
    X: Any,
    k: int | str | None,
    *,
    y: ArrayLike | None = None,
    function: FunctionLike = DEFAULT_FUNCTIONS["column"],
    optimizer: str | None = None,
    initial: ArrayLike = (),
    seed: int = 1,
    progress: Progress = no_progress,
) -> Selection:
    """Choose columns, as `select_rows` chooses the rows of ``X.T``.

    ``y``, a label for each row, is for ``mutual-information``, whose default optimiser is naive,
    and ``two-phase``, which takes no optimiser and may keep fewer than ``k``.

    Examples
    --------
    >>> table = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]]
    >>> select_columns(table, 2, y=[0, 1, 1, 0], function="mutual-information")
    Selection(indices=array([0, 1]), gains=array([0., 1.]))
    """
    plan = Plan.of("column", function, optimizer, seed)
    if plan.terms.needs_class and y is None:
        raise InputError("mutual-information and two-phase need the class of each row. Pass y.")
    if y is not None and not plan.terms.needs_class:
        raise InputError("y is only for mutual-information and two-phase. Leave it out.")
    matrix = as_matrix(X)
    classes = None if y is None else as_classes(y, matrix.shape[0], "y")
    return select(Items(transposed(matrix), "column", y=classes), k, plan, initial, progress)


@dataclass(frozen=True)
class Plan:
    """Settings that have been checked against each other. Two-phase has no optimiser."""

    terms: Terms
    optimizer: str | None
    seed: int

    @classmethod
    def of(
        cls, axis: Axis, function: FunctionLike | None, optimizer: str | None, seed: int
    ) -> "Plan":
        terms = Terms.of(DEFAULT_FUNCTIONS[axis] if function is None else function)
        if terms.needs_class and axis == "row":
            raise InputError(
                "mutual-information and two-phase score columns against the class, so they "
                "cannot select rows. Select columns, or choose another function."
            )
        return cls(terms, _optimizer_for(terms, optimizer), whole_number("seed", seed, 0))


def _optimizer_for(terms: Terms, optimizer: str | None) -> str | None:
    if terms.has("two-phase"):
        if optimizer is not None:
            raise InputError("two-phase has its own fixed order. Leave the optimizer out.")
        return None
    if optimizer is None:
        return "naive" if terms.needs_class else "lazy"
    if one_of("the optimizer", optimizer, OPTIMIZERS) in LAZY_BASED and terms.needs_class:
        raise InputError(
            f"the {optimizer} optimizer takes old gains as upper bounds, which fails for "
            "mutual-information: it is not submodular, so a column can gain more once another "
            "is chosen. Use naive, stochastic or modular."
        )
    return optimizer


def select(
    items: Items,
    k: int | str | None,
    plan: Plan,
    initial: ArrayLike,
    progress: Progress,
    classes: Ints | None = None,
) -> Selection:
    """Check the settings against the items, then search all of them or each class."""
    start = as_subset(initial, items.count, items.axis)
    uncapped = k is None and plan.optimizer == "bidirectional"
    count = resolve_size("100%" if uncapped else k, items.count, items.axis, len(start))
    plan = replace(plan, terms=check_against(plan.terms, items))
    random = np.random.default_rng(plan.seed)
    if classes is None:
        result = _search(items, count, plan, start, random, progress)
    else:
        result = _search_each_class(items, count, plan, start, random, progress, classes)
    if len(result) < count and not uncapped:
        _explain_shortfall(result, count, items.axis, plan)
    return result


def _explain_shortfall(result: Selection, k: int, axis: Axis, plan: Plan) -> None:
    cause = (
        "the others tell too little about the class, or are too like a kept one"
        if plan.optimizer is None
        else "the bidirectional optimizer takes that number as a cap, and dropped the others"
    )
    note(f"{counted(len(result), axis)} kept of the {k:,} asked for: {cause}.")


def _search(
    items: Items, k: int, plan: Plan, initial: Ints, random: np.random.Generator, progress: Progress
) -> Selection:
    meter = Meter(progress, k)
    everything = np.arange(items.count)
    if plan.optimizer is None:
        alone = Search(information(items), meter, random).gains(everything)
        threshold = plan.terms.built_in[0].threshold or 0
        kept = two_phase(items, alone, threshold, initial, k, meter)
        result = Selection(kept, alone[kept])
    else:
        with one_thread_if_large(items.matrix):
            search = Search(build(plan.terms, items, meter.tick), meter, random)
            _optimize(search, plan, everything, initial, k)
        result = Selection(np.array(search.picks, dtype=np.intp), np.array(search.pick_gains))
    meter.finish()
    return result


def _optimize(search: Search, plan: Plan, everything: Ints, initial: Ints, k: int) -> None:
    assert plan.optimizer is not None
    fills = plan.optimizer == "naive" and plan.terms.is_only("mutual-information")
    alone = search.gains(everything) if fills else None
    for item in initial.tolist():
        search.meter.tick()
        search.objective.add(item)
    if plan.optimizer == "bidirectional" and search.objective.monotone:
        warn(
            "this function never falls as items are added, so the bidirectional optimizer just "
            "takes them in random order. It is meant for graph-cut."
        )
    candidates = np.delete(everything, initial)
    if plan.optimizer == "lazy" and search.objective.slack:
        # Pick t refreshes about n / t gains. Counted evenly, seconds left would show as an hour.
        search.meter.early_weight = len(candidates) / _LATE_PICK_GAINS
    if alone is None:
        OPTIMIZERS[plan.optimizer](search, candidates, k)
    else:
        naive_information(search, candidates, k, alone)


def _search_each_class(
    items: Items,
    k: int,
    plan: Plan,
    initial: Ints,
    random: np.random.Generator,
    progress: Progress,
    classes: Ints,
) -> Selection:
    classes = np.unique(classes, return_inverse=True)[1]
    sizes = np.bincount(classes)
    taken = np.bincount(classes[initial], minlength=len(sizes))
    quotas = class_quotas(sizes - taken, taken, k)
    searched = np.flatnonzero(quotas)
    indices, gains = [], []
    for position, label in enumerate(searched):
        rows = np.flatnonzero(classes == label)
        found = _search(
            Items(items.matrix[rows], "row"),
            int(quotas[label]),
            replace(plan, terms=restricted(plan.terms, rows)),
            np.flatnonzero(np.isin(rows, initial)),
            random,
            part_of(progress, position, len(searched)),
        )
        indices.append(rows[found.indices])
        gains.append(found.gains)
    return Selection(np.concatenate(indices), np.concatenate(gains))
