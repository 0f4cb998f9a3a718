"""One column in another type, or under other labels: the user's, or the training data's."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from wekarank.data.attribute import KINDS, Attribute
from wekarank.data.columns import ColumnFinder
from wekarank.data.dates import date_pattern
from wekarank.data.numerals import number_text, numbers_as_labels, plain_number
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, shown

_BOOLEANS = {"false": 0.0, "true": 1.0}
#: Characters that take no room: the soft hyphen, zero-width spaces and marks of direction.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_ODD_SPACE = re.compile(r"[^\S\t-\r\x1c-\x1f\x85\u2028\u2029]")


def declared_types(
    types: Mapping[str | int, str] | None, finder: ColumnFinder
) -> dict[int, Attribute]:
    """For each column in ``{"age": "numeric", "3-5": "date:d/M/y"}``, a nameless attribute."""
    if not isinstance(types, Mapping | None):
        raise InputError(f"types must be a dict such as {{'zip': 'nominal'}}, not {types!r}.")
    return {
        column: _declaration(text)
        for columns, text in (types or {}).items()
        for column in finder.many(columns)
    }


def _declaration(text: str) -> Attribute:
    kind, _, pattern = str(text).partition(":")
    if kind != "date":
        one_of("a column's type", text, KINDS)
        return Attribute("", next(known for known in KINDS if known == kind))
    attribute = Attribute("", "date", date_format=pattern or None)
    try:
        date_pattern(attribute.date_format)
    except ValueError as error:
        raise InputError(f"the date pattern {pattern!r} cannot be used: {error}.") from None
    return attribute


def retyped(
    values: Floats, found: Attribute, declared: Attribute, source: str | None
) -> tuple[Attribute, Floats]:
    """The column in the declared type. Numbers that become labels are in rising order."""
    wanted = replace(declared, name=found.name)
    if found.kind == wanted.kind:
        return replace(wanted, labels=found.labels, zone=found.zone), values
    if (found.kind, wanted.kind) == ("date", "numeric"):
        return wanted, values
    if wanted.kind != "nominal":
        return recode(values, found, wanted, source)
    if found.kind == "numeric":
        labels, codes = numbers_as_labels(values)
        return replace(wanted, labels=labels), codes
    strings, codes = recode(values, found, replace(wanted, kind="string"), source)
    return replace(strings, kind="nominal"), codes


def recode(
    values: Floats,
    found: Attribute,
    wanted: Attribute,
    source: str | None,
    unseen: Counter[str] | None = None,
) -> tuple[Attribute, Floats]:
    """One column as ``wanted`` codes it, and its attribute: ``wanted``, or its own strings.

    Labels that ``wanted`` lacks become missing, and their rows are counted in ``unseen``.
    """
    known = ~np.isnan(values)
    if not known.any():
        return wanted, values
    if not (found.has_labels or wanted.has_labels):
        raise _wrong_kind(found, wanted, "", source)
    texts, codes = distinct_texts(values[known], found)
    if wanted.kind == "string":
        table = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        wanted, targets = replace(wanted, labels=tuple(table)), [float(table[t]) for t in texts]
    elif wanted.kind == "nominal":
        targets = label_codes(texts, wanted.labels)
        if unseen is not None:
            counts = (np.bincount(codes) * np.isnan(targets)).tolist()
            unseen.update({text[:60]: n for text, n in zip(texts, counts, strict=True) if n})
    else:
        targets = [_parse(text, found, wanted, source) for text in texts]
    recoded = np.full(len(values), np.nan)
    recoded[known] = np.array(targets)[codes]
    return wanted, recoded


def distinct_texts(known: Floats, attribute: Attribute) -> tuple[list[str], Ints]:
    """The different values as text, in the order of their codes, and each value's place there."""
    distinct, places = np.unique(known, return_inverse=True)
    if attribute.has_labels:
        return [attribute.labels[int(code)] for code in distinct.tolist()], places
    spell = date_pattern(attribute.date_format).format if attribute.kind == "date" else number_text
    return list(map(spell, distinct.tolist())), places


def label_codes(texts: Sequence[str], labels: Sequence[str]) -> list[float]:
    """Each text's index in ``labels``, or NaN. Another spelling of one label counts as it."""
    exact = {label: float(code) for code, label in enumerate(labels)}
    near = unique_by(_label_key, labels) if any(text not in exact for text in texts) else {}
    found = [text if text in exact else near.get(_label_key(text)) for text in texts]
    return [math.nan if label is None else exact[label] for label in found]


def as_printed(label: str) -> str:
    """What the eye sees: one kind of space, one form of each accent, and nothing invisible."""
    if label.isascii():
        return label
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", label)))


def _label_key(label: str) -> Hashable:
    """What stays of a label when other programs save it: 01, 1.0, true and TRUE all become 1."""
    text = as_printed(label).strip()
    # Past 15 digits, two different codes could be the same double.
    number = plain_number(re.sub(r",(?=\d\d?$)", ".", text)) if len(text) <= 15 else None
    return _BOOLEANS.get(text.lower(), text) if number is None else number


def unique_by(key: Callable[[str], Hashable], texts: Iterable[str]) -> dict[Hashable, str | None]:
    """Each key's text, or None where several texts share the key."""
    table: dict[Hashable, str | None] = {}
    for text in texts:
        table[key(text)] = None if key(text) in table else text
    return table


def place_of(source: str | None) -> str:
    """The start of a warning about this file."""
    return f"{source}: " if source else ""


def _parse(text: str, found: Attribute, wanted: Attribute, source: str | None) -> float:
    try:
        if wanted.kind == "date":
            return date_pattern(wanted.date_format).parse(text)
        if (number := _BOOLEANS.get(text.lower(), plain_number(text.strip()))) is not None:
            return number
    except ValueError:
        pass
    raise _wrong_kind(found, wanted, f", with the value {shown(text)}", source)


def _wrong_kind(found: Attribute, wanted: Attribute, detail: str, source: str | None) -> InputError:
    return InputError(
        f"{shown(wanted.name)} must be {wanted.kind}, but here it is {found.kind}{detail}. "
        "Correct the values or the type.",
        source,
    )
