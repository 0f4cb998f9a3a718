"""C4.5's pair of files: ``.names`` declares the classes and attributes, and ``.data`` has rows."""

import re
from pathlib import Path

from wekarank.data.attribute import Attribute, first_repeat, unused_name
from wekarank.data.io.arff.header import Header
from wekarank.data.io.arff.reader import DeclaredTable
from wekarank.data.io.arff.tokens import Mark, Token
from wekarank.data.io.settings import Hints
from wekarank.data.io.table import Table
from wekarank.data.io.text_source import Source, open_source, suffix_of, table_name
from wekarank.support.errors import InputError, marked_cause, note, shown

_ROWS = (".data", ".test")
_COMMENT = re.compile(r"(?<!\\)\|.*")
#: A point ends an entry only before a space. Many files leave it out at the end of a line.
_ENTRY_END = re.compile(r"(?<!\\)\.(?=\s|$)|\n(?=[^\n:,]*+:)")
_LONGEST_NAMES_FILE = 2**24


def companions(path: Path) -> list[Path]:
    return [_beside(path, ".names")]


def confirms(path: Path) -> bool:
    """Most ``.names`` files of the UCI repository are prose, and their ``.data`` files CSV."""
    try:
        return bool(_header(_beside(path, ".names"), "latin-1"))
    except InputError:
        return False


def recognises(source: Source) -> bool:
    suffix = suffix_of(source.name)
    return suffix == ".names" or (suffix in _ROWS and confirms(Path(source.name)))


def read(source: Source, _hints: Hints) -> Table:
    path = Path(source.name)
    header = _header(_beside(path, ".names"), source.encoding)
    if suffix_of(path) != ".names":
        names = _beside(path, ".names").name
        note(f"{path}: read as C4.5, by {names}. To read it alone, end its name in .csv.")
        return DeclaredTable(source.text, header, _values)
    if not (rows := _beside(path, ".data")).is_file():
        raise source.error(f"this declares C4.5 data, but {rows.name} is not beside it.")
    return DeclaredTable(source.open_beside(rows).text, header, _values)


def _beside(path: Path, suffix: str) -> Path:
    stem = str(path.parent / table_name(path))
    choices = [Path(stem + each) for each in (suffix, suffix.upper(), f"{suffix}.gz")]
    return next(filter(Path.is_file, choices), choices[0])


def _header(path: Path, encoding: str | None) -> Header:
    with open_source(path, encoding) as source:
        text = _COMMENT.sub("", source.text.head(_LONGEST_NAMES_FILE))
    first, *entries = [entry for entry in _ENTRY_END.split(text) if entry.strip()] or [""]
    try:
        if ":" in first.replace("\\:", "") or not entries:
            raise InputError("it must list the classes, and then each attribute.")
        attributes = [_attribute(entry) for entry in entries]
        names, classes = [attribute.name for attribute in attributes], _listed(first)
        if (twice := first_repeat(names)) is not None:
            raise InputError(f"{shown(twice)} is declared twice.")
        ignored = [at for at, attribute in enumerate(attributes) if attribute.kind == "string"]
        # C5.0 names one of the attributes in place of the classes.
        if len(classes) == 1 and classes[0] in names:
            return Header(table_name(path), attributes, names.index(classes[0]), ignored)
        if len(classes) < 2:
            raise InputError("it must begin with the classes, separated by commas.")
        target = Attribute.nominal(unused_name("Class", names), classes)
    except InputError as error:
        raise InputError(f"this is not a C4.5 .names file: {marked_cause(error)}", path) from None
    return Header(table_name(path), [*attributes, target], len(attributes), ignored)


def _attribute(entry: str) -> Attribute:
    name, *declared = re.split(r"(?<!\\):", entry)
    if len(declared) != 1 or "\n" in name.strip():
        raise InputError(f"{shown(entry.strip())} is not a name, a colon and a type.")
    name, labels = _plain(name), _listed(declared[0])
    if labels == ["continuous"]:
        return Attribute(name)
    if labels in (["ignore"], ["label"]):
        return Attribute(name, "string")
    if len(labels) < 2 and not re.fullmatch(r"\S+", "".join(labels)):
        raise InputError(f"{shown(name)} must be continuous or ignore, or list its labels.")
    return Attribute.nominal(name, labels)


def _plain(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", " ".join(text.split()))


def _listed(text: str) -> list[str]:
    return [_plain(entry) for entry in re.split(r"(?<!\\),", text) if entry.strip()]


def _values(line: str) -> list[Token]:
    line = _COMMENT.sub("", line).strip()
    if not line:
        return []
    line = line[:-1] if line.endswith(".") and not line.endswith("\\.") else line
    cells = map(_plain, re.split(r"(?<!\\),", line))
    return [Mark.MISSING if cell == "?" else cell or Mark.EMPTY for cell in cells]
