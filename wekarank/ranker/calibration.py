"""The thresholds behind a promise, with the answers that they came from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wekarank.cascade.loop import Ranking
from wekarank.data.dataset import Dataset
from wekarank.ranker import conformal
from wekarank.ranker.ratings import rate
from wekarank.ranker.recipe import Recipe
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import InputError, argument


@dataclass(frozen=True, eq=False)
class Answers:
    """What models said of rows that they had not seen, up to each row's ``actual`` class.

    That is enough to score the rows for any confidence, and for any k that needs no more levels.
    A class that the training data lacks is -1, and is never listed.
    """

    ranking: Ranking
    actual: Ints

    @property
    def depth(self) -> int:
        return int(self.ranking.certainties.shape[1])


@dataclass(frozen=True, eq=False)
class Calibration:
    """Old pickles and format 1 have only the first three.

    Attributes
    ----------
    threshold
        The threshold of all classes, or the lowest of ``class_thresholds``.
    data
        The rows that were held out or given; none after cross-validation.
    """

    confidence: float
    threshold: float
    data: Dataset
    class_thresholds: Floats | None = None
    answers: Answers | None = None

    @classmethod
    def of(cls, answers: Answers, data: Dataset, recipe: Recipe, class_weights: Floats) -> Self:
        """Raises `InputError` if the recipe's confidence cannot be promised."""
        confidence, k = recipe.confidence, recipe.k
        assert confidence is not None
        rated = rate(
            recipe.method_kind, answers.ranking, class_weights, k, past_limit=recipe.per_class
        )
        scores, n_classes = rated.scores(answers.actual), len(class_weights)
        if recipe.per_class:
            each = conformal.class_thresholds(scores, answers.actual, class_weights > 0, confidence)
            return cls(confidence, float(each.min()), data, each, answers)
        threshold = conformal.threshold(scores, confidence)
        if threshold == 0:
            way_out = (
                f"a larger {argument('k')} (up to {n_classes}), a lower confidence or a "
                "better learner"
                if k < n_classes
                else "a lower confidence, or training rows of the classes that are missing"
            )
            raise InputError(
                f"a confidence of {confidence:g} is out of reach with k = {k}: lists that long "
                f"hold the class of {(scores > 0).sum():,} of the {len(scores):,} calibration "
                f"rows. Give {way_out}."
            )
        return cls(confidence, threshold, data, None, answers)

    @cached_property
    def thresholds(self) -> Floats:
        """One for each class."""
        if self.class_thresholds is not None:
            return self.class_thresholds
        return np.full(len(self.data.classes), self.threshold)

    @property
    def actual(self) -> Ints:
        return self.data.y if self.answers is None else self.answers.actual

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.actual[self.actual >= 0], minlength=len(self.data.classes))

    @property
    def is_promised(self) -> Bools:
        """Whether the promise holds for each class by itself."""
        is_enough = self.class_counts >= conformal.rows_needed(self.confidence)
        return np.asarray(is_enough & (self.class_thresholds is not None))

    @property
    def pooled_classes(self) -> list[str]:
        """With a promise by class, the classes that have too few rows for their own."""
        if self.class_thresholds is None:
            return []
        return [self.data.classes[at] for at in np.flatnonzero(~self.is_promised)]
