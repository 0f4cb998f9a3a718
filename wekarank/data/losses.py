"""What a file of each format cannot hold of a Dataset, as sentences."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.csv_dates import date_readings
from wekarank.data.csv_numbers import is_number
from wekarank.data.csv_settings import CsvSettings
from wekarank.data.dataset import Dataset
from wekarank.data.numerals import are_whole
from wekarank.data.wording import shown
from wekarank.support.arrays import Floats
from wekarank.support.errors import some_of


def arff_losses(data: Dataset) -> list[str]:
    if data.class_index in (None, data.n_attributes - 1):
        return []
    name = shown(data.class_attribute.name)
    return [f"the file does not say that {name} is the class. Read it with -c {name}."]


def csv_losses(data: Dataset) -> list[str]:
    losses = arff_losses(data)
    if (data.weights != 1).any():
        losses.append("CSV has no row weights, so they are left out.")
    if data.is_sparse:
        losses.append("CSV has no sparse rows, so every zero is written out.")
    values = data.values.tocsc() if data.is_sparse else data.values
    names_by_loss = defaultdict(list)
    for index, attribute in enumerate(data.attributes):
        if attribute.kind != "numeric" or index == data.class_index:
            column = values[:, [index]].toarray()[:, 0] if data.is_sparse else values[:, index]
            for loss in _column_losses(attribute, column, index == data.class_index):
                names_by_loss[loss].append(attribute.name)
        if not _survives(attribute.name):
            names_by_loss["the name of {} will not read back as it is."].append(attribute.name)
    return losses + [loss.format(some_of(names)) for loss, names in names_by_loss.items()]


def _column_losses(attribute: Attribute, column: Floats, is_class: bool) -> Iterator[str]:
    known = column[~np.isnan(column)]
    if attribute.kind == "numeric" and are_whole(known):
        yield "CSV has no types, so the class {} will read back as labels, unless set with --type."
    if attribute.kind == "date" and (is_class or not len(known)):
        yield "CSV has no types, so {} will not read back as dates, unless set with --type."
    if not attribute.has_labels:
        return
    used = [attribute.labels[int(code)] for code in dict.fromkeys(known.tolist())]
    if attribute.kind == "string":
        yield "CSV has no types, so {} will not read back as strings, unless set with --type."
    elif len(used) < len(attribute.labels):
        yield "CSV declares no labels, so those that no row has are lost in {}."
    elif tuple(used) != attribute.labels:
        yield "CSV declares no labels, so their order is lost in {}. It can decide ties."
    if attribute.kind == "nominal" and _pass_for_values(used, is_class):
        yield "CSV has no types, so {} may read back as numbers or dates, unless set with --type."
    if any(map(CsvSettings().is_missing, used)):
        yield "some labels of {} will read back as missing values, unless --missing says otherwise."
    if not all(map(_survives, filter(None, used))):
        yield "some labels of {} will read back changed: they have outer spaces or control codes."


def _pass_for_values(labels: list[str], is_class: bool) -> bool:
    known = [label for label in labels if not CsvSettings().is_missing_number(label)]
    if is_class:
        return all(map(is_number, known)) and not all(
            label.lstrip("+-").isdecimal() for label in known
        )
    numbers = sum(map(is_number, known))
    return not labels or numbers > 0.8 * len(known) or bool(date_readings(known))


def _survives(text: str) -> bool:
    return bool(text) and text == text.strip() and "\r" not in text and "\0" not in text
