"""Models that Weka's own command line saved, as learners."""

import pickle

import pytest

import wekarank as wr
from wekarank.bridge.jvm import java_class
from wekarank.bridge.learner import WekaLearner
from wekarank.bridge.serialization import is_weka_model
from wekarank.cascade.learner import choose_learner
from wekarank.data.bundled import locate


def save_with_weka(file, line):
    name, *options = java_class("weka.core.Utils").splitOptions(WekaLearner(line).command)
    general = ["-t", str(locate("iris")), "-no-cv", "-v", "-o", "-d", str(file)]
    java_class("weka.classifiers.Evaluation").evaluateModel(java_class(name)(), general + options)
    return file


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("my tree -2.model", "J48 -C 0.1 -M 5"),
        ("smo.model.gz", "SMO -C 3 -K RBFKernel"),
        ("filtered", "FilteredClassifier -F Normalize -W IBk -- -K 3"),
    ],
)
def test_a_saved_model_gives_its_learner_and_is_not_needed_again(tmp_path, name, line):
    file = save_with_weka(tmp_path / name, line)
    assert is_weka_model(file)
    learner, filtered = choose_learner(file), choose_learner(str(file), filters="Center")
    file.unlink()
    assert pickle.loads(pickle.dumps(learner)).command == WekaLearner(line).command
    assert WekaLearner(learner.text).command == WekaLearner(line).command
    assert filtered.command == choose_learner(line, filters="Center").command


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda content: content[:500], "damaged"),
        (lambda content: content[:200] + bytes(300) + content[500:], "cannot be read"),
        (lambda content: content[9:], "not a model that Weka saved"),
        (lambda content: b"", "not a model that Weka saved"),
    ],
)
def test_a_damaged_model_is_named(tmp_path, change, words):
    file = save_with_weka(tmp_path / "j48.model", "J48")
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(wr.InputError, match=rf"j48\.model: .*{words}"):
        choose_learner(file)


def test_other_mistakes_with_saved_models(cli, tmp_path):
    save_with_weka(tmp_path / "weka.model", "J48")
    assert cli("train", "iris", "-W", "weka.model", "-d", "ours.model").code == 0
    assert not is_weka_model("ours.model")
    for learner, words in {
        "absent.model": "no such model file",
        "ours.model": "wekarank saved this file",
        "weka.model -- -C 0.1": "brings its own options",
    }.items():
        done = cli("evaluate", "iris", "-W", *learner.split())
        assert done.code == 2
        assert words in done.err


def test_a_saved_model_is_not_written_over(cli, tmp_path):
    save_with_weka(tmp_path / "weka.model", "J48")
    assert cli("train", "iris", "-W", "weka.model", "-d", "./weka.model").code == 2
    assert is_weka_model("weka.model")
