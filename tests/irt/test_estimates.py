import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

from tests.irt.simulation import simulate
from wekarank import InputError, WekarankWarning
from wekarank.irt import Responses, estimate


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
def test_inverted_items_are_suspects(model):
    correct = simulate(130, 400, "2pl", seed=1).correct
    correct[:, :20] ^= True
    suspects = estimate(correct, model).suspects
    assert (suspects < 20).sum() >= 18
    assert (suspects >= 20).sum() <= 3


def test_an_item_that_only_references_pass_is_a_suspect_despite_its_positive_slope():
    correct = simulate(12, 60, "2pl", seed=1).correct
    correct[:, 7] = False
    correct[0] = True
    names = [Responses.REFERENCES[0], *"abcdefghijk"]
    fit = estimate(Responses(correct, names))
    assert fit.discriminations[7] > 0
    assert fit.shares_right[7] == 0
    assert 7 in fit.suspects
    assert 7 not in estimate(correct).suspects


def missed_by_the_ablest(correct):
    return estimate(correct, "rasch").mislabel_scores == 1


def test_the_abler_half_includes_ties_and_at_least_three():
    rows = ["11110000", "11110000", "11110000", "11101000", "11000100", "00000010"]
    correct = np.array([[cell == "1" for cell in row] for row in rows])
    assert np.flatnonzero(missed_by_the_ablest(correct)).tolist() == [5, 6, 7]
    assert np.flatnonzero(missed_by_the_ablest(correct[[0, 4, 5]])).tolist() == [4, 7]


def test_running_against_the_rest_is_a_significant_correlation():
    correct = np.random.default_rng(1).random((15, 200)) < 0.5
    rest = correct.sum(axis=1, keepdims=True) - correct
    scores = [np.corrcoef(correct[:, j], rest[:, j])[0, 1] * 15**0.5 for j in range(200)]
    expected = np.array(scores) < -1.645
    missed = missed_by_the_ablest(correct)
    assert (expected & ~missed).any()
    assert sorted(estimate(correct, "rasch").suspects) == np.flatnonzero(expected | missed).tolist()


def test_an_item_that_few_of_the_ablest_answered_is_no_suspect():
    answers = simulate(12, 60, "rasch", seed=1).correct.astype(float)
    answers[:, 7] = 0
    answers[2:, 7] = np.nan
    assert 7 not in estimate(answers, "rasch").suspects


def test_estimates_in_a_notebook():
    correct = simulate(300, 8, "2pl", seed=1).correct
    correct[:, 2] = np.arange(300) % 5 > 0
    fit = estimate(Responses(correct, [f"<b>{number}" for number in range(300)]))
    assert fit.to_frame()["difficulty"].isna().tolist() == [item == 2 for item in range(8)]
    assert fit.to_frame("respondents")["ability"].tolist() == fit.abilities.tolist()
    assert "&lt;b&gt;" in fit._repr_html_()
    assert "300 respondents × 8 items" in fit.responses._repr_html_()
    assert len(fit.plot(Figure().subplots()).lines) == 8 + 1
    assert fit.responses.plot(Figure().subplots()).images[0].get_array().sum() == correct.sum()


def test_shares_cover_only_what_the_model_fits():
    correct = simulate(200, 40, "3pl", seed=1).correct
    assert list(estimate(correct, "rasch").shares) == ["difficult"]
    assert list(estimate(correct, "2pl").shares) == ["difficult", "discriminating"]
    fit = estimate(correct, "3pl")
    counts = [sum(fit.difficulties > 1), sum(fit.discriminations > 0.75), sum(fit.guessing > 0.2)]
    assert list(fit.shares.values()) == pytest.approx([2.5 * count for count in counts])


def test_frames_bring_their_names():
    frame = pd.DataFrame({"p": [True, False], "q": [1.0, 1.0]}, index=["J48", "IBk"])
    responses = Responses(frame)
    assert (responses.respondents, responses.items) == (("J48", "IBk"), ("p", "q"))
    assert responses.correct.tolist() == [[True, True], [False, True]]
    assert Responses(pd.DataFrame([[1, 0], [0, 1]])).items == ("1", "2")
    assert Responses(sparse.eye_array(2).tocsr()).correct.tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0], [2, 1]], "respondent '2' has 2 for item '1'"),
        ([[1, 0.5], [-1, 1]], "has 0.5 for item '2'.*2 such cells"),
        ([[1, None], [0, None]], "no answer at all for 1 item: '2'"),
        ([[1, 0], [None, None]], "no answer at all for 1 respondent: '2'"),
        ([[1, "yes"], [0, 1]], "has 'yes' for item '2'"),
        ([[1, 0, 1]], "only one respondent"),
        ([1, 0, 1], "must be a table"),
        ([[1, 0], [1]], "one answer for each item"),
        ("matrix.csv", "read_responses"),
        (np.broadcast_to(True, (20_000, 20_000)), "pass the limit"),
        (np.broadcast_to(True, (2, 3_000_000)), "pass the limit"),
        ([[], []], "no items"),
    ],
)
def test_bad_matrices_are_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        estimate(matrix)


def test_bad_names_and_models_are_refused():
    with pytest.raises(InputError, match="1 name cannot name 2 items"):
        Responses(np.eye(2), items=["a"])
    with pytest.raises(InputError, match="one of rasch, 2pl, 3pl"):
        estimate(np.eye(2), "4pl")


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
@pytest.mark.parametrize("answer", [0, 1])
def test_equal_answers_give_a_warning_and_equal_abilities(model, answer):
    with pytest.warns(WekarankWarning, match="every answer is the same"):
        fit = estimate(np.full((3, 4), answer), model)
    assert len(set(fit.abilities)) == 1
    assert np.isfinite(fit.true_scores).all()


def test_a_matrixs_plot_counts_its_items_from_one():
    axes = Responses([[1, 1, 0], [1, 0, 0]]).plot(Figure().subplots())
    low, high = axes.get_xlim()
    assert [tick for tick in axes.get_xticks() if low <= tick <= high] == [1, 2, 3]
