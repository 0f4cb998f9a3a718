import numpy as np
import pytest
from hypothesis import given

from tests.bireduct import brute_force
from tests.bireduct.tables import numeric_table, simulated, tables
from wekarank import InputError, read
from wekarank.bireduct import find_bireduct, predict_vqnn


@given(tables(40))
def test_predictions_equal_the_definition(data):
    train, test = data.take(np.arange(data.n_rows) % 3 != 2), data
    assert predict_vqnn(train, test).tolist() == brute_force.vqnn(train, test)


def test_several_blocks_of_test_rows():
    data = simulated(500, ["real", "nominal", "few"], missing=0.1)
    train, test = data.take(range(300)), data.take(range(300, 500))
    assert predict_vqnn(train, test).tolist() == brute_force.vqnn(train, test)


def test_one_near_row_outweighs_two_far_ones():
    train = numeric_table([[0], [9], [10]], [1, 0, 0])
    assert predict_vqnn(train, numeric_table([[1], [6]], [0, 0])).tolist() == [1, 0]


def test_a_row_like_no_other_gets_the_vote_of_the_first_ten():
    train = numeric_table(np.arange(30)[:, None], [2] * 6 + [1] * 24)
    assert predict_vqnn(train, numeric_table([[1e308]], [np.nan])).tolist() == [2]


def test_without_features_the_largest_class_is_predicted():
    data = numeric_table(np.zeros((30, 0)), [0] * 10 + [1] * 20)
    assert set(predict_vqnn(data, data)) == {1}


def test_training_rows_without_a_class_do_not_vote():
    train = numeric_table([[0], [0], [1], [9]], [np.nan, np.nan, 1, 0])
    assert predict_vqnn(train, train).tolist() == [1, 1, 1, 0]


def test_unusable_data_is_refused():
    train = numeric_table([[0, 1], [1, 0]], [0, 1])
    with pytest.raises(InputError, match="attributes differ"):
        predict_vqnn(train, train.select([0, 2]))
    with pytest.raises(InputError, match="no row has a class"):
        predict_vqnn(numeric_table([[0, 1]], [np.nan]), train)


def test_names_and_frames_are_data_too():
    iris = read("iris")
    expected = predict_vqnn(iris, iris).tolist()
    assert predict_vqnn("iris", "iris").tolist() == expected
    found = find_bireduct(iris.to_frame())
    from_frame = predict_vqnn(found.reduced, found.transform(iris.to_frame().iloc[:, :-1]))
    assert from_frame.tolist() == predict_vqnn(found.reduced, found.transform(iris)).tolist()
