"""The loop and the model sources, with a toy learner whose answers are awkward on purpose."""

import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekarank.cascade.loop import RankingRequest, rank
from wekarank.cascade.model_cache import Eviction, KeptModels, TransientModels, check_static_size
from wekarank.metrics.lists import metrics_of_lists
from wekarank.support.errors import HeapError, InputError
from wekarank.support.run import running

CLASSES = 5


class Toy:
    """Picks at random, even listed classes or none, and remembers the rows that it has seen."""

    def __init__(self, seed=0):
        self.seed, self.is_full, self.room = seed, False, None

    def memory_is_over(self, share):
        return self.is_full

    def train(self, table, rows):
        if self.room is not None and len(self.source.kept) >= self.room:
            raise HeapError("full")
        return Toy(int(rows.sum()))

    def copy(self):
        return Toy(self.seed)

    def predict(self, table, rows):
        answers = []
        for row in rows:
            random = np.random.default_rng([self.seed, row])
            answers.append((random.integers(-1, CLASSES), random.random(CLASSES)))
            self.seed += int(row % 3 == 0)
        return tuple(map(np.array, zip(*answers, strict=True)))


def source_of(kind, y, learner=None, **options):
    return kind(learner or Toy(), None, np.arange(len(y)), np.array(y), True, **options)


def lists_from(source, k, actual=None, threads=1):
    with running(threads):
        return rank([RankingRequest(source, None, np.arange(12), k, actual)], CLASSES)[0].lists


labels = st.lists(st.integers(-1, CLASSES - 1), min_size=12, max_size=12)


@given(labels, st.integers(1, CLASSES))
def test_every_source_gives_the_same_lists_without_repeats(y, k):
    expected = lists_from(source_of(TransientModels, y), k)
    assert all(len(set(row)) == k and min(row) >= 0 for row in expected.tolist())

    static = source_of(KeptModels, y)
    static.train_all(CLASSES, k)
    trained = static.cost.models
    capped = source_of(KeptModels, y, eviction=Eviction(max_models=2))
    for source in (static, capped, static, capped):
        assert (lists_from(source, k, threads=3) == expected).all()
    assert static.cost.models == trained
    assert len(capped.kept) <= 2


@given(labels, labels, st.integers(1, CLASSES))
def test_dropping_hits_changes_no_count_even_for_a_learner_with_state(y, actual, k):
    actual, classes = np.array(actual), tuple(range(CLASSES))
    full, quick = (lists_from(source_of(TransientModels, y), k, known) for known in (None, actual))
    expected = metrics_of_lists(actual, full, classes).confusion
    assert (metrics_of_lists(actual, quick, classes).confusion == expected).all()


def test_the_last_class_with_rows_comes_first_and_then_the_rest_by_index():
    source = source_of(TransientModels, [3, 3])
    assert lists_from(source, CLASSES)[0].tolist() == [3, 0, 1, 2, 4]
    assert source.cost.models == 1


@pytest.mark.parametrize(("k", "count"), [(1, 1), (2, 6), (3, 16), (4, 26), (5, 26)])
def test_static_mode_trains_the_counted_models(k, count):
    source = source_of(KeptModels, range(CLASSES))
    source.train_all(CLASSES, k)
    assert check_static_size(CLASSES, k) == source.cost.models == count


def test_a_static_cascade_past_the_limit_points_to_dynamic_mode():
    with pytest.raises(InputError, match=r"12,384 models.*mode='dynamic'"):
        check_static_size(42, 4)


def serve(source, rows_by_class):
    for label, rows in enumerate(rows_by_class):
        source.predict(frozenset([label]), None, np.arange(rows))


def test_a_full_heap_drops_the_share_that_served_fewest_rows():
    source = source_of(KeptModels, range(CLASSES), eviction=Eviction(drop_share=0.4))
    serve(source, [5, 1, 4, 2, 3])
    source.learner.is_full = True
    source.predict(frozenset(), None, np.arange(1))
    assert sorted(map(sorted, source.kept)) == [[], [0], [2], [4]]


def test_running_out_of_heap_drops_models_and_tries_again():
    learner = Toy()
    learner.source = source_of(KeptModels, range(CLASSES), learner, eviction=Eviction())
    learner.room = 2
    serve(learner.source, [5, 1, 4])
    assert sorted(map(sorted, learner.source.kept)) == [[0], [2]]
    learner.room = 0
    with pytest.raises(HeapError):
        serve(learner.source, [1, 1])


def test_a_model_that_overflows_the_heap_in_use_is_not_retrained_for_ever():
    def overflow(model):
        raise HeapError("full")

    source = source_of(KeptModels, range(CLASSES), eviction=Eviction())
    serve(source, [1, 1])
    with pytest.raises(HeapError):
        source.use(frozenset(), overflow)
    assert (source.kept, source.cost.models) == ([frozenset()], 3)


@pytest.mark.parametrize("setting", [{"heap_threshold": 90}, {"drop_share": 0}, {"max_models": 0}])
def test_eviction_settings_are_checked(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Eviction(**setting)


class Forgetful(Toy):
    """As awkward, but with no memory of earlier rows."""

    def train(self, table, rows):
        return Forgetful(int(rows.sum()))

    def predict(self, table, rows):
        answers = [Toy(self.seed).predict(table, [row]) for row in rows]
        return tuple(map(np.concatenate, zip(*answers, strict=True)))


def ranked(source, k, rows=range(12), **request):
    return rank([RankingRequest(source, None, np.array(rows), k, **request)], CLASSES)[0]


def forgetful_source(y):
    return TransientModels(Forgetful(), None, np.arange(len(y)), np.array(y), False)


counts = st.lists(st.integers(0, CLASSES - 1), min_size=12, max_size=12)


@given(labels, counts, st.integers(1, CLASSES))
def test_excluding_the_head_of_a_list_gives_the_rest_of_it(y, heads, k):
    whole = ranked(forgetful_source(y), CLASSES)
    excluded = np.zeros((12, CLASSES), dtype=bool)
    for row, head in enumerate(heads):
        excluded[row, whole.lists[row, :head]] = True
    source = forgetful_source(y)
    rest = ranked(source, k, excluded=excluded)

    assert (rest.probabilities == whole.probabilities).all()
    for row, head in enumerate(heads):
        assert rest.lists[row].tolist() == [*whole.lists[row, head:], *[-1] * head][:k]
        assert rest.certainties[row].tolist() == [*whole.certainties[row, head:], *[1] * head][:k]


def test_a_model_is_trained_once_for_rows_that_list_a_class_and_rows_that_start_without_it():
    source = forgetful_source(range(CLASSES))
    first = ranked(source, 1, rows=[0]).lists[0, 0]
    source.cost.models = 0
    ranked(source, 2, rows=[0, 0], excluded=np.arange(CLASSES) == np.array([[-1], [first]]))
    assert source.cost.models == 3


def test_one_row_stays_on_the_callers_thread_unless_a_model_must_be_trained():
    threads = []

    class Watched(Forgetful):
        def train(self, table, rows):
            return self

        def predict(self, table, rows):
            threads.append(threading.current_thread())
            return super().predict(table, rows)

    source = KeptModels(Watched(), None, np.arange(CLASSES), np.arange(CLASSES), False)
    for _ in range(2):
        ranked(source, 2, rows=[0])
    assert [thread is threading.current_thread() for thread in threads] == [False] * 2 + [True] * 2
