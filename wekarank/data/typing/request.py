"""What is asked of a table: which columns, and what is known of their types."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from wekarank.data.attribute import KINDS, Attribute
from wekarank.data.columns import ColumnFinder
from wekarank.data.dates import date_pattern
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError

Types: TypeAlias = Mapping[str | int, str] | None


@dataclass(frozen=True)
class Request:
    """Columns go by their 0-based positions in the table.

    Attributes
    ----------
    stated, expected
        The user's types, and the training data's.
    as_text
        Further columns, which are wanted as the table spells them.
    untyped
        Those that were empty in training, so that their expected type means nothing.
    is_fixed
        No setting could change a type or leave out a column, so none is advised.
    decimal, missing
        The user's decimal mark, and codes for a missing value.
    """

    positions: Sequence[int]
    stated: Mapping[int, Attribute] = field(default_factory=dict)
    expected: Mapping[int, Attribute] = field(default_factory=dict)
    class_position: int | None = None
    as_text: Sequence[int] = ()
    untyped: Collection[int] = ()
    is_fixed: bool = False
    decimal: str | None = None
    missing: Collection[str] | None = None

    def wanted(self, position: int) -> Attribute | None:
        expected = None if position in self.untyped else self.expected.get(position)
        stated = self.stated.get(position)
        return stated if expected is None or (stated and stated.kind == "date") else expected

    @property
    def vouched(self) -> set[str]:
        """The training data's attributes whose type the user has stated once more."""
        return {self.expected[at].name for at in self.stated if at in self.expected}


def declared_types(types: Types, finder: ColumnFinder) -> dict[int, Attribute]:
    """For each column in ``{"age": "numeric", "3-5": "date:d/M/y"}``, a nameless attribute."""
    if not isinstance(types, Mapping | None):
        raise InputError(f"types must be a dict such as {{'zip': 'nominal'}}, not {types!r}.")
    return {
        column: _declaration(text)
        for columns, text in (types or {}).items()
        for column in finder.many(columns)
    }


def restated_types(
    types: Types, expected: Mapping[int, Attribute], names: Sequence[str]
) -> dict[int, Attribute]:
    """`declared_types` for new rows: only by name, and only where the training data agrees."""
    stated = {}
    for columns, text in (types or {}).items():
        declared = _declaration(text)
        wanted = {columns, *map(str.strip, str(columns).split(","))}
        for at, attribute in expected.items():
            if attribute.kind == declared.kind and wanted & {names[at], attribute.name}:
                stated[at] = declared
    return stated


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
