"""A Dataset to and from python-weka-wrapper3's ``Instances``."""

import functools
from typing import Any

import numpy as np

from wekarank.bridge.calls import java_call
from wekarank.bridge.instances import load_table
from wekarank.bridge.jvm import java_class
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.matrices import sealed
from wekarank.support.arrays import Matrix
from wekarank.support.errors import InputError


def to_instances(data: Dataset) -> Any:
    """Hand a data set to python-weka-wrapper3.

    Parameters
    ----------
    data
        The rows to copy into Java.

    Returns
    -------
    weka.core.dataset.Instances
        The same doubles, weights and class.

    Raises
    ------
    JavaError
        If Java cannot be started.
    HeapError
        If the rows do not fit into Java's heap.
    """
    table = load_table(data)
    # Imported once the JVM is up, which has kept pww3 from configuring the caller's logging.
    from weka.core.dataset import Instances

    with java_call():
        return Instances(table.subset())


def from_instances(instances: Any) -> Dataset:
    """Take a data set from python-weka-wrapper3, or from Java.

    Parameters
    ----------
    instances
        Either's ``Instances``. The weights of rows and of attributes are kept.

    Returns
    -------
    Dataset
        A copy, which is sparse if any of the rows is.

    Raises
    ------
    InputError
        If ``instances`` is something else, or has a relational attribute.
    """
    java = getattr(instances, "jobject", instances)
    if not hasattr(java, "getClass") or not isinstance(java, java_class("weka.core.Instances")):
        raise InputError(f"expected Weka's Instances, not {type(instances).__name__}.")
    with java_call():
        attributes = [_attribute(java.attribute(at)) for at in range(java.numAttributes())]
        rows = list(java.toArray())
        sparse_row = java_class("weka.core.SparseInstance")
        build = _sparse if any(isinstance(row, sparse_row) for row in rows) else _dense
        values = build(rows, len(attributes))
        weights = np.array([float(row.weight()) for row in rows])
        class_index = int(java.classIndex()) if java.classIndex() >= 0 else None
        return Dataset(values, tuple(attributes), class_index, weights, str(java.relationName()))


def _attribute(java: Any) -> Attribute:
    name = str(java.name())
    if java.isRelationValued():
        raise InputError(
            f"the attribute {name!r} is relational (multi-instance), which is not supported. "
            "Flatten it first, as Weka's MultiInstanceToPropositional filter does."
        )
    declared = functools.partial(Attribute, name, weight=float(java.weight()))
    if java.isDate():
        return declared("date", date_format=str(java.getDateFormat()), zone="UTC")
    if java.isNumeric():
        return declared()
    labels = tuple(str(java.value(code)) for code in range(java.numValues()))
    return declared("nominal" if java.isNominal() else "string", labels)


def _dense(rows: list[Any], width: int) -> Matrix:
    values = np.empty((len(rows), width))
    for index, row in enumerate(rows):
        values[index] = memoryview(row.toDoubleArray())
    return sealed(values)


def _sparse(rows: list[Any], width: int) -> Matrix:
    from scipy import sparse

    columns: list[int] = []
    values: list[float] = []
    ends = [0]
    for row in rows:
        stored = range(row.numValues())
        columns += map(row.index, stored)
        values += map(row.valueSparse, stored)
        ends.append(len(values))
    return sparse.csr_array((values, columns, ends), (len(rows), width), dtype=np.float64)
