"""CascadeRanker as a Weka classifier."""

import json
import math
import re

import pytest

from tests.java.toolkit import CASCADE, J48, bundled

IBK = "weka.classifiers.lazy.IBk"
ACCEPTED = {
    "-K 3": f"-K 3 -W {J48} -- -C 0.25 -M 2",
    "-static -K 2 -- -M 5": f"-K 2 -static -W {J48} -- -C 0.25 -M 5",
    f"-W {IBK} -- -K 5": f"-K 3 -W {IBK} -- -K 5 -W 0 -A",
    f"-K 4 -W {IBK} -- -K 5": f"-K 4 -W {IBK} -- -K 5 -W 0 -A",
}
REFUSED = {
    "-K 0": "at least 1, not 0",
    "-K -2": "at least 1, not -2",
    "-K 2.5": "at least 1, not 2.5",
    "-K": "No value given for -K",
    "-statik": "Illegal options: -statik",
    "-- -nonsense": "Illegal options: -nonsense",
    "-W weka.NoSuchLearner": "weka.NoSuchLearner",
}


@pytest.fixture(scope="module")
def seen(java):
    outcome = java("Probe", bundled("glass"), bundled("soybean"), *ACCEPTED, *REFUSED)
    assert outcome.code == 0, outcome.err
    return dict(line.split("\t", 1) for line in outcome.out.splitlines())


@pytest.mark.parametrize("options", ACCEPTED)
def test_options(seen, options):
    assert seen[options].startswith(ACCEPTED[options])


@pytest.mark.parametrize("options", REFUSED)
def test_bad_options(seen, options):
    assert seen[options].startswith("refused")
    assert REFUSED[options] in seen[options]


@pytest.mark.parametrize("name", ["restored", "restored-static", "after changes"])
def test_saving_or_later_changes_leave_the_lists_alone(seen, name):
    assert json.loads(seen[name]) == json.loads(seen["lists"])


def test_scores_hold_the_order_of_the_list(seen):
    for ranking, scores in zip(json.loads(seen["lists"]), json.loads(seen["scores"]), strict=True):
        assert [scores[index] for index in ranking] == pytest.approx([3 / 6, 2 / 6, 1 / 6])
        assert scores.count(0) == 7 - 3


def test_the_class_is_hidden_and_no_pick_means_the_likeliest_unlisted(seen):
    assert json.loads(seen["cheat"]) == [[3, 2, 4, 0]] * 214


def test_a_list_is_at_most_all_classes_with_the_empty_one_last(seen):
    rankings = json.loads(seen["too long"])
    assert {tuple(sorted(ranking)) for ranking in rankings} == {tuple(range(7))}
    assert {ranking[-1] for ranking in rankings} == {3}


def test_the_only_class_with_rows_comes_first_and_the_rest_by_index(seen):
    assert json.loads(seen["one class"]) == [[5, 0, 1]] * 214


def test_refusals(seen):
    assert "call buildClassifier first" in seen["untrained"]
    assert "Cannot handle numeric class" in seen["numeric class"]


def test_the_static_limit(seen):
    assert float(seen["under the limit"]) == sum(math.comb(19, size) for size in range(5))
    assert seen["over the limit"].startswith("refused: Static mode would train 16664 models")
    assert "the limit is 10000. Leave out -static" in seen["over the limit"]


def test_wekas_own_check_of_classifiers(java):
    """Its "no" is a failure unless the answer is about something that J48 cannot do either."""

    def refusals(name):
        outcome = java("weka.classifiers.CheckClassifier", "-W", name)
        assert "doesn't alter original datasets" in outcome.out
        return set(re.findall(r"^(.*)\.\.\.no$", outcome.out, re.MULTILINE))

    assert refusals(CASCADE) == refusals(J48)


def test_wekas_own_check_of_the_object_editor(java):
    outcome = java("weka.core.CheckGOE", "-W", CASCADE)
    assert re.findall(r"\.\.\.(\w+)", outcome.out) == ["yes", "yes"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["-W", J48], 2, "Usage: Driver"),
        (["-W", J48, "-q", bundled("iris")], 2, "Unknown option -q"),
        (["-W", J48, "absent.arff"], 1, "absent.arff: no such file"),
        (["-W", J48, "-c", 1, bundled("iris")], 1, "iris.arff: the class is not nominal"),
    ],
)
def test_the_driver_fails_with_a_reason(java, arguments, code, message):
    outcome = java("Driver", *arguments)
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err
