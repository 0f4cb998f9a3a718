"""Running one evaluation: its split's folds, its methods' models, and the gathered result."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace

import numpy as np

from wekarank.bridge import jvm
from wekarank.cascade.learner import Learner, check_filters
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import METHODS, class_weights, trained_learners
from wekarank.cascade.model_cache import Cost
from wekarank.cascade.out_of_fold import Entrant, Fold, joined_rankings, out_of_fold
from wekarank.cascade.reduction_cache import Reductions
from wekarank.cascade.weights import scaled
from wekarank.data.copies import have_copies
from wekarank.data.dataset import Dataset
from wekarank.data.splitting import Pair
from wekarank.evaluation.result import Evaluation, FoldRecord
from wekarank.evaluation.settings import EvaluationSettings
from wekarank.metrics.scoring import checked_weights
from wekarank.support.errors import InputError, argument, counted, either, warn
from wekarank.support.version import __version__


def run_evaluation(
    learner: Learner,
    data: Dataset,
    settings: EvaluationSettings,
    *,
    test: Dataset | None = None,
    full_lists: bool = False,
    reductions: Reductions | None = None,
    drawn: Sequence[Pair] | None = None,
) -> Evaluation:
    """``test`` and ``reductions`` are as for `out_of_fold`. ``drawn`` replaces the split's."""
    start = time.perf_counter()
    pairs, count = settings.pairs(data) if drawn is None else (iter(drawn), len(drawn))
    train = settings.features(data if settings.protocol == "thesis" else scaled(data))
    check_filters(learner, train, data, settings.option)
    if test is not None:
        pairs = ((rows, np.arange(test.n_rows)) for rows, _ in pairs)
    tested = train if test is None else test
    if settings.protocol != "thesis":
        checked_weights(tested.weights, tested.y, tested.source)
    if not full_lists:
        pairs = _requiring_a_class(pairs, count, tested)
    learners, places = trained_learners(learner, settings.methods)
    entrants = [
        Entrant(each, max(METHODS[name].depth(settings.k) for name in places if places[name] == at))
        for at, each in enumerate(learners)
    ]
    folds = list(
        out_of_fold(
            entrants,
            train,
            pairs,
            count,
            test=test,
            until_hit=not full_lists,
            protocol=settings.protocol,
            is_static=settings.mode == "static",
            reduce=settings.reduce,
            seed=settings.seed or 0,
            reductions=reductions,
        )
    )
    classes = [np.count_nonzero(np.bincount(train.y[fold.trained_rows] + 1)[1:]) for fold in folds]
    if one_class := sum(int(count < 2) for count in classes):
        warn(
            f"{train.relation}: in {counted(one_class, 'fold')}, the training rows have fewer than "
            "two classes, so the lists there say nothing of the learner. Let more rows train."
        )

    records = tuple(_record(fold, places, data, train, settings) for fold in folds)
    rows = np.concatenate([fold.test for fold in folds])
    order = np.argsort(rows, kind="stable")
    rows, sizes = rows[order], [len(fold.test) for fold in folds]

    def answers_of(name: str) -> Iterator[Ranking]:
        for fold, record in zip(folds, records, strict=True):
            ranking = fold.rankings[places[name]]
            lists = METHODS[name].order(ranking, record.class_weights, settings.k)
            yield replace(ranking, lists=lists)

    return Evaluation(
        settings=settings,
        classes=tested.classes,
        rows=rows,
        fold=np.repeat(np.arange(1, len(folds) + 1), sizes)[order],
        actual=tested.y[rows],
        weights=tested.weights[rows],
        has_copy=have_copies(((fold.train, fold.test) for fold in folds), train, tested)[order],
        answers={name: joined_rankings(answers_of(name), order) for name in settings.methods},
        has_full_lists=full_lists,
        fold_records=records,
        versions={"wekarank": __version__, **(jvm.versions() if jvm.is_running() else {})},
        seconds=time.perf_counter() - start,
        fast_parts=tuple({part for each in learners if (part := getattr(each, "part_used", None))}),
    )


def _requiring_a_class(pairs: Iterator[Pair], count: int, tested: Dataset) -> Iterator[Pair]:
    """The same pairs. The last raises an error, before it is worked on, if none can be scored."""
    is_scored = False
    for number, pair in enumerate(pairs, start=1):
        is_scored = is_scored or bool((tested.y[pair[1]] >= 0).any())
        if number == count and not is_scored:
            rankings = either("rankings=True", f"{argument('rankings')} FILE")
            raise InputError(
                f"no test row has a known {tested.class_attribute.name!r}, so there is nothing to "
                f"score. To get the lists alone, evaluate with {rankings}, or use "
                f"{either('CascadeRanker', 'train and rank')}.",
                tested.source,
            )
        yield pair


def _record(
    fold: Fold,
    places: Mapping[str, int],
    data: Dataset,
    train: Dataset,
    settings: EvaluationSettings,
) -> FoldRecord:
    """``data`` still has the split's column, which ``train`` lacks."""
    reduced = fold.reduced
    return FoldRecord(
        training_rows=len(fold.trained_rows),
        training_attributes=(train.n_attributes if reduced is None else len(reduced.columns)) - 1,
        cost=Cost(*map(sum, zip(*map(astuple, fold.costs), strict=True))),
        reduction_seconds=0 if reduced is None else reduced.seconds,
        split_rows=len(fold.train),
        class_weights=class_weights(train, fold.trained_rows),
        method_costs={
            name: fold.costs[at] if METHODS[name].is_deep else fold.costs[at].of_first_model()
            for name, at in places.items()
        },
        tested_values=settings.tested_values(data, fold.test),
    )
