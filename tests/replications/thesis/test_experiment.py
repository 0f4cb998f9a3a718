from copy import deepcopy
from functools import partial

import numpy as np
import pytest

from wekarank import (
    InputError,
    cross_validate,
    generate,
    load_batch,
    replicate_thesis,
    score_probabilities,
)

PROTOCOLS, METHODS = ("thesis", "weka"), ("benchmark", "cascade")
METRICS = ("accuracy", "precision", "recall")
SETS, LEARNERS = ("iris", "balance-scale"), {"J48": "J48", "IBk5": "IBk -K 5"}


def wins_only(folder, **settings):
    return replicate_thesis(folder, "4.10", sets=SETS, learners=["ibk5", "J48"], **settings)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thesis")
    return folder, wins_only(folder)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_figure_equals_a_plain_cross_validation(finished, protocol):
    scores = finished[1].public
    for index, name in enumerate(SETS):
        for learner, line in LEARNERS.items():
            direct = cross_validate(line, name, protocol=protocol).to_dict()
            ours = [[scores.of(protocol, learner, m, x)[index] for x in METRICS] for m in METHODS]
            assert np.allclose(ours, [[direct[m][x] for x in METRICS] for m in METHODS])


def test_the_tie_fault_shows_only_under_the_thesis_protocol(finished):
    recalls = [finished[1].public.of(p, "J48", "benchmark", "recall")[1, 2] for p in PROTOCOLS]
    assert recalls == pytest.approx([87.8, 100], abs=0.05)


def test_a_second_run_computes_nothing_and_ignores_the_published_figures(finished, monkeypatch):
    folder, first = finished
    altered = deepcopy(first.published)
    altered["wins"]["accuracy"]["tie"] = [1, 2, 3]
    altered["means"]["accuracy"]["J48"]["cascade"] = [1, 2, 3]
    monkeypatch.setattr("wekarank.replications.thesis.design.published_figures", lambda: altered)

    def stored():
        """These tables hold each cross-validation's times, which no second one would repeat."""
        return [load_batch(folder / f"public-{p}").to_frame(folds=True).to_csv() for p in PROTOCOLS]

    before, second = stored(), wins_only(folder)
    assert second.published == altered
    assert second.public.to_dict() == first.public.to_dict()
    assert "train_seconds" in before[0]
    assert stored() == before


def test_progress_rises_to_its_end(tmp_path):
    shares = []
    wins_only(tmp_path, jobs=1, progress=lambda done, total: shares.append(done / total))
    assert shares == sorted(shares)
    assert shares[0] < 0.5
    assert shares[-1] == 1


def test_the_synthetic_tables_keep_each_sets_samples_together(tmp_path, monkeypatch):
    small = partial(generate, rows=200)
    monkeypatch.setattr("wekarank.replications.thesis.scores.generate", small)
    result = replicate_thesis(tmp_path, "4.16", learners="IBk5", samples=2)
    gains = []
    for seed in (1, 2):
        direct = cross_validate("IBk -K 5", small("normal-near", seed=seed), protocol="thesis")
        gains.append(direct.cascade.recall[1] - direct.benchmark.recall[1])
    assert result.synthetic["normal-near"].gains("thesis", "IBk5", "recall")[:, 1].tolist() == gains
    text = (tmp_path / "report.txt").read_text()
    rows = {row[1]: row for row in map(str.split, text.splitlines()) if row[:1] == ["IBk5"]}
    assert len(result.synthetic) == 9
    assert set(result.synthetic) < set(rows)
    assert rows["normal-near"][6:8] == [f"{np.mean(gains):+.2f}", f"±{np.std(gains, ddof=1):.1f}"]


def test_on_balanced_data_the_tie_fault_doubles_ibk5s_gain():
    gains = []
    # Three samples, as in the replication: one alone varies by a point.
    for seed in (1, 2, 3):
        result = cross_validate("IBk -K 5", generate("balanced-near", seed=seed), protocol="thesis")
        averaged = score_probabilities(result.actual, result.probabilities)
        gains.append([result.cascade.recall[1] - b.recall[1] for b in (result.benchmark, averaged)])
    assert np.mean(gains, axis=0) == pytest.approx([8, 3.4], abs=0.6)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (["4.15", "4.2"], ("4.2", "4.15")),
        ("4.9-4.11", ("4.9", "4.10", "4.11")),
        ("4.1,Table 4.10", ("4.1", "4.10")),
        (["Figure 4.3", "4.3"], ("4.3", "fig4.3")),
    ],
)
def test_naming_tables(tmp_path, asked, expected):
    quick = {"sets": "iris", "learners": "J48"} if "4.10" in expected else {}
    assert replicate_thesis(tmp_path, asked, **quick).tables == expected


def test_by_default_every_table_that_has_one_of_the_learners_is_run(tmp_path):
    # Tables 4.8 and 4.16 do not have IBk9.
    numbered = [f"4.{number}" for number in range(1, 16) if number != 8]
    tables = replicate_thesis(tmp_path, sets="iris", learners="IBk9").tables
    assert tables == (*numbered, "fig3.2", "fig4.3", "fig4.4")


def test_a_number_is_refused_since_4_10_would_mean_4_1(tmp_path):
    with pytest.raises(InputError, match="as text"):
        replicate_thesis(tmp_path, [4.10])
