"""``rank`` as an operator uses it: in pieces, as a stream, and with models stored beforehand."""

import csv
import io
import json
import select
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wekarank as wr

NAMES = "t,sepallength,sepalwidth,petallength,petalwidth,not_here"
ROW = {"sepallength": 5, "sepalwidth": 3, "petallength": 1, "petalwidth": 0.2}


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def stream(cli, monkeypatch):
    def run(content, *flags):
        content = content if isinstance(content, bytes) else content.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return cli("rank", "-l", "m", "--stream", *flags)

    return run


@pytest.fixture
def tonight(cli):
    """Rows far outside the training ranges, so that any memory of them in IBk would show."""
    frame = wr.read("glass").to_frame().astype({"Type": str}).sample(frac=1, random_state=0)
    frame[:120].to_csv("old.csv", index=False)
    rows = frame[120:160].copy()
    rows.iloc[::7, 1:4] *= 4
    rows.iloc[-1, -1] = "new kind"
    rows["not_here"] = np.resize(["", "", "headlamps", "tableware;containers"], len(rows))
    rows.to_csv("new.csv", index_label="t")
    return rows


ASKED = ("--id", "t", "--exclude-column", "not_here", "--probabilities")


@pytest.mark.parametrize("learner", ["J48", "IBk"])
def test_a_streams_answers_equal_a_files(cli, stream, tonight, learner):
    cli("train", "old.csv", "-d", "m", "-W", learner, "-k", 4, "--confidence", 0.8)
    expected = table(cli("rank", "-l", "m", "new.csv", *ASKED).out)
    assert len(expected) == 40
    answers = table(stream(Path("new.csv").read_text(), *ASKED).out)
    assert answers == [row | {"error": ""} for row in expected]

    whole = cli("rank", "-l", "m", "new.csv", "--json", *ASKED).json
    lines = tonight.reset_index(names="t").to_json(orient="records", lines=True)
    records = list(map(json.loads, stream(lines, *ASKED).out.splitlines()))
    assert [record["ranking"] for record in records] == whole["rankings"]
    assert [record["probabilities"] for record in records] == whole["probabilities"]
    assert [record["ids"]["t"] for record in records] == whole["ids"]["t"]


@pytest.mark.filterwarnings("ignore:.*new kind")
def test_pieces_keep_ibks_lists_and_the_scores_of_the_whole_file(cli, tonight):
    cli("train", "old.csv", "-d", "m", "-W", "IBk -K 3")
    rows = tonight.iloc[[*np.arange(1200) % 39, 39]]
    rows.to_csv("new.csv", index_label="t")
    asked = ["rank", "-l", "m", "--id", "t", "--probabilities", "--json"]
    whole = cli(*asked, "new.csv", "-o", "whole.csv").json
    ranker = wr.load("m")
    alone = [ranker.rank(row)[0].tolist() for row in rows[:39].to_dict("records")]
    assert alone == whole["rankings"][:39]

    # A long column that the model does not use makes the same rows too large for one piece.
    padded = rows.assign(remark="x" * 10_000).to_csv(index_label="t")
    Path("padded.csv").write_text(padded + "a row,that is cut short\n")
    stopped = cli("rank", "-l", "m", "padded.csv")
    assert (stopped.code, 600 < len(table(stopped.out)) < 1200) == (2, True)
    Path("padded.csv").write_text(padded)
    pieces = cli(*asked, "padded.csv", "-o", "pieces.csv").json
    assert Path("pieces.csv").read_text() == Path("whole.csv").read_text()
    for key in ("rankings", "cascade", "coverage_by_class", "classes", "drift", "mean_length"):
        assert pieces[key] == whole[key]
    assert pieces["benchmark"]["recall"] == pytest.approx(whole["benchmark"]["recall"])


def test_each_answer_comes_before_the_next_line_is_sent(cli, monkeypatch):
    cli("train", "iris", "-d", "m")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = [sys.executable, "-m", "wekarank", "rank", "-l", "m", "--stream"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        for row in (1, 2):
            print(json.dumps(ROW), file=run.stdin, flush=True)
            assert select.select([run.stdout], [], [], 120)[0]
            assert json.loads(run.stdout.readline())["row"] == row
    assert run.returncode == 0


def test_a_bad_line_gets_an_error_record_and_the_stream_goes_on(cli, stream):
    cli("train", "iris", "-d", "m", "-k", 1)
    lines = b"\na,x,3,1,1,\nb,5\nc,5,3,1,1,fern\n\xff,5,3,1,1,\n\ne,5,3,1,0.2,Iris-setosa\n"
    done = stream(NAMES.encode() + lines, "--id", "t", "--exclude-column", "not_here")
    rows = table(done.out)
    causes = ["line 2: 'sepallength'", "line 3: the row has 2", "'fern'", "line 5: the line is not"]
    assert all(cause in row["error"] for cause, row in zip(causes, rows[:4], strict=True))
    assert [*rows[4].values()] == ["5", "e", "", "Iris-versicolor", "false", ""]
    assert (done.code, "4 of 5 rows got an error" in done.err) == (0, True)

    lines = ["junk", '{"sepallength": ', json.dumps(ROW | {"not_here": ["Iris-setosa"]}), "[1]"]
    done = stream("\n".join([*lines, json.dumps(ROW)]), "--exclude-column", "not_here", "--explain")
    records = list(map(json.loads, done.out.splitlines()))
    assert [record.get("ranking", record.get("line")) for record in records] == [
        *(1, 2, ["Iris-versicolor"], 4, ["Iris-setosa"])
    ]
    assert records[4]["explanation"] == wr.load("m").explain(ROW)[0].to_dict()


def test_a_line_of_names_that_lacks_an_attribute_ends_the_stream(cli, stream):
    cli("train", "iris", "-d", "m")
    done = stream("Sepal length,Sepal width,Petal length,age\n5,3,1,9\n")
    assert (done.code, done.out) == (2, "")
    assert "line 1: the training data has the attribute 'petalwidth'" in done.err


def test_warm_stores_what_the_training_rows_reach_and_save_keeps_the_rest(cli):
    def trained(*flags):
        return cli("rank", "-l", "m", "glass", "--json", *flags).json["models_trained"]

    assert "Ranking will train more models" in cli("train", "glass", "-d", "m", "--keep-data").out
    cold = trained()
    assert trained("--save", "--max-models", 99) == cold > 6
    saved = cli("info", "m", "--json").json
    assert (trained(), saved["eviction"]["max_models"]) == (0, None)
    assert cli("train", "glass", "-d", "m", "--warm", "--json").json["models"] == saved["models"]
    assert "will train" not in cli("train", "iris", "-d", "m", "--mode", "static").out


def test_save_does_not_undo_an_update_made_meanwhile(cli, monkeypatch):
    cli("train", "iris", "-d", "m", "--keep-data")
    cli("train", "wine", "-d", "newer")
    newer = Path("newer").read_bytes()

    class Night(io.BytesIO):
        def read1(self, size=-1):
            if content := super().read1(size):
                return content
            Path("newer").replace("m")
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Night(json.dumps(ROW).encode() + b"\n")))
    done = cli("rank", "-l", "m", "--stream", "--save")
    assert (done.code, Path("m").read_bytes()) == (130, newer)
    assert "was replaced while it ranked" in done.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("rank -l m iris --exclude setosa", "--exclude names 'setosa', and there is no such class"),
        ("rank -l m iris --exclude-column absent", "'absent'"),
        (
            "rank -l m iris --exclude Iris-setosa --exclude Iris-virginica --exclude-column class",
            "in row 51, the column 'class' rules out every class",
        ),
        ("rank -l m iris --stream", "name no files"),
        ("rank -l m -T iris -T wine", "Name one file"),
        ("train iris -d n --warm --mode static", "only to a dynamic cascade"),
        ("train iris -d n --no-data --warm", "needs --mode static"),
        ("train -l m iris -d n -k 2 -F Normalize -W IBk", "leave out -W, -F, -k"),
        ("train -l m wine -d n", "'sepallength'"),
    ],
)
def test_faults_are_named(cli, arguments, words):
    cli("train", "iris", "-d", "m", "--keep-data")
    done = cli(*arguments.split())
    assert (done.code, done.out) == (2, "")
    assert words in done.err


@pytest.mark.parametrize("n_rows", [19, 20])
def test_a_handful_of_rows_gets_no_metrics_but_in_json(cli, n_rows):
    cli("train", "iris", "-d", "m", "--confidence", "0.8", "--method", "prior")
    wr.write(wr.read("iris").take(np.arange(n_rows) * 7), "few.csv")
    printed, written = (cli("rank", "-l", "m", "few.csv", *to) for to in ([], ["-o", "r.csv"]))
    assert len(table(printed.out)) == n_rows
    assert bool(printed.err) == (n_rows == 20)
    assert f"{n_rows} rows" in written.out
    assert ("Summary" in written.out) == ("Coverage" in written.out) == (n_rows == 20)
    figures = json.loads(cli("rank", "-l", "m", "few.csv", "--json").out)
    assert figures["methods"]["prior"]["accuracy"][-1] == 100
