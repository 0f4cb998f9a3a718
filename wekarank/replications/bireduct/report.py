"""The claims, tables and plots of the replication of Liu and Pan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from wekarank.bireduct.report import mark_best_fitness
from wekarank.render.document import ABSENT, Block, Facts, Paragraph, Plot, number
from wekarank.render.plots import GUIDE_COLOUR, PALETTE
from wekarank.replications.replication import (
    Claim,
    Replication,
    grouped,
    legend_below,
    legend_beside,
    verdict,
)
from wekarank.support.arrays import Floats

LEARNERS = ("J48", "JRip", "PART", "VQNN")
#: Each searching variant's name, with its method and ranking. The paper has the first two.
SEARCHES = {
    "PSOBR": ("psobr", "fitness"),
    "HSFSBR": ("hsfsbr", "fitness"),
    "PSOBR compact": ("psobr", "compact"),
}
GREEDY = "SFRIFS"
#: The iterations of the paper's Figure 9.
LONG_RUN = 1000
FIGURES_FILE = "bireduct-results.csv"

#: A search has converged once its fitness is this close to its last.
_SETTLED = 0.01
_PROTOCOLS = {"in_fold": "Reduced in each fold", "optimistic": "Reduced first (optimistic)"}
_GROUPS = {"Kept": ("Attributes", "Rows")} | dict.fromkeys(_PROTOCOLS.values(), LEARNERS)
_VARIANT_KEYS = ("method", "similarity", "epsilon")
_MARKERS = "os^Dv"


class Variant(NamedTuple):
    """One way to reduce. SFRIFS has no epsilon."""

    name: str
    similarity: str
    epsilon: float | None


@dataclass(frozen=True)
class VariantResult:
    """The size of the whole set's bireduct, and each learner's accuracy in percent."""

    variant: Variant
    n_attributes: int
    n_rows: int
    in_fold: Mapping[str, float]
    optimistic: Mapping[str, float]


@dataclass(frozen=True)
class Convergence:
    """The best fitness after each iteration.

    ``fitness`` is by maximum speed, as a mean of ``runs`` seeds; ``long_run`` is one long search.
    """

    similarity: str
    epsilon: float
    runs: int
    fitness: Mapping[int, Sequence[float]]
    long_run: Sequence[float]


@dataclass(frozen=True)
class Study:
    """One data set's results. ``n_rows`` counts the rows that have a class."""

    name: str
    n_attributes: int
    n_rows: int
    unreduced: Mapping[str, float]
    outcomes: Sequence[VariantResult]
    convergence: Convergence


class VariantMeans(NamedTuple):
    """Means: the sizes in percent of the whole, and accuracies in points above unreduced data."""

    attributes: float
    rows: float
    in_fold: Mapping[str, float]
    optimistic: Mapping[str, float]


@dataclass(frozen=True, repr=False)
class BireductReplication(Replication):
    """What `replicate_bireduct` found: its settings, the ``claims``, and a study of each set."""

    _TITLE = "Liu and Pan: fuzzy-rough bireducts by particle swarm"
    similarities: Sequence[str]
    epsilons: Sequence[float]
    folds: int
    seed: int
    studies: Sequence[Study]

    def summary(
        self, name: str, epsilon: float | None, similarity: str | None = None
    ) -> VariantMeans:
        """One method's means over all sets, and over all similarities unless one is given."""
        chosen = [
            (study, outcome)
            for study in self.studies
            for outcome in study.outcomes
            if outcome.variant == (name, similarity or outcome.variant.similarity, epsilon)
        ]
        return VariantMeans(
            fmean(100 * outcome.n_attributes / study.n_attributes for study, outcome in chosen),
            fmean(100 * outcome.n_rows / study.n_rows for study, outcome in chosen),
            {by: fmean(o.in_fold[by] - s.unreduced[by] for s, o in chosen) for by in LEARNERS},
            {by: fmean(o.optimistic[by] - s.unreduced[by] for s, o in chosen) for by in LEARNERS},
        )

    def _judge(self) -> Iterator[Claim]:
        greedy = self.summary(GREEDY, None)[:2]
        swarm = np.mean([self.summary("PSOBR", each)[:2] for each in self.epsilons], axis=0)
        yield Claim(
            "Figure 1",
            "PSOBR gives smaller data than SFRIFS.",
            verdict(*(swarm < greedy).tolist()),
            f"PSOBR keeps {swarm[0]:.0f}% of the attributes and {swarm[1]:.0f}% of the rows. "
            f"SFRIFS keeps {greedy[0]:.0f}% and {greedy[1]:.0f}%.",
        )
        unreduced = [
            [list(study.unreduced.values())] * len(self.similarities) * len(self.epsilons)
            for study in self.studies
        ]
        in_fold, optimistic = (_accuracies(self, "PSOBR", key) for key in ("in_fold", "optimistic"))
        holds, ours = _tally(in_fold - unreduced)
        ours += f" Reduced first, which is optimistic: {_tally(optimistic - unreduced)[1]}"
        text = "PSOBR gives higher accuracy than unreduced data."
        yield Claim("Section 3.1", text, verdict(holds), ours, "nearly 20 points on cleveland")
        holds, ours = _tally(in_fold - _accuracies(self, "HSFSBR", "in_fold"))
        yield Claim("Figure 6", "PSOBR is mostly more accurate than HSFSBR.", verdict(holds), ours)
        curves = {study.name: np.array(study.convergence.long_run) for study in self.studies}
        settled = {
            name: int(np.argmax(each >= each[-1] - _SETTLED)) for name, each in curves.items()
        }
        listed = ", ".join(f"{settled[name]} on {name} ({curves[name][-1]:.3f})" for name in curves)
        yield Claim(
            "Figure 9",
            f"In {LONG_RUN:,} iterations, fitness converges quickly: within the first tenth.",
            verdict(*(10 * iterations <= LONG_RUN for iterations in settled.values())),
            f"Iterations to come within {_SETTLED} of the last fitness: {listed}.",
        )

    def _figures(self) -> dict[str, Any]:
        datasets = [
            {key: value for key, value in vars(study).items() if key != "outcomes"}
            | {"reductions": [*map(_flat, study.outcomes)], "convergence": vars(study.convergence)}
            for study in self.studies
        ]
        return {"folds": self.folds, "seed": self.seed, "datasets": datasets}

    def _csv_files(self) -> dict[str, Iterator[Sequence[object]]]:
        return {FIGURES_FILE: _csv_rows(self)}

    def _method(self) -> Iterator[Block]:
        yield Facts(
            [
                ("Data", ", ".join(study.name for study in self.studies)),
                ("Settings", "the paper's (bireduct --ranking fitness --no-local-search)"),
                ("Similarities", ", ".join(self.similarities)),
                ("Test mode", f"{self.folds}-fold stratified cross-validation, seed {self.seed}"),
            ]
        )
        yield Paragraph(
            "Reduced in each fold: the bireduct comes from the training rows, and every held-out "
            "row is tested. This estimates accuracy on new data, and decides the verdicts. Reduced "
            "first: the bireduct comes from all rows, and only the kept rows are cross-validated. "
            "That is optimistic, since the hardest rows are never tested. PSOBR compact is the "
            "swarm with wekarank's compact ranking, and HSFSBR is a reconstruction."
        )

    def _sections(self) -> dict[str, Iterator[Block]]:
        each = {f"On {s.name}": _study(s, place) for place, s in enumerate(self.studies, 1)}
        return {"Summary": _overview(self), **each}

    def _draw(self, axes: Any) -> None:
        means = [fmean(self.summary(*each).in_fold.values()) for each in methods(self.epsilons)]
        _draw_methods(axes, self.epsilons, means, _PROTOCOLS["in_fold"])
        axes.set(xlabel="ε", ylabel="Points above unreduced data")
        legend_beside(axes)


def methods(epsilons: Sequence[float]) -> list[tuple[str, float | None]]:
    """Each variant's name and epsilon, in the order of the tables."""
    return [(GREEDY, None), *((name, epsilon) for epsilon in epsilons for name in SEARCHES)]


def written_files(n_sets: int) -> list[str]:
    """What saving writes besides the report."""
    plots = ["size", "accuracy", *(f"convergence-{place + 1}" for place in range(n_sets))]
    return [FIGURES_FILE, *(f"{plot}.png" for plot in plots)]


def _accuracies(result: BireductReplication, name: str, protocol: str) -> Floats:
    """Sets × the method's variants × learners."""
    chosen = [[o for o in study.outcomes if o.variant.name == name] for study in result.studies]
    return np.array([[list(getattr(o, protocol).values()) for o in each] for each in chosen])


def _tally(gains: Floats) -> tuple[bool, str]:
    ahead, behind = int((gains > 1e-9).sum()), int((gains < -1e-9).sum())
    return ahead > behind, (
        f"PSOBR is ahead in {ahead} and behind in {behind} of {gains.size} comparisons, with a "
        f"mean difference of {number(float(gains.mean()), 1, signed=True)} points."
    )


def _csv_rows(result: BireductReplication) -> Iterator[Sequence[object]]:
    """A header, and a row for each data set, variant and learner."""
    yield ("dataset", *_VARIANT_KEYS, "n_attributes", "n_rows", "learner", "unreduced", *_PROTOCOLS)
    for study in result.studies:
        for outcome in study.outcomes:
            start = (study.name, *outcome.variant, outcome.n_attributes, outcome.n_rows)
            figures = (study.unreduced, outcome.in_fold, outcome.optimistic)
            yield from ((*start, by, *(each[by] for each in figures)) for by in LEARNERS)


def _flat(outcome: VariantResult) -> dict[str, Any]:
    figures = dict(vars(outcome))
    return dict(zip(_VARIANT_KEYS, figures.pop("variant"), strict=True)) | figures


def _overview(result: BireductReplication) -> Iterator[Block]:
    rows = []
    for name, epsilon in methods(result.epsilons):
        attributes, kept, *changes = result.summary(name, epsilon)
        sizes = f"{attributes:.0f}%", f"{kept:.0f}%"
        rows.append([name, _epsilon(epsilon), *sizes, *_cells(*changes, signed=True)])
    over = "over the data sets and similarities"
    caption = f"Means {over}. Accuracy is in points above unreduced data."
    yield grouped(caption, rows, ["Method", "Epsilon"], _GROUPS)
    caption = "What each method keeps, as a mean over the data sets."
    yield Plot("size", partial(_draw_sizes, result), caption, (9.0, 5.5))
    caption = f"Accuracy against unreduced data, as a mean {over}."
    yield Plot("accuracy", partial(_draw_accuracy, result), caption, (9.0, 6.0))


def _study(study: Study, place: int) -> Iterator[Block]:
    whole = f"{study.n_attributes:,}", f"{study.n_rows:,}"
    rows = [["Unreduced", ABSENT, ABSENT, *whole, *_cells(study.unreduced) * 2]]
    for each in study.outcomes:
        name, similarity, epsilon = each.variant
        figures = f"{each.n_attributes:,}", f"{each.n_rows:,}", *_cells(each.in_fold)
        rows.append([name, similarity, _epsilon(epsilon), *figures, *_cells(each.optimistic)])
    caption = "Accuracy in percent. The sizes are those of the whole set's bireduct."
    yield grouped(caption, rows, ["Method", "Sim.", "Epsilon"], _GROUPS)
    runs = study.convergence
    caption = (
        f"PSOBR's convergence on {study.name}, with {runs.similarity} and epsilon "
        f"{runs.epsilon:g}: by maximum speed, as a mean of {runs.runs} seeds, and in one long run."
    )
    yield Plot(f"convergence-{place}", partial(_draw_convergence, study), caption, (9.0, 4.4))


def _cells(*accuracies: Mapping[str, float], signed: bool = False) -> list[str]:
    return [number(each[by], 1, signed=signed) for each in accuracies for by in LEARNERS]


def _epsilon(epsilon: float | None) -> str:
    return ABSENT if epsilon is None else f"{epsilon:g}"


def _draw_sizes(result: BireductReplication, figure: Any) -> None:
    grid = figure.subplots(2, len(result.similarities), sharex=True, sharey="row", squeeze=False)
    for row, size in zip(grid, ("attributes", "rows"), strict=True):
        row[0].set_ylabel(f"{size.capitalize()} kept (%)")
        for axes, similarity in zip(row, result.similarities, strict=True):
            means = [
                getattr(result.summary(*m, similarity), size) for m in methods(result.epsilons)
            ]
            _draw_methods(axes, result.epsilons, means, similarity)
    grid[0, 0].set_ylim(0, 103)
    _finish(grid)


def _draw_accuracy(result: BireductReplication, figure: Any) -> None:
    grid = figure.subplots(2, len(LEARNERS), sharex=True, sharey=True)
    summaries = [result.summary(*method) for method in methods(result.epsilons)]
    for row, (key, protocol) in zip(grid, _PROTOCOLS.items(), strict=True):
        row[0].set_ylabel(f"{protocol}\npoints above unreduced")
        for axes, by in zip(row, LEARNERS, strict=True):
            axes.axhline(0, color=GUIDE_COLOUR, linewidth=1, label="Unreduced")
            _draw_methods(axes, result.epsilons, [getattr(s, key)[by] for s in summaries], by)
    _finish(grid)


def _finish(grid: Any) -> None:
    for axes in grid[1]:
        axes.set(title="", xlabel="ε")
    legend_below(grid[0, 0])


def _draw_methods(axes: Any, epsilons: Sequence[float], means: list[float], title: str) -> None:
    """``means`` follow `methods`. SFRIFS, which has no epsilon, gets a level line."""
    for place, name in enumerate(SEARCHES):
        line = means[1 + place :: len(SEARCHES)]
        axes.plot(epsilons, line, marker=_MARKERS[place], markerfacecolor="none", label=name)
    axes.axhline(means[0], color=PALETTE[len(SEARCHES)], linestyle="--", label=GREEDY)
    axes.autoscale(axis="y")
    axes.set_title(title)
    if len(epsilons) <= 5:
        axes.set_xticks(epsilons, [f"{epsilon:g}" for epsilon in epsilons])


def _draw_convergence(study: Study, figure: Any) -> None:
    by_speed, long_run = figure.subplots(1, 2, sharey=True)
    default = max(1, study.n_attributes // 3)
    for (speed, fitness), marker in zip(study.convergence.fitness.items(), _MARKERS, strict=False):
        label = f"Maximum speed {speed} (default)" if speed == default else f"Maximum speed {speed}"
        by_speed.plot(fitness, marker=marker, markersize=4, label=label)
    long_run.plot(study.convergence.long_run, color="black", drawstyle="steps-post")
    for axes, title in ((by_speed, "By speed (Figure 8)"), (long_run, "A long run (Figure 9)")):
        mark_best_fitness(axes, study.convergence.epsilon)
        axes.set(xlabel="Iteration", title=title)
        axes.locator_params(axis="x", integer=True)
    legend_below(by_speed, 3)
