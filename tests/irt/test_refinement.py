import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import optimize, special

from tests.irt.definitions import outputs, standardised
from wekarank import Dataset, read
from wekarank.irt import Settings, evolve, run_trials


@pytest.mark.parametrize("widths", [(3, 4, 2, 1), (3, 4, 3), (3, 3)])
def test_refining_descends_the_cross_entropy_with_a_normal_prior(widths):
    X, y = np.random.default_rng(1).normal(size=(21, 3)), np.arange(21) % max(2, widths[-1])
    start, refined = (
        evolve(
            Dataset.from_arrays(X, y), Settings(hidden=widths[1:-1], max_generations=1, refine=n)
        )
        for n in (0, 3)
    )

    def loss(weights):
        logs = special.log_softmax(outputs(widths, weights, standardised(X)), axis=1)
        return weights @ weights / 2 - logs[range(21), y].sum()

    plain = optimize.minimize(
        loss, start.network.weights, method="L-BFGS-B", options={"maxiter": 3}
    )
    assert refined.network.weights == pytest.approx(plain.x, abs=1e-4)


def test_refining_follows_the_same_evolution_and_lifts_its_champion():
    glass = read("glass")
    plain, refined = (evolve(glass, Settings(max_generations=20, refine=n)) for n in (0, 100))
    assert refined.history == plain.history
    accuracy = 100 * np.mean(refined.network.predict_indices(glass) == glass.y)
    assert refined.network.training.accuracy == pytest.approx(accuracy)
    assert accuracy > plain.network.training.accuracy + 20


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
def test_frames_with_text_and_gaps_and_a_test_class_that_training_lacks():
    frame = read("iris").to_frame().astype({"class": str})
    frame.insert(0, "soil", ["clay", "sand", None] * 50)
    trials = run_trials(frame[:100], Settings(refine=20), test=frame, runs=2)
    assert trials.accuracy == pytest.approx(100 * 100 / 150)
    assert repr(trials) == "<Trials: 2 runs, 66.67% of the test rows>"
    assert trials.to_frame()["seed"].tolist() == [1, 2]
    assert trials.best.to_frame()["accuracy"].iloc[-1] == 100
    for result in (trials, trials.best):
        assert "20 gradient steps" in result._repr_html_()
        assert result.plot(Figure().subplots()).lines[-1].get_ydata() == [100]


def test_the_default_refines_and_so_beats_cars_majority():
    assert run_trials("car", Settings(max_generations=5), runs=1).accuracy > 98


def test_a_handful_of_rows_is_not_refined_to_a_constant():
    data = Dataset.from_arrays([[0, 1], [1, 3], [5, 0], [6, 2]], list("aabb"))
    assert evolve(data).network.training.accuracy == 100
