"""Three bivariate normal classes (Marques 2015, sections 3.2 and 4.6.1)."""

from collections.abc import Sequence

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.generated.drawing import Drawn, shuffled_classes

ROWS = 4500
#: In the order in which section 4.6.1 names them. It matters, as the tie fault favours the class
#: declared first: with green earlier, IBk's published 8-point gain comes out at 5 or 6.
CLASSES = ("blue", "red", "green")
COVARIANCE = ((2.5, 1.5), (1.5, 2.5))

#: Rows of each of `CLASSES` (Table 4.15).
BALANCES = {
    "balanced": (1500, 1500, 1500),
    "normal": (1000, 1000, 2500),
    "unbalanced": (250, 250, 4000),
}
#: Both coordinates of each class's centre. The thesis states only the first set of centres; the
#: others are read from its Figure 4.4.
POSITIONS = {"near": (7, 3, 5), "adjacent": (7, 3, 12), "distant": (7, 3, 20)}

KINDS = tuple(f"{balance}-{position}" for position in POSITIONS for balance in BALANCES)


def clouds(random: np.random.RandomState, rows: int, kind: str) -> Drawn:
    balance, position = kind.split("-")
    return clouds_of(random, rows, BALANCES[balance], POSITIONS[position])


def clouds_of(
    random: np.random.RandomState, rows: int, counts: Sequence[int], centres: Sequence[float]
) -> Drawn:
    classes = shuffled_classes(random, counts, rows)
    # Cholesky's factor is unique, while multivariate_normal's depends on the LAPACK in use.
    spread = random.standard_normal((rows, 2)) @ np.linalg.cholesky(COVARIANCE).T
    points = (np.array(centres)[classes, None] + spread).round(6)
    attributes = (Attribute("x"), Attribute("y"), Attribute.nominal("class", CLASSES))
    return np.column_stack([points, classes]), attributes
