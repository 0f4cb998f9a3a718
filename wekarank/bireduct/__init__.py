"""Shrink rows and columns together with fuzzy-rough bireducts. Needs no Java.

After Liu and Pan, "Fuzzy-Rough Bireducts Algorithm Based on Particle Swarm Optimization".
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
