"""Cutting new rows to the columns that a reduction kept."""

from typing import Any

from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import as_matching
from wekarank.data.matching import find_attributes
from wekarank.support.frames import as_pandas, is_frame


def cut_to(new: Any, header: Dataset, *, new_classes: bool = False) -> Any:
    """A frame's own columns of the header's names, or anything else as a matching Dataset."""
    if not is_frame(new):
        return as_matching(new, header, new_classes=new_classes)
    new = as_pandas(new)
    positions = find_attributes([str(name) for name in new.columns], header, None)
    return new.iloc[:, [position for position in positions if position is not None]]
