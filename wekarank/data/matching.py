"""Matching and joining tables by the names of their attributes and labels."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import assemble, by_column, column_of, sealed, stack
from wekarank.data.retyping import distinct_texts, label_codes, place_of, recode, unique_by
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, counted, did_you_mean, note, shown, some_of, warn


def match(data: Dataset, header: Dataset, *, new_classes: bool = False) -> Dataset:
    """``data`` with the attributes and the class of ``header``.

    Attributes and labels may come in any order, and extra attributes are dropped. A label that the
    header does not declare counts as missing, with a warning. A string attribute keeps ``data``'s
    strings.

    Parameters
    ----------
    data
        The rows. If they lack the class, it is missing in each.
    header
        The training data, with or without its rows.
    new_classes
        Keep the classes that the header lacks, after its own, so that they can count as misses.
        `without_new_classes` then gives the rows as a learner needs them.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If an attribute is absent, or its values do not fit the header's type.
    """
    if data.attributes is header.attributes:
        return data.with_class_index(header.class_index)
    matcher = Matcher(header, new_classes=new_classes)
    matched = matcher.match(data)
    matcher.warn()
    return matched


class Matcher:
    """`match` for a table that comes in pieces. What is doubtful adds up until `warn`."""

    def __init__(self, header: Dataset, *, new_classes: bool = False) -> None:
        self._header, self._attributes = header, list(header.attributes)
        self._open = header.class_index if new_classes else None
        self._unseen: dict[int, Counter[str]] = defaultdict(Counter)
        self._remarks: dict[str, Callable[[str], None]] = {}
        self._n_misses = 0
        self._source: str | None = None

    def match(self, data: Dataset) -> Dataset:
        header, at, self._source = self._header, self._open, data.source
        positions = find_attributes(data.names, header, data.source)
        if at is not None and (position := positions[at]) is not None:
            found, column = data.attributes[position], data.column(position)
            self._attributes[at] = _widened(self._attributes[at], found, column)
        columns = by_column(data.values)
        attributes, recoded = list(self._attributes), dict[int, Floats]()
        for index, position in enumerate(positions):
            if position is None or not self._is_usable(data.attributes[position], index):
                recoded[index] = np.full(data.n_rows, np.nan)
            elif not _same_coding(found := data.attributes[position], attributes[index]):
                column, unseen = column_of(columns, position), self._unseen[index]
                attributes[index], recoded[index] = recode(
                    column, found, attributes[index], data.source, unseen
                )
        values = data.values
        if recoded or positions != list(range(data.n_attributes)):
            values = assemble(columns, [position or 0 for position in positions], recoded)
        matched = data._derived(
            values=values, attributes=tuple(attributes), class_index=header.class_index
        )
        if at is not None and attributes[at].kind == "nominal":
            self._n_misses += int((matched.y >= len(header.classes)).sum())
        return matched

    def _is_usable(self, found: Attribute, index: int) -> bool:
        wanted = self._attributes[index]
        if found.kind != wanted.kind == "numeric" and index in self._empty:
            self._remarks[f"{shown(wanted.name)} was empty in training, so it is not used."] = note
            return False
        if found.kind == wanted.kind == "date" and (doubt := _doubt_of_zones(found, wanted)):
            self._remarks[doubt] = warn
        return True

    @cached_property
    def _empty(self) -> set[int]:
        return empty_attributes(self._header)

    def warn(self) -> None:
        place = place_of(self._source)
        for remark, tell in self._remarks.items():
            tell(place + remark)
        for index, unseen in self._unseen.items():
            if unseen:
                wanted, labels = self._attributes[index], list(unseen)
                warn(
                    f"{place}{shown(wanted.name)} counts as missing in "
                    f"{counted(unseen.total(), 'row')} whose label the training data does not "
                    f"have: {some_of(labels)}.{did_you_mean(labels[0], wanted.labels[:1000])}"
                )
        if self._n_misses and self._open is not None:
            classes = self._header.classes
            new = [label[:60] for label in self._attributes[self._open].labels[len(classes) :]]
            warn(
                f"{place}no list can hold the class of {counted(self._n_misses, 'row')}, since the "
                f"training data does not have {some_of(new)}. Each counts as a miss."
                f"{did_you_mean(new[0], classes[:1000])}"
            )


def without_new_classes(matched: Dataset, header: Dataset) -> Dataset:
    """Rows from ``match(..., new_classes=True)``, with those classes missing."""
    at = header.class_index
    if at is None or header.class_attribute.kind != "nominal" or matched.classes == header.classes:
        return matched
    known = np.where(matched.y < len(header.classes), matched.column(at), np.nan)
    attributes = (*matched.attributes[:at], header.class_attribute, *matched.attributes[at + 1 :])
    values = assemble(matched.values, range(matched.n_attributes), {at: known})
    return replace(matched, values=values, attributes=attributes)


def join(tables: Sequence[Dataset]) -> Dataset:
    """The rows of all, under the attributes and the class of the first.

    Labels and strings are united in first-seen order. An attribute that has no value so far takes
    its type from the first table that has some. Extra attributes are dropped, with a note.

    Raises
    ------
    InputError
        If a later table lacks an attribute or the class, or its values do not fit the type.
    """
    joined = tables[0]
    for data in tables[1:]:
        positions = find_attributes(data.names, joined.with_class_index(None), data.source)
        note_extra_columns(data.names, positions, data.source)
        columns, empty = by_column(data.values), empty_attributes(joined)
        attributes, recoded = list(joined.attributes), {}
        for index, position in enumerate(positions):
            assert position is not None
            found, wanted = data.attributes[position], attributes[index]
            if index in empty:
                attributes[index] = replace(found, name=wanted.name)
            elif not _same_coding(found, wanted):
                column = column_of(columns, position)
                wanted = attributes[index] = _widened(wanted, found, column, with_unused=True)
                # Strings too are looked up in the united table.
                wanted = replace(wanted, kind="nominal") if wanted.has_labels else wanted
                recoded[index] = recode(column, found, wanted, data.source)[1]
            elif found.kind == "date" and (doubt := _doubt_of_zones(found, wanted)):
                warn(place_of(data.source) + doubt)
        more = assemble(columns, [position or 0 for position in positions], recoded)
        more = more if joined.is_sparse or not data.is_sparse else more.toarray()
        joined = replace(
            joined,
            values=sealed(stack([joined.values, more], joined.n_attributes, 1)),
            attributes=tuple(attributes),
            weights=np.concatenate([joined.weights, data.weights]),
        )
    return joined


def empty_attributes(header: Dataset) -> set[int]:
    """The columns that have rows but no value, and so are numeric only for want of evidence."""
    if not header.n_rows:
        return set()
    gaps = np.flatnonzero(np.isnan(header.take([0]).dense()[0])).tolist()
    numeric = (index for index in gaps if header.attributes[index].kind == "numeric")
    return {index for index in numeric if np.isnan(header.column(index)).all()}


def note_extra_columns(
    names: Sequence[str], positions: Sequence[int | None], source: str | None
) -> None:
    used = set(positions)
    if extra := [name for position, name in enumerate(names) if position not in used]:
        note(f"{place_of(source)}left out {some_of(extra)}, which the earlier data does not have.")


def _same_coding(found: Attribute, wanted: Attribute) -> bool:
    return found.kind == wanted.kind and found.labels == wanted.labels


def _widened(
    wanted: Attribute, found: Attribute, values: Floats, *, with_unused: bool = False
) -> Attribute:
    """``wanted``, with the labels of ``found`` that it lacks after its own."""
    if not wanted.has_labels:
        return wanted
    texts: Sequence[str] = found.labels
    if not (with_unused and found.has_labels):
        texts = distinct_texts(values[~np.isnan(values)], found)[0]
    if wanted.kind == "nominal":
        codes = label_codes(texts, wanted.labels)
        texts = [text for text, code in zip(texts, codes, strict=True) if math.isnan(code)]
        if all(label.removeprefix("-").isdecimal() for label in wanted.labels):
            # pandas writes the class 3 as 3.0 once any row lacks a class.
            texts = [re.sub(r"^(-?\d+)\.0+$", r"\1", text) for text in texts]
    return replace(wanted, labels=tuple(dict.fromkeys([*wanted.labels, *texts])))


def _doubt_of_zones(found: Attribute, wanted: Attribute) -> str | None:
    """Clock times without a zone count as UTC, and so are hours off those that had another."""
    here, there = (
        each.zone or ("UTC" if re.search("[zZX]", each.date_format or "") else None)
        for each in (found, wanted)
    )
    if here == there or "UTC" in (here, there) or None not in (here, there):
        return None
    which = "these dates have" if here is None else "the training data's dates had"
    return (
        f"in {shown(wanted.name)}, {which} no time zone and so count as UTC, while the others are "
        f"in {here or there}. Give both a zone, or neither."
    )


def find_attributes(names: Sequence[str], header: Dataset, source: str | None) -> list[int | None]:
    """Where each of the header's attributes is among ``names``. Only the class may be absent."""
    exact = {name: position for position, name in enumerate(names)}
    positions = [exact.get(name) for name in header.names]
    if None in positions:
        taken = set(header.names)
        spare = unique_by(name_key, (name for name in names if name not in taken))
        for index, name in enumerate(header.names):
            if positions[index] is None and (near := spare.pop(name_key(name), None)) is not None:
                note(f"{place_of(source)}the column {shown(near)} is taken for {shown(name)}.")
                positions[index] = exact[near]
    absent = [header.names[index] for index in header.feature_indices if positions[index] is None]
    if absent:
        hint = did_you_mean(absent[0], sorted(set(names) - set(header.names))[:1000])
        what = "attribute" if len(absent) == 1 else "attributes"
        raise InputError(
            f"the training data has the {what} {some_of(absent)}, but this data does not.{hint} "
            "Columns are matched by name: add or rename them, with ? for unknown values.",
            source,
        )
    return positions


def name_key(name: str) -> str:
    """What stays of a name when it is retyped: no case, and no kind of space."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(plain.replace("_", " ").split())
