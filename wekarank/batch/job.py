"""One cross-validation, packed so that a thread, a child process or another machine can do it."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from wekarank.batch.figures import REVISION, StoredFigures, figures_to_store
from wekarank.bridge import jvm
from wekarank.cascade.learner import check_filters, choose_learner
from wekarank.cascade.methods import checked_length
from wekarank.cascade.reduction_cache import Reductions
from wekarank.data.dataset import Dataset
from wekarank.evaluation.result import Evaluation
from wekarank.evaluation.runner import run_evaluation
from wekarank.evaluation.settings import EvaluationSettings
from wekarank.support.errors import WekarankError, argument, marked
from wekarank.support.version import __version__

#: The fits that the jobs of a child process or of a cluster's worker share.
_worker_reductions = Reductions()


@dataclass(frozen=True)
class Failure:
    """``may_be_innocent`` says that work beside it, which shared its memory, may be to blame."""

    cause: str
    may_be_innocent: bool = False

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, WekarankError):
            return cls(marked(error), isinstance(error, MemoryError))
        if isinstance(error, MemoryError):
            way_out = f"Use fewer rows, or fewer threads with {argument('jobs')}."
            return cls(f"out of memory. {way_out}", True)
        return cls(f"unexpected {type(error).__name__}: {error}")


#: Each method's figures, or why there are none.
JobEnd: TypeAlias = dict[str, StoredFigures] | Failure


@dataclass(frozen=True)
class Job:
    """``learner`` is a line or a scikit-learn classifier, and ``outside`` its scheme's."""

    data: Dataset
    learner: Any
    settings: EvaluationSettings
    outside: str
    weka_version: str
    version: str = __version__
    test: Dataset | None = None

    def keys(self, revision: int = REVISION) -> dict[str, str]:
        """One for each method. Equal for equal results, whatever files and learners are called."""
        # Without those that are None, so that a new setting leaves stored keys as they are.
        given = replace(self.settings, train=None, methods=()).to_dict()
        settings = {name: value for name, value in given.items() if value is not None}
        parts = [revision, self.data.fingerprint, self.outside, self.weka_version, settings]
        parts += [] if self.test is None else [self.test.fingerprint]
        if self.outside and "CostSensitiveClassifier" in self.settings.learner:
            # It may look up its matrix by the relation's name.
            parts.append(self.data.relation)
        stem = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
        return {method: f"{stem}/{method}" for method in self.settings.methods}

    def run(self, reductions: Reductions = _worker_reductions) -> JobEnd:
        try:
            return self._foreign_versions() or figures_to_store(self._evaluate(reductions))
        except Exception as error:
            return Failure.of(error)

    def foreseen_failure(self) -> Failure | None:
        """What `run` would refuse before it trains anything."""
        data, settings = self.data, self.settings
        try:
            checked_length(settings.k, data, settings.mode, settings.methods)
            settings.pairs(data)
            learner = choose_learner(self.learner)
            check_filters(learner, settings.features(data), data, settings.option)
        except Exception as error:
            return Failure.of(error)
        return None

    def _foreign_versions(self) -> Failure | None:
        here = jvm.versions()["weka"]
        if (here, __version__) == (self.weka_version, self.version):
            return None
        return Failure(
            f"the worker has wekarank {__version__} and Weka {here}, but the batch has "
            f"{self.version} and {self.weka_version}. Install the same everywhere."
        )

    def _evaluate(self, reductions: Reductions) -> Evaluation:
        data, settings = self.data, self.settings
        checked_length(settings.k, data, settings.mode, settings.methods)
        learner = choose_learner(self.learner)
        return run_evaluation(learner, data, settings, test=self.test, reductions=reductions)
