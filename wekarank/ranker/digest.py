"""What ranking needs to know of the training rows, for a model that is shared without them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wekarank.ranker.drift import UsualValues
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError, either


@dataclass(frozen=True, eq=False)
class Digest:
    class_counts: Ints
    class_weights: Floats
    usual_values: UsualValues

    def arrays(self) -> dict[str, Any]:
        """As the model file has it."""
        usual = self.usual_values
        pairs = [(column, code) for column, codes in usual.rare_labels.items() for code in codes]
        rare = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        counts = {"class_counts": self.class_counts, "class_weights": self.class_weights}
        return counts | vars(usual) | {"rare_labels": rare}

    @classmethod
    def of_arrays(cls, arrays: dict[str, Any]) -> Self:
        counts, weights = arrays.pop("class_counts"), arrays.pop("class_weights")
        columns, codes = arrays["rare_labels"].T
        rare = {column: codes[columns == column] for column in set(columns.tolist())}
        plain: dict[str, Any] = {"rare_labels": rare, "n_rows": int(arrays["n_rows"])}
        return cls(counts, weights, UsualValues(**(arrays | plain)))


def needs_rows(what: str, path: str | None = None) -> InputError:
    return InputError(
        f"this model was saved without its rows ({either('data=False', '--no-data')}), so it "
        f"cannot {what}. Use a model that has them.",
        path,
    )
