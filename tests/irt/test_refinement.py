import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import optimize, special

from wekarank.data.io.reading import read
from wekarank.irt import Settings, evolve, run_trials
from wekarank.irt._layers import Layers
from wekarank.irt._refinement import loss_and_slope


@pytest.mark.parametrize("widths", [(3, 4, 2, 1), (3, 4, 3), (3, 3)])
def test_the_loss_is_that_of_the_networks_outputs_and_the_slope_is_its_slope(widths):
    layers, random = Layers(widths), np.random.default_rng(1)
    weights, rows = random.normal(size=layers.n_parameters), random.normal(size=(20, 3))
    targets = random.integers(max(2, widths[-1]), size=20)

    def plain(weights):
        outputs = layers.outputs(weights[None], rows)[0]
        outputs = np.c_[np.zeros(20), outputs] if widths[-1] == 1 else outputs
        return weights @ weights / 2 - special.log_softmax(outputs, 1)[range(20), targets].sum()

    loss, slope = loss_and_slope(weights, rows, targets, layers)
    assert loss == pytest.approx(plain(weights))
    assert slope == pytest.approx(optimize.approx_fprime(weights, plain), abs=1e-4)


def test_refining_follows_the_same_evolution_and_lifts_its_champion():
    glass = read("glass")
    plain, refined = (evolve(glass, Settings(max_generations=20, refine=n)) for n in (0, 100))
    assert refined.history == plain.history
    accuracy = 100 * np.mean(refined.network.predict_indices(glass) == glass.y)
    assert refined.network.training.accuracy == pytest.approx(accuracy)
    assert accuracy > plain.network.training.accuracy + 20


@pytest.mark.filterwarnings("ignore::wekarank.support.errors.WekarankWarning")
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
