"""Files that describe a batch: our own TOML, the Experimenter's, the thesis's program's JSON."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wekarank.batch.data_sets import check_keys, files_in, identity, named
from wekarank.batch.experimenter_files import arguments_of
from wekarank.batch.learners import GivenLearner
from wekarank.batch.plan import ALL_CLASSES, BatchPlan, PlanEntry, PreparedBatch, Scheme
from wekarank.bridge.experiments import from_exp, from_xml
from wekarank.bridge.learner_lines import join_options
from wekarank.bridge.serialization import is_weka_model
from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.cascade.splits import choose_folds, column_splits
from wekarank.data.bundled import bundled_folder, bundled_names
from wekarank.data.io.text_source import open_text, peek
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, did_you_mean, marked, note, some_of, warn
from wekarank.support.files import PathLike

SUFFIXES = (".toml", ".json", ".exp", ".xml")
MAX_CHARACTERS = 2**22
_SET_UP = re.compile(rb"<object\s[^<>]*weka\.experiment\.")

_TOML_KEYS = (
    "data",
    "learners",
    "methods",
    "filters",
    "reduce",
    "k",
    "folds",
    "split_percentage",
    "preserve_order",
    "runs",
    "seed",
    "protocol",
    "mode",
    "timeout",
    "read_options",
)
_REQUIRED = ("directory", "classifier", "metaranker")
_JSON_KEYS = (*_REQUIRED, "validation", "classifieroptions", "numberoffolds", "ranksize", "dynamic")


def is_description(path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix == ".xml" and Path(path).is_file():
        # XRFF data may have that name too.
        return bool(_SET_UP.search(peek(Path(path)).replace(b"\0", b"")))
    return suffix in SUFFIXES and not Path(path).is_dir()


def description_text(path: Path, encoding: str | None = None) -> str:
    with open_text(path, encoding) as source:
        text = source.head(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a batch file may have at most {MAX_CHARACTERS:,} characters.", path)
    return text


def read_toml(path: Path) -> dict[str, Any]:
    """Keyword arguments of `run_batch`. Paths in the file start from its folder."""
    try:
        settings = tomllib.loads(description_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Write paths with / in place of \\." if "\\" in description_text(path) else ""
        raise InputError(f"this is not valid TOML: {error}.{hint}", path) from error
    with blamed_on(path):
        check_keys(settings, [*_TOML_KEYS, *column_splits()])
        if "data" not in settings:
            raise InputError('there is no data. Add a line such as: data = ["data/", "iris"]')
        data = settings["data"]
        if isinstance(data, dict):
            settings["data"] = {name: _beside(path, entry) for name, entry in data.items()}
        else:
            entries = data if isinstance(data, list) else [data]
            settings["data"] = [_beside(path, entry) for entry in entries]
    return {"learners": None} | settings


def read_set_up(path: Path, encoding: str | None) -> dict[str, Any]:
    """Keyword arguments of `run_batch`, from the Experimenter's file."""
    with blamed_on(path):
        if path.suffix.lower() == ".xml":
            return arguments_of(from_xml(description_text(path, encoding)), path)
        if not is_weka_model(path):
            raise InputError("there is no set-up of the Experimenter's here. Check the name.")
        return arguments_of(from_exp(path.read_bytes()), path)


@contextmanager
def blamed_on(path: Path, place: str = "") -> Iterator[None]:
    """Name this file in errors that name no other."""
    try:
        yield
    except InputError as error:
        if error.path is not None and not place:
            raise
        raise InputError(f"{place}{marked(error)}", path) from error


def _beside(path: Path, entry: object, *, may_be_pair: bool = True) -> Any:
    if isinstance(entry, dict) and may_be_pair:
        return {key: _beside(path, file, may_be_pair=False) for key, file in entry.items()}
    if not isinstance(entry, str) or not entry:
        raise InputError(f"data must be the names of files or folders, not {entry!r}.")
    found = path.parent / (Path(entry).expanduser() if entry.startswith("~/") else entry)
    is_bundled = entry.removesuffix(".arff") in bundled_names() and not found.exists()
    return bundled_folder() / f"{entry.removesuffix('.arff')}.arff" if is_bundled else found


@dataclass(frozen=True)
class _Experiment:
    files: list[Path]
    scheme: Scheme
    method: str


def read_original(path: Path) -> PreparedBatch:
    """Each entry asks for the cascade or for the benchmark.

    Entries that differ in nothing else share one cross-validation here, as the benchmark is the
    cascade's first model.
    """
    experiments = []
    for number, entry in enumerate(_entries(path), start=1):
        with blamed_on(path, f"experiment {number}: "):
            experiments.append(_experiment(entry, path))
    sources = named([(file, None) for experiment in experiments for file in experiment.files])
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
        entries.append(PlanEntry(at, experiment.method, tuple(datasets)))
    distinct = _told_apart([scheme for _, scheme in schemes.values()])
    names = tuple(source.name for source in sources)
    split = choose_folds(protocol="thesis").split
    plan = BatchPlan(names, distinct, tuple(entries), 1, 1, "thesis", split, from_original=True)
    return PreparedBatch(plan, sources, [scheme.text for scheme in distinct])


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
    check_keys({key: entry[key] for key in entry if did_you_mean(key, _JSON_KEYS)}, _JSON_KEYS)
    if unknown := [key for key in entry if key not in _JSON_KEYS]:
        warn(f"{path}: passed over {some_of(unknown)}. The keys are {', '.join(_JSON_KEYS)}.")
    if absent := [key for key in _REQUIRED if key not in entry]:
        raise InputError(f"it lacks {absent[0]!r}. Each needs {', '.join(_REQUIRED)}.")
    if entry.get("validation", "C") not in ("C", "c"):
        raise InputError(f'validation must be "C", cross-validation, not {entry["validation"]!r}.')
    is_cascade, is_dynamic = _flag(entry, "metaranker"), _flag(entry, "dynamic")
    k, folds = _number(entry, "ranksize", ALL_CLASSES, 1), _number(entry, "numberoffolds", 10, 2)
    files = _files(entry["directory"], path)
    options = entry.get("classifieroptions", "")
    line = join_options(list(map(str, options))) if isinstance(options, list) else options
    learner = GivenLearner(f"{entry['classifier']} {line}")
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
