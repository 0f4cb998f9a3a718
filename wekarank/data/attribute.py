"""One column's declaration."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from wekarank.support.arrays import Floats
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, shown

Kind: TypeAlias = Literal["numeric", "nominal", "string", "date"]

KINDS: tuple[Kind, ...] = get_args(Kind)

ISO_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


@dataclass(frozen=True)
class Attribute:
    """An attribute as ARFF declares it.

    A nominal or string value is stored as its index in ``labels``. A date is stored as
    milliseconds since 1970 in UTC.

    Parameters
    ----------
    name
        The column's name.
    kind
        ``numeric``, ``nominal``, ``string`` or ``date``.
    labels
        A nominal attribute's labels, or a string attribute's different texts.
    date_format
        A date's Java pattern; ISO 8601 by default.
    zone
        The time zone in which the dates were given, if any. It changes no value, and serves to
        warn when later dates come without one.

    Raises
    ------
    InputError
        If the kind is unknown or has no labels, or a label is not text or comes twice.
    """

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str | None = None
    zone: str | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))
        if self.kind == "date" and self.date_format is None:
            object.__setattr__(self, "date_format", ISO_DATE_FORMAT)
        if not all(issubclass(kind, str) for kind in {type(self.name), *map(type, self.labels)}):
            raise InputError(f"the name and the labels of {self.name!r} must all be text.")
        one_of("an attribute's kind", self.kind, KINDS)
        if self.labels and not self.has_labels:
            raise InputError(f"{shown(self.name)} is {self.kind}, so it cannot have labels.")
        if (
            len(set(self.labels)) < len(self.labels)
            and (twice := first_repeat(self.labels)) is not None
        ):
            raise InputError(f"{shown(self.name)} has the label {shown(twice)} twice.")

    @classmethod
    def nominal(cls, name: str, labels: Iterable[str]) -> "Attribute":
        """A nominal attribute.

        Parameters
        ----------
        name
            The column's name.
        labels
            Its labels, in order.

        Returns
        -------
        Attribute

        Raises
        ------
        InputError
            If a label is not text or comes twice.
        """
        return cls(name, "nominal", tuple(labels))

    @property
    def has_labels(self) -> bool:
        """Whether values are indices into ``labels``."""
        return self.kind in ("nominal", "string")

    def to_json(self) -> dict[str, Any]:
        """The arguments that build this attribute again.

        Returns
        -------
        dict
            For ``Attribute(**entry)``.
        """
        entry: dict[str, Any] = {"name": self.name, "kind": self.kind}
        if self.has_labels:
            entry["labels"] = list(self.labels)
        if self.date_format is not None:
            entry["date_format"] = self.date_format
        if self.zone is not None:
            entry["zone"] = self.zone
        return entry


def decoded(codes: Floats, attribute: Attribute) -> Any:
    """An object array of labels, with None where the value is missing."""
    table = np.array([*attribute.labels, None], dtype=object)
    return table[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def unused_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def first_repeat(texts: Iterable[str]) -> str | None:
    """The first name or label that comes a second time."""
    seen: set[str] = set()
    for text in texts:
        if text in seen:
            return text
        seen.add(text)
    return None
