"""The trained ranker behind `wekarank.CascadeRanker`, ``train``, ``rank`` and the model file."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from wekarank.bridge.learner import WekaLearner, WekaModel
from wekarank.bridge.shareable import unread_columns
from wekarank.cascade.learner import Learner, Model
from wekarank.cascade.loop import Ranking, RankingRequest, rank
from wekarank.cascade.methods import class_weights
from wekarank.cascade.model_cache import Eviction, Excluded
from wekarank.cascade.sklearn_storage import model_from_bytes
from wekarank.cascade.splits import Splitting
from wekarank.cascade.weights import scaled
from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.data.words import Words
from wekarank.metrics.lists import cut_length, list_length
from wekarank.ranker.calibration import (
    Answers,
    Calibration,
    cross_validated_answers,
)
from wekarank.ranker.drift import DriftWatch
from wekarank.ranker.inner_models import InnerModels
from wekarank.ranker.recipe import Recipe
from wekarank.ranker.thresholds import among_the_rest, struck_out, while_in_doubt
from wekarank.ranker.usual_values import UsualValues
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.checks import share
from wekarank.support.errors import (
    InputError,
    LearnerBalked,
    argument,
    either,
)
from wekarank.support.pickling import STATE_VERSION, restore

if TYPE_CHECKING:
    from wekarank.data.io.records import RecordMatcher

Result = TypeVar("Result")

#: Each line of a stream may ask for another confidence.
_MOST_VARIANTS = 100
#: They only compare a value with thresholds, so all past the last threshold are alike to them.
_PLAIN_TREES = ("J48", "REPTree", "RandomTree", "RandomForest")


@dataclass(frozen=True, eq=False)
class Caller:
    """How the user gave the data, so that new rows are taken and answered in the same way.

    Attributes
    ----------
    labels
        The classes as the user wrote them, which may be numbers.
    takes_codes
        Whether the data was a table, whose arrays hold labels as their indices.
    parameters
        Those of `wekarank.CascadeRanker` that the recipe lacks, or holds in another form.
    """

    labels: NDArray[Any]
    takes_codes: bool = True
    has_feature_names: bool = True
    parameters: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Origin:
    """The input whole, and which of its rows went where.

    ``calibration_rows`` is None if the user gave other rows for that. The models count
    ``weight_unit`` as one row. ``updates`` are the rows at which each update began.
    """

    data: Dataset
    training_rows: Ints
    calibration_rows: Ints | None
    weight_unit: float = 1.0
    updates: tuple[int, ...] = ()

    @property
    def scaled(self) -> Dataset:
        return scaled(self.data, self.weight_unit)


@dataclass(frozen=True, eq=False)
class Digest:
    """What ranking needs to know of the training rows, for a model that is shared without them."""

    class_counts: Ints
    class_weights: Floats
    usual_values: UsualValues


@dataclass(eq=False, kw_only=True)
class Ranker:
    """Always follows the ``weka`` protocol. Several threads may rank with one at a time.

    Attributes
    ----------
    k
        The lists' length: the recipe's or else the default, cut to the number of classes.
    learner
        The recipe's, with its filters. The recipe's method may wrap it.
    header
        The input's attributes, with no rows.
    data
        What the models train on: the input less any calibration rows, after any reduction.
    words
        What turns its text into columns, unless it has none or the learner takes text.
    origin
        None if the input was not kept.
    digest
        Only for a model without its rows, whose ``data`` is then empty.
    stored
        Models trained earlier, which stay in this form until they are needed: a file's as bytes.
    trained_at
        In UTC, as ISO 8601, if it is known.
    file, versions
        The model file that it was read from, and the versions that last wrote one.
    was_read_with_rows
        Whether it, or the ranker that it is an update of, came from a file that held rows.
    stamps
        What each model file held when it was read, or written with rows, to notice others' changes.
    update_lock
        Held during an update, and handed on to the new ranker.
    """

    recipe: Recipe
    k: int
    learner: Learner
    caller: Caller
    header: Dataset
    data: Dataset
    words: Words | None = None
    origin: Origin | None = None
    calibration: Calibration | None = None
    digest: Digest | None = None
    stored: Mapping[Excluded, Any] = field(default_factory=dict)
    trained_at: str | None = None
    file: str | None = None
    versions: Mapping[str, str] = field(default_factory=dict)
    was_read_with_rows: bool = False
    stamps: dict[Path, str] = field(default_factory=dict)
    update_lock: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        #: The recipe's, unless one run sets another before the models are used.
        self.eviction: Eviction = self.recipe.eviction
        self._variants: dict[tuple[int, float | None], Self] = {}
        self._deeper_answers: dict[int, Answers] = {}
        self._after_misses: dict[int, Floats] = {}
        self._models: InnerModels | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        from wekarank.ranker.state import model_states, ranker_state

        state = ranker_state(self) | {"was_read_with_rows": self.was_read_with_rows}
        arguments = {"state": state, "models": model_states(self)}
        return restore, ("wekarank.CascadeRanker._restored_ranker", STATE_VERSION, arguments)

    # Training

    def prepare(self) -> None:
        """Train every model if static. Otherwise get the first, so that faults show at once."""
        is_static = self.recipe.mode == "static" and not self.stored
        self.models.train_all(len(self.classes), self.depth if is_static else 1)

    def calibrate(self, held_out: Dataset, answers: Answers | None = None) -> None:
        """Set the recipe's thresholds. Earlier ``answers`` serve, if they go deep enough.

        ``held_out`` has no rows where the recipe cross-validates.
        """
        if answers is None or answers.depth < self.depth:
            if self.recipe.calibration == "cv":
                assert self.origin is not None
                learner, rows = self.models.learner, self.origin.scaled
                answers = cross_validated_answers(learner, rows, self.recipe, self.depth)
            else:
                answers = Answers(self.rank(held_out, until_hit=True), held_out.y)
        self.calibration = Calibration.of(
            answers, held_out, self.recipe, self.k, self.class_weights
        )

    def adjusted(self, k: int | None = None, confidence: float | None = None) -> Self:
        """The ranker as if trained with this k and confidence. It shares the models of this one."""
        k = list_length(cut_length(k, len(self.classes)), len(self.classes), default=self.k)
        if confidence is None:
            confidence = self.recipe.confidence
        elif self.calibration is None:
            raise InputError(
                f"this model was trained without {argument('confidence')}, so it has no "
                "calibration rows. Train it with any confidence; after that, ranking can choose "
                "another."
            )
        else:
            confidence = share(argument("confidence"), confidence)
        if (k, confidence) == (self.k, self.recipe.confidence):
            return self
        variant = self._variants.get((k, confidence))
        if variant is None:
            if len(self._variants) >= _MOST_VARIANTS:
                self._variants = {}
            variant = self._variants[k, confidence] = self._variant(k, confidence)
        return variant

    def _variant(self, k: int, confidence: float | None) -> Self:
        depth = self.recipe.method_kind.depth(k)
        deepest = self.models.deepest
        lacks_models = deepest is not None and depth > deepest + 1
        lacks_answers = self.calibration is not None and depth > self.calibration.answers.depth
        if self.digest is not None and (lacks_models or lacks_answers):
            most = max(self.k, 1 + max(map(len, self.stored), default=0))
            raise needs_rows(f"give lists of more than {most}", self.file)
        # copy.copy would go through the pickled form, and share nothing.
        variant = object.__new__(type(self))
        vars(variant).update(vars(self), usual_values=self.usual_values)
        variant.k, variant.recipe = k, replace(self.recipe, k=k, confidence=confidence)
        variant._models, variant._variants, variant._after_misses = self.models, {}, {}
        vars(variant).pop("watch", None)
        if self.calibration is not None:
            answers = self._deeper_answers.get(variant.depth, self.calibration.answers)
            variant.calibrate(self.calibration.data, answers)
            assert variant.calibration is not None
            self._deeper_answers[variant.depth] = variant.calibration.answers
        return variant

    # Ranking

    def rank(
        self,
        data: Dataset,
        k: int | None = None,
        *,
        until_hit: bool = False,
        least_doubt: float | Floats | None = None,
        excluded: Bools | None = None,
    ) -> Ranking:
        """Rank rows that have the training attributes, matched by name.

        Lists are whole, unless they need only reach each row's class (``until_hit``), the length
        that a threshold gives (``least_doubt``), or both. That saves many models.
        ``excluded``, rows × classes, are never listed.
        """
        data = match(data, self.data)
        method, k = self.recipe.method_kind, k or self.k
        request = RankingRequest(
            self.models,
            self.models.learner.load(self.as_learnt(data), hide_class=True),
            np.arange(data.n_rows),
            method.depth(k),
            data.y if until_hit else None,
            None if least_doubt is None else while_in_doubt(least_doubt),
            excluded if method.is_deep else None,
        )
        ranking = rank([request], len(self.classes))[0]
        order = method.order(among_the_rest(ranking, excluded), self.class_weights, k)
        return replace(ranking, lists=struck_out(order, excluded))

    def as_learnt(self, data: Dataset) -> Dataset:
        """Matched rows as the learner gets them."""
        return data if self.words is None else self.words.expand(data)

    def unfamiliar(self, data: Dataset) -> Bools:
        """Which of these matched rows are unlike the training rows."""
        return self.usual_values.are_unfamiliar(data, self.words)

    def thresholds_after(self, misses: int) -> Floats:
        """For rows whose first ``misses`` classes were wrong, and are excluded."""
        assert self.calibration is not None
        if misses not in self._after_misses:
            found = self.calibration.after_misses(misses, self.recipe, self.k, self.class_weights)
            self._after_misses[misses] = found
        return self._after_misses[misses]

    # What it knows

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.classes

    @property
    def depth(self) -> int:
        """How many levels of models the lists need."""
        return self.recipe.method_kind.depth(self.k)

    @property
    def splitting(self) -> Splitting:
        return self.recipe.splitting_of(self.header)

    @cached_property
    def class_weights(self) -> Floats:
        return self.digest.class_weights if self.digest else class_weights(self.data)

    @cached_property
    def usual_values(self) -> UsualValues:
        """Of the whole input, since a reduction's rows are no fair sample."""
        if self.digest is not None:
            return self.digest.usual_values
        data, unread = self.data, set[str]()
        if self.origin is not None and self.recipe.reduce is not None:
            data = match(self.origin.data, self.data)
        # Beside words, scikit-learn's models get their dates through `Coder.hold_dates`.
        holds_dates = self.words is not None
        if isinstance(self.learner, WekaLearner):
            unread = self.of_first_model(unread_columns) or unread
            holds_dates = self.learner.name in _PLAIN_TREES
        return UsualValues.of(data, unread, holds_dates=holds_dates)

    @cached_property
    def watch(self) -> DriftWatch:
        """Over the calls that have too few rows to judge by themselves."""
        return DriftWatch(self)

    @cached_property
    def record_matcher(self) -> "RecordMatcher":
        from wekarank.data.io.records import RecordMatcher

        return RecordMatcher(self.data)

    # Its models

    @property
    def models(self) -> InnerModels:
        """Made on first use, since a process pool hangs if unpickling meets Java and fails."""
        with self._lock:
            self._models = self._models or self._kept_models()
            return self._models

    def _kept_models(self) -> InnerModels:
        y, deepest = self.data.y, None
        if self.digest is not None:
            y = np.repeat(np.arange(len(self.classes)), self.digest.class_counts)
            # There are no rows to train a model that lacks more classes than this.
            most = max([self.k - 1, *map(len, self.stored)])
            if self.recipe.method_kind.is_deep and most < len(self.classes) - 2:
                deepest = most
        # A static cascade promises not to train again, so it drops only what it can restore.
        may_drop = self.recipe.mode != "static" or bool(self.stored)
        trained = self.recipe.method_kind.wrap(self.learner)
        return InnerModels(
            trained,
            trained.load(self.as_learnt(self.data)),
            np.arange(len(y)),
            y,
            deepest=deepest,
            weights=self.class_weights,
            eviction=self.eviction if may_drop else None,
            restore=self._restore,
        )

    def of_first_model(self, action: Callable[[Any], Result]) -> Result | None:
        """None where the learner would not train one, on rows of a single class."""
        found = self.models.train_all(len(self.classes), 1, action=action)
        return found.get(frozenset())

    def trained_sets(self) -> list[Excluded]:
        """The excluded sets that have a model now, the first model's first."""
        kept = self._models.kept if self._models else []
        return sorted({*self.stored, *kept}, key=lambda key: (len(key), sorted(key)))

    def _restore(self, excluded: Excluded) -> Model | None:
        stored = self.stored.get(excluded)
        if stored is None and self.digest is not None:
            raise LearnerBalked("It refused them when this model was trained.")
        if not isinstance(stored, bytes):
            return stored
        if isinstance(self.learner, WekaLearner):
            return WekaModel.from_bytes(stored, self.file)
        return model_from_bytes(stored, self.learner, self.file)


def label_array(labels: Sequence[Any]) -> NDArray[Any]:
    return np.array(labels, dtype=object if isinstance(labels[0], str) else None)


def needs_rows(what: str, path: str | None = None) -> InputError:
    return InputError(
        f"this model was saved without its rows, so it cannot {what}. Train it again, and "
        f"{either('save it with data=True', 'add --keep-data')}.",
        path,
    )
