"""Choose representative rows or columns by submodular selection (Bartalis, 2021). Needs no Java."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
