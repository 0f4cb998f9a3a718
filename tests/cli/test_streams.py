"""Closed, full and redirected streams, and what reaches a terminal."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses a shell and /dev/full")

ESCAPE = "\x1b]0;title\x07\x1b[2J"


def shell(line, folder):
    command = ["sh", "-c", f'"$0" -m wekarank {line}', sys.executable]
    return subprocess.run(command, cwd=folder, capture_output=True, timeout=300)


def labelled(file, label):
    header = f"@relation r\n@attribute x numeric\n@attribute c {{'{label}',b}}\n@data\n"
    file.write_text(header + f"1,'{label}'\n2,b\n" * 3, encoding="utf-8")


def test_with_stderr_closed_files_are_written_and_warnings_stay_out_of_json(cli, tmp_path):
    labelled(path := tmp_path / "few.arff", "a")
    # A fold then trains on one class.
    path.write_text(path.read_text().replace("2,b", "1,a", 2))
    arguments = "evaluate few.arff -x 5 --json --rankings lists.csv"
    assert "Warning" in cli(*arguments.split()).err
    expected = (tmp_path / "lists.csv").read_text()
    (tmp_path / "lists.csv").unlink()
    done = shell(f"{arguments} 2>&- <&-", tmp_path)
    assert json.loads(done.stdout)["rows_tested"] == 6
    assert (tmp_path / "lists.csv").read_text() == expected


@pytest.mark.parametrize(
    ("redirection", "cause"), [(">&-", b"Bad file descriptor"), (">/dev/full", b"No space left")]
)
def test_a_closed_or_full_stdout_is_one_clear_error(tmp_path, redirection, cause):
    done = shell(f"--version {redirection}", tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith(b"Error: the results could not be printed (" + cause)
    assert done.stderr.count(b"\n") == 1


def test_a_full_stderr_keeps_the_exit_code(tmp_path):
    assert shell("nonsense 2>/dev/full", tmp_path).returncode == 2


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    labelled(tmp_path / "a.arff", "Москва")
    assert "Москва".encode() in shell("info a.arff", tmp_path).stdout


def test_escape_codes_in_a_label_reach_no_terminal_but_stay_in_piped_data(
    cli, tmp_path, monkeypatch
):
    labelled(tmp_path / "a.arff", ESCAPE)
    assert cli("train", "a.arff", "-d", "m").code == 0
    assert ESCAPE in cli("rank", "a.arff", "-l", "m").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for arguments in (["info", "a.arff"], ["rank", "a.arff", "-l", "m"]):
        shown = cli(*arguments).out
        assert "\x1b" not in shown
        assert r"\x1b]0;title\x07\x1b[2J" in shown


def test_escape_codes_in_a_files_name_reach_no_message(cli):
    assert cli("info", f"{ESCAPE}.arff").err.startswith(r"Error: \x1b]0;title\x07")
