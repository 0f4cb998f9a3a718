"""Rank the k most likely classes with a cascade of Weka classifiers.

The names in ``__all__``, here and in `bireduct`, `irt` and `submodular`, are the public interface.
Each is imported on first use, so ``import wekarank`` costs almost nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

from wekarank.support.version import __version__

if TYPE_CHECKING:
    from wekarank.bridge.jvm import configure_java as configure_java

_MODULES = {
    "data.attribute": ["Attribute"],
    "data.dataset": ["Dataset"],
    "data.reading": ["read"],
    "data.writing": ["write"],
    "bridge.jvm": ["configure_java"],
    "ranking.metrics": ["Metrics"],
    "ranking.scoring": ["score_probabilities", "score_rankings"],
    "experiments.evaluation": ["cross_validate", "evaluate"],
    "experiments.result": ["Evaluation"],
    "experiments.planning": ["Plan", "plan"],
    "models.ranker": ["CascadeRanker", "load"],
    "models.scorers": ["k_accuracy_scorer", "k_precision_scorer", "k_recall_scorer"],
    "support.errors": [
        "HeapError",
        "InputError",
        "JavaError",
        "LearnerError",
        "RunError",
        "WekarankError",
        "WekarankWarning",
    ],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
_COMPANIONS = ("bireduct", "irt", "submodular")

__all__ = ["__version__", *sorted(_HOMES)]


def __getattr__(name: str) -> Any:
    if name in _COMPANIONS:
        return importlib.import_module(f"wekarank.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'wekarank' has no attribute {name!r}")
    return getattr(importlib.import_module(f"wekarank.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_COMPANIONS]
