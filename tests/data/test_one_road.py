"""One table gives one Dataset, whatever it comes as."""

import csv
import datetime
import io
import json
import random
import sys

import pandas as pd
import pytest

from tests.data.tables import assert_same, rows_of
from tests.data.test_workbooks import workbook
from tests.data.witness import as_ranked
from wekarank import Dataset, read, read_matching

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

EPOCH = datetime.datetime(1970, 1, 1)
WORDS = ["wet", "dry loam", "a, b", 'say "so"', "é語", "5more", "it's", "#1", "-", "x;y", "none"]
KINDS = {
    "decimals": lambda chance: chance.uniform(-9, 9) * 10 ** chance.randrange(-5, 12),
    "whole": lambda chance: chance.randrange(-5, 10**6),
    "words": lambda chance: chance.choice(WORDS),
    "codes": lambda chance: f"0{chance.randrange(4)}",
    "days": lambda chance: EPOCH + datetime.timedelta(chance.randrange(-9000, 30_000)),
    "moments": lambda chance: EPOCH + datetime.timedelta(0, chance.randrange(2 * 10**9)),
    "durations": lambda chance: datetime.timedelta(0, chance.randrange(200_000)),
}


def some_table(seed):
    """Dicts of Python's values, with gaps below the first two rows, and the class last."""
    chance = random.Random(seed)
    kinds = chance.choices(list(KINDS), k=chance.randrange(2, 7))
    return [
        {
            f"{kind} {at}": None if row > 1 and chance.random() < 0.15 else KINDS[kind](chance)
            for at, kind in enumerate(kinds)
        }
        | {"tree": ["elm", "ash", "oak"][row % 3]}
        for row in range(chance.randrange(6, 19))
    ]


def meant(cell):
    if isinstance(cell, datetime.datetime):
        return (cell - EPOCH).total_seconds() * 1000
    return cell.total_seconds() if isinstance(cell, datetime.timedelta) else cell


def as_csv(rows, separator=","):
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


@pytest.mark.parametrize("seed", range(40))
def test_files_frames_and_dicts(saved, tmp_path, seed):
    rows = some_table(seed)
    data = read(saved(as_csv(rows)))
    assert rows_of(data) == [list(map(meant, row.values())) for row in rows]

    cells = {
        f"{'ABCDEFG'[at]}{line}": cell
        for line, row in enumerate([rows[0], *(row.values() for row in rows)], 1)
        for at, cell in enumerate(row)
        if cell is not None
    }
    frame = pd.DataFrame(rows)
    files = [workbook(tmp_path / "a.xlsx", one=cells), saved(frame.to_parquet(), "a.parquet")]
    files += [saved(as_csv(rows, "\t"), "a.tsv"), saved(frame.to_csv(index=False), "pandas.csv")]
    for file in files:
        assert_same(read(file), data)
        assert read_matching(file, data).fingerprint == data.fingerprint
    assert_same(Dataset.from_frame(frame), data)
    as_text = pd.read_csv(files[2], sep="\t", dtype=str)
    for new in (rows, frame, as_text, as_text.to_dict("records")):
        assert as_ranked(data, new) == [row[:-1] for row in rows_of(data)]


@pytest.mark.parametrize("seed", range(8))
def test_streams(saved, rank, monkeypatch, seed):
    rows = some_table(seed)
    path = saved(as_csv(rows))
    expected = rank(path, path, "--probabilities").json["probabilities"]
    assert len(set(map(tuple, expected))) > 3
    for text in (as_csv(rows), "\n".join(json.dumps(row, default=str) for row in rows)):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        answers = rank(path, "--stream", "--probabilities").out.splitlines()
        assert [json.loads(line)["probabilities"] for line in answers] == expected
