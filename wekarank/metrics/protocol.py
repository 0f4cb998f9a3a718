"""The protocols and modes, and the limits on a list's length."""

from typing import Literal, TypeAlias

from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument

#: ``thesis`` is the original program's behaviour, faults included; see docs/method.md.
Protocol: TypeAlias = Literal["weka", "thesis"]
Mode: TypeAlias = Literal["dynamic", "static"]

PROTOCOLS = ("weka", "thesis")
MODES = ("dynamic", "static")
DEFAULT_K = 3
MAX_CLASSES = 2_000
#: Each level has a classes × classes confusion matrix.
MAX_CONFUSION_CELLS = 50_000_000


def list_length(
    k: int | None, n_classes: int, source: str | None = None, default: int = DEFAULT_K
) -> int:
    """``k`` once checked, or for None the default, cut to the number of classes."""
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"the class has {n_classes:,} labels, past the limit of {MAX_CLASSES:,}. "
            f"If it is an identifier, choose another with {argument('class_attribute')}.",
            source,
        )
    length = min(default, n_classes) if k is None else whole_number("k", k, 1)
    if length > n_classes:
        raise InputError(
            f"k is {length}, but there are only {n_classes} classes. "
            f"Give a k from 1 to {n_classes}.",
            source,
        )
    if length * n_classes**2 > MAX_CONFUSION_CELLS:
        limit = MAX_CONFUSION_CELLS // n_classes**2
        raise InputError(f"with {n_classes:,} classes, k can be at most {limit}.", source)
    return length
