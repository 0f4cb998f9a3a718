"""Filters, against Weka's own classes put together in Java."""

import numpy as np
import pytest

import wekarank as wr
from tests.bridge.public import evaluated, full_line
from tests.data.tables import BUNDLED
from tests.evaluation.weka_folds import wekas_test_order
from tests.weka_oracle import J, classes_below, classifier, command_of, weka_evaluation
from wekarank.bridge.learner import WekaLearner

DISCRETIZE = "weka.filters.supervised.attribute.Discretize"
ZERO_R = "weka.classifiers.rules.ZeroR"


def made(name, *options):
    instance = J(f"weka.{name}")()
    instance.setOptions(J("java.lang.String")[:](options))
    return instance


def wekas_confusion(data, filters):
    chain = made("filters.MultiFilter")
    chain.setFilters(filters)
    classifier = J("weka.classifiers.meta.FilteredClassifier")()
    classifier.setFilter(chain if len(filters) > 1 else filters[0])
    classifier.setClassifier(made("classifiers.trees.J48", "-M", "3"))
    rows = wr.to_instances(data).jobject
    evaluation = J("weka.classifiers.Evaluation")(rows)
    evaluation.crossValidateModel(classifier, rows, 5, J("java.util.Random")(1))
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
    result = wr.cross_validate("J48 -M 3", glass, k=1, folds=5, filters=lines)
    np.testing.assert_array_equal(result.cascade.confusion[0], expected)
    assert (expected != wekas_confusion(glass, [made("filters.AllFilter")])).any()


SAMPLE = "supervised.instance.Resample"


@pytest.mark.parametrize(
    ("learner", "filters"),
    [
        ("RandomTree -S {}", ["Normalize"]),
        ("RandomTree -S {}", ["Normalize", SAMPLE]),
        ("MultilayerPerceptron -N 2 -S {}", ["Normalize"]),
        ("J48", [SAMPLE + " -S {}"]),
        ("J48", ["Normalize", "RandomProjection -N 3 -R {}"]),
        ("J48", [f'MultiFilter -F "{SAMPLE} -S {{}}"']),
        ("RandomTree -S 5", [SAMPLE + " -S {}", "Randomize -S 2147483647"]),
    ],
)
def test_each_seed_counts_behind_filters_and_the_scheme_repeats_it_in_weka(learner, filters):
    answers, order = set(), wekas_test_order(wr.read("glass"), 2)
    for seed in (0, 1, 2):
        seeded = [line.format(seed) for line in filters]
        result = wr.cross_validate(learner.format(seed), "glass", 1, folds=2, filters=seeded)
        scheme = result.to_dict()["settings"]["learner"].removeprefix("weka.")
        theirs = weka_evaluation(scheme, BUNDLED["glass"], 2).predictions()
        assert result.probabilities[order].tolist() == [list(one.distribution()) for one in theirs]
        answers.add(result.probabilities.tobytes())
    assert len(answers) == 3


def test_default_seeds_and_a_written_filtered_classifier_stay_wekas():
    given = full_line("MultilayerPerceptron -N 2 -S 0", filters="Randomize -S 42")
    assert given == full_line("FilteredClassifier -F Randomize -W MultilayerPerceptron -- -N 2")
    written = "FilteredClassifier -F Normalize -W RandomTree -- -S 2"
    assert " -S 1 -W " in full_line(written)


@pytest.mark.parametrize("method", ["cascade", "pairwise", "one-vs-rest"])
def test_seeds_behind_filters_count_in_sweeps_and_in_updated_models(method, tmp_path):
    settings = {"filters": "Normalize", "folds": 2, "methods": method, "reports": False}
    batch = wr.run_batch("glass", "RandomTree -S {2,3}", tmp_path / "batch", k=1, **settings)
    assert batch.to_frame()["accuracy"].nunique() == 2

    glass, lists = wr.read("glass"), []
    for seed in (2, 3):
        ranker = wr.CascadeRanker(f"RandomTree -S {seed}", 2, method=method, filters="Normalize")
        ranker.fit(glass.take(range(50))).save(tmp_path / "model", data=True)
        lists.append(wr.load(tmp_path / "model").update(glass.take(range(50, 99))).rank(glass))
        assert lists[-1].tolist() == ranker.fit(glass.take(range(99))).rank(glass).tolist()
    assert lists[0].tolist() != lists[1].tolist()


def test_selecting_attributes_for_labels_of_pure_noise_scores_chance():
    random = np.random.default_rng(1)
    noise = wr.Dataset.from_arrays(random.normal(size=(60, 1000)), np.arange(60) % 2)
    selection = "AttributeSelection -E CorrelationAttributeEval -S 'Ranker -N 20'"
    honest = wr.cross_validate("NaiveBayes", noise, folds=5, filters=selection)
    assert 30 < honest.cascade.accuracy[0] < 70

    # The same filter, fitted on all the rows first, finds what is not there.
    ranker = ("-E", "CorrelationAttributeEval", "-S", "Ranker -N 20")
    leaky, rows = (
        made("filters.supervised.attribute.AttributeSelection", *ranker),
        wr.to_instances(noise).jobject,
    )
    leaky.setInputFormat(rows)
    leaked = wr.from_instances(J("weka.filters.Filter").useFilter(rows, leaky))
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
    assert full in full_line(line)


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
        evaluated(learner, filters=filters)


def test_a_scikit_learn_learner_is_pointed_to_a_pipeline():
    from sklearn.naive_bayes import GaussianNB

    with pytest.raises(wr.InputError, match="Pipeline"):
        evaluated(GaussianNB(), filters="Normalize")


def name_in_tables(line, folder, **options):
    planned = wr.run_batch("iris", line, folder, dry_run=True, **options)
    return planned.to_dict()["missing"][0]["learner"]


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
def test_a_tables_name_for_a_learner_is_as_short_as_can_be_typed_back(tmp_path, line, short):
    assert name_in_tables(line, tmp_path) == short
    assert full_line(short) == full_line(line)


def test_filters_of_every_package_can_be_named_and_typed_back(tmp_path):
    filters = classes_below("weka.filters", "weka.filters.Filter")
    assert len(filters) > 70
    for name in filters[::9]:
        short = name_in_tables(f"FilteredClassifier -F {name} -W ZeroR", tmp_path)
        assert "weka." not in short
        assert name_in_tables(short, tmp_path) == short
        # Many of these filters cannot run without options, so no result would show the line.
        assert WekaLearner(short).command == command_of(
            classifier(f"FilteredClassifier -F {name} -W {ZERO_R}")
        )


@pytest.mark.parametrize(
    ("learner", "attribute"),
    [
        ("SMO", wr.Attribute("when", "date")),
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
