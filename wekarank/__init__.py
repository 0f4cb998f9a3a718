"""Rank the k most likely classes with a cascade of Weka classifiers.

The names in ``__all__``, here and in `bireduct`, `irt` and `submodular`, are the public interface.
Each is imported on first use, so ``import wekarank`` costs almost nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

from wekarank.support.version import __version__

if TYPE_CHECKING:
    from wekarank import bireduct as bireduct
    from wekarank import irt as irt
    from wekarank import submodular as submodular
    from wekarank.bridge.jvm import configure_java as configure_java
    from wekarank.bridge.wrappers import from_instances as from_instances
    from wekarank.bridge.wrappers import to_instances as to_instances
    from wekarank.data.attribute import Attribute as Attribute
    from wekarank.data.dataset import Dataset as Dataset
    from wekarank.data.generated import generate as generate
    from wekarank.data.reading import read as read
    from wekarank.data.reading import read_matching as read_matching
    from wekarank.data.writing import write as write
    from wekarank.experiments.evaluation import cross_validate as cross_validate
    from wekarank.experiments.evaluation import evaluate as evaluate
    from wekarank.experiments.planning import Plan as Plan
    from wekarank.experiments.planning import plan as plan
    from wekarank.experiments.responses import (
        cross_validated_responses as cross_validated_responses,
    )
    from wekarank.experiments.result import Evaluation as Evaluation
    from wekarank.models.ranker import CascadeRanker as CascadeRanker
    from wekarank.models.ranker import load as load
    from wekarank.models.scorers import k_accuracy_scorer as k_accuracy_scorer
    from wekarank.models.scorers import k_precision_scorer as k_precision_scorer
    from wekarank.models.scorers import k_recall_scorer as k_recall_scorer
    from wekarank.ranking.metrics import Metrics as Metrics
    from wekarank.ranking.scoring import score_probabilities as score_probabilities
    from wekarank.ranking.scoring import score_rankings as score_rankings
    from wekarank.support.errors import HeapError as HeapError
    from wekarank.support.errors import InputError as InputError
    from wekarank.support.errors import JavaError as JavaError
    from wekarank.support.errors import LearnerError as LearnerError
    from wekarank.support.errors import RunError as RunError
    from wekarank.support.errors import WekarankError as WekarankError
    from wekarank.support.errors import WekarankWarning as WekarankWarning
    from wekarank.workflows.batch import run_batch as run_batch
    from wekarank.workflows.batch import run_batch_file as run_batch_file
    from wekarank.workflows.batch_report import load_batch as load_batch
    from wekarank.workflows.batch_report import report_batch as report_batch
    from wekarank.workflows.bireduct_replication import replicate_bireduct as replicate_bireduct
    from wekarank.workflows.irt_replication import replicate_irt as replicate_irt
    from wekarank.workflows.submodular_replication import (
        replicate_submodular as replicate_submodular,
    )
    from wekarank.workflows.thesis import replicate_thesis as replicate_thesis

_MODULES = {
    "data.attribute": ["Attribute"],
    "data.dataset": ["Dataset"],
    "data.generated": ["generate"],
    "data.reading": ["read", "read_matching"],
    "data.writing": ["write"],
    "bridge.jvm": ["configure_java"],
    "bridge.wrappers": ["from_instances", "to_instances"],
    "ranking.metrics": ["Metrics"],
    "ranking.scoring": ["score_probabilities", "score_rankings"],
    "models.ranker": ["CascadeRanker", "load"],
    "models.scorers": ["k_accuracy_scorer", "k_precision_scorer", "k_recall_scorer"],
    "experiments.evaluation": ["cross_validate", "evaluate"],
    "experiments.planning": ["Plan", "plan"],
    "experiments.responses": ["cross_validated_responses"],
    "experiments.result": ["Evaluation"],
    "workflows.batch": ["run_batch", "run_batch_file"],
    "workflows.batch_report": ["load_batch", "report_batch"],
    "workflows.thesis": ["replicate_thesis"],
    "workflows.bireduct_replication": ["replicate_bireduct"],
    "workflows.irt_replication": ["replicate_irt"],
    "workflows.submodular_replication": ["replicate_submodular"],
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
