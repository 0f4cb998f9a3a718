"""Matching and joining tables by the names of their attributes and labels.

A column of new rows also takes the kind, the unit and the time zone that it had in training.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from wekarank.data.attribute import SHORT_TIME, TIME, Attribute, distinct_texts
from wekarank.data.columns import type_option
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import assemble, by_column, column_of, sealed, stack
from wekarank.data.numerals import TRUTH_VALUES
from wekarank.data.typing.column import Typed
from wekarank.data.typing.guessing import without_fraction
from wekarank.data.typing.labels import label_codes, loosely, unique_by
from wekarank.data.typing.step import retyped
from wekarank.support.arrays import Floats
from wekarank.support.errors import (
    InputError,
    counted,
    did_you_mean,
    either,
    note,
    place_of,
    shown,
    some_of,
    warn,
)

#: Fewer rows with an unknown label say nothing about their column.
_ENOUGH_UNKNOWN = 5
_FEW_LABELS = 20

#: A spreadsheet holds 5% as 0.05, and noon as 0.5.
HELD_AS_FRACTIONS = ("%", TIME, SHORT_TIME)

_UNITS = {
    None: "bare numbers",
    "%": "text such as '5%'",
    TIME: "times such as '0:08:11'",
    SHORT_TIME: "times such as '8:11', read as hours and minutes",
}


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
        If an attribute is absent, its values do not fit the header's type, or most of its
        labels are unknown.
    """
    if data.attributes is header.attributes:
        return data.with_class_index(header.class_index)
    matcher = Matcher(header, new_classes=new_classes)
    matched = matcher.match(data)
    matcher.report()
    return matched


class Matcher:
    """`match` for a table that comes in pieces. What is doubtful adds up until `report`.

    The user has stated the types of those ``vouched``, whose values are then taken on trust. One
    that ``joins`` adds every label and string to the header's, used or not, and doubts none.
    """

    def __init__(
        self,
        header: Dataset,
        *,
        new_classes: bool = False,
        joins: bool = False,
        vouched: Collection[str] = (),
    ) -> None:
        self._header, self._attributes, self._vouched = header, list(header.attributes), vouched
        self._joins, classes = joins, [header.class_index] if new_classes else []
        #: The attributes that take on new labels.
        self._open: Collection[int | None] = range(header.n_attributes) if joins else classes
        self._untold: dict[int, Counter[str]] = defaultdict(Counter)
        self._n_unknown, self._n_missing = Counter[int](), Counter[int]()
        self._notes: dict[str, None] = {}
        self._n_rows = 0
        self._source: str | None = None

    def match(self, data: Dataset) -> Dataset:
        header, self._source = self._header, data.source
        self._n_rows += data.n_rows
        if data.attributes is header.attributes:
            return data.with_class_index(header.class_index)
        positions = find_attributes(data.names, header, data.source)
        columns = by_column(data.values)
        attributes, recoded = list(self._attributes), dict[int, Floats]()
        for index, position in enumerate(positions):
            if position is None:
                recoded[index] = np.full(data.n_rows, np.nan)
            elif not _is_as_trained(found := data.attributes[position], header.attributes[index]):
                column = column_of(columns, position)
                attributes[index], values = self._recoded(index, found, column)
                if values is not column:
                    recoded[index] = values
        values = data.values
        if recoded or positions != list(range(data.n_attributes)):
            values = assemble(columns, [position or 0 for position in positions], recoded)
        return data._derived(
            values=values, attributes=tuple(attributes), class_index=header.class_index
        )

    def _recoded(self, index: int, found: Attribute, values: Floats) -> Typed:
        wanted = self._attributes[index]
        if found.kind != wanted.kind == "numeric" and index in self._empty:
            self._notes[f"{shown(wanted.name)} was empty in training, so it is not used."] = None
            return wanted, np.full(len(values), np.nan)
        is_vouched = wanted.name in self._vouched
        found, values = _as_trained(found, values, wanted, self._source, is_vouched=is_vouched)
        if wanted.kind == "string" and index not in self._open:
            return replace(wanted, labels=found.labels), values
        return self._relabelled(index, found, values) if wanted.has_labels else (wanted, values)

    def _relabelled(self, index: int, found: Attribute, values: Floats) -> Typed:
        wanted = self._attributes[index]
        texts, places = distinct_texts(values, found)
        if index in self._open or wanted.is_open:
            offered = found.labels if self._joins else texts
            wanted = self._attributes[index] = _widened(wanted, offered)
        codes = label_codes(texts, wanted.labels)
        n_trained = len(self._header.attributes[index].labels)
        # Classes that follow the training data's own have been declared, or matched before.
        is_declared = index in self._open and found.labels[:n_trained] == wanted.labels[:n_trained]
        # Among the many labels of an open attribute, new ones are no sign of a slip.
        takes_any = wanted.is_open and (found.is_open or n_trained > _FEW_LABELS)
        n_missing, *counts = np.bincount(places + 1, minlength=1).tolist()
        self._n_missing[index] += n_missing
        for text, code, count in zip(texts, codes, counts, strict=True):
            if not (code < n_trained or takes_any):
                self._untold[index][text[:60]] += count
                self._n_unknown[index] += 0 if is_declared else count
            elif (label := wanted.labels[int(code)]) != text and _is_retyped(text, label):
                taken = f"in {shown(wanted.name)}, {shown(text)} is taken for {shown(label)}."
                self._notes[taken] = None
        return wanted, np.array([*codes, np.nan])[places]

    @cached_property
    def _empty(self) -> set[int]:
        return empty_attributes(self._header)

    def report(self, *, is_scored: bool = True) -> None:
        """Tell of the rows since the last report. Unless they are scored, any class will do."""
        place, notes = place_of(self._source), self._notes
        untold = {} if self._joins else self._untold
        self._notes, self._untold = {}, defaultdict(Counter)
        for index, unknown in untold.items():
            if index != self._header.class_index or (is_scored and self._open):
                self._refuse_if_mostly_unknown(index, list(unknown))
        for text in list(notes)[:10]:
            note(place + text)
        for index, unknown in untold.items():
            trained, rows = self._header.attributes[index], counted(unknown.total(), "row")
            labels = some_of(list(unknown))
            hint = did_you_mean(next(iter(unknown)), trained.labels[:1000])
            if index in self._open:
                warn(
                    f"{place}no list can hold the class of {rows}, since the training data does "
                    f"not have {labels}. Each counts as a miss.{hint}",
                    topic=(place, trained.name),
                )
            else:
                fate = "goes to the learner as it is" if trained.is_open else "counts as missing"
                warn(
                    f"{place}{shown(trained.name)} {fate} in {rows} whose label the training data "
                    f"does not have: {labels}.{hint}",
                    topic=(place, trained.name),
                )

    def _refuse_if_mostly_unknown(self, index: int, labels: Sequence[str]) -> None:
        trained, n_trained_rows = self._header.attributes[index], self._header.n_rows
        n_unknown, n_known = self._n_unknown[index], self._n_rows - self._n_missing[index]
        # Where nearly every training row had its own label, new ones are to be expected.
        is_id = len(trained.labels) > (max(10, n_trained_rows / 2) if n_trained_rows else 100)
        if n_unknown < _ENOUGH_UNKNOWN or 2 * n_unknown <= n_known:
            return
        if not is_id and trained.name not in self._vouched:
            way_out = either(
                "declare them in the training data, as categories of a frame do",
                f"use {type_option(trained.name, 'nominal')} to go on",
            )
            raise InputError(
                f"in {shown(trained.name)}, {n_unknown:,} of {counted(n_known, 'row')} have a "
                f"label that the training data does not, such as {some_of(labels, 3)}. It has "
                f"{some_of(trained.labels, 3)}. Check the column, and both files' encodings. If "
                f"the labels are right, {way_out}.",
                self._source,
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


def join(tables: Sequence[Dataset], vouched: Collection[str] = ()) -> Dataset:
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
        data = renamed(data.select(position or 0 for position in positions), joined.names)
        so_far, empty = list(joined.attributes), empty_attributes(joined)
        for index, found in enumerate(data.attributes):
            wanted = so_far[index]
            wanted = replace(found, weight=wanted.weight) if index in empty else wanted
            codes = tuple(sorted({*wanted.missing, *found.missing}))
            so_far[index] = wanted if codes == wanted.missing else replace(wanted, missing=codes)
        joiner = Matcher(joined._derived(attributes=so_far), joins=True, vouched=vouched)
        more = joiner.match(data)
        joiner.report()
        values = more.values if joined.is_sparse else more.dense()
        joined = replace(
            joined,
            values=sealed(stack([joined.values, values], joined.n_attributes, 1)),
            attributes=more.attributes,
            weights=np.concatenate([joined.weights, data.weights]),
        )
    return joined


def renamed(data: Dataset, names: Sequence[str]) -> Dataset:
    """``data`` under the names of the attributes that its columns have been found to be."""
    if tuple(names) == data.names:
        return data
    pairs = zip(data.attributes, names, strict=True)
    attributes = [each if each.name == name else replace(each, name=name) for each, name in pairs]
    return data._derived(attributes=attributes)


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


def _is_retyped(text: str, label: str) -> bool:
    return loosely(text) == loosely(label) and text.lower() not in TRUTH_VALUES


def _widened(wanted: Attribute, texts: Sequence[str]) -> Attribute:
    """``wanted``, with the texts that it lacks after its own labels."""
    if wanted.kind == "nominal":
        given, codes = set(texts), label_codes(texts, wanted.labels)

        def is_new(text: str, code: float) -> bool:
            if math.isnan(code):
                return True
            # Short codes that stand side by side in one table differ by case on purpose.
            label = wanted.labels[int(code)]
            return len(text) < 3 and label in given and _is_retyped(text, label)

        texts = [text for text, code in zip(texts, codes, strict=True) if is_new(text, code)]
        if all(label.removeprefix("-").isdecimal() for label in wanted.labels):
            texts = list(map(without_fraction, texts))
    return replace(wanted, labels=tuple(dict.fromkeys([*wanted.labels, *texts])))


def find_attributes(names: Sequence[str], header: Dataset, source: str | None) -> list[int | None]:
    """Where each of the header's attributes is among ``names``. Only the class may be absent."""
    exact = {name: position for position, name in enumerate(names)}
    positions = [exact.get(name) for name in header.names]
    if None in positions:
        taken = set(header.names)
        spare = unique_by(name_key, (name for name in names if name not in taken))
        for index, name in enumerate(header.names):
            if positions[index] is None and (near := spare.pop(name_key(name), None)) is not None:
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


def feature_names(header: Dataset) -> list[str]:
    return [header.names[index] for index in header.feature_indices]


def names_by_order(width: int, header: Dataset, source: str | None) -> list[str] | None:
    """The names of columns that have none, if there are as many as in training, class or not."""
    names = list(header.names) if width == header.n_attributes else feature_names(header)
    if len(names) != width:
        return None
    place = place_of(source)
    note(f"{place}there is no row of names, so columns are taken in the training data's order.")
    return names


def name_key(name: str) -> str:
    """What stays of a name when it is retyped: no case, and no kind of space."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(plain.replace("_", " ").split())


def _is_as_trained(found: Attribute, wanted: Attribute) -> bool:
    """Whether the values can be taken as they are, down to the codes of the labels."""
    if (found.kind, found.labels, found.unit) != (wanted.kind, wanted.labels, wanted.unit):
        return False
    return not wanted.missing and (found.kind != "date" or _zone(found) == _zone(wanted))


def _as_trained(
    found: Attribute, values: Floats, wanted: Attribute, source: str | None, *, is_vouched: bool
) -> Typed:
    """Labels keep their own codes. A column ``is_vouched`` if the user has stated its type."""
    if found.kind != wanted.kind or wanted.missing:
        found, values = retyped(found, values, wanted, source)
    if np.isnan(values).all():
        return found, values
    if found.kind == "numeric" and not is_vouched:
        _check_unit(found, values, wanted, source)
    if found.kind != "date" or "UTC" in (zones := (_zone(found), _zone(wanted))):
        return found, values
    if zones[1] and not zones[0]:
        return found, _in_zone(values, wanted, source)
    if zones[0] and not (zones[1] or is_vouched):
        flag = type_option(wanted.name, "date")
        raise InputError(
            f"the dates of {shown(wanted.name)} are in the time zone {found.zone}, but those of "
            "the training data had none. If those were clock times, remove the zone. If they "
            f"were in UTC, {either('convert these to UTC', f'use {flag}')}.",
            source,
        )
    return found, values


def _check_unit(found: Attribute, values: Floats, wanted: Attribute, source: str | None) -> None:
    here, there, largest = found.unit, wanted.unit, np.nanmax(np.abs(values))
    # Larger numbers from memory are in the Dataset's own scale.
    may_be_fractions = largest > 0 and (source is not None or largest <= 1)
    if here is None:
        differ = there in HELD_AS_FRACTIONS and may_be_fractions
    else:
        differ = here != there and (there is not None or here == "%")
    if differ:
        now, then = (_UNITS.get(unit, f"numbers with {unit}") for unit in (here, there))
        flag = type_option(wanted.name, "numeric")
        in_python = f" To take them as they stand, use read_matching with {flag}." if source else ""
        way_out = either(in_python, f" To take them as they stand, use {flag}.")
        raise InputError(
            f"{shown(wanted.name)} has {now}, but the training data had {then}, so the scale may "
            f"differ. Write them as there.{way_out}",
            source,
        )


def _zone(attribute: Attribute) -> str | None:
    has_own = re.search("[zZX]", attribute.date_format or "")
    return attribute.zone or ("UTC" if has_own else None)


def _in_zone(values: Floats, wanted: Attribute, source: str | None) -> Floats:
    """Clock times without a zone, which were counted as UTC, as instants in the training data's."""
    import pandas as pd

    clock = pd.DatetimeIndex(np.rint(np.nan_to_num(values)).astype("datetime64[ms]"))
    start = f"the dates of {shown(wanted.name)} have no time zone"
    instants = None
    # The error's class depends on the library of zones. pandas takes the first of several offsets.
    with suppress(Exception):
        if " and " not in str(wanted.zone):
            instants = clock.tz_localize(wanted.zone).as_unit("ms").asi8
    if instants is None:
        raise InputError(
            f"{start}, and that of the training data, {wanted.zone}, does not settle each. "
            "Give them their offsets, as in 2024-03-01 08:00+01:00.",
            source,
        )
    note(f"{place_of(source)}{start}, so they are read in the training data's, {wanted.zone}.")
    return np.where(np.isnan(values), np.nan, instants)
