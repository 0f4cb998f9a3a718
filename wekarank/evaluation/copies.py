"""Finding the test rows that a model has seen in training."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from wekarank.data.attribute import decoded
from wekarank.data.dataset import Dataset
from wekarank.data.splitting import Pair
from wekarank.support.arrays import Bools, Ints


def have_copies(pairs: Iterable[Pair], train: Dataset, test: Dataset) -> Bools:
    """For each pair's test rows in turn, whether a training row has the same values and class."""
    known: dict[int, int] = {}
    train_ids = _row_ids(train, known)
    test_ids = train_ids if test is train else _row_ids(test, known)
    return np.concatenate(
        [np.isin(test_ids[tested], train_ids[trained], kind="table") for trained, tested in pairs]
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
