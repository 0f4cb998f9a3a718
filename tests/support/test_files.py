import pytest

from wekarank.support.errors import InputError
from wekarank.support.files import atomic_text, check_output, write_text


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
    write_text(link, "new")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_input_is_refused_under_any_name(tmp_path):
    (tmp_path / "in").touch()
    (tmp_path / "other").hardlink_to(tmp_path / "in")
    with pytest.raises(InputError, match="already reads"):
        check_output(tmp_path / "other", [None, tmp_path / "in"])


@pytest.mark.parametrize(("name", "words"), [(".", "is a folder"), ("no/out", "does not exist")])
def test_impossible_outputs_are_refused(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        check_output(tmp_path / name)
