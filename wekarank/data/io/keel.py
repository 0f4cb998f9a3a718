"""KEEL's ``.dat`` files: like ARFF, but with ``@inputs`` and ``@outputs``, and without quoting."""

import re
from pathlib import Path

from wekarank.data.attribute import Attribute
from wekarank.data.io.arff import reader as arff
from wekarank.data.io.arff.header import Header
from wekarank.data.io.arff.tokens import Mark, Token
from wekarank.data.io.table import FileTable, Hints
from wekarank.data.io.text_source import Source, TextSource, peek
from wekarank.support.errors import InputError, did_you_mean, marked_cause, shown

_ROLES = re.compile(r"^[^\S\n]*+@(?:in|out)puts?\s", re.IGNORECASE | re.MULTILINE)
_BRACKETS = re.compile(
    r"""(?:real|integer) ?\[|^@attribute\s++(?:'[^'\n]*+'|[^\s'"[{]++)[ \t]*+\[.*\][ \t]*$""",
    re.IGNORECASE | re.MULTILINE,
)
_NULL = "<null>"
_LINE = re.compile(r"@(relation|attribute|inputs?|outputs?|data)(?!\w)\s*+(.*)", re.IGNORECASE)
_NOMINAL = re.compile(r"([^{]+)\{(.*)\}")
_BRACKETED = re.compile(r"([^[]+)\[(.*)\]")
_NUMERIC = re.compile(r"(.+?)\s(?:real|integer|numeric)\s*+(?:\[.*\])?", re.IGNORECASE)


def recognises(source: Source) -> bool:
    head = source.text.head()
    return head.lstrip().startswith(("@", "%")) and _ROLES.search(head) is not None


def confirms(path: Path) -> bool:
    return b"@attribute" in peek(path).lower().replace(b"\0", b"")


def read(source: Source, hints: Hints) -> FileTable:
    # Without roles or brackets, a .dat file is as likely ARFF, and may then use its quoting.
    head = source.text.head()
    if not _ROLES.search(head) and not _BRACKETS.search(head):
        return arff.read(source, hints, _NULL)
    return arff.DeclaredTable(source.text, _header(source.text, source.stem), _values)


def _header(source: TextSource, relation: str) -> Header:
    attributes: dict[str, Attribute] = {}
    roles: dict[str, tuple[list[str], int]] = {}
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
            return Header(
                relation, list(attributes.values()), *_roles([*attributes], roles, source)
            )
        if keyword == "attribute":
            attribute = _attribute(rest, source)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                message = f"the attribute {shown(attribute.name)} is declared twice. Rename one."
                raise source.error(message, source.line)
        elif keyword == "relation":
            relation = _bare(rest) or relation
        else:
            roles[keyword] = _listed(rest), source.line
    raise source.error("the file ends before its rows. Check that it is complete.", source.line)


def _attribute(text: str, source: TextSource) -> Attribute:
    found = _NOMINAL.fullmatch(text)
    if not found and (numeric := _NUMERIC.fullmatch(text[:1000])):
        return Attribute(_bare(numeric[1]))
    if not (found := found or _BRACKETED.fullmatch(text)):
        raise source.error(
            f"{shown(text)} is not a name followed by real, integer or {{a list of labels}}.",
            source.line,
        )
    try:
        return Attribute.nominal(_bare(found[1]), _listed(found[2]))
    except InputError as error:
        raise source.error(f"{marked_cause(error)} Remove one.", source.line) from None


def _roles(
    names: list[str], roles: dict[str, tuple[list[str], int]], source: TextSource
) -> tuple[int | None, list[int]]:
    """The positions of the class, which is the last output, and of what is not an input."""
    places = {name.lower(): at for at, name in enumerate(names)}
    places |= {name: at for at, name in enumerate(names)}
    found: dict[str, list[int]] = {}
    for role, (listed, line) in roles.items():
        found[role] = [places.get(name, places.get(name.lower(), -1)) for name in listed]
        if -1 in found[role]:
            name = listed[found[role].index(-1)]
            raise source.error(
                f"@{role}s has {shown(name)}, which no @attribute declares."
                f"{did_you_mean(name, names)} Correct this line, or remove it.",
                line,
            )
    everything, outputs = set(range(len(names))), found.get("output", [])
    inputs = set(found.get("input") or everything - set(outputs))
    # KEEL takes what is not an input for an output, unless those are named.
    outputs = outputs or sorted(everything - inputs)
    spare = sorted(everything - inputs - set(outputs[-1:]))
    return outputs[-1] if outputs else None, spare


def _bare(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def _listed(text: str) -> list[str]:
    return [_bare(entry) for entry in text.split(",") if entry.strip()]


def _values(line: str) -> list[Token]:
    if not line.strip() or line.lstrip().startswith("%"):
        return []
    cells = map(_bare, line.split(",") if "," in line else line.split())
    return [Mark.MISSING if cell in ("?", _NULL) else cell or Mark.EMPTY for cell in cells]
