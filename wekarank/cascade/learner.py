"""All that the cascade knows about a base learner."""

from typing import Any, Protocol

from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Floats, Ints

#: A pick that a model declined to make, or a list position that was not worked out.
NO_PICK = -1


class Model(Protocol):
    def predict(self, table: Any, rows: Ints) -> tuple[Ints, Floats]:
        """The picks and the class probabilities for these rows of a table, taken in order."""

    def copy(self) -> "Model":
        """A model in the same state, whose predictions leave this one as it is."""

    def describe(self) -> str:
        """The model in its own words."""


class Learner(Protocol):
    @property
    def command(self) -> str:
        """The learner with all its options, for reports and as a key."""

    def keeps_state(self, data: Dataset) -> bool:
        """Whether, on such data, a prediction may depend on the rows predicted before it."""

    def load(self, data: Dataset, *, hide_class: bool = False) -> Any:
        """The rows as a table in the learner's own form, to be used many times."""

    def train(self, table: Any, rows: Ints) -> Model:
        """A new model of these rows, taken in order. Raises `LearnerBalked` if it will not."""

    def memory_is_over(self, share: float) -> bool:
        """Whether live objects fill more than this share of the memory that models live in."""
