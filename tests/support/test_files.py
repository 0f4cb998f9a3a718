import os
import subprocess
import sys
from pathlib import Path

import pytest

from wekarank import Attribute, Dataset, InputError, write
from wekarank.support.files import atomic_text, filling_folder, write_text


def labelled(label):
    return Dataset([[0]], [Attribute.nominal("c", [label])], 0)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    def fail_midway():
        with atomic_text(tmp_path / "out") as stream:
            stream.write("new")
            raise KeyboardInterrupt

    write_text(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt):
        fail_midway()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_replacing_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write(labelled("new"), link, format="csv")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("c\nnew\n", 0o600)


def test_an_input_is_refused_under_any_name(cli, tmp_path):
    write(labelled("a"), "in.csv")
    (tmp_path / "other.csv").hardlink_to("in.csv")
    done = cli("convert", "in.csv", "other.csv")
    assert (done.code, "already reads" in done.err) == (2, True)


@pytest.mark.parametrize(("name", "words"), [(".", "is a folder"), ("no/out", "does not exist")])
def test_impossible_outputs_are_refused(cli, name, words):
    done = cli("convert", "iris", name, "--format", "csv")
    assert (done.code, words in done.err) == (2, True)


def test_the_next_save_clears_up_after_a_killed_one_but_not_after_a_running_one(tmp_path):
    program = (
        "import sys; from wekarank.support.files import atomic_text\n"
        "with atomic_text(sys.argv[1]): print(flush=True); input()"
    )
    command = [sys.executable, "-c", program, tmp_path / "out[1]"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saving:
        saving.stdout.readline()
        write_text(tmp_path / "out[1]", "first")
        assert len(list(tmp_path.iterdir())) == 2
        saving.kill()
    write_text(tmp_path / "out[1]", "second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["second"]


def test_a_dash_is_the_standard_output_on_a_system_with_no_name_for_that(monkeypatch, capfd):
    monkeypatch.setattr(Path, "exists", lambda path: False)
    monkeypatch.setattr(Path, "is_dir", lambda path: False)
    write(labelled("Москва"), "-", format="csv")
    assert capfd.readouterr().out.splitlines() == ["c", "Москва"]


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_escape_codes_are_spelt_out_on_a_terminal_and_kept_in_a_file(tmp_path):
    screen, terminal = os.openpty()
    for path in (os.ttyname(terminal), tmp_path / "out"):
        write_text(path, "a,\x1b[2Jb")
    assert os.read(screen, 99) == rb"a,\x1b[2Jb"
    assert (tmp_path / "out").read_text() == "a,\x1b[2Jb"
    os.close(screen)
    os.close(terminal)


def fill(folder, *names, planned=()):
    with filling_folder(folder, [*names, *planned]):
        for name in names:
            write_text(folder / name, "ours")


def test_a_users_file_is_not_replaced_but_our_own_are(tmp_path):
    (tmp_path / "notes.tex").write_text("theirs")
    for _ in range(2):
        fill(tmp_path, "results.csv")
    with pytest.raises(InputError, match=r"would replace 'notes\.tex'"):
        fill(tmp_path, "results.csv", planned=["*.tex"])
    assert (tmp_path / "notes.tex").read_text() == "theirs"


def test_a_file_that_was_planned_and_never_written_is_not_ours(tmp_path):
    fill(tmp_path, "results.csv", planned=["report.html"])
    (tmp_path / "report.html").write_text("theirs")
    with pytest.raises(InputError, match="would replace"):
        fill(tmp_path, "report.html")


def test_the_first_version_of_the_record_is_read(tmp_path):
    record = '{"version": 1, "files": ["a.csv"], "has_older_files": false}'
    (tmp_path / ".wekarank-files.json").write_text(record)
    (tmp_path / "a.csv").touch()
    fill(tmp_path, "a.csv")
    assert (tmp_path / "a.csv").read_text() == "ours"
