"""Reading a column as labels, and telling which spellings are one label."""

import ast
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.numerals import TRUTH_VALUES, label_text, plain_number
from wekarank.data.typing.column import Column, Typed
from wekarank.support.errors import InputError, did_you_mean, shown, some_of

#: Characters that take no room: the soft hyphen, zero-width spaces and marks of direction.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_ODD_SPACE = re.compile(r"[^\S\t-\r\x1c-\x1f\x85\u2028\u2029]")
#: How pandas saves the labels that scipy's ARFF reader gives.
_BYTES = re.compile(r"""b(['"])(?:(?!\1)[ -\[\]-~]|\\[\\'tnr]|\\x[0-9a-f]{2})*+\1""")


def as_printed(label: str) -> str:
    """What the eye sees: one kind of space, one form of each accent, and nothing invisible."""
    if label.isascii():
        return label
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", one_accent(label)))


def one_accent(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def read_labels(
    column: Column,
    wanted: Sequence[str] = (),
    spell: Callable[[str], str] = str,
    key: Callable[[str], str] = as_printed,
) -> Typed:
    """Texts that have one ``key`` are one label, since nobody could tell them apart.

    Only the training data's labels, ``wanted``, can say that a text such as NA is a value.
    """
    protected = set(wanted) - {""}
    gaps = frozenset(column.gaps.codes) if column.is_declared else column.gaps.texts
    if spell is str and all(map(str.isascii, column.texts)):
        is_label = ~np.fromiter(map((gaps - protected).__contains__, column.texts), bool)
        attribute = Attribute.nominal(column.name, compress(column.texts, is_label))
        if is_label.all() and not column.is_declared:
            return attribute, column.codes
        return attribute, column.by_row(np.where(is_label, is_label.cumsum() - 1, np.nan))
    labels: dict[str, str] = {}
    places: dict[str, int] = {}
    codes = np.full(len(column.texts), np.nan)
    for at, text in enumerate(column.texts):
        label = spell(text)
        if text in protected or label not in gaps:
            same = text if text in protected else key(label)
            codes[at] = places.setdefault(same, len(places))
            first = labels.setdefault(same, label)
            if first != label and one_accent(first) != one_accent(label):
                column.tell("united labels of {} that differ only in a kind of space.")
                labels[same] = same
    return Attribute.nominal(column.name, labels.values()), column.by_row(codes)


def read_strings(column: Column) -> Typed:
    attribute, codes = read_labels(column, key=one_accent)
    return replace(attribute, kind="string"), codes


def plain_labels(column: Column, wanted: Sequence[str] = ()) -> Typed:
    """`read_labels`, but for labels that were saved as Python's bytes."""
    known = column.known if any(map(_BYTES.fullmatch, column.texts[:20])) else []
    are_bytes = known and all(map(_BYTES.fullmatch, known)) and set(wanted).isdisjoint(known)
    if column.is_declared or not are_bytes:
        return read_labels(column, wanted)
    column.tell("read the labels of {}, which are saved as Python's bytes, without their b''.")
    texts = {text: ast.literal_eval(text).decode("utf-8", "replace") for text in known}
    return read_labels(column, spell=lambda text: texts.get(text, text))


def refuse_twins(column: Column, labels: Sequence[str]) -> None:
    """Among ids and sentences, whose rows have labels of their own, twins change nothing."""
    if len(labels) > max(8, len(column.codes) / 2):
        return
    # Single letters and short codes often differ by case on purpose.
    if twins := next(
        (same for same in lookalikes(labels, loosely) if len(loosely(same[0])) > 2), None
    ):
        raise column.error(
            twins[1],
            f"{shown(column.name)} has labels that look alike: {some_of(twins)}. Spell them in "
            f"one way, or use {column.option('nominal')} to keep them apart.",
        )


def lookalikes(labels: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    """The groups of several labels that share a key."""
    alike = defaultdict(list)
    for label in labels:
        alike[key(label)].append(label)
    return [group for group in alike.values() if len(group) > 1]


def label_codes(texts: Sequence[str], labels: Sequence[str]) -> list[float]:
    """Each text's index in ``labels``, or NaN. Another spelling of one label counts as it."""
    codes = {label: float(code) for code, label in enumerate(labels)}
    for key in (_as_saved, loosely):
        if rest := [text for text in texts if text not in codes]:
            near = unique_by(key, labels)
            found = ((text, near.get(key(text))) for text in rest)
            codes |= {text: codes[label] for text, label in found if label is not None}
    return [codes.get(text, math.nan) for text in texts]


def class_code(label: object, classes: Sequence[str], setting: str) -> int:
    """The index of a class that the user named. Messages call that ``setting``."""
    (code,) = label_codes([text := label_text(label)], classes)
    if math.isnan(code):
        hint = did_you_mean(text, classes) or f" The classes are {some_of(classes)}."
        raise InputError(f"{setting} names {shown(text)}, and there is no such class.{hint}")
    return int(code)


def _as_saved(label: str) -> Hashable:
    """What stays of a label when other programs save it: 01, 1.0, true and TRUE all become 1."""
    text = as_printed(label).strip()
    # Past 15 digits, two different codes could be the same double.
    number = plain_number(re.sub(r",(?=\d\d?$)", ".", text)) if len(text) <= 15 else None
    return TRUTH_VALUES.get(text.lower(), text) if number is None else number


def loosely(label: str) -> str:
    """What stays of a label when it is typed again: no case, width, spare space or final point."""
    plain = unicodedata.normalize("NFKC", as_printed(label)).casefold().rstrip(".")
    return " ".join(plain.split())


def unique_by(key: Callable[[str], Hashable], texts: Iterable[str]) -> dict[Hashable, str | None]:
    """Each key's text, or None where several texts share the key."""
    table: dict[Hashable, str | None] = {}
    for text in texts:
        table[key(text)] = None if key(text) in table else text
    return table
