"""Ranking by two-class models: one for each pair of classes, or for each class against the rest.

A Weka learner goes inside Weka's ``MultiClassClassifier``. Any other gets the same scheme from
`Decomposed`, as scikit-learn's one-against-one has no probabilities and takes no weights.
"""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from wekarank.bridge.learner import WekaLearner
from wekarank.cascade.learner import NO_PICK, Learner, Model
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError
from wekarank.support.run import check_cancelled, long_step


def pairwise(learner: Learner) -> Learner:
    if isinstance(learner, WekaLearner):
        return _in_multi_class_classifier(learner, 3)
    return Decomposed(learner, by_pairs=True)


def one_vs_rest(learner: Learner) -> Learner:
    if isinstance(learner, WekaLearner):
        return _in_multi_class_classifier(learner, 0)
    if "class_weight={" in learner.command:
        raise InputError(
            "one-vs-rest merges classes, so a class_weight for each has no meaning there. "
            "Use class_weight='balanced', or weigh the rows."
        )
    return Decomposed(learner, by_pairs=False)


def count_pairs(data: Dataset) -> int:
    """Weka trains a model for a pair even if only one of its two classes has rows."""
    n_empty = len(data.classes) - int(np.count_nonzero(data.class_counts))
    return math.comb(len(data.classes), 2) - math.comb(n_empty, 2)


def count_classes(data: Dataset) -> int:
    return len(data.classes)


def _in_multi_class_classifier(learner: WekaLearner, scheme: int) -> WekaLearner:
    inner = f"-W {learner.class_name} -- {learner.options}".removesuffix(" -- ")
    return WekaLearner(f"weka.classifiers.meta.MultiClassClassifier -M {scheme} {inner}")


@dataclass(frozen=True)
class Decomposed:
    base: Learner
    by_pairs: bool

    @property
    def command(self) -> str:
        return f"{self.base.command}, {'by pairs' if self.by_pairs else 'one against the rest'}"

    def keeps_state(self, data: Dataset) -> bool:
        return self.base.keeps_state(data)

    def takes_text(self, data: Dataset) -> bool:
        return self.base.takes_text(data)

    def memory_is_over(self, share: float) -> bool:
        return self.base.memory_is_over(share)

    def load(self, data: Dataset, *, hide_class: bool = False) -> Dataset:
        return data

    def train(self, table: Dataset, rows: Ints) -> Model:
        data = table.take(rows[table.y[rows] >= 0])
        present = np.flatnonzero(data.class_counts).tolist()
        if len(present) <= 2:
            return Duels(self.base, {(0, 0): self._fit(data)}, "whole")
        if self.by_pairs:
            sides = list(itertools.combinations(present, 2))
        else:
            # The rest borrow another class's label, so that the header stays as it is.
            sides = list(zip(present, present[1:] + present[:1], strict=True))
        models: dict[tuple[int, int], Model] = {}
        with long_step(lambda: len(models) / len(sides)):
            for side in sides:
                own = data.take(np.isin(data.y, side)) if self.by_pairs else _merged(data, *side)
                models[side] = self._fit(own)
        return Duels(self.base, models, "votes" if self.by_pairs else "own")

    def _fit(self, data: Dataset) -> Model:
        check_cancelled()
        return self.base.train(self.base.load(data), np.arange(data.n_rows))


@dataclass(frozen=True)
class Duels:
    """Models by their two classes. ``tally`` says how their answers become one."""

    base: Learner
    models: dict[tuple[int, int], Model]
    tally: str

    def predict(self, table: Dataset, rows: Ints) -> tuple[Ints, Floats]:
        queries = self.base.load(table.take(rows), hide_class=True)
        scores = np.zeros((len(rows), len(table.classes)))
        for (first, second), model in self.models.items():
            answer = model.predict(queries, np.arange(len(rows)))[1]
            if self.tally == "whole":
                scores = answer
            elif self.tally == "own":
                scores[:, first] = answer[:, first]
            else:
                # As in Weka, a tie goes to the later class.
                scores[:, first] += answer[:, first] > answer[:, second]
                scores[:, second] += answer[:, first] <= answer[:, second]
        totals = scores.sum(axis=1, keepdims=True)
        picks = np.where(totals[:, 0] > 0, scores.argmax(axis=1), NO_PICK)
        return picks, np.divide(scores, totals, out=np.zeros_like(scores), where=totals > 0)

    def copy(self) -> "Duels":
        return replace(self, models={key: model.copy() for key, model in self.models.items()})

    def describe(self) -> str:
        return f"{len(self.models)} two-class models of {self.base.command}"


def _merged(data: Dataset, own: int, rest: int) -> Dataset:
    values = data.values.tolil() if data.is_sparse else data.values.copy()
    values[:, [data.class_index]] = np.where(data.y == own, own, rest)[:, None]
    return replace(data, values=values)
