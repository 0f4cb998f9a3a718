"""Warnings about a split whose figures may mislead."""

from itertools import pairwise

import numpy as np

from wekarank.cascade.splits import Splitting
from wekarank.data.attribute import decoded
from wekarank.data.dataset import Dataset
from wekarank.data.splitting import Pair
from wekarank.support.arrays import Ints
from wekarank.support.errors import argument, counted, some_of, warn

#: Logging each event twice puts nine rows in ten past this. A few chance copies stay well below.
_MANY_COPIES = 0.25


class FoldWatch:
    """Sees each fold in turn, and then warns."""

    def __init__(self, train: Dataset, test: Dataset, how: Splitting) -> None:
        self._data, self._how = train, how
        known: dict[int, int] = {}
        self._train_ids = _row_ids(train, known)
        self._test_ids = self._train_ids if test is train else _row_ids(test, known)
        self._distinct_rows = len(known)
        self._tested = self._copies = self._one_class_folds = 0

    def see(self, pair: Pair) -> None:
        trained = self._data.y[pair[0]]
        self._one_class_folds += int(np.count_nonzero(np.bincount(trained + 1)[1:]) < 2)
        self._tested += len(pair[1])
        is_trained = np.zeros(self._distinct_rows, dtype=bool)
        is_trained[self._train_ids[pair[0]]] = True
        self._copies += int(is_trained[self._test_ids[pair[1]]].sum())

    def warn(self) -> None:
        if self._how.folds is not None and self._how.split_kind.is_random:
            warn_of_small_classes(self._data, self._how.folds)
        if self._one_class_folds:
            warn(
                f"{self._data.relation}: in {counted(self._one_class_folds, 'fold')}, the training "
                "rows have fewer than two classes, so the lists there say nothing of the learner. "
                "Split so that more rows train."
            )
        if self._copies >= _MANY_COPIES * self._tested > 0:
            warn(
                f"{self._data.relation}: {self._copies:,} of the {self._tested:,} test rows have "
                "an exact copy in training. If copies record one event, the figures are too high: "
                f"remove them, or keep each event on one side{self._by_grouping()}."
            )

    def _by_grouping(self) -> str:
        """Groups can stand in only for plain folds."""
        is_plain = self._how.folds is not None and self._how.split_column is None
        return f" with {argument('group')}" if is_plain else ""


def warn_of_small_classes(data: Dataset, folds: int) -> None:
    counts = zip(data.classes, data.class_counts, strict=True)
    small = [label for label, count in counts if 0 < count < folds]
    if small and folds < data.n_rows:
        warn(
            f"{data.relation}: {some_of(small, 3)} {'has' if len(small) == 1 else 'have'} fewer "
            f"rows than the {folds} folds, so per-class figures there rest on few rows."
        )


def _row_ids(data: Dataset, known: dict[int, int]) -> Ints:
    """A number for each row, equal for equal rows. Only hashes are held, to spare memory."""
    # Each table numbers its own strings, so those are compared as text.
    strings = [at for at, each in enumerate(data.attributes) if each.kind == "string"]
    texts = [decoded(data.column(at), data.attributes[at]) for at in strings]
    if strings:
        data = data.select(at for at in range(data.n_attributes) if at not in strings)
    values = data.values
    if data.is_sparse:
        spans = (slice(start, end) for start, end in pairwise(values.indptr.tolist()))
        rows = (values.indices[span].tobytes() + values.data[span].tobytes() for span in spans)
    else:
        rows = (row.tobytes() for row in values)
    hashes = map(hash, zip(rows, *texts, strict=True))
    return np.array([known.setdefault(each, len(known)) for each in hashes], dtype=np.intp)
