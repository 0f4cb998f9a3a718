"""The table of formats. Reading, writing, folders and help texts all follow from its rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from wekarank.data.dataset import Dataset
from wekarank.data.io import c45, excel, keel, libsvm, parquet, xrff
from wekarank.data.io.arff import output as arff_output
from wekarank.data.io.arff import reader as arff
from wekarank.data.io.csv import reader as csv
from wekarank.data.io.csv import writer as csv_writer
from wekarank.data.io.table import FileTable, Hints
from wekarank.data.io.text_source import Source, suffix_of
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike

#: Beside hidden files, Office's lock files and what macOS and Windows add to folders.
_HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini", "Desktop.ini")


@dataclass(frozen=True)
class Format:
    """One row of `FORMATS`.

    Attributes
    ----------
    suffixes
        In lower case, with the point.
    read
        Gives a Dataset, or a `FileTable` that reads only the columns asked for.
    write
        Writes the bytes, and gives a sentence for each thing that the format cannot hold.
    recognises
        Whether a file's content is this format, where its name does not decide.
    confirms
        For a suffix that other files have too: whether this one is meant.
    companions
        The other files that reading this one takes.
    takes
        Which of ``separator``, ``header_line`` and ``sheet`` have an effect.
    is_catchall
        People put other formats under this name, so the content is looked at first.
    """

    suffixes: tuple[str, ...]
    read: Callable[[Source, Hints], FileTable | Dataset]
    write: Callable[[Dataset, IO[bytes]], Sequence[str]] | None = None
    recognises: Callable[[Source], bool] = lambda source: False
    confirms: Callable[[Path], bool] = lambda path: True
    companions: Callable[[Path], Sequence[Path]] = lambda path: ()
    takes: tuple[str, ...] = ()
    is_catchall: bool = False


def _separated(suffix: str, separator: str) -> Format:
    write = partial(csv_writer.write, separator=separator)
    return Format(
        (suffix,), csv.CsvTable, write, takes=("separator", "header_line"), is_catchall=True
    )


#: Content is tried in this order, so binary formats come first, and KEEL before ARFF.
FORMATS: dict[str, Format] = {
    "excel": Format(
        excel.SUFFIXES, excel.read, None, excel.recognises, takes=("header_line", "sheet")
    ),
    "parquet": Format((".parquet",), parquet.ParquetTable, parquet.write, parquet.recognises),
    "xrff": Format((".xrff",), xrff.XrffTable, xrff.write, xrff.recognises),
    "keel": Format((".dat",), keel.read, None, keel.recognises, keel.confirms),
    "arff": Format((".arff",), arff.read, arff_output.write, arff.recognises, is_catchall=True),
    "c4.5": Format((".data",), c45.read, None, c45.recognises, c45.confirms, c45.companions),
    "libsvm": Format((".libsvm", ".svmlight"), libsvm.read, None, libsvm.recognises),
    "csv": _separated(".csv", ","),
    "tsv": _separated(".tsv", "\t"),
}
#: For a file that neither its name nor its content places, and for a name without a suffix.
READ_BY_DEFAULT, WRITTEN_BY_DEFAULT = "csv", "arff"

_SAVE_AS_CSV = "Save the table as CSV, and read that."
_UNPACK = "Unpack it first; only gzip is read directly."
_UNREADABLE = {
    rb"%PDF-\d": f"a PDF document. {_SAVE_AS_CSV}",
    rb"ARROW1\x00": f"an Arrow file. {_SAVE_AS_CSV}",
    rb"SQLite format 3\x00": f"an SQLite database. {_SAVE_AS_CSV}",
    rb"\x93NUMPY|\x89HDF|\x80[\x02-\x05]": f"a NumPy, HDF5 or pickle file. {_SAVE_AS_CSV}",
    rb"\xac\xed\x00\x05": "a serialized Java object, such as a Weka model. Name a data file.",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": f"a packed file. {_UNPACK}",
    rb"(?s:.{257})ustar[\x00 ]": f"a tar archive. {_UNPACK}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image. Name a data file.",
}


def format_of(source: Source) -> str:
    """The format of an open file, by its name or its content."""
    for signature, what in _UNREADABLE.items():
        if re.match(signature, source.start):
            raise source.error(f"this is not a table that can be read, but {what}")
    named = format_by_name(source.name)
    if named is not None and not FORMATS[named].is_catchall:
        return named
    found = (name for name, row in FORMATS.items() if row.recognises(source))
    return next(found, named or READ_BY_DEFAULT)


def format_by_name(path: PathLike) -> str | None:
    """The format that the suffix names, with or without ``.gz`` and in any letter case."""
    suffix = suffix_of(path)
    rows = ((name, row) for name, row in FORMATS.items() if suffix in row.suffixes)
    return next((name for name, row in rows if row.confirms(Path(path))), None)


def companion_files(path: PathLike) -> Sequence[Path]:
    """The other files on which the reading of this one depends."""
    named = format_by_name(path)
    return () if named is None else FORMATS[named].companions(Path(path))


def known_suffixes() -> list[str]:
    return sorted(suffix for row in FORMATS.values() for suffix in row.suffixes)


def writable_formats() -> list[str]:
    return sorted(name for name, row in FORMATS.items() if row.write)


def visible_entries(folder: PathLike) -> list[Path]:
    """A folder's files and folders, by name. Hidden, system and lock files are passed over."""
    try:
        return sorted(path for path in Path(folder).iterdir() if not path.name.startswith(_HIDDEN))
    except OSError as error:
        raise InputError(f"cannot list this folder ({error.strerror}).", folder) from error


def data_files(folder: PathLike) -> list[Path]:
    """The data files among a folder's `visible_entries`."""
    files = [path for path in visible_entries(folder) if not path.is_dir() and format_by_name(path)]
    if not files:
        suffixes = ", ".join(known_suffixes())
        raise InputError(f"this folder has no {suffixes} file. Name another.", folder)
    return files
