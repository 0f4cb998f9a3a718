"""Giving a column the type that the user asks for."""

from collections.abc import Mapping
from dataclasses import replace

from wekarank.data.attribute import KINDS, Attribute
from wekarank.data.columns import ColumnFinder
from wekarank.data.dates import date_pattern
from wekarank.data.matching import recode
from wekarank.data.numerals import numbers_as_labels
from wekarank.support.arrays import Floats
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError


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
        return replace(wanted, labels=found.labels), values
    if (found.kind, wanted.kind) == ("date", "numeric"):
        return wanted, values
    if wanted.kind != "nominal":
        return recode(values, found, wanted, source)
    if found.kind == "numeric":
        labels, codes = numbers_as_labels(values)
        return replace(wanted, labels=labels), codes
    strings, codes = recode(values, found, replace(wanted, kind="string"), source)
    return replace(strings, kind="nominal"), codes
