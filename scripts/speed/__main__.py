"""wekarank against stock Weka, as whole processes on two cores.

The first four parts race the plain Java cascade in java/: both sides cross-validate the cascade and
its benchmark. Ratios are of wall time, after unmeasured runs of both sides on iris, so the machine
should be quiet. Exits 1 if a target that must be reached is missed, or if the answers differ.

                                                                  a turn of Weka, and of wekarank
  batch     7 bundled sets × 7 learners, k = 3, metrics only      150 s, 10 s
  lists     the same with full lists; shares batch's baseline     15 s
  network   the simulated 42-node set, J48, k = 3, two folds      280 s, 12 s
  soybean   J48, k = 5, metrics only                              6 s, 2 s
  forest    letter, RandomForest, against Weka's own command      60 s, 10 s
  iris      evaluate -t iris against Weka's own J48 -t iris.arff  12 s in all
  letter    J48, k = 3, in a small heap                           2 min in all
  light     --help and info iris, without Java or scikit-learn    5 s in all
  scaling   our own time and memory at ten times the rows         2 min in all
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from scripts.speed.parts import PARTS, RACES
from scripts.speed.processes import Failed
from scripts.speed.sides import CORES, JVM_VARIABLES, ROOT, Bench, Skip
from scripts.speed.tables import Check, print_checks, print_page_rows, print_runs


def parse_arguments():
    parser = argparse.ArgumentParser(
        "scripts/benchmark",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="[default: all]")
    parser.add_argument(
        "--turns", type=int, default=3, metavar="N", help="the median of so many [default: 3]"
    )
    parser.add_argument(
        "--baseline-turns",
        type=int,
        metavar="N",
        help="fewer for Weka's side, the slow one",
    )
    parser.add_argument("--quick", action="store_true", help="less work, to try it; no result")
    parser.add_argument(
        "--reuse-baseline",
        action="store_true",
        help="take the baseline from the last run of the same work, while tuning; no result",
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=ROOT.parent / "shared" / "data" / "reference-only",
        metavar="FOLDER",
        help="the folder with letter.arff, UCI's Letter Recognition",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    if arguments.baseline_turns is None:
        arguments.baseline_turns = arguments.turns
    if not 1 <= arguments.baseline_turns <= arguments.turns:
        parser.error("--baseline-turns must be from 1 to --turns")
    return arguments


def keep_to_two_cores():
    """Child processes inherit this. Returns how many cores they get."""
    if not hasattr(os, "sched_setaffinity"):
        return os.cpu_count()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    return len(os.sched_getaffinity(0))


def processor():
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.machine()


def caveats(arguments, cores):
    """Why this run's figures should not be published."""
    if arguments.quick:
        yield "--quick does less work than the targets are set for"
    if arguments.reuse_baseline:
        yield "--reuse-baseline compares with times from another run"
    if cores != CORES:
        yield f"the targets are for {CORES} cores, and this run has {cores}"
    for name in (*JVM_VARIABLES, "WEKARANK_STOCK_WEKA"):
        if os.environ.get(name):
            yield f"{name} is set, and reaches wekarank alone"


def run_part(name, bench):
    print(f"\n=== {name} ===", flush=True)
    try:
        runs, checks = PARTS[name](bench)
    except Skip as reason:
        runs, checks = [], [Check(name, "", "", "", "skipped")]
        print(f"Skipped: {reason}.")
    except Failed as failure:
        runs, checks = [], [Check(f"{name}: runs to its end", "no", "yes", "", "MISS")]
        print(failure)
    print_runs(runs)
    print_checks(checks)
    return runs, checks


def main():
    arguments = parse_arguments()
    cores = keep_to_two_cores()
    labels = [f"NOT A RESULT: {reason}." for reason in caveats(arguments, cores)]
    print(
        f"{cores} cores of {processor()}, {platform.system()}, Python {platform.python_version()}."
        f" Load average before the run: {os.getloadavg()[0]:.1f}.",
        *labels,
        sep="\n",
    )
    names = list(dict.fromkeys(arguments.parts or PARTS))
    with tempfile.TemporaryDirectory(prefix="wekarank-benchmark-") as folder:
        bench = Bench(
            Path(folder),
            arguments.data.resolve(),
            arguments.quick,
            arguments.reuse_baseline,
            turns=1 if arguments.quick else arguments.turns,
            baseline_turns=1 if arguments.quick else arguments.baseline_turns,
        )
        results = {name: run_part(name, bench) for name in names}
    checks = [check for _, found in results.values() for check in found]
    if len(names) > 1:
        print("\n=== Summary ===")
        print_checks(checks)
    print_page_rows({RACES[name]: runs for name, (runs, _) in results.items() if name in RACES})
    for label in labels:
        print(label)
    return int(any(check.verdict == "MISS" for check in checks))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
