"""Asking a cascade's models what spoke for the classes that they listed.

J48 gives the row's path. For any other learner it is the attributes or words whose removal most
lowers the class's probability.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, starmap
from typing import Any, TypeAlias, TypeVar

import numpy as np

from wekarank.bridge.tree_paths import Step, TreePath, is_tree, tree_paths
from wekarank.cascade.learner import NO_PICK
from wekarank.cascade.model_cache import Excluded
from wekarank.data.attribute import WORD, Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.dates import date_pattern
from wekarank.data.matching import without_new_classes
from wekarank.ranker.explanation import Condition, Explanation, Influence, Reason, Rule
from wekarank.ranker.fitted import needs_rows
from wekarank.ranker.listing import Listing
from wekarank.ranker.removals import TYPICAL_SHARES, removals, typical_values
from wekarank.support.arrays import Floats
from wekarank.support.errors import LearnerBalked
from wekarank.support.run import counting
from wekarank.support.threads import map_in_threads

_MOST_ATTRIBUTES = 3

Answer = TypeVar("Answer")
#: From a model, the rows' table and that model's picks, to an answer for each pick.
Question: TypeAlias = Callable[[Any, Any, list["Pick"]], list[Answer]]


@dataclass(frozen=True)
class Pick:
    """A class that ``row`` listed, among all but ``without``, by the model that lacks ``model``."""

    row: int
    label: int
    probability: float
    without: tuple[int, ...]
    model: Excluded


class Explainer:
    """``labels`` stand for the classes' names. ``learnt`` is the rows as the models see them."""

    def __init__(self, listing: Listing, labels: Sequence[Any] | None = None) -> None:
        self.ranker, self.models = listing.model, listing.model.models
        self.labels = labels or self.ranker.classes
        self.picks = list(_picks(listing))
        self.data = without_new_classes(listing.data, self.ranker.data)
        self.learnt = self.ranker.as_learnt(self.data)

    def explanations(self) -> list[Explanation]:
        """One for each row."""
        found = self.answers(self._by_model)
        return [
            Explanation(tuple(found.get(pick) or self._bare(pick) for pick in picks))
            for _, picks in groupby(self.picks, key=lambda pick: pick.row)
        ]

    def answers(self, question: Question[Answer]) -> dict[Pick, Answer]:
        """For the picks that a model made. Each model is fetched once, for all of its picks."""
        groups: dict[Excluded, list[Pick]] = defaultdict(list)
        table = self.models.learner.load(self.learnt, hide_class=True)
        for pick in self.picks:
            if len(self.models.classes_left(frozenset(pick.without))) >= 2:
                groups[self._answering(pick, table)].append(pick)
        answers = map_in_threads(
            lambda key: self._ask(key, table, groups[key], question),
            list(groups),
            on_done=counting(len(groups)),
        )
        return {pick: answer for group in answers for pick, answer in group.items()}

    def _answering(self, pick: Pick, table: Any) -> Excluded:
        if self.models.has_model(pick.model):
            return pick.model
        return list(self.models.stand_ins(pick.model, table, np.array([pick.row])))[-1][0]

    def _ask(
        self, key: Excluded, table: Any, picks: list[Pick], question: Question[Answer]
    ) -> dict[Pick, Answer]:
        try:
            answers = self.models.use(key, lambda model: question(model, table, picks))
        except LearnerBalked:
            if not key:
                raise
            # As in ranking, the first model stands in for one that cannot be trained.
            return self._ask(frozenset(), table, picks, question)
        return dict(zip(picks, answers, strict=True))

    def _by_model(self, model: Any, table: Any, picks: list[Pick]) -> list[Reason]:
        if is_tree(model):
            rows = np.array([pick.row for pick in picks])
            paths = tree_paths(model, table, rows, [pick.label for pick in picks])
            return list(map(self._by_path, picks, paths))
        typical = functools.lru_cache(self._typical)
        return [self._by_removal(pick, model, typical(frozenset(pick.without))) for pick in picks]

    def _typical(self, without: Excluded) -> Floats:
        """Among the classes that are left: an excluded one's values would favour its neighbour.

        A file without rows has only the quantiles of all classes together.
        """
        if self.ranker.digest is not None:
            return self.ranker.usual_values.quantiles(TYPICAL_SHARES)
        data = self.ranker.data
        return typical_values(data, np.flatnonzero((data.y >= 0) & ~np.isin(data.y, list(without))))

    def _bare(self, pick: Pick) -> Reason:
        without = tuple(self.labels[label] for label in pick.without)
        return Reason(self.labels[pick.label], pick.probability, without)

    def _by_path(self, pick: Pick, path: TreePath) -> Reason:
        own = self.learnt.take([pick.row]).dense()[0]

        def condition(step: Step, lift: float) -> Condition:
            attribute = self.learnt.attributes[step.attribute]
            observed = plain_value(attribute, own[step.attribute])
            if attribute.unit == WORD and step.value == 0:
                name, _, word = attribute.name.rpartition(":")
                return Condition(name, "has" if observed else "lacks", word, observed, lift)
            value = plain_value(attribute, step.value)
            return Condition(attribute.name, step.operator, value, observed, lift)

        trail = np.array(path.trail)
        totals, of_class = np.delete(trail, pick.without, axis=1).sum(axis=1), trail[:, pick.label]
        shares = np.divide(of_class, totals, out=np.zeros(len(trail)), where=totals > 0)
        lifts = np.divide(
            shares[1:], shares[:-1], out=np.ones(len(trail) - 1), where=shares[:-1] > 0
        )
        conditions = tuple(starmap(condition, _tightest(path.steps, lifts.tolist())))
        rule = Rule(conditions, float(totals[-1]), float(of_class[-1]), path.share)
        return replace(self._bare(pick), rule=rule)

    def _by_removal(self, pick: Pick, model: Any, typical: Floats) -> Reason:
        def predict(rows: Dataset) -> Floats:
            table = self.models.learner.load(self.ranker.as_learnt(rows), hide_class=True)
            return np.asarray(self.models.ask(model, table, np.arange(rows.n_rows))[1])

        row = self.data.take([pick.row])
        rivals = ~np.isin(np.arange(len(self.labels)), [pick.label, *pick.without])
        try:
            strongest = removals(predict, row, pick.label, rivals, typical)[:_MOST_ATTRIBUTES]
        except LearnerBalked as error:
            if self.ranker.data.n_rows:
                raise
            raise needs_rows("give reasons with a learner that takes no missing values") from error
        own, attributes = row.dense()[0], self.data.attributes
        influences = tuple(
            Influence(
                attributes[at].name,
                word or plain_value(attributes[at], own[at]),
                probability,
                fall / math.log(10),
                is_word=word is not None,
            )
            for at, word, probability, fall in strongest
        )
        return replace(self._bare(pick), attributes=influences)


def _picks(listing: Listing) -> Iterator[Pick]:
    is_deep, excluded = listing.model.recipe.method_kind.is_deep, listing.excluded
    for row, listed in enumerate(listing.lists.tolist()):
        struck = [] if excluded is None else np.flatnonzero(excluded[row]).tolist()
        picked = listing.ranking.lists[row].tolist() if is_deep else []
        for label, probability in zip(listed, listing.probabilities[row].tolist(), strict=True):
            if label == NO_PICK:
                break
            if label in picked:
                without = (*struck, *picked[: picked.index(label)])
                yield Pick(row, label, probability, without, frozenset(without))
            else:
                yield Pick(row, label, probability, tuple(struck), frozenset())


def _tightest(steps: Sequence[Step], lifts: Sequence[float]) -> list[tuple[Step, float]]:
    """Steps with their lifts, each merged into any later one that implies it."""
    merged: list[tuple[Step, float]] = []
    for step, lift in zip(steps, lifts, strict=True):
        lift *= math.prod(earlier for other, earlier in merged if _implies(step, other))
        merged = [*(entry for entry in merged if not _implies(step, entry[0])), (step, lift)]
    return merged


def _implies(later: Step, earlier: Step) -> bool:
    """Further down a tree, a bound is always tighter."""
    if later.attribute != earlier.attribute:
        return False
    return later.operator == "=" or later.operator == earlier.operator != "!="


def plain_value(attribute: Attribute, value: float) -> float | str | None:
    if math.isnan(value):
        return None
    if attribute.has_labels:
        return attribute.labels[int(value)]
    if attribute.kind == "date":
        return date_pattern(attribute.date_format).format(value)
    # A word's value is none of the user's own numbers.
    return round(float(value), 4) if attribute.unit == WORD else float(value)
