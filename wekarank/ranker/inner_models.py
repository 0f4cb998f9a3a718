"""How a ranker that users keep asks its models, which differs from how an evaluation does."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from wekarank.bridge.as_trained import predict_as_trained
from wekarank.bridge.learner import WekaModel
from wekarank.cascade.learner import Model
from wekarank.cascade.model_cache import Excluded, KeptModels
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import LearnerBalked


class InnerModels(KeptModels):
    """Each row is predicted by the models as they were trained, so none changes another's list.

    Where there are no rows to train on, no model lacks more than ``deepest`` classes, and those
    stand in for deeper ones.
    """

    def __init__(self, *training: Any, deepest: int | None, weights: Floats, **keeping: Any):
        super().__init__(*training, False, **keeping)
        self.deepest = deepest
        self._by_weight = np.argsort(-weights, kind="stable")

    def ask(self, model: Model, queries: Any, rows: Ints) -> tuple[Ints, Floats]:
        if isinstance(model, WekaModel):
            return predict_as_trained(model, queries, rows)
        return model.predict(queries, rows)

    def has_model(self, excluded: Excluded) -> bool:
        return self.deepest is None or len(excluded) <= self.deepest

    def predict(self, excluded: Excluded, queries: Any, rows: Ints) -> tuple[Ints, Floats]:
        if self.has_model(excluded):
            return super().predict(excluded, queries, rows)
        probabilities = np.zeros((len(rows), len(self._by_weight)))
        for _, positions, answers in self.stand_ins(excluded, queries, rows):
            probabilities[positions] = answers
        # The stand-in may give all that is left 0, and then the commonest class is the best guess.
        left = self._by_weight[~np.isin(self._by_weight, list(excluded))]
        return left[probabilities[:, left].argmax(axis=1)], probabilities

    def stand_ins(
        self, excluded: Excluded, queries: Any, rows: Ints, lacking: Excluded = frozenset()
    ) -> Iterator[tuple[Excluded, Ints, Floats]]:
        """Models, positions in ``rows`` and probabilities. For each row, the last one counts.

        A row goes down the cascade for as long as it picks excluded classes. Those are the ones
        that would take all the probability, so they are the ones that its model should lack.
        """
        picks, probabilities = super().predict(lacking, queries, rows)
        yield lacking, np.arange(len(rows)), probabilities
        for pick in (excluded - lacking).intersection(picks.tolist()):
            here, deeper = np.flatnonzero(picks == pick), lacking | {pick}
            if self.has_model(deeper):
                with suppress(LearnerBalked):
                    for key, at, answers in self.stand_ins(excluded, queries, rows[here], deeper):
                        yield key, here[at], answers
