"""Simulated data sets: the thesis's Gaussian clouds, poker deals and network faults."""

from wekarank.data.dataset import Dataset
from wekarank.data.generated import gaussians, network, poker
from wekarank.data.generated.drawing import frozen_random
from wekarank.support.checks import one_of, whole_number

KINDS = ("network", "poker-hand", *gaussians.KINDS)

#: A million network faults take 1.6 GB.
MAX_ROWS = 1_000_000


def generate(kind: str, *, seed: int = 1, rows: int | None = None) -> Dataset:
    """Simulate a data set. Its relation name says that it is simulated.

    Parameters
    ----------
    kind
        ``"network"``: faults in one fixed network, with 201 measurements and 42 nodes as classes.
        ``"poker-hand"``: deals of five cards, with the class counts of the thesis's sample.
        ``"balanced-near"`` and the like: the three Gaussian classes of Marques (2015), section
        4.6, as ``balanced``, ``normal`` or ``unbalanced``, then ``near``, ``adjacent`` or
        ``distant``.
    seed
        Another seed gives other rows from the same source, under the same header.
    rows
        By default the thesis's size: 2,846, 3,712 and 4,500.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If the kind is unknown, the seed is negative, or ``rows`` is not from 1 to a million.

    Examples
    --------
    >>> generate("unbalanced-near").class_counts.tolist()
    [250, 250, 4000]
    """
    one_of("kind", kind, KINDS)
    random = frozen_random(whole_number("seed", seed, 0))
    size = None if rows is None else whole_number("rows", rows, 1, MAX_ROWS)
    if kind == "network":
        values, attributes = network.faults(random, size or network.ROWS)
    elif kind == "poker-hand":
        values, attributes = poker.deals(random, size or poker.ROWS)
    else:
        values, attributes = gaussians.clouds(random, size or gaussians.ROWS, kind)
    values.flags.writeable = False
    relation = f"simulated-{kind}-seed-{seed}"
    return Dataset(values, attributes, len(attributes) - 1, relation=relation)
