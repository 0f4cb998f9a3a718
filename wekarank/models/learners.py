"""From whatever the user gave as a base learner to one that the cascade can use."""

import sys
from typing import Any

from wekarank.bridge.learner import WekaLearner
from wekarank.ranking.learner import Learner
from wekarank.support.errors import InputError


def choose_learner(learner: Any, labels: Any = None) -> Learner:
    """Take a Weka line, a python-weka-wrapper3 ``Classifier`` or a scikit-learn classifier.

    The last is fitted on ``labels``, one for each class, or else on the data's own.
    """
    learner = as_text_if_wrapped(learner)
    if isinstance(learner, WekaLearner):
        return learner
    if isinstance(learner, str):
        return WekaLearner(learner)
    if not isinstance(learner, type) and hasattr(learner, "fit") and hasattr(learner, "predict"):
        from wekarank.models.sklearn_learner import SklearnLearner

        return SklearnLearner(learner, labels)
    raise InputError(
        "the learner must be a Weka line such as 'IBk -K 5', a python-weka-wrapper3 Classifier or "
        f"an instance of a scikit-learn classifier, not {learner!r}."
    )


def as_text_if_wrapped(learner: Any) -> Any:
    """A pww3 classifier's command line. Whoever has such an object has imported its module."""
    wrappers = sys.modules.get("weka.classifiers")
    if wrappers is not None and isinstance(learner, wrappers.Classifier):
        return str(learner.to_commandline())
    return learner
