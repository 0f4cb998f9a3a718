"""The right/wrong matrix of a panel of learners, from their out-of-fold predictions."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekarank.bridge.fast_parts import disposable
from wekarank.bridge.folds import check_folds, stratified_folds
from wekarank.cascade.learner import NO_PICK, Learner
from wekarank.cascade.learners import choose_learner
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.evaluation.mislabels import mislabel_scores
from wekarank.irt import Responses
from wekarank.irt._responses import PanelResponses
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, counted, note, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, counting, no_progress
from wekarank.support.threads import map_in_threads, threads_for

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


def cross_validated_responses(
    data: Dataset | PathLike,
    learners: Sequence[Any] | None = None,
    *,
    folds: int = 10,
    seed: int = 1,
    references: bool = True,
    jobs: int | None = None,
    progress: Progress = no_progress,
    filters: Any = None,
) -> PanelResponses:
    """Which learners classify which rows correctly, in Weka's stratified cross-validation.

    Parameters
    ----------
    data
        A `Dataset`, a frame, a path or a bundled set's name.
    learners
        Two or more Weka lines or scikit-learn classifiers. The default is `DEFAULT_PANEL`.
    references
        Whether to add seven artificial respondents: always right, always wrong, the majority
        class, the minority class, and three that guess.
    folds, seed, jobs, progress, filters
        As in `cross_validate`.

    Returns
    -------
    PanelResponses
        `wekarank.irt.Responses`, with each row's ``labels``, ``votes`` and ``mislabel_scores``.

    Raises
    ------
    InputError
        If there are fewer than two different learners, or the data cannot be cross-validated.
    LearnerError
        If a learner fails.
    """
    data = as_dataset(data)
    data.require_two_classes()
    check_folds(data, folds)
    seed, threads = whole_number("seed", seed, 0), threads_for(jobs)
    panel = _panel(DEFAULT_PANEL if learners is None else learners, filters)
    rows = np.flatnonzero(data.y != NO_CLASS)
    if len(rows) < len(data):
        note(f"left out {counted(len(data) - len(rows), 'row')} without a class.")
    if (data.weights != 1).any():
        warn("the rows' weights are used in training, but as an item every row counts once.")
    found = _out_of_fold(list(panel.values()), data, folds, seed, threads, progress)
    picks, scores = found[0][:, rows], mislabel_scores(found[1][:, rows], data.y[rows])
    correct, names = picks == data.y[rows], list(panel)
    if references:
        correct = np.vstack([correct, reference_answers(data.y[rows], seed)])
        names += Responses.REFERENCES
    labels = tuple(data.classes[index] for index in data.y[rows])
    items = [str(row + 1) for row in rows]
    votes = _votes(picks, data.classes)
    return PanelResponses(
        correct, names, items, labels, votes, data.relation, int(folds), seed, scores
    )


def _panel(learners: Sequence[Any], filters: Any) -> dict[str, Learner]:
    if not isinstance(learners, list | tuple) or len(learners) < 2:
        raise InputError(
            "one learner is a single respondent, and difficulty comes from comparing at least "
            f"two. Name more with {argument('learners')}, or none for the default panel."
        )
    panel: dict[str, Learner] = {}
    for given in learners:
        learner = disposable(choose_learner(given, filters=filters))
        line = given if isinstance(given, str) else learner.command
        name = re.sub(r"\bweka\.classifiers\.(\w+\.)*", "", " ".join(line.split()))
        for earlier, other in panel.items():
            if other.command == learner.command:
                raise InputError(f"{earlier!r} and {name!r} are the same learner. Leave one out.")
        panel[name] = learner
    return panel


def _out_of_fold(
    panel: list[Learner], data: Dataset, folds: int, seed: int, threads: int, progress: Progress
) -> tuple[Ints, Floats]:
    """The picks, learners × rows, and the probabilities, learners × rows × classes."""
    # Learners of one kind can share their tables.
    kinds = {type(learner): learner for learner in panel}
    tables = {
        kind: (one.load(data), one.load(data, hide_class=True)) for kind, one in kinds.items()
    }
    picks = np.full((len(panel), len(data)), NO_PICK)
    probabilities = np.zeros((*picks.shape, len(data.classes)))
    report = counting(progress, folds * len(panel))

    def predict(task: tuple[int, tuple[Ints, Ints]]) -> None:
        place, (training, test) = task
        table, queries = tables[type(panel[place])]
        model = panel[place].train(table, training)
        picks[place, test], probabilities[place, test] = model.predict(queries, test)

    splits = stratified_folds(data, folds, seed)
    while wave := list(itertools.islice(splits, _FOLDS_AT_ONCE)):
        # Fold by fold, so that a learner that refuses the data does so early.
        tasks = [(place, split) for split in wave for place in range(len(panel))]
        map_in_threads(predict, tasks, threads, report)
    return picks, probabilities


def reference_answers(y: Ints, seed: int) -> Bools:
    """The answers of `Responses.REFERENCES` to rows of these classes.

    Among classes of equal size, the first is the majority and the last the minority.
    """
    classes, counts = np.unique(y, return_counts=True)
    guesses = np.random.default_rng(seed).choice(classes, size=(3, len(y)))
    always = np.ones(len(y), dtype=bool)
    majority, minority = classes[np.argsort(-counts, kind="stable")[[0, -1]]]
    return np.vstack([always, ~always, y == majority, y == minority, guesses == y])


def _votes(picks: Ints, classes: Sequence[str]) -> tuple[str | None, ...]:
    tallies = (np.bincount(column[column != NO_PICK]) for column in picks.T)
    return tuple(classes[int(tally.argmax())] if len(tally) else None for tally in tallies)
