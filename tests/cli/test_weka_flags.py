import re

import jpype
import pytest

from wekarank.bridge.jvm import java_class
from wekarank.cli import weka_flags
from wekarank.cli.main import cli as group


def test_every_flag_of_wekas_evaluation_is_taken_or_answered():
    with pytest.raises(jpype.JException) as usage:
        java_class("weka.classifiers.Evaluation").evaluateModel(
            java_class("weka.classifiers.trees.DecisionStump")(), ["-h"]
        )
    flags = set(re.findall(r"^-[\w-]+", str(usage.value.getMessage()), re.MULTILINE))
    assert len(flags) > 30
    for name in ("evaluate", "train", "plan", "batch"):
        own = {flag for option in group.get_command(None, name).params for flag in option.opts}
        assert flags - own - set(weka_flags.ADVICE) == {"-h"}, name


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("evaluate iris -p 0", "evaluate --rankings FILE"),
        ("rank iris -l m -p 0", "--id adds columns"),
        ("train iris -d m -distribution", "no option -distribution"),
        ("evaluate iris -threshold-file roc.csv", "not supported"),
        ("evaluate iris -k -W J48", "information-theoretic"),
        ("evaluate iris -d m", "wekarank train -d"),
        ("evaluate iris --runs=10", "wekarank batch --runs"),
        ("evaluate iris -batch-size 5", "after --"),
        ("evaluate iris -W JRip -F 5", "own -F goes last"),
        ("evaluate iris -C 0.1", "after --"),
    ],
)
def test_a_flag_of_wekas_gets_its_equivalent(cli, arguments, words):
    done = cli(*arguments.split())
    assert done.code == 2
    assert words in done.err


def test_values_and_the_learners_options_are_not_taken_for_flags(cli):
    arguments = "evaluate iris -k 1 --json --rankings -p -W J48 -- -batch-size 5"
    assert cli(*arguments.split()).json["cascade"]["accuracy"] == [96]
