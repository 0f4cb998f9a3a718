"""Any Weka classifier as the cascade's base learner."""

import re
from typing import Any

import numpy as np

from wekarank.bridge import quirks, serialization
from wekarank.bridge.calls import cause_of, java_call
from wekarank.bridge.catalogue import find_classifier
from wekarank.bridge.instances import Table, load_table
from wekarank.bridge.jvm import heap_is_over, java_class, versions
from wekarank.bridge.options import configured, options_of, split_line
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError, LearnerError, WekarankError, some_of

_ROWS_PER_CALL = 2048
#: Well above Weka's tolerance in comparing, which is 1e-6.
_CLEAR_LEAD = 1e-4
_REFUSALS = (
    "UnsupportedAttributeTypeException",
    "UnsupportedClassTypeException",
    "NoSupportForMissingValuesException",
)


class WekaLearner:
    """A Weka classifier with its options, from a line such as ``IBk -K 5``.

    Attributes
    ----------
    text
        The line as given.
    name
        The class's simple name.
    class_name, options
        The full name, and every option with the defaults filled in.
    """

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        name, *options = split_line(self.text)
        classifier = configured(find_classifier(name), options)
        quirks.check_options(classifier)
        self.class_name = quirks.class_name(classifier)
        self.name = self.class_name.rpartition(".")[2]
        self.options = options_of(classifier)
        quirks.tune(classifier, options)
        self._classifier = classifier
        self._blueprint = java_class("weka.core.SerializedObject")(classifier)

    @property
    def command(self) -> str:
        return f"{self.class_name} {self.options}".strip()

    def keeps_state(self, data: Dataset) -> bool:
        return quirks.keeps_state(self._classifier, data)

    def memory_is_over(self, share: float) -> bool:
        return heap_is_over(share)

    def load(self, data: Dataset, *, hide_class: bool = False) -> Table:
        return load_table(data, hide_class=hide_class)

    def train(self, table: Table, rows: Ints) -> "WekaModel":
        with java_call(lambda error: self._training_error(error, table)):
            classifier = self._blueprint.getObject()
            classifier.buildClassifier(table.subset(rows))
        return WekaModel(classifier)

    def __reduce__(self) -> tuple[Any, ...]:
        return WekaLearner, (self.text,)

    def _training_error(self, error: Any, table: Table) -> WekarankError:
        cause = cause_of(error)
        if error.getClass().getSimpleName() in _REFUSALS:
            return InputError(self._refusal(cause, table.data), table.data.source)
        if "Model selection method not implemented" in cause:
            return LearnerError(
                f"J48's reduced-error pruning (-R) is broken in Weka {versions()['weka']}. "
                "Leave it out, or point --weka-jar at the weka.jar of 3.9.6."
            )
        place = f" on {table.data.source}" if table.data.source else ""
        return LearnerError(
            f"{self.name} failed to train{place}: {cause}. Check its options, or try another."
        )

    def _refusal(self, cause: str, data: Dataset) -> str:
        kinds = re.search(r"(string|date|numeric|nominal|binary|unary) attributes", cause)
        if kinds is None:
            reason = cause.rpartition(": ")[2].lower()
            return f"{self.name} {reason}. Choose another learner with -W."
        kind = "nominal" if kinds[1] in ("binary", "unary") else kinds[1]
        features = (data.attributes[index] for index in data.feature_indices)
        names = [attribute.name for attribute in features if attribute.kind == kind]
        return (
            f"{self.name} cannot use {kind} attributes: {some_of(names)}. Leave them out with "
            "--ignore, or convert them with a filter inside Weka's FilteredClassifier."
        )


class WekaModel:
    """A trained Weka classifier."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    @classmethod
    def from_bytes(cls, content: bytes, source: str | None = None) -> "WekaModel":
        return cls(serialization.from_bytes(content, source))

    def to_bytes(self) -> bytes:
        return serialization.to_bytes(self.classifier)

    def predict(self, table: Table, rows: Ints) -> tuple[Ints, Floats]:
        """Weka's ``classifyInstance``, with -1 for no pick, and ``distributionForInstance``."""
        picks = np.empty(len(rows), dtype=np.intp)
        probabilities = np.empty((len(rows), len(table.data.classes)))
        for start in range(0, len(rows), _ROWS_PER_CALL):
            block = slice(start, start + _ROWS_PER_CALL)
            with java_call(self._prediction_error):
                picks[block], probabilities[block] = self._predict(table.subset(rows[block]))
        return picks, probabilities

    def _predict(self, instances: Any) -> tuple[Ints, Floats]:
        classifier = self.classifier
        if _inherits(classifier, "classifyInstance", "Instance"):
            # The inherited pick is the first maximum, so one pass gives both answers.
            probabilities = np.nan_to_num(self._distributions(instances))
            picks = np.where(probabilities.max(axis=1) > 0, probabilities.argmax(axis=1), -1)
            return picks, probabilities

        if quirks.picks_a_clear_maximum(classifier):
            # A call for each row costs several times what the prediction does.
            probabilities = np.nan_to_num(self._distributions(instances))
            picks = probabilities.argmax(axis=1)
            leaders = probabilities >= probabilities.max(axis=1, keepdims=True) - _CLEAR_LEAD
            for row in np.flatnonzero(leaders.sum(axis=1) > 1).tolist():
                picks[row] = classifier.classifyInstance(instances.get(row))
            return picks, probabilities

        rows = list(instances.toArray())
        if quirks.is_stateless(classifier):
            chosen = list(map(classifier.classifyInstance, rows))
            probabilities = self._distributions(instances)
        else:
            classify, distribute = classifier.classifyInstance, classifier.distributionForInstance
            pairs = [(classify(row), np.array(distribute(row))) for row in rows]
            chosen, probabilities = [pick for pick, _ in pairs], np.array([p for _, p in pairs])
        picks = np.nan_to_num(np.array(chosen, dtype=np.float64), nan=-1).astype(np.intp)
        return picks, np.nan_to_num(probabilities)

    def _distributions(self, instances: Any) -> Floats:
        if _inherits(self.classifier, "distributionsForInstances", "Instances"):
            return np.array(self.classifier.distributionsForInstances(instances))
        distribute = self.classifier.distributionForInstance
        return np.array([np.array(distribute(row)) for row in instances.toArray()])

    def _prediction_error(self, error: Any) -> WekarankError:
        name = self.classifier.getClass().getSimpleName()
        return LearnerError(
            f"{name} failed to predict: {cause_of(error)}. Check its options, or try another."
        )

    def copy(self) -> "WekaModel":
        with java_call(self._prediction_error):
            twin = java_class("weka.classifiers.AbstractClassifier").makeCopy(self.classifier)
        return WekaModel(twin)

    def describe(self) -> str:
        """The model as Weka prints it."""
        with java_call(self._prediction_error):
            return str(self.classifier.toString())


def _inherits(classifier: Any, method: str, argument: str) -> bool:
    """Whether this method is ``AbstractClassifier``'s own."""
    base = java_class("weka.classifiers.AbstractClassifier")
    if not isinstance(classifier, base):
        return False
    found = classifier.getClass().getMethod(method, java_class(f"weka.core.{argument}").class_)
    return bool(found.getDeclaringClass() == base.class_)
