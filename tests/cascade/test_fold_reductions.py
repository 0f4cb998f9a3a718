import threading
from types import SimpleNamespace

import numpy as np

import wekarank as wr
from wekarank.cascade import reduction_cache
from wekarank.support.run import running
from wekarank.support.threads import map_in_threads


def test_two_callers_fit_different_folds_at_once_and_each_fold_once(monkeypatch):
    parse, begun, both_fitting = (
        reduction_cache.parse_reduction,
        threading.Event(),
        threading.Barrier(2),
    )
    sizes = []

    def fit(data, seed):
        sizes.append(len(data))
        begun.set()
        both_fitting.wait(30)
        return parse("select rows=50%").fit(data, seed)

    monkeypatch.setattr(reduction_cache, "parse_reduction", lambda text: SimpleNamespace(fit=fit))
    shared, data, folds = (
        reduction_cache.Reductions(),
        wr.read("iris"),
        [np.arange(100), np.arange(120)],
    )

    def ask(is_second):
        assert not is_second or begun.wait(30)
        with running(1):
            return [len(each.rows) for each in shared.fit("", data, folds, 1)]

    assert map_in_threads(ask, [False, True], 2) == [[50, 60], [50, 60]]
    assert sizes == [100, 120]
