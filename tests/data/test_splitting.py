import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wekarank.data.splitting import stratified_split


@given(y=st.lists(st.integers(0, 5), max_size=60).map(np.array), share=st.floats(0, 1))
def test_every_row_is_on_one_side_and_every_class_is_trained_on(y, share):
    train, test = stratified_split(y, share, 1)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert (list(train), list(test)) == (sorted(train), sorted(test))
    assert set(y[train]) == set(y)


def test_each_class_is_split_in_the_ratio():
    y = np.repeat([0, 1, 2], [50, 30, 20])
    assert np.bincount(y[stratified_split(y, 0.3, 1)[1]]).tolist() == [15, 9, 6]


def test_many_small_classes_give_the_right_total():
    assert len(stratified_split(np.repeat(range(50), 2), 0.1, 1)[1]) == 10


def test_the_seed_decides_the_rows():
    first, again, other = (list(stratified_split(np.zeros(40), 0.5, seed)[1]) for seed in (1, 1, 2))
    assert first == again != other
