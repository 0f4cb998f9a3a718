"""The child's side of the pipes, and a child that is stuck."""

import os
import pickle
import subprocess
import sys

import pytest

from wekarank.batch import child


def test_a_child_that_never_starts_is_not_waited_for_without_end(monkeypatch):
    monkeypatch.setattr(child, "_PROGRAM", "import time; time.sleep(600)")
    monkeypatch.setattr(child, "_START_SECONDS", 0.2)
    larger_than_a_pipe = bytes(2**22)
    failure = child.Children().run(larger_than_a_pipe, 1, 5)
    assert "had not started Java" in failure.cause


LOOK_AT_STDIN = f"""
import os, sys
from {child.__name__} import jvm, serve

def start():
    raise ValueError(os.path.samestat(os.fstat(0), os.stat(os.devnull)))

jvm.start = start
serve()
"""


@pytest.mark.skipif(os.name != "posix", reason="compares devices")
def test_libraries_that_load_in_a_child_do_not_find_the_pipe_on_stdin():
    """On Windows they would wait for the thread that reads it."""
    command = [sys.executable, "-c", LOOK_AT_STDIN]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        child._send((None, 1, "flags"), process.stdin)
        failure, _ = pickle.load(process.stdout)
    assert failure.cause.endswith("ValueError: True")
