import hashlib
import zipfile

import pytest

import wekarank as wr
from tests.weka_oracle import J
from wekarank.bridge.dependencies import brings_code, outside_digest
from wekarank.bridge.learner import WekaLearner

COSTS = "3 3\n0 1 1\n1 0 {}\n1 1 0\n"


def is_stored(line):
    """Whether a batch in the working folder has this learner's results, which it now gets."""
    counts = wr.run_batch("iris", line, "results", folds=2, jobs=1, reports=False).counts
    assert counts["failed"] == 0
    return counts["reused"] == 1


def jar(file, entry, content="1"):
    file.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(entry, content)
    return file


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    # The settings that tests change below must not reach the JVM.
    J("weka.core.Version")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my costs").mkdir()


@pytest.mark.parametrize("line", ["J48", "SMO", "FilteredClassifier -F StringToWordVector"])
def test_a_line_that_says_everything_has_no_digest(line):
    assert outside_digest(WekaLearner(line).command) == ""


@pytest.mark.parametrize(
    "line",
    [
        'CostSensitiveClassifier -C "{}/iris.cost"',
        'CostSensitiveClassifier -N "{}"',
        'Bagging -W CostSensitiveClassifier -- -C "{}/iris.cost"',
        r'Vote -B J48 -B "CostSensitiveClassifier -C \"{}/iris.cost\""',
    ],
)
def test_a_batch_computes_again_when_a_cost_matrix_changes(tmp_path, line):
    stored = []
    for cost in (1, 9, 1):
        (tmp_path / "my costs/iris.cost").write_text(COSTS.format(cost))
        stored.append(is_stored(line.format(tmp_path / "my costs")))
    assert stored == [False, False, True]


def test_a_users_jar_has_the_digest_that_stores_already_hold(tmp_path, monkeypatch):
    file = jar(tmp_path / "mine.jar", "mine/Tree.class")
    monkeypatch.setenv("WEKARANK_JARS", str(file))
    inner = hashlib.sha256(file.read_bytes()).hexdigest()
    assert outside_digest("mine.Tree -C 1") == hashlib.sha256(inner.encode()).hexdigest()
    assert brings_code("mine.Tree -C 1")
    assert not brings_code("weka.classifiers.trees.J48")


def test_the_digest_follows_a_package_and_those_that_it_needs(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_HOME", str(tmp_path))
    monkeypatch.setenv("WEKARANK_PACKAGES", "1")
    entries = {"tree": "weka/New.class", "base": "Base.class", "other": "Other.class"}
    for name, entry in entries.items():
        jar(tmp_path / f"packages/{name}/lib/{name}.jar", entry)
    (tmp_path / "packages/tree/Description.props").write_text("Depends=weka (>=3.8), base (>=1)")
    digests = [outside_digest("weka.New")]
    for name, entry in entries.items():
        jar(tmp_path / f"packages/{name}/lib/{name}.jar", entry, "upgraded")
        digests.append(outside_digest("weka.New"))
    assert digests[0] != digests[1] != digests[2] == digests[3]
