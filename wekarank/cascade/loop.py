"""The cascade (Marques 2015, chapter 3): pick a class, retrain without it, pick again."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.cascade.learner import NO_PICK
from wekarank.cascade.model_cache import Excluded, ModelSource
from wekarank.cascade.workload import Workload
from wekarank.metrics.lists import Protocol
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import LearnerBalked, marked, warn
from wekarank.support.run import current_run, report_progress
from wekarank.support.threads import map_in_threads

#: Handing a level to another thread costs more than predicting this many rows.
_FEW_ROWS = 8


@dataclass(frozen=True)
class RankingRequest:
    """``rows`` of ``queries``, to be given ``k`` classes each, in that order, by ``source``.

    Lists are whole, unless ``actual`` or ``goes_on`` says that less will do. A row is then followed
    until its actual class is listed, as later positions change no count, and for as long as
    ``goes_on`` is true of its certainties so far and its position among ``rows``.

    ``excluded``, rows × classes, marks the classes that each row starts without.
    """

    source: ModelSource
    queries: Any
    rows: Ints
    k: int
    actual: Ints | None = None
    goes_on: Callable[[Floats, Ints], Bools] | None = None
    excluded: Bools | None = None


@dataclass(frozen=True)
class Ranking:
    """The answer to a `RankingRequest`.

    Attributes
    ----------
    lists
        Rows × k class indices, with -1 where a row was not followed or no class is left.
    probabilities
        Rows × classes, from the first model, whatever is excluded. The benchmark ranks these.
    certainties
        Rows × k: each pick's probability among the classes then unlisted; 1 without a model.
    """

    lists: Ints
    probabilities: Floats
    certainties: Floats

    @property
    def first_picks(self) -> Ints:
        """The first model's, with -1 where it gave no class any probability and so made none."""
        return np.where(self.probabilities.any(axis=1), self.lists[:, 0], NO_PICK)


def rank(
    requests: Sequence[RankingRequest],
    n_classes: int,
    protocol: Protocol = "weka",
) -> list[Ranking]:
    """Rank level by level, so that each model is needed once, for all of its rows together.

    A level's models lack that many classes, whether a row has listed them or started without them.
    """
    walks = [_Walk(request, n_classes, protocol) for request in requests]
    levels = max((walk.levels for walk in walks), default=0)
    workload = None
    if current_run().progress is not None:
        workload = Workload([(walk.request.source, walk.levels) for walk in walks], n_classes)
    report_progress(0, 1)
    for level in range(levels):
        groups = [group for walk in walks for group in walk.take_groups(level)]
        if workload is not None:
            sizes = ((group.walk.request.source, len(group.positions)) for group in groups)
            workload.begin_level(level, sizes)
        _run_level(groups, workload)
    report_progress(1, 1)
    return [walk.finish() for walk in walks]


@dataclass(frozen=True)
class _Group:
    """The rows, as positions in their request, that go on without the same classes."""

    walk: "_Walk"
    excluded: Excluded
    positions: Ints


def _run_level(groups: list[_Group], workload: Workload | None) -> None:
    def route(group: _Group, answers: tuple[Ints, Floats]) -> None:
        walk, positions = group.walk, group.positions
        walk.route(group, *answers)
        if workload is not None:
            workload.add(walk.request.source, len(positions), walk.count_wanted(positions))
        report_progress(0 if workload is None else workload.share, 1)

    if _is_brief(groups):
        for group in groups:
            route(group, group.walk.pick(group))
        return
    # The longest work starts first, so that no thread is left with it at the end.
    groups.sort(key=lambda group: -group.walk.request.source.rows_left(group.excluded))
    map_in_threads(lambda group: group.walk.pick(group), groups, on_done=route)


def _is_brief(groups: list[_Group]) -> bool:
    """Whether the caller can do the work itself, and still hear Ctrl-C in good time."""
    return sum(len(group.positions) for group in groups) <= _FEW_ROWS and all(
        group.walk.request.source.is_ready(group.excluded) for group in groups
    )


class _Walk:
    """One request on its way down the levels."""

    def __init__(self, request: RankingRequest, n_classes: int, protocol: Protocol) -> None:
        n_rows, k = len(request.rows), request.k
        self.request = request
        self._n_classes = n_classes
        self._k = k
        self._protocol = protocol
        self._ranking = Ranking(
            np.full((n_rows, k), NO_PICK, dtype=np.intp),
            np.zeros((n_rows, n_classes)),
            np.ones((n_rows, k)),
        )
        self._wanted: Bools = np.ones(n_rows, dtype=bool)
        self._waiting: dict[Excluded, list[Ints]] = defaultdict(list)
        self._waiting[frozenset()].append(np.arange(n_rows))
        # The level at which each row's list starts.
        self._starts = None if request.excluded is None else request.excluded.sum(axis=1)
        last_start = 0 if self._starts is None else int(self._starts.max(initial=0))
        self.levels = min(last_start + k, n_classes - 1)

    def take_groups(self, level: int) -> list[_Group]:
        if level >= self.levels:
            return []
        keeps_state = self.request.source.keeps_state
        last_wanted = np.flatnonzero(self._wanted).max(initial=-1) if keeps_state else -1
        groups = []
        for excluded in [key for key in self._waiting if len(key) == level]:
            parts = self._waiting.pop(excluded)
            positions = parts[0] if len(parts) == 1 else np.sort(np.concatenate(parts))
            wanted = positions[self._wanted[positions]]
            if keeps_state:
                # An unwanted row still changes the models that it meets, for the rows after it.
                end = wanted.max(initial=-1) if level == self.levels - 1 else last_wanted
                wanted = positions[positions <= end]
            if len(wanted):
                groups.append(_Group(self, excluded, wanted))
        return groups

    def count_wanted(self, positions: Ints) -> int:
        return int(np.count_nonzero(self._wanted[positions]))

    def pick(self, group: _Group) -> tuple[Ints, Floats]:
        """Picks and certainties. May run on any thread, and writes only to the group's own rows."""
        excluded, positions = group.excluded, group.positions
        left = self.request.source.classes_left(excluded)
        answers = self._ask_model(group, is_forced=len(left) < 2)
        if answers is not None and not excluded:
            self._ranking.probabilities[positions] = answers[1]
        if answers is None or (len(left) < 2 and self._protocol == "weka"):
            forced = min(left or set(range(self._n_classes)) - excluded)
            if answers is None and not excluded:
                self._ranking.probabilities[positions, forced] = 1
            return np.full(len(positions), forced, dtype=np.intp), np.ones(len(positions))

        picks, probabilities = answers
        unlisted = np.ones(self._n_classes, dtype=bool)
        unlisted[list(excluded)] = False
        if self._protocol == "thesis":
            picks = np.where(picks == NO_PICK, 0, picks)
        elif not (is_good := (picks != NO_PICK) & unlisted[picks]).all():
            next_best = np.where(unlisted, probabilities, -np.inf).argmax(axis=1)
            picks = np.where(is_good, picks, next_best)
        return picks, _certainties(picks, probabilities, unlisted)

    def _ask_model(self, group: _Group, is_forced: bool) -> tuple[Ints, Floats] | None:
        if is_forced and group.excluded and self._protocol == "weka":
            return None
        request = self.request
        rows = request.rows[group.positions]
        try:
            return request.source.predict(group.excluded, request.queries, rows)
        except LearnerBalked as error:
            if is_forced:
                return None
            if not group.excluded or self._protocol == "thesis":
                raise
            # The first model trained, so this learner only balks at the few rows that are left.
            warn(
                "the learner failed once some classes were excluded, so there the first model's "
                f"probabilities choose the next class. {marked(error)}",
                topic="balked",
            )
            return np.full(len(rows), NO_PICK), self._ranking.probabilities[group.positions]

    def route(self, group: _Group, picks: Ints, certainties: Floats) -> None:
        excluded, positions = group.excluded, group.positions
        if self._starts is None:
            self._list(excluded, positions, len(excluded), picks, certainties)
            return
        places = len(excluded) - self._starts[positions]
        # A row that starts later has met the first model only for its probabilities.
        self._send_to_their_starts(positions[places < 0])
        for place in np.unique(places[places >= 0]).tolist():
            here = places == place
            self._list(excluded, positions[here], place, picks[here], certainties[here])

    def _send_to_their_starts(self, positions: Ints) -> None:
        assert self.request.excluded is not None
        for excluded, members in equal_sets(self.request.excluded[positions]):
            self._waiting[excluded].append(positions[members])

    def _list(
        self, excluded: Excluded, positions: Ints, place: int, picks: Ints, certainties: Floats
    ) -> None:
        self._ranking.lists[positions, place] = picks
        self._ranking.certainties[positions, place] = certainties
        if place == self._k - 1:
            return
        if self.request.actual is not None or self.request.goes_on is not None:
            self._wanted[positions] &= self._is_wanted_after(positions, place)
        for pick in np.bincount(picks).nonzero()[0].tolist():
            chosen = positions[picks == pick]
            if pick in excluded:
                # Only the thesis protocol repeats a class. The row then meets the same model at
                # every later level, and gets the same answer.
                self._ranking.lists[chosen, place : self._n_classes - 1] = pick
                self._wanted[chosen] = False
            else:
                self._waiting[excluded | {pick}].append(chosen)

    def _is_wanted_after(self, positions: Ints, place: int) -> Bools:
        actual, goes_on = self.request.actual, self.request.goes_on
        wanted = np.zeros(len(positions), dtype=bool)
        if actual is not None:
            own = actual[positions, None]
            listed = self._ranking.lists[positions, : place + 1]
            wanted |= ((listed != own) & (own >= 0)).all(axis=1)
        if goes_on is not None:
            wanted |= goes_on(self._ranking.certainties[positions, : place + 1], positions)
        return wanted

    def finish(self) -> Ranking:
        """List the last of all the classes, which needs no model, where there is room for it."""
        lists, excluded = self._ranking.lists, self.request.excluded
        if excluded is None and self._k < self._n_classes:
            return self._ranking
        taken = np.zeros_like(self._ranking.probabilities, bool) if excluded is None else excluded
        places = (lists != NO_PICK).sum(axis=1)
        lacks_one = places + taken.sum(axis=1) == self._n_classes - 1
        rows = np.flatnonzero(lacks_one & (places < self._k))
        # The column added here takes the -1s.
        listed = np.pad(taken[rows], ((0, 0), (0, 1)))
        np.put_along_axis(listed, lists[rows], True, axis=1)
        lists[rows, places[rows]] = listed[:, :-1].argmin(axis=1)
        return self._ranking


def equal_sets(marks: Bools) -> list[tuple[Excluded, Ints]]:
    """Each different row of a rows × classes table, as a set, with the rows that have it."""
    members: dict[bytes, list[int]] = defaultdict(list)
    for row, packed in enumerate(np.packbits(marks, axis=1)):
        members[packed.tobytes()].append(row)
    return [
        (frozenset(np.flatnonzero(marks[rows[0]]).tolist()), np.array(rows, dtype=np.intp))
        for rows in members.values()
    ]


def _certainties(picks: Ints, probabilities: Floats, unlisted: Bools) -> Floats:
    totals = probabilities[:, unlisted].sum(axis=1)
    chosen = probabilities[np.arange(len(picks)), picks] * unlisted[picks]
    even = np.full(len(picks), 1 / np.count_nonzero(unlisted))
    return np.asarray(np.divide(chosen, totals, out=even, where=totals > 0))
