import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from wekarank import InputError, read
from wekarank.irt import Settings, _network, evolve, load_network

VERSION_1 = Path(__file__).with_name("fixtures") / "iris-v1.network"


@pytest.fixture(scope="module")
def soybean():
    return read("soybean")


@pytest.fixture(scope="module")
def network(soybean):
    return evolve(soybean, Settings(hidden=(6,), max_generations=10)).network


def test_a_saved_network_is_the_same_network(network, soybean, tmp_path):
    network.save(tmp_path / "a")
    loaded = load_network(tmp_path / "a")
    assert (loaded.predict_proba(soybean) == network.predict_proba(soybean)).all()
    assert loaded.training == network.training
    loaded.save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    members = zipfile.ZipFile(tmp_path / "a").namelist()
    assert sorted(members) == ["manifest.json", "manifest.sha256", "weights.npy"]


@pytest.mark.parametrize(("version", "refine"), [(1, 0), (2, 20)])
def test_each_format_version_still_opens(version, refine):
    network, iris = load_network(VERSION_1.with_stem(f"iris-v{version}")), read("iris")
    assert network.training.settings.refine == refine
    assert network.widths == (4, 4, 8, 3)
    assert network.predict(iris)[[0, 50, 100]].tolist() == list(iris.classes)
    accuracy = 100 * np.mean(network.predict_indices(iris) == iris.y)
    assert accuracy == pytest.approx(network.training.accuracy)


def test_probabilities_agree_with_predictions_in_any_block_size(network, soybean, monkeypatch):
    predicted = network.predict_indices(soybean)
    monkeypatch.setattr(_network, "_BLOCK_CELLS", 5000)
    shares = network.predict_proba(soybean)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert (shares.argmax(axis=1) == predicted).all()
    assert network.predict_proba(soybean.take([])).shape == (0, 19)


def test_columns_are_found_by_name(network, soybean):
    frame = soybean.to_frame().iloc[:, -2::-1].astype(object)
    assert (network.predict(frame) == network.predict(soybean)).all()
    with pytest.raises(InputError, match="'date'"):
        network.predict(frame.drop(columns="date"))
    with pytest.raises(InputError, match="by name"):
        network.predict(soybean.values)


@pytest.mark.parametrize(
    "damage",
    [
        lambda network: {"weights": network.weights[1:]},
        lambda network: {"weights": network.weights * np.nan},
        lambda network: {"known_classes": network.known_classes + 1},
        lambda network: {"known_classes": network.known_classes[1:]},
        lambda network: {"header": network.header.select([0, 35])},
    ],
)
def test_parts_that_do_not_fit_are_refused(network, damage, tmp_path):
    replace(network, **damage(network)).save(tmp_path / "bad")
    with pytest.raises(InputError, match="cut short or altered"):
        load_network(tmp_path / "bad")


def test_other_files_are_refused(tmp_path):
    (tmp_path / "half").write_bytes(VERSION_1.read_bytes()[:900])
    with pytest.raises(InputError, match="cut short"):
        load_network(tmp_path / "half")
    with pytest.raises(InputError, match="not a wekarank network"):
        load_network(__file__)
