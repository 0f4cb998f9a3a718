"""The parts that race wekarank against itself with ``--stock-weka``, as rows of one table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from scripts.harness import SHARED, Skip, arff_file, at_least, bundled, check, in_all
from scripts.speed.tables import Run

_FLAGS = {"stock": ["--stock-weka"], "fast": []}
_RANK = "rank DATA -l model -o lists.csv --probabilities"
_LISTS = " --rankings lists.csv --probabilities"
_BAYES = "evaluate DATA -x 5 -W NaiveBayes"


def _network(bench):
    return {"DATA": bench.generated("network", 100 if bench.quick else None)}


def _letter(bench):
    return {"DATA": bundled("glass") if bench.quick else arff_file(bench.data, "letter")}


def _banking77(bench):
    for folder in (bench.data, SHARED / "data" / "field"):
        train, test = (folder / f"banking77-{half}.csv.gz" for half in ("train", "test"))
        if train.exists() and test.exists():
            return {"DATA": test if bench.quick else train, "TEST": test}
    raise Skip(f"banking77-*.csv.gz are not in {bench.data}; name their folder with --data")


class Race(NamedTuple):
    """Commands that end by writing lists.csv. Where that is other work, it is ``untimed``."""

    title: str
    must: float
    aim: float
    files: Callable
    timed: list[str]
    untimed: str | None = None


STOCK_RACES = {
    "warm": Race(
        "`train --warm`, J48 on the network",
        5, 8, _network, ["train DATA -W J48 --warm -d model"], _RANK,
    ),
    "saved": Race(
        "`train` one RandomForest on letter, then `rank` letter",
        3, 5, _letter, ["train DATA -W RandomForest --method benchmark -d model", _RANK],
    ),
    "filter": Race(
        "letter, one RandomForest a fold with `-F Normalize`, five folds",
        3.5, 5, _letter,
        ["evaluate DATA -x 5 -W RandomForest -F Normalize --method benchmark" + _LISTS],
    ),
    "pairwise": Race(
        "letter, pairwise J48, five folds",
        2, 4, _letter, ["evaluate DATA -x 5 -W J48 --method pairwise" + _LISTS],
    ),
    "bayes": Race(
        "letter, NaiveBayes, k = 3, metrics only, five folds",
        4, 10, _letter, [_BAYES], _BAYES + _LISTS,
    ),
    "text": Race(
        "Banking77, one SMO on its words, with the test file",
        3, 8, _banking77, ["evaluate DATA -T TEST -W SMO --method prior" + _LISTS],
    ),
}  # fmt: skip


def against_stock(name, bench):
    race = STOCK_RACES[name]
    files = race.files(bench)

    def path(side, file):
        return bench.folder / f"{side}-{file}"

    def run(side, line):
        paths = files | {file: path(side, file) for file in ("model", "lists.csv")}
        return bench.wekarank(*(paths.get(word, word) for word in line.split()), *_FLAGS[side])

    def turn(side):
        path(side, "lists.csv").unlink(missing_ok=True)
        return in_all([run(side, line) for line in race.timed])

    stock, ours = bench.take_turns(*(partial(turn, side) for side in _FLAGS))
    for side in _FLAGS if race.untimed else ():
        run(side, race.untimed)
    equal = len({path(side, "lists.csv").read_bytes() for side in _FLAGS}) == 1
    return [Run("`--stock-weka`", stock, work=race.title), Run("wekarank", ours)], [
        at_least(f"{name}: times as fast", stock.wall / ours.wall, race.must, race.aim),
        check(f"{name}: lists and probabilities", "equal" if equal else "differ", "equal", equal),
    ]
