"""The model file: a ranker's state as a manifest and arrays, and its trained models.

See docs/models.md.
"""

import inspect
import json
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path, PurePosixPath
from types import SimpleNamespace
from typing import Any

import numpy as np

from wekarank.bridge import jvm
from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.serialization import is_weka_model
from wekarank.cascade.learner import choose_learner, weka_line
from wekarank.cascade.sklearn_storage import (
    blamed_on_version,
    learner_bytes,
    learner_from_bytes,
    model_bytes,
    sklearn_version,
)
from wekarank.cascade.weka_options import Weka
from wekarank.data.dataset import Dataset
from wekarank.data.matching import join
from wekarank.data.numerals import label_text
from wekarank.ranker.fitted import Ranker, label_array, needs_rows
from wekarank.ranker.old_model_files import upgraded
from wekarank.ranker.recipe import LOST_FOLDS
from wekarank.ranker.state import ranker_state, restored_ranker, storable_models
from wekarank.support.archive import (
    Archive,
    ArchiveFormat,
    array_bytes,
    open_archive,
    write_archive,
)
from wekarank.support.errors import InputError, RunError, either, warn
from wekarank.support.files import PathLike
from wekarank.support.run import running, stage
from wekarank.support.version import __version__

MODEL_FORMAT = ArchiveFormat("wekarank-cascade", 3, "model file")

_PLAIN = (type(None), bool, int, float, str, np.generic)
_LEARNER = "learner.zip"


class FileChanged(RunError):
    """Saving would have undone somebody else's work."""


def save_model(ranker: Ranker, path: PathLike) -> None:
    """As it is, with or without rows. Raises `FileChanged` if ``stamps`` show another's save."""
    is_wekas = isinstance(ranker.learner, WekaLearner)
    library = jvm.versions() if is_wekas else {"scikit-learn": sklearn_version()}
    if ranker.digest is not None and ranker.file is not None and not ranker.was_read_with_rows:
        library = dict(ranker.versions)  # Its models are still those that it came with.
    ranker.versions = library | {"wekarank": __version__}
    manifest, keys = {"versions": ranker.versions, **ranker_state(ranker)}, ranker.trained_sets()
    learner_members = {}
    if not is_wekas:
        manifest["sklearn"] = ranker.learner.command
        if weka_line(ranker.recipe.learner) is None:
            learner_members[_LEARNER] = learner_bytes(manifest["recipe"].pop("learner"))
    folds, manifest["folds"] = _folds_json(manifest["recipe"].pop("folds"))
    manifest["recipe"] = _parameters_json(manifest["recipe"]) | {"folds": folds}
    manifest["caller"] |= {
        "labels": [_label_json(label) for label in ranker.caller.labels.tolist()],
        "parameters": _parameters_json(ranker.caller.parameters),
    }
    arrays = dict(_taken_arrays(manifest))
    files = [f"models/{number}.{'ser' if is_wekas else 'zip'}" for number in range(len(keys))]
    manifest["models"] = [
        {"excluded": sorted(key), "file": file} for key, file in zip(keys, files, strict=True)
    ]

    def members() -> Iterator[tuple[str, bytes]]:
        yield from ((name, array_bytes(array)) for name, array in arrays.items())
        yield from learner_members.items()
        yield from zip(files, map(model_bytes, storable_models(ranker, keys)), strict=True)

    def check() -> None:
        if place in ranker.stamps and stamp_of(place) not in (ranker.stamps[place], None):
            way_out = either("Load it again, and repeat the change", "Run the command again")
            raise FileChanged(
                f"{path} has been saved by another since this read it, so it is left as it now is. "
                f"{way_out}, or save under another name."
            )

    place, has_rows = Path(path).resolve(), ranker.digest is None
    written = write_archive(path, MODEL_FORMAT, manifest, members(), private=has_rows, check=check)
    if has_rows:
        ranker.stamps[place] = _stamp(written)
    else:
        ranker.stamps.pop(place, None)


def stamp_of(path: PathLike) -> str | None:
    """What tells this model file from any other, or None if there is none."""
    if Path(path).is_file():
        with suppress(InputError), open_archive(path, MODEL_FORMAT) as archive:
            return _stamp(archive.manifest)
    return None


def _stamp(manifest: Mapping[str, Any]) -> str:
    """More inner models make it no other model, as they can be trained again."""
    members = {name: each for name, each in manifest["sha256"].items() if name.endswith(".npy")}
    names = ("trained_at", "learner", "sklearn", "k", "recipe")
    settings = {name: manifest.get(name) for name in names}
    return json.dumps([members, settings], sort_keys=True)


def read_model(path: PathLike) -> Ranker:
    """Check the whole file, and give its ranker to be looked at. No learner is built."""
    if is_weka_model(path):
        way_out = either("CascadeRanker(FILE).fit(DATA)", "wekarank train DATA -W FILE -d NEW")
        raise InputError(
            f"Weka saved this file, so it is not a wekarank model file. Train one with its "
            f"learner: {way_out}",
            path,
        )
    with open_archive(path, MODEL_FORMAT) as archive:
        stamp = _stamp(archive.manifest)
        state = upgraded(_with_arrays(archive), archive.manifest["format_version"])
        folds = _folds(state["recipe"].pop("folds"), state.get("folds", {}))
        state["recipe"] = _parameters(state["recipe"]) | {"folds": folds}
        state["caller"]["labels"] = label_array(state["caller"]["labels"])
        models = [(entry["excluded"], archive.read(entry["file"])) for entry in state["models"]]
        if _LEARNER in archive.manifest["sha256"]:
            state["recipe"]["learner"] = archive.read(_LEARNER)
        ranker = restored_ranker(state, models, SimpleNamespace(command=state.get("sklearn")))
        ranker.file, ranker.versions = str(path), state["versions"]
    ranker.stamps[Path(path).resolve()] = stamp
    ranker.was_read_with_rows = ranker.digest is None
    return ranker


@running()
def load_model(path: PathLike, eviction: Mapping[str, Any] | None = None) -> Ranker:
    """The file's ranker, ready to rank. ``eviction`` has settings for this run alone."""
    ranker = read_model(path)
    ranker.eviction = replace(ranker.eviction, **eviction or {})
    if isinstance(ranker.learner, WekaLearner):
        library, saved, here = "Weka", ranker.versions["weka"], jvm.versions()["weka"]
        ranker.learner = WekaLearner(ranker.learner.text)
    else:
        library, saved, here = "scikit-learn", ranker.versions["scikit-learn"], sklearn_version()
        with blamed_on_version(saved, ranker.file):
            _build_sklearn_learner(ranker)
    is_stale = here != saved and ranker.digest is None
    if is_stale:
        warn(
            f"{path} was saved under {library} {saved}, and this is {here}. Its models are trained "
            "again from the stored data, and may differ. To stop this, train and save it anew."
        )
        ranker.stored = {}
    elif here != saved:
        warn(
            f"{path} was saved under {library} {saved}, and this is {here}. It has no rows to "
            "train on again, so its models are used as they are, and may answer differently."
        )
    is_foreign = is_stale and library != "Weka"
    blame = blamed_on_version(saved, ranker.file) if is_foreign else nullcontext()
    with stage(0, 1 + is_stale), blame:
        ranker.prepare()
    if is_stale and ranker.calibration is not None:
        with stage(1, 2):
            ranker.calibrate(ranker.calibration.data)
    return ranker


def _build_sklearn_learner(ranker: Ranker) -> None:
    if isinstance(content := ranker.recipe.learner, bytes):
        ranker.recipe = replace(ranker.recipe, learner=learner_from_bytes(content, ranker.file))
    ranker.learner = choose_learner(ranker.recipe.learner, ranker.caller.labels)


def read_rows(path: PathLike) -> Dataset:
    """The rows that a model was made from, in their order. Needs no Java."""
    ranker = read_model(path)
    if ranker.digest is not None:
        raise needs_rows("give them back", str(path))
    if ranker.origin is not None:
        return ranker.origin.data
    warn(f"{path} has only what its reduction left of the rows.")
    return (
        ranker.data if ranker.calibration is None else join([ranker.data, ranker.calibration.data])
    )


def _taken_arrays(manifest: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Take each array out of the manifest, and give it with its member's name."""
    for folder, entry in list(manifest.items()):
        if isinstance(entry, dict):
            for name in [name for name in entry if isinstance(entry[name], np.ndarray)]:
                yield f"{folder}/{name}.npy", entry.pop(name)
            if not entry:
                del manifest[folder]


def _with_arrays(archive: Archive) -> dict[str, Any]:
    state = dict(archive.manifest)
    for member in map(PurePosixPath, archive.manifest["sha256"]):
        if member.suffix == ".npy":
            folder, array = member.parent.name, archive.read_array(str(member))
            state[folder] = {**(state.get(folder) or {}), member.stem: array}
    return state


def _label_json(label: Any) -> Any:
    return label if isinstance(label, bool | int | float) else label_text(label)


def _parameters_json(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _parameter_json(value) for name, value in parameters.items()}


def _parameter_json(value: Any) -> Any:
    """What JSON lacks becomes an object with one entry, which names its kind."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Weka):
        return {"weka": _parameters_json(value.get_params(deep=False))}
    if isinstance(value, Path):
        return {"path": str(value)}
    if isinstance(value, list | tuple):
        entries = [_parameter_json(entry) for entry in value]
        return entries if isinstance(value, list) else {"tuple": entries}
    if isinstance(value, Fraction):
        return float(value)
    # Weka takes any other value of an option as its text.
    return value if isinstance(value, _PLAIN) else str(value)


def _parameters(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _parameter(entry) for name, entry in entries.items()}


def _parameter(entry: Any) -> Any:
    match entry:
        case list():
            return [_parameter(each) for each in entry]
        case {"tuple": entries}:
            return tuple(_parameter(entries))
        case {"path": text}:
            return Path(text)
        case {"weka": settings}:
            return Weka(**_parameters(settings))
    return entry


def _folds_json(folds: Any) -> tuple[Any, dict[str, Any]]:
    """A number, pairs of rows or one of scikit-learn's splitters, and the arrays that it holds."""
    if isinstance(folds, _PLAIN):
        return _parameter_json(folds), {}
    if not hasattr(folds, "split"):
        sides = [np.asarray(side) for pair in folds for side in pair]
        return {"pairs": len(sides) // 2}, {str(at): side for at, side in enumerate(sides)}
    kind = type(folds)
    if kind.__module__.startswith("sklearn.model_selection"):
        # The repeated splitters keep some of their settings in ``cvargs``.
        kept = vars(folds) | getattr(folds, "cvargs", {})
        settings = {name: kept.get(name, ...) for name in inspect.signature(kind).parameters}
        plain = {name: value for name, value in settings.items() if isinstance(value, _PLAIN)}
        arrays = {name: value for name, value in settings.items() if isinstance(value, np.ndarray)}
        if len(plain) + len(arrays) == len(settings):
            return {"splitter": [kind.__name__, _parameters_json(plain)]}, arrays
    return LOST_FOLDS, {}


def _folds(entry: Any, arrays: Mapping[str, Any]) -> Any:
    match entry:
        case {"pairs": count}:
            return [(arrays[str(2 * at)], arrays[str(2 * at + 1)]) for at in range(count)]
        case {"splitter": [name, settings]}:
            from sklearn import model_selection

            if not hasattr(kind := getattr(model_selection, name), "split"):
                raise ValueError(f"{name!r} is no splitter")
            return kind(**settings, **arrays)
    return entry
