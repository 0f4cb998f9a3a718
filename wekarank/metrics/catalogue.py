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
    """

    title: str
    by_level: bool = True
    figure: Callable[[Any], Any] | None = None
    unit: str = "%"
    decimals: int = 2
    higher_is_better: bool = True
    is_main: bool = False
    experimenter: str | None = None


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
    "mrr": Metric("Mean reciprocal rank", unit="", decimals=4),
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


def figures_of(scored: Any, *, by_level: bool) -> dict[str, Any]:
    """Every metric of one kind, by name."""
    names = (name for name, metric in METRICS.items() if metric.by_level == by_level)
    return {name: figure_of(name, scored) for name in names}


def list_metrics(*, is_main: bool) -> list[str]:
    return [name for name, row in METRICS.items() if row.by_level and row.is_main == is_main]
