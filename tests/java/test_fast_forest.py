"""RandomForest's part: its stored form, its threads, sparse rows and larger tables."""

import struct
from dataclasses import replace

import jpype
import numpy as np
import pytest
import scipy.sparse

import wekarank as wr
from tests.bridge.public import evaluated
from tests.java.differential import LINES, Verdict, compare, parts_on
from tests.java.test_fast_j48 import whole
from wekarank import Attribute, Dataset
from wekarank.bridge.fast_parts import part_class
from wekarank.bridge.jvm import java_class
from wekarank.bridge.learner import WekaLearner, WekaModel
from wekarank.bridge.learner_lines import CLASSIFIER, from_line, options_of
from wekarank.bridge.serialization import stored_bytes
from wekarank.support.run import running

BY_THE_PART = Verdict(1, 1, 0)


@pytest.fixture(autouse=True)
def parts_are_on(monkeypatch):
    monkeypatch.setenv("WEKARANK_STOCK_WEKA", "")


def mixed(n_rows):
    """Numbers and labels, with counts of values on both sides of the 64 that fit a mask."""
    random = np.random.default_rng(1)
    counts = [2, 64, 65, 500, 3, 64, 65]
    columns = [random.permutation(n_rows) % count for count in counts]
    y = (columns[0] + columns[1] // 22 + columns[2] // 33 + random.integers(2, size=n_rows)) % 3
    attributes = [Attribute(f"x{index}") for index in range(4)]
    attributes += [Attribute.nominal(f"n{count}", map(str, range(count))) for count in counts[4:]]
    attributes.append(Attribute.nominal("class", "pqr"))
    return Dataset(np.column_stack([*columns, y]).astype(float), tuple(attributes), len(counts))


@pytest.mark.parametrize("line", ["RandomForest -I 3 -print", "FilteredClassifier -W RandomForest"])
def test_a_forest_of_whole_rows_answers_as_wekas_for_blocks_of_rows_with_gaps(line):
    data = mixed(1500)
    values = data.values.copy()
    values[400:, :-1][np.random.default_rng(2).random((1100, 7)) < 0.05] = np.nan
    if "-W" in line:
        line = line.replace("-W", "-F weka.filters.AllFilter -W") + " -- -I 3 -print"
    split = np.arange(400), np.arange(1500)
    assert compare(line, replace(data, values=values), [split]) == BY_THE_PART


def on_sparse_rows(seed, most_rows):
    data, random = whole(seed, most_rows, is_sparse=True), np.random.default_rng(seed)
    data = replace(data, weights=random.choice([1, 1 + seed % 3], data.n_rows))
    rows = np.arange(data.n_rows)
    training = random.choice(rows, data.n_rows * 3 // 4, replace=seed % 2)
    return compare(LINES["RandomForest"][seed % 8], data, [(training, rows)])


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
def test_every_bit_is_wekas_on_sparse_rows():
    assert [seed for seed in range(12) if on_sparse_rows(seed, 80) != BY_THE_PART] == []


def test_small_nodes_look_their_rows_up_in_the_full_columns_of_a_sparse_table():
    random = np.random.default_rng(1)
    full = random.normal(size=(600, 3)).round(1)
    y = (full[:, 0] + random.normal(size=600) > 0) + (full[:, 1] > 1) * 1.0
    values = np.column_stack([full, np.eye(80)[random.integers(80, size=600)], y])
    attributes = (*(Attribute(f"x{at}") for at in range(83)), Attribute.nominal("class", "pqr"))
    data, rows = Dataset(scipy.sparse.csr_array(values), attributes, 83), random.permutation(600)
    assert compare("RandomForest -I 3 -print", data, [(rows[:500], rows[500:])]) == BY_THE_PART


def test_a_cut_at_minus_zero_is_saved_with_its_sign():
    rows = [[-5e-324, 0], [0, 1]] * 4
    data = Dataset(np.array(rows), (Attribute("x"), Attribute.nominal("class", "pq")), 1)
    assert compare("RandomForest -I 3 -print", data, [(np.arange(8),) * 2]) == BY_THE_PART


def test_a_zero_with_a_sign_is_not_below_a_cut_at_zero():
    rows = [[-1, 0], [1, 1]] * 4 + [[-0.0, 1]]
    data = Dataset(np.array(rows), (Attribute("x"), Attribute.nominal("class", "pq")), 1)
    assert compare("RandomForest -I 3", data, [(np.arange(8), np.arange(9))]) == BY_THE_PART


def test_the_number_of_threads_has_no_say_in_the_saved_bytes():
    data, learner, saved = mixed(3000), WekaLearner("RandomForest -I 40"), set()
    for jobs in (1, 4):
        with running(jobs, None):
            saved.add(learner.train(learner.load(data), np.arange(3000)).to_bytes())
    assert (len(saved), learner.part_used) == (1, "RandomForest")


@pytest.mark.parametrize("options", ["", "-K 99 -S 5 -M 2 -depth 4 -num-decimal-places 3"])
def test_unpacked_trees_have_the_seeds_and_options_that_weka_leaves_in_them(options):
    data, learner, found = wr.read("iris"), WekaLearner(f"RandomForest -I 3 {options}"), []
    field = java_class("weka.classifiers.IteratedSingleClassifierEnhancer").class_
    field = field.getDeclaredField("m_Classifiers")
    field.setAccessible(True)
    for are_on in (False, True):
        with parts_on(are_on):
            model = learner.train(learner.load(data), np.arange(150))
        found.append(list(map(options_of, field.get(part_class("Packed").stock(model.classifier)))))
    assert (found[0], learner.part_used) == (found[1], "RandomForest")


def test_the_importance_of_attributes_is_left_to_weka():
    assert evaluated("RandomForest -I 2 -attribute-importance").fast_parts == ()


def real(number):
    return [0, *struct.pack(">d", number)]


#: Written from the format's description. A change that makes this fail breaks saved models.
TREE = bytes(
    [
        *(1, 4, *real(2.5)),  # The root, split by x at 2.5.
        *(201, 1, 3),  # 200 rows below, all of class q.
        *(6, 5, 2, 0, 4, 1, 3),  # 5 above, split by colour: 3 of p and 2 of q.
        *(3, 2),  # Red: 2 of p.
        *(4, 1, 2, 0, *real(0.75), 1, *real(2.25)),  # Green.
        *(1, 0),  # No blue.
    ]
)
ROWS = Dataset(
    np.array([[2, 0, 0], [3, 0, 0], [3, 1, 0], [3, 2, 0], [3, np.nan, 0]]),
    (
        Attribute("x"),
        Attribute.nominal("colour", ["red", "green", "blue"]),
        Attribute.nominal("class", "pq"),
    ),
    2,
)


def opened(trees, line="RandomForest -I 1 -print"):
    learner = from_line(line, CLASSIFIER)[0]
    header = WekaLearner(line).load(ROWS).subset(np.arange(0))
    objects = jpype.JObject[:]
    pack = objects([learner, header, jpype.JByte[:, :](trees)])
    return WekaModel.from_bytes(stored_bytes(objects([learner, pack])), "m")


def answers(model):
    return model.predict(WekaLearner("J48").load(ROWS), np.arange(5))[1]


@pytest.mark.parametrize("are_on", [True, False])
def test_the_stored_form_keeps_its_meaning(are_on):
    with parts_on(are_on):
        model = opened([TREE])
        assert answers(model)[:, 0] == pytest.approx([0, 1, 0.25, 0.6, 0.4 + 0.6 * 0.25])
    assert (
        "x < 2.5 : q (200/0)\nx >= 2.5\n|   colour = red : p (2/0)\n"
        "|   colour = green : q (3/0.75)\n|   colour = blue : p (0/0)\n"
    ) in model.describe()


def test_a_tree_that_is_deeper_than_the_stack_opens_answers_and_is_saved_again():
    model = opened([bytes([2, 4, 1, 2, 2]) * 200_000 + bytes([2, 3])])
    assert answers(WekaModel.from_bytes(model.to_bytes()))[:, 1].tolist() == [1] * 5


def test_a_damaged_forest_is_refused():
    shared = jpype.JByte[:](TREE)
    for trees, options in [
        ([TREE[:-1]], ""),
        ([TREE + b"\1"], ""),
        ([None], ""),
        ([TREE, TREE], ""),
        ([shared, shared], "-I 2"),
        ([TREE], "-I 1 -O"),
        ([bytes([1, 0])], ""),  # An empty root.
        ([bytes([1, 2])], ""),  # A leaf without weight.
        ([bytes([1, 1, 1, 2, 2])], ""),  # A third class.
        ([bytes([1, 1, 255, 255, 255, 255, 7])], ""),  # Two billion classes.
        ([bytes([1, 6, 0, 2, 2, 2, 3])], ""),  # A split by the class.
        ([bytes([1, 4, *real(np.nan), 2, 2, 2, 3])], ""),
        ([bytes([1, 5, 0, 2, 2, 2, 3, 1, 0])], ""),  # Nothing answers for the empty branch.
        ([bytes([1, 4, 1, 1, 1, 1, 0, 2, 1, 1, 1, 1, 2])], ""),  # Branches without weight.
    ]:
        with pytest.raises(wr.InputError, match="a stored forest is damaged"):
            opened(trees, f"RandomForest {options or '-I 1'}")
