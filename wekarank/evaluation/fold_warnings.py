"""Warnings about a split whose figures may mislead."""

from collections.abc import Sequence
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


def warn_of_folds(pairs: Sequence[Pair], train: Dataset, test: Dataset, how: Splitting) -> None:
    """Of small classes, of folds that train on one class, and of copies of test rows."""
    if how.folds is not None and how.split_kind.is_random and how.folds < train.n_rows:
        counts = zip(train.classes, train.class_counts, strict=True)
        if small := [label for label, count in counts if 0 < count < how.folds]:
            warn(
                f"{train.relation}: {some_of(small, 3)} {'has' if len(small) == 1 else 'have'} "
                f"fewer rows than the {how.folds} folds, so per-class figures there rest on few "
                "rows."
            )
    classes = [np.count_nonzero(np.bincount(train.y[rows] + 1)[1:]) for rows, _ in pairs]
    if one_class := sum(int(count < 2) for count in classes):
        warn(
            f"{train.relation}: in {counted(one_class, 'fold')}, the training rows have fewer than "
            "two classes, so the lists there say nothing of the learner. Split so that more rows "
            "train."
        )
    copies, tested = _copies(pairs, train, test), sum(len(rows) for _, rows in pairs)
    if copies >= _MANY_COPIES * tested > 0:
        # Groups can stand in only for plain folds.
        is_plain = how.folds is not None and how.split_column is None
        by_groups = f" with {argument('group')}" if is_plain else ""
        warn(
            f"{train.relation}: {copies:,} of the {tested:,} test rows have an exact copy in "
            "training. If copies record one event, the figures are too high: remove them, or keep "
            f"each event on one side{by_groups}."
        )


def _copies(pairs: Sequence[Pair], train: Dataset, test: Dataset) -> int:
    """How many test rows are equal to one of their fold's training rows."""
    known: dict[int, int] = {}
    train_ids = _row_ids(train, known)
    test_ids = train_ids if test is train else _row_ids(test, known)
    return sum(
        int(np.isin(test_ids[tested], train_ids[trained], kind="table").sum())
        for trained, tested in pairs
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
