"""Shrink rows and columns together with fuzzy-rough bireducts. Needs no Java.

After Liu and Pan, "Fuzzy-Rough Bireducts Algorithm Based on Particle Swarm Optimization".
"""

from wekarank.bireduct._find import find_bireduct
from wekarank.bireduct._result import Bireduct
from wekarank.bireduct._vqnn import predict_vqnn

__all__ = ["Bireduct", "find_bireduct", "predict_vqnn"]
