"""A trained cascade that ranks new rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wekarank.bridge.learner import WekaModel
from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.ranking import conformal
from wekarank.ranking.cascade import Ranking, Request, rank
from wekarank.ranking.learner import NO_PICK, Learner, Model
from wekarank.ranking.rules import Mode
from wekarank.ranking.sources import Eviction, Excluded, KeptModels
from wekarank.support.arrays import Ints
from wekarank.support.errors import InputError, did_you_mean
from wekarank.support.progress import Progress, no_progress
from wekarank.support.threads import map_in_threads, thread_count


@dataclass(frozen=True)
class Recipe:
    """How a cascade was made, apart from its learner and data."""

    k: int
    mode: Mode = "dynamic"
    eviction: Eviction = field(default_factory=Eviction)
    reduce: str | None = None
    seed: int = 1


@dataclass(frozen=True)
class Calibration:
    """The threshold for a confidence, and the held-out rows that it came from."""

    confidence: float
    threshold: float
    data: Dataset


class FittedCascade:
    """Always follows the ``weka`` protocol. Several threads may rank with one at a time.

    Parameters
    ----------
    header
        The input's attributes, with no rows.
    data
        What the models train on: the input less any calibration rows, after any reduction.
    stored
        Models trained earlier, which stay in this form until they are needed: Weka's as bytes.
    """

    def __init__(
        self,
        learner: Learner,
        header: Dataset,
        data: Dataset,
        recipe: Recipe,
        calibration: Calibration | None = None,
        stored: Mapping[Excluded, Any] | None = None,
        source: str | None = None,
    ) -> None:
        self.learner = learner
        self.header = header
        self.data = data
        self.recipe = recipe
        self.calibration = calibration
        self._stored = dict(stored or {})
        self._source = source
        # A static cascade promises not to train again, so it drops only what it can restore.
        may_drop = recipe.mode == "dynamic" or bool(stored)
        self.models = KeptModels(
            learner,
            learner.load(data),
            np.arange(data.n_rows),
            data.y,
            learner.keeps_state(data),
            eviction=recipe.eviction if may_drop else None,
            restore=self._restore,
        )

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.classes

    @property
    def threshold(self) -> float | None:
        return None if self.calibration is None else self.calibration.threshold

    def prepare(self, jobs: int | None = None, progress: Progress = no_progress) -> None:
        """Train every model if static. Otherwise get the first, so that faults show at once."""
        is_static = self.recipe.mode == "static" and not self._stored
        depth = self.recipe.k if is_static else 1
        self.models.train_all(len(self.classes), depth, thread_count(jobs), progress)

    def rank(
        self,
        data: Dataset,
        k: int | None = None,
        jobs: int | None = None,
        progress: Progress = no_progress,
        *,
        until_hit: bool = False,
        least_doubt: float | None = None,
    ) -> Ranking:
        """Rank rows that have the training attributes, matched by name.

        Lists are whole, unless they need only reach each row's class (``until_hit``), the length
        that a threshold gives (``least_doubt``), or both. That saves many models.
        """
        data = match(data, self.data)
        request = Request(
            self.models,
            self.learner.load(data, hide_class=True),
            np.arange(data.n_rows),
            data.y if until_hit else None,
            None if least_doubt is None else conformal.while_in_doubt(least_doubt),
        )
        depth, threads = k or self.recipe.k, thread_count(jobs)
        return rank([request], len(self.classes), depth, "weka", threads, progress)[0]

    def shorten(self, ranking: Ranking) -> Ints:
        """The lists, with -1 past the length that the confidence, if any, gives each row."""
        if self.calibration is None:
            return ranking.lists
        lengths = conformal.lengths(ranking, self.calibration.threshold)
        return np.where(np.arange(self.recipe.k) < lengths[:, None], ranking.lists, NO_PICK)

    def calibrate(
        self,
        held_out: Dataset,
        confidence: float,
        jobs: int | None = None,
        progress: Progress = no_progress,
    ) -> None:
        ranking = self.rank(held_out, jobs=jobs, progress=progress, until_hit=True)
        scores = conformal.scores(ranking, held_out.y)
        threshold = conformal.threshold(scores, confidence)
        if threshold == 0:
            raise InputError(
                f"a confidence of {confidence:g} is out of reach with k = {self.recipe.k}: lists "
                f"that long hold the class of {(scores > 0).sum():,} of the {len(scores):,} "
                f"calibration rows. Give a larger -k (up to {len(self.classes)}), a lower "
                "confidence or a better learner."
            )
        self.calibration = Calibration(confidence, threshold, held_out)

    def describe(self, without: list[str]) -> str:
        """The inner model that was trained without these classes, in its own words."""
        for label in without:
            if label not in self.classes:
                raise InputError(f"there is no class {label!r}.{did_you_mean(label, self.classes)}")
        excluded = frozenset(map(self.classes.index, without))
        if excluded and len(self.models.classes_left(excluded)) < 2:
            raise InputError("fewer than two classes with rows are left, so there is no model.")

        def text_of(key: Excluded) -> str:
            return str(self.models.use(key, lambda model: model.describe()))

        return map_in_threads(text_of, [excluded], 1)[0]

    def trained_sets(self) -> list[Excluded]:
        """The excluded sets that have a model now, the first model's first."""
        return sorted({*self._stored, *self.models.kept}, key=lambda key: (len(key), sorted(key)))

    def storable_models(self, keys: list[Excluded]) -> Iterator[Any]:
        """These models as ``stored`` takes them, made one at a time."""
        for key in keys:
            yield self._stored[key] if key in self._stored else self.models.use(key, _storable)

    def _restore(self, excluded: Excluded) -> Model | None:
        stored = self._stored.get(excluded)
        return WekaModel.from_bytes(stored, self._source) if isinstance(stored, bytes) else stored

    def __reduce__(self) -> tuple[Any, ...]:
        keys = self.trained_sets()
        stored = dict(zip(keys, self.storable_models(keys), strict=True))
        parts = self.learner, self.header, self.data, self.recipe, self.calibration, stored
        return FittedCascade, parts


def _storable(model: Model) -> Any:
    return model.to_bytes() if isinstance(model, WekaModel) else model
