import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tests.helpers import run_python
from tests.submodular.definitions import WORKED_EXAMPLE
from wekarank.submodular import SubmodularSelector


def test_keeps_the_picked_and_initial_columns_in_their_own_order():
    frame = pd.DataFrame(WORKED_EXAMPLE.T, columns=list("abcde"))
    selector = SubmodularSelector(2, initial=[4]).set_output(transform="pandas")
    assert selector.fit_transform(frame).equals(frame[["b", "c", "e"]])
    assert (selector.indices_.tolist(), selector.gains_.tolist()) == ([1, 2], [4, 3])


def test_a_grid_search_finds_the_function_that_uses_the_class():
    X = np.random.default_rng(0).random((90, 4)) * [9, 9, 1, 9]
    pipeline = make_pipeline(SubmodularSelector(1), LogisticRegression())
    grid = {"submodularselector__function": ["feature-based", "mutual-information"]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X, X[:, 2] > 0.5)
    assert search.best_estimator_[0].indices_.tolist() == [2]


def test_selecting_loads_neither_scikit_learn_nor_java():
    code = (
        "import sys; from wekarank.cli.main import main; main(['select', 'iris', '--rows', '3']);"
        "print(sorted({'sklearn', 'jpype', 'matplotlib'} & set(sys.modules)))"
    )
    printed = run_python("-c", code).out
    assert "3 of 150 rows" in printed
    assert printed.endswith("[]\n")
