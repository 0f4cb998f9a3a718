"""What a learner's results depend on besides its line and the data, for whoever stores them."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from wekarank.bridge import launch
from wekarank.bridge.launch import JavaSettings
from wekarank.bridge.learner_lines import split_line
from wekarank.support.errors import InputError


def outside_digest(command: str) -> str:
    """A digest of the jars, packages and files that a learner's full line uses; "" for none."""
    digests = [_digest(file) for file in (*_code(command), *_named_files(split_line(command)))]
    return hashlib.sha256("".join(digests).encode()).hexdigest() if digests else ""


def brings_code(command: str) -> bool:
    """Whether the line names a class from a user's jar or a package, which may do anything."""
    return any(_code(command))


def package_folders() -> list[Path]:
    """The installed Weka packages, if they are loaded."""
    if JavaSettings.from_environment().packages or launch.pww3_jvm().with_package_support:
        return sorted(launch.weka_home().glob("packages/*"))
    return []


def _digest(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read this file ({error.strerror}).", file) from error


def _code(command: str) -> Iterator[Path]:
    classes = {f"{name.replace('.', '/')}.class" for name in re.findall(r"[\w.$]+", command)}
    for jar in map(Path, JavaSettings.from_environment().jars):
        if _holds(jar, classes):
            yield from sorted(jar.rglob("*.class")) if jar.is_dir() else [jar]
    jars = {folder: sorted(folder.rglob("*.jar")) for folder in package_folders()}
    used = [folder for folder in jars if any(_holds(jar, classes) for jar in jars[folder])]
    # The list grows meanwhile, by the packages that those in it need.
    for folder in used:
        used += [other for other in _needed_by(folder, jars) if other not in used]
        yield from jars[folder]


def _holds(jar: Path, classes: set[str]) -> bool:
    if jar.is_dir():
        # A word may be too long for a file's name, which only os.path takes calmly.
        return any(os.path.isfile(jar / name) for name in classes)  # noqa: PTH113
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        return not classes.isdisjoint(archive.namelist())
    return False


def _needed_by(package: Path, installed: Iterable[Path]) -> list[Path]:
    description = package / "Description.props"
    text = description.read_text("latin-1") if description.is_file() else ""
    line = " ".join(re.findall(r"^Depends\s*=(.*)", text.replace("\\\n", ""), re.MULTILINE))
    return [folder for folder in installed if folder.name in re.findall(r"[\w.-]+", line)]


def _named_files(words: list[str]) -> Iterator[Path]:
    """Weka does not say which options are files, so any value that names one counts."""
    for flag, value in pairwise(words):
        # Some options may hold ${VARIABLE}.
        path = os.path.expandvars(value)
        if flag == "-dictionary" and words[0].endswith(".StringToWordVector"):
            # This one is written, not read.
            continue
        if os.path.isfile(path):  # noqa: PTH113
            yield Path(path)
        elif flag == "-N" and os.path.isdir(path):  # noqa: PTH112
            # Where CostSensitiveClassifier looks for each relation's matrix.
            yield from sorted(Path(path).glob("*.cost"))
        elif re.match(r"[\w$]+(\.[\w$]+)+ +-", value):
            yield from _named_files(split_line(value))
