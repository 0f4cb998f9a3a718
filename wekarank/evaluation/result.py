"""What an evaluation gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import BENCHMARK, CASCADE, METHODS
from wekarank.cascade.model_cache import Cost
from wekarank.evaluation.settings import EvaluationSettings
from wekarank.metrics.lists import Metrics, metrics_of_lists, metrics_of_probabilities
from wekarank.metrics.summary import Summary
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError


@dataclass(frozen=True, eq=False)
class FoldRecord:
    """One fold's sizes and costs.

    ``training_rows``, ``training_attributes`` and ``class_weights`` are after any reduction, and
    ``split_rows`` before it. ``cost`` is of all its models, and each of ``method_costs`` is what
    that method would have cost alone. ``tested_values`` is the value or the stretch of times that
    it tests, where a column decides that.
    """

    training_rows: int
    training_attributes: int
    cost: Cost
    reduction_seconds: float
    split_rows: int
    class_weights: Floats
    method_costs: dict[str, Cost]
    tested_values: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Displayed):
    """Ranking methods on the same held-out rows.

    Attributes
    ----------
    settings
        How it was run.
    classes
        The labels: the training data's, then any that only test rows have.
    rows
        The 0-based numbers of the tested rows, in file order. The arrays below follow it.
    fold
        Each tested row's 1-based fold; all 1 without cross-validation.
    actual
        Each tested row's index in ``classes``, or -1.
    weights
        Each tested row's weight.
    has_copy
        Whether each has an exact copy, class included, among its fold's training rows. None if
        that is not known, and then no row is scored as having none.
    answers
        For each method, its ``lists`` as indices and its first model's ``probabilities``.
    has_full_lists
        Whether the cascade's lists go on past each row's own class.
    fold_records
        Each fold's training size, and the number and CPU time of its models.
    versions
        Of wekarank, Weka and Java.
    seconds
        The time that it took.
    fast_parts
        The faster parts that ran inside Weka's learners. They change no figure.
    """

    settings: EvaluationSettings
    classes: tuple[str, ...]
    rows: Ints
    fold: Ints
    actual: Ints
    weights: Floats
    has_copy: Bools | None
    answers: dict[str, Ranking]
    has_full_lists: bool
    fold_records: tuple[FoldRecord, ...]
    versions: dict[str, str]
    seconds: float
    fast_parts: tuple[str, ...] = ()

    def __repr__(self) -> str:
        shown = (
            f"{name} {' '.join(f'{value:.2f}' for value in metrics.accuracy[:6])}"
            for name, metrics in self.methods.items()
        )
        return f"<Evaluation of {self.rows_scored} rows, accuracy by level: {'; '.join(shown)}>"

    @cached_property
    def methods(self) -> dict[str, Metrics]:
        """Each method's `Metrics`, pooled over all folds."""
        return {name: self.metrics_of(name) for name in self.answers}

    @cached_property
    def without_copies(self) -> dict[str, Metrics]:
        """Like `methods`, on only the rows that have no exact copy in training."""
        if self.rows_with_copies == 0:
            return dict(self.methods)
        return {name: self.metrics_of(name, with_copies=False) for name in self.answers}

    @property
    def cascade(self) -> Metrics:
        """The cascade's entry in `methods`."""
        return self.methods[self._known(CASCADE)]

    @property
    def benchmark(self) -> Metrics:
        """The benchmark's entry in `methods`."""
        return self.methods[self._known(BENCHMARK)]

    @property
    def main_method(self) -> str:
        """The method of `rankings`, `probabilities` and `summary`: the cascade, else the first."""
        return CASCADE if CASCADE in self.answers else next(iter(self.answers))

    @cached_property
    def summary(self) -> Summary:
        """Weka's own figures for the first model: kappa, errors, areas, costs and so on."""
        return self.summary_of(self.main_method)

    @property
    def ranking(self) -> Ranking:
        """The main method's entry in ``answers``."""
        return self.answers[self.main_method]

    @property
    def probabilities(self) -> Floats:
        """The first model's, rows × classes."""
        return self.ranking.probabilities

    @property
    def rankings(self) -> NDArray[np.object_]:
        """The main method's lists as labels, rows × k."""
        return self.rankings_of(self.main_method)

    @property
    def rows_scored(self) -> int:
        """The number of tested rows that have a class."""
        return int((self.actual >= 0).sum())

    @property
    def rows_with_copies(self) -> int | None:
        """The number of those that have an exact copy in training."""
        return None if self.has_copy is None else int(self.has_copy[self.actual >= 0].sum())

    @property
    def models_trained(self) -> int:
        """Over all folds and methods."""
        return sum(record.cost.models for record in self.fold_records)

    @property
    def training_size(self) -> tuple[float, float]:
        """The mean numbers of rows and of attributes, without the class, that folds trained on."""
        sizes = [(record.training_rows, record.training_attributes) for record in self.fold_records]
        rows, attributes = np.mean(sizes, axis=0).tolist()
        return rows, attributes

    def rankings_of(self, method: str) -> NDArray[np.object_]:
        """One method's lists. Tied classes stand as in a deployed list: the commoner first.

        Parameters
        ----------
        method
            One of those that were evaluated.

        Returns
        -------
        numpy.ndarray
            Rows × k labels.

        Raises
        ------
        InputError
            If the method was not evaluated, or is the cascade and ``rankings`` was not asked for.
        """
        if METHODS[self._known(method)].is_deep and not self.has_full_lists:
            raise InputError(
                "rows were followed only until their class was listed, which is faster. "
                "Pass rankings=True to get whole lists."
            )
        return np.array(self.classes, dtype=object)[self.answers[method].lists]

    def metrics_of(
        self, method: str, fold: int | None = None, *, with_copies: bool = True
    ) -> Metrics:
        """Score one method's lists.

        Parameters
        ----------
        method
            One of those that were evaluated.
        fold
            A 1-based fold; all of them by default.
        with_copies
            Whether rows that have an exact copy in training are scored too.

        Returns
        -------
        Metrics
            Its figures at each level.

        Raises
        ------
        InputError
            If there is no such method or fold here.
        """
        answers, rows = self.answers[self._known(method)], self._rows_in(fold)
        is_scored = with_copies or (self.has_copy is not None and ~self.has_copy)
        actual = np.where(is_scored, self.actual, -1)[rows]
        how = self.weights[rows], self.settings.protocol
        if not METHODS[method].averages_ties:
            return metrics_of_lists(actual, answers.lists[rows], self.classes, *how)
        probabilities, k = answers.probabilities[rows], self.settings.k
        return metrics_of_probabilities(actual, probabilities, self.classes, k, *how)

    def summary_of(self, method: str, fold: int | None = None) -> Summary:
        """Score one method's first model as Weka does.

        Parameters
        ----------
        method, fold
            As for `metrics_of`.

        Returns
        -------
        Summary
            Weka's figures.

        Raises
        ------
        InputError
            If there is no such method or fold here.
        """
        probabilities, rows = self.answers[self._known(method)].probabilities, self._rows_in(fold)
        return Summary(
            self.classes,
            self.actual[rows],
            self._with_unseen_classes(probabilities[rows]),
            self.weights[rows],
            self._priors[self.fold[rows] - 1],
            None if self.settings.costs is None else np.array(self.settings.costs),
        )

    def to_frame(self, *, folds: bool = False) -> Any:
        """The metrics as a table.

        Parameters
        ----------
        folds
            Whether each fold has rows of its own.

        Returns
        -------
        pandas.DataFrame
            A row for each method and level, and a column for each metric.
        """
        import pandas as pd

        each = range(1, len(self.fold_records) + 1) if folds else [None]
        frames = {
            (method, fold or 0): self.metrics_of(method, fold).to_frame()
            for method in self.answers
            for fold in each
        }
        frame = pd.concat(frames, names=["method", "fold", None]).reset_index(["method", "fold"])
        return frame.drop(columns=[] if folds else "fold").reset_index(drop=True)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows.

        Returns
        -------
        dict
            What ``wekarank evaluate --json`` prints.
        """
        records, is_scored = self.fold_records, self.rows_scored > 0
        methods = {
            name: each.to_dict() if is_scored else None for name, each in self.methods.items()
        }
        return {
            BENCHMARK: methods.get(BENCHMARK),
            CASCADE: methods.get(CASCADE),
            "methods": methods,
            "summary": self.summary.to_dict() if is_scored else None,
            "by_fold": [self._fold_dict(fold) for fold in range(1, len(records) + 1)],
            "classes": list(self.classes),
            "rows_tested": len(self.rows),
            "rows_scored": self.rows_scored,
            "rows_with_copies": self.rows_with_copies,
            "accuracy_without_copies": _accuracies(self.without_copies),
            "training_rows": self.training_size[0],
            "training_attributes": self.training_size[1],
            "models_trained": self.models_trained,
            "fast_parts": list(self.fast_parts),
            "settings": self.settings.to_dict(),
            "versions": self.versions,
            "times": {
                "total": self.seconds,
                "train": sum(record.cost.train_seconds for record in records),
                "predict": sum(record.cost.predict_seconds for record in records),
                "reduce": sum(record.reduction_seconds for record in records),
            },
        }

    def _fold_dict(self, fold: int) -> dict[str, Any]:
        scored = {name: self.metrics_of(name, fold) for name in self.answers}
        return {
            "fold": fold,
            "tested_values": self.fold_records[fold - 1].tested_values,
            "training_rows": self.fold_records[fold - 1].training_rows,
            "rows_scored": scored[self.main_method].n_rows,
            "accuracy": _accuracies(scored),
        }

    @cached_property
    def _priors(self) -> Floats:
        """Folds × classes, with Weka's one extra row of each class."""
        weights = np.array([record.class_weights for record in self.fold_records])
        counts = 1 + self._with_unseen_classes(weights)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _with_unseen_classes(self, table: Floats) -> Floats:
        unseen = len(self.classes) - table.shape[1]
        return np.hstack([table, np.zeros((len(table), unseen))])

    def _rows_in(self, fold: int | None) -> Any:
        if fold is None:
            return slice(None)
        return self.fold == whole_number("fold", fold, 1, len(self.fold_records))

    def _known(self, method: str) -> str:
        if method not in self.answers:
            raise InputError(
                f"{method!r} was not evaluated, only {', '.join(self.answers)}. Add it to methods."
            )
        return method

    def _report(self) -> Report:
        from wekarank.evaluation.report import notebook_report

        return notebook_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.evaluation.report import draw_accuracy

        draw_accuracy(self, axes)


def _accuracies(methods: dict[str, Metrics]) -> dict[str, list[float] | None]:
    return {name: each.accuracy if each.total else None for name, each in methods.items()}
