import hashlib
import json
import zipfile
from pathlib import Path

import pytest

import wekarank as wr

FIXTURES = Path(__file__).parent / "fixtures"
VERSION_1 = FIXTURES / "version-1.model"


def members(path=VERSION_1):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_manifest(path, **changes):
    """The fixture saved again, with valid checksums."""
    content = members()
    manifest = json.dumps(json.loads(content["manifest.json"]) | changes).encode()
    content |= {"manifest.json": manifest, "manifest.sha256": hashlib.sha256(manifest).hexdigest()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, member in content.items():
            archive.writestr(name, member)
    return path


def expected_lists():
    return json.loads((FIXTURES / "version-1-rankings.json").read_text())


def models_trained(cli, path):
    return cli("rank", "-l", path, "iris", "--json").json["models_trained"]


def test_version_1_opens_whole(cli):
    ranker = wr.load(VERSION_1)
    assert ranker.rank("iris").tolist() == expected_lists()
    assert (ranker.mode, ranker.confidence) == ("static", 0.95)
    assert ranker.reduce == "select columns=2 function=feature-based"
    assert models_trained(cli, VERSION_1) == 0


@pytest.mark.parametrize("name", ["version-2.model", "version-2-no-data.model"])
def test_version_2_opens_whole(cli, name):
    ranker, expected = wr.load(FIXTURES / name), FIXTURES / "version-2-rankings.json"
    assert ranker.rank("iris").tolist() == json.loads(expected.read_text())
    assert (ranker.per_class, ranker.confidence, ranker.calibration_share) == (True, 0.9, 0.4)
    assert models_trained(cli, FIXTURES / name) == 0
    assert "Trained at: 2026-12-26 11:" in cli("info", FIXTURES / name).out


def test_another_weka_version_retrains_and_says_so(cli, tmp_path):
    path = with_manifest(tmp_path / "m", versions={"weka": "3.8.6"})
    with pytest.warns(wr.WekarankWarning, match=r"saved under Weka 3\.8\.6.*trained again"):
        ranker = wr.load(path)
    assert models_trained(cli, path) == 4
    assert ranker.rank("iris").tolist() == expected_lists()


def test_a_loaded_model_saves_the_same_file_again(tmp_path):
    wr.CascadeRanker("IBk", mode="static").fit("iris").save(tmp_path / "first")
    ranker = wr.load(tmp_path / "first")
    ranker.rank([[99, 99, 99, 99]])
    ranker.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    with pytest.raises(wr.InputError, match=r"format version 4.*Upgrade"):
        wr.load(with_manifest(tmp_path / "m", format_version=4))


@pytest.mark.parametrize("share", [0.001, 0.3, 0.9, 0.999])
def test_a_cut_file_is_refused(tmp_path, share):
    content = VERSION_1.read_bytes()
    (tmp_path / "m").write_bytes(content[: int(len(content) * share)])
    with pytest.raises(wr.InputError, match="cut short or altered"):
        wr.load(tmp_path / "m")


@pytest.mark.parametrize("name", ["manifest.json", "training/values.npy", "models/3.ser"])
def test_an_altered_file_is_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        for member, content in members().items():
            archive.writestr(member, content + b" " * (member == name))
    with pytest.raises(wr.InputError, match="does not match its checksum"):
        wr.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "not a wekarank model file"), (b"\xac\xed\x00\x05", "not a wekarank model file")],
)
def test_other_files_are_refused(tmp_path, content, words):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(wr.InputError, match=words):
        wr.load(tmp_path / "m")
