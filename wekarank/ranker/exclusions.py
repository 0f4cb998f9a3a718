"""The classes that a user rules out, from any of the ways of naming them to one table."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from wekarank.data.typing.labels import class_code, label_codes
from wekarank.metrics.scoring import is_missing
from wekarank.support.arrays import Bools
from wekarank.support.errors import InputError, counted
from wekarank.support.frames import as_pandas, is_pandas

_NOTHING = ("", "?")


def exclusion_table(exclude: Any, classes: Sequence[str], n_rows: int) -> Bools | None:
    """Rows × classes, from labels for all rows, or from a collection of them for each row."""
    if exclude is None:
        return None
    exclude = as_pandas(exclude)
    given = exclude.to_numpy() if is_pandas(exclude) else exclude
    entries = list(given) if _is_collection(given) else [given]
    if is_pandas(exclude) or any(map(_is_collection, entries)):
        if len(entries) != n_rows:
            raise InputError(
                f"exclude has {counted(len(entries), 'set')} of classes, and there are "
                f"{counted(n_rows, 'row')}. Give one for each row, or one flat list for all."
            )
        return marks_by_row(entries, classes, "exclude")
    may_be_picks = isinstance(exclude, np.ndarray) or len(set(entries)) < len(entries)
    if may_be_picks and len(entries) == n_rows > 1:
        raise InputError(
            "exclude has as many labels as there are rows. For one each, give "
            "[[label] for label in labels]; for all of them in every row, give set(labels)."
        )
    return np.tile(marks_of(entries, classes, "exclude"), (n_rows, 1))


def classes_named(given: Any, classes: Sequence[str], setting: str) -> list[str]:
    """From one label, several or None."""
    marks = marks_of(given if _is_collection(given) else [given], classes, setting)
    return [classes[at] for at in np.flatnonzero(marks).tolist()]


def marks_of(labels: Iterable[Any], classes: Sequence[str], setting: str) -> Bools:
    """A mark for each class that is among ``labels``. Messages call those ``setting``."""
    marks = np.zeros(len(classes), dtype=bool)
    marks[[class_code(label, classes, setting) for label in labels if not is_missing(label)]] = True
    if marks.all():
        raise InputError(f"{setting} rules out every class. Leave at least one in.")
    return marks


def marks_by_row(
    cells: Sequence[Any],
    classes: Sequence[str],
    setting: str,
    always: Sequence[Any] = (),
    first_row: int = 1,
) -> Bools:
    """Rows × classes. A cell is a collection of labels, or text that lists them."""
    table = np.empty((len(cells), len(classes)), dtype=bool)
    seen: dict[Any, Bools] = {}
    for at, cell in enumerate(cells):
        key = tuple(cell) if _is_collection(cell) else cell
        try:
            is_new = key not in seen
        except TypeError:
            raise InputError(
                f"in row {first_row + at}, {setting} has a list or a dict in place of a class. "
                "Give a flat list of classes."
            ) from None
        if is_new:
            labels = key if isinstance(key, tuple) else _listed_in(key, classes)
            seen[key] = marks_of([*always, *labels], classes, f"in row {first_row + at}, {setting}")
        table[at] = seen[key]
    return table


def _listed_in(cell: Any, classes: Sequence[str]) -> Iterable[Any]:
    """A label may itself hold a separator, so text is split no further than is needed."""
    if not isinstance(cell, str) or cell in classes:
        return [cell]
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(cell), list):
            return listed
    return _split(cell, classes, [r"[;|]", ",", r"\s+"])


def _split(text: str, classes: Sequence[str], separators: Sequence[str]) -> Iterator[str]:
    text = text.strip()
    if _code(text, classes) is not None:
        yield text
    elif separators:
        for part in re.split(separators[0], text):
            yield from _split(part, classes, separators[1:])
    elif text not in _NOTHING:
        yield text


def _code(text: str, classes: Sequence[str]) -> int | None:
    code = label_codes([text], classes)[0]
    return None if np.isnan(code) else int(code)


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)
