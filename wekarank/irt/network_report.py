"""Reports and plots of evolved networks: a set of runs, one saved network, and its predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.matching import feature_names
from wekarank.irt import Evolution, Network, Settings, Trials
from wekarank.render.document import Block, Facts, Paragraph, Plot, Report, Table, number
from wekarank.render.plots import PALETTE, shortened
from wekarank.support.errors import counted, some_of

#: Each panel's axis label, and the fields of a generation that it shows, `draw_runs` aside.
_PANELS = {
    "Fitness": {"best_fitness": "Fittest network", "mean_fitness": "Population mean"},
    "Training accuracy (%)": {},
    "Mean difficulty (0–4)": {"difficulty": "Difficulty"},
    "Mutation": {"mutation_chance": "Chance", "mutation_deviation": "Deviation"},
}
_MOST_BACKGROUND_RUNS = 20
_STOPS = {
    "perfect": "every training row right",
    "stagnation": "stagnation",
    "max_generations": "generation limit",
}


def run_records(trials: Trials) -> list[dict[str, Any]]:
    """Each run's figures, for the frame, the JSON and the report."""
    return [
        {
            "accuracy": run.accuracy,
            "fitness": run.fitness,
            **_training_record(run.network),
            "test_rows": run.test_rows,
        }
        for run in trials.runs
    ]


def _training_record(network: Network) -> dict[str, Any]:
    training = network.training
    return {
        "seed": training.seed,
        "generations": training.generations,
        "stop_reason": training.stop_reason,
        "training_accuracy": training.accuracy,
        "training_rows": training.rows,
    }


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
        "best_run": best_run_number(trials),
        "runs": run_records(trials),
    }


def best_run_number(trials: Trials) -> int:
    return trials.runs.index(trials.best) + 1


def trials_report(trials: Trials) -> Report:
    """Each run's accuracy, fitness and stop reason."""
    network, runs = trials.best.network, run_records(trials)
    facts = [
        ("Relation", _data_text(network)),
        ("Test mode", _test_text(trials)),
        ("Network", _shape_text(network)),
        ("Search", _search_text(network.training.settings)),
    ]
    columns = ["Run", "Seed", "Generations", "Fitness", "Training %", "Test %", "Stopped by"]
    rows = [
        [
            *map(str, (place, run["seed"], run["generations"])),
            *map(number, (run["fitness"], run["training_accuracy"], run["accuracy"])),
            _STOPS[run["stop_reason"]],
        ]
        for place, run in enumerate(runs, 1)
    ]
    means = [
        ("Test accuracy", _mean_text([run["accuracy"] for run in runs], "%")),
        ("Final fitness", _mean_text([run["fitness"] for run in runs])),
    ]
    blocks: list[Block] = [Facts(facts), Table(columns, rows), Facts(means), history_plot(trials)]
    return Report("Evolved network", blocks)


def network_json(network: Network) -> dict[str, Any]:
    """What a network takes, what it predicts, and how it was evolved."""
    header = network.header
    return {
        "relation": header.relation,
        "attributes": feature_names(header),
        "class": header.class_attribute.name,
        "classes": network.classes,
        "parameters": network.n_parameters,
        "widths": network.widths,
        "settings": asdict(network.training.settings),
        **_training_record(network),
    }


def network_report(network: Network) -> Report:
    usage = Paragraph("Predict with: wekarank evolve -l MODEL -T FILE")
    return Report("Saved network", [_network_facts(network), usage])


def network_summary(network: Network, *more: tuple[str, str]) -> Report:
    return Report("Evolved network", [_network_facts(network, *more)])


def _network_facts(network: Network, *more: tuple[str, str]) -> Facts:
    figures = network_json(network)
    generations = counted(figures["generations"], "generation")
    rows = counted(figures["training_rows"], "row")
    return Facts(
        [
            ("Relation", _data_text(network)),
            ("Attributes", some_of(figures["attributes"], 12)),
            ("Class", f"{figures['class']!r}: {some_of(figures['classes'], 12)}"),
            ("Network", _shape_text(network)),
            ("Search", f"{_search_text(network.training.settings)}, seed {figures['seed']}"),
            ("Stopped by", f"{_STOPS[figures['stop_reason']]}, after {generations}"),
            ("Training accuracy", f"{number(figures['training_accuracy'])}% of {rows}"),
            *more,
        ]
    )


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
    if settings.refine:
        text += f", then up to {counted(settings.refine, 'gradient step')}"
    return text


def history_plot(trials: Trials) -> Plot:
    """The best run in full. The other runs' champions show how typical it is."""
    best = trials.best
    title = f"{shortened(best.network.header.relation, 60)}: run {best_run_number(trials)}"

    def draw(figure: Any) -> None:
        panels = figure.subplots(len(_PANELS), sharex=True)
        for axes, (label, fields) in zip(panels, _PANELS.items(), strict=True):
            for (field, name), colour in zip(fields.items(), PALETTE, strict=False):
                _line(axes, best, field, color=colour, label=name)
            axes.set_ylabel(label)
            _legend_above(axes)
        draw_runs(trials, panels[1])
        panels[1].set_xlabel("")
        panels[2].set_ylim(-0.1, 4.1)
        panels[3].set_ylim(0, 0.21)
        panels[3].set_xlabel("Generation")
        panels[3].xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        panels[0].set_title(title, loc="left", pad=16)
        figure.align_ylabels()

    caption = "The run with the highest training accuracy, generation by generation."
    return Plot("generations", draw, caption, size=(7.5, 8.0))


def draw_runs(trials: Trials, axes: Any) -> None:
    others = [run for run in trials.runs if run is not trials.best][:_MOST_BACKGROUND_RUNS]
    for place, run in enumerate(others):
        _line(axes, run, "accuracy", color="#b8c0c8", label=None if place else "Other runs")
    draw_accuracy(trials.best, axes)


def draw_accuracy(run: Evolution, axes: Any) -> None:
    _line(axes, run, "accuracy", color=PALETTE[0], label="Champion")
    if run.network.training.settings.refine:
        axes.plot(
            len(run.history), run.network.training.accuracy, "*", color=PALETTE[1], label="Refined"
        )
    axes.set(xlabel="Generation", ylabel="Training accuracy (%)")
    _legend_above(axes)


def _legend_above(axes: Any) -> None:
    if len(axes.lines) > 1:
        axes.legend(
            loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderpad=0, borderaxespad=0.2
        )


def _line(axes: Any, run: Evolution, field: str, **look: Any) -> None:
    values = [getattr(generation, field) for generation in run.history]
    # The two mutation settings are often equal, and dashes let both show.
    style = "--" if field == "mutation_deviation" else "-"
    marker = "o" if len(values) == 1 else None
    axes.plot(np.arange(1, len(values) + 1), values, style, linewidth=1.2, marker=marker, **look)
