import shlex
import sys

import pytest

from wekarank.support.installing import install_command

PYTHON = "/home/a b/.venv/bin/python"
WITH_PIP = [PYTHON, "-m", "pip", "install", "pyarrow"]


@pytest.mark.skipif(sys.platform == "win32", reason="another shell")
@pytest.mark.parametrize(
    ("installed", "words"),
    [
        ("pip uv", WITH_PIP),
        ("uv", ["uv", "pip", "install", "--python", PYTHON, "pyarrow"]),
        ("", [PYTHON, "-m", "ensurepip", "&&", *WITH_PIP]),
    ],
)
def test_the_command_names_the_running_python(monkeypatch, tmp_path, installed, words):
    monkeypatch.setattr(sys, "executable", PYTHON)
    monkeypatch.setenv("PATH", str(tmp_path))
    if "uv" in installed:
        (tmp_path / "uv").touch(mode=0o755)
    if "pip" in installed:
        (tmp_path / "pip.py").touch()
        monkeypatch.syspath_prepend(tmp_path)
    else:
        monkeypatch.setitem(sys.modules, "pip", None)
    assert shlex.split(install_command("pyarrow")) == words
