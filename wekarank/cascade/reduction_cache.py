"""A reduction's fits on folds, shared by the learners and methods that need the same ones."""

import hashlib
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wekarank.cascade.reductions import parse_reduction
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Ints
from wekarank.support.run import counting
from wekarank.support.threads import map_in_threads

#: Each holds only row and column numbers. This covers ten runs of ten folds of a few reductions.
_MOST_KEPT = 500


class Reduced(NamedTuple):
    """Positions among the training rows, columns with the class, and the CPU time of the fit."""

    rows: Ints
    columns: list[int]
    seconds: float


@dataclass
class _SharedFit:
    lock: threading.Lock = field(default_factory=threading.Lock)
    reduced: Reduced | None = None


class Reductions:
    """Remembers its latest fits. Callers who need the same ones at once share the work."""

    def __init__(self) -> None:
        self._slots: OrderedDict[tuple[object, ...], _SharedFit] = OrderedDict()
        self._lock = threading.Lock()

    def fit(
        self,
        text: str,
        data: Dataset,
        folds: Sequence[Ints],
        seed: int,
    ) -> list[Reduced]:
        """A fit for each fold's training rows. The reduction is given those and nothing else."""
        work = [(self._slot(text, data, rows, seed), rows) for rows in folds]

        def fitted(slot: _SharedFit, rows: Ints) -> Reduced:
            with slot.lock:
                if slot.reduced is None:
                    start = time.thread_time()
                    kept = parse_reduction(text).fit(data.take(rows), seed)
                    slot.reduced = Reduced(*kept, time.thread_time() - start)
                return slot.reduced

        # Waiting for a fit that another caller has begun would leave this thread idle.
        map_in_threads(
            lambda each: None if each[0].lock.locked() else fitted(*each),
            work,
            on_done=counting(len(work)),
        )
        return map_in_threads(lambda each: fitted(*each), work)

    def _slot(self, text: str, data: Dataset, rows: Ints, seed: int) -> _SharedFit:
        key = text, seed, data.fingerprint, hashlib.sha256(rows.tobytes()).digest()
        with self._lock:
            slot = self._slots.setdefault(key, _SharedFit())
            if len(self._slots) > _MOST_KEPT:
                self._slots.popitem(last=False)
            return slot
