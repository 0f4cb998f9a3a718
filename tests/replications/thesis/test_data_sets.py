from urllib.error import URLError

import numpy as np
import pytest
from sklearn import datasets
from sklearn.utils import Bunch

from wekarank import InputError, RunError, WekarankWarning, generate, read, replicate_thesis, write

OFFLINE_SETS = [
    *("iris", "wine", "glass", "balance-scale", "segment-challenge", "car", "nursery"),
    "poker-hand",
]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def fail():
        raise URLError("no route")

    monkeypatch.setattr(datasets, "fetch_covtype", fail)


def table_4_7(folder, data=(), **settings):
    return replicate_thesis(folder / "out", "4.7", data=data, **settings)


def gather(*arguments, **settings):
    return table_4_7(*arguments, **settings).sources


def iris_as(path):
    path.parent.mkdir(exist_ok=True)
    write(read("iris"), path, format="arff")
    return path


def test_the_offline_sets_have_the_sizes_of_table_4_7(tmp_path):
    result = table_4_7(tmp_path)
    sources, published = result.sources, result.published["data"]
    assert set(published) - set(sources) == {"data-zero", "covtype-01percent"}
    for name, source in sources.items():
        data = source.data
        assert [data.n_rows, data.n_attributes, len(data.classes)] == published[name]
    assert sources["poker-hand"].origin == "simulated stand-in"


def test_a_file_in_the_working_folder_does_not_pass_for_a_bundled_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    iris_as(tmp_path / "glass")
    assert gather(tmp_path, sets="glass")["glass"].data.n_rows == 214


def test_files_replace_or_add_by_name(tmp_path):
    files = [iris_as(tmp_path / "Poker-Hand.arff"), iris_as(tmp_path / "mine.arff")]
    sources = gather(tmp_path, files)
    assert list(sources) == [*OFFLINE_SETS, "mine"]
    assert sources["poker-hand"].data.n_rows == 150
    assert sources["poker-hand"].origin == "from Poker-Hand.arff"


def test_a_folder_gives_only_the_thesis_sets(tmp_path):
    iris_as(tmp_path / "covtype-01percent.arff")
    iris_as(tmp_path / "letter.arff")
    with pytest.warns(WekarankWarning, match="passed over 1 file"):
        assert list(gather(tmp_path, [tmp_path])) == [*OFFLINE_SETS, "covtype-01percent"]


def test_unusable_files_are_refused(tmp_path):
    write(generate("network", rows=20), tmp_path / "data-zero.arff")
    rows = "".join(f"{n},{'ab'[n % 2]}\n" for n in range(20))
    header = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"
    (tmp_path / "two.arff").write_text(header + rows)
    twins = [iris_as(tmp_path / side / "mine.arff") for side in "ab"]
    cases = {
        "stays out of the thesis's means": [tmp_path / "data-zero.arff"],
        "has only 2": [tmp_path / "two.arff"],
        "also gives the set 'mine'": twins,
        "no file here is named after": [tmp_path / "a"],
    }
    for message, files in cases.items():
        with pytest.raises(InputError, match=message):
            gather(tmp_path, files)


def test_the_download_is_sampled_once_and_kept(tmp_path, monkeypatch):
    numbers = np.arange(20_000)
    stand_in = Bunch(
        data=np.column_stack([numbers, -numbers]).astype(float),
        target=(numbers % 7 + 1).astype(np.int32),
        feature_names=["Elevation", "Aspect"],
    )
    with monkeypatch.context() as online, pytest.warns(WekarankWarning, match="fetching"):  # noqa: PT031
        online.setattr(datasets, "fetch_covtype", lambda: stand_in)
        data = gather(tmp_path, download=True)["covtype-01percent"].data
    rows = data.column(0).astype(int)
    assert len(set(rows)) == data.n_rows == 5810
    assert rows.max() > 19_000
    assert [data.classes[index] for index in data.y] == [str(n % 7 + 1) for n in rows]
    assert gather(tmp_path, download=True)["covtype-01percent"].data.fingerprint == data.fingerprint


@pytest.mark.filterwarnings("ignore:fetching")
def test_a_failed_download_says_what_to_do(tmp_path):
    with pytest.raises(RunError, match=r"no route.*leave the set out"):
        gather(tmp_path, download=True)
    assert not list(tmp_path.rglob("*.arff"))


def test_a_download_that_would_do_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="so download would do nothing"):
        gather(tmp_path, download=True, sets="iris")
    with pytest.raises(InputError, match="already gives"):
        gather(tmp_path, [iris_as(tmp_path / "covtype-01percent.arff")], download=True)
