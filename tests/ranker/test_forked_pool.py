import os

import pytest

from tests.helpers import run_python

RANK_IN_A_POOL = """
import multiprocessing
import wekarank as wr

ranker = wr.CascadeRanker("J48").fit("iris")
with multiprocessing.get_context("fork").Pool(1) as pool:
    for work in (ranker.rank, ranker.predict):
        try:
            pool.apply_async(work, ["iris"]).get(timeout=60)
        except wr.JavaError as error:
            print(error)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_pools_error_reaches_the_parent():
    done = run_python("-c", RANK_IN_A_POOL)
    assert done.out.count("Java does not survive a fork") == 2, done.err
