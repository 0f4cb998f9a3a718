import threading

import numpy as np
import pytest

from wekarank.irt import estimate
from wekarank.submodular import select_rows
from wekarank.support.blas import _libraries, _set_counts, one_blas_thread
from wekarank.support.threads import map_in_threads


def thread_counts():
    return {library.num_threads for library in _libraries()}


@pytest.fixture(autouse=True)
def two_threads():
    earlier = [library.num_threads for library in _libraries()]
    layers = {getattr(library, "threading_layer", None) for library in _libraries()}
    if layers != {"pthreads"}:
        pytest.skip("this BLAS has no thread count for the whole process")
    _set_counts([2] * len(earlier))
    yield
    _set_counts(earlier)


def selecting(progress):
    select_rows(np.random.default_rng(0).normal(size=(3001, 2)), 1, progress=progress)


def estimating(progress):
    estimate([[1, 1, 0], [1, 0, 0], [0, 1, 1]], progress=progress)


@pytest.mark.parametrize("work", [selecting, estimating])
def test_the_first_thread_out_neither_lifts_the_limit_nor_leaves_it_on(work):
    first_in, second_in, first_out = (threading.Event() for _ in range(3))
    seen = []

    def hold_first(*_):
        if thread_counts() == {1}:
            first_in.set()
            assert second_in.wait(30)

    def hold_second(*_):
        if not seen:
            second_in.set()
            assert first_out.wait(30)
            seen.append(thread_counts())

    def first():
        work(hold_first)
        first_out.set()

    def second():
        assert first_in.wait(30)
        work(hold_second)

    map_in_threads(lambda task: task(), [first, second], 2)
    assert (seen, thread_counts()) == ([{1}], {2})


def test_an_error_lifts_the_limit():
    with pytest.raises(KeyError), one_blas_thread():
        raise KeyError
    assert thread_counts() == {2}
