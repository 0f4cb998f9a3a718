"""The lists that a trained ranker gives new rows, with their probabilities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekarank.cascade.learner import NO_PICK
from wekarank.cascade.loop import Ranking
from wekarank.data.dataset import Dataset
from wekarank.data.matching import without_new_classes
from wekarank.ranker.drift import ROWS_PER_VERDICT, DriftWatch
from wekarank.ranker.fitted import Ranker
from wekarank.ranker.thresholds import among_the_rest
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.run import unreported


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
        if model.calibration is None:
            thresholds, ranking = None, model.rank(rows, excluded=excluded)
        else:
            thresholds = np.tile(model.calibration.thresholds, (rows.n_rows, 1))
            if excluded is not None:
                _lower_after_misses(thresholds, model, rows, excluded)
            # No calibration row was like these, and thresholds of 0 give the longest list.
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

    def watch(self) -> None:
        """Warn if these rows have drifted. A few are also judged with those of other calls."""
        seen = self.data, self.lists, self.excluded
        if self.data.n_rows > 1:
            own = DriftWatch(self.model)
            own.see(*seen)
            # Rows that have had their warning should not bring one on a later call.
            if own.warn() or self.data.n_rows >= ROWS_PER_VERDICT:
                return
        self.model.watch.follow(*seen)


def _lower_after_misses(thresholds: Floats, model: Ranker, rows: Dataset, excluded: Bools) -> None:
    """A row whose first class is excluded is a hard one, so it needs lower thresholds."""
    with unreported():
        firsts = model.rank(rows, 1).lists[:, 0]
    # Any number of the excluded classes may be the row's first ones.
    misses = excluded.sum(axis=1) * excluded[np.arange(rows.n_rows), firsts]
    for count in range(1, misses.max() + 1):
        hard = misses >= count
        thresholds[hard] = np.minimum(thresholds[hard], model.thresholds_after(count))
        if not thresholds[hard].any():
            break
