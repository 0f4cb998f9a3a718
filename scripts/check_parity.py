"""Check every fold, list and metric against the thesis's program, on all ten data sets.

    .venv/bin/python scripts/check_parity.py [--quick] [--stock-weka] [NAME...]

Each pair of data set and learner runs with and without whole lists, on one thread and on all.
--quick runs only whole lists on all threads, which still compares every fold, list and metric.
--stock-weka does without the fast parts; a full check is one run with it and one without.
poker-hand and covtype-01percent are not bundled; they are skipped unless ../shared has them.
"""

import argparse
import json
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from harness import REFERENCE_DATA, SHARED

import wekarank as wr
from tests import parity
from wekarank.bridge.fast_parts import why_off

BUNDLED = "iris wine glass balance-scale soybean segment-challenge car nursery".split()  # noqa: SIM905
OUTSIDE = ["poker-hand", "covtype-01percent"]


def check(name: str, ways: list[tuple[bool, int | None]]) -> int:
    if name in BUNDLED:
        data, record = wr.read(name), parity.recorded(name)
    elif (SHARED / "parity" / f"{name}.json").exists():
        data = wr.read(REFERENCE_DATA / f"{name}.arff")
        record = json.loads((SHARED / "parity" / f"{name}.json").read_text())
    else:
        print(f"{name:18} skipped: ../shared does not have it")
        return 0
    second = parity.recorded("weka-protocol").get(name, {})
    failures = 0
    for learner in record["learners"]:
        faults = [
            f"{fault} (rankings={rankings}, jobs={jobs})"
            for rankings, jobs in ways
            for fault in parity.thesis_faults(data, record, learner, rankings=rankings, jobs=jobs)
        ]
        if learner in second:
            faults += [f"weka: {f}" for f in parity.weka_faults(data, second[learner], learner)]
        print(f"{name:18} {learner:13} {'; '.join(faults) or 'equal'}", flush=True)
        failures += bool(faults)
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="[default: all]")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--stock-weka", action="store_true")
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore", wr.WekarankWarning)
    names = options.names or BUNDLED + OUTSIDE
    wr.configure_java(stock_weka=options.stock_weka)
    print("The fast parts are", f"off: {why_off()}." if why_off() else "on.")
    every_way = [(True, None), (True, 1), (False, None), (False, 1)]
    chosen = every_way[:1] if options.quick else every_way
    sys.exit(1 if sum(check(name, chosen) for name in names) else 0)
