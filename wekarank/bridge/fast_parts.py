"""Quicker ways to the answers of RandomForest, SMO, IBk and J48, equal to Weka's in every bit.

The parts are in ``java/fast``. Each says for itself which options and rows it covers, and
whatever it does not cover goes to stock Weka.
"""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wekarank.bridge.calls import java_call
from wekarank.bridge.instances import ROWS_PER_CALL, JavaRows, dense_values, load_table
from wekarank.bridge.jvm import java_class, versions
from wekarank.bridge.launch import JavaSettings
from wekarank.bridge.learner import WekaLearner, WekaModel
from wekarank.data.dataset import Dataset, weighted_features
from wekarank.support.arrays import Floats, Ints, slices
from wekarank.support.errors import JavaError
from wekarank.support.learner_checks import usable_probabilities

#: The only release against which the parts have been compared.
PROVEN_WEKA = "3.9.7"
#: Both are built by ``scripts/build-jars``.
JAR = Path(__file__).with_name("jars") / "fast-parts.jar"
WEKA_PACKAGE = JAR.with_name("cascadeRanker.zip")

AnyLearner = TypeVar("AnyLearner")


def disposable(learner: AnyLearner) -> "AnyLearner | FastLearner":
    """A learner with the same command and answers, for models that are never saved.

    Parameters
    ----------
    learner
        Any base learner of the cascade.

    Returns
    -------
    Learner
        A new one that uses a fast part, or ``learner`` itself if no part applies. Train it on
        tables from its own ``load``.
    """
    if not isinstance(learner, WekaLearner) or why_off():
        return learner
    part = part_class("Part").of(learner._classifier)
    return learner if part is None else FastLearner(learner, part)


def parts_used(learner: object) -> tuple[str, ...]:
    """The names of the parts that have trained a model for a learner from `disposable`."""
    return (learner.stock.name,) if isinstance(learner, FastLearner) and learner.has_run else ()


def why_off() -> str | None:
    """The reason that no part can be used in this process, if there is one."""
    if JavaSettings.from_environment().stock_weka:
        return "stock Weka was asked for"
    return None if versions()["weka"] == PROVEN_WEKA else f"they need Weka {PROVEN_WEKA}"


@dataclass(frozen=True)
class _Table:
    """The same rows for the parts and for stock Weka. Mostly, only one of the two is ever made."""

    data: Dataset
    hides_class: bool
    is_covered: bool = True

    @functools.cached_property
    def stock(self) -> JavaRows:
        return load_table(self.data, hide_class=self.hides_class)

    @functools.cached_property
    def java(self) -> Any:
        with java_call():
            return part_class("Table")(self._instances())

    def _instances(self) -> Any:
        """Dense rows are made in Java, a block at a time, which spares a call for each."""
        import jpype

        data = self.data
        if data.is_sparse:
            return self.stock.subset()
        instances = load_table(data.take(np.arange(0))).subset()
        for block in slices(data.n_rows, ROWS_PER_CALL):
            values = dense_values(data, block, data.class_index if self.hides_class else None)
            weights = np.array(data.weights[block])
            part_class("Table").addRows(instances, *map(jpype.JArray.of, (values, weights)))
        return instances


@dataclass
class FastLearner:
    """A `WekaLearner` whose models come from a part wherever that covers their rows."""

    stock: WekaLearner
    part: Any
    has_run: bool = False

    @property
    def command(self) -> str:
        return self.stock.command

    def keeps_state(self, data: Dataset) -> bool:
        return self.stock.keeps_state(data)

    def takes_text(self, data: Dataset) -> bool:
        return self.stock.takes_text(data)

    def memory_is_over(self, share: float) -> bool:
        return self.stock.memory_is_over(share)

    def load(self, data: Dataset, *, hide_class: bool = False) -> _Table:
        table = _Table(data, hide_class)
        if hide_class:
            return table
        is_covered = not weighted_features(data) and table.java.isCovered
        # Otherwise the parts' copy is let go, since its size may be the very reason.
        return table if is_covered else replace(table, is_covered=False)

    def train(self, table: _Table, rows: Ints) -> "_FastModel | _StockModel":
        with java_call():
            classifier = self.part.train(table.java, _java_ints(rows)) if table.is_covered else None
        if classifier is None:
            return _StockModel(self.stock.train(table.stock, rows))
        self.has_run = True
        return _FastModel(self, table, rows, classifier)

    def __reduce__(self) -> tuple[Any, ...]:
        return disposable, (self.stock,)


@dataclass(frozen=True)
class _FastModel:
    learner: FastLearner
    table: _Table
    rows: Ints
    classifier: Any

    def predict(self, table: _Table, rows: Ints) -> tuple[Ints, Floats]:
        part = self.learner.part
        # Each row's probabilities, and then its pick.
        answers = np.empty((len(rows), len(table.data.classes) + 1))
        with java_call():
            for block in slices(len(rows), ROWS_PER_CALL):
                flat = part.answer(self.classifier, table.java, _java_ints(rows[block]))
                answers[block] = np.asarray(flat).reshape(-1, answers.shape[1])
        probabilities = usable_probabilities(answers[:, :-1].copy(), self.learner.stock.name)
        return answers[:, -1].astype(np.intp), probabilities

    def copy(self) -> "_FastModel":
        with java_call():
            return replace(self, classifier=self.learner.part.copy(self.classifier))

    def describe(self) -> str:
        return self.learner.stock.train(self.table.stock, self.rows).describe()


@dataclass(frozen=True)
class _StockModel:
    """A model that the part left to Weka, to be asked with the same tables as the others."""

    model: WekaModel

    def predict(self, table: _Table, rows: Ints) -> tuple[Ints, Floats]:
        return self.model.predict(table.stock, rows)

    def copy(self) -> "_StockModel":
        return _StockModel(self.model.copy())

    def describe(self) -> str:
        return self.model.describe()


def part_class(name: str) -> Any:
    """A class of ``java/fast``."""
    _add_jar()
    return java_class(f"wekarank.fast.{name}")


@functools.cache
def _add_jar() -> None:
    """After the start, so that it works alike in a JVM that the user started."""
    import jpype

    if not JAR.is_file():
        raise JavaError(f"{JAR} is missing. Install wekarank again.")
    jpype.addClassPath(JAR)


def _java_ints(rows: Ints) -> Any:
    import jpype

    return jpype.JArray.of(np.ascontiguousarray(rows, dtype=np.int32))
