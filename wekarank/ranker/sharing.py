"""A trained cascade without its rows, for people who may not see them."""

from dataclasses import replace

from wekarank.bridge.learner import WekaLearner
from wekarank.data.dataset import Dataset
from wekarank.ranker.fitted import Digest, Ranker
from wekarank.ranker.recipe import Recipe
from wekarank.support.errors import InputError, argument, either

#: The base of all Weka's rows. Java's serialisation names it wherever it holds one.
_ROW_CLASS = b"weka.core.AbstractInstance"


def check_shareable(recipe: Recipe) -> None:
    if recipe.mode == "dynamic" and recipe.method_kind.is_deep:
        static = argument("mode", "static")
        raise InputError(
            f"a dynamic cascade trains on its rows while it ranks, so {_setting()} needs {static}."
        )


def without_rows(ranker: Ranker) -> Ranker:
    """Raises `InputError` if it could not rank without them, or if its models hold some."""
    # Saving is where any other learner is refused.
    if ranker.digest is not None or not isinstance(ranker.learner, WekaLearner):
        return ranker
    check_shareable(ranker.recipe)
    keys = [key for key in ranker.trained_sets() if len(key) < ranker.depth]
    stored = {}
    for key, content in zip(keys, ranker.storable_models(keys), strict=True):
        if _ROW_CLASS in content:
            raise InputError(
                f"this {ranker.learner.name} keeps training rows inside its models, so "
                f"{_setting()} would not leave them out. Choose another learner, such as J48, "
                "NaiveBayes or RandomForest."
            )
        stored[key] = content

    if ranker.calibration is not None and ranker.calibration.answers.depth < ranker.depth:
        # Without the rows, these answers could never be worked out.
        ranker.calibrate(ranker.calibration.data)
    header = _without_texts(ranker.header, ranker.data)
    data = header.select(map(header.index_of, ranker.data.names))
    digest = Digest(ranker.data.class_counts, ranker.class_weights, ranker.usual_values)
    calibration = ranker.calibration and replace(ranker.calibration, data=data)
    return replace(
        ranker,
        header=header,
        data=data,
        origin=None,
        calibration=calibration,
        digest=digest,
        stored=stored,
    )


def _without_texts(header: Dataset, used: Dataset) -> Dataset:
    """A header lists every string of the rows, and the labels of columns that no model sees."""
    attributes = tuple(
        replace(attribute, kind="string", labels=())
        if attribute.kind == "string" or (attribute.labels and attribute.name not in used.names)
        else attribute
        for attribute in header.attributes
    )
    return replace(header, attributes=attributes)


def _setting() -> str:
    return either("data=False", argument("no_data"))
