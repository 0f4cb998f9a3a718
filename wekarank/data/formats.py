"""Data files known by their names."""

from pathlib import Path

from wekarank.support.errors import InputError
from wekarank.support.files import PathLike

_SUFFIXES = (".arff", ".csv", ".tsv")


def format_by_name(path: PathLike) -> str | None:
    """``arff``, ``csv`` or ``tsv``, with or without ``.gz`` and in any letter case."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    return suffix[1:] if suffix in _SUFFIXES else None


def is_packed(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def table_name(path: PathLike) -> str:
    """The file's name without its folder and suffixes: ``iris`` for ``data/iris.csv.gz``."""
    stem = Path(path).stem
    return Path(stem).stem if is_packed(path) else stem


def data_files(folder: PathLike) -> list[Path]:
    """A folder's own ARFF, CSV and TSV files, by name. Hidden and lock files are passed over."""
    try:
        files = sorted(
            path
            for path in Path(folder).iterdir()
            if format_by_name(path) and not path.name.startswith((".", "~$")) and not path.is_dir()
        )
    except OSError as error:
        raise InputError(f"cannot list this folder ({error.strerror}).", folder) from error
    if not files:
        raise InputError(f"this folder has no {', '.join(_SUFFIXES)} file. Name another.", folder)
    return files
