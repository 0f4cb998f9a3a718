"""One column's declaration."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from wekarank.data.wording import shown
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError

Kind: TypeAlias = Literal["numeric", "nominal", "string", "date"]

KINDS: tuple[Kind, ...] = get_args(Kind)

ISO_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


@dataclass(frozen=True)
class Attribute:
    """An attribute as ARFF declares it.

    A nominal or string value is stored as its index in ``labels``. A date is stored as
    milliseconds since 1970 in UTC, and ``date_format`` is its Java pattern.
    """

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))
        if self.kind == "date" and self.date_format is None:
            object.__setattr__(self, "date_format", ISO_DATE_FORMAT)
        if not all(isinstance(text, str) for text in (self.name, *self.labels)):
            raise InputError(f"the name and the labels of {self.name!r} must all be text.")
        one_of("an attribute's kind", self.kind, KINDS)
        if self.labels and not self.has_labels:
            raise InputError(f"{shown(self.name)} is {self.kind}, so it cannot have labels.")
        if (twice := first_repeat(self.labels)) is not None:
            raise InputError(f"{shown(self.name)} has the label {shown(twice)} twice.")

    @classmethod
    def nominal(cls, name: str, labels: Iterable[str]) -> "Attribute":
        return cls(name, "nominal", tuple(labels))

    @property
    def has_labels(self) -> bool:
        """Whether values are indices into ``labels``."""
        return self.kind in ("nominal", "string")

    def to_json(self) -> dict[str, Any]:
        """The arguments that build this attribute again, as ``Attribute(**entry)``."""
        entry: dict[str, Any] = {"name": self.name, "kind": self.kind}
        if self.has_labels:
            entry["labels"] = list(self.labels)
        if self.date_format is not None:
            entry["date_format"] = self.date_format
        return entry


def first_repeat(texts: Iterable[str]) -> str | None:
    """The first name or label that comes a second time."""
    seen: set[str] = set()
    for text in texts:
        if text in seen:
            return text
        seen.add(text)
    return None
