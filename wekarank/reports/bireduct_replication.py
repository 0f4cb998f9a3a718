"""The bireduct replication as a report, as JSON and as CSV rows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from wekarank.reports.bireduct_plots import draw_accuracy, draw_sizes, draw_speeds
from wekarank.reports.bireduct_results import (
    GREEDY,
    LEARNERS,
    Outcome,
    Replication,
    Study,
    mean,
    methods,
)
from wekarank.reports.document import (
    ABSENT,
    Block,
    Facts,
    Heading,
    Paragraph,
    Plot,
    Report,
    Table,
    number,
)

_ACCURACY_GROUPS = (("Reduced in each fold", 4), ("Reduced first (optimistic)", 4))
_PROTOCOLS = (
    "Reduced in each fold: the bireduct comes from the training rows, and every held-out row is "
    "tested. This estimates accuracy on new data. Reduced first: the bireduct comes from all rows, "
    "and only the kept rows are cross-validated. That is optimistic, since the hardest rows are "
    "never tested. PSOBR compact is the swarm with wekarank's compact ranking, and HSFSBR is a "
    "reconstruction."
)


def replication_report(result: Replication) -> Report:
    blocks: list[Block] = [
        Facts(
            [
                ("Data", ", ".join(study.name for study in result.studies)),
                ("Similarities", ", ".join(result.similarities)),
                (
                    "Test mode",
                    f"{result.folds}-fold stratified cross-validation, seed {result.seed}",
                ),
            ]
        ),
        Paragraph(_PROTOCOLS),
        Heading("The paper's claims on this data"),
        *map(Paragraph, _findings(result)),
        Heading("Summary"),
        _summary_table(result),
        Plot(
            "size",
            partial(draw_sizes, result),
            "What each method keeps, as a mean over the data sets.",
            (9.0, 5.5),
        ),
        Plot(
            "accuracy",
            partial(draw_accuracy, result),
            "Accuracy against unreduced data, as a mean over the data sets and similarities.",
            (9.0, 6.0),
        ),
    ]
    for index, study in enumerate(result.studies, start=1):
        blocks += [Heading(study.name), _study_table(study), _speed_plot(study, index)]
    return Report("Liu and Pan: fuzzy-rough bireducts by particle swarm", blocks)


def replication_json(result: Replication) -> dict[str, Any]:
    return {
        "folds": result.folds,
        "seed": result.seed,
        "datasets": [
            {
                "name": study.name,
                "n_attributes": study.n_attributes,
                "n_rows": study.n_rows,
                "unreduced": study.unreduced,
                "reductions": [_outcome_json(outcome) for outcome in study.outcomes],
                "convergence": vars(study.convergence),
            }
            for study in result.studies
        ],
    }


def replication_rows(result: Replication) -> Iterator[Sequence[object]]:
    """A header, and a row for each data set, variant and learner."""
    settings = ("dataset", "method", "similarity", "epsilon", "n_attributes", "n_rows", "learner")
    yield (*settings, "unreduced", "in_fold", "optimistic")
    for study in result.studies:
        for outcome in study.outcomes:
            start = (study.name, *outcome.variant, outcome.n_attributes, outcome.n_rows)
            figures = (study.unreduced, outcome.in_fold, outcome.optimistic)
            yield from ((*start, by, *(each[by] for each in figures)) for by in LEARNERS)


def _outcome_json(outcome: Outcome) -> dict[str, Any]:
    return {
        "method": outcome.variant.name,
        "similarity": outcome.variant.similarity,
        "epsilon": outcome.variant.epsilon,
        "n_attributes": outcome.n_attributes,
        "n_rows": outcome.n_rows,
        "in_fold": outcome.in_fold,
        "optimistic": outcome.optimistic,
    }


def _findings(result: Replication) -> list[str]:
    greedy = result.summary(GREEDY, None)
    swarm = [result.summary("PSOBR", epsilon) for epsilon in result.epsilons]
    in_fold, optimistic, lead = [], [], []
    for study in result.studies:
        outcomes = {outcome.variant: outcome for outcome in study.outcomes}
        for variant, outcome in outcomes.items():
            if variant.name == "PSOBR":
                in_fold += _gains(outcome.in_fold, study.unreduced)
                optimistic += _gains(outcome.optimistic, study.unreduced)
                lead += _gains(outcome.in_fold, outcomes[variant._replace(name="HSFSBR")].in_fold)
    return [
        f"Smaller data than SFRIFS? PSOBR keeps {mean(each.attributes for each in swarm):.0f}% of "
        f"the attributes and {mean(each.rows for each in swarm):.0f}% of the rows. SFRIFS keeps "
        f"{greedy.attributes:.0f}% and {greedy.rows:.0f}%.",
        f"Higher accuracy than unreduced data? Reduced in each fold, PSOBR {_tally(in_fold)}. "
        f"Reduced first, which is optimistic, it {_tally(optimistic)}.",
        f"Higher accuracy than harmony search? Reduced in each fold, PSOBR {_tally(lead)}.",
    ]


def _gains(accuracies: Mapping[str, float], baseline: Mapping[str, float]) -> list[float]:
    return [accuracies[learner] - baseline[learner] for learner in LEARNERS]


def _tally(gains: Sequence[float]) -> str:
    ahead, behind = sum(gain > 1e-9 for gain in gains), sum(gain < -1e-9 for gain in gains)
    return (
        f"is ahead in {ahead} and behind in {behind} of {len(gains)} comparisons, with a mean "
        f"difference of {number(mean(gains), 1, signed=True)} points"
    )


def _summary_table(result: Replication) -> Table:
    rows = []
    for name, epsilon in methods(result.epsilons):
        summary = result.summary(name, epsilon)
        sizes = f"{summary.attributes:.0f}%", f"{summary.rows:.0f}%"
        changes = _cells(summary.in_fold, signed=True) + _cells(summary.optimistic, signed=True)
        rows.append([name, _epsilon(epsilon), *sizes, *changes])
    return Table(
        ["Method", "Epsilon", "Attributes", "Rows", *LEARNERS, *LEARNERS],
        rows,
        "Means over the data sets and similarities. Accuracy is in points above unreduced data.",
        [("", 2), ("Kept", 2), *_ACCURACY_GROUPS],
    )


def _study_table(study: Study) -> Table:
    whole = f"{study.n_attributes:,}", f"{study.n_rows:,}"
    rows = [["Unreduced", ABSENT, ABSENT, *whole, *_cells(study.unreduced) * 2]]
    for outcome in study.outcomes:
        name, similarity, epsilon = outcome.variant
        sizes = f"{outcome.n_attributes:,}", f"{outcome.n_rows:,}"
        accuracies = _cells(outcome.in_fold) + _cells(outcome.optimistic)
        rows.append([name, similarity, _epsilon(epsilon), *sizes, *accuracies])
    return Table(
        ["Method", "Sim.", "Epsilon", "Attributes", "Rows", *LEARNERS, *LEARNERS],
        rows,
        "Accuracy in percent. The sizes are those of the whole set's bireduct.",
        [("", 3), ("Kept", 2), *_ACCURACY_GROUPS],
    )


def _speed_plot(study: Study, index: int) -> Plot:
    runs = study.convergence
    caption = (
        f"PSOBR's convergence on {study.name} by maximum speed, with {runs.similarity} and epsilon "
        f"{runs.epsilon:g}, as a mean of {runs.runs} seeds."
    )
    return Plot(f"convergence-{index}", partial(draw_speeds, study), caption)


def _cells(accuracies: Mapping[str, float], *, signed: bool = False) -> list[str]:
    return [number(accuracies[learner], 1, signed=signed) for learner in LEARNERS]


def _epsilon(epsilon: float | None) -> str:
    return ABSENT if epsilon is None else f"{epsilon:g}"
