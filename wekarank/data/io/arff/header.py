"""The part of an ARFF file up to ``@data``."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from wekarank.data.attribute import Attribute, first_repeat, unused_name
from wekarank.data.dates import date_pattern
from wekarank.data.io import limits
from wekarank.data.io.arff.tokens import LineError, Mark, Token, token_text, tokenize
from wekarank.data.io.text_source import TextSource
from wekarank.support.errors import InputError, argument, shown

_KEYWORD = re.compile(r"\s*@(relation|attribute|data)(?!\w)", re.IGNORECASE)
_DECLARATION = re.compile(r"^[^\S\n]*+@(?:attribute|(data))(?!\w)", re.IGNORECASE | re.MULTILINE)
_END = re.compile(r"\s*@end", re.IGNORECASE)
_NUMERIC = re.compile(r"(?:numeric|real|integer)(?:[\[(].*)?")


@dataclass(frozen=True)
class Header:
    """``faults`` holds the errors of single attributes, which matter only if those are read.

    The attributes at ``unlisted`` are nominal, and get their labels from the rows. ``null`` is a
    further word for a missing value.
    """

    relation: str
    attributes: Sequence[Attribute]
    class_position: int | None = None
    ignored: Sequence[int] = ()
    faults: Mapping[int, InputError] = field(default_factory=dict)
    unlisted: Collection[int] = ()
    null: str | None = None


class _DeclarationError(LineError):
    """One attribute cannot be read, but the rest of the header can."""


def looks_like_arff(head: str) -> bool:
    """Whether it has two declarations, or one as its first line that is not blank or a comment."""
    first = re.search(r"^[^\S\n]*+[^%\s].*", head, re.MULTILINE)
    if first is None:
        return head.lstrip().startswith("%")
    return bool(_KEYWORD.match(first[0])) or len(_DECLARATION.findall(head)) > 1


def read_header(source: TextSource) -> Header:
    """The source is left at the first row."""
    _check_count(source)
    source.rewind()
    try:
        return _declarations(source)
    except LineError as error:
        raise source.error(str(error), source.line) from None


def _check_count(source: TextSource) -> None:
    """Counting the attributes takes a small part of the time that reading them does."""
    room = limits.MAX_ATTRIBUTES
    for first_line, text in source.blocks():
        for found in _DECLARATION.finditer(text):
            if found[1]:
                return
            if (room := room - 1) < 0:
                line = first_line + text.count("\n", 0, found.start())
                raise source.error(limits.TOO_MANY_ATTRIBUTES, line)


def _declarations(source: TextSource) -> Header:
    relation = ""
    attributes: dict[str, Attribute] = {}
    faults: dict[int, InputError] = {}
    lines = iter(source)
    for line in lines:
        found = _KEYWORD.match(line)
        if not found:
            _require_blank(line, started=bool(relation or attributes))
            continue
        keyword, tokens = found[1].lower(), _words(line[found.end() :])
        if keyword == "relation":
            relation = " ".join(map(token_text, tokens))
        elif keyword == "attribute":
            try:
                _add(attributes, _attribute(tokens, lines))
            except _DeclarationError as error:
                ignore = argument("ignore", len(attributes) + 1)
                message = f"{error} Or leave it out with {ignore}."
                faults[len(attributes)] = source.error(message, source.line)
                if token_text(tokens[1]).lower() == "relational":
                    next(filter(_END.match, lines), None)
                name = unused_name(token_text(tokens[0]), attributes)
                attributes[name] = Attribute(name, "string")
        elif not attributes:
            raise LineError("@data comes before any @attribute. Declare the attributes first.")
        elif tokens:
            raise LineError("there is text after @data. Start the rows on the next line.")
        else:
            return Header(relation, list(attributes.values()), faults=faults)
    raise LineError("the file ends before @data, so it has no rows. Check that it is complete.")


def _words(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token is not Mark.EMPTY]


def _require_blank(line: str, *, started: bool) -> None:
    if line.strip() and _words(line):
        way_out = (
            "Put @data before the rows, and % before a comment."
            if started
            else "Put % before a comment. If this is a CSV file, end its name in .csv."
        )
        raise LineError(
            f"expected @relation, @attribute or @data, but found {shown(line.strip())}. {way_out}"
        )


def _add(attributes: dict[str, Attribute], attribute: Attribute) -> None:
    if attribute.name in attributes:
        raise _DeclarationError(
            f"the attribute {shown(attribute.name)} is declared twice. Rename one."
        )
    attributes[attribute.name] = attribute


def _attribute(tokens: list[Token], lines: Iterator[str]) -> Attribute:
    if len(tokens) < 2 or tokens[0] in (Mark.OPEN, Mark.CLOSE):
        raise LineError("@attribute needs a name and a type, as in: @attribute age numeric")
    name, kind, rest = token_text(tokens[0]), token_text(tokens[1]).lower(), tokens[2:]
    if tokens[1] is Mark.OPEN:
        labels, rest = _labels(name, rest, lines)
        attribute = Attribute.nominal(name, labels)
    elif _NUMERIC.fullmatch(kind):
        attribute, rest = Attribute(name), _after_range(kind, rest)
    elif kind == "string":
        attribute = Attribute(name, "string")
    elif kind == "date":
        end = rest.index(Mark.OPEN) if Mark.OPEN in rest else len(rest)
        attribute, rest = _date(name, " ".join(map(token_text, rest[:end]))), rest[end:]
    elif kind == "relational":
        raise _DeclarationError(
            f"the attribute {shown(name)} is relational (multi-instance), which is not supported. "
            "Flatten it first, as Weka's MultiInstanceToPropositional filter does."
        )
    else:
        raise _DeclarationError(
            f"the attribute {shown(name)} has the unknown type {shown(token_text(tokens[1]))}. "
            "Use numeric, string, date or {a list of labels}, and quote a name that has spaces."
        )
    if len(rest) == 3 and (rest[0], rest[2]) == (Mark.OPEN, Mark.CLOSE):
        return weighted(attribute, token_text(rest[1]))
    if rest:
        raise _DeclarationError(
            f"{shown(token_text(rest[0]))} follows the type of {shown(name)}. "
            "Put % before a comment, and quote a name that has spaces."
        )
    return attribute


def _after_range(kind: str, rest: list[Token]) -> list[Token]:
    """Weka accepts a range such as ``[0,10]`` and does nothing with it."""
    if kind.isalpha() and not (rest and token_text(rest[0]).startswith(("[", "("))):
        return rest
    return rest[rest.index(Mark.OPEN) :] if Mark.OPEN in rest else []


def weighted(attribute: Attribute, text: str) -> Attribute:
    try:
        return replace(attribute, weight=float(text))
    except ValueError:
        raise _DeclarationError(
            f"the attribute {shown(attribute.name)} has the weight {shown(text)}. "
            "Make it a number from 0 up."
        ) from None


def _labels(name: str, tokens: list[Token], lines: Iterator[str]) -> tuple[list[str], list[Token]]:
    """The labels, which may run over several lines, and what follows them."""
    latest = tokens
    while Mark.CLOSE not in latest:
        line = next(lines, None)
        if line is None or _KEYWORD.match(line):
            raise LineError(
                f"the labels of {shown(name)} are not closed with }}. Add it, put quotes around "
                "any label with a %, and check that the file is complete."
            )
        latest = _words(line)
        tokens += latest
    end = tokens.index(Mark.CLOSE)
    if Mark.OPEN in tokens[:end]:
        raise _DeclarationError(f"a label of {shown(name)} has a brace. Put that label in quotes.")
    labels = [token_text(token) for token in tokens[:end]]
    if (twice := first_repeat(labels)) is not None:
        raise _DeclarationError(
            f"the label {shown(twice)} of {shown(name)} is declared twice. "
            "Remove one, or put quotes around labels that have spaces."
        )
    return labels, tokens[end + 1 :]


def _date(name: str, pattern: str) -> Attribute:
    attribute = Attribute(name, "date", date_format=pattern or None)
    try:
        date_pattern(attribute.date_format)
    except ValueError as error:
        raise _DeclarationError(
            f"the date pattern {shown(pattern)} of {shown(name)} cannot be used: {error}. "
            'Write it as in "yyyy-MM-dd HH:mm:ss".'
        ) from None
    return attribute
