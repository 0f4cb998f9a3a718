"""The model file: a manifest, the training data and the trained Weka models. See docs/models.md."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from wekarank.bridge import jvm
from wekarank.bridge.learner import WekaLearner
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.models.fitted import Calibration, FittedCascade, Recipe
from wekarank.ranking.rules import MODES, list_length
from wekarank.ranking.sources import Eviction
from wekarank.support.archive import Archive, Format, array_bytes, open_archive, write_archive
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress
from wekarank.support.version import __version__

MODEL_FORMAT = Format("wekarank-cascade", 1, "model file")

_SPARSE_PARTS = ("data", "indices", "indptr")


def save_cascade(
    cascade: FittedCascade, path: PathLike, python: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Write the file and return its manifest. ``python`` is the scikit-learn adapter's own."""
    learner, data, calibration = cascade.learner, cascade.data, cascade.calibration
    if not isinstance(learner, WekaLearner):
        raise InputError(
            f"a model file holds Weka learners only, and this cascade's is {learner.command}. "
            "Keep it with pickle or joblib, as any scikit-learn model."
        )
    keys = cascade.trained_sets()
    files = [f"models/{number}.ser" for number in range(len(keys))]
    manifest = {
        "versions": {"wekarank": __version__, **jvm.versions()},
        "learner": {"given": learner.text, "command": learner.command},
        **asdict(cascade.recipe),
        "header": {
            "relation": cascade.header.relation,
            "class_index": cascade.header.class_index,
            "attributes": [attribute.to_json() for attribute in cascade.header.attributes],
        },
        "training": {
            "rows": data.n_rows,
            "columns": [cascade.header.index_of(name) for name in data.names],
            "sparse": data.is_sparse,
            "class_counts": data.class_counts.tolist(),
        },
        "calibration": calibration and _calibration_entry(calibration),
        "models": [
            {"excluded": sorted(key), "file": file} for key, file in zip(keys, files, strict=True)
        ],
        "python": python,
    }

    def members() -> Iterator[tuple[str, bytes]]:
        yield from _data_members("training", data)
        if calibration is not None:
            yield from _data_members("calibration", calibration.data)
        yield from zip(files, cascade.storable_models(keys), strict=True)

    write_archive(path, MODEL_FORMAT, manifest, members())
    return manifest


def read_manifest(path: PathLike) -> dict[str, Any]:
    """Check the whole file and return its manifest. Needs no Java."""
    with open_archive(path, MODEL_FORMAT) as archive:
        for name in archive.manifest["sha256"]:
            archive.read(name)
        return archive.manifest


def load_cascade(
    path: PathLike,
    eviction: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> tuple[FittedCascade, dict[str, Any]]:
    """The cascade and its manifest. ``eviction`` replaces those of the stored settings."""
    with open_archive(path, MODEL_FORMAT) as archive:
        manifest = archive.manifest
        header = _header(manifest["header"])
        data = _read_data(archive, "training", header)
        recipe = _recipe(manifest, len(data.classes), eviction or {})
        calibration = None
        if entry := manifest["calibration"]:
            held_out = _read_data(archive, "calibration", header)
            calibration = Calibration(
                float(entry["confidence"]), float(entry["threshold"]), held_out
            )
        stored = {frozenset(m["excluded"]): archive.read(m["file"]) for m in manifest["models"]}
        text, saved_weka = str(manifest["learner"]["given"]), manifest["versions"]["weka"]

    weka = jvm.versions()["weka"]
    if weka != saved_weka:
        warn(
            f"{path} was saved under Weka {saved_weka}, and this is {weka}. Its models are trained "
            "again from the stored data, and may differ. To stop this, train and save it anew."
        )
        stored = {}
    cascade = FittedCascade(WekaLearner(text), header, data, recipe, calibration, stored, str(path))
    cascade.prepare(jobs, progress)
    if weka != saved_weka and calibration is not None:
        cascade.calibrate(calibration.data, calibration.confidence, jobs)
    return cascade, manifest


def _calibration_entry(calibration: Calibration) -> dict[str, float]:
    return {
        "confidence": calibration.confidence,
        "threshold": calibration.threshold,
        "rows": calibration.data.n_rows,
    }


def _recipe(manifest: Mapping[str, Any], n_classes: int, eviction: Mapping[str, Any]) -> Recipe:
    one_of("mode", manifest["mode"], MODES)
    return Recipe(
        list_length(manifest["k"], n_classes),
        manifest["mode"],
        Eviction(**{**manifest["eviction"], **eviction}),
        manifest["reduce"],
        manifest["seed"],
    )


def _header(entry: Mapping[str, Any]) -> Dataset:
    attributes = tuple(Attribute(**attribute) for attribute in entry["attributes"])
    no_rows = np.empty((0, len(attributes)))
    return Dataset(no_rows, attributes, entry["class_index"], relation=entry["relation"])


def _data_members(folder: str, data: Dataset) -> Iterator[tuple[str, bytes]]:
    yield f"{folder}/weights.npy", array_bytes(data.weights)
    if data.is_sparse:
        for part in _SPARSE_PARTS:
            yield f"{folder}/{part}.npy", array_bytes(getattr(data.values, part))
    else:
        yield f"{folder}/values.npy", array_bytes(data.values)


def _read_data(archive: Archive, folder: str, header: Dataset) -> Dataset:
    layout = archive.manifest["training"]
    weights = archive.read_array(f"{folder}/weights.npy")
    if layout["sparse"]:
        from scipy import sparse

        parts = tuple(archive.read_array(f"{folder}/{part}.npy") for part in _SPARSE_PARTS)
        values = sparse.csr_array(parts, shape=(len(weights), len(layout["columns"])))
        values.check_format()
    else:
        values = archive.read_array(f"{folder}/values.npy")
    return replace(header.select(layout["columns"]), values=values, weights=weights)
