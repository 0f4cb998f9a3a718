"""Reports on evolved networks: a set of runs, one saved network, and its predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.irt import Evolution, Network, Run, Settings, Trials
from wekarank.irt.network_plots import history_plot
from wekarank.render.document import Facts, Paragraph, Report, Table, number
from wekarank.support.errors import counted, some_of

_STOPS = {
    "perfect": "every training row right",
    "stagnation": "stagnation",
    "max_generations": "generation limit",
}


def trials_report(trials: Trials) -> Report:
    """Each run's accuracy, fitness and stop reason, and a plot of the generations."""
    network = trials.best.network
    facts = [
        ("Relation", _data_text(network)),
        ("Test mode", _test_text(trials)),
        ("Network", _shape_text(network)),
        ("Search", _search_text(network.training.settings)),
    ]
    summary = [
        ("Test accuracy", _mean_text([run.accuracy for run in trials.runs], "%")),
        ("Final fitness", _mean_text([run.fitness for run in trials.runs])),
    ]
    columns = ["Run", "Seed", "Generations", "Fitness", "Training %", "Test %", "Stopped by"]
    rows = [[str(place), *_run_cells(run)] for place, run in enumerate(trials.runs, 1)]
    return Report(
        "Evolved network",
        [Facts(facts), Table(columns, rows), Facts(summary), history_plot(trials)],
    )


def short_trials_report(trials: Trials) -> Report:
    report = trials_report(trials)
    return Report(report.title, report.blocks[:-1])


def evolution_report(evolution: Evolution) -> Report:
    return Report("Evolved network", network_report(evolution.network).blocks[:-1])


def trials_json(trials: Trials) -> dict[str, Any]:
    network = trials.best.network
    return {
        "accuracy": trials.accuracy,
        "fitness": trials.fitness,
        "parameters": network.n_parameters,
        "widths": network.widths,
        "settings": {
            **asdict(network.training.settings),
            "split_percentage": trials.split_percentage,
        },
        "best_run": trials.runs.index(trials.best) + 1,
        "runs": [
            {
                "accuracy": run.accuracy,
                "fitness": run.fitness,
                **_training_json(run.network),
                "test_rows": run.test_rows,
            }
            for run in trials.runs
        ],
    }


def network_report(network: Network) -> Report:
    """What a saved network takes, what it predicts, and how it was evolved."""
    training = network.training
    header = network.header
    generations = counted(training.generations, "generation")
    facts = [
        ("Relation", _data_text(network)),
        ("Attributes", some_of([header.names[index] for index in header.feature_indices], 12)),
        ("Class", f"{header.class_attribute.name!r}: {some_of(network.classes, 12)}"),
        ("Network", _shape_text(network)),
        ("Search", f"{_search_text(training.settings)}, seed {training.seed}"),
        ("Stopped by", f"{_STOPS[training.stop_reason]}, after {generations}"),
        ("Training accuracy", f"{number(training.accuracy)}% of {counted(training.rows, 'row')}"),
    ]
    usage = Paragraph("Predict with: wekarank evolve -l MODEL -T FILE")
    return Report("Saved network", [Facts(facts), usage])


def network_json(network: Network) -> dict[str, Any]:
    header = network.header
    return {
        "relation": header.relation,
        "attributes": [header.names[index] for index in header.feature_indices],
        "class": header.class_attribute.name,
        "classes": network.classes,
        "parameters": network.n_parameters,
        "widths": network.widths,
        "settings": asdict(network.training.settings),
        **_training_json(network),
    }


def predictions_json(network: Network, data: Dataset) -> dict[str, Any]:
    """``data`` has the network's header. ``accuracy`` is over its labelled rows, or None."""
    predicted = network.predict_indices(data)
    labelled = data.y != NO_CLASS
    hits = (predicted == data.y)[labelled]
    return {
        "accuracy": 100 * float(hits.mean()) if len(hits) else None,
        "labelled_rows": len(hits),
        "parameters": network.n_parameters,
        "predictions": [network.classes[index] for index in predicted],
    }


def prediction_rows(data: Dataset, predicted: Sequence[str]) -> Iterator[Sequence[object]]:
    """A header and then the rows of the predictions file."""
    yield ["row", "actual", "predicted"]
    for row, (actual, label) in enumerate(zip(data.y, predicted, strict=True), 1):
        yield [row, None if actual == NO_CLASS else data.classes[actual], label]


def _shape_text(network: Network) -> str:
    """``4-4-8-1, 69 parameters``."""
    return f"{'-'.join(map(str, network.widths))}, {counted(network.n_parameters, 'parameter')}"


def _mean_text(values: Sequence[float], unit: str = "") -> str:
    mean = number(float(np.mean(values))) + unit
    if len(values) == 1:
        return mean
    return f"{mean} (mean of {len(values)}, deviation {number(float(np.std(values, ddof=1)))})"


def _training_json(network: Network) -> dict[str, Any]:
    training = network.training
    return {
        "seed": training.seed,
        "generations": training.generations,
        "stop_reason": training.stop_reason,
        "training_accuracy": training.accuracy,
        "training_rows": training.rows,
    }


def _run_cells(run: Run) -> list[str]:
    training = run.network.training
    figures = map(number, (run.fitness, training.accuracy, run.accuracy))
    return [str(training.seed), str(training.generations), *figures, _STOPS[training.stop_reason]]


def _data_text(network: Network) -> str:
    attributes = counted(len(network.header.feature_indices), "attribute")
    return f"{network.header.relation} ({attributes}, {len(network.known_classes)} classes)"


def _test_text(trials: Trials) -> str:
    run = trials.best
    rows = f"{run.network.training.rows:,} training and {counted(run.test_rows, 'test row')}"
    if (split := trials.split_percentage) is None:
        return f"separate test data, {rows}"
    return f"a stratified {split:g}/{100 - split:g} split for each run, {rows}"


def _search_text(settings: Settings) -> str:
    fitness = "Rasch" if settings.fitness == "rasch" else settings.fitness
    text = f"population {settings.population}, {fitness} fitness, {settings.mutation} mutation"
    return text + f", then up to {counted(settings.refine, 'gradient step')}" * bool(
        settings.refine
    )
