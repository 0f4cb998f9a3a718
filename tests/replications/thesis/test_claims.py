"""Verdicts must follow the results, so these tests feed in results made to order."""

from copy import deepcopy
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from wekarank import replicate_thesis

HOLDS, FAILS, UNCLEAR = "Holds", "Does not hold", "Too close to call"
THESIS_ONLY = "Holds only under the thesis protocol"
WEKA_ONLY = "Holds only under the weka protocol"
TIE_FAULT = "Depends on the tie fault"
NOT_RUN, UNCHECKABLE = "Not checked in this run", "Cannot be checked"

METRICS = ("accuracy", "precision", "recall")
LEARNERS = ("J48", "NaiveBayes", "SMO", "RandomForest", "IBk5", "IBk7", "IBk9")
BUNDLED = ("iris", "wine", "glass", "balance-scale", "segment-challenge", "car", "nursery")
KINDS = list(
    map("-".join, product(("balanced", "normal", "unbalanced"), ("near", "adjacent", "distant")))
)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """A small run, whose figures the tests replace."""
    folder = tmp_path_factory.mktemp("thesis")
    return replicate_thesis(folder, "4.1-4.5,4.10,4.13,4.14", sets="iris", learners="J48")


def scores(real, sets, learners, learner, metrics, thesis, weka, method=0, level=2):
    """All ties, but for one learner's gains: by a worse benchmark, or else a better cascade."""
    arrays = {}
    for protocol, gain in (("thesis", thesis), ("weka", weka)):
        arrays[protocol] = np.full((len(sets), len(learners), 2, 3, 3), 80.0)
        for metric in metrics:
            at = np.s_[:, learners.index(learner), method, METRICS.index(metric), level - 1]
            arrays[protocol][at] += gain if method else -gain
    return replace(real.public, sets=tuple(sets), learners=tuple(learners), by_protocol=arrays)


def public(real, *gains, sets=(*BUNDLED, "poker-hand"), **where):
    tables = tuple(f"4.{number}" for number in range(9, 15))
    return replace(real, tables=tables, public=scores(real, sets, LEARNERS, *gains, **where))


def claim_about(words, result):
    (found,) = (claim for claim in result.claims if words in claim.text)
    return found


@pytest.mark.parametrize(
    ("words", "learner", "metric", "thesis", "weka", "expected"),
    [
        ("4.5 points of 2-accuracy", "J48", "accuracy", 4, 3.1, HOLDS),
        ("4.5 points of 2-accuracy", "J48", "accuracy", 4, 2.9, THESIS_ONLY),
        ("4.5 points of 2-accuracy", "J48", "accuracy", 1, 4, WEKA_ONLY),
        ("4.5 points of 2-accuracy", "J48", "accuracy", -5, -5, FAILS),
        ("gains about 2.5 points of 2-recall", "J48", "recall", 2.5, 0.5, TIE_FAULT),
        ("loses about 2.8", "RandomForest", "recall", -3, -3, HOLDS),
        ("loses about 2.8", "RandomForest", "recall", 3, 3, FAILS),
        ("Without J48", "J48", "accuracy", 9, 9, HOLDS),
        ("Without J48", "SMO", "accuracy", -2.1, -2.1, FAILS),
        ("more often than the benchmark in 2-recall", "SMO", "recall", 1, 1, HOLDS),
        ("more often than the benchmark in 2-recall", "SMO", "recall", 1, -1, TIE_FAULT),
        ("always tie in 3-recall", "SMO", "recall", 1, 1, HOLDS),
    ],
)
def test_public_verdicts_follow_the_gains(real, words, learner, metric, thesis, weka, expected):
    assert claim_about(words, public(real, learner, [metric], thesis, weka)).verdict == expected


def test_evidence_gives_all_three_figures(real):
    claims = public(real, "J48", ["accuracy"], 4, 3.5).to_dict()["claims"]
    (evidence,) = (c["evidence"] for c in claims if "4.5 points of 2-accuracy" in c["text"])
    assert evidence == "Published: +4.52. Thesis protocol: +4.00. Corrected: +3.50."


def test_the_tie_fault_is_not_blamed_for_a_change_in_the_cascade(real):
    claim = claim_about("2.5 points of 2-recall", public(real, "J48", ["recall"], 3, 0, method=1))
    assert claim.verdict == THESIS_ONLY
    assert "tie fault" not in claim.ours


def test_a_gain_that_is_mostly_the_fault_says_so_even_if_it_falls_short(real):
    claim = claim_about("points of 3-recall", public(real, "J48", ["recall"], 3, 0.5, level=3))
    assert claim.verdict == FAILS
    assert "Thesis protocol: +3.00, mostly from the tie fault. Corrected: +0.50." in claim.ours


def test_one_learner_without_ties_in_3_recall_fails_that_claim(real):
    claim = claim_about("always tie", public(real, "J48", ["recall"], 1, 1, level=3))
    assert claim.verdict == FAILS
    assert "48 ties in 56" in claim.ours


def test_a_few_sets_give_no_verdict_on_the_means(real):
    few = public(real, "J48", ["accuracy"], 5, 5, sets=BUNDLED)
    claim = claim_about("4.5 points of 2-accuracy", few)
    assert (claim.verdict, claim.ours) == (NOT_RUN, "It needs poker-hand.")


def test_the_exact_means_can_never_be_checked(real):
    claim = claim_about("exact means", public(real, "J48", [], 0, 0))
    assert claim.verdict == UNCHECKABLE
    assert "Data-Zero" in claim.ours


@pytest.mark.parametrize(
    ("words", "thesis", "weka", "expected"),
    [
        ("On balanced-near", [8, 8.2, 8.4], [3.3, 3.4, 3.5], TIE_FAULT),
        ("On balanced-near", [8, 8.2, 8.4], [7, 8, 9], HOLDS),
        ("On balanced-near", [8, 8.2, 8.4], [2, 6, 10], UNCLEAR),
        ("On balanced-near", [1, 1.1], [1, 1.1], FAILS),
        ("On balanced-near", [8], [8], NOT_RUN),
        ("adjacent and distant", [0], [0], NOT_RUN),
        ("adjacent and distant", [0.5, 0.6], [0.1, 0.2], HOLDS),
        ("adjacent and distant", [3, 3.1], [2, 2.1], FAILS),
    ],
)
def test_synthetic_verdicts_follow_the_samples(real, words, thesis, weka, expected):
    gains = "IBk5", ["precision", "recall"], np.array(thesis), np.array(weka)
    each = scores(real, list(map(str, thesis)), ("J48", "IBk5", "RandomForest"), *gains)
    assert (
        claim_about(words, replace(real, synthetic=dict.fromkeys(KINDS, each))).verdict == expected
    )


def test_one_wrong_digit_fails_the_worked_examples(real):
    assert claim_about("worked", real).verdict == HOLDS
    examples = deepcopy(real.examples)
    examples["4.5"][0, 0] += 0.01
    assert claim_about("worked", replace(real, examples=examples)).verdict == FAILS


def test_rounding_error_is_a_tie(real):
    wins = public(real, "J48", ["recall"], 1e-12, 0.001).public
    assert wins.wins("thesis", "recall")[:, 1].tolist() == [0, 0, 56]
    assert wins.wins("weka", "recall")[:, 1].tolist() == [0, 8, 48]


def test_the_published_figures_were_copied_consistently(real):
    for wins in real.published["wins"].values():
        assert np.sum(list(wins.values()), axis=0).tolist() == [70, 70, 70]
    for timings in real.published["times"].values():
        for train, test, total in timings.values():
            assert (train or 0) + test == pytest.approx(total, abs=0.011)
