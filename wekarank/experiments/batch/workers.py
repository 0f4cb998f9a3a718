"""Where jobs run on this machine: in our own JVM, or in child processes that can be killed."""

import math
from typing import Protocol

from wekarank.experiments.batch.child import Children
from wekarank.experiments.batch.job import Failure, Job
from wekarank.experiments.batch.outcome import Outcome
from wekarank.support.progress import Progress

#: About as many threads as one cross-validation keeps busy.
_THREADS_PER_LANE = 4


class Workers(Protocol):
    #: How many jobs to have under way at once.
    lanes: int

    def run(self, job: Job, progress: Progress) -> Outcome | Failure:
        """Called from each lane's thread."""

    def run_alone(self, job: Job) -> Outcome | Failure:
        """On one thread in a sound JVM of its own, where only the job itself can fill the heap."""

    def close(self) -> None: ...


class LocalWorkers:
    """Jobs overlap, so that one's threads fill the cores while another waits for its last model."""

    def __init__(self, threads: int, units: int, timeout: float | None) -> None:
        self.lanes = min(threads, units, max(2, threads // _THREADS_PER_LANE))
        self._threads = min(threads, math.ceil(2 * threads / self.lanes))
        self._timeout = timeout
        self._children = Children()
        self._heap_ran_out = False

    def run(self, job: Job, progress: Progress) -> Outcome | Failure:
        if self._timeout is not None:
            job.warn_here()
            return self._children.run(job, self._threads, self._timeout)
        result = job.run(self._threads, progress)
        if not isinstance(result, Failure):
            return result
        # A class that Java failed to load for want of memory stays broken, for any learner.
        self._heap_ran_out |= result.may_be_innocent
        return Failure(result.cause, self._heap_ran_out)

    def run_alone(self, job: Job) -> Outcome | Failure:
        self._children.close(keep=1)
        return self._children.run(job, 1, self._timeout)

    def close(self) -> None:
        self._children.close()
