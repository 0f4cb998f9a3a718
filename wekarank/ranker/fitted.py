"""A trained cascade that ranks new rows."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.bridge.learner import WekaModel
from wekarank.cascade.learner import Learner, Model
from wekarank.cascade.loop import Ranking, RankingRequest, rank
from wekarank.cascade.model_cache import Excluded, KeptModels, Source
from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.ranker import conformal
from wekarank.ranker.calibration import Calibration
from wekarank.ranker.digest import Digest, needs_rows
from wekarank.ranker.drift import UsualValues
from wekarank.ranker.ratings import among_the_rest, rate, struck_out
from wekarank.ranker.recipe import Recipe
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import InputError, LearnerBalked, counted, did_you_mean
from wekarank.support.progress import Progress, no_progress
from wekarank.support.run import running
from wekarank.support.threads import map_in_threads

if TYPE_CHECKING:
    from wekarank.data.io.records import RecordMatcher

# Old pickles look for these two here.
__all__ = ["Calibration", "FittedCascade", "Origin", "Recipe"]


@dataclass(frozen=True, eq=False)
class Origin:
    """The input whole, and which of its rows went where.

    ``calibration_rows`` is None if the user gave other rows for that.
    """

    data: Dataset
    training_rows: Ints
    calibration_rows: Ints | None


class FittedCascade:
    """Always follows the ``weka`` protocol. Several threads may rank with one at a time.

    Parameters
    ----------
    learner
        As the user gave it. The recipe's method may wrap it.
    header
        The input's attributes, with no rows.
    data
        What the models train on: the input less any calibration rows, after any reduction.
    stored
        Models trained earlier, which stay in this form until they are needed: Weka's as bytes.
    origin
        None for a model of format 1, which kept only ``data`` and the calibration rows.
    trained_at
        In UTC, as ISO 8601. None for format 1.
    digest
        Only for a model without its rows, whose ``data`` is then empty.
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
        origin: Origin | None = None,
        trained_at: str | None = None,
        digest: Digest | None = None,
    ) -> None:
        if calibration is not None and recipe.confidence is None:
            recipe = replace(recipe, confidence=calibration.confidence)
        self.learner = learner
        self.header = header
        self.data = data
        self.recipe = recipe
        self.calibration = calibration
        self.origin = origin
        self.trained_at = trained_at
        self.digest = digest
        #: The same models with another k and confidence; see `calibrating.adjusted`.
        self.variants: dict[tuple[int, float | None], FittedCascade] = {}
        self._stored = dict(stored or {})
        self._source = source
        self._models: KeptModels | None = None
        self._lock = threading.Lock()
        has_all = digest is None or recipe.depth >= len(data.classes) - 1
        self._max_excluded = None if has_all or not recipe.method_kind.is_deep else recipe.depth - 1

    @property
    def models(self) -> KeptModels:
        """Made on first use, since a process pool hangs if unpickling meets Java and fails."""
        with self._lock:
            self._models = self._models or self._kept_models()
            return self._models

    def _kept_models(self) -> KeptModels:
        recipe, y = self.recipe, self.data.y
        if self.digest is not None:
            y = np.repeat(np.arange(len(self.classes)), self.digest.class_counts)
        # A static cascade promises not to train again, so it drops only what it can restore.
        may_drop = recipe.mode == "dynamic" or bool(self._stored)
        trained = recipe.method_kind.wrap(self.learner)
        return KeptModels(
            trained,
            trained.load(self.data),
            np.arange(len(y)),
            y,
            trained.keeps_state(self.data),
            eviction=recipe.eviction if may_drop else None,
            restore=self._restore,
        )

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.classes

    @property
    def threshold(self) -> float | None:
        return None if self.calibration is None else self.calibration.threshold

    @cached_property
    def class_weights(self) -> Floats:
        return self.digest.class_weights if self.digest else class_weights(self.data)

    @cached_property
    def usual_values(self) -> UsualValues:
        """Of the whole input, since a reduction's rows are no fair sample."""
        if self.digest is not None:
            return self.digest.usual_values
        if self.origin is None or self.recipe.reduce is None:
            return UsualValues.of(self.data)
        return UsualValues.of(match(self.origin.data, self.data))

    @cached_property
    def record_matcher(self) -> "RecordMatcher":
        from wekarank.data.io.records import RecordMatcher

        return RecordMatcher(self.data)

    def with_recipe(self, recipe: Recipe) -> "FittedCascade":
        """The same models, for settings that change only the lists. Not yet calibrated."""
        if self._max_excluded is not None and recipe.depth > self._max_excluded + 1:
            raise needs_rows(f"give lists of more than {self._max_excluded + 1}", self._source)
        twin = object.__new__(FittedCascade)
        vars(twin).update(
            vars(self), _models=self.models, recipe=recipe, calibration=None, variants={}
        )
        return twin

    def prepare(self, jobs: int | None = None, progress: Progress = no_progress) -> None:
        """Train every model if static. Otherwise get the first, so that faults show at once."""
        is_static = self.recipe.mode == "static" and not self._stored
        depth = self.recipe.depth if is_static else 1
        with running(jobs, progress):
            self.models.train_all(len(self.classes), depth)

    def rank(
        self,
        data: Dataset,
        k: int | None = None,
        jobs: int | None = None,
        progress: Progress = no_progress,
        *,
        until_hit: bool = False,
        least_doubt: float | None = None,
        excluded: Bools | None = None,
        source: Source | None = None,
    ) -> Ranking:
        """Rank rows that have the training attributes, matched by name.

        Lists are whole, unless they need only reach each row's class (``until_hit``), the length
        that a threshold gives (``least_doubt``), or both. That saves many models.
        ``excluded``, rows × classes, are never listed. ``source`` may stand in for `models`.
        """
        data = match(data, self.data)
        method, k = self.recipe.method_kind, k or self.recipe.k
        limit = self._max_excluded
        if excluded is not None and limit is not None and (excluded.sum(axis=1) > limit).any():
            raise self._too_many_excluded()
        request = RankingRequest(
            source or self.models,
            self.models.learner.load(data, hide_class=True),
            np.arange(data.n_rows),
            method.depth(k),
            data.y if until_hit else None,
            None if least_doubt is None else conformal.while_in_doubt(least_doubt),
            excluded if method.is_deep else None,
            limit,
        )
        with running(jobs, progress):
            ranking = rank([request], len(self.classes))[0]
        order = method.order(among_the_rest(ranking, excluded), self.class_weights, k)
        return replace(ranking, lists=struck_out(order, excluded))

    def _too_many_excluded(self) -> InputError:
        k = (self._max_excluded or 0) + 1
        most = counted(k, "class", "classes")
        return needs_rows(
            f"leave out {most} or more, having been trained with k = {k}", self._source
        )

    def shorten(self, ranking: Ranking, excluded: Bools | None = None) -> Ints:
        """The classes that the confidence, if any, lists for each row, and then -1.

        There are k columns, or with a promise by class one for each class.
        """
        if self.calibration is None:
            return ranking.lists
        recipe, ranking = self.recipe, among_the_rest(ranking, excluded)
        rated = rate(
            recipe.method_kind, ranking, self.class_weights, recipe.k, past_limit=recipe.per_class
        )
        rated = replace(rated, order=struck_out(rated.order, excluded))
        return rated.cut(self.calibration.thresholds)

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
        kept = self._models.kept if self._models else []
        return sorted({*self._stored, *kept}, key=lambda key: (len(key), sorted(key)))

    def storable_models(self, keys: list[Excluded]) -> Iterator[Any]:
        """These models as ``stored`` takes them, made one at a time."""
        for key in keys:
            yield self._stored[key] if key in self._stored else self.models.use(key, _storable)

    def _restore(self, excluded: Excluded) -> Model | None:
        stored = self._stored.get(excluded)
        if stored is None and self.digest is not None:
            if self._max_excluded is not None and len(excluded) > self._max_excluded:
                raise self._too_many_excluded()
            raise LearnerBalked("It refused them when this model was trained.")
        return WekaModel.from_bytes(stored, self._source) if isinstance(stored, bytes) else stored

    def __reduce__(self) -> tuple[Any, ...]:
        keys = self.trained_sets()
        stored = dict(zip(keys, self.storable_models(keys), strict=True))
        parts = self.learner, self.header, self.data, self.recipe, self.calibration, stored
        return FittedCascade, (*parts, None, self.origin, self.trained_at, self.digest)


def class_weights(data: Dataset) -> Floats:
    """Each class's training weight, which settles ties."""
    known = data.y >= 0
    return np.asarray(np.bincount(data.y[known], data.weights[known], len(data.classes)))


def _storable(model: Model) -> Any:
    return model.to_bytes() if isinstance(model, WekaModel) else model
