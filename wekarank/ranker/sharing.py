"""A trained cascade without its rows, for people who may not see them."""

from dataclasses import replace

from wekarank.bridge.learner import WekaLearner
from wekarank.cascade.methods import method_named
from wekarank.data.dataset import Dataset
from wekarank.ranker.calibrating import calibrate
from wekarank.ranker.digest import Digest
from wekarank.ranker.fitted import FittedCascade
from wekarank.support.errors import InputError, argument, either

#: The base of all Weka's rows. Java's serialisation names it wherever it holds one.
_ROW_CLASS = b"weka.core.AbstractInstance"


def check_shareable(mode: str, method: str) -> None:
    if mode == "dynamic" and method_named(method).is_deep:
        static = argument("mode", "static")
        raise InputError(
            f"a dynamic cascade trains on its rows while it ranks, so {_setting()} needs {static}."
        )


def without_rows(cascade: FittedCascade, jobs: int | None = None) -> FittedCascade:
    """Raises `InputError` if it could not rank without them, or if its models hold some."""
    # Saving is where any other learner is refused.
    if cascade.digest is not None or not isinstance(cascade.learner, WekaLearner):
        return cascade
    recipe, calibration = cascade.recipe, cascade.calibration
    check_shareable(recipe.mode, recipe.method)
    keys = [key for key in cascade.trained_sets() if len(key) < recipe.depth]
    stored = {}
    for key, content in zip(keys, cascade.storable_models(keys), strict=True):
        if _ROW_CLASS in content:
            raise InputError(
                f"this {cascade.learner.name} keeps training rows inside its models, so "
                f"{_setting()} would not leave them out. Choose another learner, such as J48, "
                "NaiveBayes or RandomForest."
            )
        stored[key] = content

    if calibration is not None and calibration.answers is None:
        calibrate(twin := cascade.with_recipe(recipe), calibration.data, jobs)
        calibration = twin.calibration
    header = _without_texts(cascade.header, cascade.data)
    data = header.select(map(header.index_of, cascade.data.names))
    digest = Digest(cascade.data.class_counts, cascade.class_weights, cascade.usual_values)
    return FittedCascade(
        cascade.learner,
        header,
        data,
        recipe,
        calibration and replace(calibration, data=data),
        stored,
        trained_at=cascade.trained_at,
        digest=digest,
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
    return either("data=False", "--no-data")
