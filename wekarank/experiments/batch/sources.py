"""Finding a batch's data sets, and giving each a name of its own. Nothing is read here."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from wekarank.data.bundled import bundled_folder, locate
from wekarank.data.dataset import Dataset
from wekarank.data.formats import format_by_name, is_packed, table_name
from wekarank.data.reading import read
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike

STORE_FILE = "batch.sqlite"
LOCK_FILE = ".batch.lock"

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
#: Beside hidden files, Office's lock files and what macOS and Windows add to folders.
_HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini", "Desktop.ini")
#: About what a value takes in a file, so that tables in memory can be weighed against files.
_BYTES_PER_VALUE = 4

Data: TypeAlias = Dataset | PathLike
DataSets: TypeAlias = Data | Iterable[Data] | Mapping[str, Data]


@dataclass(frozen=True)
class Source:
    name: str
    content: Path | Dataset

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def origin(self) -> str:
        if self.path is None:
            return "(in memory)"
        return "(bundled)" if self.path.parent == bundled_folder() else str(self.path)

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
        return replace(read(self.content, **options), relation=self.name)


def find_sources(data: DataSets) -> list[Source]:
    """Files, folders, bundled names and tables, in the order given. A mapping's keys are names."""
    if isinstance(data, Mapping):
        sources = [Source(str(name), _located(entry)) for name, entry in data.items()]
    else:
        # A frame is iterable too, over its columns' names.
        is_many = not isinstance(data, str) and getattr(data, "ndim", 1) == 1
        entries = list(data) if is_many and isinstance(data, Iterable) else [data]
        sources = named([content for entry in entries for content in _expanded(entry)])
    if not sources:
        raise InputError("a batch needs data. Name files, folders or bundled sets.")
    return sources


def named(contents: Sequence[Path | Dataset]) -> list[Source]:
    """Each content once, under the shortest name that tells it from the rest."""
    distinct: dict[object, Path | Dataset] = {}
    for content in contents:
        distinct.setdefault(identity(content), content)
    choices = [_names(content) for content in distinct.values()]
    uses = Counter(name for names in choices for name in set(names))
    sources: dict[str, Source] = {}
    for content, names in zip(distinct.values(), choices, strict=True):
        name = base = next((name for name in names if uses[name] == 1), names[0])
        copy = 1
        while name in sources:
            copy += 1
            name = f"{base} ({copy})"
        sources[name] = Source(name, content)
    return list(sources.values())


def identity(content: Path | Dataset) -> object:
    return content if isinstance(content, Dataset) else os.path.realpath(content)


def files_in(folder: Path) -> list[Path]:
    """A folder's own files, but for hidden ones and a batch's."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith(_HIDDEN))
        # A broken link stays in, so that it is reported and not passed over.
        files = [path for path in paths if path.is_file() or not path.exists()]
        # The lock file stays when the user deletes the store to start again.
        is_output = folder / STORE_FILE in files or (folder / LOCK_FILE).exists()
    except OSError as error:
        raise InputError(f"cannot list this folder ({error.strerror}).", folder) from error
    ours = _OWN_FILES if is_output else ()
    return [path for path in files if path.name not in ours]


def check_apart(sources: Sequence[Source], folder: Path) -> None:
    """Refuse data that a report would replace, now or later, and that later batches would skip."""
    ours = {identity(folder / name) for name in _OWN_FILES}
    for source in sources:
        if identity(source.content) in ours:
            raise InputError(
                f"batches write a file of this name in {folder}, so it cannot be data. Rename it, "
                "or choose another output folder.",
                source.path,
            )


def _located(entry: Any) -> Path | Dataset:
    if isinstance(entry, Dataset):
        return entry
    if not isinstance(entry, str | os.PathLike):
        raise InputError(
            f"data must be files, folders or Datasets, not {type(entry).__name__}. "
            "Dataset.from_frame and Dataset.from_arrays make one."
        )
    return locate(entry)


def _expanded(entry: Any) -> Sequence[Path | Dataset]:
    if not isinstance(entry, str | os.PathLike) or not os.path.isdir(entry):  # noqa: PTH112
        return [_located(entry)]
    if files := list(_data_files(Path(entry))):
        return files
    raise InputError("this folder holds no .arff, .csv or .tsv file. Name another.", entry)


def _data_files(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot list this folder ({error.strerror}).", error.filename)

    for folder, inner, _ in os.walk(top, onerror=refuse):
        inner[:] = sorted(name for name in inner if not name.startswith(_HIDDEN))
        yield from filter(format_by_name, files_in(Path(folder)))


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
