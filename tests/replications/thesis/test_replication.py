import numpy as np
import pytest

from wekarank.batch import job
from wekarank.data.generated import gaussians, generate
from wekarank.evaluation.validation import cross_validate
from wekarank.metrics.scoring import score_probabilities
from wekarank.render.text import render_text
from wekarank.replications.result import replication_report
from wekarank.replications.thesis import design
from wekarank.replications.thesis.replication import replicate_thesis
from wekarank.replications.thesis.scores import METHODS, METRICS, PROTOCOLS
from wekarank.support.errors import InputError

SETS, LEARNERS = ("iris", "balance-scale"), {"J48": "J48", "IBk5": "IBk -K 5"}


def wins_only(folder):
    return replicate_thesis(folder, "4.10", sets=SETS, learners=["ibk5", "J48"])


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
    altered = design.published_figures()
    altered["wins"]["accuracy"]["tie"] = [1, 2, 3]
    altered["means"]["accuracy"]["J48"]["cascade"] = [1, 2, 3]
    monkeypatch.setattr(design, "published_figures", lambda: altered)
    monkeypatch.setattr(job.Job, "run", lambda *_: pytest.fail("computed again"))
    assert wins_only(folder).public.to_dict() == first.public.to_dict()


def test_the_synthetic_tables_keep_each_sets_samples_together(tmp_path, monkeypatch):
    monkeypatch.setattr(gaussians, "ROWS", 200)
    result = replicate_thesis(tmp_path, "4.16", learners="IBk5", samples=2)
    gains = []
    for seed in (1, 2):
        direct = cross_validate("IBk -K 5", generate("normal-near", seed=seed), protocol="thesis")
        gains.append(direct.cascade.recall[1] - direct.benchmark.recall[1])
    assert result.synthetic["normal-near"].gains("thesis", "IBk5", "recall")[:, 1].tolist() == gains
    text = render_text(replication_report(result))
    rows = {row[1]: row for row in map(str.split, text.splitlines()) if row[:1] == ["IBk5"]}
    assert set(gaussians.KINDS) < set(rows)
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
        (["4.16", "4.9"], ("4.9", "4.16")),
        ("4.9-4.11", ("4.9", "4.10", "4.11")),
        ("4.1,Table 4.10", ("4.1", "4.10")),
        (["Figure 4.3", "4.3"], ("4.3", "fig4.3")),
        (None, design.TABLES),
    ],
)
def test_naming_tables(asked, expected):
    assert design.chosen_tables(asked) == expected


def test_a_number_is_refused_since_4_10_would_mean_4_1():
    with pytest.raises(InputError, match="as text"):
        design.chosen_tables([4.10])
