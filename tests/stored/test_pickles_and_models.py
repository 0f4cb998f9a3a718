"""The pickles and model files of each release open, and give the answers that it gave."""

import csv
import json

import numpy as np
import pytest

import wekarank as wr
from tests.stored.questions import FIXTURES, QUESTIONS, assert_same, opened, plain, rows_as

RECORDS = {
    f"{file.parent.name}/{name}": record
    for file in sorted(FIXTURES.glob("*/answers.json"))
    for name, record in json.loads(file.read_text()).items()
}
#: The stored reductions, with the defaults of their time spelt out.
REDUCTIONS = {
    "bireduct epsilon=0.2": "bireduct epsilon=0.2 local-search=false ranking=fitness",
    "select rows=60%": "select function=facility-location per-class=false rows=60%",
    "select columns=3": "select columns=3 function=feature-based",
}
for parameters in (record["answers"].get("parameters", {}) for record in RECORDS.values()):
    if parameters.get("reduce"):
        parameters["reduce"] = REDUCTIONS[parameters["reduce"]]


def with_sorted_classes(answers):
    """The releases had a Dataset's classes in declared order, and lists are places in those."""
    order = np.argsort(answers["classes_"]).tolist()
    places = {str(old): str(new) for new, old in enumerate(order)}
    for question, answer in answers.items():
        if question.startswith("classes"):
            answer.sort()
        elif question == "predict_proba":
            answer[:] = [[row[at] for at in order] for row in answer]
        elif question.startswith("rank") or question in ("a clone, fitted", "update"):
            answer[:] = [listed.translate(str.maketrans(places)) for listed in answer]


for record in RECORDS.values():
    if record["kind"] == "ranker" and "classes_" in record["answers"]:
        with_sorted_classes(record["answers"])

pytestmark = pytest.mark.filterwarnings(
    "ignore:Trying to unpickle estimator",
    "ignore:The least populated class",
    "ignore::wekarank.WekarankWarning",
)


def test_every_stored_file_has_answers():
    files = {f"{path.parent.name}/{path.name}" for path in FIXTURES.glob("*/*")}
    folders = "0.1.0", "0.2.0", "version-3"
    assert files - set(RECORDS) == {f"{folder}/answers.json" for folder in folders}


@pytest.mark.parametrize("name", RECORDS)
def test_it_answers_as_it_did(name):
    record = RECORDS[name]
    it, rows = opened(FIXTURES / name), rows_as(record["rows"])
    questions = QUESTIONS[record["kind"]]
    if name.endswith("/scorer-recall.pickle.gz"):
        # It averaged over six classes, and the scored rows have five.
        assert (len(set(rows.train[1])), len(set(rows.new[1]))) == (6, 5)
        record = {"answers": {key: then * 6 / 5 for key, then in record["answers"].items()}}
    for question in sorted(record["answers"], key=list(questions).index):
        now, then = plain(questions[question](it, rows)), record["answers"][question]
        if question == "rank without a class" and (it.confidence or "no-data" in name):
            # Such lists were too short. They keep their classes, and those of other rows stay.
            is_hard = it.predict(rows.new[0]) == it.classes_[0]
            for at in np.flatnonzero(is_hard | ("no-data" in name)):
                assert set(then[at]) - {"-"} <= set(now[at])
                now[at] = then[at]
        assert_same(now, then, question)


@pytest.mark.parametrize("name", [name for name in RECORDS if name.endswith(".model")])
def test_the_command_ranks_with_a_model_file_as_python_did(cli, name):
    record = RECORDS[name]
    new, answers = rows_as(record["rows"]).new[0], record["answers"]
    wr.write(new if record["rows"] == "table" else wr.Dataset.from_arrays(new), "new.arff")
    ranked = cli("rank", "-l", FIXTURES / name, "new.arff")
    assert ranked.code == 0, ranked.err
    places = {str(label): str(at) for at, label in enumerate(answers["classes_"])} | {"": "-"}
    rows = csv.DictReader(ranked.out.splitlines())
    lists = ["".join(places[row[key]] for key in row if key.startswith("rank_")) for row in rows]
    assert lists == answers["rank"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("0.2.0/no-data.model", "without its rows"),
        ("0.2.0/ranker-of-no-data.pickle.gz", "without its rows"),
        ("0.1.0/reduced.model", "reduc"),
        ("0.1.0/ranker-bireduct.pickle.gz", "reduc"),
    ],
)
def test_a_ranker_that_lacks_its_input_refuses_an_update(name, reason):
    with pytest.raises(wr.InputError, match=reason):
        opened(FIXTURES / name).update(*rows_as("table").more)


def test_the_second_releases_evaluations_plans_and_explanations_open():
    """Each is stored with the JSON and the text that it gave then."""
    for name, (result, figures, text) in opened(FIXTURES / "evaluations-0.2.0.pickle.gz").items():
        assert_same(json.loads(json.dumps(result.to_dict())), json.loads(figures), name)
        assert repr(result) == text
        assert getattr(result, "rows_with_copies", None) is None
