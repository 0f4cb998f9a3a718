"""Verdicts must follow the results, so these tests feed in results made to order."""

import numpy as np
import pytest

from wekarank.data.generated import gaussians
from wekarank.replications.claims import (
    FAILS,
    HOLDS,
    NOT_RUN,
    THESIS_ONLY,
    TIE_FAULT,
    UNCHECKABLE,
    UNCLEAR,
    WEKA_ONLY,
)
from wekarank.replications.thesis import design
from wekarank.replications.thesis.claims import judge
from wekarank.replications.thesis.report import ThesisReplication
from wekarank.replications.thesis.scores import METRICS, Scores, Timing

PUBLISHED = design.published_figures()


def scores(sets, learners, learner, metrics, thesis, weka, method=0, level=2):
    """All ties, but for one learner's gains: by a worse benchmark, or else a better cascade."""
    arrays = {}
    for protocol, gain in (("thesis", thesis), ("weka", weka)):
        arrays[protocol] = np.full((len(sets), len(learners), 2, 3, 3), 80.0)
        for metric in metrics:
            at = np.s_[:, learners.index(learner), method, METRICS.index(metric), level - 1]
            arrays[protocol][at] += gain if method else -gain
    return Scores(tuple(sets), tuple(learners), arrays)


def claim_about(words, tables=design.TABLES, **parts):
    claims = judge(ThesisReplication(tables, PUBLISHED, **parts))
    (found,) = (claim for claim in claims if words in claim.text)
    return found


def public(*gains, sets=design.OFFLINE_SETS, **where):
    return scores(sets, list(design.LEARNERS), *gains, **where)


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
def test_public_verdicts_follow_the_gains(words, learner, metric, thesis, weka, expected):
    assert claim_about(words, public=public(learner, [metric], thesis, weka)).verdict == expected


def test_evidence_gives_all_three_figures():
    claim = claim_about("4.5 points of 2-accuracy", public=public("J48", ["accuracy"], 4, 3.5))
    assert claim.evidence == "Published: +4.52. Thesis protocol: +4.00. Corrected: +3.50."


def test_the_tie_fault_is_not_blamed_for_a_change_in_the_cascade():
    claim = claim_about("2.5 points of 2-recall", public=public("J48", ["recall"], 3, 0, method=1))
    assert claim.verdict == THESIS_ONLY
    assert "tie fault" not in claim.evidence


def test_a_gain_that_is_mostly_the_fault_says_so_even_if_it_falls_short():
    claim = claim_about("points of 3-recall", public=public("J48", ["recall"], 3, 0.5, level=3))
    assert claim.verdict == FAILS
    assert "Thesis protocol: +3.00, mostly from the tie fault. Corrected: +0.50." in claim.evidence


def test_one_learner_without_ties_in_3_recall_fails_that_claim():
    claim = claim_about("always tie", public=public("J48", ["recall"], 1, 1, level=3))
    assert claim.verdict == FAILS
    assert "48 ties in 56" in claim.evidence


def test_a_few_sets_give_no_verdict_on_the_means():
    few = public("J48", ["accuracy"], 5, 5, sets=design.BUNDLED_SETS)
    claim = claim_about("4.5 points of 2-accuracy", public=few)
    assert (claim.verdict, claim.evidence) == (NOT_RUN, "It needs poker-hand.")


def test_the_exact_means_can_never_be_checked():
    claim = claim_about("exact means", public=public("J48", [], 0, 0))
    assert claim.verdict == UNCHECKABLE
    assert "Data-Zero" in claim.evidence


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
def test_synthetic_verdicts_follow_the_samples(words, thesis, weka, expected):
    gains = "IBk5", ["precision", "recall"], np.array(thesis), np.array(weka)
    each = scores(list(map(str, thesis)), design.TABLE_LEARNERS["4.16"], *gains)
    assert claim_about(words, synthetic=dict.fromkeys(gaussians.KINDS, each)).verdict == expected


def test_times_out_of_order_and_unequal_lists_are_named():
    def timings(dynamic_ms, lists):
        return {
            "classifier": Timing(1, 1, 1, "first"),
            "static": Timing(9, 1, 29, "whole"),
            "dynamic": Timing(dynamic_ms, 1, 19, lists),
        }

    times = {"J48": timings(5, "other"), "SMO": timings(12, "whole")}
    order, lists = (claim_about(words, times=times) for words in ("fastest", "same lists"))
    assert (order.verdict, order.evidence) == (FAILS, "True of J48. Not of SMO.")
    assert (lists.verdict, lists.evidence) == (FAILS, "True of SMO. Not of J48.")


def test_one_wrong_digit_fails_the_worked_examples():
    examples = design.worked_examples()
    assert claim_about("worked", examples=examples).verdict == HOLDS
    examples["4.5"][0, 0] += 0.01
    assert claim_about("worked", examples=examples).verdict == FAILS


def test_rounding_error_is_a_tie():
    wins = public("J48", ["recall"], 1e-12, 0.001)
    assert wins.wins("thesis", "recall")[:, 1].tolist() == [0, 0, 56]
    assert wins.wins("weka", "recall")[:, 1].tolist() == [0, 8, 48]


def test_the_published_figures_were_copied_consistently():
    for wins in PUBLISHED["wins"].values():
        assert np.sum(list(wins.values()), axis=0).tolist() == [70, 70, 70]
    for timings in PUBLISHED["times"].values():
        for train, test, total in timings.values():
            assert (train or 0) + test == pytest.approx(total, abs=0.011)
