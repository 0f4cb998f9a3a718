"""Finding rows that are copies of others: the same values, and the same class."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from wekarank.data.attribute import decoded
from wekarank.data.dataset import Dataset
from wekarank.data.splitting import Pair
from wekarank.support.arrays import Bools, Ints

#: This share of rows that the models know by heart adds a twentieth to the misses, at most.
HARMLESS_COPIES = 0.05
#: Chance is no explanation of copies if it makes a pair of equal rows in fewer tables than this.
_PLAUSIBLE = 0.01
_SAMPLE_CELLS = 2**21
#: By so many standard deviations must one number of copies stand out from its neighbours.
_STANDS_OUT = 2.5
_MOST_TIMES_LOGGED = 5


def have_copies(pairs: Iterable[Pair], train: Dataset, test: Dataset) -> Bools:
    """For each pair's test rows in turn, whether a training row has the same values and class."""
    known: dict[int, int] = {}
    train_ids = row_ids(train, known)
    test_ids = train_ids if test is train else row_ids(test, known)
    return np.concatenate(
        [np.isin(test_ids[tested], train_ids[trained], kind="table") for trained, tested in pairs]
    )


def originals(data: Dataset) -> Ints:
    """For each row, the first row that records the same event, which is mostly the row itself.

    Where rows can be equal by chance, as with a few nominal attributes, copies are events of their
    own, unless their numbers show that events were logged several times.
    """
    ids = row_ids(data)
    _, firsts, sizes = np.unique(ids, return_index=True, return_counts=True)
    if len(firsts) == data.n_rows or not may_coincide(data, ids):
        return firsts[ids]
    order = np.argsort(ids, kind="stable")
    places = np.arange(data.n_rows) - np.repeat(sizes.cumsum() - sizes, sizes)
    found = np.empty_like(order)
    found[order] = order[np.arange(data.n_rows) - places % _times_logged(sizes)]
    return found


def kept_together(pairs: Iterable[Pair], original: Ints) -> list[Pair]:
    """The pairs with each copy training where its ``original`` does, and never tested.

    A pair that is left with no test row is dropped.
    """
    kept = ((with_copies(train, original), test[original[test] == test]) for train, test in pairs)
    return [(train, test) for train, test in kept if len(test)]


def with_copies(rows: Ints, original: Ints) -> Ints:
    """The rows whose original is among ``rows``, in that order as far as it goes."""
    belongs = np.isin(original, rows)
    return np.concatenate([rows[belongs[rows]], np.setdiff1d(np.flatnonzero(belongs), rows)])


def may_coincide(data: Dataset, ids: Ints) -> bool:
    """Whether two rows could well be equal by chance, were each column drawn by itself.

    ``ids`` are the data's `row_ids`.
    """
    from scipy.sparse import coo_array

    if all(attribute.kind == "nominal" for attribute in data.attributes):
        return True
    firsts = np.unique(ids, return_index=True)[1]
    size = max(100, _SAMPLE_CELLS // data.n_attributes)
    sample = data.take(np.random.default_rng(0).permutation(firsts)[:size])
    cells, n = coo_array(sample.values), sample.n_rows
    # As one complex number, a column and a value are sorted and counted together.
    found, counts = np.unique(cells.col + 1j * np.nan_to_num(cells.data, nan=0), return_counts=True)
    zeros = n - np.bincount(cells.col, minlength=data.n_attributes)
    equal = np.bincount(found.real.astype(np.intp), counts * (counts - 1.0), data.n_attributes)
    # One pair more, since a few rows without equal values do not show that there are none.
    chances = (equal + zeros * (zeros - 1.0) + 1) / (n * (n - 1) + 1)
    return bool(chances.prod() * data.n_rows**2 / 2 >= _PLAUSIBLE)


def _times_logged(sizes: Ints) -> int:
    """From the number of copies of each distinct row.

    Independent draws give each row a Poisson number of copies. For any mixture of those, the count
    of rows with m copies, times m!, is at most the geometric mean of that for m − 1 and m + 1.
    """
    counts = np.bincount(sizes, minlength=_MOST_TIMES_LOGGED + 2) + 1.0
    times = np.arange(2, _MOST_TIMES_LOGGED + 1)
    below, own, above = counts[times - 1], counts[times], counts[times + 1]
    excess = np.log(own**2 * times / (below * above * (times + 1)))
    deviations = excess / np.sqrt(4 / own + 1 / below + 1 / above)
    return int(next(iter(times[deviations > _STANDS_OUT]), 1))


def row_ids(data: Dataset, known: dict[int, int] | None = None) -> Ints:
    """A number for each row, equal for equal rows. Only hashes are held, to spare memory.

    Tables that share a ``known`` get the same numbers.
    """
    known = {} if known is None else known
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
