"""The data sets that ship with the package."""

from pathlib import Path

from wekarank.support.errors import InputError, did_you_mean
from wekarank.support.files import PathLike


def bundled_folder() -> Path:
    """Inside the package when installed from a wheel, and ``arff/`` in a checkout."""
    installed = Path(__file__).with_name("bundled_sets")
    return installed if installed.is_dir() else Path(__file__).parents[2] / "arff"


def bundled_names() -> list[str]:
    return sorted(path.stem for path in bundled_folder().glob("*.arff"))


def locate(name: PathLike) -> Path:
    """The file of this name, or else the bundled set, named with or without ``.arff``.

    ``-`` is standard input.
    """
    path = Path(name)
    try:
        if path.exists() and not path.is_dir():
            return path
    except OSError as error:
        raise InputError(f"cannot open this file ({error.strerror}).", name) from error
    if str(name) == "-":
        return path
    stem = str(name).removesuffix(".arff")
    if stem in bundled_names():
        return bundled_folder() / f"{stem}.arff"
    if path.is_dir():
        raise InputError("this is a folder. Name a data file.", name)
    hint = did_you_mean(stem, bundled_names()) or (
        f" Check the path, or name a bundled set: {', '.join(bundled_names())}."
    )
    raise InputError(f"there is no such file.{hint}", name)
