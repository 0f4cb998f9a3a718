import re

import pytest

from tests.helpers import run_process
from wekarank.cli.main import COMMANDS
from wekarank.cli.replicate import PAPERS

ORDER = ["-T", "-l", "-d", "-o", "-W", "--method", "-k", "-x", "-s", "-j", "--json", "--plot"]


@pytest.mark.parametrize("command", [*COMMANDS, *(f"replicate {paper}" for paper in PAPERS)])
def test_help_lists_the_common_flags_in_one_order(cli, command):
    flags = re.findall(r"^  (-[\w-]+)", cli(*command.split(), "--help").out, re.MULTILINE)
    assert "--debug" in flags
    assert [flag for flag in flags if flag in ORDER] == [flag for flag in ORDER if flag in flags]


def test_a_commands_own_flags_follow_the_common_ones(cli):
    shown = cli("select", "--help").out
    assert shown.index("--seed") < shown.index("  --budget") < shown.index("  --sheet")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("eva", "evaluate"), ("replicate th", "thesis"), ("evaluate --protocol t", "thesis")],
)
def test_shell_completion(typed, offered, monkeypatch):
    monkeypatch.setenv("_WEKARANK_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"wekarank {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert run_process().out == f"plain,{offered}\n"
