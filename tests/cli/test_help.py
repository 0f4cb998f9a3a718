import re

import pytest

from tests.helpers import run_process

ORDER = ["-T", "-l", "-d", "-o", "-W", "--method", "-k", "-x", "-s", "-j", "--json", "--plot"]


def commands_below(cli, *group):
    listed = cli(*group, "--help").out.partition("\nCommands:\n")[2]
    return [(*group, name) for name in re.findall(r"^  (\w+)  ", listed.split("\n\n")[0], re.M)]


def test_help_lists_the_common_flags_in_one_order(cli):
    commands = commands_below(cli) + commands_below(cli, "replicate")
    assert {("evaluate",), ("doctor",), ("replicate", "thesis")} < set(commands)
    for command in commands:
        flags = re.findall(r"^  (-[\w-]+)", cli(*command, "--help").out, re.MULTILINE)
        assert "--debug" in flags, command
        common = [flag for flag in flags if flag in ORDER]
        assert common == sorted(common, key=ORDER.index), command


def sections_of(cli, *command):
    found = re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", cli(*command, "--help").out, re.MULTILINE)
    return {title: re.findall(r"^  (-[\w-]+)", text, re.MULTILINE) for title, text in found}


def test_help_groups_the_flags_that_few_runs_need(cli):
    sections = sections_of(cli, "evaluate")
    assert list(sections) == [
        *("Options", "Other splits", "More results", "Reading files", "Memory", "Java")
    ]
    assert sections["Options"][:3] == ["-t", "-T", "-W"]
    assert max(map(len, sections.values())) <= 15
    assert {"--max-models", "--heap"} <= set(sections_of(cli, "train")["Memory"])


def test_every_command_has_its_shared_flags_in_their_sections(cli):
    homes = {"--sheet": "Reading files", "--heap": "Memory", "--jar": "Java", "--json": "Options"}
    for command in commands_below(cli) + commands_below(cli, "replicate"):
        for title, flags in sections_of(cli, *command).items():
            assert all(homes.get(flag, title) == title for flag in flags), command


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
