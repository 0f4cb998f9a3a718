"""Where the cascade gets the model for a set of excluded classes."""

import heapq
import itertools
import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np

from wekarank.cascade.learner import Learner, Model
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import share, whole_number
from wekarank.support.errors import HeapError, InputError, LearnerBalked, argument
from wekarank.support.run import counting, cpu_seconds, report_progress
from wekarank.support.threads import map_in_threads

Excluded: TypeAlias = frozenset[int]
#: Whether a model is trained when a row first needs it, or all of them beforehand.
Mode: TypeAlias = Literal["dynamic", "static"]

MODES = ("dynamic", "static")
MAX_STATIC_MODELS = 10_000
_HEAP_RETRIES = 20


class ModelSource(Protocol):
    """What the cascade's loop asks of its models. See `TransientModels`."""

    learner: Learner
    keeps_state: bool
    cost: "Cost"

    def classes_left(self, excluded: Excluded) -> frozenset[int]: ...

    def rows_left(self, excluded: Excluded) -> int: ...

    def is_ready(self, excluded: Excluded) -> bool: ...

    def predict(self, excluded: Excluded, queries: Any, rows: Ints) -> tuple[Ints, Floats]: ...


@dataclass
class Cost:
    """What a source has spent; ``first`` is the first model's part.

    Seconds are the working threads' own CPU time, so that they do not grow with the other work.
    """

    models: int = 0
    train_seconds: float = 0
    predict_seconds: float = 0
    first_train_seconds: float = 0
    first_predict_seconds: float = 0

    def of_first_model(self) -> "Cost":
        seconds = self.first_train_seconds, self.first_predict_seconds
        return Cost(min(1, self.models), *seconds, *seconds)


class TransientModels:
    """Trains each model when asked and lets it go, so memory holds one model a thread.

    ``rows`` are the training rows of ``table``, in training order, and ``y`` their classes.
    """

    def __init__(self, learner: Learner, table: Any, rows: Ints, y: Ints, keeps_state: bool):
        self.learner = learner
        self.keeps_state = keeps_state
        self.cost = Cost()
        self._table = table
        self._rows = rows
        self._y = y
        self._class_sizes = np.bincount(y[y >= 0])
        self._classes_with_rows = frozenset(np.flatnonzero(self._class_sizes).tolist())
        self._lock = threading.Lock()

    def classes_left(self, excluded: Excluded) -> frozenset[int]:
        """The classes that still have training rows."""
        return self._classes_with_rows - excluded

    def rows_left(self, excluded: Excluded) -> int:
        return int(self._class_sizes[list(self.classes_left(excluded))].sum())

    def is_ready(self, excluded: Excluded) -> bool:
        """Whether this model would answer with no training or loading."""
        return False

    def predict(self, excluded: Excluded, queries: Any, rows: Ints) -> tuple[Ints, Floats]:
        """The answers of the model that lacks these classes, starting from it as trained."""
        return self._timed_predict(self._train(excluded), excluded, queries, rows)

    def ask(self, model: Model, queries: Any, rows: Ints) -> tuple[Ints, Floats]:
        return model.predict(queries, rows)

    def _train(self, excluded: Excluded) -> Model:
        start = cpu_seconds()
        model = self.learner.train(self._table, self._rows_without(excluded))
        seconds = cpu_seconds() - start
        with self._lock:
            self.cost.models += 1
            self.cost.train_seconds += seconds
            self.cost.first_train_seconds += 0 if excluded else seconds
        return model

    def _rows_without(self, excluded: Excluded) -> Ints:
        # The entry past the classes is for the rows that have none, which always stay.
        stays = np.ones(len(self._class_sizes) + 1, dtype=bool)
        stays[list(excluded & self._classes_with_rows)] = False
        return self._rows[stays[self._y]]

    def _timed_predict(
        self, model: Model, excluded: Excluded, queries: Any, rows: Ints
    ) -> tuple[Ints, Floats]:
        start = cpu_seconds()
        answers = self.ask(model, queries, rows)
        seconds = cpu_seconds() - start
        with self._lock:
            self.cost.predict_seconds += seconds
            self.cost.first_predict_seconds += 0 if excluded else seconds
        return answers


@dataclass(frozen=True)
class Eviction:
    """When kept models are dropped (Marques 2015, chapter 3).

    Before a model is trained, if the heap is fuller than ``heap_threshold``, the least-used
    ``drop_share`` of the kept models goes. ``max_models`` caps their number as well.
    """

    heap_threshold: float = 0.9
    drop_share: float = 0.2
    max_models: int | None = None

    def __post_init__(self) -> None:
        for name in ("heap_threshold", "drop_share"):
            object.__setattr__(self, name, share(name, getattr(self, name), may_be_one=True))
        if self.max_models is not None:
            object.__setattr__(self, "max_models", whole_number("max_models", self.max_models, 1))


@dataclass
class _Slot:
    # Held while the model trains or predicts: few of Weka's models are safe to share.
    lock: threading.Lock = field(default_factory=threading.Lock)
    rows_served: int = 0


class KeptModels(TransientModels):
    """Keeps each model once trained. With no ``eviction`` it never drops one.

    ``restore`` may give a stored model in place of training it.
    """

    def __init__(
        self,
        *training: Any,
        eviction: Eviction | None = None,
        restore: Callable[[Excluded], Model | None] = lambda excluded: None,
    ) -> None:
        super().__init__(*training)
        self.eviction = eviction
        self.evictions = 0
        self._restore = restore
        self._models: dict[Excluded, Model] = {}
        self._slots: dict[Excluded, _Slot] = {}

    @property
    def kept(self) -> list[Excluded]:
        with self._lock:
            return list(self._models)

    def is_ready(self, excluded: Excluded) -> bool:
        return excluded in self._models

    def predict(self, excluded: Excluded, queries: Any, rows: Ints) -> tuple[Ints, Floats]:
        def answer(model: Model) -> tuple[Ints, Floats]:
            fresh = model.copy() if self.keeps_state else model
            return self._timed_predict(fresh, excluded, queries, rows)

        answers: tuple[Ints, Floats] = self.use(excluded, answer, len(rows))
        return answers

    def use(self, excluded: Excluded, action: Callable[[Model], Any], rows: int = 0) -> Any:
        """``action`` of a model, which nothing else uses meanwhile."""
        slot = self._slots.setdefault(excluded, _Slot())
        with slot.lock:
            slot.rows_served += rows
            # Two threads that are both short of room could drop each other's models for ever.
            retries_left = _HEAP_RETRIES
            while True:
                try:
                    return action(self._models.get(excluded) or self._obtain(excluded))
                except HeapError:
                    if not (
                        retries_left and self.eviction and self._drop_least_used(0.5, excluded)
                    ):
                        raise
                    retries_left -= 1

    def train_all(
        self,
        n_classes: int,
        k: int,
        *,
        with_single_class: bool = False,
        action: Callable[[Any], Any] = lambda model: None,
    ) -> dict[Excluded, Any]:
        """Train every model that lists of length ``k`` could need, and give ``action`` of each."""
        found = {}

        def train(excluded: Excluded) -> None:
            try:
                found[excluded] = self.use(excluded, action)
            except LearnerBalked:
                # What to do without a later model is for the loop to say, if a row ever needs it.
                if not excluded and len(self.classes_left(excluded)) >= 2:
                    raise

        wanted = [
            excluded
            for excluded in excluded_sets(n_classes, k)
            if with_single_class or not excluded or len(self.classes_left(excluded)) >= 2
        ]
        if len(wanted) > 1:
            report_progress(0, len(wanted))
        map_in_threads(train, wanted, on_done=counting(len(wanted)))
        return found

    def _obtain(self, excluded: Excluded) -> Model:
        rule = self.eviction
        if rule and self._models and self.learner.memory_is_over(rule.heap_threshold):
            self._drop_least_used(rule.drop_share, excluded)
        model = self._restore(excluded) or self._train(excluded)
        with self._lock:
            if rule and rule.max_models:
                self._drop(len(self._models) + 1 - rule.max_models, excluded)
            self._models[excluded] = model
        return model

    def _drop_least_used(self, part: float, spared: Excluded) -> int:
        with self._lock:
            return self._drop(math.ceil(part * len(self._models)), spared)

    def _drop(self, count: int, spared: Excluded) -> int:
        """The model in use is spared: dropping it would free nothing."""
        others = (key for key in self._models if key != spared)
        dropped = heapq.nsmallest(count, others, key=lambda key: self._slots[key].rows_served)
        for key in dropped:
            del self._models[key]
        self.evictions += len(dropped)
        return len(dropped)


def excluded_sets(n_classes: int, k: int) -> Iterator[Excluded]:
    """Every set that has a model. The last of all the classes is listed without one."""
    for size in range(min(k, n_classes - 1)):
        yield from map(frozenset, itertools.combinations(range(n_classes), size))


def count_models(n_classes: int, k: int) -> int:
    """The number of `excluded_sets`."""
    return sum(math.comb(n_classes, size) for size in range(min(k, n_classes - 1)))


def models_text(count: int) -> str:
    """For a message. The count may have hundreds of digits."""
    return f"{count:,} models" if count < 10**15 else "over 10^15 models"


def check_static_size(n_classes: int, k: int) -> int:
    """The number of models in a static cascade, unless it is past the limit."""
    count = count_models(n_classes, k)
    if count > MAX_STATIC_MODELS:
        dynamic = argument("mode", "dynamic")
        raise InputError(
            f"a static cascade for {n_classes} classes and k = {k} has {models_text(count)}, past "
            f"the limit of {MAX_STATIC_MODELS:,}. Use {dynamic}, which gives the same lists and "
            "trains only the models that rows need."
        )
    return count
