import pytest

from wekarank import CascadeRanker


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file, exactly as given, and return its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def rank(cli):
    """Run ``wekarank rank --json`` with a model of ``train``, and these further arguments."""

    def run(train, *arguments):
        CascadeRanker("Logistic -R 1000", k=1).fit(train).save("logistic.model")
        return cli("rank", "-l", "logistic.model", "--json", *arguments)

    return run


@pytest.fixture
def found_in(cli):
    """The names of the data sets that a batch takes from a folder."""

    def find(folder):
        done = cli(
            "batch", folder, "-W", "ZeroR", "-x", 2, "-o", "unwritten", "--dry-run", "--json"
        )
        return [entry["dataset"] for entry in done.json["missing"] + done.json["failures"]]

    return find
