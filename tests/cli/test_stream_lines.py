"""``rank --stream``: a line's own settings, warnings that do not repeat, and the ways it ends."""

import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import wekarank as wr
from tests.helpers import run_python
from wekarank.cli.main import main
from wekarank.data.io.lines import LineReader

ROW = {"sepallength": 5, "sepalwidth": 3, "petallength": 1.4, "petalwidth": 0.2}
SETOSA, VERSICOLOR, VIRGINICA = "Iris-setosa", "Iris-versicolor", "Iris-virginica"

posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def feed(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


@pytest.fixture
def stream(cli, monkeypatch):
    """The answers to `ROW` with each of these changes, and the messages."""

    def run(changes, *flags):
        feed(monkeypatch, lines(ROW | change for change in changes))
        done = cli("rank", "-l", "m", "--stream", *flags)
        assert done.code == 0, done.err
        return list(map(json.loads, done.out.splitlines())), done.err

    return run


def rankings(answers):
    return [answer.get("ranking") or answer["error"] for answer in answers[0]]


def train_with(cli, *flags, **columns):
    wr.read("iris").to_frame().assign(**columns).to_csv("old.csv", index=False)
    assert cli("train", "old.csv", "-c", "class", "-d", "m", *flags).code == 0


# A line's own settings


def test_a_lines_k_and_confidence_give_what_the_flags_give(cli, stream):
    cli("train", "iris", "-d", "m", "-W", "NaiveBayes", "--confidence", 0.8)
    doubtful = {"sepallength": 6.2, "petallength": 4.9, "petalwidth": 1.6}
    changes = [{"confidence": 0.96}, {}, {"Confidence": 0.5, "K": 1.0}, {"k": None}]
    flags = [["--confidence", 0.96], [], ["--confidence", 0.5, "-k", 1], []]
    expected = [rankings(stream([doubtful], *each))[0] for each in flags]
    assert rankings(stream([doubtful | change for change in changes])) == expected
    assert expected[0] != expected[1]


def test_a_lines_k_replaces_the_commands_for_that_line_alone(cli, stream):
    cli("train", "iris", "-d", "m")
    answers = stream([{"k": 1}, {}, {"k": 3}], "-k", 2)
    assert list(map(len, rankings(answers))) == [1, 2, 3]


def test_a_lines_exclusions_add_to_the_commands(cli, stream):
    cli("train", "iris", "-d", "m", "-k", 1)
    both = [[SETOSA, VERSICOLOR], f"{SETOSA};{VERSICOLOR}"]
    answers = stream([{"exclude": each} for each in (SETOSA, *both, None, "", [])])
    assert rankings(answers) == [[VERSICOLOR], [VIRGINICA], [VIRGINICA], *[[SETOSA]] * 3]
    change = {"exclude": VERSICOLOR, "out": SETOSA}
    assert rankings(stream([change], "--exclude", SETOSA)) == [[VIRGINICA]]
    assert rankings(stream([change], "--exclude-column", "out")) == [[VIRGINICA]]


def test_a_line_may_exclude_classes_as_numbers(cli, stream):
    train_with(cli, "-k", 1, **{"class": [0] * 50 + [1] * 50 + [2] * 50})
    assert rankings(stream([{"exclude": 0}, {"exclude": [0, 1.0]}])) == [["1"], ["2"]]


def test_a_column_of_that_name_is_no_setting(cli, stream):
    train_with(cli, "-k", 2, K=range(150))
    change = {"k": 1, "confidence": "high", "exclude": SETOSA}
    [answer], _ = stream([change], "--id", "confidence,exclude")
    assert (len(answer["ranking"]), answer["ranking"][0]) == (2, SETOSA)
    [answer], _ = stream([{"k": 1, "confidence": SETOSA}], "--exclude-column", "confidence")
    assert set(answer["ranking"]) == {VERSICOLOR, VIRGINICA}


def test_a_bad_setting_gets_an_error_record_that_names_its_key(cli, stream):
    cli("train", "iris", "-d", "m")
    bad = {
        "K": [0, 2.5, True, "x", 4, [1], float("inf")],
        "confidence": [95, 0.9, True, "x", 10**400],
        "Exclude": ["fern", [SETOSA, VERSICOLOR, VIRGINICA], [[SETOSA]], {"a": 1}],
    }
    changes = [{key: value} for key, values in bad.items() for value in values]
    (*errors, last), _ = stream([*changes, {}])
    for [key], record in zip(changes, errors, strict=True):
        assert repr(key) in record["error"]
        assert " -" not in record["error"]
    assert last["ranking"][0] == SETOSA


def test_a_lines_own_confidence_is_not_held_to_the_commands_promise(cli, stream):
    cli("train", "iris", "-d", "m", "--confidence", 0.8)
    miss = {"class": VIRGINICA, "sepalwidth": 5}
    assert "under the promised" in stream([miss] * 20)[1]
    messages = stream([miss | {"confidence": 0.5}] * 20)[1]
    assert "under the promised" not in messages
    assert "moved well outside" in messages


# Warnings


@pytest.mark.parametrize(
    ("change", "count"),
    [
        (lambda n: {"site": f"place {n}" if n % 6 == 0 else "north"}, 1),
        (lambda n: {"site": "North" + "." * n}, 1),
        (lambda n: {list(ROW)[n % 4]: ["NA", "null", "none", f"#ERR{n}!"][n % 4]}, 1),
        (lambda n: {list(ROW)[n % 4]: f"${n}"}, 1),
        (lambda n: {"class": f"kind {n}"}, 1),
        (lambda n: {f"extra {n}": n}, 0),
    ],
    ids=["unknown labels", "retyped labels", "missing codes", "units", "new classes", "extra keys"],
)
def test_a_kind_of_warning_comes_once_whatever_the_values(cli, stream, change, count):
    train_with(cli, site=["north", "south"] * 75)
    answers, messages = stream([{"site": "south"} | change(n) for n in range(1, 13)])
    assert all("ranking" in answer for answer in answers)
    assert len(messages.splitlines()) == count, messages


@pytest.mark.filterwarnings("ignore:no list can hold")
def test_new_classes_are_not_remembered_without_end(monkeypatch):
    monkeypatch.setattr("wekarank.data.io.lines._NEW_CLASSES_KEPT", 5)
    reader = LineReader(wr.read("iris"), new_classes=True)
    for label in (f"kind {n}" for n in range(20)):
        row, _ = reader.read(json.dumps(ROW | {"class": label}))
        assert (row.classes[row.y[0]], len(row.classes) < 10) == (label, True)


# Endings


class ClosedPipe(io.StringIO):
    def __init__(self, writes=0):
        super().__init__()
        self._writes = writes

    def write(self, text):
        self._writes -= 1
        if self._writes < 0:
            raise BrokenPipeError(32, "Broken pipe")
        return super().write(text)


@pytest.fixture
def dynamic(cli):
    """The bytes of a model to which ranking `ROW` adds."""
    cli("train", "iris", "-d", "m", "--mode", "dynamic")
    return Path("m").read_bytes()


@pytest.mark.parametrize("stderr", [io.StringIO, ClosedPipe])
def test_a_closed_pipe_ends_a_stream_with_its_warnings_and_its_save(dynamic, monkeypatch, stderr):
    feed(monkeypatch, "{\n" + lines([ROW | {"sepalwidth": 300}] * 20))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", ClosedPipe(10))
        patch.setattr(sys, "stderr", messages := stderr())
        assert main(["rank", "-l", "m", "--stream", "--save"]) == 141
    assert Path("m").read_bytes() != dynamic
    if stderr is io.StringIO:
        assert "moved well outside" in messages.getvalue()
        assert "1 of 11 rows got an error" in messages.getvalue()


@posix
def test_a_closed_pipe_that_is_named_as_the_output_gives_141(cli, dynamic):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, pytest.MonkeyPatch.context() as patch:
        # Opening a pipe by name would wait for a reader.
        patch.setattr("wekarank.cli.rank.atomic_text", lambda _: pipe)
        assert cli("rank", "-l", "m", "iris", "-o", "lists.csv").code == 141


@pytest.mark.parametrize("signals", [1, 2])
def test_only_a_second_signal_stops_the_save(cli, dynamic, monkeypatch, signals):
    pending, sync = [KeyboardInterrupt] * signals, os.fsync

    def interrupted(descriptor):
        if pending:
            raise pending.pop()
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", interrupted)
    feed(monkeypatch, lines([ROW]))
    assert cli("rank", "-l", "m", "--stream", "--save").code == 130
    assert (Path("m").read_bytes() == dynamic) == (signals == 2)
    assert not list(Path().glob(".*.tmp"))


@posix
def test_sigterm_ends_a_waiting_stream_with_its_save_and_leaves_no_file(dynamic, tmp_path):
    command = ["nohup", sys.executable, "-m", "wekarank", "rank", "-l", "m", "--stream", "--save"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # With an empty cache, Java lists its classes in a scratch file.
    variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    with subprocess.Popen(command, **pipes, text=True, env=variables) as run:
        for line in ("{", json.dumps(ROW)):
            print(line, file=run.stdin, flush=True)
            assert run.stdout.readline()
            run.send_signal(signal.SIGHUP)
        run.terminate()
        assert run.wait(60) == 143
        assert "1 of 2 rows got an error" in run.stderr.read()
    assert Path("m").read_bytes() != dynamic
    assert not list(tmp_path.rglob("*.tmp"))


HANG_UP_WHILE_TRAINING = """
import os, runpy, signal, sys, threading, time

def hang_up():
    while not {"_train_by_part", "build"} & {
        at.f_code.co_name for at in sys._current_frames().values() if "bridge" in repr(at)
    }:
        time.sleep(0.05)
    for _ in range(2):
        os.kill(os.getpid(), signal.SIGHUP)
        time.sleep(0.01)

signal.signal(signal.SIGHUP, signal.SIG_DFL)
threading.Thread(target=hang_up, daemon=True).start()
runpy.run_module("wekarank", run_name="__main__")
"""


@posix
def test_sighup_ends_training_in_java_and_its_echo_is_passed_over(tmp_path):
    arguments = "train", "iris", "-d", tmp_path / "m", "-W", "MultilayerPerceptron -N 100000000"
    done = run_python("-c", HANG_UP_WHILE_TRAINING, *arguments)
    assert (done.code, done.err.strip(), list(tmp_path.iterdir())) == (129, "Interrupted.", [])
