"""The model file: a manifest, the training data and the trained Weka models. See docs/models.md."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from wekarank.bridge import jvm
from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.serialization import is_weka_model
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import METHODS
from wekarank.cascade.model_cache import Eviction
from wekarank.cascade.splits import Splitting
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import MODES, list_length
from wekarank.ranker.calibrating import calibrate
from wekarank.ranker.calibration import Answers, Calibration
from wekarank.ranker.calibration_rows import rejoined
from wekarank.ranker.digest import Digest, needs_rows
from wekarank.ranker.fitted import FittedCascade, Origin
from wekarank.ranker.recipe import Recipe
from wekarank.support.archive import Archive, Format, array_bytes, open_archive, write_archive
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, either, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress
from wekarank.support.version import __version__

MODEL_FORMAT = Format("wekarank-cascade", 2, "model file")

_SPARSE_PARTS = ("data", "indices", "indptr")
_SPLITTING = ("split", "folds", "seed", "split_column")
#: The recipe's entries that format 1 lacks. They lie together under ``settings``.
_SETTINGS = ("k_is_default", "method", "per_class", "calibration", "calibration_share", "warm")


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
    keys, digest = cascade.trained_sets(), cascade.digest
    files = [f"models/{number}.ser" for number in range(len(keys))]
    manifest = {
        "versions": {"wekarank": __version__, **jvm.versions()},
        "trained_at": cascade.trained_at,
        "learner": {"given": learner.text, "command": learner.command},
        **_recipe_entries(cascade.recipe),
        "header": {
            "relation": cascade.header.relation,
            "class_index": cascade.header.class_index,
            "attributes": [attribute.to_json() for attribute in cascade.header.attributes],
        },
        "training": {
            "rows": data.n_rows if digest is None else int(digest.class_counts.sum()),
            "has_rows": digest is None,
            "columns": [cascade.header.index_of(name) for name in data.names],
            "sparse": data.is_sparse,
            "class_counts": (digest or data).class_counts.tolist(),
        },
        "calibration": calibration and _calibration_entry(calibration),
        "models": [
            {"excluded": sorted(key), "file": file} for key, file in zip(keys, files, strict=True)
        ],
        "python": python,
    }

    def members() -> Iterator[tuple[str, bytes]]:
        yield from _row_members(cascade)
        if digest is not None:
            yield from _array_members("digest", digest.arrays())
        if calibration is not None and calibration.answers is not None:
            arrays = {**vars(calibration.answers.ranking), "actual": calibration.answers.actual}
            yield from _array_members("answers", arrays)
        yield from zip(files, cascade.storable_models(keys), strict=True)

    write_archive(path, MODEL_FORMAT, manifest, members())
    return manifest


def read_manifest(path: PathLike) -> dict[str, Any]:
    """Check the whole file and return its manifest. Needs no Java."""
    _refuse_wekas_own(path)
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
    _refuse_wekas_own(path)
    with open_archive(path, MODEL_FORMAT) as archive:
        manifest = archive.manifest
        header = _header(manifest["header"])
        origin = _read_origin(archive, header)
        data = _read_part(archive, "training", header, origin)
        recipe = _recipe(manifest, len(data.classes), eviction or {})
        calibration = _read_calibration(archive, header, origin)
        stored = {frozenset(m["excluded"]): archive.read(m["file"]) for m in manifest["models"]}
        digest = _read_digest(archive)
        text, saved_weka = str(manifest["learner"]["given"]), manifest["versions"]["weka"]

    weka = jvm.versions()["weka"]
    is_stale = weka != saved_weka and digest is None
    if weka != saved_weka and not is_stale:
        warn(
            f"{path} was saved under Weka {saved_weka}, and this is {weka}. It has no rows to "
            "train on again, so its models are used as they are, and may answer differently."
        )
    if is_stale:
        warn(
            f"{path} was saved under Weka {saved_weka}, and this is {weka}. Its models are trained "
            "again from the stored data, and may differ. To stop this, train and save it anew."
        )
        stored = {}
    parts = header, data, recipe, calibration, stored, str(path), origin
    cascade = FittedCascade(WekaLearner(text), *parts, manifest.get("trained_at"), digest)
    cascade.prepare(jobs, progress)
    if is_stale and calibration is not None:
        calibrate(cascade, calibration.data, jobs)
    return cascade, manifest


def read_rows(path: PathLike) -> Dataset:
    """The rows that a model was made from, in their order. Needs no Java."""
    with open_archive(path, MODEL_FORMAT) as archive:
        manifest = archive.manifest
        if not manifest["training"].get("has_rows", True):
            raise needs_rows("give them back", str(path))
        header = _header(manifest["header"])
        if (origin := _read_origin(archive, header)) is not None:
            return origin.data
        rows = _read_part(archive, "training", header, None)
        if manifest["reduce"] is not None:
            warn(f"{path} is of format 1, and has only what its reduction left of the rows.")
        if not manifest["calibration"]:
            return rows
        return rejoined(rows, _read_part(archive, "calibration", header, None), manifest["seed"])


def _refuse_wekas_own(path: PathLike) -> None:
    if is_weka_model(path):
        way_out = either("CascadeRanker(FILE).fit(DATA)", "wekarank train DATA -W FILE -d NEW")
        raise InputError(
            f"Weka saved this file, so it is not a wekarank model file. Train one with its "
            f"learner: {way_out}",
            path,
        )


def _calibration_entry(calibration: Calibration) -> dict[str, Any]:
    each = calibration.class_thresholds
    return {
        "confidence": calibration.confidence,
        "threshold": calibration.threshold,
        "rows": len(calibration.actual),
        "class_thresholds": None if each is None else each.tolist(),
        "pooled_classes": calibration.pooled_classes,
    }


def _read_calibration(
    archive: Archive, header: Dataset, origin: Origin | None
) -> Calibration | None:
    if not (entry := archive.manifest["calibration"]):
        return None
    answers = None
    if _has(archive, "answers/actual.npy"):
        parts = (archive.read_array(f"answers/{part.name}.npy") for part in fields(Ranking))
        answers = Answers(Ranking(*parts), archive.read_array("answers/actual.npy"))
    each = entry.get("class_thresholds")
    return Calibration(
        float(entry["confidence"]),
        float(entry["threshold"]),
        _read_part(archive, "calibration", header, origin),
        None if each is None else np.array(each, dtype=np.float64),
        answers,
    )


def _recipe_entries(recipe: Recipe) -> dict[str, Any]:
    splitting = {name: getattr(recipe.splitting, name) for name in _SPLITTING}
    return {
        **{name: getattr(recipe, name) for name in ("k", "mode", "reduce", "seed")},
        "eviction": asdict(recipe.eviction),
        "settings": {name: getattr(recipe, name) for name in _SETTINGS} | {"splitting": splitting},
    }


def _recipe(manifest: Mapping[str, Any], n_classes: int, eviction: Mapping[str, Any]) -> Recipe:
    one_of("mode", manifest["mode"], MODES)
    if "settings" in manifest:
        settings = dict(manifest["settings"])
        one_of("method", settings["method"], METHODS)
        settings["splitting"] = Splitting(**settings["splitting"])
    else:
        python = manifest["python"] or {}
        settings = {name: python[name] for name in _SETTINGS if name in python}
    return Recipe(
        list_length(manifest["k"], n_classes),
        manifest["mode"],
        Eviction(**{**manifest["eviction"], **eviction}),
        manifest["reduce"],
        manifest["seed"],
        **settings,
    )


def _header(entry: Mapping[str, Any]) -> Dataset:
    attributes = tuple(Attribute(**attribute) for attribute in entry["attributes"])
    no_rows = np.empty((0, len(attributes)))
    return Dataset(no_rows, attributes, entry["class_index"], relation=entry["relation"])


def _row_members(cascade: FittedCascade) -> Iterator[tuple[str, bytes]]:
    """The input once, with row numbers for its parts. Rows from elsewhere are written out."""
    origin, calibration = cascade.origin, cascade.calibration
    if origin is None:
        yield from _data_members("training", cascade.data)
    else:
        yield from _data_members("input", origin.data)
        yield "training/rows.npy", array_bytes(origin.training_rows)
    if origin is not None and origin.calibration_rows is not None:
        yield "calibration/rows.npy", array_bytes(origin.calibration_rows)
    elif calibration is not None:
        yield from _data_members("calibration", calibration.data)


def _array_members(folder: str, arrays: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    return ((f"{folder}/{name}.npy", array_bytes(array)) for name, array in arrays.items())


def _read_digest(archive: Archive) -> Digest | None:
    members = (PurePosixPath(name) for name in archive.manifest["sha256"])
    arrays = {m.stem: archive.read_array(str(m)) for m in members if m.parent.name == "digest"}
    return Digest.of_arrays(arrays) if arrays else None


def _data_members(folder: str, data: Dataset) -> Iterator[tuple[str, bytes]]:
    yield f"{folder}/weights.npy", array_bytes(data.weights)
    if data.is_sparse:
        for part in _SPARSE_PARTS:
            yield f"{folder}/{part}.npy", array_bytes(getattr(data.values, part))
    else:
        yield f"{folder}/values.npy", array_bytes(data.values)


def _read_origin(archive: Archive, header: Dataset) -> Origin | None:
    if not _has(archive, "input/weights.npy"):
        return None
    is_held_out = _has(archive, "calibration/rows.npy")
    return Origin(
        _read_data(archive, "input", header),
        archive.read_array("training/rows.npy"),
        archive.read_array("calibration/rows.npy") if is_held_out else None,
    )


def _read_part(archive: Archive, folder: str, header: Dataset, origin: Origin | None) -> Dataset:
    """The training or the calibration rows, in the columns that the models use."""
    columns = archive.manifest["training"]["columns"]
    if origin is None or not _has(archive, f"{folder}/rows.npy"):
        return _read_data(archive, folder, header.select(columns))
    rows, data = archive.read_array(f"{folder}/rows.npy"), origin.data
    # Mostly they are the input itself, which then need not be in memory twice.
    data = data if np.array_equal(rows, np.arange(data.n_rows)) else data.take(rows)
    return data if columns == list(range(data.n_attributes)) else data.select(columns)


def _read_data(archive: Archive, folder: str, header: Dataset) -> Dataset:
    weights = archive.read_array(f"{folder}/weights.npy")
    if _has(archive, f"{folder}/values.npy"):
        values: Any = archive.read_array(f"{folder}/values.npy")
    else:
        from scipy import sparse

        parts = tuple(archive.read_array(f"{folder}/{part}.npy") for part in _SPARSE_PARTS)
        values = sparse.csr_array(parts, shape=(len(weights), header.n_attributes))
        values.check_format()
    return replace(header, values=values, weights=weights)


def _has(archive: Archive, name: str) -> bool:
    return name in archive.manifest["sha256"]
