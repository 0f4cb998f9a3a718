"""Progress, threads and wording reach all the work, with no state that outlasts a call."""

import itertools
import pickle
import re
import threading

import click
import numpy as np
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wekarank as wr
from tests.data.tables import messages
from tests.helpers import ROOT, run_python
from wekarank.cli.main import cli as commands
from wekarank.support.flags import flag_of

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

BOTH = ["cascade", "pairwise"]
CALLS = {
    "many folds": lambda **run: wr.cross_validate("J48", "iris", folds=20, methods=BOTH, **run),
    "static": lambda **run: wr.cross_validate("J48", "iris", mode="static", methods=BOTH, **run),
    "reduced": lambda **run: wr.cross_validate("J48", "iris", reduce="select rows=50%", **run),
    "split": lambda **run: wr.evaluate("J48", "iris", split_percentage=50, **run),
    "plan": lambda **run: wr.plan("J48", "iris", confidence=0.9, folds=3, **run),
    "panel": lambda **run: wr.cross_validated_responses("iris", ["J48", "OneR"], **run),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_progress_rises_to_the_end_on_the_callers_thread(call):
    seen = []
    call(progress=lambda done, total: seen.append((done / total, threading.current_thread())))
    shares, threads = zip(*seen, strict=True)
    assert set(threads) == {threading.current_thread()}
    assert all(later >= earlier - 1e-9 for earlier, later in itertools.pairwise(shares))
    assert shares[0] < 0.3
    assert shares[-1] == pytest.approx(1)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_callback_can_stop_the_work_and_is_then_forgotten(call):
    def stop(done, total):
        raise KeyError("enough")

    with pytest.raises(KeyError, match="enough"):
        call(progress=stop)
    assert wr.cross_validate("J48", "iris", folds=2).rows_scored == 150


@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_reaches_the_folds_of_a_rankers_calibration(jobs):
    together, at_once, most = threading.Barrier(jobs, timeout=60), set(), []

    class Meeting(GaussianNB):
        def fit(self, X, y):
            if len(X) == 100:
                at_once.add(self)
                together.wait()
                most.append(len(at_once))
                together.wait()
                at_once.remove(self)
            return super().fit(X, y)

    settings = {"confidence": 0.8, "calibration": "cv", "folds": 3, "method": "prior"}
    wr.CascadeRanker(Meeting(), n_jobs=jobs, **settings).fit("iris")
    assert max(most) == jobs


def test_one_error_names_arguments_in_python_and_flags_in_a_command(cli):
    flags = cli("train", "iris", "-d", "m", "--warm", "--mode", "static").err
    assert flags.startswith("Error: --warm applies only")
    with pytest.raises(wr.InputError) as caught:
        wr.CascadeRanker(warm=True, mode="static").fit("iris")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert str(error) == error.message == error.args[0] == flags[len("Error: --") :].strip()


def flags_of(command):
    found = {flag for each in command.params for flag in each.opts}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= flags_of(command.get_command(context, name))
    return found


def test_every_argument_that_a_message_marks_has_a_flag():
    source = "".join(path.read_text() for path in (ROOT / "wekarank").rglob("*.py"))
    names = set(re.findall(r"""\bargument\(["'](\w+)["']""", source.replace("click.argument", "")))
    assert len(names) > 30
    assert {flag_of(name) for name in names} - flags_of(commands) == set()


def test_work_that_a_callback_starts_is_not_reported_to_it(tmp_path):
    ranker, seen = wr.CascadeRanker().fit("iris"), []

    def ranking(done, total):
        seen.append(done / total)
        ranker.rank("iris")

    wr.cross_validate("J48", "wine", folds=2, progress=ranking)
    assert seen == sorted(seen)
    seen.clear()
    wr.run_batch("wine", "J48", tmp_path, folds=2, reports=False, progress=ranking)
    assert (seen == sorted(seen), seen[-1]) == (True, 1)


def test_work_that_a_splitter_starts_is_not_reported():
    class Busy:
        def split(self, X, y):
            wr.cross_validate("J48", "iris", folds=2)
            yield range(0, 150, 2), range(1, 150, 2)

    seen = []
    wr.cross_validate("J48", "iris", folds=Busy(), progress=lambda a, b: seen.append(a / b))
    assert seen == sorted(seen)
    assert seen[0] < 1 == seen[-1]


def picking(column):
    """A column's name works only where the scaler gives a frame."""
    return make_pipeline(
        StandardScaler(), make_column_transformer(("passthrough", [column])), GaussianNB()
    )


def test_scikit_learns_settings_hold_in_threads_and_end_with_their_block():
    expected = wr.cross_validate(picking(2), "iris", folds=3).cascade.accuracy
    with config_context(transform_output="pandas"):
        found = wr.cross_validate(picking("x2"), "iris", folds=3, jobs=2).cascade.accuracy
        ranker = wr.CascadeRanker(picking("x2")).fit("iris")
        assert ranker.rank("iris").shape == (150, 3)
    assert list(found) == list(expected)
    with pytest.raises(wr.LearnerError):
        wr.cross_validate(picking("x2"), "iris", folds=3, jobs=2)


def test_scikit_learns_settings_hold_in_a_batchs_children(tmp_path):
    options = {"folds": 2, "timeout": 100, "reports": False}
    with config_context(transform_output="pandas"):
        counts = wr.run_batch("iris", [picking("x2")], tmp_path, **options).counts
    assert (counts["computed"], counts["failed"]) == (1, 0)


def test_a_weka_learner_does_not_load_scikit_learn():
    run = "import sys, wekarank; wekarank.cross_validate('OneR', 'iris', folds=2)"
    assert run_python("-c", f"{run}; print('sklearn' in sys.modules)").out == "False\n"


#: Without variance in a class, its probabilities are NaN in every model.
FLAT = wr.Dataset.from_arrays(np.ones((60, 1)), list("abc") * 20)
REPEATERS = {
    "folds": lambda folder: wr.cross_validate(GaussianNB(), FLAT, folds=3, jobs=2),
    "plan": lambda folder: wr.plan(GaussianNB(), FLAT, confidence=0.5, folds=3),
    "fit": lambda folder: wr.CascadeRanker(GaussianNB(), warm=True).fit(FLAT),
    "units": lambda folder: wr.run_batch(FLAT, GaussianNB(), folder, runs=2, reports=False),
    "children": lambda folder: wr.run_batch(
        FLAT, GaussianNB(), folder, runs=2, timeout=100, reports=False
    ),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("call", REPEATERS.values(), ids=REPEATERS)
def test_a_warning_comes_once_in_each_call(call, tmp_path):
    for folder in "ab":
        with messages() as said:
            call(tmp_path / folder)
        assert sum("gave NaN" in text for text in said) == 1


def test_a_file_that_is_read_twice_gives_its_note_once(cli, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,c\n1,p\nNA,q\n2,p\n3,q\n")
    with messages() as said:
        wr.evaluate("ZeroR", path, test=path)
    assert sum("'NA' as missing" in text for text in said) == 1
    assert cli("evaluate", path, "-T", path).err.count("'NA' as missing") == 1
