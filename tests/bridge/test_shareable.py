"""What a shared model's bytes give away, and that it still answers as the trained one does."""

import struct
from dataclasses import replace

import numpy as np
import pytest

from tests.bridge.patients import BAYES, IBK, J48, around, each_alone, filtered, patients, trained
from wekarank.bridge.instances import load_table
from wekarank.bridge.learner import WekaModel
from wekarank.bridge.learner_lines import join_options
from wekarank.bridge.shareable import holds_rows, shareable_bytes, unread_columns
from wekarank.bridge.tree_paths import tree_paths
from wekarank.data.attribute import Attribute

REMOVE = "Remove -R 1,2"
BOTH = {"id", "serial"}
SMO = "weka.classifiers.functions.SMO"
KERNELS = "weka.classifiers.functions.supportVector."
RANKER = '-S "weka.attributeSelection.Ranker -N 2" -E weka.attributeSelection.'
SELECT = f"weka.filters.supervised.attribute.AttributeSelection {RANKER}"


def vote(*lines):
    return join_options(["Vote", *(word for line in lines for word in ("-B", line))])


def shared(model, new_rows, unread=()):
    """The model's bytes, once they have been seen to answer and print as it does."""
    before = model.to_bytes()
    content = shareable_bytes(model, unread)
    assert model.to_bytes() == before
    assert b"wekarank" not in content
    loaded = WekaModel.from_bytes(content)
    assert loaded.describe() == model.describe()
    assert each_alone(loaded, scrambled(new_rows, unread)) == each_alone(model, new_rows)
    return content


def scrambled(data, names):
    values, attributes = np.array(data.values), list(data.attributes)
    for at in map(data.index_of, names):
        values[:, at] = [np.nan, 0, 70, 99]
        if attributes[at].kind == "nominal":
            attributes[at] = Attribute(attributes[at].name, "string", tuple(map(str, range(100))))
    return replace(data, values=values, attributes=tuple(attributes))


def numbers_in(content, values):
    return [value for value in values if struct.pack(">d", value) in content]


@pytest.mark.parametrize(
    ("line", "unread"),
    [
        (BAYES, set()),
        (J48, {"id"}),
        (filtered(REMOVE), BOTH),
        (filtered("RemoveByName -E id"), {"id"}),
        (filtered("RemoveUseless"), {"id"}),
        (filtered("Reorder -R 4,3,5"), BOTH),
        (filtered("Normalize", "ReplaceMissingValues", "Standardize", REMOVE), BOTH),
        (filtered("Discretize", REMOVE), BOTH),
        (filtered("NumericToNominal -R 2", REMOVE), BOTH),
        (filtered("Remove -R 1", f"{SELECT}ReliefFAttributeEval"), BOTH),
        (filtered("Remove -R 1", line=around("AttributeSelectedClassifier", J48)), BOTH),
        (around("MultiClassClassifier", filtered(REMOVE)), BOTH),
        (around("MultiClassClassifier -M 3", filtered("Center", REMOVE)), BOTH),
        (around("Bagging -I 3", filtered(REMOVE)), BOTH),
        (vote(filtered(REMOVE), filtered("Remove -R 1")), {"id"}),
        (vote(filtered(REMOVE), BAYES), set()),
        (filtered("AddExpression -E a2*a3", REMOVE), set()),
        (filtered("Remove -R 1", "PrincipalComponents", "Remove -R 1"), {"id"}),
        (filtered("Remove -R 1", f"{SELECT}PrincipalComponents"), {"id"}),
        (filtered("NominalToBinary", "RemoveByName -E id.*1|serial"), {"serial"}),
    ],
)
def test_unread_columns_leave_no_trace_and_change_no_answer(line, unread):
    data = patients("id", "serial")
    model = trained(line, data)
    assert unread_columns(model) == unread
    content = shared(model, data.take(range(4)), unread)
    assert not holds_rows(content)
    assert (b"patient-" in content) == ("id" not in unread)
    if "serial" in unread:
        assert b"7777." not in content
        assert not numbers_in(content, data.column(1))


def test_a_column_that_is_read_keeps_its_labels_though_it_is_named():
    model = trained(filtered("Remove -R 2"), patients("id", "serial"))
    assert WekaModel.from_bytes(shareable_bytes(model, BOTH)).describe() == model.describe()


def test_a_word_is_not_taken_for_the_column_of_its_name():
    data = patients("id", "note")
    model = trained(filtered("Remove -R 1", "StringToWordVector", "Discretize"), data)
    assert b"patient-" not in shared(model, data.take(range(4)), {"id"})

    data = patients("note")
    data = replace(data, attributes=(replace(data.attributes[0], name="id"), *data.attributes[1:]))
    assert not unread_columns(trained(filtered("StringToWordVector", "RemoveByName -E id"), data))


def test_string_columns_that_weka_crosses_are_both_read():
    data = patients("id", "note")
    ids = replace(data.attributes[0], kind="string")
    data = replace(data, attributes=(ids, *data.attributes[1:]))
    line = filtered("Remove -V -R 2,1,3-5", "RemoveByName -E id", "StringToWordVector")
    model = trained(line, data)
    assert "patient-" in model.describe()
    assert not unread_columns(model)


@pytest.mark.parametrize(
    "line",
    [
        "NaiveBayesMultinomialText",
        around("MultiClassClassifier", filtered("StringToWordVector")),
        around("MultiClassClassifier -M 3", filtered("StringToWordVector")),
        filtered("Normalize", "StringToWordVector"),
        filtered("StringToWordVector -tokenizer weka.core.tokenizers.CharacterNGramTokenizer"),
    ],
)
def test_no_training_text_stays(line):
    model = trained(line, patients("note"))
    assert b", trained, " in model.to_bytes()
    assert b", trained, " not in shared(model, patients("note", count=4, word="new"))


@pytest.mark.parametrize(
    "line",
    [
        f"{SMO} -M",
        "MultilayerPerceptron -I -N 5",
        "AdaBoostM1 -resume",
        around("FilteredClassifier -F weka.filters.unsupervised.attribute.AddExpression", BAYES),
        filtered("TimeSeriesDelta -R 1"),
        filtered(f"{SELECT}SymmetricalUncertAttributeEval"),
    ],
)
def test_rows_kept_by_accident_are_left_out(line):
    data = patients()
    model = trained(line, data)
    assert holds_rows(model.to_bytes()) or numbers_in(model.to_bytes(), data.column(0))
    content = shared(model, patients(count=4))
    assert not holds_rows(content)
    # A column's least and greatest value may stay, as its scale.
    assert not numbers_in(content, np.sort(data.column(0))[1:-1])


@pytest.mark.parametrize("line", [IBK, "KStar", "J48 -L", f"{SMO} -K {KERNELS}RBFKernel"])
def test_rows_that_a_learner_needs_are_kept_and_reported(line):
    assert holds_rows(shared(trained(line, patients()), patients(count=4)))


def test_no_date_stays_in_its_format():
    data = patients("serial")
    values = np.array(data.values)
    values[:, 0] = moment = 1_234_567_891_000
    data = replace(data, values=values, attributes=(Attribute("day", "date"), *data.attributes[1:]))
    model = trained("RandomTree", data)
    assert struct.pack(">q", moment) in model.to_bytes()
    assert struct.pack(">q", moment) not in shared(model, data.take([0]))


def test_a_string_kernel_keeps_its_texts():
    line = filtered("Remove -R 2,3", line=f"{SMO} -K {KERNELS}StringKernel")
    model = trained(line, patients("note", count=6))
    content, new_rows = shareable_bytes(model), patients("note", count=4, word="new")
    assert holds_rows(content)
    assert each_alone(WekaModel.from_bytes(content), new_rows) == each_alone(model, new_rows)


def test_a_shared_tree_still_gives_its_paths():
    data = patients()
    model = trained(J48, data)
    loaded = WekaModel.from_bytes(shareable_bytes(model))
    paths = [
        [path.steps for path in tree_paths(tree, load_table(data), np.arange(3), [0, 1, 2])]
        for tree in (model, loaded)
    ]
    assert all(paths[0])
    assert paths[0] == paths[1]
