"""Checks on settings, so that every function words the same fault in the same way."""

from collections.abc import Collection
from numbers import Integral, Real

from wekarank.support.errors import InputError, did_you_mean


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """``value`` as an int, if it is one from ``low`` to ``high``."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise InputError(f"{name} must be a whole number {span}, not {value!r}.")


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """``value``, if it is among ``choices``."""
    if isinstance(value, str) and value in choices:
        return value
    hint = did_you_mean(str(value), choices)
    raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.{hint}")


def share(name: str, value: object, *, may_be_one: bool = False) -> float:
    """``value`` as a float, if it is above 0 and below 1."""
    hint = ""
    if isinstance(value, Real) and value < 100 and not value <= 0:
        number = float(value)
        if 0 < number < 1 or (may_be_one and number == 1):
            return number
        if 1 < number < 100:
            hint = f" For {number:g}%, give {number / 100:g}."
    top = "at most" if may_be_one else "below"
    raise InputError(f"{name} must be above 0 and {top} 1, not {value!r}.{hint}")
