"""Our figures beside those that Cardoso, Francês and Alves published."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from wekarank.irt import Trials
from wekarank.irt.network_plots import history_plot
from wekarank.render.document import ABSENT, Block, Facts, Paragraph, Plot, Table, number
from wekarank.render.plots import GUIDE_COLOUR, PALETTE
from wekarank.replications.result import Replication, deviation, grouped, legend_beside

#: Table 2: the mean and the deviation of the final fitness, by population.
PUBLISHED_FITNESS = {20: (97.2, 1.6), 30: (96.8, 1.6), 50: (97.22, 0.95)}
#: Section 3: mean test percentage and parameters.
PUBLISHED_METHODS = {"The paper's network": (97.7, 69), "AutoKeras": (99.3, 1258)}


@dataclass(frozen=True)
class Method:
    """A test percentage for each run, and the mean CPU time of a run."""

    name: str
    accuracies: tuple[float, ...]
    parameters: int
    seconds: float
    trials: Trials | None = None

    @property
    def accuracy(self) -> float:
        return fmean(self.accuracies)


@dataclass(frozen=True, repr=False)
class IrtReplication(Replication):
    """What `replicate_irt` found. ``methods`` are the paper's populations, then the baselines."""

    _TITLE = "Cardoso, Francês and Alves: a network evolved with Rasch fitness"
    relation: str
    is_banknote: bool
    seed: int
    methods: tuple[Method, ...]

    @property
    def populations(self) -> dict[int, Trials]:
        """The runs of the paper's method, by population."""
        pairs = zip(PUBLISHED_FITNESS, self.methods, strict=False)
        return {size: method.trials for size, method in pairs if method.trials}

    @property
    def accuracy(self) -> float:
        """The mean test percentage of all runs of the paper's method."""
        return fmean(trials.accuracy for trials in self.populations.values())

    def _table_2(self) -> Iterator[tuple[float | None, ...]]:
        for size, trials in self.populations.items():
            spread = deviation([run.fitness for run in trials.runs])
            yield size, trials.fitness, spread, *PUBLISHED_FITNESS[size]

    def _figures(self) -> dict[str, Any]:
        keys = ("population", "fitness", "deviation", "published_fitness", "published_deviation")
        measured = ("name", "accuracy", "accuracies", "parameters", "seconds")
        return {
            "accuracy": self.accuracy,
            "parameters": self.methods[0].parameters,
            "is_banknote": self.is_banknote,
            "seed": self.seed,
            "table_2": [dict(zip(keys, row, strict=True)) for row in self._table_2()],
            "methods": [{key: getattr(each, key) for key in measured} for each in self.methods],
            "quoted": [
                {"name": name, "accuracy": accuracy, "parameters": parameters, "rerun": False}
                for name, (accuracy, parameters) in PUBLISHED_METHODS.items()
            ],
        }

    def _method(self) -> Iterator[Block]:
        runs = len(self.methods[0].accuracies)
        caveat = " (not banknote: the published figures do not apply)" * (not self.is_banknote)
        yield Facts(
            [
                ("Data", self.relation + caveat),
                (
                    "Runs",
                    f"{runs} of each method, on stratified 70/30 splits from seed {self.seed}",
                ),
                ("Test accuracy", f"{number(self.accuracy)}% over the three populations"),
            ]
        )
        yield Paragraph(
            "The genetic baselines have a population of 30. MLPClassifier is scikit-learn's, with "
            "the same layers and up to 1,000 epochs."
        )

    def _sections(self) -> dict[str, list[Block]]:
        rows = [
            [
                m.name,
                *map(number, (m.accuracy, deviation(m.accuracies))),
                f"{m.parameters:,}",
                number(m.seconds),
                "measured",
            ]
            for m in self.methods
        ]
        for name, (accuracy, size) in PUBLISHED_METHODS.items():
            rows.append([name, number(accuracy), ABSENT, f"{size:,}", ABSENT, "quoted, not rerun"])
        columns = ["Method", "Test %", "Deviation", "Parameters", "CPU s a run", "Source"]
        fitness = grouped(
            "Table 2: the best fitness of the last generation, over the runs.",
            ([str(size), *map(number, figures)] for size, *figures in self._table_2()),
            ["Population"],
            dict.fromkeys(("Measured", "Published"), ("Mean", "Deviation")),
        )
        every = "Every run's test accuracy."
        caption = "Population 30: the run with the highest training accuracy."
        return {
            "Accuracy": [
                Table(columns, rows, "Test accuracy and size."),
                Plot("accuracy", lambda f: _draw_accuracy(self, f.subplots()), every, (9.0, 4.0)),
            ],
            "Fitness": [fitness, replace(history_plot(self.populations[30]), caption=caption)],
        }

    def _draw(self, axes: Any) -> None:
        _draw_accuracy(self, axes)


def _draw_accuracy(result: IrtReplication, axes: Any) -> None:
    for place, method in enumerate(result.methods):
        # Runs often tie, so they are fanned out.
        spread = np.linspace(-0.25, 0.25, len(method.accuracies) + 2)[1:-1]
        labels = (None, None) if place else ("One run", "Mean")
        axes.plot(method.accuracies, place + spread, ".", color=PALETTE[5], label=labels[0])
        axes.plot(method.accuracy, place, "D", color=PALETTE[0], label=labels[1])
    if result.is_banknote:
        for (name, (quoted, _)), style in zip(PUBLISHED_METHODS.items(), ("--", ":"), strict=True):
            axes.axvline(quoted, linestyle=style, color=GUIDE_COLOUR, label=f"{name} (quoted)")
    axes.set_yticks(range(len(result.methods)), [method.name for method in result.methods])
    axes.invert_yaxis()
    low, high = axes.get_xlim()
    axes.set(xlim=(low, min(high, 100 + 0.05 * (100 - low))), xlabel="Test accuracy (%)")
    legend_beside(axes)
