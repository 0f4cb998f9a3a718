"""The table of ways to split rows into training and test rows. Nothing else names its rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from wekarank.bridge.folds import (
    check_folds,
    check_seed,
    percentage_split,
    random_split,
    stratified_folds,
)
from wekarank.data.attribute import distinct_texts
from wekarank.data.columns import class_option, type_option
from wekarank.data.dataset import Dataset
from wekarank.data.splitting import Pair, folds_by_value, group_folds, time_folds
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, counted, did_you_mean, either, shown
from wekarank.support.run import unreported

MAX_FOLDS_BY_VALUE = 1_000
MAX_GIVEN_PAIRS = 100_000


@dataclass(frozen=True, kw_only=True)
class Splitting:
    """A row of `SPLITS` with its settings. What does not apply to that row is None.

    ``splitter`` is the user's own: a scikit-learn splitter, or pairs of row numbers.
    """

    split: str = "folds"
    folds: int | None = None
    seed: int | None = None
    split_column: str | int | None = None
    test: str | None = None
    split_percentage: float | None = None
    preserve_order: bool | None = None
    splitter: Any = field(default=None, repr=False, compare=False)

    @property
    def split_kind(self) -> "Split":
        return SPLITS[self.split]

    @property
    def columns(self) -> list[str | int]:
        return [] if self.split_column is None else [self.split_column]

    @property
    def option(self) -> str:
        """The argument that names the split's column, for a message."""
        name = self.split.replace("-", "_")
        return argument(name if name in column_splits() else "group")

    def describe_split(self) -> str:
        return self.split_kind.describe(self)

    def features(self, data: Dataset) -> Dataset:
        """The data without the split's column, which is no feature."""
        if self.split_column is None:
            return data
        dropped = _column_index(data, self)
        return data.select(at for at in range(data.n_attributes) if at != dropped)

    def column(self, data: Dataset) -> Floats:
        """The values of the split's column, once they are known to be usable."""
        return _column(data, self)

    def tested_values(self, data: Dataset, rows: Ints) -> str | None:
        """The value or the stretch that a fold's test rows have, if the column decides that."""
        if not self.split_kind.column_help or self.split_kind.is_random:
            return None
        index = _column_index(data, self)
        values = data.column(index)[rows]
        ends = np.array([values.min(), values.max()])
        try:
            return " to ".join(distinct_texts(ends, data.attributes[index])[0])
        except ValueError:  # A date may lie outside its pattern's years.
            return None

    def pairs(self, data: Dataset) -> tuple[Iterator[Pair], int]:
        """The pairs, which may be made as they are asked for, and their number.

        ``data`` still has the split's column.
        """
        made = self.split_kind.pairs(data, self)
        return iter(made), len(made) if isinstance(made, list) else self.folds or 1


@dataclass(frozen=True)
class Split:
    """One way to split.

    Attributes
    ----------
    pairs
        The training and test rows of each fold: a list, or else as many as the settings' ``folds``.
    describe
        Its name in reports.
    column_help
        For a split by a column, the help of its flag. The row's name is then that flag and,
        with underscores, Python's argument.
    takes_folds
        Whether the user chooses the number of folds.
    is_random
        Whether a seed draws it. Only then do runs differ, and does the corrected t-test hold.
    independent_rows
        Whether test rows count as independent draws, which bounds on a hit rate assume.
    is_ordered
        Whether the folds follow each other in time, so that the last is nearest to new rows.
    """

    pairs: Callable[[Dataset, Splitting], Iterable[Pair]]
    describe: Callable[[Splitting], str]
    column_help: str | None = None
    takes_folds: bool = True
    is_random: bool = False
    independent_rows: bool = False
    is_ordered: bool = False


def _weka_folds(data: Dataset, how: Splitting, *, reshuffle: bool = True) -> Iterator[Pair]:
    assert how.folds is not None and how.seed is not None  # noqa: PT018
    check_folds(data, how.folds)
    return stratified_folds(data, how.folds, how.seed, shuffle_training=reshuffle)


def _percentage(data: Dataset, how: Splitting) -> list[Pair]:
    assert how.split_percentage is not None
    return [percentage_split(data, how.split_percentage, None if how.preserve_order else how.seed)]


def _random_split(data: Dataset, how: Splitting) -> list[Pair]:
    assert how.split_percentage is not None and how.seed is not None  # noqa: PT018
    return [random_split(data, how.split_percentage, how.seed)]


def _all_rows(data: Dataset, how: Splitting) -> list[Pair]:
    """The test rows are another table's, and whoever holds it tests them all."""
    return [(np.arange(data.n_rows), np.arange(0))]


def _groups(data: Dataset, how: Splitting) -> list[Pair]:
    assert how.folds is not None and how.seed is not None  # noqa: PT018
    groups = _column(data, how)
    _require_distinct(groups, how.folds, "group", data, how)
    return group_folds(data.y, groups, how.folds, how.seed)


def _times(data: Dataset, how: Splitting) -> list[Pair]:
    assert how.folds is not None
    times = _column(data, how)
    _require_distinct(times, how.folds + 1, "time", data, how)
    return time_folds(times, how.folds)


def _values(data: Dataset, how: Splitting) -> list[Pair]:
    values = _column(data, how)
    if not 2 <= (count := len(np.unique(values))) <= MAX_FOLDS_BY_VALUE:
        raise InputError(
            f"each value of {_named(how)} is a fold, and it has {count:,}; from 2 to "
            f"{MAX_FOLDS_BY_VALUE:,} are needed. Choose another column, or for many values use "
            f"{argument('group')}.",
            data.source,
        )
    return folds_by_value(values)


def _given(data: Dataset, how: Splitting) -> list[Pair]:
    given = how.splitter
    try:
        # The user's splitter may start work of its own.
        with unreported():
            if hasattr(given, "split"):
                groups = [] if how.split_column is None else [_column(data, how)]
                given = given.split(how.features(data).to_arrays()[0], data.y, *groups)
            sides = islice(given, MAX_GIVEN_PAIRS + 1)
            pairs = [(_rows(train, data), _rows(test, data)) for train, test in sides]
    except InputError:
        raise
    except (TypeError, ValueError, IndexError) as error:
        if hasattr(how.splitter, "split"):
            lacks_groups = how.split_column is None and "groups" in str(error)
            way_out = " A splitter by groups needs group= too." if lacks_groups else ""
            cause = str(error).rstrip(".")
            raise InputError(f"the splitter in folds failed: {cause}.{way_out}") from error
        raise InputError(
            "folds must be a number, a scikit-learn splitter, or pairs of training and test rows "
            f"counted from 0 ({error})."
        ) from error
    if not 1 <= len(pairs) <= MAX_GIVEN_PAIRS:
        raise InputError(f"folds must give from 1 to {MAX_GIVEN_PAIRS:,} pairs of rows.")
    for number, (train, test) in enumerate(pairs, start=1):
        if len(both := np.intersect1d(train, test)):
            raise InputError(
                f"pair {number} of folds has row {both[0]} on both sides. Keep each row to one."
            )
    return pairs


def _describe_folds(how: Splitting) -> str:
    return f"{how.folds}-fold stratified cross-validation, seed {how.seed}"


def _describe_percentage(how: Splitting) -> str:
    order = "in file order" if how.preserve_order else f"seed {how.seed}"
    return f"split {how.split_percentage:g}% train, remainder test, {order}"


SPLITS = {
    "folds": Split(_weka_folds, _describe_folds, is_random=True, independent_rows=True),
    # The thesis's program did not shuffle each fold's training rows again.
    "thesis-folds": Split(
        lambda data, how: _weka_folds(data, how, reshuffle=False),
        _describe_folds,
        is_random=True,
        independent_rows=True,
    ),
    "test-file": Split(
        _all_rows, lambda how: "supplied test set", takes_folds=False, independent_rows=True
    ),
    "percentage": Split(
        _percentage, _describe_percentage, takes_folds=False, is_random=True, independent_rows=True
    ),
    "in-order": Split(_percentage, _describe_percentage, takes_folds=False, independent_rows=True),
    "random-split": Split(
        _random_split,
        lambda how: f"stratified {_describe_percentage(how)}",
        takes_folds=False,
        is_random=True,
        independent_rows=True,
    ),
    "group": Split(
        _groups,
        lambda how: f"{how.folds} folds of whole groups by {_named(how)}, seed {how.seed}",
        "Keep rows with the same value of this column in one fold.",
        is_random=True,
    ),
    "time": Split(
        _times,
        lambda how: f"{how.folds} folds in the order of {_named(how)}, each trained on its past",
        "Train on the past and test on the next stretch, by this column.",
        is_ordered=True,
    ),
    "fold-column": Split(
        _values,
        lambda how: f"a fold for each value of {_named(how)}",
        "Each value of this column is a fold.",
        takes_folds=False,
    ),
    "given": Split(_given, lambda how: "folds given by the user", takes_folds=False),
}


def column_splits() -> dict[str, str]:
    """The rows that split by a column: Python's argument for each, and the row's name."""
    return {name.replace("-", "_"): name for name, split in SPLITS.items() if split.column_help}


def check_column_arguments(columns: Mapping[str, Any]) -> None:
    """A function's ``**split`` takes only these, and refuses others as Python would."""
    for name in columns.keys() - column_splits().keys():
        hint = did_you_mean(name, column_splits())
        raise TypeError(f"got an unexpected keyword argument {name!r}.{hint}")


def choose_folds(
    folds: Any = 10, seed: int = 1, protocol: str = "weka", columns: Mapping[str, Any] | None = None
) -> Splitting:
    """From a function's arguments. ``columns`` are its ``group``, ``time`` and the like."""
    known = column_splits()
    check_column_arguments(columns or {})
    named = {name: column for name, column in (columns or {}).items() if column is not None}
    if len(named) > 1:
        given = " and ".join(argument(name) for name in named)
        raise InputError(f"{given} are different splits. Give only one.")
    how = Splitting(split="folds" if protocol == "weka" else "thesis-folds", seed=check_seed(seed))
    for name, column in named.items():
        how = replace(how, split=known[name], split_column=column)
    if not isinstance(folds, str) and (hasattr(folds, "split") or isinstance(folds, Iterable)):
        if named and (how.split != "group" or not hasattr(folds, "split")):
            raise InputError(f"folds already says how to split, so leave out {next(iter(named))}.")
        return replace(how, split="given", splitter=folds if hasattr(folds, "split") else [*folds])
    count = whole_number(argument("folds"), folds, 2)
    return replace(how, folds=count if how.split_kind.takes_folds else None)


def choose_holdout(
    has_test: bool, percentage: object, preserve_order: bool, *, as_experimenter: bool = False
) -> Splitting | None:
    """From a function's arguments, without a seed. None if they ask for no single test set.

    Weka's Experimenter stratifies its split, and Weka's command line does not.
    """
    setting = argument("split_percentage")
    if has_test and percentage is not None:
        raise InputError(f"{setting} and a test set are different tests. Give only one.")
    if not isinstance(preserve_order, bool | np.bool_ | None):
        raise InputError(f"preserve_order must be true or false, not {preserve_order!r}.")
    if percentage is None:
        if preserve_order:
            raise InputError(f"{argument('preserve_order')} applies only with {setting}.")
        return Splitting(split="test-file") if has_test else None
    if isinstance(percentage, bool) or not isinstance(percentage, Real):
        raise InputError(f"the split percentage must be a number, not {percentage!r}.")
    if not 0 < (share := float(percentage)) < 100:
        raise InputError(f"the split percentage must be between 0 and 100, not {share:g}.")
    split = "in-order" if preserve_order else "random-split" if as_experimenter else "percentage"
    return Splitting(split=split, split_percentage=share, preserve_order=bool(preserve_order))


def _named(how: Splitting) -> str:
    return shown(str(how.split_column))


def _column_index(data: Dataset, how: Splitting) -> int:
    if not isinstance(how.split_column, str | int):
        raise InputError(
            "a split's column is given by its name or its position from 1, not as "
            f"{type(how.split_column).__name__}. Add the values to the data as a column."
        )
    index = data.index_of(how.split_column)
    if index == data.class_index:
        raise InputError(
            f"{_named(how)} is the class, so it cannot also split the rows. Choose the class with "
            f"{class_option()}.",
            data.source,
        )
    return index


def _column(data: Dataset, how: Splitting) -> Floats:
    attribute = data.attributes[_column_index(data, how)]
    if attribute.has_labels and how.split_kind.is_ordered:
        typed = type_option(attribute.name, "date:dd/MM/yyyy")
        in_python = f"pandas.to_datetime for a frame, or read(file, {typed})"
        raise InputError(
            f"{shown(attribute.name)} holds labels, which have no order in time. Read it as dates "
            f"or numbers, as in: {either(in_python, typed)}",
            data.source,
        )
    values = data.column(_column_index(data, how))
    if len(missing := np.flatnonzero(np.isnan(values))):
        raise InputError(
            f"{_named(how)} has no value in {counted(len(missing), 'row')}, first in row "
            f"{missing[0] + 1:,}, and the split needs one in each. Fill them in, or remove those "
            "rows.",
            data.source,
        )
    return values


def _require_distinct(
    values: Floats, needed: int, noun: str, data: Dataset, how: Splitting
) -> None:
    if (count := len(np.unique(values))) < needed:
        assert how.folds is not None
        most = count - (needed - how.folds)
        way_out = "Choose another column."
        if most >= 2:
            way_out = f"Lower {argument('folds')} to {most}, or choose another column."
        raise InputError(
            f"{how.folds:,} folds need {needed:,} different {noun}s, and {_named(how)} has "
            f"{count:,}. {way_out}",
            data.source,
        )


def _rows(given: Any, data: Dataset) -> Ints:
    """Row numbers, from those or from a mask."""
    rows: Ints = np.arange(data.n_rows)[np.asarray(given)]
    if rows.ndim != 1 or not len(rows):
        raise ValueError("each side of a pair must be a list of rows, and not empty")
    return rows
