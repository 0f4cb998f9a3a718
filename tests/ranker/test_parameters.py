"""A ranker that was stored has the parameters that it was given."""

import copy
import pickle
import pickletools
import threading
from fractions import Fraction

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, RepeatedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import wekarank as wr
from tests.weka_oracle import J

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

CV = {"confidence": 0.8, "calibration": "cv"}
GIVEN = [
    {},
    {"learner": "IBk  -K 3", "k": 2, "mode": "static"},
    {"filters": "Normalize"},
    {"filters": ["Normalize", wr.Weka("Remove", R=1)]},
    {"filters": ("Normalize",), "method": "pairwise"},
    {"learner": wr.Weka("Bagging", I=3, W=wr.Weka("J48", U=True))},
    {"warm": True, "heap_threshold": 0.8, "drop_share": 0.5, "max_models": 9, "n_jobs": 1},
    {"reduce": "select --rows 50%", "random_state": 7},
    {"random_state": None},
    {"confidence": 0.8, "per_class": True, "calibration_share": 0.4},
    {"confidence": 0.8, "time": 1},
    {**CV, "folds": 3, "group": "sepalwidth"},
    {**CV, "folds": KFold(3, shuffle=True, random_state=4)},
    {**CV, "folds": GroupKFold(3), "group": 2},
    {**CV, "folds": RepeatedKFold(n_splits=3, n_repeats=1, random_state=1)},
    {**CV, "folds": PredefinedSplit(np.arange(150) % 3)},
    {**CV, "folds": list(KFold(3, shuffle=True, random_state=4).split(range(150)))},
    {**CV, "folds": [(np.arange(150) % 2 == 0, np.arange(150) % 2 == 1)]},
]


def shown(ranker):
    """Splitters and `Weka` have no equality, but their text holds every setting."""
    return {name: repr(value) for name, value in ranker.get_params().items()}


def test_the_cases_give_every_parameter_but_the_column_of_folds():
    assert set(wr.CascadeRanker().get_params()) - set().union(*GIVEN) == {"fold_column"}


@pytest.mark.parametrize("given", GIVEN, ids=lambda given: " ".join(given))
def test_a_file_and_a_pickle_keep_them(given, tmp_path):
    ranker = wr.CascadeRanker(**given).fit("iris")
    ranker.save(tmp_path / "m")
    loaded = wr.load(tmp_path / "m")
    for again in (loaded, pickle.loads(pickle.dumps(loaded)), copy.deepcopy(ranker)):
        assert shown(again) == shown(wr.CascadeRanker(**given))
        assert again.rank("iris").tolist() == ranker.rank("iris").tolist()


def test_the_command_and_the_class_train_the_same_ranker(cli):
    flags = ["-W", "IBk -K 3", "-F", "Normalize", "--confidence", 0.9, "-s", 3]
    assert cli("train", "iris", "-d", "m", *flags).code == 0
    given = wr.CascadeRanker("IBk -K 3", filters=("Normalize",), confidence=0.9, random_state=3)
    loaded = wr.load("m")
    assert loaded.get_params() == given.get_params()
    assert loaded.rank("iris").tolist() == given.fit("iris").rank("iris").tolist()


def test_they_last_through_an_update_by_the_command(cli):
    given = wr.CascadeRanker(filters="Normalize", confidence=0.9, n_jobs=1)
    clone(given).fit("segment-test").save("m", data=True)
    assert cli("train", "-l", "m", "segment-challenge", "-d", "updated").code == 0
    assert (
        cli("rank", "-l", "updated", "segment-test", "--max-models", 1, "--save", "again").code == 0
    )
    assert wr.load("again").get_params() == given.get_params()


def test_a_file_has_the_parameters_of_the_fit_and_not_later_ones(tmp_path):
    ranker = wr.CascadeRanker(wr.Weka("J48", M=2)).fit("iris")
    ranker.set_params(learner__M=50, k=1).save(tmp_path / "m")
    assert shown(wr.load(tmp_path / "m")) == shown(wr.CascadeRanker(wr.Weka("J48", M=2)))


def test_a_learner_from_wekas_file_needs_that_file_no_more(tmp_path):
    path = tmp_path / "weka.model"
    J("weka.core.SerializationHelper").write(str(path), J("weka.classifiers.rules.OneR")())
    even, odd = (wr.read("iris").take(range(start, 150, 2)) for start in range(2))
    wr.CascadeRanker(path).fit(even).save(tmp_path / "m", data=True)
    path.unlink()
    loaded = wr.load(tmp_path / "m").update(odd)
    assert loaded.learner == path
    twice = wr.CascadeRanker("OneR").fit(even).update(odd)
    assert loaded.rank("iris").tolist() == twice.rank("iris").tolist()


def test_pairs_of_rows_serve_again_for_longer_lists(tmp_path):
    folds = PredefinedSplit(np.arange(214) % 3)
    given = {**CV, "confidence": 0.5}
    wr.CascadeRanker(k=2, **given, folds=folds.split()).fit("glass").save(tmp_path / "m", data=True)
    deeper = wr.CascadeRanker(k=5, **CV, folds=folds).fit("glass").rank("glass")
    assert wr.load(tmp_path / "m").rank("glass", k=5, confidence=0.8).tolist() == deeper.tolist()


class Thirds:
    def split(self, X, y):
        return PredefinedSplit(np.arange(len(y)) % 3).split()


def test_a_splitter_that_a_file_cannot_hold_is_not_replaced_by_another(tmp_path):
    ranker = wr.CascadeRanker(**CV, folds=Thirds()).fit("iris")
    ranker.save(tmp_path / "m")
    loaded = wr.load(tmp_path / "m")
    assert loaded.rank("iris").tolist() == ranker.rank("iris").tolist()
    with pytest.raises(wr.InputError, match="folds of your own"):
        clone(loaded).fit("iris")


def texts_in(thing):
    arguments = (argument for _, argument, _ in pickletools.genops(pickle.dumps(thing, 2)))
    return {text for text in arguments if isinstance(text, str) and text.startswith("wekarank")}


@pytest.mark.parametrize(
    "given",
    [
        {"learner": wr.Weka("J48"), "confidence": 0.9},
        {"learner": GaussianNB(), "method": "pairwise", **CV},
        {"learner": wr.OnFrame(DecisionTreeClassifier()), "mode": "static"},
    ],
)
def test_a_pickle_names_one_function_of_ours_and_otherwise_only_public_names(given):
    named = texts_in([wr.CascadeRanker(**given).fit("iris"), wr.k_recall_scorer(2)])
    public = {f"wekarank.{name}" for name in wr.__all__}
    fitted_part = "wekarank.CascadeRanker._restored_ranker"
    assert named - public == {"wekarank.support.pickling restore", fitted_part}


def test_a_newer_pickle_asks_for_an_upgrade():
    restore, (name, version), _ = wr.CascadeRanker().__reduce__()
    with pytest.raises(wr.InputError, match=f"version {version + 1}, newer.*Upgrade wekarank"):
        restore(name, version + 1)


def test_a_fraction_comes_back_as_its_number(tmp_path):
    wr.CascadeRanker(heap_threshold=Fraction(1, 2)).fit("iris").save(tmp_path / "m")
    assert wr.load(tmp_path / "m").heap_threshold == 0.5


class Locked(wr.CascadeRanker):
    """Pickles as Python's manual shows, without asking its base class."""

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state):
        vars(self).update(state, lock=threading.Lock())


class PolitelyLocked(wr.CascadeRanker):
    def __getstate__(self):
        return super().__getstate__() | {"lock": None}

    def __setstate__(self, state):
        super().__setstate__(state)
        self.lock = threading.Lock()


@pytest.mark.parametrize("kind", [Locked, PolitelyLocked])
def test_a_subclass_may_have_its_own_state(kind):
    ranker = kind().fit("iris")
    ranker.lock = threading.Lock()
    again = pickle.loads(pickle.dumps(ranker))
    assert not again.lock.locked()
    assert again.rank("iris").tolist() == ranker.rank("iris").tolist()


def test_a_ranker_may_refer_to_itself():
    ranker = wr.CascadeRanker().fit("iris")
    ranker.top, ranker.owner = ranker.rank, [ranker]
    for again in (pickle.loads(pickle.dumps(ranker)), copy.deepcopy(ranker)):
        assert again.owner[0] is again.top.__self__ is again
