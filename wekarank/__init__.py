"""Rank the k most likely classes with a cascade of Weka classifiers."""

from wekarank.support.version import __version__

__all__ = ["__version__"]
