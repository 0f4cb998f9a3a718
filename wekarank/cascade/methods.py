"""The table of ranking methods. Nothing else names its rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.bridge.learner import WekaLearner
from wekarank.cascade.learner import Learner
from wekarank.cascade.loop import Ranking
from wekarank.cascade.model_cache import Mode, check_static_size
from wekarank.cascade.two_class import count_classes, count_pairs, one_vs_rest, pairwise
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import DEFAULT_K, list_length
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, argument, either

#: The most models that a method may train in the place of one. That allows 316 classes by pairs.
MAX_PARTS = 50_000


def by_probability(ranking: Ranking, class_weights: Floats, k: int) -> Ints:
    """Falling probability. Exact ties go to more training weight, then to the lower index."""
    by_weight = np.argsort(-class_weights, kind="stable")
    return by_weight[np.argsort(-ranking.probabilities[:, by_weight], axis=1, kind="stable")[:, :k]]


def _as_picked(ranking: Ranking, class_weights: Floats, k: int) -> Ints:
    return ranking.lists[:, :k]


def _unchanged(learner: Learner) -> Learner:
    return learner


@dataclass(frozen=True)
class Method:
    """A way from a learner and training rows to a list of classes for each test row.

    Attributes
    ----------
    title, description
        For tables, and to complete the sentence "The <name> ranks classes by ...".
    wrap
        The learner that it trains, given the user's. Methods with one ``wrap`` share their models.
    is_deep
        Whether it needs a model for each position, and not only the first model.
    order
        Rows × k classes, from the models' answers and each class's training weight.
    averages_ties
        Whether it is scored by its probabilities, over every order of tied classes. A list that is
        written or deployed cannot be an average, and always comes from ``order``.
    count_parts
        How many models ``wrap`` trains on this data in the place of one, if it trains several.
    """

    title: str
    description: str
    wrap: Callable[[Learner], Learner] = _unchanged
    is_deep: bool = False
    order: Callable[[Ranking, Floats, int], Ints] = by_probability
    averages_ties: bool = False
    count_parts: Callable[[Dataset], int] | None = None

    def depth(self, k: int) -> int:
        """How many levels of models lists of length ``k`` need."""
        return k if self.is_deep else 1

    def listed_probabilities(self, ranking: Ranking, lists: Ints) -> Floats:
        """What the model that chose each listed class gave it. NaN where none is listed."""
        if self.is_deep:
            found = ranking.certainties[:, : lists.shape[1]]
        else:
            found = np.take_along_axis(ranking.probabilities, lists, axis=1)
        return np.where(lists >= 0, found, np.nan)


METHODS = {
    "benchmark": Method("Benchmark", "the plain learner's probabilities", averages_ties=True),
    "cascade": Method(
        "Cascade", "picking one, and retraining without it", is_deep=True, order=_as_picked
    ),
    "prior": Method("Prior", "the plain learner's probabilities, ties going to the commoner class"),
    "pairwise": Method(
        "Pairwise",
        "the votes of a model for each pair",
        pairwise,
        averages_ties=True,
        count_parts=count_pairs,
    ),
    "one-vs-rest": Method(
        "One-vs-rest",
        "a model of each against the rest",
        one_vs_rest,
        averages_ties=True,
        count_parts=count_classes,
    ),
}
#: The thesis's comparison: what the other methods are measured against, and what it proposes.
BENCHMARK, CASCADE = DEFAULT_METHODS = ("benchmark", "cascade")
#: Advised in place of a method that needs many models, and the default for text.
ONE_MODEL = "prior"


def method_named(name: object) -> Method:
    return METHODS[one_of(argument("method"), name, METHODS)]


def chosen_methods(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """The names once checked, in the table's order. None stands for the default pair."""
    if given is None:
        return DEFAULT_METHODS
    setting = argument("methods")
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not names:
        raise InputError(f"{setting} is empty. Name some of {', '.join(METHODS)}.")
    for name in names:
        one_of(setting, name, METHODS)
    return tuple(name for name in METHODS if name in names)


def checked_length(
    k: int | None, data: Dataset, mode: Mode | None, names: Sequence[str], default: int = DEFAULT_K
) -> int:
    """The lists' length, if it suits the data and these methods stay within the limits."""
    length = list_length(k, len(data.classes), data.source, default)
    if mode == "static":
        check_static_size(len(data.classes), max(METHODS[name].depth(length) for name in names))
    for name in names:
        count_parts = METHODS[name].count_parts
        if count_parts is not None and (count := count_parts(data)) > MAX_PARTS:
            raise InputError(
                f"{name} on {len(data.classes):,} classes trains {count:,} models for each fold or "
                f"ranker, past the limit of {MAX_PARTS:,}. In its place use "
                f"{either(repr(ONE_MODEL), f'--method {ONE_MODEL}')}, which trains one.",
                data.source,
            )
    return length


def cheaper_way(names: Sequence[str], k: int | None, data: Dataset | None = None) -> str:
    """Advice for a long run of these methods, or nothing if each needs one model as it is."""
    if data is not None and len(data.classes) <= 2:
        return ""
    deep = [name for name in names if METHODS[name].is_deep and k != 1]
    dear = [name for name in names if name in deep or METHODS[name].count_parts]
    if not dear:
        return ""
    advice = f"In place of the many models of {' and '.join(dear)}, "
    advice += f"{argument('method', ONE_MODEL)} trains one."
    return f"{advice} A smaller {argument('k')} also needs fewer." if deep and k != 2 else advice


def trained_learners(
    learner: Learner, names: Sequence[str]
) -> tuple[list[Learner], dict[str, int]]:
    """What these methods train, with no part used yet; and each one's place in that."""
    wraps = list(dict.fromkeys(METHODS[name].wrap for name in names))
    own = learner.anew() if isinstance(learner, WekaLearner) else learner
    learners = [wrap(own) for wrap in wraps]
    return learners, {name: wraps.index(METHODS[name].wrap) for name in names}


def class_weights(data: Dataset, rows: Any = slice(None)) -> Floats:
    """Each class's training weight in these rows, which settles ties."""
    y, weights = data.y[rows], data.weights[rows]
    return np.bincount(y[y >= 0], weights[y >= 0], len(data.classes)).astype(float)
