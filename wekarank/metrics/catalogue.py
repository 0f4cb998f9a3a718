"""The table of metrics. JSON, reports and a batch's store take their figures from its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metric:
    """One figure.

    Attributes
    ----------
    title
        Its name in tables.
    by_level
        Whether it scores lists, with a figure for each level, from `Metrics`. Otherwise it is one
        figure for the first model, from `Summary`.
    figure
        The figure of such an object. By default, its attribute with the row's name.
    unit, decimals, higher_is_better
        How it is shown, and which way is up.
    is_main
        Whether every report shows it.
    experimenter
        Its column in Weka's Experimenter, where that has one.
    averages_folds
        Whether a batch's tables give the mean of the folds, and not the folds pooled.
    scores_full_lists
        Whether it still tells lists apart that hold every class.
    with_copies
        False for a figure of only those test rows that have no exact copy in training. `Metrics`
        cannot tell which they are, so only a batch has a column for it.
    """

    title: str
    by_level: bool = True
    figure: Callable[[Any], Any] | None = None
    unit: str = "%"
    decimals: int = 2
    higher_is_better: bool = True
    is_main: bool = False
    experimenter: str | None = None
    averages_folds: bool = False
    scores_full_lists: bool = False
    with_copies: bool = True


def _of_model(title: str, experimenter: str, *, unit: str = "", up: bool = True) -> Metric:
    decimals = 2 if unit else 4
    return Metric(title, False, None, unit, decimals, up, experimenter=experimenter)


METRICS = {
    "accuracy": Metric("Accuracy", is_main=True),
    "precision": Metric("Macro precision", is_main=True),
    "recall": Metric("Macro recall", is_main=True),
    "precision_micro": Metric("Micro precision"),
    "recall_micro": Metric("Micro recall"),
    "precision_weighted": Metric("Weighted precision"),
    "recall_weighted": Metric("Weighted recall"),
    "mrr": Metric("Mean reciprocal rank", unit="", decimals=4, scores_full_lists=True),
    "accuracy_without_copies": Metric(
        "Accuracy without copies", figure=lambda metrics: metrics.accuracy, with_copies=False
    ),
    "percent_correct": Metric(
        "Percent correct",
        by_level=False,
        unit="",
        experimenter="Percent_correct",
        averages_folds=True,
    ),
    "correct": _of_model("Correctly classified", "Number_correct"),
    "incorrect": _of_model("Incorrectly classified", "Number_incorrect", up=False),
    "unclassified": _of_model("Unclassified", "Number_unclassified", up=False),
    "kappa": _of_model("Kappa statistic", "Kappa_statistic"),
    "mean_absolute_error": _of_model("Mean absolute error", "Mean_absolute_error", up=False),
    "root_mean_squared_error": _of_model(
        "Root mean squared error", "Root_mean_squared_error", up=False
    ),
    "relative_absolute_error": _of_model(
        "Relative absolute error", "Relative_absolute_error", unit="%", up=False
    ),
    "root_relative_squared_error": _of_model(
        "Root relative squared error", "Root_relative_squared_error", unit="%", up=False
    ),
    "weighted_f_measure": _of_model("Weighted F-measure", "Weighted_avg_F_measure"),
    "weighted_mcc": _of_model("Weighted MCC", "Weighted_avg_matthews_correlation"),
    "weighted_roc_area": _of_model("Weighted ROC area", "Weighted_avg_area_under_ROC"),
    "weighted_prc_area": _of_model("Weighted PRC area", "Weighted_avg_area_under_PRC"),
}


def figure_of(name: str, scored: Any) -> Any:
    """That metric of a `Metrics` or a `Summary`, whichever the row is for."""
    figure = METRICS[name].figure
    return getattr(scored, name) if figure is None else figure(scored)


def figures_of(scored: Any, *, by_level: bool, with_copies: bool = True) -> dict[str, Any]:
    """Every metric of one kind, by name."""
    return {name: figure_of(name, scored) for name in _names(by_level, with_copies)}


def list_metrics(*, is_main: bool) -> list[str]:
    return [name for name in _names(True, True) if METRICS[name].is_main == is_main]


def _names(by_level: bool, with_copies: bool) -> list[str]:
    kind = by_level, with_copies
    return [name for name, row in METRICS.items() if (row.by_level, row.with_copies) == kind]
