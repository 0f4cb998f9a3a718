"""KEEL's ``.dat`` files: like ARFF, but with ``@inputs`` and ``@outputs``, and without quoting."""

import re
from pathlib import Path

from wekarank.data.attribute import Attribute
from wekarank.data.io.arff import reader as arff
from wekarank.data.io.arff.header import Header
from wekarank.data.io.arff.tokens import Mark, Token
from wekarank.data.io.settings import Hints
from wekarank.data.io.table import Table
from wekarank.data.io.text_source import Source, TextSource, peek
from wekarank.support.errors import InputError, argument, marked_cause, shown, some_of, warn

_ROLES = re.compile(r"^[^\S\n]*+@(?:in|out)puts?\s", re.IGNORECASE | re.MULTILINE)
_LINE = re.compile(r"@(relation|attribute|inputs?|outputs?|data)(?!\w)\s*+(.*)", re.IGNORECASE)
_NOMINAL = re.compile(r"([^{]+)\{(.*)\}")
_NUMERIC = re.compile(r"(.+?)\s(?:real|integer|numeric)\s*+(?:\[.*\])?", re.IGNORECASE)


def recognises(source: Source) -> bool:
    head = source.text.head()
    return head.lstrip().startswith(("@", "%")) and _ROLES.search(head) is not None


def confirms(path: Path) -> bool:
    return b"@attribute" in peek(path).lower().replace(b"\0", b"")


def read(source: Source, hints: Hints) -> Table:
    # Without roles or ranges, a .dat file is as likely ARFF, and may then use its quoting.
    head = source.text.head()
    if not _ROLES.search(head) and not re.search(r"(?i)(?:real|integer) ?\[", head):
        return arff.read(source, hints)
    return arff.DeclaredTable(source.text, _header(source.text, source.stem), _values)


def _header(source: TextSource, relation: str) -> Header:
    attributes: dict[str, Attribute] = {}
    roles: dict[str, list[str]] = {}
    for line in map(str.strip, source):
        if not line or line.startswith("%"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise source.error(
                f"expected @attribute, @inputs, @outputs or @data, but found {shown(line)}.",
                source.line,
            )
        keyword, rest = found[1].lower().removesuffix("s"), found[2]
        if keyword == "data" and attributes:
            target = _class_position(list(attributes), roles, source)
            return Header(relation, list(attributes.values()), target)
        if keyword == "attribute":
            attribute = _attribute(rest, source)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                message = f"the attribute {shown(attribute.name)} is declared twice. Rename one."
                raise source.error(message, source.line)
        elif keyword == "relation":
            relation = _bare(rest) or relation
        else:
            roles[keyword] = _listed(rest)
    raise source.error("the file ends before its rows. Check that it is complete.", source.line)


def _attribute(text: str, source: TextSource) -> Attribute:
    try:
        if found := _NOMINAL.fullmatch(text):
            return Attribute.nominal(_bare(found[1]), _listed(found[2]))
    except InputError as error:
        raise source.error(f"{marked_cause(error)} Remove one.", source.line) from None
    if found := _NUMERIC.fullmatch(text[:1000]):
        return Attribute(_bare(found[1]))
    raise source.error(
        f"{shown(text)} is not a name followed by real, integer or {{a list of labels}}.",
        source.line,
    )


def _class_position(
    names: list[str], roles: dict[str, list[str]], source: TextSource
) -> int | None:
    outputs = roles.get("output", [])
    if unknown := [name for name in outputs if name not in names]:
        warn(f"{source.name}: @outputs has {some_of(unknown)}, which no @attribute declares.")
        return None
    inputs = set(roles.get("input", set(names) - set(outputs)))
    spare = [name for name in names if name not in inputs and name not in outputs[-1:]]
    if outputs and spare:
        warn(
            f"{source.name}: @inputs does not have {some_of(spare)}, but all attributes are read. "
            f"Leave out others with {argument('ignore')}."
        )
    return names.index(outputs[-1]) if outputs else None


def _bare(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def _listed(text: str) -> list[str]:
    return [_bare(entry) for entry in text.split(",") if entry.strip()]


def _values(line: str) -> list[Token]:
    if not line.strip() or line.lstrip().startswith("%"):
        return []
    cells = map(_bare, line.split(",") if "," in line else line.split())
    return [Mark.MISSING if cell in ("?", "<null>") else cell or Mark.EMPTY for cell in cells]
