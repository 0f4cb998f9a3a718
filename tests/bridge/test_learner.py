import numpy as np
import pytest

import wekarank as wr
from tests.bridge.public import FEW_IRISES, evaluated, full_line
from tests.weka_oracle import J, classes_below, classifier
from wekarank.bridge.instances import load_table
from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.learner_lines import join_options, split_line

J48 = "weka.classifiers.trees.J48 -C 0.25 -M 2"
SMO = (
    "weka.classifiers.functions.SMO -C 1.0 -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1 "
    '-K "weka.classifiers.functions.supportVector.PolyKernel -E 1.0 -C 250007" '
    '-calibrator "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"'
)


@pytest.mark.parametrize("text", ["J48", "j48", ".J48", "trees.J48", J48, f"Scheme:    {J48}\n"])
def test_every_way_of_naming_a_learner(text):
    assert full_line(text) == J48


def test_a_line_from_the_explorer_comes_back_as_it_was():
    assert full_line(SMO) == full_line("SMO") == SMO


def test_smos_cache_is_off_only_for_a_linear_kernel_whose_cache_was_not_set():
    lines = ["SMO", "SMO -C 2", SMO, "SMO -K 'PolyKernel -E 2'", "SMO -K RBFKernel"]
    sizes = [WekaLearner(line)._classifier.getKernel().getCacheSize() for line in lines]
    assert sizes == [-1, -1, 250007, 250007, 250007]


def test_joined_options_split_back():
    words = ["-F", 'Remove -R "1, 2"', "C:\\my files\\x", "", "it's", "a\\b"]
    assert list(J("weka.core.Utils").splitOptions(join_options(words))) == words
    assert split_line(f"J48 {join_options(words)}")[1:] == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("J84", "Did you mean 'J48'"),
        ("LibSVM", "package LibSVM"),
        ("java.lang.String", "no Weka classifier"),
        ("AbstractClassifier", "no Weka classifier"),
        ("", "is empty"),
        ("J48 -Z", r"does not accept '-Z'.*-C -M"),
        ("IBk -K five", "not a number"),
        ('SMO -K "RBFKernel', "cannot read"),
        ("Bagging -W J48 -- -Z", "Illegal options: -Z"),
        ("IBk -K 0", "at least one neighbour"),
        ("RandomForest -I 0", "at least one iteration"),
        ('Vote -B "IBk -K 0"', "at least one neighbour"),
    ],
)
def test_bad_learners_are_refused(text, words):
    with pytest.raises(wr.InputError, match=words):
        evaluated(text)


def test_the_broken_pruning_of_this_weka_is_explained():
    with pytest.raises(wr.LearnerError, match=r"weka_jar=.*3\.9\.6"):
        wr.cross_validate("J48 -R", "iris")


def test_only_known_learners_are_taken_to_keep_no_state():
    iris, car = wr.read("iris"), wr.read("car")
    lines = ["J48", "RandomForest", "IBk", "Bagging -W IBk", "KStar"]
    assert [line for line in lines if not WekaLearner(line).keeps_state(iris)] == lines[:2]
    assert not WekaLearner("IBk").keeps_state(car)


def test_values_cross_unrounded_with_their_labels_and_weights():
    attributes = [
        wr.Attribute("x"),
        wr.Attribute("when", "date"),
        wr.Attribute("text", "string", ["é", "樫 😀"]),
        wr.Attribute.nominal("class", ["a b", "?"]),
    ]
    data = wr.Dataset(
        [[0.1 + 0.2, 1e12, 1, 1], [np.nan, 0, 0, 0]], attributes, 3, [0.5, 2], "caf\udce9"
    )
    rows = wr.to_instances(data).jobject
    np.testing.assert_array_equal([np.array(row.toDoubleArray()) for row in rows], data.values)
    assert [(row.stringValue(2), row.stringValue(3), row.weight()) for row in rows] == [
        ("樫 😀", "?", 0.5),
        ("é", "a b", 2),
    ]
    assert all(row.classIsMissing() for row in load_table(data, hide_class=True).subset())


@pytest.mark.parametrize("line", ["J48", "J48 -A", "J48 -U -M 1"])
def test_j48s_picks_are_wekas_own(line):
    data = wr.read("soybean")
    train, wekas = data.take(range(0, data.n_rows, 5)), classifier(line)
    wekas.buildClassifier(wr.to_instances(train).jobject)
    picks = [int(wekas.classifyInstance(row)) for row in wr.to_instances(data).jobject]
    found = wr.CascadeRanker(line).fit(train).predict(data)
    assert found.tolist() == [data.classes[pick] for pick in picks]


def test_j48_keeps_the_first_class_against_a_lead_within_its_tolerance(tmp_path):
    file = tmp_path / "close.arff"
    header = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"
    file.write_text(header + "0,a,{1}\n0,b,{1.0000001}\n")
    ranker = wr.CascadeRanker("J48").fit(file)
    assert ranker.predict(file).tolist() == ["a", "a"]
    assert ranker.predict_proba(file).argmax(axis=1).tolist() == [1, 1]


def test_a_filtered_classifier_learns_from_strings(cli):
    texts = [f"{word} number {at}" for at in range(10) for word in ("red", "green", "blue")]
    attributes = [wr.Attribute("text", "string", texts), wr.Attribute.nominal("class", "rgb")]
    data = wr.Dataset([[at, at % 3] for at in range(30)], attributes, 1)
    line = "FilteredClassifier -F StringToWordVector -W NaiveBayesMultinomial"
    assert wr.cross_validate(line, data).cascade.accuracy[0] == 100
    wr.CascadeRanker(line).fit(data).save("m")
    assert "\ngreen\t" in cli("info", "m", "--show").out


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
def test_every_classifier_that_trains_passes_the_class_filter(tmp_path):
    passed = []
    for name in classes_below("weka.classifiers", "weka.classifiers.Classifier"):
        try:
            ranker = wr.CascadeRanker(name, k=1).fit(FEW_IRISES)
            picks = ranker.predict(FEW_IRISES)
        except wr.WekarankError:
            continue
        ranker.save(tmp_path / "m")
        assert (wr.load(tmp_path / "m").predict(FEW_IRISES) == picks).all(), name
        passed.append(name)
    assert len(passed) >= 40


def test_the_class_filter_refuses_other_classes(tmp_path):
    hidden = J("java.util.ArrayList")([J("java.net.URI")("file:/x")])
    for content, words in ((hidden, "do not trust"), ("text", "not a Weka classifier")):
        J("weka.core.SerializationHelper").write(str(tmp_path / "a.model"), content)
        with pytest.raises(wr.InputError, match=words):
            evaluated(tmp_path / "a.model")
