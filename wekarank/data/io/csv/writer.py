"""A Dataset as CSV, and what that cannot hold of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io import value_text
from wekarank.data.io.csv.output import cell_text
from wekarank.data.matrices import by_column, column_of
from wekarank.data.numerals import are_whole
from wekarank.data.typing.column import Gaps
from wekarank.data.typing.dates import date_readings
from wekarank.data.typing.numbers import are_times, is_number
from wekarank.data.words import is_free_text
from wekarank.support.arrays import Floats
from wekarank.support.errors import argument, some_of

#: Whoever reads a CSV file has to guess its dates' pattern, and these leave no doubt.
_DATE_FORMATS = ("yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd HH:mm:ss.SSS")


def write(data: Dataset, stream: IO[bytes], *, separator: str) -> Sequence[str]:
    data = value_text.with_fitting_patterns(data, _DATE_FORMATS)
    value_text.write_lines(_lines(data, separator), stream)
    return value_text.class_and_weight_losses(data, "CSV") + _losses(data)


def _lines(data: Dataset, separator: str) -> Iterator[str]:
    yield separator.join(map(cell_text, data.names)) + "\n"
    spell = value_text.spellers(data.attributes, cell_text, missing="")
    for cells in value_text.dense_rows(data, spell):
        # A row of empty cells would be taken for a blank line.
        yield separator.join(cells if any(cells) else "?" * len(cells)) + "\n"


def _losses(data: Dataset) -> list[str]:
    values = by_column(data.values)
    names_by_loss = defaultdict(list)
    for index, attribute in enumerate(data.attributes):
        if attribute.kind != "numeric" or index == data.class_index:
            column = column_of(values, index)
            for loss in _column_losses(attribute, column, index == data.class_index):
                names_by_loss[loss].append(attribute.name)
        if not _survives(attribute.name):
            names_by_loss["the name of {} will not read back as it is."].append(attribute.name)
    return [loss.format(some_of(names)) for loss, names in names_by_loss.items()]


def _column_losses(attribute: Attribute, column: Floats, is_class: bool) -> Iterator[str]:
    known = column[~np.isnan(column)]
    untyped = f"CSV has no types, so %s, unless set with {argument('types')}."
    if attribute.kind == "numeric" and are_whole(known):
        yield untyped % "the class {} will read back as labels"
    if attribute.kind == "date" and (is_class or not len(known)):
        yield untyped % "{} will not read back as dates"
    if not attribute.has_labels:
        return
    used = [attribute.labels[int(code)] for code in dict.fromkeys(known.tolist())]
    is_text = not is_class and is_free_text(attribute.labels, column, Gaps().texts)
    if is_text != (attribute.kind == "string"):
        yield untyped % f"{{}} will {'' if is_text else 'not '}read back as strings"
    if attribute.kind == "nominal" and _pass_for_values(used, is_class):
        yield untyped % "{} may read back as numbers or dates"
    if not Gaps().texts.isdisjoint(used):
        setting = argument("missing")
        yield f"some labels of {{}} will read back as missing, unless {setting} says otherwise."
    if not all(map(_survives, filter(None, used))):
        yield "some labels of {} will read back changed: they have outer spaces or control codes."


def _pass_for_values(labels: list[str], is_class: bool) -> bool:
    known = Gaps().known(labels)
    if is_class:
        return all(map(is_number, known)) and not all(
            label.lstrip("+-").isdecimal() for label in known
        )
    numbers = sum(map(is_number, known))
    return (
        not labels or numbers > 0.8 * len(known) or are_times(known) or bool(date_readings(known))
    )


def _survives(text: str) -> bool:
    return bool(text) and text == text.strip() and "\r" not in text and "\0" not in text
