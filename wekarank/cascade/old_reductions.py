"""Reductions as models, pickles and batches of 0.1.0 and 0.2.0 spell them.

A setting that they leave out had the paper's value, which is no longer the default.
"""

from contextlib import suppress
from typing import Any

from wekarank.cascade.reductions import Reducer, parse_reduction, unchecked_reduction
from wekarank.support.errors import InputError


def from_stored(text: Any) -> Any:
    """Spelt so that it keeps its meaning. What is no reduction stays as it is."""
    with suppress(InputError):
        old = unchecked_reduction(text)
        settings = _old_defaults(old) | dict(old.settings)
        # These were passed over, and are now refused.
        if settings.get("method") == "sfrifs":
            settings.pop("epsilon", None)
        if "columns" in settings:
            settings.pop("per-class", None)
        return Reducer(old.kind, settings).text
    return text


def as_stored(text: str) -> str:
    """The shortest text that meant what this one means today."""
    new = parse_reduction(text)
    implied = _old_defaults(new).items()
    stated = (pair for pair in new.with_defaults.items() if pair not in implied)
    return Reducer(new.kind, dict(stated)).text


def _old_defaults(reduction: Reducer) -> dict[str, Any]:
    if reduction.kind == "bireduct":
        searches = reduction.settings.get("method") != "sfrifs"
        return {"ranking": "fitness", "local-search": False} if searches else {}
    if "rows" in reduction.settings:
        return {"function": "facility-location", "per-class": False}
    return {"function": "feature-based"}
