"""Filters, against Weka's own classes put together in Java."""

import numpy as np
import pytest

import wekarank as wr
from wekarank.bridge.instances import load_table
from wekarank.bridge.jvm import java_class
from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.learner_lines import FILTER, known_classes
from wekarank.cascade.learner import choose_learner

DISCRETIZE = "weka.filters.supervised.attribute.Discretize"


def made(name, *options):
    instance = java_class(f"weka.{name}")()
    instance.setOptions(java_class("java.lang.String")[:](options))
    return instance


def wekas_confusion(data, filters):
    chain = made("filters.MultiFilter")
    chain.setFilters(filters)
    classifier = java_class("weka.classifiers.meta.FilteredClassifier")()
    classifier.setFilter(chain if len(filters) > 1 else filters[0])
    classifier.setClassifier(made("classifiers.trees.J48", "-M", "3"))
    rows = load_table(data).subset()
    evaluation = java_class("weka.classifiers.Evaluation")(rows)
    evaluation.crossValidateModel(classifier, rows, 5, java_class("java.util.Random")(1))
    return np.array(evaluation.confusionMatrix())


@pytest.mark.parametrize(
    ("lines", "classes"),
    [
        (["supervised.attribute.Discretize"], [["supervised.attribute.Discretize"]]),
        (["SpreadSubsample -M 1"], [["supervised.instance.SpreadSubsample", "-M", "1"]]),
        (
            ["remove -R 1,2", "supervised.instance.Resample -Z 60", "PKIDiscretize"],
            [
                ["unsupervised.attribute.Remove", "-R", "1,2"],
                ["supervised.instance.Resample", "-Z", "60"],
                ["unsupervised.attribute.PKIDiscretize"],
            ],
        ),
    ],
)
def test_filters_give_what_wekas_filtered_classifier_does(lines, classes):
    glass = wr.read("glass")
    expected = wekas_confusion(glass, [made(f"filters.{name}", *rest) for name, *rest in classes])
    result = wr.cross_validate(choose_learner("J48 -M 3", filters=lines), glass, k=1, folds=5)
    np.testing.assert_array_equal(result.cascade.confusion[0], expected)
    assert (expected != wekas_confusion(glass, [made("filters.AllFilter")])).any()


def test_selecting_attributes_for_labels_of_pure_noise_scores_chance():
    random = np.random.default_rng(1)
    noise = wr.Dataset.from_arrays(random.normal(size=(60, 1000)), np.arange(60) % 2)
    selection = "AttributeSelection -E CorrelationAttributeEval -S 'Ranker -N 20'"
    honest = wr.cross_validate(choose_learner("NaiveBayes", filters=selection), noise, folds=5)
    assert 30 < honest.cascade.accuracy[0] < 70

    # The same filter, fitted on all the rows first, finds what is not there.
    ranker = ("-E", "CorrelationAttributeEval", "-S", "Ranker -N 20")
    leaky, rows = (
        made("filters.supervised.attribute.AttributeSelection", *ranker),
        load_table(noise),
    )
    leaky.setInputFormat(rows.subset())
    leaked = wr.from_instances(java_class("weka.filters.Filter").useFilter(rows.subset(), leaky))
    assert wr.cross_validate("NaiveBayes", leaked, folds=5).cascade.accuracy[0] > 85


@pytest.mark.parametrize(
    ("line", "full"),
    [
        ("FilteredClassifier -F supervised.attribute.Discretize", DISCRETIZE),
        ('FilteredClassifier -F "MultiFilter -F supervised.attribute.Discretize"', DISCRETIZE),
        ("FilteredClassifier -F normalize", "weka.filters.unsupervised.attribute.Normalize"),
        ("Bagging -W j48", "weka.classifiers.trees.J48"),
        ("Bagging -W Logistic", "weka.classifiers.functions.Logistic"),
        ("BayesNet -Q global.K2", "weka.classifiers.bayes.net.search.global.K2"),
    ],
)
def test_short_names_resolve_inside_a_line(line, full):
    assert full in WekaLearner(line).command


@pytest.mark.parametrize(
    ("learner", "filters", "words"),
    [
        ("J48", "Discretize", "be supervised.attribute.Discretize or unsupervised.attribute.Disc"),
        ("FilteredClassifier -F Resample", None, "supervised.instance.Resample or unsupervised"),
        ("J48", "SMOTE", "pww-packages install SMOTE"),
        ("FilteredClassifier -F SMOTE", None, "pww-packages install SMOTE"),
        ("J48", "Normalise", "no Weka filter 'Normalise'. Did you mean 'Normalize'"),
        ("J48", "J48", "no Weka filter 'J48'"),
        ("J48", "Remove -Z", "Remove does not accept '-Z'.*-R -V"),
        ("J48 -Z", "Normalize", "J48 does not accept '-Z'"),
        ("J48", ["Normalize", ""], "filters takes Weka filters"),
        ("Bagging -W J84", None, "Did you mean 'J48'"),
        ('Bagging -W "J48 -C 0.1"', None, "Bagging -W J48 -- -C 0.1"),
    ],
)
def test_bad_names_are_refused_before_any_training(learner, filters, words):
    with pytest.raises(wr.InputError, match=words):
        choose_learner(learner, filters=filters)


def test_a_scikit_learn_learner_is_pointed_to_a_pipeline():
    from sklearn.naive_bayes import GaussianNB

    with pytest.raises(wr.InputError, match="Pipeline"):
        choose_learner(GaussianNB(), filters="Normalize")


@pytest.mark.parametrize(
    ("line", "short"),
    [
        ("weka.classifiers.trees.J48 -C 0.25 -M 2", "J48"),
        ("weka.classifiers.lazy.IBk -K 5", "IBk -K 5"),
        (
            f'FilteredClassifier -F "{DISCRETIZE} -K" -W weka.classifiers.functions.Logistic',
            'FilteredClassifier -F "supervised.attribute.Discretize -K" -W Logistic',
        ),
    ],
)
def test_a_tables_name_for_a_learner_is_as_short_as_can_be_typed_back(line, short):
    assert WekaLearner(line).short_text == short
    assert WekaLearner(short).command == WekaLearner(line).command


def test_filters_of_every_package_can_be_named_and_typed_back():
    filters = known_classes(FILTER)
    assert len(filters) > 70
    for name in filters[::9]:
        learner = choose_learner("ZeroR", filters=name)
        assert name in learner.command
        assert "weka." not in learner.short_text
        assert WekaLearner(learner.short_text).command == learner.command


@pytest.mark.parametrize(
    ("learner", "attribute"),
    [
        ("SMO", wr.Attribute("when", "date")),
        ("J48", wr.Attribute("text", "string", ["u", "v"])),
        ("NaiveBayesMultinomial", wr.Attribute.nominal("kind", "uv")),
    ],
)
def test_the_filter_that_a_refusal_suggests_works(learner, attribute):
    attributes = [wr.Attribute("x"), attribute, wr.Attribute.nominal("class", "ab")]
    data = wr.Dataset([[1 + at / 99, at % 2, at % 2] for at in range(12)], attributes, 2)
    with pytest.raises(wr.InputError, match="cannot use") as refusal:
        wr.cross_validate(learner, data, folds=2)
    suggested = str(refusal.value).partition("filters=")[2].strip("'")
    assert wr.cross_validate(learner, data, folds=2, filters=suggested).cascade.accuracy[0] == 100
