"""The accuracy on test rows that have no exact copy in training."""

import re

import numpy as np
import pytest

import wekarank as wr
from tests.batches import prose


@pytest.fixture(scope="module")
def noise():
    """Simulated noise, of which 60 rows are logged twice and 80 once."""
    random = np.random.default_rng(1)
    X, y = random.normal(size=(140, 3)).round(3), random.integers(3, size=140)
    rows = np.r_[0:140, 0:60]
    return wr.Dataset.from_arrays(X[rows], y[rows])


def test_they_are_found_and_scored_as_by_brute_force(noise):
    result = wr.cross_validate("IBk", noise, k=2, rankings=True)
    rows = list(map(tuple, noise.values))
    is_copy = [
        any(
            row == other and fold != theirs for other, theirs in zip(rows, result.fold, strict=True)
        )
        for row, fold in zip(rows, result.fold, strict=True)
    ]
    assert result.has_copy.tolist() == is_copy
    hits = (result.ranking.lists == noise.y[:, None]).cumsum(axis=1)[~np.array(is_copy)]
    assert result.without_copies["cascade"].accuracy == pytest.approx(100 * hits.mean(axis=0))
    assert result.cascade.accuracy[0] > 65 > 45 > result.without_copies["cascade"].accuracy[0]


def test_evaluate_and_batch_print_it_in_place_of_a_warning(noise, tmp_path, cli):
    wr.write(noise, path := tmp_path / "noise.arff")
    found = cli("evaluate", path, "-W", "IBk", "--json").json
    copies, others = found["rows_with_copies"], found["accuracy_without_copies"]["cascade"][0]
    done = cli("evaluate", path, "-W", "IBk")
    section = " ".join(done.out.split("=== Without copies ===")[1].split("===")[0].split())
    assert (done.err, f"Of 200 scored rows, {copies} have an exact copy" in section) == ("", True)
    assert f" {others:.4f} " in section
    done = cli("batch", path, "-W", "IBk", "-o", tmp_path / "out")
    figures = copies / 2, found["cascade"]["accuracy"][0], others
    assert re.search(r"noise +IBk benchmark +{:.2f} +{:.2f} +{:.2f}".format(*figures), done.out)
    assert done.err == ""
    flags = "--metric", "accuracy_without_copies", "--level", 1
    assert f"noise {others:.2f} {others:.2f}" in prose(cli, tmp_path / "out", *flags)


def test_nothing_is_said_without_copies_and_no_figure_is_given_with_only_copies(cli):
    assert "copies" not in cli("evaluate", "wine").out
    assert "Every scored row has an exact copy" in cli("evaluate", "wine", "-T", "wine").out
    found = cli("evaluate", "wine", "-T", "wine", "--json").json
    assert found["accuracy_without_copies"] == {"benchmark": None, "cascade": None}
