"""Selecting rows or attributes of a Dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.submodular._coding import Table
from wekarank.submodular._function import FunctionLike
from wekarank.submodular._inputs import Axis, as_subset
from wekarank.submodular._selection import Plan, Selection, select
from wekarank.submodular._words import Words
from wekarank.support.arrays import Ints
from wekarank.support.errors import InputError, note
from wekarank.support.progress import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Reduction:
    """What `reduce_dataset` kept.

    Attributes
    ----------
    data
        The reduced table, in the input's order and with its values. Where columns were selected,
        a string attribute has become its chosen words' tf-idf columns.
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
    function, optimizer
        The method, in words. Two-phase has no optimiser.
    """

    data: Dataset
    rows: Ints
    attributes: Ints
    selection: Selection
    names: tuple[str, ...]
    axis: Axis
    candidates: int
    function: str
    optimizer: str | None
    _header: tuple[Attribute, ...] = field(repr=False)
    _words: Words | None = field(default=None, repr=False)
    _columns: tuple[int, ...] = field(default=(), repr=False)

    def transform(self, data: Dataset) -> Dataset:
        """Other rows with the input's attributes, such as a test set, in the kept columns."""
        if _layout(data.attributes) != _layout(self._header):
            raise InputError(
                "the attributes differ from those of the data that was reduced. "
                "Give both the same attributes and labels, in the same order.",
                data.source,
            )
        return data if self._words is None else self._words.expand(data).select(self._columns)


def reduce_dataset(
    data: Dataset,
    *,
    rows: int | str | None = None,
    columns: int | str | None = None,
    function: FunctionLike | None = None,
    optimizer: str | None = None,
    per_class: bool = False,
    initial: Iterable[int | str] = (),
    scale: bool = True,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Reduction:
    """Keep some ``rows`` or some ``columns`` of a table: a count, or a percentage like ``"10%"``.

    For the search, nominal attributes are one-hot coded, missing values are imputed, strings
    become tf-idf columns, and numbers are scaled to 0..1 unless ``scale`` is false. An attribute
    is kept or dropped whole. The class is never a feature, never counted, and always kept.

    ``function`` is facility location for rows and feature-based for columns by default.
    ``per_class`` gives each class its share of the rows, and at least one. ``initial`` holds
    0-based rows, or columns by 0-based index or name, to keep besides those asked for. The rest
    is as for `select_rows`.

    Examples
    --------
    >>> from wekarank.data.reading import read
    >>> reduce_dataset(read("iris"), rows="10%", per_class=True).data.class_counts
    array([5, 5, 5])
    """
    if (rows is None) == (columns is None):
        raise InputError("give either rows or columns, as a count or a percentage such as '10%'.")
    axis: Axis = "row" if columns is None else "column"
    plan = Plan.of(axis, function, optimizer, seed)
    _check_data(data, axis, per_class)
    words = Words.fit(data)
    table = Table(words.expand(data), words.is_word, data.is_sparse)
    if not table.data.feature_indices:
        raise InputError("there is no attribute to go by, other than the class.", data.source)
    if axis == "column":
        return _reduce_columns(data, table, words, columns, plan, initial, scale, progress)
    classes = _classes_with_unlabelled_last(data) if per_class else None
    return _reduce_rows(data, table, classes, rows, plan, initial, scale, progress)


def _reduce_rows(
    data: Dataset,
    table: Table,
    classes: Ints | None,
    k: int | str | None,
    plan: Plan,
    initial: Iterable[int | str],
    scale: bool,
    progress: Progress,
) -> Reduction:
    start = as_subset(list(initial), data.n_rows, "row")
    picked = select(table.row_items(plan.terms, scale=scale), k, plan, start, progress, classes)
    kept = np.union1d(start, picked.indices)
    return Reduction(
        data=data.take(kept),
        rows=kept,
        attributes=np.arange(data.n_attributes),
        selection=picked,
        names=(),
        axis="row",
        candidates=data.n_rows,
        function=str(plan.terms),
        optimizer=plan.optimizer,
        _header=data.attributes,
    )


def _reduce_columns(
    data: Dataset,
    table: Table,
    words: Words,
    k: int | str | None,
    plan: Plan,
    initial: Iterable[int | str],
    scale: bool,
    progress: Progress,
) -> Reduction:
    expanded = table.data
    features = np.array(expanded.feature_indices)
    start = [_feature_index(expanded, column) for column in initial]
    items = table.column_items(plan.terms, scale=scale)
    picked = select(items, k, plan, np.searchsorted(features, start), progress)
    picked = replace(picked, indices=features[picked.indices])
    target = [] if expanded.class_index is None else [expanded.class_index]
    kept = sorted([*start, *picked.indices.tolist(), *target])
    return Reduction(
        data=expanded.select(kept),
        rows=np.arange(data.n_rows),
        attributes=np.unique(words.owners[kept]),
        selection=picked,
        names=tuple(expanded.attributes[index].name for index in picked.indices),
        axis="column",
        candidates=len(features),
        function=str(plan.terms),
        optimizer=plan.optimizer,
        _header=data.attributes,
        _words=words,
        _columns=tuple(kept),
    )


def _check_data(data: Dataset, axis: Axis, per_class: bool) -> None:
    if not isinstance(data, Dataset):
        raise InputError("reduce_dataset takes a Dataset. For an array, use select_rows.")
    if per_class and axis == "column":
        raise InputError("only rows can be selected per class. Select rows, or leave that out.")
    if not data.n_rows:
        raise InputError("there are no rows to select from.", data.source)
    if data.weights.min() != data.weights.max():
        note("the rows' weights are kept, but play no part in the selection.")


def _classes_with_unlabelled_last(data: Dataset) -> Ints:
    return np.where(data.y < 0, len(data.classes), data.y)


def _feature_index(data: Dataset, column: int | str) -> int:
    if isinstance(column, str):
        index = data.index_of(column)
    elif isinstance(column, int | np.integer) and 0 <= column < data.n_attributes:
        index = int(column)
    else:
        raise InputError(
            f"initial holds {column!r}, but columns are names or indices from 0 to "
            f"{data.n_attributes - 1}."
        )
    if index == data.class_index:
        raise InputError(
            f"{data.names[index]!r} is the class, which is always kept. "
            "Leave it out of the initial subset."
        )
    return index


def _layout(attributes: tuple[Attribute, ...]) -> list[Attribute]:
    """A header without its strings' values, which differ from file to file."""
    return [replace(each, labels=()) if each.kind == "string" else each for each in attributes]
