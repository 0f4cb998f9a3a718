"""Models that Weka's own command line saved, as learners."""

import pickle

import pytest

import wekarank as wr
from tests.bridge.public import FEW_IRISES, evaluated, full_line
from tests.data.tables import BUNDLED
from tests.weka_oracle import J

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def save_with_weka(file, line):
    name, *options = J("weka.core.Utils").splitOptions(full_line(line))
    general = ["-t", str(BUNDLED["iris"]), "-no-cv", "-v", "-o", "-d", str(file)]
    J("weka.classifiers.Evaluation").evaluateModel(J(name)(), general + options)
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
    assert full_line(file) == full_line(line)
    assert full_line(str(file), filters="Center") == full_line(line, filters="Center")
    ranker = wr.CascadeRanker(file).fit(FEW_IRISES)
    ranker.save(tmp_path / "ours")
    file.unlink()
    # Whole lists need models that have not been trained yet.
    expected = wr.CascadeRanker(line).fit(FEW_IRISES).rank("iris").tolist()
    for twin in (pickle.loads(pickle.dumps(ranker)), wr.load(tmp_path / "ours")):
        assert twin.rank("iris").tolist() == expected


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
        evaluated(file)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate iris -x 2",
        "evaluate iris -x 2 -F Normalize --json",
        "train iris -d ours.model",
        "plan iris -x 2",
        "batch iris -o out --dry-run",
    ],
)
def test_options_that_training_changed_are_shown(cli, tmp_path, command):
    file = save_with_weka(tmp_path / "tree.model", "RandomTree -K 0")
    line = full_line("RandomTree -K 3")
    done = cli(*command.split(), "-W", "tree.model")
    assert (done.code, done.err.count(f"training left them, is {line}\n")) == (0, 1)
    with pytest.warns(wr.WekarankWarning, match=f"tree.model: .* is {line}$"):
        wr.CascadeRanker(file).fit(FEW_IRISES)


def test_other_mistakes_with_saved_models(cli, tmp_path):
    save_with_weka(tmp_path / "weka.model", "J48")
    assert cli("train", "iris", "-W", "weka.model", "-d", "ours.model").code == 0
    for learner, words in {
        "absent.model": "no such model file",
        "ours.model": "wekarank saved this file",
        "weka.model -- -C 0.1": "brings its own options",
    }.items():
        done = cli("evaluate", "iris", "-W", *learner.split())
        assert done.code == 2
        assert words in done.err


def test_a_saved_model_is_not_written_over(cli, tmp_path):
    before = save_with_weka(tmp_path / "weka.model", "J48").read_bytes()
    assert cli("train", "iris", "-W", "weka.model", "-d", "./weka.model").code == 2
    assert (tmp_path / "weka.model").read_bytes() == before
