"""Model files of scikit-learn's learners."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, KernelPCA
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import KNNImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators

import wekarank as wr

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")

y = np.arange(36) % 3
X = np.random.default_rng(0).random((36, 3)) + y[:, None] / 2
SCALED = make_pipeline(StandardScaler(), LogisticRegression(max_iter=50))


def every_classifier():
    """Those that take one column of many classes and are not deprecated, each kept small."""
    for name, kind in all_estimators("classifier"):
        names = kind._get_param_names()
        if not any(word in name for word in ("Chain", "MultiOutput", "Passive", "Threshold")):
            small = {"n_estimators": 2, "max_iter": 2, "cv": 2, "Cs": 2, "estimator": GaussianNB()}
            small |= {"estimators": [("a", GaussianNB())], "radius": 9, "min_categories": 4}
            yield kind(**{each: small[each] for each in small.keys() & names})


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(contents):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def shows_a_row(content):
    """All of a row's values, wherever they lie: an array may be stored by columns."""
    rows = (row.astype(kind) for row in X for kind in ("f8", "f4"))
    return any(all(value.tobytes() in content for value in row) for row in rows)


def rewrite(path, *changes):
    """Replace texts in every JSON member, as if another installation had written the file."""

    def changed(name, content):
        if name.endswith(".zip"):
            return zipped({k: changed(k, v) for k, v in members(io.BytesIO(content)).items()})
        for old, new in changes if name.endswith(".json") else ():
            content = content.replace(f'"{old}"'.encode(), f'"{new}"'.encode())
        return content

    contents = {name: changed(name, content) for name, content in members(path).items()}
    manifest = json.loads(contents["manifest.json"])
    manifest["sha256"] = {n: hashlib.sha256(contents[n]).hexdigest() for n in manifest["sha256"]}
    contents["manifest.json"] = json.dumps(manifest).encode()
    contents["manifest.sha256"] = hashlib.sha256(contents["manifest.json"]).hexdigest()
    path.write_bytes(zipped(contents))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m"


@pytest.mark.parametrize(
    "learner",
    [
        *every_classifier(),
        SCALED,
        make_pipeline(PCA(2), GaussianNB()),
        make_pipeline(KNNImputer(), GaussianNB()),
        make_pipeline(KernelPCA(2), GaussianNB()),
        make_pipeline(Nystroem(n_components=3), GaussianNB()),
        BaggingClassifier(SVC(), 2),
        VotingClassifier([("a", GaussianNB()), ("b", KNeighborsClassifier())]),
        CalibratedClassifierCV(SVC(), cv=2, method="isotonic"),
        GridSearchCV(SCALED, {"logisticregression__tol": [1]}, cv=2, scoring="f1_macro"),
        HistGradientBoostingClassifier(max_iter=1, early_stopping=True, scoring="accuracy"),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_a_learner_comes_back_and_its_file_has_rows_only_if_it_says_so(learner, path, cli):
    ranker = wr.CascadeRanker(learner, method="prior").fit(X, y)
    ranker.save(path)
    loaded = wr.load(path)
    assert np.array_equal(loaded.predict_proba(X + 0.01), ranker.predict_proba(X + 0.01))
    assert repr(loaded) == repr(ranker)
    has_rows, contents = cli("info", path, "--json").json["has_rows"], members(path)
    assert shows_a_row(contents["models/0.zip"]) == has_rows
    assert shows_a_row(b"".join(contents.values())) == has_rows


def test_rows_behind_a_scaler_cannot_be_left_out(path):
    ranker = wr.CascadeRanker(make_pipeline(StandardScaler(), SVC())).fit(X, y)
    with pytest.raises(wr.InputError, match="this SVC keeps training rows"):
        ranker.save(path, data=False)


@pytest.mark.parametrize("method", ["cascade", "benchmark", "pairwise", "one-vs-rest"])
def test_every_method_is_stored_and_the_same_way_each_time(method, path):
    files = []
    for _ in range(2):
        learner = make_pipeline(StandardScaler(), DecisionTreeClassifier(max_depth=2))
        ranker = wr.CascadeRanker(learner, 2, method=method).fit(X, y)
        ranker.save(path)
        files.append({k: v for k, v in members(path).items() if not k.startswith("manifest")})
    assert files[0] == files[1]
    assert np.array_equal(wr.load(path).rank(X), ranker.rank(X))


def test_a_frame_learner_is_updated_after_loading(path):
    frame = pd.DataFrame({"x": X[:, 0], "kind": ["red fox", "old dog"] * 18})
    columns = make_column_transformer(
        (TfidfVectorizer(), "kind"), (OneHotEncoder(), ["kind"]), remainder="passthrough"
    )
    weighted = LogisticRegression(class_weight={False: 9, True: 1})
    learner, labels = wr.OnFrame(make_pipeline(columns, weighted)), y > 0
    wr.CascadeRanker(learner).fit(frame[:24], labels[:24]).save(path, data=True)
    updated = wr.load(path).update(frame[24:], labels[24:])
    expected = wr.CascadeRanker(learner).fit(frame, labels).predict_proba(frame)
    assert np.array_equal(updated.predict_proba(frame), expected)


def test_the_commands_work_on_such_a_file(cli):
    line = "sklearn.DecisionTreeClassifier max_depth=3"
    wr.write(wr.read("iris").take(np.arange(0, 150, 2)), "even.arff")
    wr.write(wr.read("iris").take(np.arange(1, 150, 2)), "odd.arff")
    cli("train", "even.arff", "-W", line, "--keep-data", "-d", "m")
    assert "more models" in cli("rank", "-l", "m", "iris", "--save").err
    assert cli("rank", "-l", "m", "iris", "--json").json["models_trained"] == 0
    assert cli("train", "-l", "m", "odd.arff", "--warm", "-d", "m", "--json").json["rows"] == 150
    shown = cli("info", "m", "--show").out
    assert all(each in shown for each in (line, f"scikit-learn {sklearn.__version__}", "depth=3, "))
    cli("convert", "m", "rows.arff")
    assert len(wr.read(Path("rows.arff"))) == 150


class Own(GaussianNB):
    pass


@pytest.mark.parametrize(
    ("learner", "name"),
    [(Own(), "Own"), (make_pipeline(FunctionTransformer(lambda x: x), GaussianNB()), "<lambda>")],
)
@pytest.mark.parametrize("data", [True, False])
def test_a_type_outside_the_list_is_not_saved(learner, name, data, path):
    with pytest.raises(wr.InputError, match=f"cannot hold '.*{name}'.*pickle"):
        wr.CascadeRanker(learner).fit(X, y).save(path, data=data)
    assert not list(path.parent.iterdir())


def test_a_type_outside_the_list_is_not_loaded(path):
    wr.CascadeRanker(SCALED).fit(X, y).save(path)
    rewrite(path, ("sklearn.preprocessing._data", "not_installed"))
    with pytest.raises(wr.InputError, match=r"'not_installed\.StandardScaler'.*not among the tru"):
        wr.load(path)


def test_reasons_that_need_the_rows_say_so(path):
    """So few rows leave no quantiles in the file."""
    few = wr.read("iris").take(range(0, 150, 2))
    ranker = wr.CascadeRanker(wr.OnFrame(LogisticRegression(max_iter=500))).fit(few)
    ranker.save(path)
    with pytest.raises(wr.InputError, match=r"cannot give reasons.*data=True"):
        wr.load(path).explain(row := wr.read("iris").take([0]))
    ranker.save(path, data=True)
    assert wr.load(path).explain(row)[0].reasons[0].attributes


def test_another_version_is_trained_again_if_the_rows_are_there(path):
    ranker = wr.CascadeRanker(SCALED).fit(X, y)
    ranker.save(path, data=True)
    rewrite(path, (sklearn.__version__, "1.0"), ("coef_", "old_"), ("tol", "tolerance"))
    with pytest.warns(wr.WekarankWarning, match=r"under scikit-learn 1\.0.*trained again"):
        assert np.array_equal(wr.load(path).predict_proba(X), ranker.predict_proba(X))


@pytest.mark.parametrize("change", [("coef_", "old_"), ("classifier", "older")])
def test_another_version_that_does_not_work_is_explained(change, cli, path):
    cli("train", "iris", "-W", "sklearn.LogisticRegression", "-d", path)
    rewrite(path, (sklearn.__version__, "1.0"))
    assert "may answer differently" in cli("rank", "-l", path, "iris").err
    with pytest.warns(wr.WekarankWarning, match="may answer differently"):
        wr.load(path).save(path)
    assert "may answer differently" in cli("rank", "-l", path, "iris").err
    rewrite(path, change)
    done = cli("rank", "-l", path, "iris")
    assert done.code == 2
    assert "or install scikit-learn==1.0" in done.err
    assert "scikit-learn 1.0" in cli("info", path).out
