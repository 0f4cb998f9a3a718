"""A new row in a table comes out of an evaluation, a batch's store and its report by itself."""

import numpy as np
import pytest

from tests.batches import logged
from wekarank import InputError, cross_validate, load_batch, read, report_batch, run_batch
from wekarank.cascade.methods import METHODS, Method
from wekarank.cascade.splits import SPLITS, Split
from wekarank.metrics.catalogue import METRICS, Metric

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def in_file_order(ranking, class_weights, k):
    return np.tile(np.arange(k), (len(ranking.lists), 1))


def even_and_odd(data, how):
    even, odd = (np.flatnonzero(how.column(data) % 2 == rest) for rest in (0, 1))
    return [(even, odd), (odd, even)]


def test_a_toy_method(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setitem(METHODS, "toy", Method("Toy", "the file's order", order=in_file_order))
        settings = {"methods": ["toy", "benchmark"], "folds": 2}
        thirds = pytest.approx([100 / 3, 200 / 3, 100])
        assert cross_validate("J48", "iris", **settings).methods["toy"].accuracy == thirds
        run_batch("iris", "J48", tmp_path, **settings)
        assert load_batch(tmp_path).to_frame().query("method == 'toy'").accuracy.tolist() == thirds
        assert "Toy against benchmark" in (tmp_path / "report.html").read_text()
        assert report_batch(tmp_path, write=False).to_frame().method.tolist() == [
            "benchmark",
            "toy",
        ]
    with pytest.raises(InputError, match="uses 'toy', which this wekarank lacks"):
        load_batch(tmp_path)


def test_a_toy_split(monkeypatch, tmp_path):
    toy = Split(even_and_odd, lambda how: "even against odd", "Help.", takes_folds=False)
    monkeypatch.setitem(SPLITS, "even-odd", toy)
    result = cross_validate("J48", logged(), even_odd="case")
    assert result.fold.tolist() == [2, 2, 2, 1, 1, 1] * 15
    run_batch(logged(), "J48", tmp_path, even_odd="case")
    stored = load_batch(tmp_path).to_frame(folds=True).query("method == 'cascade' and fold == 2")
    assert stored.accuracy.tolist() == result.metrics_of("cascade", 2).accuracy
    assert "even against odd" in (tmp_path / "report.html").read_text()


def test_a_toy_metric(monkeypatch, tmp_path):
    arguments = "iris", ["ZeroR", "J48"], tmp_path
    run_batch(*arguments, folds=2, reports=False)
    toy = Metric("Misses", True, lambda m: (m.n_rows - m.hits).tolist(), "rows", 1, False)
    monkeypatch.setitem(METRICS, "misses", toy)
    assert load_batch(tmp_path).to_frame().misses.isna().all()

    misses = cross_validate("ZeroR", "iris", folds=2).to_dict()["cascade"]["misses"]
    assert misses == [100, 50, 0]
    run_batch(*arguments, folds=2, all_metrics=True, reports=False)
    stored = load_batch(tmp_path).to_frame().query("learner == 'ZeroR' and method == 'cascade'")
    assert stored.misses.tolist() == misses
    board = report_batch(tmp_path, metric="misses", level=1).to_frame()
    assert board.learner.tolist() == ["J48", "J48", "ZeroR", "ZeroR"]
    assert "Misses in rows (lower is better)" in (tmp_path / "report.html").read_text()
    assert "Misses_at_3" in read(tmp_path / "results.arff").names
