"""Numbers to and from text, without losing a bit."""

import math
import re

import numpy as np

from wekarank.support.arrays import Floats

PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
TRUTH_VALUES = {"false": 0.0, "true": 1.0}
#: How scipy's ARFF reader gives a missing label.
SCIPY_MISSING = b"?"


def number_text(value: float) -> str:
    """The shortest text that reads back as the same double: ``2``, ``0.1``, ``1e+300``."""
    return repr(float(value)).removesuffix(".0")


def plain_number(text: str) -> float | None:
    """The finite number that the text spells in the plain way, if any."""
    if PLAIN_NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    return None


def label_text(value: object) -> str:
    """A Python value as a label. 1 and 1.0 are the same label."""
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return number_text(value + 0.0) if isinstance(value, float) else str(value)


def are_whole(numbers: Floats) -> bool:
    """Whether all are whole or missing."""
    return not ((np.floor(numbers) < numbers) | np.isinf(numbers)).any()


def exact_doubles() -> dict[str, str]:
    """The setting with which `pandas.read_csv` rounds as Python does. From 3.1 it needs none."""
    import pandas as pd

    version = tuple(map(int, pd.__version__.split(".")[:2]))
    return {"float_precision": "round_trip"} if version < (3, 1) else {}
