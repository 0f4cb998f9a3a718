"""Choose representative rows or columns by submodular selection (Bartalis, 2021). Needs no Java."""

from typing import TYPE_CHECKING, Any

from wekarank.submodular._function import Function
from wekarank.submodular._reduction import Reduction, reduce_dataset
from wekarank.submodular._selection import Selection, select_columns, select_rows

if TYPE_CHECKING:
    from wekarank.submodular._transformer import SubmodularSelector

__all__ = [
    "Function",
    "Reduction",
    "Selection",
    "SubmodularSelector",
    "reduce_dataset",
    "select_columns",
    "select_rows",
]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes over a second, so the transformer waits until it is asked for.
    if name == "SubmodularSelector":
        from wekarank.submodular._transformer import SubmodularSelector

        return SubmodularSelector
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
