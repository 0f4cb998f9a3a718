"""Weka's XRFF, which is ARFF in XML. No entity is expanded, and nothing is fetched."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, NoReturn
from xml.parsers import expat

from wekarank.data.attribute import KINDS, Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.dates import date_pattern
from wekarank.data.io import limits
from wekarank.data.io.arff.header import Header, weighted
from wekarank.data.io.arff.reader import DeclaredTable
from wekarank.data.io.arff.rows import RowBlock, RowReader
from wekarank.data.io.arff.tokens import LineError, Mark, Token
from wekarank.data.io.table import Hints
from wekarank.data.io.text_source import Source
from wekarank.data.io.value_text import dense_rows, spellers, with_fitting_patterns, write_lines
from wekarank.data.matrices import sparse_entries
from wekarank.support.errors import InputError, shown

_DEEPEST = 20
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
#: Weka validates, and complains of each element and attribute that is not declared.
_PROLOG = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE dataset [
<!ELEMENT dataset ANY><!ELEMENT header ANY><!ELEMENT attributes ANY><!ELEMENT attribute ANY>
<!ELEMENT labels ANY><!ELEMENT label ANY><!ELEMENT body ANY><!ELEMENT instances ANY>
<!ELEMENT instance ANY><!ELEMENT value ANY><!ELEMENT metadata ANY><!ELEMENT property ANY>
<!ATTLIST dataset name CDATA #IMPLIED xml:space (preserve) #IMPLIED>
<!ATTLIST attribute name CDATA #IMPLIED type CDATA #IMPLIED class CDATA "no" format CDATA #IMPLIED>
<!ATTLIST property name CDATA #IMPLIED>
<!ATTLIST instance type CDATA "normal" weight CDATA #IMPLIED>
<!ATTLIST value index CDATA #IMPLIED missing CDATA "no">
]>
"""


def recognises(source: Source) -> bool:
    head = source.text.head().lstrip()
    return head.startswith("<") and re.search(r"<dataset[\s>]|<!DOCTYPE dataset", head) is not None


class XrffTable(DeclaredTable):
    def __init__(self, source: Source, _hints: Hints) -> None:
        document = _Document(source)
        self._rows = document.rows()
        # The header is whole once the first rows have come.
        self._first = next(self._rows, [])
        super().__init__(source.text, document.header(), list)

    def _read_blocks(self, reader: RowReader) -> Iterator[RowBlock]:
        return map(reader.read_numbered, chain([self._first], self._rows))


class _Document:
    """Follows the XML, and gives each row as the tokens that ARFF would have."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._relation = source.stem
        self._attributes: dict[str, Attribute] = {}
        self._class_position: int | None = None
        #: The places of the attributes in which ? can be a value.
        self._holding_marks: set[str] = set()
        self._trimmed = " \t\n\r"
        self._open: list[tuple[str, dict[str, str]]] = []
        self._text: list[str] = []
        self._entries: list[Token] = []
        self._weight = "1"
        self._done: list[tuple[int, list[Token]]] = []
        parser = self._parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def header(self) -> Header:
        if not self._attributes:
            raise self._source.error("this XML declares no attributes, so it is not XRFF.")
        return Header(self._relation, list(self._attributes.values()), self._class_position)

    def rows(self) -> Iterator[list[tuple[int, list[Token]]]]:
        """Runs of rows, each row with its line."""
        try:
            for _, text in self._source.text.blocks():
                self._parser.Parse(text)
                if self._done:
                    done, self._done = self._done, []
                    yield done
            self._parser.Parse("", True)
            yield self._done
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            message = f"this is not valid XML ({cause}). Check that the file is complete."
            raise self._source.error(message, error.lineno) from None
        except LineError as error:
            raise self._source.error(str(error), self._parser.CurrentLineNumber) from None

    def _refuse_entity(self, name: str, *_: object) -> NoReturn:
        raise LineError(f"the XML entity {shown(name)} is not expanded. Write its text out.")

    def _start(self, tag: str, settings: dict[str, str]) -> None:
        self._open.append((tag, settings))
        self._text.clear()
        if len(self._open) > _DEEPEST:
            raise LineError(f"the XML is nested deeper than the limit of {_DEEPEST}.")
        if tag == "dataset":
            self._relation = settings.get("name") or self._relation
            if settings.get("xml:space") == "preserve":
                self._trimmed = ""
        elif tag in ("attribute", "instance"):
            self._entries, self._weight = [], "1"
        if settings.get("type") == "relational":
            raise LineError("relational (multi-instance) attributes are not supported.")

    def _end(self, tag: str) -> None:
        _, settings = self._open.pop()
        text = "".join(self._text).strip(self._trimmed)
        if tag == "label":
            self._entries.append(text)
        elif tag == "value":
            place = str(len(self._entries))
            if self._open and self._open[-1][1].get("type") == "sparse":
                index = settings.get("index", "")
                place = str(int(index) - 1) if index.isdecimal() and len(index) < 10 else index
                self._entries.append(place)
            is_gap = text == "?" and place not in self._holding_marks
            self._entries.append(
                Mark.MISSING if is_gap or settings.get("missing") == "yes" else text
            )
        elif tag == "instance":
            row = self._entries
            row = [Mark.OPEN, *row, Mark.CLOSE] if settings.get("type") == "sparse" else row
            weight: list[Token] = [Mark.OPEN, settings.get("weight", "1"), Mark.CLOSE]
            self._done.append((self._parser.CurrentLineNumber, (row or [Mark.EMPTY]) + weight))
        elif tag == "attribute":
            self._declare(settings)
        elif tag == "property" and settings.get("name") == "weight":
            self._weight = text

    def _declare(self, settings: dict[str, str]) -> None:
        name, kind = settings.get("name"), settings.get("type")
        if name is None or name in self._attributes or kind not in KINDS:
            raise LineError(f"an attribute needs a name of its own, and one of {', '.join(KINDS)}.")
        if len(self._attributes) >= limits.MAX_ATTRIBUTES:
            raise LineError(limits.TOO_MANY_ATTRIBUTES)
        labels = tuple(map(str, self._entries)) if kind == "nominal" else ()
        pattern = settings.get("format") or None if kind == "date" else None
        try:
            attribute = Attribute(name, kind, labels, pattern)
            if kind == "date":
                date_pattern(attribute.date_format)
        except ValueError as error:
            raise LineError(f"the attribute {shown(name)} cannot be used: {error}") from None
        self._attributes[name] = weighted(attribute, self._weight)
        if kind == "string" or "?" in labels:
            self._holding_marks.add(str(len(self._attributes) - 1))
        if settings.get("class") == "yes":
            self._class_position = len(self._attributes) - 1


def write(data: Dataset, stream: IO[bytes]) -> Sequence[str]:
    write_lines(_lines(with_fitting_patterns(data)), stream)
    return []


def _lines(data: Dataset) -> Iterator[str]:
    yield _PROLOG
    yield f'<dataset name="{_escaped(data.relation)}" xml:space="preserve">\n'
    yield "<header>\n<attributes>\n"
    for index, attribute in enumerate(data.attributes):
        settings = f'name="{_escaped(attribute.name)}" type="{attribute.kind}"'
        settings += ' class="yes"' if index == data.class_index else ""
        if attribute.kind == "date":
            settings += f' format="{_escaped(attribute.date_format or "")}"'
        labels = "".join(f"<label>{_escaped(label)}</label>" for label in attribute.labels)
        inner = f"<labels>{labels}</labels>" if attribute.kind == "nominal" else ""
        if (weight := float(attribute.weight)) != 1:
            inner += f'<metadata><property name="weight">{weight!r}</property></metadata>'
        yield f"<attribute {settings}>{inner}</attribute>\n"
    yield "</attributes>\n</header>\n<body>\n<instances>\n"
    spell = spellers(data.attributes, _escaped, missing="\0")
    if data.is_sparse:
        rows = (
            [_value(spell[at](value), f' index="{at + 1}"') for at, value in entries]
            for entries in sparse_entries(data.values, data.attributes)
        )
    else:
        rows = (list(map(_value, cells)) for cells in dense_rows(data, spell))
    kind = ' type="sparse"' if data.is_sparse else ""
    for row, weight in zip(rows, data.weights.tolist(), strict=True):
        setting = "" if weight == 1 else f' weight="{weight!r}"'
        yield f"<instance{kind}{setting}>{''.join(row)}</instance>\n"
    yield "</instances>\n</body>\n</dataset>\n"


def _value(text: str, index: str = "") -> str:
    return f'<value{index} missing="yes"/>' if text == "\0" else f"<value{index}>{text}</value>"


def _escaped(text: str) -> str:
    if _NOT_IN_XML.search(text):
        raise InputError(f"XML cannot hold the control codes in {shown(text)}. Write ARFF instead.")
    return re.sub('[<>&"\t\n\r\ufeff]', lambda special: f"&#{ord(special[0])};", text)
