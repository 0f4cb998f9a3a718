"""A trained model's bytes without the training data that Weka leaves in them by accident."""

from collections.abc import Collection

from wekarank.bridge.calls import java_call
from wekarank.bridge.fast_parts import part_class
from wekarank.bridge.learner import WekaModel
from wekarank.bridge.serialization import saving_error

#: The base of all Weka's rows. Java's serialisation names it only where it holds one.
_ROW_CLASS = b"weka.core.AbstractInstance"


def unread_columns(model: WekaModel) -> set[str]:
    """The input columns that the model's filters drop before anything has used them.

    So are those of over ten labels that J48 never tests. A column that meets a filter or a wrapper
    which is not known to keep columns apart is read.
    """
    with java_call():
        return set(map(str, part_class("Columns").unread(model.classifier).toArray()))


def shareable_bytes(model: WekaModel, unread: Collection[str] = ()) -> bytes:
    """As `WekaModel.to_bytes`, but without the texts and rows that predicting does not need.

    The columns in ``unread`` lose their labels and the filters' statistics of them, if they are
    among this model's `unread_columns`. The model itself stays as it is.
    """
    with java_call(saving_error):
        return bytes(memoryview(part_class("Shareable").bytes(model.classifier, list(unread))))


def holds_rows(content: bytes) -> bool:
    """Whether a model's bytes hold training rows, as far as Weka's own classes show."""
    return _ROW_CLASS in content
