"""Numbers to and from text, without losing a bit."""

import math
import re

PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def number_text(value: float) -> str:
    """The shortest text that reads back as the same double: ``2``, ``0.1``, ``1e+300``."""
    return repr(float(value)).removesuffix(".0")


def plain_number(text: str) -> float | None:
    """The finite number that the text spells in the plain way, if any."""
    if PLAIN_NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    return None
