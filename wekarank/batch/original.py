"""The JSON file that describes experiments to the thesis's own program.

Each entry asks for the cascade or for the benchmark. Entries that differ in nothing else share one
cross-validation here, as the benchmark is the cascade's first model.
"""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wekarank.batch.description import blamed_on, check_keys, description_text
from wekarank.batch.grid import Batch
from wekarank.batch.learners import Candidate
from wekarank.batch.sources import files_in, identity, named
from wekarank.batch.units import ALL_CLASSES, BatchPlan, Entry, Scheme
from wekarank.bridge.learner_lines import join_options
from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.cascade.splits import choose_folds
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, did_you_mean, note, some_of, warn

_REQUIRED = ("directory", "classifier", "metaranker")
_KEYS = (*_REQUIRED, "validation", "classifieroptions", "numberoffolds", "ranksize", "dynamic")


@dataclass(frozen=True)
class _Experiment:
    files: list[Path]
    scheme: Scheme
    method: str


def read_original(path: Path) -> Batch:
    experiments = []
    for number, entry in enumerate(_entries(path), start=1):
        with blamed_on(path, f"experiment {number}: "):
            experiments.append(_experiment(entry, path))
    sources = named([file for experiment in experiments for file in experiment.files])
    positions = {identity(source.content): at for at, source in enumerate(sources)}
    cascades = [each.scheme for each in experiments if each.method == CASCADE]
    schemes: dict[tuple[object, ...], tuple[int, Scheme]] = {}
    entries = []
    for experiment in experiments:
        scheme = experiment.scheme
        if experiment.method == BENCHMARK:
            scheme = next((each for each in cascades if _work(each) == _work(scheme)), scheme)
        at, _ = schemes.setdefault((*_work(scheme), scheme.mode), (len(schemes), scheme))
        datasets = dict.fromkeys(positions[identity(file)] for file in experiment.files)
        entries.append(Entry(at, experiment.method, tuple(datasets)))
    distinct = _told_apart([scheme for _, scheme in schemes.values()])
    names = tuple(source.name for source in sources)
    split = choose_folds(protocol="thesis").split
    plan = BatchPlan(names, distinct, tuple(entries), 1, 1, "thesis", split, from_original=True)
    return Batch(plan, sources, [scheme.text for scheme in distinct])


def _entries(path: Path) -> list[Any]:
    try:
        content = json.loads(description_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON: {error.msg}.", path, error.lineno) from error
    except RecursionError as error:
        raise InputError("this JSON is nested too deeply to be a batch.", path) from error
    entries = content.get("experiments") if isinstance(content, dict) else None
    if not isinstance(entries, list) or not entries:
        raise InputError('there are no experiments. Write {"experiments": [{...}, ...]}.', path)
    return entries


def _experiment(entry: Any, path: Path) -> _Experiment:
    if not isinstance(entry, dict):
        raise InputError(f"it must be an object with the keys {', '.join(_REQUIRED)}.")
    entry = {key: value for key, value in entry.items() if value is not None}
    # A remark is harmless, but a misspelt setting would run the wrong experiment.
    check_keys({key: entry[key] for key in entry if did_you_mean(key, _KEYS)}, _KEYS)
    if unknown := [key for key in entry if key not in _KEYS]:
        warn(f"{path}: passed over {some_of(unknown)}. The keys are {', '.join(_KEYS)}.")
    if absent := [key for key in _REQUIRED if key not in entry]:
        raise InputError(f"it lacks {absent[0]!r}. Each needs {', '.join(_REQUIRED)}.")
    if entry.get("validation", "C") not in ("C", "c"):
        raise InputError(f'validation must be "C", cross-validation, not {entry["validation"]!r}.')
    is_cascade, is_dynamic = _flag(entry, "metaranker"), _flag(entry, "dynamic")
    k, folds = _number(entry, "ranksize", ALL_CLASSES, 1), _number(entry, "numberoffolds", 10, 2)
    files = _files(entry["directory"], path)
    options = entry.get("classifieroptions", "")
    line = join_options(list(map(str, options))) if isinstance(options, list) else options
    learner = Candidate(f"{entry['classifier']} {line}")
    scheme, _ = learner.checked(k, folds, "static" if is_cascade and not is_dynamic else "dynamic")
    return _Experiment(files, scheme, CASCADE if is_cascade else BENCHMARK)


def _flag(entry: dict[str, Any], key: str) -> bool:
    word = str(entry.get(key, False)).lower()
    if word not in ("true", "false"):
        raise InputError(f"{key} must be true or false, not {entry[key]!r}.")
    return word == "true"


def _number(entry: dict[str, Any], key: str, default: int, low: int) -> int:
    value = entry.get(key, default)
    is_spelt = isinstance(value, str) and value.isdecimal() and len(value) < 10
    is_whole = is_spelt or (isinstance(value, float) and value.is_integer())
    return whole_number(key, int(value) if is_whole else value, low)


def _files(directory: object, path: Path) -> list[Path]:
    """A relative path starts from the current folder, or failing that from the file's."""
    if not isinstance(directory, str) or not directory:
        raise InputError(f"directory must be a folder's name, not {directory!r}.")
    folders = list(filter(os.path.isdir, (Path(directory), path.parent / directory)))
    if not folders:
        raise InputError(f"there is no folder {directory!r}, here or beside this file.")
    if identity(folders[0]) != identity(folders[-1]):
        note(
            f"{path}: took {directory!r} from the current folder. For {folders[-1]}, run from "
            f"{path.parent} or write the whole path."
        )
    if files := [file for file in files_in(folders[0]) if identity(file) != identity(path)]:
        return files
    raise InputError(f"the folder {directory!r} has no files. Put the data sets in it.")


def _work(scheme: Scheme) -> tuple[object, ...]:
    return scheme.command, scheme.k, scheme.folds


def _told_apart(schemes: list[Scheme]) -> tuple[Scheme, ...]:
    """Add to a learner's name the settings in which its entries differ."""

    def settings(scheme: Scheme) -> tuple[str, ...]:
        return f"k = {scheme.k_text}", f"{scheme.folds} folds", scheme.mode

    def renamed(scheme: Scheme) -> Scheme:
        others = [settings(other) for other in schemes if other.learner == scheme.learner]
        own = [text for text in settings(scheme) if any(text not in other for other in others)]
        return replace(scheme, learner=f"{scheme.learner} ({', '.join(own)})") if own else scheme

    return tuple(map(renamed, schemes))
