"""Predictions that do not depend on earlier rows, and that leave nothing in the model."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wekarank.bridge.calls import java_call
from wekarank.bridge.fast_parts import part_class
from wekarank.bridge.instances import JavaRows
from wekarank.bridge.learner import WekaModel
from wekarank.support.arrays import Floats, Ints

_traces: WeakKeyDictionary[WekaModel, Any] = WeakKeyDictionary()


def predict_as_trained(model: WekaModel, table: JavaRows, rows: Ints) -> tuple[Ints, Floats]:
    """As `WekaModel.predict`, but each row gets what a fresh copy would answer for it alone.

    The model is left as it was. No other thread may use or save it meanwhile.
    """
    if model.never_changes:
        return model.predict(table, rows)
    traces = _traces_of(model)
    if traces.hasUnknownPart:
        return _on_copies(model, table, rows)
    if traces.isEmpty():
        return model.predict(table, rows)
    if not traces.remembers:
        return _undone(model, traces, table, rows)
    if model.inherits_its_pick:
        return _undone(_EachAlone(model, traces), traces, table, rows)
    return _row_by_row(lambda row: _undone(model, traces, table, row), rows)


class _EachAlone(WekaModel):
    """Goes from row to row in Java, since a call for each would cost more than IBk's search."""

    def __init__(self, model: WekaModel, traces: Any) -> None:
        super().__init__(model.classifier)
        self.quick, self._traces = None, traces
        self._asked = model.classifier if model.quick is None else model.quick

    def _distributions(self, instances: Any) -> Floats:
        answers = self._traces.eachAlone(self._asked, instances)
        return self._checked(np.array(memoryview(answers)), instances)


def _undone(model: WekaModel, traces: Any, table: JavaRows, rows: Ints) -> tuple[Ints, Floats]:
    with java_call():
        marked = traces.mark()
    try:
        return model.predict(table, rows)
    finally:
        traces.undo(marked)


def _traces_of(model: WekaModel) -> Any:
    if model not in _traces:
        with java_call():
            _traces[model] = part_class("Traces")(model.classifier)
    return _traces[model]


def _on_copies(model: WekaModel, table: JavaRows, rows: Ints) -> tuple[Ints, Floats]:
    if len(rows) > 1:
        twin = model.copy()
        before = twin.to_bytes()
        answers = twin.predict(table, rows)
        if twin.to_bytes() == before:
            return answers
    return _row_by_row(lambda row: model.copy().predict(table, row), rows)


def _row_by_row(predict: Callable[[Ints], tuple[Ints, Floats]], rows: Ints) -> tuple[Ints, Floats]:
    if len(rows) <= 1:
        return predict(rows)
    picks, probabilities = zip(*map(predict, rows[:, None]), strict=True)
    return np.concatenate(picks), np.concatenate(probabilities)
