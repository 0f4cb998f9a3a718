"""The weights of attributes, from a file to Weka's learners and back."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import wekarank as wr
from tests.data.tables import messages
from tests.evaluation.weka_folds import wekas_test_order
from tests.weka_oracle import FIVE_LEARNERS, J, instances, messy_arff, weka_evaluation
from wekarank.data.io.reading import read_joined

KINDS = """@relation kinds
@attribute n numeric {2}
@attribute s string {0.25}
@attribute d date yyyy-MM-dd {0}
@attribute e real {1e-7}
@attribute c {p,q} {3}
@data
1,one,2020-01-02,?,p
2,two,2020-01-03,?,q
"""
OF_KINDS = [2, 0.25, 0, 1e-7, 3]


def weights_of(data):
    return [each.weight for each in data.attributes]


@pytest.fixture
def plain(tmp_path):
    return messy_arff(tmp_path / "plain.arff", 3)


@pytest.fixture
def weighted(plain):
    text = plain.read_text().replace("a numeric", "a numeric {3}").replace("z}", "z} {0.5}")
    path = plain.with_name("weighted.arff")
    path.write_text(text.replace("b numeric", "b numeric {0}"))
    return path


@pytest.fixture
def kinds(tmp_path):
    (tmp_path / "kinds.arff").write_text(KINDS)
    return tmp_path / "kinds.arff"


@pytest.mark.parametrize(
    ("learner", "settings", "line"),
    [
        ("NaiveBayes", {}, "NaiveBayes"),
        ("NaiveBayes", {"filters": "Center"}, "FilteredClassifier -F .Center -W .NaiveBayes"),
        ("J48", {"filters": "AllFilter"}, "FilteredClassifier -F .AllFilter -W .J48"),
    ],
)
def test_weights_count_as_in_weka(learner, settings, line, weighted, plain):
    ours, without = (
        wr.cross_validate(learner, path, folds=3, **settings).probabilities
        for path in (weighted, plain)
    )
    theirs = [
        list(each.distribution()) for each in weka_evaluation(line, weighted, 3).predictions()
    ]
    assert ours[wekas_test_order(wr.read(weighted), 3)].tolist() == theirs
    assert ours.tolist() != without.tolist()


@pytest.mark.parametrize("learner", [line for line in FIVE_LEARNERS if line != "NaiveBayes"])
def test_what_weka_refuses_is_refused_and_no_fast_part_goes_on(learner, weighted):
    with pytest.raises(J("weka.core.WekaException"), match="attribute weights"):
        weka_evaluation(learner, weighted, 3)
    words = rf"weighted\.arff: {learner.split()[0]} cannot use the weights of attributes: 'a', 'b'"
    with pytest.raises(wr.InputError, match=words):
        wr.cross_validate(learner, weighted, folds=3)
    with pytest.raises(wr.InputError, match=words):
        wr.CascadeRanker(learner).fit(weighted)


def test_reductions_and_a_batchs_processes_keep_weights(weighted, plain, tmp_path):
    settings = {"k": 1, "folds": 3, "reduce": "bireduct"}
    ours, without = (
        wr.cross_validate("NaiveBayes", each, **settings) for each in (weighted, plain)
    )
    assert ours.probabilities.tolist() != without.probabilities.tolist()

    tables = {"weighted": wr.read(weighted), "plain": wr.read(plain)}
    batch = wr.run_batch(
        tables, "NaiveBayes", tmp_path / "out", k=1, folds=3, timeout=100, reports=False
    )
    found = batch.to_frame().query("method == 'cascade'")["accuracy"].tolist()
    alone = [wr.cross_validate("NaiveBayes", each, 1, folds=3) for each in tables.values()]
    assert found == pytest.approx([each.cascade.accuracy[0] for each in alone])
    assert found[0] != found[1]


@pytest.mark.parametrize(("method", "scheme"), [("pairwise", 3), ("one-vs-rest", 0)])
def test_two_class_models_refuse_as_in_weka(method, scheme, weighted):
    with pytest.raises(J("weka.core.WekaException"), match="attribute weights"):
        weka_evaluation(f"MultiClassClassifier -M {scheme} -W .NaiveBayes", weighted, 3)
    with pytest.raises(wr.InputError, match=r"two-class models, cannot .* by another method"):
        wr.cross_validate("NaiveBayes", weighted, folds=3, methods=method)


def test_filters_and_scikit_learn_refuse_too_and_the_way_out_works(cli, weighted):
    with pytest.raises(wr.InputError, match="GaussianNB cannot use the weights of attributes"):
        wr.cross_validate(GaussianNB(), weighted, folds=3)
    done = cli("evaluate", weighted, "-W", "NaiveBayes", "-F", "Center", "-F", "RandomProjection")
    assert done.code == 2
    assert "RandomProjection cannot use" in done.err
    assert "choose NaiveBayes, without filters" in done.err
    assert cli("evaluate", weighted, "-W", "NaiveBayes").code == 0


def test_the_class_may_have_a_weight_for_any_learner(plain):
    data = wr.read(plain)
    data = replace(data, attributes=(*data.attributes[:3], replace(data.attributes[3], weight=2)))
    for learner in ("J48", "Logistic", GaussianNB()):
        ours, without = (wr.cross_validate(learner, each, folds=3) for each in (data, plain))
        assert ours.probabilities.tolist() == without.probabilities.tolist()


def test_a_model_keeps_its_weights_whatever_new_rows_have(weighted, plain, tmp_path):
    bayes, rows = J("weka.classifiers.bayes.NaiveBayes")(), instances(weighted)
    bayes.buildClassifier(rows)
    expected = [list(bayes.distributionForInstance(row)) for row in rows]
    assert wr.evaluate("NaiveBayes", weighted, test=plain).probabilities.tolist() == expected

    ranker = wr.CascadeRanker("NaiveBayes", 3).fit(weighted)
    ranker.save(tmp_path / "model", data=True)
    columns = np.argsort(wr.read(plain).classes)

    def moved(path):
        data = wr.read(path)
        return replace(data, values=data.values + 0.01 * (np.arange(data.n_attributes) == 0))

    twice = wr.CascadeRanker("NaiveBayes", 3).fit(read_joined([weighted, moved(weighted)]))
    for twin in (wr.load(tmp_path / "model"), pickle.loads(pickle.dumps(ranker))):
        np.testing.assert_allclose(twin.predict_proba(plain), np.array(expected)[:, columns])
        # These lists need models that were not saved.
        assert twin.rank(plain).tolist() == ranker.rank(weighted).tolist()
        with messages():
            twin.update(moved(plain))
        assert twin.predict_proba(plain).tolist() == twice.predict_proba(plain).tolist()


def test_types_selections_and_joins_keep_weights(kinds):
    with messages() as said:
        data = wr.read(kinds)
    assert (weights_of(data), said) == (OF_KINDS, [])
    types = {"n": "nominal", "s": "nominal", "d": "numeric"}
    assert weights_of(wr.read(kinds, types=types, missing=["two"])) == OF_KINDS
    assert weights_of(wr.read(kinds, ignore="s")) == [2, 0, 1e-7, 3]
    assert weights_of(data.take([1]).select([4, 0])) == [3, 2]
    later = kinds.with_name("later.csv")
    later.write_text("n,s,d,e,c\n3,three,2020-01-04,5,r\n")
    assert weights_of(read_joined([kinds, later])) == OF_KINDS


@pytest.mark.parametrize(("name", "loader"), [("arff", "ArffLoader"), ("xrff", "XRFFLoader")])
def test_weights_are_written_for_us_and_for_weka(name, loader, kinds):
    data, path = wr.read(kinds), kinds.with_name(f"written.{name}")
    with messages() as said:
        wr.write(data, path)
    assert (wr.read(path).fingerprint, said) == (data.fingerprint, [])
    reader = J(f"weka.core.converters.{loader}")()
    reader.setFile(J("java.io.File")(str(path)))
    assert weights_of(wr.from_instances(reader.getDataSet())) == OF_KINDS


def test_weights_cross_to_python_weka_wrapper_and_back(kinds):
    java = wr.to_instances(wr.read(kinds)).jobject
    assert [java.attribute(at).weight() for at in range(5)] == OF_KINDS
    assert weights_of(wr.from_instances(java)) == OF_KINDS


def test_formats_without_weights_say_so(kinds, weighted):
    with messages() as said:
        wr.write(wr.read(kinds).select([0, 4]), kinds.with_name("plain.csv"))
        wr.read(weighted).to_liac()
    assert "CSV has no attribute weights, so they are left out." in said[0]
    assert said[-1] == "liac-arff has no row or attribute weights, so they are left out."


def test_only_a_weight_other_than_1_changes_the_fingerprint():
    def fingerprint(**weight):
        return wr.Dataset([[1]], [wr.Attribute("x", **weight)]).fingerprint

    assert fingerprint() == fingerprint(weight=1) != fingerprint(weight=2)
    assert fingerprint(weight=2) == fingerprint(weight=np.float32(2))


@pytest.mark.parametrize("weight", ["-1", "heavy", "NaN", "Infinity"])
def test_a_bad_weight_is_placed(weight, kinds):
    written = kinds.with_suffix(".xrff")
    wr.write(wr.read(kinds), written)
    for path in (kinds, written):
        path.write_text(path.read_text().replace("0.25", weight))
        with pytest.raises(wr.InputError, match=rf"line \d+: the attribute 's' has .*'{weight}'"):
            wr.read(path)
    assert weights_of(wr.read(kinds, ignore=2)) == [2, 0, 1e-7, 3]
