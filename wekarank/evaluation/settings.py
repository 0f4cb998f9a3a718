"""The one description of an evaluation, which the command line, Python and batches all use."""

from dataclasses import dataclass, fields
from typing import Any

from wekarank.cascade.methods import DEFAULT_METHODS
from wekarank.cascade.model_cache import Mode
from wekarank.cascade.splits import Splitting
from wekarank.metrics.lists import Protocol


@dataclass(frozen=True)
class EvaluationSettings(Splitting):
    """How an evaluation is run. What does not apply to its split is None.

    ``learner`` is the command with every option, ``train`` the data's file, ``reduce`` a
    reduction's own spelling, and ``costs`` an actual × predicted matrix.
    """

    learner: str
    k: int
    protocol: Protocol = "weka"
    mode: Mode = "dynamic"
    train: str | None = None
    reduce: str | None = None
    methods: tuple[str, ...] = DEFAULT_METHODS
    costs: tuple[tuple[float, ...], ...] | None = None

    @classmethod
    def of(cls, splitting: Splitting, **settings: Any) -> "EvaluationSettings":
        return cls(**vars(splitting) | settings)

    def to_dict(self) -> dict[str, Any]:
        """For JSON, so without the user's own splitter."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.compare}


def short_name(learner: str) -> str:
    """``J48`` for ``weka.classifiers.trees.J48 -C 0.25 -M 2``."""
    return learner.split()[0].partition("(")[0].rpartition(".")[2]
