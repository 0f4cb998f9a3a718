"""The cascade (Marques 2015, chapter 3): pick a class, retrain without it, pick again."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.ranking.learner import NO_PICK
from wekarank.ranking.rules import Protocol
from wekarank.ranking.sources import Excluded, TransientModels
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import LearnerError, warn
from wekarank.support.progress import Progress, counting, no_progress, part_of
from wekarank.support.threads import map_in_threads


@dataclass(frozen=True)
class Request:
    """``rows`` of ``queries``, to be ranked in that order by the models of ``source``.

    Lists are whole, unless ``actual`` or ``goes_on`` says that less will do. A row is then followed
    until its actual class is listed, as later positions change no count, and for as long as
    ``goes_on`` is true of its certainties so far.
    """

    source: TransientModels
    queries: Any
    rows: Ints
    actual: Ints | None = None
    goes_on: Callable[[Floats], Bools] | None = None


@dataclass(frozen=True)
class Ranking:
    """The answer to a `Request`.

    Attributes
    ----------
    lists
        Rows × k class indices, with -1 where a row was not followed.
    probabilities
        Rows × classes, from the first model. The benchmark ranks these.
    certainties
        Rows × k: each pick's probability among the classes then unlisted; 1 without a model.
    """

    lists: Ints
    probabilities: Floats
    certainties: Floats


def rank(
    requests: Sequence[Request],
    n_classes: int,
    k: int,
    protocol: Protocol = "weka",
    threads: int = 1,
    progress: Progress = no_progress,
) -> list[Ranking]:
    """Rank level by level, so that each model is needed once, for all of its rows together."""
    walks = [_Walk(request, n_classes, k, protocol) for request in requests]
    levels = min(k, n_classes - 1)
    for level in range(levels):
        groups = [group for walk in walks for group in walk.take_groups(level == levels - 1)]
        _run_level(groups, level, threads, part_of(progress, level, levels))
    return [walk.finish() for walk in walks]


@dataclass(frozen=True)
class _Group:
    """The rows, as positions in their request, that have listed the same classes so far."""

    walk: "_Walk"
    excluded: Excluded
    positions: Ints


def _run_level(groups: list[_Group], level: int, threads: int, progress: Progress) -> None:
    # The longest work starts first, so that no thread is left with it at the end.
    groups.sort(key=lambda group: -group.walk.request.source.rows_left(group.excluded))
    advance = counting(progress, len(groups))

    def route(group: _Group, picks: Ints) -> None:
        group.walk.route(group, picks, level)
        advance()

    progress(0, len(groups))
    map_in_threads(lambda group: group.walk.pick(group, level), groups, threads, route)


class _Walk:
    """One request on its way down the levels."""

    def __init__(self, request: Request, n_classes: int, k: int, protocol: Protocol) -> None:
        n_rows = len(request.rows)
        self.request = request
        self._n_classes = n_classes
        self._protocol = protocol
        self._ranking = Ranking(
            np.full((n_rows, k), NO_PICK, dtype=np.intp),
            np.zeros((n_rows, n_classes)),
            np.ones((n_rows, k)),
        )
        self._wanted: Bools = np.ones(n_rows, dtype=bool)
        self._waiting: dict[Excluded, list[Ints]] = {frozenset(): [np.arange(n_rows)]}

    def take_groups(self, is_last_level: bool) -> list[_Group]:
        waiting, self._waiting = self._waiting, defaultdict(list)
        last_wanted = np.flatnonzero(self._wanted).max(initial=-1)
        groups = []
        for excluded, parts in waiting.items():
            positions = np.sort(np.concatenate(parts))
            wanted = positions[self._wanted[positions]]
            if self.request.source.keeps_state:
                # An unwanted row still changes the models that it meets, for the rows after it.
                end = wanted.max(initial=-1) if is_last_level else last_wanted
                wanted = positions[positions <= end]
            if len(wanted):
                groups.append(_Group(self, excluded, wanted))
        return groups

    def pick(self, group: _Group, level: int) -> Ints:
        """Runs on a worker thread, and writes only to the group's own rows."""
        excluded, positions = group.excluded, group.positions
        left = self.request.source.classes_left(excluded)
        answers = self._ask_model(group, is_forced=len(left) < 2)
        if answers is not None and level == 0:
            self._ranking.probabilities[positions] = answers[1]
        if answers is None or (len(left) < 2 and self._protocol == "weka"):
            forced = min(left or set(range(self._n_classes)) - excluded)
            if answers is None and level == 0:
                self._ranking.probabilities[positions, forced] = 1
            return np.full(len(positions), forced, dtype=np.intp)

        picks, probabilities = answers
        unlisted = np.ones(self._n_classes, dtype=bool)
        unlisted[list(excluded)] = False
        if self._protocol == "thesis":
            picks = np.where(picks == NO_PICK, 0, picks)
        else:
            next_best = np.where(unlisted, probabilities, -np.inf).argmax(axis=1)
            picks = np.where((picks != NO_PICK) & unlisted[picks], picks, next_best)
        self._ranking.certainties[positions, level] = _certainties(picks, probabilities, unlisted)
        return picks

    def _ask_model(self, group: _Group, is_forced: bool) -> tuple[Ints, Floats] | None:
        if is_forced and group.excluded and self._protocol == "weka":
            return None
        request = self.request
        rows = request.rows[group.positions]
        try:
            return request.source.predict(group.excluded, request.queries, rows)
        except LearnerError as error:
            if is_forced:
                return None
            if not group.excluded or self._protocol == "thesis":
                raise
            # The first model trained, so this learner only balks at the few rows that are left.
            warn(
                "the learner failed once some classes were excluded, so there the first model's "
                f"probabilities choose the next class. {error}"
            )
            return np.full(len(rows), NO_PICK), self._ranking.probabilities[group.positions]

    def route(self, group: _Group, picks: Ints, level: int) -> None:
        self._ranking.lists[group.positions, level] = picks
        self._wanted[group.positions] &= self._is_wanted_after(group.positions, level)
        for pick in np.flatnonzero(np.bincount(picks)).tolist():
            positions = group.positions[picks == pick]
            if pick in group.excluded:
                # Only the thesis protocol repeats a class. The row then meets the same model at
                # every later level, and gets the same answer.
                self._ranking.lists[positions, level:] = pick
                self._wanted[positions] = False
            else:
                self._waiting[group.excluded | {pick}].append(positions)

    def _is_wanted_after(self, positions: Ints, level: int) -> Bools:
        actual, goes_on = self.request.actual, self.request.goes_on
        wanted = np.full(len(positions), actual is None and goes_on is None)
        if actual is not None:
            own = actual[positions, None]
            wanted |= ((self._ranking.lists[positions, : level + 1] != own) & (own >= 0)).all(
                axis=1
            )
        if goes_on is not None:
            wanted |= goes_on(self._ranking.certainties[positions, : level + 1])
        return wanted

    def finish(self) -> Ranking:
        lists = self._ranking.lists
        if lists.shape[1] == self._n_classes:
            followed = np.flatnonzero((lists[:, :-1] != NO_PICK).all(axis=1))
            listed = np.zeros((len(followed), self._n_classes), dtype=bool)
            np.put_along_axis(listed, lists[followed, :-1], True, axis=1)
            lists[followed, -1] = listed.argmin(axis=1)
        return self._ranking


def _certainties(picks: Ints, probabilities: Floats, unlisted: Bools) -> Floats:
    totals = probabilities[:, unlisted].sum(axis=1)
    chosen = probabilities[np.arange(len(picks)), picks] * unlisted[picks]
    even = np.full(len(picks), 1 / unlisted.sum())
    return np.asarray(np.divide(chosen, totals, out=even, where=totals > 0))
