"""Tables 4.1–4.5: the lists of the thesis's Figures 4.1 and 4.2, scored by our metrics."""

import numpy as np

from wekarank.ranking.scoring import score_rankings
from wekarank.support.arrays import Floats

#: Each row's true class and list.
_FIGURE_4_1 = [("A", order) for order in ("ABCDE", "BACDE", "CDABE", "EADBC", "BACDE", "BCDEA")]
_FIGURE_4_2 = [
    *(("A", order) for order in ("ABC", "BAC", "BCA", "CBA")),
    *(("B", order) for order in ("BAC", "BCA", "BAC", "CBA")),
    *(("C", order) for order in ("CBA", "ABC")),
]


def worked_examples() -> dict[str, Floats]:
    """Each table's cells, laid out as in the thesis."""
    first, second = (
        score_rankings([actual for actual, _ in rows], [list(order) for _, order in rows])
        for rows in (_FIGURE_4_1, _FIGURE_4_2)
    )
    return {
        "4.1": np.array([first.accuracy]).T,
        "4.2": second.confusion[0].T,
        "4.3": second.confusion[1].T,
        "4.4": np.vstack([second.precision_per_class[:2], second.recall_per_class[:2]]),
        "4.5": np.array([second.precision[:2], second.recall[:2]]).T,
    }
