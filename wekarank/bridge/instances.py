"""From a Dataset to Weka's rows. Numbers cross as doubles, never as text, so nothing is rounded."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.bridge.calls import java_call
from wekarank.bridge.fast_parts import part_class
from wekarank.bridge.jvm import java_class
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Ints, slices
from wekarank.support.run import check_cancelled

ROWS_PER_CALL = 2048


@dataclass(frozen=True)
class JavaRows:
    """A Dataset's rows in the JVM, from which any number of subsets can be drawn."""

    data: Dataset
    instances: Any
    hides_class: bool = False

    def subset(self, rows: Ints | None = None) -> Any:
        """New ``weka.core.Instances`` with these rows in this order, or with all."""
        chosen = np.arange(self.data.n_rows) if rows is None else rows
        return part_class("Rows").subset(self.instances, java_ints(chosen))

    def rebuilt(self, rows: Ints) -> Any:
        """As `subset`, but made anew from the Dataset, so that it shares nothing with another."""
        return _instances(self.data.take(rows), _header, self.hides_class)

    @functools.cached_property
    def for_parts(self) -> Any:
        """The ``Table`` in which all the models of these rows share their sorted columns."""
        return part_class("Table")(self.instances)


def load_table(data: Dataset, *, hide_class: bool = False) -> JavaRows:
    """With ``hide_class``, every row's class is missing, as Weka's own evaluation has it."""
    # Ranking one row takes less time than declaring its attributes. Strings differ each time.
    is_reusable = hide_class and all(each.kind != "string" for each in data.attributes)
    with java_call():
        instances = _instances(data, _kept_header if is_reusable else _header, hide_class)
    return JavaRows(data, instances, hide_class)


def java_ints(numbers: Ints) -> Any:
    import jpype

    return jpype.JArray.of(np.array(numbers, dtype=np.int32))


def _instances(data: Dataset, declare: Callable[..., Any], hide_class: bool) -> Any:
    import jpype

    header = declare(data.attributes, data.class_index, data.relation)
    instances = java_class("weka.core.Instances")(header, data.n_rows)
    hidden = data.class_index if hide_class and data.class_index is not None else -1
    for block in slices(data.n_rows, ROWS_PER_CALL):
        check_cancelled()
        values, weights = data.values[block], jpype.JArray.of(np.array(data.weights[block]))
        if data.is_sparse:
            places = java_ints(values.indptr), java_ints(values.indices)
            numbers = jpype.JArray.of(np.array(values.data))
            part_class("Rows").addSparse(instances, *places, numbers, weights, hidden)
        else:
            values = np.array(values, order="C")
            if hidden >= 0:
                values[:, hidden] = np.nan
            part_class("Rows").addDense(instances, jpype.JArray.of(values), weights)
    return instances


def _header(attributes: tuple[Attribute, ...], class_index: int | None, relation: str) -> Any:
    # A relation that is named after its file may hold bytes that are no text.
    name = relation.encode(errors="replace").decode()
    header = java_class("weka.core.Instances")(name, _java_list(map(_attribute, attributes)), 0)
    header.setClassIndex(-1 if class_index is None else class_index)
    return header


_kept_header = functools.lru_cache(maxsize=4)(_header)


def _attribute(attribute: Attribute) -> Any:
    make = java_class("weka.core.Attribute")
    if attribute.kind == "nominal":
        made = make(attribute.name, _java_list(attribute.labels))
    elif attribute.kind == "date":
        made = make(attribute.name, attribute.date_format)
    elif attribute.kind == "numeric":
        made = make(attribute.name)
    else:
        made = make(attribute.name, True)
        for text in attribute.labels:
            made.addStringValue(text)
    if attribute.weight != 1:
        made.setWeight(float(attribute.weight))
    return made


def _java_list(entries: Any) -> Any:
    listed = java_class("java.util.ArrayList")()
    for entry in entries:
        listed.add(entry)
    return listed
