"""Tables of polars and Arrow give what the same frame of pandas gives, wherever one is taken."""

import datetime as dt

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import wekarank as wr
from tests.helpers import run_python
from wekarank import bireduct, irt, submodular
from wekarank.support.frames import as_pandas, is_frame

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

FEATURES = {
    "size": [n * 7 % 30 / 4 + n % 3 * 3 for n in range(30)],
    "count": [None if n == 4 else n % 5 for n in range(30)],
    "soil": [None if n == 7 else ["wet", "dry"][n % 2] for n in range(30)],
    "burnt": [n % 4 == 0 for n in range(30)],
}
TREES = [["oak", "elm", "ash"][n % 3] for n in range(30)]
TABLE = FEATURES | {"class": TREES}
MORE = FEATURES | {"size": [size + 0.1 for size in FEATURES["size"]]}
MORE_TABLE = TABLE | MORE


@pytest.fixture(params=["polars", "arrow", "record batch"])
def kind(request):
    """Makes a table of a dict, and a column of a list."""
    if request.param == "polars":
        pl = pytest.importorskip("polars")
        table, column = pl.DataFrame, pl.Series
    elif request.param == "arrow":
        table, column = pa.table, lambda values: pa.chunked_array([values])
    else:
        table, column = pa.RecordBatch.from_pydict, pa.array
    return lambda given: table(given) if isinstance(given, dict) else column(given)


def in_pandas(given):
    return pd.DataFrame(given) if isinstance(given, dict) else pd.Series(given)


def fitted(of):
    return wr.CascadeRanker("NaiveBayes").fit(of(FEATURES), of(TREES))


def content(frame):
    return wr.Dataset.from_frame(frame, class_attribute=None).fingerprint


def reduced(selector, of):
    selector.fit(of(FEATURES), of(TREES))
    return content(selector.transform(of(FEATURES)))


def resampled(sampler, of):
    X, y = sampler.fit_resample(of(FEATURES), of(TREES))
    return len(X), list(as_pandas(y))


def evolved(of):
    network = irt.EvolvedNetworkClassifier(max_generations=2, random_state=1)
    return network.fit(of(FEATURES), of(TREES)).predict_proba(of(FEATURES))


NUMBERS = {"a": [1.0, 0, 3, 1], "b": [0, 2, 1, 5]}
ANSWERS = {"q1": [1, 0, 1], "q2": [0, None, 1]}
COSTS = {"ash": [1, 2, 0], "elm": [3, 0, 4], "oak": [0, 5, 6]}
USES = {
    "from_frame": lambda of: wr.Dataset.from_frame(of(TABLE)).fingerprint,
    "from_arrays": lambda of: wr.Dataset.from_arrays(of(FEATURES), of(TREES)).fingerprint,
    "cross_validate": lambda of: wr.cross_validate("J48", of(TABLE), folds=3).cascade.accuracy,
    "evaluate": lambda of: wr.evaluate("J48", of(TABLE), test=of(TABLE)).cascade.accuracy,
    "costs": lambda of: wr.cross_validate("J48", of(TABLE), costs=of(COSTS)).settings.costs,
    "plan": lambda of: wr.plan("J48", of(TABLE), confidence=0.5, halves=0).cascade.smallest_k,
    "names": lambda of: fitted(of).feature_names_in_,
    "rank": lambda of: fitted(of).rank(of(dict(reversed(TABLE.items()))), as_frame=True),
    "exclude": lambda of: fitted(of).rank(of(FEATURES), k=1, exclude=of(TREES)),
    "score": lambda of: fitted(of).score(of(FEATURES), of(TREES)),
    "update": lambda of: fitted(of).update(of(MORE), of(TREES)).predict_proba(of(TABLE)),
    "update by table": lambda of: fitted(of).update(of(MORE_TABLE)).predict_proba(of(TABLE)),
    "calibration": lambda of: (
        wr.CascadeRanker("NaiveBayes", confidence=0.5)
        .fit(of(FEATURES), of(TREES), calibration_data=of(MORE_TABLE))
        .rank(of(FEATURES))
    ),
    "pipeline": lambda of: wr.rank(
        make_pipeline(wr.CascadeRanker(LogisticRegression())).fit(of(FEATURES), of(TREES)),
        of(FEATURES),
        as_frame=True,
    ),
    "score_rankings": lambda of: (
        wr.score_rankings(
            of(["a", "b", None]),
            of({"id": [1, 2, 3], "rank_1": list("aab"), "rank_2": ["b", None, "a"]}),
        ).accuracy
    ),
    "score_probabilities": lambda of: (
        wr.score_probabilities(of(["a", "b"]), of({"b": [0.2, 0.3], "a": [0.8, 0.7]})).accuracy
    ),
    "bireduct": lambda of: content(bireduct.find_bireduct(of(TABLE)).transform(of(TABLE))),
    "bireduct selector": lambda of: reduced(bireduct.BireductSelector(random_state=1), of),
    "bireduct sampler": lambda of: resampled(bireduct.BireductSelector(random_state=1), of),
    "reduce_dataset": lambda of: submodular.reduce_dataset(of(TABLE), rows=9).rows,
    "select_rows": lambda of: submodular.select_rows(of(NUMBERS), 2).indices,
    "submodular selector": lambda of: reduced(submodular.SubmodularSelector(2), of),
    "submodular sampler": lambda of: resampled(submodular.SubmodularSampler(9), of),
    "responses": lambda of: str(irt.Responses(of(ANSWERS)).to_frame()),
    "network": evolved,
}


@pytest.mark.parametrize("use", USES)
def test_the_answer_is_that_for_pandas(kind, use):
    found, wanted = (np.asarray(USES[use](of), dtype=object).tolist() for of in (kind, in_pandas))
    assert found == wanted


def test_a_batch_takes_one_or_several(kind, tmp_path):
    wr.run_batch(in_pandas(TABLE), "ZeroR", tmp_path, reports=False)
    for data in (kind(TABLE), [kind(TABLE)], {"trees": kind(TABLE)}):
        assert wr.run_batch(data, "ZeroR", tmp_path, reports=False).counts["reused"] == 1


def test_values_are_kept_exactly(kind):
    last, noon = dt.date(9999, 12, 31), dt.datetime(9999, 12, 31, 12)
    columns = {"code": 2**63 - 1, "day": last, "at": noon, "took": dt.timedelta(seconds=90.5)}
    frame = as_pandas(kind({name: [value, None] for name, value in columns.items()}))
    assert [frame[name][0] for name in frame] == [
        2**63 - 1,
        pd.Timestamp(last),
        noon,
        columns["took"],
    ]
    assert frame.iloc[1].isna().all()
    values = wr.Dataset.from_frame(frame, class_attribute=None).values[0]
    assert values[1:].tolist() == [253402214400000, 253402257600000, 90.5]


def test_polars_keeps_its_order_of_labels_and_its_zones_without_pyarrow():
    pytest.importorskip("polars")
    done = run_python(
        "-c",
        """
import sys; sys.modules["pyarrow"] = None
import datetime, polars as pl, wekarank as wr
from wekarank.support.frames import as_pandas
table = pl.DataFrame({
    "code": pl.Series([2**64 - 1, None], dtype=pl.UInt64),
    "at": pl.Series([datetime.datetime(1970, 1, 1, 9), None]).dt.replace_time_zone("Asia/Tokyo"),
    "soil": pl.Series(["wet", "dry"], dtype=pl.Categorical),
    "size": pl.Series(["low", None], dtype=pl.Enum(["high", "low"])),
})
data = wr.Dataset.from_frame(table)
print(as_pandas(table).code[0], data.attributes[1].zone, data.values[0, 1])
print(*data.attributes[2].labels, *data.classes)
""",
    )
    assert done.out.split() == f"{2**64 - 1} Asia/Tokyo 0.0 wet dry high low".split(), done.err


def test_an_index_in_arrows_metadata_is_no_feature_and_names_the_lists():
    frame = pd.DataFrame(FEATURES, index=pd.Index([f"plot {n}" for n in range(30)], name="plot"))
    ranker = wr.CascadeRanker("NaiveBayes").fit(pa.table(frame), TREES)
    assert list(ranker.feature_names_in_) == list(FEATURES)
    assert ranker.rank(pa.table(frame), as_frame=True).index.equals(frame.index)


def test_labels_that_are_numbered_without_a_sign_keep_their_order():
    labels = pa.DictionaryArray.from_arrays(pa.array([1, None], pa.uint8()), ["high", "low"])
    data = wr.Dataset.from_frame(pa.table({"size": labels}))
    assert (data.classes, data.y.tolist()) == (("high", "low"), [1, -1])


def test_anything_else_stays_as_it_is():
    for given in (None, [1], np.zeros((2, 2)), pd.Series([1]), "iris"):
        assert (as_pandas(given) is given, is_frame(given)) == (True, False)
