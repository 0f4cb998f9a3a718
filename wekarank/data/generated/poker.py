"""Five-card deals that stand in for the thesis's sample of UCI's Poker Hand."""

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.generated.drawing import Drawn, shuffled_classes
from wekarank.support.arrays import Ints

#: UCI's training set with at most 1,000 rows a class, from nothing (0) to royal flush (9).
COUNTS = (1000, 1000, 1000, 513, 93, 54, 36, 6, 5, 5)
ROWS = sum(COUNTS)

NOTHING, STRAIGHT, FLUSH, STRAIGHT_FLUSH, ROYAL_FLUSH = 0, 4, 5, 8, 9

#: For the classes with repeated ranks: which cards share one.
_RANK_PATTERNS = {
    1: (0, 0, 1, 2, 3),
    2: (0, 0, 1, 1, 2),
    3: (0, 0, 0, 1, 2),
    6: (0, 0, 0, 1, 1),
    7: (0, 0, 0, 0, 1),
}
#: The ten straights, with the ace as 0. The last runs from ten to ace.
_RUNS = (np.arange(10)[:, None] + np.arange(5)) % 13


def deals(random: np.random.RandomState, rows: int) -> Drawn:
    """Each row is uniform over its class's deals.

    Hands are built class by class, since dealing until five royal flushes turn up would take
    three million deals.
    """
    classes = shuffled_classes(random, COUNTS, rows)
    cards = np.empty((rows, 5, 2))
    for hand in range(len(COUNTS)):
        chosen = classes == hand
        cards[chosen] = np.stack(_hands(random, hand, int(chosen.sum())), axis=2) + 1
    dealt = np.take_along_axis(cards, _permutations(random, rows, 5)[:, :, None], axis=1)
    names = [f"{part}{card}" for card in range(1, 6) for part in "SC"]
    target = Attribute.nominal("class", map(str, range(len(COUNTS))))
    return np.column_stack([dealt.reshape(rows, 10), classes]), (*map(Attribute, names), target)


def _hands(random: np.random.RandomState, hand: int, count: int) -> tuple[Ints, Ints]:
    """0-based suits and ranks, each ``count`` × 5."""
    if hand in _RANK_PATTERNS:
        return _hands_with_repeats(random, _RANK_PATTERNS[hand], count)
    if hand in (NOTHING, FLUSH):
        ranks = _broken_ranks(random, count)
    else:
        low, high = {STRAIGHT: (0, 10), STRAIGHT_FLUSH: (0, 9), ROYAL_FLUSH: (9, 10)}[hand]
        ranks = _RUNS[random.randint(low, high, count)]
    if hand in (NOTHING, STRAIGHT):
        return _mixed_suits(random, count), ranks
    return random.randint(0, 4, (count, 1)).repeat(5, axis=1), ranks


def _hands_with_repeats(
    random: np.random.RandomState, pattern: tuple[int, ...], count: int
) -> tuple[Ints, Ints]:
    ranks = _permutations(random, count, 13)[:, pattern]
    suits = [_permutations(random, count, 4)[:, :size] for size in np.bincount(pattern)]
    return np.hstack(suits), ranks


def _broken_ranks(random: np.random.RandomState, count: int) -> Ints:
    """Five different ranks that are not a straight."""
    ranks = _permutations(random, count, 13)[:, :5]
    is_run = np.isin((1 << ranks).sum(axis=1), (1 << _RUNS).sum(axis=1))
    if is_run.any():
        ranks[is_run] = _broken_ranks(random, int(is_run.sum()))
    return ranks


def _mixed_suits(random: np.random.RandomState, count: int) -> Ints:
    suits = random.randint(0, 4, (count, 5))
    is_flush = (suits == suits[:, :1]).all(axis=1)
    if is_flush.any():
        suits[is_flush] = _mixed_suits(random, int(is_flush.sum()))
    return suits


def _permutations(random: np.random.RandomState, count: int, size: int) -> Ints:
    return random.random_sample((count, size)).argsort(axis=1)
