"""Item response theory for classifiers, and the network that it evolves.

The method is from Cardoso, Francês and Alves, *AutoML baseado na Teoria de Resposta ao Item*.
Nothing here needs Java.
"""

from typing import TYPE_CHECKING, Any

from wekarank.irt._estimates import Estimates, estimate
from wekarank.irt._evolution import Evolution, evolve
from wekarank.irt._network import Network, load_network
from wekarank.irt._reading import read_responses
from wekarank.irt._responses import Responses
from wekarank.irt._search import Settings
from wekarank.irt._trials import Trials, run_trials

if TYPE_CHECKING:
    from wekarank.irt._classifier import EvolvedNetworkClassifier

__all__ = [
    "Estimates",
    "Evolution",
    "EvolvedNetworkClassifier",
    "Network",
    "Responses",
    "Settings",
    "Trials",
    "estimate",
    "evolve",
    "load_network",
    "read_responses",
    "run_trials",
]


def __getattr__(name: str) -> Any:
    # scikit-learn takes longer to import than most runs take.
    if name == "EvolvedNetworkClassifier":
        from wekarank.irt._classifier import EvolvedNetworkClassifier

        return EvolvedNetworkClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
