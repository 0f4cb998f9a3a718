"""Rank the k most likely classes with a cascade of Weka classifiers.

The names in ``__all__``, here and in `bireduct`, `irt` and `submodular`, are the public interface.
They are listed in ``__init__.pyi``, and each is imported on first use.
"""

import lazy_loader

from wekarank import old_pickles

old_pickles.install()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
