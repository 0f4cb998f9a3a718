"""A batch's data sets: finding them, naming each, and the options for reading them."""

import inspect
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from wekarank.data.bundled import bundled_folder, locate
from wekarank.data.columns import CLASS_SETTINGS, ColumnFinder, column_parts
from wekarank.data.dataset import Dataset
from wekarank.data.io.formats import format_by_name, known_suffixes, visible_entries
from wekarank.data.io.reading import as_matching, column_names, read, read_joined, read_matching
from wekarank.data.io.table import Hints
from wekarank.data.io.text_source import check_encoding, is_packed, table_name
from wekarank.data.matching import name_key
from wekarank.data.typing.request import declared_types
from wekarank.support.errors import InputError, argument, did_you_mean, either, some_of
from wekarank.support.files import PathLike
from wekarank.support.flags import flag_of
from wekarank.support.frames import is_frame

STORE_FILE = "batch.sqlite"
LOCK_FILE = ".batch.lock"
#: In place of a file's name.
IN_MEMORY, BUNDLED = "(in memory)", "(bundled)"

#: What a batch writes. In its own folder, none of it is data.
_OWN_FILES = (
    STORE_FILE,
    f"{STORE_FILE}-journal",
    "results.csv",
    "results.arff",
    "thesis.csv",
    "tables.tex",
    "report.html",
)
#: About what a value takes in a file, so that tables in memory can be weighed against files.
_BYTES_PER_VALUE = 4

#: The keys of a data set with a test set of its own.
PAIR = ("train", "test")

#: Any stands for a frame, or for a `PAIR`.
Data: TypeAlias = Dataset | PathLike | Any
DataSets: TypeAlias = Data | Iterable[Data] | Mapping[str, Data]


@dataclass(frozen=True)
class NamedData:
    """``test`` is the file, frame or `Dataset` to test on, if the split takes one."""

    name: str
    content: Path | Dataset
    test: Any = None

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def files(self) -> list[Path]:
        return [each for each in (self.content, self.test) if isinstance(each, Path)]

    @property
    def size(self) -> int:
        """Roughly its bytes as text, to judge how long it will take."""
        if isinstance(self.content, Dataset):
            return int(self.content.values.size) * _BYTES_PER_VALUE
        try:
            return self.content.stat().st_size * (5 if is_packed(self.content) else 1)
        except OSError:
            return 0

    def read(self, options: Mapping[str, Any]) -> Dataset:
        if isinstance(self.content, Dataset):
            return self.content
        # Warnings name the relation, which many files may share.
        return replace(read_joined([self.content], **options), relation=self.name)

    def read_test(self, data: Dataset, options: Mapping[str, Any]) -> Dataset | None:
        """Matched by name to ``data``, which was read with these options."""
        if not isinstance(self.test, Path):
            return None if self.test is None else as_matching(self.test, data, new_classes=True)
        formats = {name: options[name] for name in options.keys() - {*CLASS_SETTINGS, "not_ids"}}
        return read_matching(self.test, data, new_classes=True, **formats)


@dataclass(frozen=True)
class DataFacts:
    """What is kept of a data set. ``attributes`` leaves out the class, as training sizes do."""

    file: str
    rows: int
    attributes: int
    class_counts: list[int]
    test_file: str | None = None
    test_rows: int | None = None

    @classmethod
    def of(cls, source: NamedData, data: Dataset, test: Dataset | None) -> "DataFacts":
        sizes = data.n_rows, len(data.feature_indices), data.class_counts.tolist()
        facts = cls(_origin(source.content), *sizes)
        if test is None:
            return facts
        return replace(facts, test_file=_origin(source.test), test_rows=test.n_rows)

    @property
    def classes(self) -> int:
        return len(self.class_counts)

    @property
    def classes_with_rows(self) -> int:
        return self.classes - self.class_counts.count(0)


def find_sources(
    data: DataSets, options: Mapping[str, Any] | None = None, test: Any = None
) -> list[NamedData]:
    """Files, folders, bundled names, tables and pairs, in the order given.

    A mapping's keys are names, unless it is a `PAIR`. Frames take their class and types from the
    reading ``options``. ``test`` is for a single data set. All that is found has one, or nothing.
    """

    def table(entry: Any) -> Any:
        return _from_frame(entry, options or {}) if is_frame(entry) else entry

    def one(entry: Any) -> tuple[Path | Dataset, Any]:
        if not isinstance(entry, Mapping):
            return _located(table(entry)), None
        if not is_pair(entry):
            keys = some_of(list(map(str, entry))) or "none"
            raise InputError(f"a data set's keys must be train and test, and this one has {keys}.")
        return _located(table(entry["train"])), _test_set(entry["test"])

    if isinstance(data, Mapping) and not is_pair(data):
        sources = [NamedData(str(name), *one(entry)) for name, entry in data.items()]
    else:
        # A frame is iterable too, over its columns' names.
        is_one = isinstance(data, str | Mapping) or is_frame(data) or getattr(data, "ndim", 1) != 1
        entries = list(data) if not is_one and isinstance(data, Iterable) else [data]
        sources = named([one(each) for entry in entries for each in _expanded(entry)])
    if not sources:
        raise InputError("a batch needs data. Name files, folders or bundled sets.")
    return _tested_alike(sources, test)


def is_pair(entry: object) -> bool:
    return isinstance(entry, Mapping) and entry.keys() == set(PAIR)


def named(found: Sequence[tuple[Path | Dataset, Any]]) -> list[NamedData]:
    """Each content and its test set once, under the shortest name that tells it from the rest."""
    distinct: dict[object, tuple[Path | Dataset, Any]] = {}
    for content, test in found:
        distinct.setdefault((identity(content), identity(test)), (content, test))
    trained = Counter(identity(content) for content, _ in distinct.values())
    choices = [
        _names(test if isinstance(test, Path) and trained[identity(content)] > 1 else content)
        for content, test in distinct.values()
    ]
    uses = Counter(name for names in choices for name in set(names))
    sources: dict[str, NamedData] = {}
    for parts, names in zip(distinct.values(), choices, strict=True):
        name = base = next((name for name in names if uses[name] == 1), names[0])
        copy = 1
        while name in sources:
            copy += 1
            name = f"{base} ({copy})"
        sources[name] = NamedData(name, *parts)
    return list(sources.values())


def identity(content: object) -> object:
    return os.path.realpath(content) if isinstance(content, Path) else id(content)


def files_in(folder: Path) -> list[Path]:
    """A folder's own files, but for hidden ones and a batch's."""
    paths = visible_entries(folder)
    try:
        # A broken link stays in, so that it is reported and not passed over.
        files = [path for path in paths if path.is_file() or not path.exists()]
        # The lock file stays when the user deletes the store to start again.
        is_output = any((folder / name).exists() for name in (STORE_FILE, LOCK_FILE))
    except OSError as error:
        raise InputError(f"cannot list this folder ({error.strerror}).", folder) from error
    ours = _OWN_FILES if is_output else ()
    return [path for path in files if path.name not in ours]


def check_apart(sources: Sequence[NamedData], folder: Path) -> None:
    """Refuse data that a report would replace, now or later, and that later batches would skip."""
    ours = {identity(folder / name) for name in _OWN_FILES}
    for file in (file for source in sources for file in source.files):
        if identity(file) in ours:
            raise InputError(
                f"batches write a file of this name in {folder}, so it cannot be data. Rename it, "
                "or choose another output folder.",
                file,
            )


def options_by_source(
    sources: Sequence[NamedData], options: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """For each, without the columns of ``ignore`` and ``types`` that only other files have."""
    ignored, types = options.get("ignore") or (), options.get("types") or {}
    if len(sources) < 2 or not (ignored or types):
        return [dict(options)] * len(sources)
    headers: list[set[str]] = [set() for _ in sources]
    for header, source in zip(headers, sources, strict=True):
        # Reading the file will tell of its fault.
        with suppress(Exception):
            header.update(column_names(source.path, options) if source.path else ())
    known = set().union(*headers)
    ignored = column_parts(ignored, known)
    types = {part: kind for entry, kind in types.items() for part in column_parts(entry, known)}

    def fitted(header: set[str]) -> dict[str, Any]:
        # One that this file only spells otherwise is a slip, and must not stay a feature.
        unnamed = set(map(name_key, header.difference(ignored, types)))
        foreign = {name for name in known - header if header and name_key(name) not in unnamed}
        return dict(options) | {
            "ignore": [part for part in ignored if part not in foreign],
            "types": {part: kind for part, kind in types.items() if part not in foreign},
        }

    return list(map(fitted, headers))


def check_read_options(options: object) -> None:
    if not isinstance(options, Mapping):
        raise InputError(f"read_options must be a table of settings, not {options!r}.")
    check_keys(options, list(inspect.signature(read).parameters)[1:], "reading option")
    # A slip in these would otherwise be recorded as a failure of every file.
    hint_keys = inspect.signature(Hints.checked).parameters
    Hints.checked(**{key: value for key, value in options.items() if key in hint_keys})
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
        flag = flag_of(name)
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


def _from_frame(frame: Any, options: Mapping[str, Any]) -> Dataset:
    if options.get("ignore"):
        raise InputError("ignore applies to files. Drop those columns from the frame instead.")
    settings = {name: options[name] for name in ("class_attribute", "types") if name in options}
    return Dataset.from_frame(frame, **settings)


def _located(entry: Any) -> Path | Dataset:
    if isinstance(entry, Dataset):
        return entry
    if not isinstance(entry, str | os.PathLike):
        raise InputError(
            f"data must be files, folders, frames or Datasets, not {type(entry).__name__}. "
            "Dataset.from_arrays makes one."
        )
    return locate(entry)


def _test_set(entry: Any) -> Any:
    """A frame stays one, as it takes its types from the training data."""
    return entry if is_frame(entry) else _located(entry)


def _tested_alike(sources: list[NamedData], test: Any) -> list[NamedData]:
    pair = either('{"train": ..., "test": ...}', 'a TOML file: {train = "a.csv", test = "b.csv"}')
    if test is not None:
        if len(sources) > 1:
            raise InputError(
                f"{argument('test')} is the test set of one data set, and there are "
                f"{len(sources):,}. Give each its own, as in {pair}."
            )
        return [replace(sources[0], test=_test_set(test))]
    if 0 < len(lone := [each.name for each in sources if each.test is None]) < len(sources):
        raise InputError(
            f"a batch tests all its data sets in one way, but there is no test set for "
            f"{some_of(lone)}. Give each one, or run two batches."
        )
    return sources


def _origin(content: object) -> str:
    if not isinstance(content, Path):
        return IN_MEMORY
    return BUNDLED if content.parent == bundled_folder() else str(content)


def _expanded(entry: Any) -> Sequence[Any]:
    if not isinstance(entry, str | os.PathLike) or not os.path.isdir(entry):  # noqa: PTH112
        return [entry]
    if files := list(_data_files(Path(entry))):
        return files
    kinds = ", ".join(known_suffixes())
    raise InputError(f"this folder holds no data file ({kinds}). Name another.", entry)


def _data_files(top: Path) -> Iterator[Path]:
    yield from filter(format_by_name, files_in(top))
    for inner in visible_entries(top):
        if inner.is_dir() and not inner.is_symlink():
            yield from _data_files(inner)


def _names(content: Path | Dataset) -> list[str]:
    """Ever longer names: the stem, the file's name, and then with more and more folders."""
    if isinstance(content, Dataset):
        return [content.relation]
    folders = Path(os.path.normpath(content.absolute())).parts[1:-1]
    names = (
        "/".join([*folders[len(folders) - depth :], last])
        for depth in range(len(folders) + 1)
        for last in (table_name(content), content.name)
    )
    # A file's name may hold bytes that are no text.
    return [os.fsencode(name).decode(errors="backslashreplace") for name in names]
