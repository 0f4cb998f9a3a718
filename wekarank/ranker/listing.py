"""The lists that a trained ranker gives new rows, with their probabilities and reasons."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from wekarank.cascade.learner import NO_PICK
from wekarank.cascade.loop import Ranking
from wekarank.data.dataset import Dataset
from wekarank.data.matching import without_new_classes
from wekarank.ranker.explanation import Explanation
from wekarank.ranker.fitted import Ranker
from wekarank.ranker.reasons import Explainer, Pick
from wekarank.ranker.thresholds import among_the_rest
from wekarank.support.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Listing:
    """``data`` has the model's attributes, and any new classes after its own.

    ``excluded`` is rows × classes, as are the ``thresholds`` of a promise. ``ranking`` reaches
    only as far as was needed.
    """

    model: Ranker
    data: Dataset
    excluded: Bools | None
    unfamiliar: Bools
    thresholds: Floats | None
    ranking: Ranking

    @classmethod
    def of(
        cls,
        model: Ranker,
        data: Dataset,
        excluded: Bools | None = None,
        *,
        until_hit: bool = False,
    ) -> "Listing":
        """With ``until_hit``, ``ranking`` goes on past a short list's end to the row's class."""
        excluded = excluded if excluded is not None and excluded.any() else None
        rows = without_new_classes(data, model.data)
        unfamiliar = model.unfamiliar(rows)
        thresholds = model.thresholds_for(rows, excluded)
        if thresholds is None:
            ranking = model.rank(rows, excluded=excluded)
        else:
            # No calibration row was like these.
            thresholds[unfamiliar] = 0
            least = thresholds.min(axis=1)
            ranking = model.rank(rows, until_hit=until_hit, least_doubt=least, excluded=excluded)
        return cls(model, data, excluded, unfamiliar, thresholds, ranking)

    @cached_property
    def lists(self) -> Ints:
        """With -1 past each row's length. There are k columns, or by class one for each class."""
        if self.thresholds is None:
            return self.ranking.lists
        model = self.model
        rated = model.recipe.rated(self.ranking, model.class_weights, model.k, self.excluded)
        return rated.cut(self.thresholds)

    @property
    def lengths(self) -> Ints:
        lengths: Ints = (self.lists != NO_PICK).sum(axis=1)
        return lengths

    @cached_property
    def probabilities(self) -> Floats:
        """For each listed class, from the model that listed it. NaN where none is listed."""
        ranking = among_the_rest(self.ranking, self.excluded)
        # Past the limit of k, a promise by class lists by the first model.
        # The spare column takes the places that are empty.
        by_class = np.pad(ranking.probabilities, ((0, 0), (0, 1)))
        own = self.model.recipe.method_kind.listed_probabilities(ranking, ranking.lists)
        np.put_along_axis(by_class, ranking.lists, own, axis=1)
        by_class[:, NO_PICK] = np.nan
        return np.take_along_axis(by_class, self.lists, axis=1)

    def explain(self, labels: Any = None) -> list[Explanation]:
        """One for each row. ``labels`` stand for the classes' names, if given."""
        picks = list(self.picks())
        reasons = self.explainer(labels).reasons(picks)
        by_row = groupby(zip(picks, reasons, strict=True), key=lambda pair: pair[0].row)
        return [Explanation(tuple(reason for _, reason in pairs)) for _, pairs in by_row]

    def explainer(self, labels: Any) -> Explainer:
        model = self.model
        rows = without_new_classes(self.data, model.data)
        return Explainer(model.models, rows, labels or model.classes, model.data, model.as_learnt)

    def picks(self) -> Iterator[Pick]:
        is_deep = self.model.recipe.method_kind.is_deep
        for row, listed in enumerate(self.lists.tolist()):
            struck = [] if self.excluded is None else np.flatnonzero(self.excluded[row]).tolist()
            picked = self.ranking.lists[row].tolist() if is_deep else []
            for label, probability in zip(listed, self.probabilities[row].tolist(), strict=True):
                if label == NO_PICK:
                    break
                if label in picked:
                    without = (*struck, *picked[: picked.index(label)])
                    yield Pick(row, label, probability, without, frozenset(without))
                else:
                    yield Pick(row, label, probability, tuple(struck), frozenset())
