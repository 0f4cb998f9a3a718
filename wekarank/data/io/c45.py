"""C4.5's pair of files: ``.names`` declares the classes and attributes, and ``.data`` has rows."""

import re
from contextlib import suppress
from pathlib import Path

from wekarank.data.attribute import Attribute, first_repeat, unused_name
from wekarank.data.io.arff.header import Header
from wekarank.data.io.arff.reader import DeclaredTable
from wekarank.data.io.arff.tokens import Mark, Token
from wekarank.data.io.table import FileTable, Hints
from wekarank.data.io.text_source import Source, open_source, suffix_of, table_name
from wekarank.support.errors import InputError, marked_cause, shown

_ROWS = (".data", ".test")
_COMMENT = re.compile(r"(?<!\\)\|.*")
#: A point ends an entry only before a space. Many files leave it out at the end of a line.
_ENTRY_END = re.compile(r"(?<!\\)\.(?=\s|$)|\n(?=[^\n:,]*+:)")
_LONGEST_NAMES_FILE = 2**24
_ORDER = "it must list the classes, separated by commas, and then each attribute."


def companions(path: Path) -> list[Path]:
    return [_beside(path, ".names")]


def confirms(path: Path) -> bool:
    """Most ``.names`` files of the UCI repository are prose, and their ``.data`` files CSV."""
    names = []
    with suppress(InputError):
        classes, entries = _entries(_beside(path, ".names"), "latin-1")
        for entry in entries:
            with suppress(InputError):
                names.append(_attribute(entry).name)
        # With a few entries that cannot be read, it is still C4.5, and reading names them.
        return 2 * len(names) >= len(entries) and (len(classes) > 1 or classes[0] in names)
    return False


def recognises(source: Source) -> bool:
    suffix = suffix_of(source.name)
    return suffix == ".names" or (suffix in _ROWS and confirms(Path(source.name)))


def read(source: Source, _hints: Hints) -> FileTable:
    path = Path(source.name)
    header = _header(_beside(path, ".names"), source.encoding)
    if suffix_of(path) != ".names":
        return DeclaredTable(source.text, header, _values)
    if not (rows := _beside(path, ".data")).is_file():
        raise source.error(f"this declares C4.5 data, but {rows.name} is not beside it.")
    return DeclaredTable(source.open_beside(rows).text, header, _values)


def _beside(path: Path, suffix: str) -> Path:
    stem = str(path.parent / table_name(path))
    choices = [Path(stem + each) for each in (suffix, suffix.upper(), f"{suffix}.gz")]
    return next(filter(Path.is_file, choices), choices[0])


def _entries(path: Path, encoding: str | None) -> tuple[list[str], list[str]]:
    """The classes, and each attribute's declaration."""
    with open_source(path, encoding) as source:
        text = _COMMENT.sub("", source.text.head(_LONGEST_NAMES_FILE))
    first, *entries = [entry for entry in _ENTRY_END.split(text) if entry.strip()] or [""]
    if ":" in first.replace("\\:", "") or not (entries and _listed(first)):
        raise InputError(f"this is not a C4.5 .names file: {_ORDER}", path)
    return _listed(first), entries


def _header(path: Path, encoding: str | None) -> Header:
    classes, entries = _entries(path, encoding)
    try:
        attributes = [_attribute(entry) for entry in entries]
        names = [attribute.name for attribute in attributes]
        if (twice := first_repeat(names)) is not None:
            raise InputError(f"{shown(twice)} is declared twice.")
        if len(classes) > 1:
            attributes.append(Attribute.nominal(unused_name("Class", names), classes))
        elif classes[0] not in names:
            raise InputError(_ORDER)
    except InputError as error:
        way_out = "Correct it, or read the rows alone by ending their file's name in .csv."
        raise InputError(f"{marked_cause(error)} {way_out}", path) from None
    # C5.0 names one of the attributes in place of the classes.
    target = len(names) if len(classes) > 1 else names.index(classes[0])
    ignored = [at for at, each in enumerate(attributes) if each.kind == "string"]
    unlisted = {at for at, each in enumerate(attributes) if each == Attribute(each.name, "nominal")}
    return Header(table_name(path), attributes, target, ignored, unlisted=unlisted)


def _attribute(entry: str) -> Attribute:
    name, *declared = re.split(r"(?<!\\):", entry)
    if len(declared) != 1 or "\n" in name.strip():
        raise InputError(f"{shown(entry.strip())} is not a name, a colon and a type.")
    name, labels = _plain(name), _listed(declared[0].strip().removeprefix("[ordered]"))
    if labels == ["continuous"]:
        return Attribute(name)
    if labels in (["ignore"], ["label"]):
        return Attribute(name, "string")
    if re.fullmatch(r"discrete \d+", ",".join(labels)):
        return Attribute(name, "nominal")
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
