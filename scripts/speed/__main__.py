"""wekarank against stock Weka, as whole processes on two cores.

The first four parts race the plain Java cascade in java/: both sides cross-validate the cascade and
its benchmark. Ratios are of wall time, after unmeasured runs of both sides on iris, so the machine
should be quiet. Exits 1 if a target that must be reached is missed, or if the answers differ.
UCI's Letter Recognition is read as letter.arff in the folder of --data, and Banking77 as
banking77-train.csv.gz and banking77-test.csv.gz. A part is skipped if its file is absent.

                                                                  a turn of Weka, and of wekarank
  batch     7 bundled sets × 7 learners, k = 3, metrics only      120 s, 10 s
  lists     the same with full lists; shares batch's baseline     15 s
  network   the simulated 42-node set, J48, k = 3, two folds      190 s, 6 s
  soybean   J48, k = 5, metrics only                              6 s, 2 s
  forest    letter, RandomForest, against Weka's own command      45 s, 5 s
  iris      evaluate -t iris against Weka's own J48 -t iris.arff  12 s in all
  letter    J48, k = 3, in a small heap                           1 min in all
  light     --help and info iris, without Java or scikit-learn    5 s in all
  scaling   our own time and memory at ten times the rows         1 min in all
  poker     a forest on 100,000 hands, against scikit-learn's     1 min in all
  large     J48 and a small forest, on 100,000 and 1,000,000      2 min in all

These race wekarank against itself with --stock-weka, and compare lists and probabilities.

                                                                  a turn with --stock-weka
  warm      train --warm, J48 on the network                      150 s
  saved     train one RandomForest on letter, then rank letter    20 s
  filter    letter, RandomForest with -F Normalize, five folds    20 s
  pairwise  letter, pairwise J48, five folds                      12 s
  bayes     letter, NaiveBayes's cascade, five folds              18 s
  text      Banking77, one SMO on its words                       70 s
"""

import os
import platform
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from scripts.harness import argument_parser, parse, run_parts
from scripts.speed.parts import PARTS, RACES
from scripts.speed.sides import CORES, JVM_VARIABLES, Bench
from scripts.speed.tables import print_page_rows, print_runs


def parse_arguments():
    parser = argument_parser(__doc__, takes_data=True, prog="scripts/benchmark")
    parser.add_argument(
        "--turns", type=int, default=3, metavar="N", help="the median of so many [default: 3]"
    )
    parser.add_argument(
        "--baseline-turns",
        type=int,
        metavar="N",
        help="fewer for the baseline, the slow side",
    )
    parser.add_argument("--quick", action="store_true", help="less work, to try it; no result")
    parser.add_argument(
        "--reuse-baseline",
        action="store_true",
        help="take the baseline from the last run of the same work, while tuning; no result",
    )
    arguments = parse(parser, PARTS)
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
    runs = {}
    with tempfile.TemporaryDirectory(prefix="wekarank-benchmark-") as folder:
        bench = Bench(
            Path(folder),
            arguments.data.resolve(),
            arguments.quick,
            arguments.reuse_baseline,
            turns=1 if arguments.quick else arguments.turns,
            baseline_turns=1 if arguments.quick else arguments.baseline_turns,
        )

        def checks_of(name):
            runs[name], checks = PARTS[name](bench)
            print_runs(runs[name])
            return checks

        has_miss = run_parts(arguments.parts, checks_of)
    print_page_rows(runs, RACES)
    for label in labels:
        print(label)
    return int(has_miss)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
