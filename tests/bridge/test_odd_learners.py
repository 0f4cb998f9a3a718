"""Learners from a user's jar that misbehave."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.bridge.public import java_library
from tests.helpers import run_process, run_python
from tests.java.toolkit import WEKA_JAR

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="javac is not installed")

TRY_EACH = """
import json, sys, warnings
import wekarank as wr

outcomes = {}
for line in sys.argv[1:]:
    with warnings.catch_warnings(record=True) as caught:
        try:
            wr.cross_validate(f"mine.{line}", "iris", folds=2, jobs=1)
            outcomes[line] = f"warning: {caught[0].message}" if caught else "silence"
        except wr.WekarankError as error:
            outcomes[line] = f"error: {error}"
print(json.dumps(outcomes))
"""

EXPECTED = {
    "Odd -how well": "silence",
    "Odd -how nan": "warning: Odd gave NaN",
    "Odd -how null": "error: Odd gave null for 3 classes",
    "Odd -how null-at-times": "error: Odd gave null for 3 classes",
    "Odd -how few": "error: Odd gave 1 probability for 3 classes",
    "Odd -how few-at-times": "error: Odd gave 1 probability for 3 classes",
    "Odd$Picky -how nan": "warning: Picky gave NaN",
    "Odd$Picky -how null": "error: Picky gave null for 3 classes",
    "Odd$Picky -how pick": "error: Picky picked a class that does not exist",
    "Odd -how refuse": "warning: the learner failed once some classes were excluded",
    "Odd -how crash": "warning: the learner failed once some classes were excluded",
    "Odd -how crash-once": "error: the learner failed (ArrayIndexOutOfBoundsException",
    "Odd -how link": "error: Odd failed to train",
}


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    sources = Path(__file__).parent.glob("*.java")
    subprocess.run(
        ["javac", "--release", "11", "-cp", WEKA_JAR, "-d", folder, *sources], check=True
    )
    return folder


@pytest.fixture(scope="module")
def outcomes(classes):
    done = run_python("-c", TRY_EACH, *EXPECTED, env={**os.environ, "WEKARANK_JARS": str(classes)})
    return done.json


@pytest.mark.parametrize("line", EXPECTED)
def test_only_a_learners_own_failure_on_a_later_model_is_worked_around(outcomes, line):
    assert outcomes[line].startswith(EXPECTED[line])


def test_a_learner_that_exits_does_not_pass_for_success(classes):
    done = run_process("evaluate", "iris", "-W", "mine.Odd -how exit", "--jar", classes)
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert done.err.startswith("Error: a learner called System.exit")


PREDICT_AS_TRAINED = """
import numpy as np, wekarank as wr
from wekarank.bridge.as_trained import predict_as_trained
from wekarank.bridge.learner import WekaLearner

learner, rows = WekaLearner("mine.Counting"), np.arange(3)
table = learner.load(wr.read("iris"))
model = learner.train(table, rows)
print(predict_as_trained(model, table, rows)[0], model.predict(table, rows)[0])
"""


def test_a_learner_that_keeps_state_can_start_anew_for_each_row(classes):
    done = run_python("-c", PREDICT_AS_TRAINED, env={**os.environ, "WEKARANK_JARS": str(classes)})
    assert done.out == "[0 0 0] [0 1 2]\n", done.err


READ_A_REFUSED_CLASS = r"""
import sys, jpype, wekarank as wr

jpype.startJVM(sys.argv[1], classpath=sys.argv[2:])
for name in (b"mine.Odd$Marking", b"[Lmine.Odd$Marking;", b"\xc1\xadine.Odd$Marking"):
    description = b"r" + len(name).to_bytes(2) + name + bytes(8) + b"\x02\x00\x00xp"
    with open("marking.model", "wb") as file:
        file.write(b"\xac\xed\x00\x05s" + description)
    try:
        wr.cross_validate("marking.model", "iris")
    except wr.InputError as error:
        print("do not trust" in str(error), jpype.java.lang.System.getProperty("initialised"))
"""


def test_a_refused_class_is_not_even_initialised(cli, classes):
    done = run_python(
        "-c", READ_A_REFUSED_CLASS, java_library(cli), classes, *WEKA_JAR.parent.glob("*.jar")
    )
    assert done.out == "True None\n" * 3, done.err
