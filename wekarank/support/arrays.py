"""Names for the array types that the package passes around, and going through them in blocks."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
#: A dense float64 array or a scipy CSR array. scipy ships no types.
Matrix: TypeAlias = Any


def slices(count: int, size: int) -> Iterator[slice]:
    """Runs of ``size`` positions, or of one if that is 0, which together cover ``count``."""
    size = max(1, size)
    return (slice(start, start + size) for start in range(0, count, size))
