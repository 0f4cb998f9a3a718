import json
from pathlib import Path

import pytest

from wekarank import InputError, read, run_batch, run_batch_file


@pytest.fixture
def names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def found(data, *files):
        for file in map(Path, files):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        return list(run_batch(data, "ZeroR", "out", dry_run=True).plan.datasets)

    return found


def test_a_folder_gives_its_data_files_and_those_below(names):
    files = "d/b.ARFF d/a.csv.gz d/notes.txt d/.a.arff d/~$a.csv d/in/c.tsv d/.git/e.csv"
    assert names("d", *files.split()) == ["a", "b", "c"]


def test_equal_names_grow_until_they_differ(names):
    files = ["a/x.arff", "b/x.arff", "b/y.arff", "b/y.csv", "p/q/z.arff", "r/q/z.arff"]
    assert names(files, *files) == ["a/x", "b/x", "y.arff", "y.csv", "p/q/z", "r/q/z"]


def test_a_file_named_twice_counts_once(names):
    assert names(["d", "d/../d/x.arff", "iris", "iris"], "d/x.arff") == ["x", "iris"]


def test_tables_with_one_relation_stay_apart(names):
    iris = read("iris")
    assert names([iris, iris.take(range(120))]) == ["iris", "iris (2)"]
    assert names({"whole": iris, "grapes": "wine"}) == ["whole", "grapes"]


def test_a_batchs_own_results_are_not_data(names):
    files = "d/x.arff d/out/batch.sqlite d/out/results.csv d/out/results.arff d/own/results.csv"
    assert names("d", *files.split()) == ["x", "results"]


@pytest.mark.parametrize(
    ("data", "message"),
    [([], "needs data"), ("d", "holds no data file"), ("irs", "mean 'iris'"), ([3], "not int")],
)
def test_refusals(names, data, message):
    with pytest.raises(InputError, match=message):
        names(data, "d/notes.txt")


def test_a_frame_is_not_taken_for_a_list_of_names(tmp_path):
    frame = read("iris").to_frame()
    settings = {"read_options": {"class_attribute": "first"}, "dry_run": True}
    [facts] = run_batch(frame[frame.columns[::-1]], "ZeroR", tmp_path, **settings).data.values()
    assert (facts.rows, facts.classes) == (150, 3)


def test_what_windows_adds_to_a_folder_is_not_data(tmp_path):
    for name in ("Thumbs.db", "desktop.ini", "glass"):
        (tmp_path / name).touch()
    entry = {"directory": str(tmp_path), "classifier": "ZeroR", "metaranker": False}
    (file := tmp_path / "batch.json").write_text(json.dumps({"experiments": [entry]}))
    assert run_batch_file(file, tmp_path / "out", dry_run=True).plan.datasets == ("glass",)
