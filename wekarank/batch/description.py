"""Files that describe a batch: reading them, and our own kind, in TOML."""

import inspect
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wekarank.cascade.splits import column_splits
from wekarank.data.bundled import bundled_folder, bundled_names
from wekarank.data.columns import ColumnFinder
from wekarank.data.io.reading import read
from wekarank.data.io.settings import CsvSettings
from wekarank.data.io.text_source import check_encoding, open_text
from wekarank.data.retyping import declared_types
from wekarank.support.errors import InputError, argument, did_you_mean, marked
from wekarank.support.files import PathLike

SUFFIXES = (".toml", ".json")
MAX_CHARACTERS = 2**22

_KEYS = (
    "data",
    "learners",
    "methods",
    "filters",
    "reduce",
    "k",
    "folds",
    "runs",
    "seed",
    "protocol",
    "mode",
    "timeout",
    "read_options",
)
_FLAGS = {"class_attribute": "-c", "types": "--type"}


def is_description(path: PathLike) -> bool:
    return Path(path).suffix.lower() in SUFFIXES and not Path(path).is_dir()


def description_text(path: Path) -> str:
    with open_text(path) as source:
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
        check_keys(settings, [*_KEYS, *column_splits()])
        if "data" not in settings:
            raise InputError('there is no data. Add a line such as: data = ["data/", "iris"]')
        data = settings["data"]
        if isinstance(data, dict):
            settings["data"] = {name: _beside(path, entry) for name, entry in data.items()}
        else:
            entries = data if isinstance(data, list) else [data]
            settings["data"] = [_beside(path, entry) for entry in entries]
    return settings


def check_read_options(options: object) -> None:
    if not isinstance(options, Mapping):
        raise InputError(f"read_options must be a table of settings, not {options!r}.")
    check_keys(options, list(inspect.signature(read).parameters)[1:], "reading option")
    # A slip in these would otherwise be recorded as a failure of every file.
    csv_keys = inspect.signature(CsvSettings.checked).parameters
    CsvSettings.checked(**{key: value for key, value in options.items() if key in csv_keys})
    check_encoding(options.get("encoding"))
    if (types := options.get("types")) is not None:
        _check_types(types)
    if str(options.get("class_attribute", "last")).lower() == "none":
        setting = argument("class_attribute")
        raise InputError(f"a batch needs a class. Choose one with {setting}, or leave that out.")


def as_flags(read_options: Mapping[str, Any]) -> tuple[str, ...]:
    """The command line's words for these arguments of `read`."""
    words: list[str] = []
    for name, value in read_options.items():
        flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
        if isinstance(value, Mapping):
            value = [f"{column}={kind}" for column, kind in value.items()]
        is_many = isinstance(value, Iterable) and not isinstance(value, str)
        for one in value if is_many else [value]:
            if one is not None and one is not False:
                words += [flag] if one is True else [flag, str(one)]
    return tuple(words)


def _check_types(types: Any) -> None:
    """Only the types' names, since each file has columns of its own."""
    is_table = isinstance(types, Mapping)
    each: list[Any] = [{1: kind} for kind in types.values()] if is_table else [types]
    for one in each:
        declared_types(one, ColumnFinder(["column"], ""))


def check_keys(given: Mapping[str, Any], known: Collection[str], noun: str = "key") -> None:
    for key in given:
        if key not in known:
            hint = did_you_mean(str(key), known) or f" The {noun}s are {', '.join(known)}."
            raise InputError(f"there is no {noun} {key!r}.{hint}")


@contextmanager
def blamed_on(path: Path, place: str = "") -> Iterator[None]:
    """Name this file in errors that name no other."""
    try:
        yield
    except InputError as error:
        if error.path is not None and not place:
            raise
        raise InputError(f"{place}{marked(error)}", path) from error


def _beside(path: Path, entry: object) -> Path:
    if not isinstance(entry, str) or not entry:
        raise InputError(f"data must be the names of files or folders, not {entry!r}.")
    found = path.parent / (Path(entry).expanduser() if entry.startswith("~/") else entry)
    is_bundled = entry.removesuffix(".arff") in bundled_names() and not found.exists()
    return bundled_folder() / f"{entry.removesuffix('.arff')}.arff" if is_bundled else found
