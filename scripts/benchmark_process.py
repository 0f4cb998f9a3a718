"""What three tweaks to the process gain. Exits 1 if one no longer reaches its target.

    python scripts/benchmark_process.py [PART...]

Each figure is a ratio of whole processes: without the tweak over with it.

    arena      one malloc arena, in a batch of 24 large simulated files      about 1 min
    collector  gc.freeze, in the batch of scripts/benchmark                  about 1.5 min
    buffers    keeping freed buffers, in reading 506 MB of simulated ARFF    about 1 min
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmark_batch import HEAP, simulate
from benchmark_reading import FEATURES, dense_file, header
from harness import Check, argument_parser, at_least, by_turns, main, measure, median_run

from scripts.speed.parts import THESIS_LEARNERS, THESIS_SETS

#: getattr fails if the function has moved, where both sides would then be the same.
PROGRAM = """
import importlib
module = importlib.import_module({module!r})
getattr(module, {name!r})
if {is_off}:
    setattr(module, {name!r}, lambda: None)
from wekarank.cli.main import run
run()
"""


def without_and_with(module, name, *arguments, turns):
    """The median runs of a command, with this function turned off and as it is."""

    def run(is_off):
        program = PROGRAM.format(module=module, name=name, is_off=is_off)
        with tempfile.TemporaryDirectory() as folder:
            return measure([sys.executable, "-c", program, *arguments], folder=folder)

    runs = list(map(median_run, by_turns(partial(run, True), partial(run, False), turns=turns)))
    for label, usage in zip(("without", "with"), runs, strict=True):
        print(f"{label:8}{usage.wall:6.2f} s{usage.peak / 2**20:6.0f} MB", flush=True)
    return runs


def arena(options):
    files = simulate(options.scratch / "large", 24, 5_000, 200)
    work = "batch", files, "-o", "out", "--heap", HEAP, "-W", "ZeroR", "-x", 2
    off, on = without_and_with("wekarank.support.process", "share_one_arena", *work, turns=3)
    yield at_least("peak memory without one arena", off.peak / on.peak, 1.25)


def collector(options):
    """This gain is near the spread between runs, so it has no target of its own."""
    learners = (word for learner in THESIS_LEARNERS for word in ("-W", learner))
    work = "batch", *THESIS_SETS, *learners, "-o", "out"
    off, on = without_and_with("gc", "freeze", *work, turns=5)
    yield Check("time without gc.freeze", f"{off.wall / on.wall:.2f}×")


def buffers(options):
    path = options.scratch / "large.arff"
    dense_file(path, header(FEATURES), times=10)
    tweak = "wekarank.data.io.arff.blocks", "_keep_freed_buffers"
    off, on = without_and_with(*tweak, "info", path, turns=3)
    yield at_least("time without kept buffers", off.wall / on.wall, 1.1)


if __name__ == "__main__":
    main(argument_parser(__doc__), arena, collector, buffers)
