"""The right/wrong matrix of a panel of learners, from their out-of-fold predictions."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekarank.bridge.folds import check_folds, stratified_folds
from wekarank.cascade.learner import NO_PICK, Learner, check_filters, choose_learner
from wekarank.cascade.out_of_fold import Entrant, out_of_fold
from wekarank.cascade.weights import scaled
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.irt.panel_responses import PanelResponses, panel_responses
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, counted, note, warn
from wekarank.support.files import PathLike
from wekarank.support.run import Progress, running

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


@running()
def cross_validated_responses(
    data: Dataset | PathLike,
    learners: Sequence[Any] | None = None,
    *,
    folds: int = 10,
    seed: int = 1,
    references: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
    filters: Any = None,
) -> PanelResponses:
    """Which learners classify which rows correctly, in Weka's stratified cross-validation.

    Parameters
    ----------
    data
        A `Dataset`, a frame, a path or a bundled set's name.
    learners
        Two or more lines or scikit-learn classifiers. The default is `DEFAULT_PANEL`.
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
    seed = whole_number("seed", seed, 0)
    panel = _panel(DEFAULT_PANEL if learners is None else learners, filters)
    for learner in panel.values():
        check_filters(learner, data, data)
    if unlabelled := int(np.count_nonzero(data.y == NO_CLASS)):
        note(f"left out {counted(unlabelled, 'row')} without a class.")
    if (data.weights != 1).any():
        warn("the rows' weights are used in training, but as an item every row counts once.")
    with running(jobs, progress):
        picks, probabilities = _first_answers(list(panel.values()), data, folds, seed)
    return panel_responses(
        data, list(panel), picks, probabilities, folds=int(folds), seed=seed, references=references
    )


def _panel(learners: Sequence[Any], filters: Any) -> dict[str, Learner]:
    if not isinstance(learners, list | tuple) or len(learners) < 2:
        raise InputError(
            "one learner is a single respondent, and difficulty comes from comparing at least "
            f"two. Name more with {argument('learners')}, or none for the default panel."
        )
    panel: dict[str, Learner] = {}
    for given in learners:
        learner = choose_learner(given, filters=filters)
        line = given if isinstance(given, str) else learner.command
        name = re.sub(r"\bweka\.classifiers\.(\w+\.)*", "", " ".join(line.split()))
        for earlier, other in panel.items():
            if other.command == learner.command:
                raise InputError(f"{earlier!r} and {name!r} are the same learner. Leave one out.")
        panel[name] = learner
    return panel


def _first_answers(
    panel: list[Learner], data: Dataset, folds: int, seed: int
) -> tuple[Ints, Floats]:
    """The picks, learners × rows, and the probabilities, learners × rows × classes."""
    picks = np.full((len(panel), len(data)), NO_PICK)
    probabilities = np.zeros((*picks.shape, len(data.classes)))
    entrants = [Entrant(learner) for learner in panel]
    for fold in out_of_fold(entrants, scaled(data), stratified_folds(data, folds, seed), folds):
        picks[:, fold.test] = [ranking.first_picks for ranking in fold.rankings]
        probabilities[:, fold.test] = [ranking.probabilities for ranking in fold.rankings]
    return picks, probabilities
