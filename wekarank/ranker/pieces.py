"""Models that remember from call to call, so that a file's pieces are ranked as the whole is."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from wekarank.bridge.learner import WekaModel
from wekarank.cascade.learner import Model
from wekarank.cascade.model_cache import Excluded, KeptModels, ModelSource
from wekarank.ranker.fitted import Ranker
from wekarank.support.arrays import Floats, Ints

#: Puts a model away outside the heap, and gives the function that fetches it back.
Park: TypeAlias = Callable[[Excluded, Model], Callable[[], Model]]

#: The rest of the heap is for the models as trained, and for the rows.
_HEAP_SHARE = 0.5


class ContinuedModels:
    """A working copy of each of ``source``'s models, which goes on from the last row that it saw.

    A copy cannot be dropped and trained again, so those for which there is no room are parked.
    Every row must be followed to the full depth, since it changes the models for later pieces.
    """

    keeps_state = True

    def __init__(self, source: KeptModels, park: Park) -> None:
        self._source = source
        self._park = park
        self._copies: dict[Excluded, Model] = {}
        self._parked: dict[Excluded, Callable[[], Model]] = {}

    def classes_left(self, excluded: Excluded) -> frozenset[int]:
        return self._source.classes_left(excluded)

    def rows_left(self, excluded: Excluded) -> int:
        return self._source.rows_left(excluded)

    def is_ready(self, excluded: Excluded) -> bool:
        return excluded in self._copies

    def predict(self, excluded: Excluded, queries: Any, rows: Ints) -> tuple[Ints, Floats]:
        if excluded in self._copies:
            return self._copies[excluded].predict(queries, rows)
        fetch = self._parked.get(excluded)
        model: Model = fetch() if fetch else self._source.use(excluded, lambda kept: kept.copy())
        answers = model.predict(queries, rows)
        if self._has_room():
            self._copies[excluded] = model
        else:
            self._parked[excluded] = self._park(excluded, model)
        return answers

    def _has_room(self) -> bool:
        rule = self._source.eviction
        is_at_cap = bool(rule and rule.max_models and len(self._copies) >= rule.max_models)
        return not (self._parked or is_at_cap or self._source.learner.memory_is_over(_HEAP_SHARE))


@contextmanager
def remembering(model: Ranker) -> Iterator[ModelSource]:
    """The ``source`` with which rows that come in pieces are ranked as if they came at once."""
    if not model.models.keeps_state:
        yield model.models
        return
    with tempfile.TemporaryDirectory(prefix="wekarank-") as folder:

        def park(key: Excluded, copy: Model) -> Callable[[], Model]:
            # Only Weka's learners keep state.
            assert isinstance(copy, WekaModel)
            file = Path(folder, hashlib.sha256(repr(sorted(key)).encode()).hexdigest())
            file.write_bytes(copy.to_bytes())
            return lambda: WekaModel.from_bytes(file.read_bytes())

        yield ContinuedModels(model.models, park)
