"""From a Dataset to Weka's rows. Numbers cross as doubles, never as text, so nothing is rounded."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekarank.bridge.calls import java_call
from wekarank.bridge.jvm import java_class
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Floats, Ints, slices
from wekarank.support.run import check_cancelled

_ROWS_PER_BLOCK = 4096
ROWS_PER_CALL = 2048


@dataclass(frozen=True)
class JavaRows:
    """A Dataset's rows in the JVM, from which any number of subsets can be drawn."""

    data: Dataset
    header: Any
    rows: NDArray[np.object_]
    hides_class: bool = False

    def subset(self, rows: Ints | None = None) -> Any:
        """New ``weka.core.Instances`` with these rows in this order, or with all."""
        chosen = (self.rows if rows is None else self.rows[rows]).tolist()
        instances = java_class("weka.core.Instances")(self._own_header(), len(chosen))
        # One call adds them all, and the copies that Weka makes share their values.
        array = java_class("weka.core.Instance")[:](chosen)
        instances.addAll(java_class("java.util.Arrays").asList(array))
        return instances

    def rebuilt(self, rows: Ints) -> Any:
        """As `subset`, but made anew from the Dataset, so that it shares nothing with another."""
        data = self.data.take(rows)
        header = _header(data.attributes, data.class_index, data.relation)
        return replace(load_table(data, hide_class=self.hides_class), header=header).subset()

    @functools.cached_property
    def _dates(self) -> list[int]:
        return [at for at, attribute in enumerate(self.data.attributes) if attribute.kind == "date"]

    def _own_header(self) -> Any:
        """A date's format changes as it is used, and learners seed themselves from a row's text.

        No other part of a header or a row is changed by any of Weka's classifiers or filters.
        """
        if not self._dates:
            return self.header
        header = java_class("weka.core.Instances")(self.header, 0)
        for index in self._dates:
            header.replaceAttributeAt(_attribute(self.data.attributes[index]), index)
        return header


def load_table(data: Dataset, *, hide_class: bool = False) -> JavaRows:
    """With ``hide_class``, every row's class is missing, as Weka's own evaluation has it."""
    with java_call():
        # Ranking one row takes less time than declaring its attributes. Strings differ each time.
        is_reusable = hide_class and all(each.kind != "string" for each in data.attributes)
        declare = _kept_header if is_reusable else _header
        header = declare(data.attributes, data.class_index, data.relation)
        rows = np.empty(data.n_rows, dtype=object)
        build = _sparse_rows if data.is_sparse else _dense_rows
        for block in slices(data.n_rows, _ROWS_PER_BLOCK):
            check_cancelled()
            made = build(data, block, data.class_index if hide_class else None)
            rows[block] = np.fromiter(made, dtype=object, count=len(made))
        return JavaRows(data, header, rows, hide_class)


def dense_values(data: Dataset, block: slice, hidden: int | None) -> Floats:
    """A copy that Java can take whole, in which the ``hidden`` column is missing."""
    values = np.array(data.values[block], order="C")
    if hidden is not None:
        values[:, hidden] = np.nan
    return values


def _dense_rows(data: Dataset, block: slice, hidden: int | None) -> list[Any]:
    import jpype

    values = dense_values(data, block, hidden)
    make = java_class("weka.core.DenseInstance")
    return list(map(make, data.weights[block].tolist(), jpype.JArray.of(values)))


def _sparse_rows(data: Dataset, block: slice, hidden: int | None) -> list[Any]:
    import jpype

    values = data.values[block]
    make = java_class("weka.core.SparseInstance")
    doubles, ints = jpype.JDouble[:], jpype.JInt[:]
    numbers, columns = np.array(values.data), values.indices.astype(np.int32)
    spans = zip(values.indptr[:-1], values.indptr[1:], data.weights[block].tolist(), strict=True)
    rows = [
        make(weight, doubles(numbers[start:end]), ints(columns[start:end]), data.n_attributes)
        for start, end, weight in spans
    ]
    if hidden is not None:
        for row in rows:
            row.setMissing(hidden)
    return rows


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
