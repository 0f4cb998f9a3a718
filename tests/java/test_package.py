"""Building the zip, installing it, and using what was installed."""

import os
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import wekarank as wr
from tests.helpers import ROOT, run_process
from tests.java.toolkit import CASCADE, J48, WEKA_JAR, Java, build, bundled
from wekarank.bridge.fast_parts import WEKA_PACKAGE
from wekarank.bridge.launch import PARTS_JAR

JAVA_8 = 52


@pytest.fixture(scope="module")
def weka(built, tmp_path_factory):
    """Java with weka.jar alone on its class path, and the package that wekarank ships installed."""
    java = Java(tmp_path_factory.mktemp("wekafiles"))
    manager = ("weka.core.WekaPackageManager", "-offline")
    outcome = java(*manager, "-install-package", WEKA_PACKAGE)
    # A failed install exits 0 too.
    installed = java.weka_home / "packages" / "cascadeRanker" / "cascadeRanker.jar"
    assert installed.exists(), outcome
    return java


def test_the_zip_holds_the_package_and_not_the_driver(built):
    assert sorted(path.name for path in built.iterdir()) == ["cascadeRanker.zip", "driver.jar"]
    with zipfile.ZipFile(built / "cascadeRanker.zip") as package:
        assert f"\nVersion={wr.__version__}\n" in package.read("Description.props").decode()
        assert not [name for name in package.namelist() if "driver" in name.lower()]
        with zipfile.ZipFile(package.open("cascadeRanker.jar")) as jar:
            classes = {name: jar.read(name) for name in jar.namelist() if name.endswith(".class")}
    assert {name.rpartition("/")[0] for name in classes} == {"weka/classifiers/meta"}
    assert {code[7] for code in classes.values()} == {JAVA_8}


def test_the_fast_parts_run_on_any_java_that_weka_does():
    with zipfile.ZipFile(PARTS_JAR) as jar:
        assert {jar.read(name)[7] for name in jar.namelist()} == {JAVA_8}


def test_a_lint_warning_fails_the_build_and_keeps_the_last_zip(built, tmp_path):
    shutil.copytree(ROOT / "java", tmp_path / "java")
    (tmp_path / "scripts").mkdir()
    shutil.copy(ROOT / "scripts" / "build-weka-package", tmp_path / "scripts")
    (tmp_path / "java" / "driver" / "Raw.java").write_text("class Raw { java.util.List raw; }")
    output = shutil.copytree(built, tmp_path / "out")
    outcome = build("--weka-jar", WEKA_JAR, "-o", output, root=tmp_path)
    assert outcome.code == 1
    assert "[rawtypes]" in outcome.err
    assert contents(output) == contents(built)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--weka-jar", "absent.jar"], "absent.jar: no such file"),
        (["--weka-jar", ROOT / "LICENSE"], "does not hold Weka"),
        (["--weka-jar"], "needs a file"),
        (["-o", ROOT / "LICENSE"], "not a folder"),
        (["--fast"], "unknown argument --fast"),
    ],
)
@pytest.mark.usefixtures("built")
def test_the_build_refuses_bad_arguments(arguments, message):
    outcome = build(*arguments)
    assert outcome.code == 2
    assert message in outcome.err


def test_through_weka_run_the_first_class_is_the_base_learners(weka):
    cascade = weka("weka.Run", ".CascadeRanker", "-t", bundled("glass"), "-K", 4).out
    plain = weka(J48, "-t", bundled("glass")).out
    assert "List length:    4 of 7 classes" in cascade
    assert "scores that order the list, not probabilities" in cascade
    matrices = [text.rpartition("=== Confusion Matrix ===")[2] for text in (cascade, plain)]
    assert "classified as" in matrices[0]
    assert matrices[0] == matrices[1]


def test_a_saved_model_of_version_1_opens_and_goes_on_training(weka):
    """It is a dynamic cascade of J48 on iris, which holds only its first model."""
    model = Path(__file__).with_name("fixtures") / "iris-v1.model"
    options = ("-l", model, "-T", bundled("iris"), "-p", 0, "-distribution")
    printed = weka("weka.Run", "-no-scan", CASCADE, *options).out.replace("*", "")
    scores = np.array(re.findall(r"([\d.]+),([\d.]+),([\d.]+)", printed), dtype=float)
    expected = wr.evaluate("J48", "iris", test="iris", rankings=True)
    assert np.array(expected.classes)[np.argsort(-scores)].tolist() == expected.rankings.tolist()


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
def test_wekarank_evaluates_the_installed_package(weka):
    """Ranking by the Java cascade's scores gives the Python cascade's lists."""
    command = ("evaluate", "glass", "-x", 3, "--packages", "--json", "-W", "CascadeRanker")
    result = run_process(*command, env=os.environ | {"WEKA_HOME": str(weka.weka_home)}).json
    expected = wr.cross_validate("J48", "glass", folds=3).cascade
    assert result["benchmark"]["accuracy"] == pytest.approx(list(expected.accuracy))
    assert result["benchmark"]["precision"] == pytest.approx(list(expected.precision))
