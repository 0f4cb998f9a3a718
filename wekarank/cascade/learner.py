"""All that the cascade knows about a base learner, and making one of whatever the user gave."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.learner_lines import with_filters
from wekarank.bridge.serialization import line_of
from wekarank.cascade.sklearn_lines import is_sklearn_line, refuse_without_prefix
from wekarank.cascade.weka_options import Weka
from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import column_names
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError, argument, either

#: A pick that a model declined to make, or a list position that was not worked out.
NO_PICK = -1


class Model(Protocol):
    def predict(self, table: Any, rows: Ints) -> tuple[Ints, Floats]:
        """The picks and the class probabilities for these rows of a table, taken in order."""

    def copy(self) -> "Model":
        """A model in the same state, whose predictions leave this one as it is."""

    def describe(self) -> str:
        """The model in its own words."""


class Learner(Protocol):
    @property
    def command(self) -> str:
        """The learner with all its options, for reports and as a key."""

    def keeps_state(self, data: Dataset) -> bool:
        """Whether, on such data, a prediction may depend on the rows predicted before it."""

    def takes_text(self, data: Dataset) -> bool:
        """Whether it can deal with this data's string attributes itself. If not, it gets words."""

    def load(self, data: Dataset, *, hide_class: bool = False) -> Any:
        """The rows as a table in the learner's own form, to be used many times."""

    def train(self, table: Any, rows: Ints) -> Model:
        """A new model of these rows, taken in order. Raises `LearnerBalked` if it will not."""

    def memory_is_over(self, share: float) -> bool:
        """Whether live objects fill more than this share of the memory that models live in."""


def choose_learner(learner: Any, labels: Any = None, *, filters: Any = None) -> Learner:
    """Take a Weka learner in any of its forms, or a scikit-learn classifier or its line.

    The last is fitted on ``labels``, one for each class, or else on the data's own. ``filters``
    is one Weka filter or several, to be fitted on each model's training rows.
    """
    if isinstance(learner, WekaLearner) and not filters:
        return learner
    line = weka_line(learner)
    if line is not None and not is_sklearn_line(line):
        refuse_without_prefix(line)
        listed = filters if isinstance(filters, list | tuple) else [filters] if filters else []
        lines = [weka_line(entry) or entry for entry in listed]
        return WekaLearner(with_filters(line_of(line.strip()), lines))
    from wekarank.cascade.sklearn_learner import OnFrame, SklearnLearner

    # A stack has no predict before it is fitted, but its class has.
    predicts = hasattr(learner, "predict") or hasattr(type(learner), "predict")
    is_estimator = hasattr(learner, "fit") and predicts
    if isinstance(learner, type) or not (line or is_estimator or isinstance(learner, OnFrame)):
        raise InputError(
            "the learner must be a Weka line such as 'IBk -K 5', a python-weka-wrapper3 "
            "Classifier, a line such as 'sklearn.SVC C=2' or an instance of a scikit-learn "
            f"classifier, not {learner!r}."
        )
    if filters:
        way_out = either(
            "For a scikit-learn classifier, put its transformers in a Pipeline and give that as "
            "the learner.",
            "Name one, as in -W Logistic, or leave out -F. To drop columns, use --ignore.",
        )
        raise InputError(f"filters are Weka's, and need a Weka learner. {way_out}")
    return SklearnLearner(line or learner, labels)


def check_filters(learner: Learner, data: Dataset, given: Dataset, cause: str = "") -> None:
    """Before any training on ``data``, which is what ``cause`` has left of ``given``."""
    if isinstance(learner, WekaLearner):
        learner.check_parts()
        learner.check_columns(data, given.names, cause)


def check_ignoring(
    learner: Any,
    filters: Any,
    data: Dataset,
    path: Path | None,
    options: Mapping[str, Any],
    has_ids: bool = False,
) -> None:
    """For ``data`` that was read with these ``options``. Positions count ignored columns too."""
    cause = "ignore" if options.get("ignore") else "id" if has_ids else None
    if path is None or cause is None or weka_line(learner) is None:
        return
    chosen = choose_learner(learner, filters=filters)
    if isinstance(chosen, WekaLearner) and chosen.gives_positions:
        chosen.check_columns(data, column_names(path, options), argument(cause))


def weka_line(given: Any) -> str | None:
    """A line, a saved model's path, a `Weka` or a pww3 object as text; None for anything else."""
    given = unwrapped(given)
    if isinstance(given, WekaLearner):
        return given.text
    return str(given) if isinstance(given, str | Path | Weka) else None


def unwrapped(learner: Any) -> Any:
    """With a pww3 object's command line in its place, also within a list."""
    if type(learner) in (list, tuple):
        return type(learner)(map(unwrapped, learner))
    # Whoever has such an object has imported its module.
    wrappers = sys.modules.get("weka.core.classes")
    if wrappers is not None and isinstance(learner, wrappers.OptionHandler):
        return str(learner.to_commandline())
    return learner
