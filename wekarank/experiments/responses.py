"""The right/wrong matrix of a panel of learners, from their out-of-fold predictions."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.bridge.folds import check_folds, stratified_folds
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.experiments.evaluation import as_dataset
from wekarank.irt import Responses
from wekarank.irt._responses import REFERENCES, reference_answers
from wekarank.models.learners import choose_learner
from wekarank.ranking.learner import NO_PICK, Learner
from wekarank.support.arrays import Ints
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, counted, note, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress
from wekarank.support.threads import map_in_threads, thread_count

#: Quick learners of every family. The weak ones are there on purpose: slopes need a range of
#: ability.
DEFAULT_PANEL = (
    "OneR",
    "DecisionStump",
    "NaiveBayes",
    "BayesNet",
    "IBk",
    "IBk -K 5",
    "IBk -K 15",
    "J48",
    "REPTree",
    "RandomTree",
    "PART",
    "JRip",
    "SMO",
    "LogitBoost",
    "Bagging",
    "RandomForest -I 30",
)

#: Leave-one-out has as many folds as rows, and only this many are held at a time.
_FOLDS_AT_ONCE = 16


@dataclass(frozen=True, eq=False, repr=False)
class PanelResponses(Responses):
    """Responses whose items are a data set's rows, named by their 1-based numbers.

    Attributes
    ----------
    labels
        Each row's class in the data.
    votes
        The class that most learners gave it, the first on a tie; None if none gave any.
    """

    labels: Sequence[str] = ()
    votes: Sequence[str | None] = ()
    relation: str = "data"
    folds: int = 10
    seed: int = 1


def cross_validated_responses(
    data: Dataset | PathLike,
    learners: Sequence[Any] | None = None,
    *,
    folds: int = 10,
    seed: int = 1,
    references: bool = True,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> PanelResponses:
    """Which learners classify which rows correctly, in Weka's stratified cross-validation.

    Parameters
    ----------
    learners
        Two or more Weka lines or scikit-learn classifiers. The default is `DEFAULT_PANEL`.
    references
        Whether to add seven artificial respondents: always right, always wrong, the majority
        class, the minority class, and three that guess.
    """
    data = as_dataset(data)
    data.require_two_classes()
    check_folds(data, folds)
    seed, threads = whole_number("seed", seed, 0), thread_count(jobs)
    panel = _panel(DEFAULT_PANEL if learners is None else learners)
    rows = np.flatnonzero(data.y != NO_CLASS)
    if len(rows) < len(data):
        note(f"left out {counted(len(data) - len(rows), 'row')} without a class.")
    if (data.weights != 1).any():
        warn("the rows' weights are used in training, but as an item every row counts once.")
    picks = _out_of_fold_picks(list(panel.values()), data, folds, seed, threads, progress)[:, rows]
    correct, names = picks == data.y[rows], list(panel)
    if references:
        correct = np.vstack([correct, reference_answers(data.y[rows], seed)])
        names += REFERENCES
    labels = tuple(data.classes[index] for index in data.y[rows])
    items = [str(row + 1) for row in rows]
    votes = _votes(picks, data.classes)
    return PanelResponses(correct, names, items, labels, votes, data.relation, int(folds), seed)


def _panel(learners: Sequence[Any]) -> dict[str, Learner]:
    if not isinstance(learners, list | tuple) or len(learners) < 2:
        raise InputError(
            "one learner is a single respondent, and difficulty comes from comparing at least "
            "two. Name more with -W, or none for the default panel."
        )
    panel: dict[str, Learner] = {}
    for given in learners:
        learner = choose_learner(given)
        line = given if isinstance(given, str) else learner.command
        name = re.sub(r"\bweka\.classifiers\.(\w+\.)*", "", " ".join(line.split()))
        for earlier, other in panel.items():
            if other.command == learner.command:
                raise InputError(f"{earlier!r} and {name!r} are the same learner. Leave one out.")
        panel[name] = learner
    return panel


def _out_of_fold_picks(
    panel: list[Learner], data: Dataset, folds: int, seed: int, threads: int, progress: Progress
) -> Ints:
    """Learners × rows."""
    # Learners of one kind can share their tables.
    kinds = {type(learner): learner for learner in panel}
    tables = {
        kind: (one.load(data), one.load(data, hide_class=True)) for kind, one in kinds.items()
    }
    picks = np.full((len(panel), len(data)), NO_PICK)
    finished = itertools.count(1)

    def predict(task: tuple[int, tuple[Ints, Ints]]) -> None:
        place, (training, test) = task
        table, queries = tables[type(panel[place])]
        picks[place, test] = panel[place].train(table, training).predict(queries, test)[0]

    def report(*_: object) -> None:
        progress(next(finished), folds * len(panel))

    splits = stratified_folds(data, folds, seed)
    while wave := list(itertools.islice(splits, _FOLDS_AT_ONCE)):
        # Fold by fold, so that a learner that refuses the data does so early.
        tasks = [(place, split) for split in wave for place in range(len(panel))]
        map_in_threads(predict, tasks, threads, report)
    return picks


def _votes(picks: Ints, classes: Sequence[str]) -> tuple[str | None, ...]:
    tallies = (np.bincount(column[column != NO_PICK]) for column in picks.T)
    return tuple(classes[int(tally.argmax())] if len(tally) else None for tally in tallies)
