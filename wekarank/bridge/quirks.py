"""What we know about particular Weka classifiers."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from wekarank.bridge.jvm import class_name, is_a, java_class, private_field, simple_name
from wekarank.data.dataset import Dataset
from wekarank.support.errors import InputError
from wekarank.support.run import long_step

#: Predicting with these changes nothing. Any other learner is assumed to keep state.
_STATELESS = frozenset(
    f"weka.classifiers.{name}"
    for name in (
        "bayes.BayesNet",
        "bayes.NaiveBayes",
        "bayes.NaiveBayesMultinomial",
        "functions.Logistic",
        "functions.MultilayerPerceptron",
        "functions.SMO",
        "functions.SimpleLogistic",
        "meta.AdaBoostM1",
        "meta.Bagging",
        "rules.JRip",
        "rules.OneR",
        "rules.PART",
        "rules.ZeroR",
        "trees.DecisionStump",
        "trees.J48",
        "trees.REPTree",
        "trees.RandomForest",
        "trees.RandomTree",
    )
)
_IBK = "weka.classifiers.lazy.IBk"


def is_stateless(classifier: Any) -> bool:
    """Whether predicting changes nothing, whatever the data."""
    return all(class_name(part) in _STATELESS for part in _parts(classifier))


def keeps_state(classifier: Any, data: Dataset) -> bool:
    """IBk widens its attribute ranges with each row that it predicts, if they are numeric."""
    all_nominal = all(data.attributes[index].kind == "nominal" for index in data.feature_indices)
    return not all(
        class_name(part) in _STATELESS or (all_nominal and _is_plain_ibk(part))
        for part in _parts(classifier)
    )


def picks_a_clear_maximum(classifier: Any) -> bool:
    """J48 picks by its unsmoothed probabilities, though with a tolerance among the highest."""
    return class_name(classifier) == "weka.classifiers.trees.J48" and not classifier.getUseLaplace()


def check_options(classifier: Any) -> None:
    """Refuse settings with which Weka trains a model that means nothing."""
    for part in _parts(classifier):
        if class_name(part) == _IBK and part.getKNN() < 1:
            raise InputError(f"IBk needs at least one neighbour, not -K {part.getKNN()}.")
        is_ensemble = is_a(part, "classifiers.IteratedSingleClassifierEnhancer")
        if is_ensemble and part.getNumIterations() < 1:
            name, count = simple_name(part), part.getNumIterations()
            raise InputError(f"{name} needs at least one iteration, not -I {count}.")


def tune(classifier: Any, options: Sequence[str]) -> None:
    """Change settings that affect speed or safety, and no prediction."""
    for part in _parts(classifier):
        # Weka's thread pools hang when the heap runs out, and our threads fill the cores anyway.
        if hasattr(part, "setNumExecutionSlots"):
            part.setNumExecutionSlots(1)
    if class_name(classifier) == "weka.classifiers.functions.SMO":
        kernel = classifier.getKernel()
        cache_was_set = any("Kernel" in option and " -C" in option for option in options)
        is_polynomial = simple_name(kernel) == "PolyKernel"
        if is_polynomial and kernel.getExponent() == 1 and not cache_was_set:
            # A dot product costs less than looking it up.
            kernel.setCacheSize(-1)


def show_strings(classifier: Any, instances: Any) -> None:
    """Before a model predicts these rows, which it must not share with another thread.

    By pairs, ``MultiClassClassifier`` puts each row under a header that it kept from training, so
    that a string's number would stand for a training row's text. Weka has no call to change that.
    """
    if not (
        is_a(classifier, "classifiers.meta.MultiClassClassifier")
        and instances.checkForStringAttributes()
    ):
        return
    field = private_field("classifiers.meta.MultiClassClassifier", "m_TwoClassDataset")
    if (kept := field.get(classifier)) is not None:
        header = java_class("weka.core.Instances")(instances, 0)
        header.replaceAttributeAt(kept.classAttribute(), kept.classIndex())
        field.set(classifier, header)


def being_trained(classifier: Any) -> AbstractContextManager[None]:
    """``MultiClassClassifier`` notes a filter for each two-class model that it has got to."""
    if not is_a(classifier, "classifiers.meta.MultiClassClassifier"):
        return nullcontext()
    field = private_field("classifiers.meta.MultiClassClassifier", "m_ClassFilters")

    def share() -> float:
        if not (filters := field.get(classifier)):
            return 0
        listed = java_class("java.util.Arrays").asList(filters)
        return 1 - int(java_class("java.util.Collections").frequency(listed, None)) / len(filters)

    return long_step(share)


def _is_plain_ibk(classifier: Any) -> bool:
    if class_name(classifier) != _IBK:
        return False
    search = classifier.getNearestNeighbourSearchAlgorithm()
    return (class_name(search), class_name(search.getDistanceFunction())) == (
        "weka.core.neighboursearch.LinearNNSearch",
        "weka.core.EuclideanDistance",
    )


def _parts(classifier: Any) -> Iterator[Any]:
    """A classifier and every classifier nested in it."""
    yield classifier
    if is_a(classifier, "classifiers.SingleClassifierEnhancer"):
        yield from _parts(classifier.getClassifier())
    elif is_a(classifier, "classifiers.MultipleClassifiersCombiner"):
        for member in classifier.getClassifiers():
            yield from _parts(member)
