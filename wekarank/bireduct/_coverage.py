"""The rows that a set of features can keep."""

import numpy as np

from wekarank.bireduct._conflicts import find_conflicts
from wekarank.bireduct._graph import ConflictGraph
from wekarank.bireduct._labelled_rows import LabelledRows
from wekarank.support.arrays import Bools
from wekarank.support.progress import Progress, no_progress


class Meter:
    """Counts steps for a progress callback, and repeats itself during long ones."""

    def __init__(self, progress: Progress = no_progress) -> None:
        self._progress = progress
        self._done = 0
        self._total = 1
        #: The estimated steps of the runs after this one.
        self.later = 0

    def expect(self, steps: int) -> None:
        """Estimate the steps still to come in this run."""
        self._total = self._done + steps + self.later

    def step(self) -> None:
        self._done += 1
        self.pulse()

    def pulse(self) -> None:
        self._progress(self._done, max(self._total, self._done + 1))

    def finish(self) -> None:
        self._progress(self._done + 1, self._done + 1)


class Coverage:
    """Y(B) and its size k(B), for feature masks B. Masks of rows are by the table's positions.

    The paper's Y is the largest conflict-free set (equation 18), which is NP-hard to find.
    """

    def __init__(self, table: LabelledRows) -> None:
        self.table = table
        self.meter = Meter()
        classes = table.classes[: table.n_rows]
        self._largest_class: Bools = classes == np.bincount(classes).argmax()
        self._sizes: dict[bytes, int] = {}

    def conflicts(self, subset: Bools) -> ConflictGraph:
        return find_conflicts(self.table, subset, self.meter.pulse)

    def rows(self, subset: Bools) -> Bools:
        """Peel and extend; or extend the largest class, if that alone is larger."""
        graph = self.conflicts(subset)
        kept = graph.extend(graph.peel(self.meter.pulse))
        if np.count_nonzero(self._largest_class) > np.count_nonzero(kept):
            return graph.extend(self._largest_class)
        return kept

    def size(self, subset: Bools) -> int:
        """k(B), remembered. Counts as a step."""
        key = np.packbits(subset).tobytes()
        if key not in self._sizes:
            self._sizes[key] = int(np.count_nonzero(self.rows(subset)))
        self.meter.step()
        return self._sizes[key]
