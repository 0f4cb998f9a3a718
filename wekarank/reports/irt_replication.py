"""Our figures beside those that Cardoso, Francês and Alves published."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.irt import Trials
from wekarank.reports.document import ABSENT, Block, Facts, Paragraph, Plot, Report, Table, number
from wekarank.reports.evolution_plot import history_plot
from wekarank.reports.plots import GUIDE_COLOUR, PALETTE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
        return float(np.mean(self.accuracies))


@dataclass(frozen=True)
class Replication:
    """``methods`` are the paper's populations, in order, and then the baselines."""

    relation: str
    is_banknote: bool
    seed: int
    methods: tuple[Method, ...]

    @property
    def populations(self) -> dict[int, Trials]:
        pairs = zip(PUBLISHED_FITNESS, self.methods, strict=False)
        return {size: method.trials for size, method in pairs if method.trials}

    @property
    def accuracy(self) -> float:
        """The mean test percentage of all runs of the paper's method."""
        return float(np.mean([trials.accuracy for trials in self.populations.values()]))


def replication_report(result: Replication) -> Report:
    runs = len(result.methods[0].accuracies)
    caveat = "" if result.is_banknote else " (not banknote: the published figures do not apply)"
    facts = [
        ("Data", result.relation + caveat),
        ("Runs", f"{runs} for each method, on stratified 70/30 splits from seed {result.seed}"),
        ("Test accuracy", f"{number(result.accuracy)}% over the three populations"),
    ]
    blocks: list[Block] = [
        Facts(facts),
        _fitness_table(result),
        _accuracy_table(result),
        Paragraph(
            "Rasch fitness orders networks exactly as accuracy does, so with the same mutation "
            "and population (30 for the baselines) both evolve the same networks. MLPClassifier "
            "is scikit-learn's, with the same layers and up to 1,000 epochs."
        ),
        _accuracy_plot(result),
        replace(
            history_plot(result.populations[30]),
            caption="Population 30: the run with the highest training accuracy.",
        ),
    ]
    return Report("Cardoso, Francês and Alves: a network evolved with Rasch fitness", blocks)


def replication_json(result: Replication) -> dict[str, Any]:
    return {
        "accuracy": result.accuracy,
        "parameters": result.methods[0].parameters,
        "is_banknote": result.is_banknote,
        "seed": result.seed,
        "table_2": [dict(zip(_FITNESS_KEYS, row, strict=True)) for row in _fitness_rows(result)],
        "methods": [
            {
                "name": method.name,
                "accuracy": method.accuracy,
                "accuracies": method.accuracies,
                "parameters": method.parameters,
                "seconds": method.seconds,
            }
            for method in result.methods
        ],
        "quoted": [
            {"name": name, "accuracy": accuracy, "parameters": parameters, "rerun": False}
            for name, (accuracy, parameters) in PUBLISHED_METHODS.items()
        ],
    }


_FITNESS_KEYS = ("population", "fitness", "deviation", "published_fitness", "published_deviation")


def _deviation(values: Any) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None


def _fitness_rows(result: Replication) -> list[tuple[float | None, ...]]:
    return [
        (size, trials.fitness, _deviation([run.fitness for run in trials.runs]))
        + PUBLISHED_FITNESS[size]
        for size, trials in result.populations.items()
    ]


def _fitness_table(result: Replication) -> Table:
    return Table(
        ["Population", "Mean", "Deviation", "Mean", "Deviation"],
        [[str(size), *map(number, figures)] for size, *figures in _fitness_rows(result)],
        "Table 2: the best fitness of the last generation, over the runs.",
        [("", 1), ("Measured", 2), ("Published", 2)],
    )


def _accuracy_table(result: Replication) -> Table:
    rows = [
        [
            method.name,
            number(method.accuracy),
            number(_deviation(method.accuracies)),
            f"{method.parameters:,}",
            number(method.seconds),
            "measured",
        ]
        for method in result.methods
    ]
    rows += [
        [name, number(accuracy), ABSENT, f"{parameters:,}", ABSENT, "quoted, not rerun"]
        for name, (accuracy, parameters) in PUBLISHED_METHODS.items()
    ]
    columns = ["Method", "Test %", "Deviation", "Parameters", "CPU s a run", "Source"]
    return Table(columns, rows, "Test accuracy and size.")


def _accuracy_plot(result: Replication) -> Plot:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        for place, method in enumerate(result.methods):
            # Runs often tie, so they are fanned out.
            spread = np.linspace(-0.25, 0.25, len(method.accuracies) + 2)[1:-1]
            labels = (None, None) if place else ("One run", "Mean")
            axes.plot(method.accuracies, place + spread, ".", color=PALETTE[5], label=labels[0])
            axes.plot(method.accuracy, place, "D", color=PALETTE[0], label=labels[1])
        if result.is_banknote:
            for (name, (accuracy, _)), style in zip(
                PUBLISHED_METHODS.items(), ("--", ":"), strict=True
            ):
                axes.axvline(
                    accuracy, linestyle=style, color=GUIDE_COLOUR, label=f"{name} (quoted)"
                )
        axes.set_yticks(range(len(result.methods)), [method.name for method in result.methods])
        axes.invert_yaxis()
        low, high = axes.get_xlim()
        axes.set_xlim(low, min(high, 100 + 0.05 * (100 - low)))
        axes.set_xlabel("Test accuracy (%)")
        figure.legend(loc="outside lower center", ncols=4)

    return Plot("accuracy", draw, "Every run's test accuracy.")
