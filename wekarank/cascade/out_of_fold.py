"""What learners say of rows that they did not train on.

Evaluation, calibration, `plan`, IRT's panel and the replications all get their answers here.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wekarank.cascade.learner import Learner, check_filters
from wekarank.cascade.loop import Ranking, RankingRequest, rank
from wekarank.cascade.model_cache import Cost, KeptModels, TransientModels
from wekarank.cascade.reduction_cache import Reduced, Reductions
from wekarank.cascade.text import fit_words, needs_words
from wekarank.data.dataset import Dataset
from wekarank.data.matching import without_new_classes
from wekarank.data.splitting import Pair
from wekarank.metrics.lists import Protocol
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import argument
from wekarank.support.run import stage, thread_count

#: Folds go down the levels together so that threads stay busy, but only so many at a time.
_FOLDS_AT_ONCE = 16


@dataclass(frozen=True)
class Entrant:
    """A learner, and how many levels of its cascade to go down.

    ``goes_on`` is as in `RankingRequest`.
    """

    learner: Learner
    depth: int = 1
    goes_on: Callable[[Floats, Ints], Bools] | None = None


@dataclass
class Fold:
    """One pair of training and test rows, with a ranking and a cost for each entrant."""

    train: Ints
    test: Ints
    reduced: Reduced | None = None
    rankings: list[Ranking] = field(default_factory=list)
    costs: list[Cost] = field(default_factory=list)

    @property
    def trained_rows(self) -> Ints:
        """Those of ``train`` that any reduction left."""
        return self.train if self.reduced is None else self.train[self.reduced.rows]


def out_of_fold(
    entrants: Sequence[Entrant],
    data: Dataset,
    pairs: Iterable[Pair],
    n_pairs: int,
    *,
    test: Dataset | None = None,
    until_hit: bool = True,
    protocol: Protocol = "weka",
    is_static: bool = False,
    reduce: str | None = None,
    seed: int = 1,
    reductions: Reductions | None = None,
) -> Iterator[Fold]:
    """Train each entrant on each pair's training rows, and rank its test rows.

    Parameters
    ----------
    pairs, n_pairs
        They are drawn as they are needed, since leave-one-out has very many.
    test
        The table that the test rows are from, if not ``data``. It has the same attributes, though
        its class may have further labels after those.
    until_hit
        Whether a row is followed only until its class is listed.
    is_static
        Whether every model is trained beforehand, needed or not.
    reduce, seed
        A reduction to fit on each pair's training rows. Calls with the same ``reductions`` share
        their fits.
    """
    tables = _Tables(entrants, data, data if test is None else test, until_hit, is_static)
    reductions = reductions or Reductions()
    # A static fold holds all its models at once, so it goes alone.
    at_once = 1 if is_static else max(_FOLDS_AT_ONCE, thread_count())
    waiting, done = iter(pairs), 0
    while folds := [Fold(*pair) for pair in itertools.islice(waiting, at_once)]:
        with stage(done, n_pairs, len(folds)):
            reducing = int(reduce is not None)
            if reduce is not None:
                with stage(0, 2):
                    fits = reductions.fit(reduce, data, [fold.train for fold in folds], seed)
                for fold, fit in zip(folds, fits, strict=True):
                    fold.reduced = fit
            with stage(reducing, reducing + 1):
                _answer(folds, tables, protocol)
        done += len(folds)
        yield from folds


def joined_rankings(rankings: Iterable[Ranking], order: Any = slice(None)) -> Ranking:
    """Folds' rankings one after another, or in this ``order`` of their rows."""
    fields = zip(*(vars(ranking).values() for ranking in rankings), strict=True)
    return Ranking(*(np.concatenate(parts)[order] for parts in fields))


class _Tables:
    """Hands the rows to the learners: once for each kind, unless a fold has columns of its own."""

    def __init__(
        self,
        entrants: Sequence[Entrant],
        train: Dataset,
        test: Dataset,
        until_hit: bool,
        is_static: bool,
    ) -> None:
        self.n_classes = len(train.classes)
        self._entrants = [(each, needs_words(each.learner, train)) for each in entrants]
        self._train, self._queries = train, without_new_classes(test, train)
        self._actual = test.y if until_hit else None
        self._kind = KeptModels if is_static else TransientModels
        self._loaded: dict[type, tuple[Any, Any]] = {}

    def requests(self, fold: Fold) -> Iterator[RankingRequest]:
        """One for each entrant. Those that need words share the fold's."""
        plain = self._train, self._queries
        wanting = [each.learner for each, as_words in self._entrants if as_words]
        own = worded = self._own_rows(fold) if wanting or fold.reduced is not None else plain
        if wanting:
            words = fit_words(wanting, own[0])
            worded = words.expand(own[0]), words.expand(own[1])
        actual = None if self._actual is None else self._actual[fold.test]
        for entrant, as_words in self._entrants:
            learner = entrant.learner
            if as_words or fold.reduced is not None:
                train, queries = worded if as_words else own
                tables = _load(learner, train, queries)
                rows, asked = np.arange(train.n_rows), np.arange(queries.n_rows)
            else:
                if type(learner) not in self._loaded:
                    self._loaded[type(learner)] = _load(learner, *plain)
                train, tables = self._train, self._loaded[type(learner)]
                rows, asked = fold.trained_rows, fold.test
            source = self._kind(learner, tables[0], rows, train.y[rows], learner.keeps_state(train))
            yield RankingRequest(source, tables[1], asked, entrant.depth, actual, entrant.goes_on)

    def _own_rows(self, fold: Fold) -> tuple[Dataset, Dataset]:
        train, queries = self._train.take(fold.trained_rows), self._queries.take(fold.test)
        if fold.reduced is not None:
            train, queries = (each.select(fold.reduced.columns) for each in (train, queries))
            for entrant, _ in self._entrants:
                check_filters(entrant.learner, train, self._train, argument("reduce"))
        return train, queries


def _load(learner: Learner, train: Dataset, queries: Dataset) -> tuple[Any, Any]:
    return learner.load(train), learner.load(queries, hide_class=True)


def _answer(folds: list[Fold], tables: _Tables, protocol: Protocol) -> None:
    work = [(fold, request) for fold in folds for request in tables.requests(fold)]
    requests = [request for _, request in work]
    static = [(each.source, each.k) for each in requests if isinstance(each.source, KeptModels)]
    for at, (models, depth) in enumerate(static):
        with stage(at, len(static) + 0.1):
            models.train_all(tables.n_classes, depth, with_single_class=protocol == "thesis")
    with stage(len(static), len(static) + 0.1, 0.1):
        rankings = rank(requests, tables.n_classes, protocol)
    for (fold, request), ranking in zip(work, rankings, strict=True):
        assert isinstance(request.source, TransientModels)
        fold.rankings.append(ranking)
        fold.costs.append(request.source.cost)
