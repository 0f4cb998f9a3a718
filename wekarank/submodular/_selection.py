"""Selecting rows or columns of an array."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.submodular._entry_sums import INCREMENTS
from wekarank.submodular._function import FUNCTIONS, METRICS, FunctionLike, Terms
from wekarank.submodular._greedy import Search, counting_picks
from wekarank.submodular._information import two_phase
from wekarank.submodular._inputs import (
    Axis,
    Items,
    as_classes,
    as_matrix,
    as_subset,
    class_quotas,
    resolve_size,
    transposed,
)
from wekarank.submodular._objective import extended
from wekarank.submodular._objective_table import build, check_against, information, restricted
from wekarank.submodular._optimizers import LAZY_BASED, OPTIMIZERS, naive_information, within_budget
from wekarank.submodular._similarity import one_thread_if_large
from wekarank.submodular.defaults import WITHOUT_CLASS, default_function
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument, either, warn
from wekarank.support.pickling import Pickled
from wekarank.support.run import Progress, running, stage

#: The names that the arguments take, for menus and command lines. ``function`` maps each name to
#: its settings, and ``default`` each axis to the function for data without a class.
CHOICES: Mapping[str, Any] = {
    "function": {name: traits.settings for name, traits in FUNCTIONS.items()},
    "default": WITHOUT_CLASS,
    "optimizer": tuple(OPTIMIZERS),
    "concave": tuple(INCREMENTS),
    "similarity": METRICS,
}

#: A late pick of lazy facility location takes as long as about this many gains.
_LATE_PICK_GAINS = 80


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Displayed, Pickled):
    """The picks of `select_rows` or `select_columns`.

    Attributes
    ----------
    indices
        Distinct and 0-based, in the order picked.
    gains
        What each pick added to the function.
    costs
        What each pick cost, or None if there was no budget.
    """

    _public_name = "wekarank.submodular.Selection"

    indices: Ints
    gains: Floats
    costs: Floats | None = None

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        with np.printoptions(threshold=6, edgeitems=2, precision=4, linewidth=200):
            return f"Selection(indices={self.indices!r}, gains={self.gains!r})"

    @property
    def objective(self) -> float:
        """The function's value, less that of the initial subset."""
        return float(self.gains.sum())

    def to_frame(self) -> Any:
        """The picks as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each pick, in order: its 0-based ``item``, its ``gain`` and any ``cost``.
        """
        import pandas as pd

        from wekarank.submodular.report import pick_fields

        return pd.DataFrame(pick_fields(self))

    def _report(self) -> Report:
        from wekarank.submodular.report import picks_report

        return picks_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.submodular.report import draw_picks

        draw_picks(self, axes)


def select_rows(
    X: Any,
    k: int | str | None,
    *,
    function: FunctionLike | None = None,
    optimizer: str | None = None,
    initial: ArrayLike = (),
    per_class: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    budget: float | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Selection:
    """Choose rows that represent the rest, by the methods of Bartalis (2021), section 2.1.

    The largest gain wins each step, and equal gains go to the lowest index.

    Parameters
    ----------
    X
        Finite numbers, rows × columns: an array, a frame or a sparse matrix. It is not scaled.
    k
        How many to pick, or a percentage such as ``"10%"``, which is rounded up. With a
        budget or the bidirectional optimiser it is a cap, and None means no cap.
    function
        A name, a `Function`, a callable ``f(items, indices)`` that gives a subset's value, or
        a dict from any of those to non-negative weights. The default is ``herding`` with
        ``per_class``, and else ``facility-location``.
    optimizer
        ``lazy``, ``naive``, ``two-stage``, ``approximate-lazy``, ``stochastic``, ``sample``,
        ``greedi``, ``modular`` or ``bidirectional``. The default is naive for herding and the
        functions that use the class, and else lazy.
    initial
        Indices that count as chosen already. The result holds ``k`` others.
    per_class
        A label for each row. Each class is then searched alone, for its share of ``k`` and at
        least one row, and the picks come class by class.
    costs, budget
        A positive cost for each row, and the most that the picks may cost together. The initial
        rows are free.
    seed
        For the stochastic, sample, greedi and bidirectional optimisers.
    progress
        Called often with the work done and the total. Raising from it cancels the search.

    Returns
    -------
    Selection
        The picks in order, with their gains.

    Raises
    ------
    InputError
        If a value is not finite, ``k`` is out of range, or the settings do not suit each other.

    Examples
    --------
    >>> rows = [[9, 0, 0], [16, 0, 0], [0, 9, 0], [0, 0, 4], [0, 0, 4]]
    >>> select_rows(rows, 3)
    Selection(indices=array([0, 3, 2]), gains=array([1280.,  259.,   97.]))
    """
    if per_class is False:
        per_class = None
    strategy = Strategy.of("row", per_class is not None, function, optimizer, seed, costs, budget)
    items = Items(as_matrix(X), "row").priced(costs)
    classes = None if per_class is None else as_classes(per_class, items.count, "per_class")
    with running(progress=progress):
        return select(items, k, strategy, initial, classes)


def select_columns(
    X: Any,
    k: int | str | None,
    *,
    y: ArrayLike | None = None,
    function: FunctionLike | None = None,
    optimizer: str | None = None,
    initial: ArrayLike = (),
    costs: ArrayLike | None = None,
    budget: float | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Selection:
    """Choose columns, as `select_rows` chooses the rows of ``X.T``.

    Parameters
    ----------
    X, k, optimizer, initial, costs, budget, seed, progress
        As for `select_rows`, but of columns.
    y
        A label for each row, for the functions that use the class.
    function
        As for `select_rows`. The default is ``jmi`` with ``y``, and else ``feature-based``.
        ``cmim``, ``mutual-information`` and ``two-phase`` use the class too; the last takes no
        optimiser, and may keep fewer than ``k``.

    Returns
    -------
    Selection
        The picks in order, with their gains.

    Raises
    ------
    InputError
        If a value is not finite, ``k`` is out of range, or the settings do not suit each other.

    Examples
    --------
    >>> table = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]]
    >>> select_columns(table, 2, y=[0, 1, 1, 0], function="mutual-information")
    Selection(indices=array([0, 1]), gains=array([0., 1.]))
    """
    strategy = Strategy.of("column", y is not None, function, optimizer, seed, costs, budget)
    if strategy.terms.needs_class and y is None:
        raise InputError(f"{strategy.terms} needs the class of each row. Pass y.")
    if y is not None and not strategy.terms.needs_class:
        raise InputError(
            f"{strategy.terms} ignores the class. Leave y out, or pass function='jmi'."
        )
    matrix = as_matrix(X)
    classes = None if y is None else as_classes(y, matrix.shape[0], "y")
    items = Items(transposed(matrix), "column", y=classes).priced(costs)
    with running(progress=progress):
        return select(items, k, strategy, initial)


@dataclass(frozen=True)
class Strategy:
    """Settings that have been checked against each other. Two-phase has no optimiser."""

    terms: Terms
    optimizer: str | None
    seed: int
    budget: float | None

    @classmethod
    def of(
        cls,
        axis: Axis,
        by_class: bool,
        function: FunctionLike | None,
        optimizer: str | None,
        seed: int,
        costs: object,
        budget: float | None,
    ) -> "Strategy":
        terms = Terms.of(default_function(axis, by_class) if function is None else function)
        if terms.needs_class and axis == "row":
            raise InputError(
                f"{terms} scores columns against the class, so it cannot select rows. "
                "Select columns, or choose another function."
            )
        optimizer = _optimizer_for(terms, optimizer)
        if costs is not None or budget is not None:
            _check_budget(costs, budget, optimizer)
        return cls(terms, optimizer, whole_number(argument("seed"), seed, 0), budget)


def _optimizer_for(terms: Terms, optimizer: str | None) -> str | None:
    if terms.has("two-phase"):
        if optimizer is not None:
            raise InputError("two-phase has its own fixed order. Leave the optimizer out.")
        return None
    if optimizer is None:
        return "naive" if terms.needs_class or terms.not_submodular else "lazy"
    if one_of("the optimizer", optimizer, OPTIMIZERS) in LAZY_BASED and terms.not_submodular:
        raise InputError(
            f"the {optimizer} optimizer takes old gains as upper bounds, which fails for "
            f"{terms.not_submodular}: it is not submodular, so an item can gain more once another "
            f"is chosen. Use naive, stochastic or modular, or another {argument('function')}."
        )
    return optimizer


def _check_budget(costs: object, budget: object, optimizer: str | None) -> None:
    name = argument("budget")
    if costs is None or budget is None:
        raise InputError(f"{argument('costs')} and {name} go together. Give both.")
    if not (isinstance(budget, Real) and 0 < float(budget) <= 1e100):
        raise InputError(f"{name} must be a finite number above 0, not {budget!r}.")
    if optimizer is None:
        raise InputError(f"two-phase has no gains to weigh against {name}. Use jmi.")
    if optimizer not in ("lazy", "naive"):
        raise InputError(f"{name} needs the lazy or the naive optimizer, not {optimizer}.")


def select(
    items: Items,
    k: int | str | None,
    strategy: Strategy,
    initial: ArrayLike,
    classes: Ints | None = None,
) -> Selection:
    """Check the settings against the items, then search all of them or each class."""
    start = as_subset(initial, items.count, items.axis)
    uncapped = k is None and (strategy.optimizer == "bidirectional" or items.costs is not None)
    count = resolve_size("100%" if uncapped else k, items.count, items.axis, len(start))
    strategy = replace(strategy, terms=check_against(strategy.terms, items))
    random = np.random.default_rng(strategy.seed)
    if classes is None:
        result = _search_all(items, count, strategy, start, random)
    elif items.costs is not None:
        way_out = either("Set per_class=False", "Leave out --per-class")
        raise InputError(f"a budget cannot be shared among classes. {way_out}.")
    else:
        result = _search_each_class(items, count, strategy, start, random, classes)
    if items.costs is not None:
        if not len(result):
            warn(
                f"no {items.axis} was picked: none that gains anything fits the budget of "
                f"{strategy.budget:g}. The cheapest costs {np.delete(items.costs, start).min():g}."
            )
        return replace(result, costs=items.costs[result.indices])
    return result


def _search_all(
    items: Items, k: int, strategy: Strategy, initial: Ints, random: np.random.Generator
) -> Selection:
    with counting_picks(k) as count:
        if strategy.optimizer is None:
            alone = Search(information(items), count, random).gains(np.arange(items.count))
            threshold = strategy.terms.built_in[0].threshold or 0
            kept = two_phase(items, alone, threshold, initial, k, count)
            return Selection(kept, alone[kept])
        with one_thread_if_large(items.matrix):
            search = Search(build(strategy.terms, items), count, random)
            _optimize(search, strategy, items, initial, k)
        return Selection(np.array(search.picks, dtype=np.intp), np.array(search.pick_gains))


def _optimize(search: Search, strategy: Strategy, items: Items, initial: Ints, k: int) -> None:
    assert strategy.optimizer is not None
    everything = np.arange(items.count)
    fills = strategy.optimizer == "naive" and strategy.terms.is_only("mutual-information")
    alone = search.gains(everything) if fills else None
    extended(search.objective, initial.tolist())
    if strategy.optimizer == "bidirectional" and search.objective.monotone:
        warn(
            "this function never falls as items are added, so the bidirectional optimizer just "
            "takes them in random order. It is meant for graph-cut."
        )
    candidates = np.delete(everything, initial)
    if strategy.optimizer == "lazy" and search.objective.slack:
        # Pick t refreshes about n / t gains. Counted evenly, seconds left would show as an hour.
        search.count.early_weight = len(candidates) / _LATE_PICK_GAINS
    if items.costs is not None:
        assert strategy.budget is not None
        is_lazy = strategy.optimizer == "lazy"
        within_budget(search, candidates, k, items.costs, strategy.budget, is_lazy=is_lazy)
    elif alone is None:
        OPTIMIZERS[strategy.optimizer](search, candidates, k)
    else:
        naive_information(search, candidates, k, alone)


def _search_each_class(
    items: Items,
    k: int,
    strategy: Strategy,
    initial: Ints,
    random: np.random.Generator,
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
        members = Items(items.matrix[rows], "row")
        own = replace(strategy, terms=restricted(strategy.terms, rows))
        start = np.flatnonzero(np.isin(rows, initial))
        with stage(position, len(searched)):
            found = _search_all(members, int(quotas[label]), own, start, random)
        indices.append(rows[found.indices])
        gains.append(found.gains)
    return Selection(np.concatenate(indices), np.concatenate(gains))
