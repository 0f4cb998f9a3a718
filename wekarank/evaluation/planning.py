"""How many classes to check: one k for all rows, or a length for each."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.cascade.splits import choose_folds
from wekarank.cascade.weights import scaled
from wekarank.data.copies import HARMLESS_COPIES, kept_together, originals
from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.evaluation.list_choices import Choice, try_on_folds, try_on_halves
from wekarank.evaluation.list_lengths import FixedLengths, ListTrial, fixed_lengths
from wekarank.evaluation.result import Evaluation
from wekarank.evaluation.runner import run_evaluation
from wekarank.evaluation.validation import refuse_labels_as_k, set_up
from wekarank.metrics.lists import list_length
from wekarank.ranker.thresholds import DEFAULT_DEPTH
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Ints
from wekarank.support.checks import share, whole_number
from wekarank.support.errors import InputError, argument, either
from wekarank.support.run import Progress, running, stage

DEFAULT_CONFIDENCE = 0.95
DEFAULT_HALVES = 2
MAX_HALVES = 1000


@dataclass(frozen=True)
class ShortClass:
    """A class whose hit rate, in percent, misses the target."""

    label: str
    rows: int
    hit_rate: float


@dataclass(frozen=True, repr=False)
class Plan(Displayed):
    """What `plan` found.

    Attributes
    ----------
    confidence, crew_cost, miss_cost
        As given.
    methods
        For each method, each k's ``hit_rate``, ``lower_bound`` and ``cost``; the ``smallest_k``
        and ``cheapest_k``. There is no bound unless the split is plain random folds.
    short_classes
        The classes below the target, worst first, at the smallest k or else at the depth limit.
        They are the cascade's, or without it the first method's.
    choices
        Each ``method``, ``per_class`` and ``calibration`` of `CascadeRanker`, with its
        ``coverage``, ``mean_length`` and ``coverage_by_class``, worst first.
    lists
        On the first training half, the cascade's ``"per_row"`` lists, its ``"one_k"``, and the
        plain model's usual conformal sets, ``"plain_sets"``. None if they were not tried.
    evaluation
        The cross-validation behind ``methods``.
    copies
        How many rows repeat an earlier one, and so were not scored. They train with that row.
    """

    confidence: float
    crew_cost: float | None
    miss_cost: float | None
    methods: dict[str, FixedLengths]
    short_classes: list[ShortClass]
    choices: list[Choice]
    lists: dict[str, ListTrial] | None
    evaluation: Evaluation
    copies: int = 0

    def __repr__(self) -> str:
        smallest = ", ".join(f"{name} {each.smallest_k}" for name, each in self.methods.items())
        return f"<Plan for a confidence of {self.confidence:g}, smallest k: {smallest}>"

    @property
    def cascade(self) -> FixedLengths:
        """The cascade's entry in ``methods``."""
        return self._planned(CASCADE)

    @property
    def benchmark(self) -> FixedLengths:
        """The benchmark's entry in ``methods``."""
        return self._planned(BENCHMARK)

    def to_frame(self, *, choices: bool = False) -> Any:
        """The figures as a table.

        Parameters
        ----------
        choices
            Whether to give the ``choices`` of lengths for each row, and not one k for all rows.

        Returns
        -------
        pandas.DataFrame
            A row for each method and k, or for each choice.
        """
        import pandas as pd

        if choices:
            return pd.DataFrame(map(_flat, self.choices))
        columns = ("hit_rate", "lower_bound", "cost")
        frames = [
            pd.DataFrame(
                {"method": name, "k": range(1, len(each.hit_rate) + 1)}
                | {column: getattr(each, column) or math.nan for column in columns}
            )
            for name, each in self.methods.items()
        ]
        return pd.concat(frames, ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """Every figure.

        Returns
        -------
        dict
            What ``wekarank plan --json`` prints.
        """
        methods = {name: asdict(lengths) for name, lengths in self.methods.items()}
        return {
            "confidence": self.confidence,
            "crew_cost": self.crew_cost,
            "miss_cost": self.miss_cost,
            **{name: methods.get(name) for name in (CASCADE, BENCHMARK)},
            "methods": methods,
            "short_classes": [asdict(entry) for entry in self.short_classes],
            "choices": [asdict(choice) for choice in self.choices],
            "lists": self.lists and {name: asdict(trial) for name, trial in self.lists.items()},
            "rows_scored": self.evaluation.rows_scored,
            "copies": self.copies,
            "settings": self.evaluation.settings.to_dict(),
            "versions": self.evaluation.versions,
        }

    def _planned(self, method: str) -> FixedLengths:
        if method not in self.methods:
            raise InputError(
                f"{method!r} was not planned, only {', '.join(self.methods)}. Add it to methods."
            )
        return self.methods[method]

    def _report(self) -> Report:
        from wekarank.evaluation.plan_report import notebook_report

        return notebook_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.evaluation.plan_report import draw_hit_rates

        draw_hit_rates(self, axes)


@running()
def plan(
    learner: Any,
    data: Any,
    k: int | None = None,
    *,
    confidence: float = DEFAULT_CONFIDENCE,
    crew_cost: float | None = None,
    miss_cost: float | None = None,
    halves: int = DEFAULT_HALVES,
    folds: Any = 10,
    seed: int = 1,
    jobs: int | None = None,
    progress: Progress | None = None,
    methods: str | Iterable[str] | None = None,
    filters: Any = None,
    **split: str | int | None,
) -> Plan:
    """Find how long a list must be to hold the true class with this ``confidence``.

    Parameters
    ----------
    learner, data, folds, seed, jobs, progress, methods, filters, **split
        As for `cross_validate`.
    k
        The depth limit: 6 by default, or the number of classes if that is smaller.
    confidence
        How often a list must hold its row's class.
    crew_cost, miss_cost
        What it costs to check one class, and to miss the true one. Give both or neither.
    halves
        How many training halves to try held-out calibration on. 0 leaves out all lists of varying
        length, which saves most of the time when there are many classes.

    Returns
    -------
    Plan
        The hit rate of each k, and the length that each way of calibrating gives.

    Raises
    ------
    InputError
        If the data or a setting cannot be used.
    RunError
        If Java is missing or runs out of memory, or the learner fails.

    Examples
    --------
    >>> plan("J48", "iris", confidence=0.95).cascade.smallest_k
    2
    """
    how = choose_folds(folds, seed, columns=split)
    refuse_labels_as_k(k)
    confidence = share(argument("confidence"), confidence)
    costs = _checked_costs(crew_cost, miss_cost)
    halves = whole_number(argument("halves"), halves, 0, MAX_HALVES)
    data = scaled(as_dataset(data, not_ids=how.columns))
    depth = list_length(k, len(data.classes), data.source, DEFAULT_DEPTH)
    base, settings = set_up(learner, filters, data, how, depth, methods)
    original = _originals(settings.features(data))
    copies = int((original != np.arange(data.n_rows)).sum())
    # A splitter with no seed would draw other folds for the lists than for the hit rates.
    is_drawn = copies or how.splitter is not None
    drawn = kept_together(settings.pairs(data)[0], original) if is_drawn else None
    steps = 3 if halves else 1
    choices: list[Choice] = []
    lists = None
    with running(jobs, progress):
        with stage(0, steps):
            result = run_evaluation(base, data, settings, drawn=drawn)
        if halves:
            with stage(1, steps):
                choices, lists = try_on_halves(base, data, original, result, confidence, halves)
            with stage(2, steps):
                pairs = settings.pairs(data)[0] if drawn is None else drawn
                choices += try_on_folds(base, data, pairs, result, confidence)
    has_bound = result.settings.split_kind.independent_rows
    # Coverage and its bounds count each row once.
    once = replace(result, weights=np.ones(len(result.rows)))
    fixed = {
        name: fixed_lengths(metrics, confidence, costs, has_bound)
        for name, metrics in once.methods.items()
    }
    short = _short_classes(once, fixed[result.main_method].smallest_k or depth, confidence)
    choices.sort(key=lambda choice: choice.per_class)
    return Plan(confidence, crew_cost, miss_cost, fixed, short, choices, lists, result, copies)


def _originals(features: Dataset) -> Ints:
    """Each row's original. With too few copies to matter, the folds stay those of `evaluate`."""
    original = originals(features)
    is_repeated = np.bincount(original)[original] > 1
    return original if is_repeated.mean() > HARMLESS_COPIES else np.arange(features.n_rows)


def _checked_costs(crew: float | None, miss: float | None) -> tuple[float, float] | None:
    if crew is None and miss is None:
        return None
    if crew is None or miss is None:
        both = either("crew_cost and miss_cost", "--crew-cost and --miss-cost")
        raise InputError(f"give both {both}, or neither.")
    if not all(isinstance(cost, Real) and 0 <= cost < math.inf for cost in (crew, miss)):
        raise InputError(f"costs must be finite and not negative, not {crew!r} and {miss!r}.")
    return crew, miss


def _short_classes(result: Evaluation, k: int, confidence: float) -> list[ShortClass]:
    metrics = result.methods[result.main_method]
    rates = metrics.recall_per_class[k - 1].tolist()
    entries = map(ShortClass, metrics.classes, metrics.class_counts.tolist(), rates)
    short = [entry for entry in entries if entry.rows and entry.hit_rate < 100 * confidence - 1e-9]
    return sorted(short, key=lambda entry: entry.hit_rate)


def _flat(choice: Choice) -> dict[str, Any]:
    figures = dict(vars(choice))
    worst = figures.pop("coverage_by_class")[0]
    return figures | {"worst_class": worst.label, "worst_coverage": worst.coverage}
