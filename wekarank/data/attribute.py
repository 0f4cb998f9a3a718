"""One column's declaration, and the checks that a table's values fit their declarations."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from wekarank.data.dates import date_pattern
from wekarank.data.numerals import label_text
from wekarank.support.arrays import Bools, Floats, Ints, Matrix, slices
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, counted, shown

Kind: TypeAlias = Literal["numeric", "nominal", "string", "date"]

KINDS: tuple[Kind, ...] = get_args(Kind)

ISO_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"

#: The units of times and durations, which are held as seconds. One such as 8:11 is taken for hours
#: and minutes, which is safe only among its like.
TIME, SHORT_TIME = "time", "h:mm"

#: The unit of a column that holds one word of a text, from 0 to 1.
WORD = "word"

_HOW_READ = ("zone", "missing", "decimal", "unit", "is_open")
_BLOCK_CELLS = 2**18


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
    zone, missing, decimal, unit
        How the column was read, so that new rows are read in the same way: the dates' time zone,
        the stated codes for a missing value, the decimal mark (``point`` or ``comma``), and the
        numbers' sign (such as ``%``), ``time`` or ``h:mm``. They take no part in comparisons.
    weight
        Weka's attribute weight, which NaiveBayes and ``FilteredClassifier`` use.
    is_open
        Whether new rows keep the labels that a nominal attribute lacks, as they do for `OnFrame`.
        It takes no part in comparisons.

    Raises
    ------
    InputError
        If the kind is unknown or has no labels, a label is not text or comes twice, or the weight
        is negative or no finite number.
    """

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str | None = None
    zone: str | None = field(default=None, compare=False, repr=False)
    missing: tuple[str, ...] = field(default=(), compare=False, repr=False)
    decimal: str | None = field(default=None, compare=False, repr=False)
    unit: str | None = field(default=None, compare=False, repr=False)
    weight: float = field(default=1.0, repr=False)
    is_open: bool = field(default=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not (type(self.labels) is type(self.missing) is tuple):
            vars(self).update(labels=tuple(self.labels), missing=tuple(self.missing))
        if self.kind == "date" and self.date_format is None:
            object.__setattr__(self, "date_format", ISO_DATE_FORMAT)
        if not all(issubclass(kind, str) for kind in {type(self.name), *map(type, self.labels)}):
            raise InputError(f"the name and the labels of {self.name!r} must all be text.")
        one_of("an attribute's kind", self.kind, KINDS)
        if self.weight != 1 and not (isinstance(self.weight, Real) and 0 <= self.weight < math.inf):
            raise InputError(
                f"the weight of {shown(self.name)} must be a number from 0 up, not {self.weight!r}."
            )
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
        how_read = {name: value for name in _HOW_READ if (value := getattr(self, name))}
        return declaration(self) | how_read


def declaration(attribute: Attribute) -> dict[str, Any]:
    """What ARFF would declare, as plain values."""
    entry: dict[str, Any] = {"name": attribute.name, "kind": attribute.kind}
    if attribute.has_labels:
        entry["labels"] = list(attribute.labels)
    if attribute.date_format is not None:
        entry["date_format"] = attribute.date_format
    if attribute.weight != 1:
        entry["weight"] = float(attribute.weight)
    return entry


def decoded(codes: Floats, attribute: Attribute) -> Any:
    """An object array of labels, with None where the value is missing."""
    table = np.array([*attribute.labels, None], dtype=object)
    return table[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def distinct_texts(values: Floats, attribute: Attribute) -> tuple[list[str], Ints]:
    """The different values as text, in rising order, and each row's place there, or -1 for none."""
    is_known, places = ~np.isnan(values), np.full(len(values), -1)
    distinct, places[is_known] = np.unique(values[is_known], return_inverse=True)
    if attribute.has_labels:
        return [attribute.labels[int(code)] for code in distinct.tolist()], places
    spell = date_pattern(attribute.date_format).format if attribute.kind == "date" else label_text
    return list(map(spell, distinct.tolist())), places


def numbers_as_labels(name: str, numbers: Floats) -> tuple[Attribute, Floats]:
    """A nominal column, whose labels are the different numbers in rising order."""
    labels, places = distinct_texts(numbers, Attribute(name))
    return Attribute.nominal(name, labels), np.where(places < 0, np.nan, places)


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


def check_attributes(attributes: Sequence[Attribute], source: str | None) -> None:
    for attribute in attributes:
        if not isinstance(attribute, Attribute):
            raise InputError(f"attributes must be Attribute objects, not {attribute!r}.", source)
    if (twice := first_repeat(attribute.name for attribute in attributes)) is not None:
        raise InputError(f"two attributes are named {shown(twice)}. Rename one.", source)


def check_values(values: Matrix, attributes: Sequence[Attribute], source: str | None) -> None:
    """No value is infinite, and each code stands for one of its attribute's labels."""
    # Each column's number of labels, or -1 where any number will do.
    sizes = np.array([len(entry.labels) if entry.has_labels else -1 for entry in attributes])
    find = _first_dense_fault if isinstance(values, np.ndarray) else _first_sparse_fault
    if (fault := find(values, sizes)) is None:
        return
    attribute, value = attributes[fault[1]], float(values[fault])
    rule = (
        f"it has {counted(len(attribute.labels), 'label')}, whose codes count from 0"
        if attribute.has_labels
        else "values must be finite"
    )
    raise InputError(
        f"row {fault[0] + 1} has {value:g} for {shown(attribute.name)}, but {rule}. "
        "Use NaN for a missing value.",
        source,
    )


def _is_bad_code(codes: Floats, sizes: Floats) -> Bools:
    return np.asarray((codes < 0) | (codes >= sizes) | (np.floor(codes) < codes))


def _first_dense_fault(values: Floats, sizes: Floats) -> tuple[int, int] | None:
    coded = np.flatnonzero(sizes >= 0)
    for part in slices(len(values), _BLOCK_CELLS // max(1, len(sizes))):
        block = values[part]
        faults = np.isinf(block)
        faults[:, coded] = _is_bad_code(block[:, coded], sizes[coded])
        if faults.any():
            row, column = np.argwhere(faults)[0]
            return part.start + int(row), int(column)
    return None


def _first_sparse_fault(values: Matrix, sizes: Floats) -> tuple[int, int] | None:
    faults = np.isinf(values.data)
    coded = np.flatnonzero((sizes >= 0)[values.indices])
    faults[coded] = _is_bad_code(values.data[coded], sizes[values.indices[coded]])
    if faults.any():
        first = int(faults.argmax())
        return int(np.searchsorted(values.indptr, first, "right")) - 1, int(values.indices[first])
    # An entry that is not stored is the first label, so there has to be one.
    for column in np.flatnonzero(sizes == 0):
        if len(rows := np.flatnonzero(values[:, [column]].toarray() == 0)):
            return int(rows[0]), int(column)
    return None
