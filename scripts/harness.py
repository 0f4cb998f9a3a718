"""What every benchmark shares: its command line, its data, measuring, targets and tables.

A benchmark has parts. Each takes the parsed options, and yields a `Check` for each figure.

Little is imported here, since Linux starts a child's peak memory at its parent's.
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
#: The UCI and Weka sets that are not bundled.
REFERENCE_DATA = SHARED / "data" / "reference-only"

_SAMPLE_SECONDS = 0.2
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Skip(Exception):
    """What a part needs is not here."""


class Failed(Exception):
    """A process ended with an error, or gave a wrong answer."""


def argument_parser(description, *, takes_data=False, prog=None):
    parser = argparse.ArgumentParser(
        prog, description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="[default: all]")
    if takes_data:
        parser.add_argument(
            "--data",
            type=Path,
            default=REFERENCE_DATA,
            metavar="FOLDER",
            help="the folder with the sets that are not bundled",
        )
    return parser


def parse(parser, parts):
    """The options, whose ``parts`` are those named, or else all."""
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(parts)}")
    options.parts = list(dict.fromkeys(options.parts or parts))
    return options


def main(parser, *parts):
    """Run the functions that the command line names, and exit with 1 on a miss.

    Their options also have a ``scratch`` folder, which lasts for the whole run.
    """
    by_name = {part.__name__: part for part in parts}
    options = parse(parser, by_name)
    with tempfile.TemporaryDirectory(prefix="wekarank-benchmark-") as folder:
        options.scratch = Path(folder)
        has_miss = run_parts(options.parts, lambda name: by_name[name](options))
    sys.exit(int(has_miss))


def run_parts(names, checks_of):
    """Print each part's checks, and then a summary of several. Returns whether one is a miss."""
    every = []
    for name in names:
        print(f"\n=== {name} ===", flush=True)
        checks = []
        try:
            for found in checks_of(name):
                checks.append(found)
        except Skip as reason:
            checks.append(Check(name, "", verdict="skipped"))
            print(f"Skipped: {reason}.")
        except Failed as failure:
            checks.append(check(f"{name}: runs to its end", "no", "yes", is_met=False))
            print(failure)
        _print_checks(checks)
        every += checks
    if len(names) > 1:
        print("\n=== Summary ===")
        _print_checks([each for each in every if each.verdict])
    return any(each.verdict == "MISS" for each in every)


def bundled(name):
    return ROOT / "arff" / f"{name}.arff"


def arff_file(folder, name):
    """The bundled set of this name, or else its file in ``folder``."""
    for file in (bundled(name), folder / f"{name}.arff"):
        if file.exists():
            return file
    raise Skip(f"{name}.arff is not in {folder}; name its folder with --data")


class Check(NamedTuple):
    """A row of the table. With no target and no verdict, the figure is only reported."""

    name: str
    measured: str
    must: str = ""
    aim: str = ""
    verdict: str = ""


def verdict(meets_must, meets_aim=None):
    if not meets_must:
        return "MISS"
    return {None: "ok", True: "ok, aim reached", False: "ok, short of aim"}[meets_aim]


def check(name, measured, must, is_met):
    return Check(name, measured, must, verdict=verdict(is_met))


def at_least(name, value, must, aim=None, *, unit="×", form=".2f"):
    """By default the value is a ratio. Speeds are, so that the machine's own speed cancels."""
    result = verdict(value >= must, None if aim is None else value >= aim)
    aimed = "" if aim is None else f"≥ {aim:g}{unit}"
    return Check(name, f"{value:{form}}{unit}", f"≥ {must:g}{unit}", aimed, result)


def at_most(name, value, must, aim=None, *, unit="×", form=".2f"):
    result = verdict(value <= must, None if aim is None else value <= aim)
    aimed = "" if aim is None else f"≤ {aim:g}{unit}"
    return Check(name, f"{value:{form}}{unit}", f"≤ {must:g}{unit}", aimed, result)


def _print_checks(checks):
    print_table(("", "measured", "must", "aim", "verdict"), checks, "<>>><")


def print_table(header, rows, alignments):
    """A column with nothing in it is left out."""
    if not rows:
        return
    columns = [
        [f"{cell:{side}{max(map(len, column))}}" for cell in column]
        for column, side in zip(zip(header, *rows, strict=True), alignments, strict=True)
        if any(column[1:])
    ]
    for cells in zip(*columns, strict=True):
        print("  ".join(cells).rstrip())
    print(flush=True)


def timed(work, clock=time.process_time):
    """What ``work`` returns, and its seconds: by default, of CPU time."""
    start = clock()
    result = work()
    return result, clock() - start


def by_turns(*ways, turns):
    """Each way's results. The ways alternate, so that a change in the load reaches them all.

    ``turns`` is one number, or one for each way.
    """
    counts = [turns] * len(ways) if isinstance(turns, int) else turns
    results = [[] for _ in ways]
    for turn in range(max(counts)):
        for way, count, found in zip(ways, counts, results, strict=True):
            if turn < count:
                found.append(way())
    return results


def least_times(*ways, turns, clock=time.process_time):
    """Each way's fastest turn, since other work on the machine only adds time."""
    timers = (lambda way=way: timed(way, clock)[1] for way in ways)
    return [min(seconds) for seconds in by_turns(*timers, turns=turns)]


def in_fresh_process(function, *arguments):
    """What a script's top-level function returns, when nothing has run before it."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def own_peak():
    """The most bytes that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():
        # Unlike getrusage's, this peak is not inherited from the parent process.
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT


@dataclass(frozen=True)
class Usage:
    """Seconds and bytes, of a process with its children, and what it printed."""

    wall: float
    cpu: float
    peak: int
    out: str
    err: str


def measure(command, environment=None, folder=None):
    command = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=environment, cwd=folder
        )
        used, family_peak = _wait(process)
        wall = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        printed = out.read(), err.read()
    if process.returncode:
        raise Failed(
            f"This exited with {process.returncode}: {shlex.join(command)}\n"
            + (printed[1] or printed[0])[-2000:].strip()
        )
    peak = max(used.ru_maxrss * _MAXRSS_UNIT, family_peak)
    return Usage(wall, used.ru_utime + used.ru_stime, peak, *printed)


def measure_wekarank(*arguments):
    return measure([sys.executable, "-m", "wekarank", *arguments])


def in_all(usages):
    """Of processes that ran one after another. What they printed is left out."""
    wall, cpu = sum(usage.wall for usage in usages), sum(usage.cpu for usage in usages)
    return Usage(wall, cpu, max(usage.peak for usage in usages), "", "")


def median_run(usages):
    """The run in the middle by wall time, so that its other figures belong with that."""
    return sorted(usages, key=lambda usage: usage.wall)[len(usages) // 2]


def _wait(process):
    """The kernel's peak is of the largest single process, so the sum over workers is sampled."""
    ended, samples = threading.Event(), [0]

    def sample():
        while not ended.wait(_SAMPLE_SECONDS):
            samples.append(_resident_bytes(process.pid))

    threading.Thread(target=sample, daemon=True).start()
    try:
        _, status, used = os.wait4(process.pid, 0)
    except BaseException:
        process.terminate()
        process.wait()
        raise
    finally:
        ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    return used, max(samples)


def _resident_bytes(pid):
    total = 0
    with suppress(OSError):
        total += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(_resident_bytes, children.read_text().split()))
    return total
