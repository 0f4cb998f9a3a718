"""Stops for a table whose last column may not be its class, or whose features cannot serve."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.columns import class_option, ignore_option, type_option, types_option
from wekarank.data.numerals import plain_number
from wekarank.data.typing.labels import as_printed, lookalikes
from wekarank.support.errors import (
    InputError,
    argument,
    either,
    note,
    place_of,
    shown,
    some_of,
    warn,
)

if TYPE_CHECKING:
    from wekarank.data.dataset import Dataset

_ENOUGH_ROWS = 20
_FEW_CLASSES = 10
_CLASS_NAMES = ("class", "target", "label", "classlabel", "class_label", "class label")
_ID_NAME = re.compile(
    r"(?:.*[ _.-])?(?i:id|index|row|key|number|(?:no|nr|num|ref)\.?)"
    r"|.*[a-z](?:I[Dd]|No|Nr|Number)|.*#|(?i:ticket|case|incident|record|serial)"
)
#: MEKA puts the number of targets in the relation's name, as in 'music: -C 6'.
_MEKA = re.compile(r":(?: -\S+(?: [^-\s]\S*)?)* -C (-?[1-9]\d*)(?!\S)|: ?-C (-?[1-9]\d*)(?!\S)")


@dataclass(frozen=True)
class Roles:
    """A table as it was read. Its columns are given by name.

    ``guessed`` have a type that neither the user nor the file states, ``spared`` have a use of
    their own, such as the groups of a split, and ``unnamed`` had no heading. ``ids``
    are those that the user called so, or None where there is no way to.
    """

    data: "Dataset"
    guessed: Collection[str] = ()
    spared: Collection[str] = ()
    unnamed: Collection[str] = ()
    ids: Collection[str] | None = None

    def check_last_as_class(self, targets: Sequence[str] = (), *, stops: bool = True) -> None:
        """For a class that nobody chose. ``targets`` are those of `meka_targets`."""
        if not (doubt := self._doubt_of_last(targets)):
            return
        cause, other = doubt
        *features, last = self.data.names
        message = (
            f"no class was chosen, and {cause}. Choose one with {class_option(other)}, or use "
            f"{class_option(last if 'last' in features else 'last')} for {shown(last)}."
        )
        if stops:
            raise InputError(message, self.data.source)
        warn(place_of(self.data.source) + message)

    def _doubt_of_last(self, targets: Sequence[str]) -> tuple[str, str | None] | None:
        """The cause, and the column that may be the class instead."""
        *features, last = self.data.attributes
        if not (others := [each for each in features if each.name not in self.spared]):
            return None
        if rivals := [name for name in targets if name != last.name]:
            return (
                f"this is multi-label data for MEKA, whose targets are {some_of(targets)}",
                rivals[0],
            )
        if last.name.lower() in _CLASS_NAMES:
            return None
        if named := [each.name for each in others if each.name.lower() in _CLASS_NAMES]:
            return f"the column named {shown(named[0])} is not the last", named[0]
        if last.name in (self.ids or ()):
            return f"{argument('id')} names the last column", others[-1].name
        headed = [each.name for each in others if each.name not in self.unnamed]
        if last.name in self.unnamed and headed:
            return "the last column has no heading", headed[-1]
        if last.name not in self.guessed:
            return None
        first, n_rows, count = others[0], self.data.n_rows, len(last.labels)
        rival = first.name if first.kind == "nominal" and 1 < len(first.labels) < n_rows else None
        if rival and count > _FEW_CLASSES and None not in map(plain_number, last.labels):
            return (
                f"the last column has {count:,} different numbers, while the first has labels",
                rival,
            )
        if n_rows >= _ENOUGH_ROWS and count > n_rows / 2:
            return f"the last column has {count:,} labels in {n_rows:,} rows", rival
        if n_rows >= _ENOUGH_ROWS and 0 < (filled := self._count_filled(last)) < n_rows / 2:
            labelled = (each for each in reversed(others) if each.kind == "nominal")
            fuller = (each.name for each in labelled if self._count_filled(each) >= n_rows / 2)
            cause = f"the last column is empty in {n_rows - filled:,} of {n_rows:,} rows"
            return cause, next(fuller, None)
        return None

    def _count_filled(self, attribute: Attribute) -> int:
        return int(np.isfinite(self.data.column(self.data.names.index(attribute.name))).sum())

    def check_features(self, *, stops: bool = True) -> None:
        """Of ids, and of labels such as names, in a table that has a class."""
        data = self.data
        features = [at for at in data.feature_indices if data.names[at] not in self.spared]
        guessed = [at for at in features if data.names[at] in self.guessed]
        own = [data.names[at] for at in guessed if self._has_own_labels(at)]
        ids = {data.names[at]: data.attributes[at].kind for at in guessed if self._is_id(at)}
        if stops and own and len(own) == len(features):
            as_text, as_labels = type_option(own[0], "string"), type_option(own[0], "nominal")
            raise InputError(
                f"nearly every row has its own label in {some_of(own)}. There is no other feature "
                f"to learn from. For text, use {as_text}; for labels, {as_labels}.",
                data.source,
            )
        if stops and ids:
            carry = "" if self.ids is None else f" or {ignore_option(*ids, flag='--id')}"
            raise InputError(
                f"every row has its own value of {some_of(list(ids))}, and an id can give the "
                f"class away. {either('Read the file with ', 'Use ')}{ignore_option(*ids)}{carry} "
                f"to leave it out, or {types_option(ids)} to learn from it.",
                data.source,
            )
        place = place_of(data.source)
        if ids:
            note(
                f"{place}every row has its own value of {some_of(list(ids))}, as of an id "
                f"(to leave it out, use {ignore_option(*ids)})."
            )
        if own := [name for name in own if name not in ids]:
            as_text = f"(for text, use {type_option(own[0], 'string')})"
            note(f"{place}nearly every row has its own value of {some_of(own)} {as_text}.")

    def _has_own_labels(self, at: int) -> bool:
        attribute = self.data.attributes[at]
        count = len(attribute.labels) if attribute.kind == "nominal" else 0
        return count >= _ENOUGH_ROWS and count >= 0.9 * int(np.isfinite(self.data.column(at)).sum())

    def _is_id(self, at: int) -> bool:
        """Each row has its own label, or its own whole number under a name such as ``id``."""
        attribute, n_rows = self.data.attributes[at], self.data.n_rows
        if n_rows < _ENOUGH_ROWS:
            return False
        if attribute.kind == "nominal":
            return len(attribute.labels) == n_rows
        if attribute.kind != "numeric" or not _ID_NAME.fullmatch(attribute.name[-100:]):
            return False
        column = self.data.column(at)
        return bool((np.floor(column) == column).all()) and len(np.unique(column)) == n_rows


def refuse_identifiers(data: "Dataset", kept: Iterable[int]) -> None:
    """A reduction that goes by the class takes a label for each row for a perfect feature."""
    for at in kept:
        is_nominal = data.attributes[at].has_labels
        if is_nominal and len(np.unique(data.column(at))) > max(10, 0.9 * data.n_rows):
            name = data.names[at]
            way_out = either("Drop that column", f"Leave it out with {ignore_option(name)}")
            raise InputError(
                f"{shown(name)} would be kept for having another label in nearly every row, which "
                f"says nothing of new rows. {way_out}.",
                data.source,
            )


def meka_targets(relation: str, names: Sequence[str]) -> Sequence[str]:
    """Those of a file's columns that its relation declares as targets, if there are several."""
    found = _MEKA.search(relation[:1000])
    count = int(found[1] or found[2]) if found else 0
    return names[:count] if count > 1 else names[count:] if count < -1 else ()


def note_lookalikes(declared: Iterable[Attribute], source: str | None) -> None:
    for attribute in declared:
        if attribute.kind != "nominal" or all(map(str.isascii, attribute.labels)):
            continue
        if groups := lookalikes(attribute.labels, as_printed):
            twins = ", ".join(ascii(label[:60]) for label in groups[0][:3])
            note(
                f"{place_of(source)}{shown(attribute.name)} declares labels that differ only in a "
                f"kind of space, accent or invisible character: {twins}."
            )
