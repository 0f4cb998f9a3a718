"""The defaults that the functions, the estimators, the command and reductions share."""

from collections.abc import Iterable

from wekarank.data.dataset import Dataset
from wekarank.submodular._function import FUNCTIONS

WITH_CLASS = {"row": "herding", "column": "jmi"}
#: Bartalis's, whose columns classify no better than random ones.
WITHOUT_CLASS = {"row": "facility-location", "column": "feature-based"}


def has_classes(data: Dataset) -> bool:
    return data.class_index is not None and data.class_attribute.kind == "nominal"


def can_use_class(data: Dataset) -> bool:
    return has_classes(data) and int((data.class_counts > 0).sum()) > 1


def goes_by_class(available: bool, per_class: bool | None, axis: str, budget: object) -> bool:
    """A class is used wherever it is available, but a budget cannot be shared among classes."""
    return available and (axis == "column" or budget is None) if per_class is None else per_class


def default_function(axis: str, by_class: bool, settings: Iterable[str] = ()) -> str:
    """A setting that only the function without a class takes, such as ``concave``, asks for it."""
    blind, seeing = WITHOUT_CLASS[axis], WITH_CLASS[axis]
    own = set(FUNCTIONS[blind].settings) - set(FUNCTIONS[seeing].settings)
    return seeing if by_class and own.isdisjoint(settings) else blind
