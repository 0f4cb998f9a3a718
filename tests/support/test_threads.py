import threading
import time

import pytest

from wekarank.support.run import check_cancelled, interruptible
from wekarank.support.threads import map_in_threads


def test_results_keep_the_order_of_the_items():
    def slow_first(item):
        time.sleep(0.02 * (item == 0))
        return item * 2

    assert map_in_threads(slow_first, range(5), 3) == [0, 2, 4, 6, 8]


def test_threads_really_overlap():
    barrier = threading.Barrier(3, timeout=30)
    assert sorted(map_in_threads(lambda _: barrier.wait(), range(3), 3)) == [0, 1, 2]


def test_a_failure_interrupts_nested_work_and_starts_no_more():
    waiting, interrupted, started = threading.Event(), threading.Event(), []

    def wait_for_interrupt(_):
        with interruptible(interrupted.set):
            waiting.set()
            interrupted.wait(30)
        check_cancelled()

    def work(item):
        started.append(item)
        if item == 0:
            return map_in_threads(wait_for_interrupt, [0], 1)
        waiting.wait(30)
        raise KeyError(item)

    with pytest.raises(KeyError):
        map_in_threads(work, range(9), 2)
    assert interrupted.wait(30)
    assert sorted(started) == [0, 1]


@pytest.mark.parametrize(("lanes", "in_all"), [(1, 1), (2, 2), (2, 5), (3, 4)])
def test_nested_calls_stay_within_the_threads_that_they_share(lanes, in_all):
    lock, running, counts = threading.Lock(), set(), []

    def step(name):
        with lock:
            running.add(name)
            counts.append(len(running))
        time.sleep(0.002)
        with lock:
            running.remove(name)
        return name

    def job(number):
        return map_in_threads(step, [(number, at) for at in range(8)], in_all)

    found = map_in_threads(job, range(6), lanes, in_all=in_all)
    assert found == [[(number, at) for at in range(8)] for number in range(6)]
    assert max(counts) <= in_all


@pytest.mark.parametrize("long_job", [0, 1])
def test_a_job_under_way_takes_the_threads_that_others_leave(long_job):
    started, barrier = threading.Event(), threading.Barrier(3, timeout=30)

    def meet(_):
        started.set()
        return barrier.wait()

    def job(number):
        return sorted(map_in_threads(meet, range(3), 3)) if number == long_job else started.wait(30)

    assert map_in_threads(job, range(2), 2, in_all=3)[long_job] == [0, 1, 2]
