"""What tests in several folders share."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


def shared_file(name):
    """A file of the reference material beside the checkout, or a skip."""
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is not here")
    return SHARED / name


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def run_python(*arguments, **options):
    """A fresh interpreter, for whatever depends on how the process or the JVM starts."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    return Outcome(done.returncode, done.stdout, done.stderr)


def run_process(*arguments, **options):
    """The command line in a fresh process."""
    return run_python("-m", "wekarank", *arguments, **options)
