"""Warnings about tables that were read correctly, but may not be what the user means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.columns import class_option, type_option
from wekarank.data.matrices import column_of
from wekarank.data.numerals import plain_number
from wekarank.data.retyping import as_printed, place_of
from wekarank.support.arrays import Matrix
from wekarank.support.errors import argument, note, shown, some_of, warn

#: A column with more different numbers than this is a measurement, not a set of codes.
FEW_CODES = 8

_ENOUGH_ROWS = 20
_FEW_CLASSES = 10
_CLASS_NAMES = ("class", "target", "label", "classlabel", "class_label", "class label")
_ID_NAME = re.compile(r"(?:.*[ _.])?(?i:id|index|row|no\.?|nr\.?)|.*[a-z]I[Dd]|#")
_DATE_NAME = re.compile(
    r"(?<![A-Za-z])(?i:date|day|time|when|datum|fecha|data)|[a-z](?:Date|Day|Time)|[ _](?:at|on)$"
)
#: The days since 1900 with which those years begin.
_DAY_1950, _DAY_2100 = 18_264, 73_051
#: MEKA puts the number of targets in the relation's name, as in 'music: -C 6'.
_MEKA = re.compile(r":(?: -\S+(?: [^-\s]\S*)?)* -C (-?[1-9]\d*)(?!\S)|: ?-C (-?[1-9]\d*)(?!\S)")


def doubt_class_by_name(attributes: Sequence[Attribute], source: str | None) -> bool:
    """Warn if the last attribute is the class by default, while another is named as one."""
    named = [entry.name for entry in attributes if entry.name.lower() in _CLASS_NAMES]
    if not named or named[-1] == attributes[-1].name:
        return False
    warn(
        f"{place_of(source)}the class is the last attribute, {shown(attributes[-1].name)}, "
        f"although another is named {shown(named[0])}. For that one, use {class_option(named[0])}."
    )
    return True


def doubt_last_as_class(
    attributes: Sequence[Attribute], n_rows: int, source: str | None, *, types_are_guessed: bool
) -> None:
    """The class is the last attribute only because nobody said otherwise."""
    if doubt_class_by_name(attributes, source):
        return
    first, target = attributes[0], attributes[-1]
    start = f"{place_of(source)}the class is the last attribute, {shown(target.name)}, which"
    was_numbers = types_are_guessed and _are_numbers(target, _FEW_CLASSES)
    could_be_class = first.kind == "nominal" and 1 < len(first.labels) < max(3, n_rows)
    if (target.kind == "numeric" or was_numbers) and could_be_class:
        warn(
            f"{start} holds numbers, while the first, {shown(first.name)}, is nominal. "
            f"If that is the class, use {class_option('first')}."
        )
    elif n_rows >= _ENOUGH_ROWS and len(target.labels) > n_rows / 2 and types_are_guessed:
        warn(
            f"{start} has {len(target.labels):,} labels in {n_rows:,} rows. "
            f"If it is not the class, choose another with {class_option()}."
        )


def doubt_several_targets(relation: str, source: str | None) -> None:
    found = _MEKA.search(relation[:1000])
    if found and abs(count := int(found[1] or found[2])) > 1:
        warn(
            f"{place_of(source)}this is multi-label data for MEKA, whose "
            f"{'first' if count > 0 else 'last'} {abs(count)} attributes are all targets. Choose "
            f"one with {class_option()}, and drop the rest with {argument('ignore')}."
        )


def doubt_ids(
    values: Matrix, attributes: Sequence[Attribute], among: Iterable[int], source: str | None
) -> None:
    """A learner can tell the class from a row's number whenever the file is sorted."""

    def looks_like_id(index: int) -> bool:
        attribute = attributes[index]
        if attribute.kind == "nominal":
            return len(attribute.labels) == n_rows and not is_free_text(attribute.labels)
        if attribute.kind != "numeric" or not _ID_NAME.fullmatch(attribute.name[-100:]):
            return False
        column = column_of(values, index)
        return bool((np.floor(column) == column).all()) and len(np.unique(column)) == n_rows

    n_rows: int = values.shape[0]
    if n_rows >= _ENOUGH_ROWS and (ids := list(filter(looks_like_id, among))):
        warn(
            f"{place_of(source)}every row has its own value of "
            f"{some_of([attributes[index].name for index in ids])}. "
            f"If that is an id, leave it out with {argument('ignore')}."
        )


def doubt_day_numbers(
    values: Matrix, attributes: Sequence[Attribute], among: Iterable[int], source: str | None
) -> None:
    """A spreadsheet saves a date that has lost its format as a count of days."""

    def looks_like_days(index: int) -> bool:
        attribute = attributes[index]
        if attribute.kind != "numeric" or not _DATE_NAME.search(attribute.name[:100]):
            return False
        column = column_of(values, index)
        return bool(np.fmin.reduce(column) >= _DAY_1950 and np.fmax.reduce(column) < _DAY_2100)

    if names := [attributes[index].name for index in filter(looks_like_days, among)]:
        note(
            f"{place_of(source)}read {some_of(names)} as numbers, which look like a spreadsheet's "
            "count of days. For dates, give the cells a date format and save the file again."
        )


def is_free_text(labels: Sequence[str]) -> bool:
    """Whether these are sentences: four words or more, on average."""
    some = labels[:200]
    return len(some) > 1 and sum(len(label.split(None, 20)) for label in some) >= 4 * len(some)


def doubt_numbers_as_text(attributes: Iterable[Attribute], source: str | None = None) -> None:
    if names := [entry.name for entry in attributes if _are_numbers(entry, FEW_CODES)]:
        warn(
            f"{place_of(source)}the text in {some_of(names)} looks like numbers, but is taken as "
            f"labels. Convert it with pandas.to_numeric, or use {type_option(names[0], 'numeric')}"
            f"{'' if source else ' in Dataset.from_frame'}. A category stays labels without this "
            "warning."
        )


def doubt_lookalikes(attributes: Iterable[Attribute], source: str | None) -> None:
    for attribute in attributes:
        if attribute.kind != "nominal" or all(map(str.isascii, attribute.labels)):
            continue
        alike = defaultdict(list)
        for label in attribute.labels:
            alike[as_printed(label)].append(label[:60])
        if twins := next((group for group in alike.values() if len(group) > 1), None):
            warn(
                f"{place_of(source)}{shown(attribute.name)} has labels that differ only in a kind "
                f"of space, accent or invisible character: {', '.join(map(ascii, twins[:3]))}. "
                "They count as different, so retype them if they are not."
            )


def _are_numbers(attribute: Attribute, more_than: int) -> bool:
    known = (label for label in attribute.labels if label not in ("", "?", "NA", "nan"))
    return len(attribute.labels) > more_than and all(
        plain_number(label.strip()) is not None for label in known
    )
