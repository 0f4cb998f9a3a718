"""Selecting rows or attributes of a Dataset."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.column_roles import refuse_identifiers
from wekarank.data.dataset import Dataset, from_state, to_state
from wekarank.data.io.reading import as_dataset, as_matching, cut_to
from wekarank.data.words import Words
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.submodular._dataset_items import CodedItems
from wekarank.submodular._function import FunctionLike
from wekarank.submodular._inputs import Axis, as_subset
from wekarank.submodular._selection import Selection, Strategy, select
from wekarank.submodular.defaults import can_use_class, goes_by_class
from wekarank.support.arrays import Ints
from wekarank.support.errors import InputError, argument, counted, either
from wekarank.support.frames import as_pandas, is_frame
from wekarank.support.pickling import Pickled
from wekarank.support.run import Progress, running


@dataclass(frozen=True, eq=False, repr=False)
class Reduction(Displayed, Pickled):
    """What `reduce_dataset` kept.

    Attributes
    ----------
    original
        The input. None in a result that was pickled before it had this attribute.
    reduced
        The kept rows or columns, in the input's order and with its values. Where columns were
        selected, a string attribute has become its chosen words' tf-idf columns.
    rows, attributes
        The input's kept 0-based rows and attributes, in rising order, with the initial subset
        and the class. A string attribute is kept if any of its words is.
    selection
        The picks in order, with their gains. Columns are numbered as the input's attributes,
        after each string attribute has been replaced by its words.
    names
        The picked columns' names in that order; empty where rows were selected.
    axis, candidates
        ``row`` or ``column``, and how many of those there were to choose from.
    function, optimizer, per_class, budget
        The method. Two-phase has no optimiser.
    """

    _public_name = "wekarank.submodular.Reduction"

    original: Dataset | None
    reduced: Dataset
    rows: Ints
    attributes: Ints
    selection: Selection
    names: tuple[str, ...]
    axis: Axis
    candidates: int
    function: str
    optimizer: str | None
    per_class: bool
    budget: float | None
    #: The input's attributes, their words, and the kept columns once those are spelt out.
    _header: tuple[Attribute, ...]
    _words: Words | None = None
    _columns: tuple[int, ...] = ()

    def __repr__(self) -> str:
        share = f"{len(self.selection):,} of {counted(self.candidates, self.axis)}"
        return f"<Reduction: {share} by {self.function}>"

    @property
    def dropped_rows(self) -> Ints:
        """The input's 0-based rows that were not kept."""
        n_rows = self.candidates if self.axis == "row" else len(self.rows)
        return np.setdiff1d(np.arange(n_rows), self.rows)

    def to_frame(self) -> Any:
        """The picks as a table. For the kept data, use ``reduced.to_frame()``.

        Returns
        -------
        pandas.DataFrame
            A row for each pick, in order: its 0-based ``row``, or its ``column`` and ``name``,
            then its ``gain`` and any ``cost``.
        """
        import pandas as pd

        from wekarank.submodular.report import reduction_fields

        return pd.DataFrame(reduction_fields(self))

    def transform(self, data: Any) -> Any:
        """Cut other rows, such as a test set, to the kept columns. No row is dropped.

        Parameters
        ----------
        data
            A `Dataset`, a frame or a file. Attributes are matched by name, and the class may be
            absent.

        Returns
        -------
        Dataset or pandas.DataFrame
            A frame for a frame, with the same index, and else a `Dataset`.

        Raises
        ------
        InputError
            If an attribute that is needed is absent or of another type.
        """
        words = self._words
        if words is None or not words.vectorizers:
            return cut_to(data, self.reduced, new_classes=True)
        data, target = as_pandas(data), self.reduced.class_index
        class_index = None if target is None else int(words.owners[self._columns[target]])
        header = Dataset(np.empty((0, len(self._header))), self._header, class_index)
        cut = words.expand(as_matching(data, header, new_classes=True)).select(self._columns)
        if not is_frame(data):
            return cut
        frame = cut.to_frame().set_axis(data.index)
        lacks_class = target is not None and cut.names[target] not in data.columns
        return frame.drop(columns=cut.class_attribute.name) if lacks_class else frame

    def _state(self) -> dict[str, Any]:
        return vars(self) | {
            "original": None if self.original is None else to_state(self.original),
            "reduced": to_state(self.reduced),
            "source": self.reduced.source,
            "_header": [attribute.to_json() for attribute in self._header],
            "_words": None if self._words is None else self._words.to_state(),
        }

    def _take_state(self, state: dict[str, Any]) -> None:
        def table(name: str) -> Dataset:
            return replace(from_state(state[name]), source=state["source"])

        attributes = tuple(Attribute(**entry) for entry in state["_header"])
        header, words = Dataset(np.empty((0, len(attributes))), attributes), state["_words"]
        vars(self).update(
            {name: value for name, value in state.items() if name != "source"},
            original=None if state["original"] is None else table("original"),
            reduced=table("reduced"),
            _header=attributes,
            _words=None if words is None else Words.from_state(words, header),
        )

    def _report(self) -> Report:
        from wekarank.submodular.report import selection_report

        return selection_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.submodular.report import draw_gains

        draw_gains(self, axes)


def reduce_dataset(
    data: Any,
    *,
    rows: int | str | None = None,
    columns: int | str | None = None,
    function: FunctionLike | None = None,
    optimizer: str | None = None,
    per_class: bool | None = None,
    initial: Iterable[int | str] = (),
    costs: Any = None,
    budget: float | None = None,
    scale: bool = True,
    seed: int = 1,
    progress: Progress | None = None,
) -> Reduction:
    """Keep some rows or some columns of a table.

    For the search, nominal attributes are one-hot coded, missing values are imputed, and strings
    become tf-idf columns. An attribute is kept or dropped whole. The class is never a feature,
    never counted, and always kept.

    Parameters
    ----------
    data
        A `Dataset`, a frame, a file or a bundled set's name.
    rows, columns
        Give one: a count, or a percentage such as ``"10%"``. With a budget it is a cap.
    function
        As for `select_rows`. The default for columns is ``jmi`` where there are two classes or
        more, and else ``feature-based``. For rows it is ``herding`` class by class, and else
        ``facility-location``.
    per_class
        Give each class its share of the rows, and at least one. That is the default where there
        are two classes or more, and no budget.
    initial
        0-based rows, or columns by 0-based index or name, to keep besides those asked for.
    costs
        For rows, the name of a numeric attribute, which then is no feature. For columns, a dict
        from names to costs, where the others cost 1. Or one number for each candidate.
    budget
        The most that the picks may cost together.
    scale
        Search on numbers scaled to 0..1.
    optimizer, seed, progress
        As for `select_rows`.

    Returns
    -------
    Reduction
        The reduced table, and the picks.

    Raises
    ------
    InputError
        If there is nothing to choose from, or the settings do not suit each other or the data.

    Examples
    --------
    >>> reduce_dataset("iris", rows="10%").reduced.class_counts
    array([5, 5, 5])
    >>> reduce_dataset("iris", columns=2)
    <Reduction: 2 of 4 columns by jmi>
    """
    if (rows is None) == (columns is None):
        raise InputError("give either rows or columns, as a count or a percentage such as '10%'.")
    axis: Axis = "row" if columns is None else "column"
    data = _checked_data(data, axis, per_class)
    by_class = goes_by_class(can_use_class(data), per_class, axis, budget)
    strategy = Strategy.of(axis, by_class, function, optimizer, seed, costs, budget)
    if not scale and not strategy.terms.reads_magnitudes:
        raise InputError(
            f"{either('scale=False', '--no-scale')} does nothing with {strategy.terms}. Leave it "
            f"out, or choose another {argument('function')}."
        )
    with running(progress=progress):
        if axis == "row":
            kept = _keep_rows(data, rows, strategy, list(initial), costs, scale, by_class)
        else:
            kept = _keep_columns(data, columns, strategy, list(initial), costs, scale)
    return Reduction(
        original=data,
        axis=axis,
        function=str(strategy.terms),
        optimizer=strategy.optimizer,
        per_class=axis == "row" and by_class,
        budget=budget,
        _header=data.attributes,
        **kept,
    )


def _keep_rows(
    data: Dataset,
    k: int | str | None,
    strategy: Strategy,
    initial: list[Any],
    costs: Any,
    scale: bool,
    per_class: bool,
) -> dict[str, Any]:
    """The fields of a `Reduction` that depend on the axis, here and in `_keep_columns`."""
    searched, costs = _row_costs(data, costs)
    table = CodedItems(searched)
    # Rows without a class form a last class of their own.
    classes = np.where(data.y < 0, len(data.classes), data.y) if per_class else None
    start = as_subset(initial, data.n_rows, "row")
    items = table.row_items(strategy.terms, scale=scale).priced(costs)
    picked = select(items, k, strategy, start, classes)
    kept = np.union1d(start, picked.indices)
    return {
        "reduced": data.take(kept),
        "rows": kept,
        "attributes": np.arange(data.n_attributes),
        "selection": picked,
        "names": (),
        "candidates": data.n_rows,
    }


def _keep_columns(
    data: Dataset,
    k: int | str | None,
    strategy: Strategy,
    initial: list[Any],
    costs: Any,
    scale: bool,
) -> dict[str, Any]:
    table = CodedItems(data)
    expanded = table.data
    features = np.array(expanded.feature_indices)
    start = [_feature_index(expanded, each, "the initial subset") for each in initial]
    items = table.column_items(strategy.terms, scale=scale).priced(_column_costs(expanded, costs))
    picked = select(items, k, strategy, np.searchsorted(features, start))
    picked = replace(picked, indices=features[picked.indices])
    if strategy.terms.needs_class:
        refuse_identifiers(expanded, picked.indices.tolist())
    target = [] if expanded.class_index is None else [expanded.class_index]
    kept = sorted([*start, *picked.indices.tolist(), *target])
    return {
        "reduced": expanded.select(kept),
        "rows": np.arange(data.n_rows),
        "attributes": np.unique(table.words.owners[kept]),
        "selection": picked,
        "names": tuple(expanded.attributes[index].name for index in picked.indices),
        "candidates": len(features),
        "_words": table.words,
        "_columns": tuple(kept),
    }


def _row_costs(data: Dataset, costs: Any) -> tuple[Dataset, Any]:
    """The data without the attribute that holds the costs, and the costs."""
    name = argument("costs")
    if isinstance(costs, Mapping):
        raise InputError(f"for rows, {name} names the attribute that holds each row's cost.")
    if not isinstance(costs, str):
        return data, costs
    index = data.index_of(costs)
    if (kind := data.attributes[index].kind) != "numeric":
        raise InputError(f"{name} needs a numeric attribute, but {costs!r} is {kind}.", data.source)
    others = (other for other in range(data.n_attributes) if other != index)
    return data.select(others), data.column(index)


def _column_costs(data: Dataset, costs: Any) -> Any:
    name = argument("costs")
    if isinstance(costs, str):
        example = either("{'age': 2}", "age=2")
        raise InputError(f"for columns, {name} gives names and their costs, as in {example}.")
    if not hasattr(costs, "items"):
        return costs
    named = {_feature_index(data, column, name): cost for column, cost in costs.items()}
    return [named.get(index, 1) for index in data.feature_indices]


def _checked_data(given: Any, axis: Axis, per_class: bool | None) -> Dataset:
    if isinstance(given, np.ndarray | list) or hasattr(given, "tocsr"):
        raise InputError(f"reduce_dataset takes a Dataset. For an array, use select_{axis}s.")
    data = as_dataset(given)
    if per_class is not None and axis == "column":
        raise InputError("only rows can be selected per class. Select rows, or leave that out.")
    if not data.n_rows:
        raise InputError("there are no rows to select from.", data.source)
    return data


def _feature_index(data: Dataset, column: int | str, place: str) -> int:
    if isinstance(column, str):
        index = data.index_of(column)
    elif isinstance(column, int | np.integer) and 0 <= column < data.n_attributes:
        index = int(column)
    else:
        raise InputError(
            f"{place} holds {column!r}, but columns are names or indices from 0 to "
            f"{data.n_attributes - 1}."
        )
    if index == data.class_index:
        raise InputError(
            f"{data.names[index]!r} is the class, which is always kept. Leave it out of {place}."
        )
    return index
