"""Measuring a whole process.

Nothing here or in the modules beside it imports numpy: Linux starts a child's peak memory at its
parent's.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_SAMPLE_SECONDS = 0.2
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Failed(Exception):
    """A process ended with an error."""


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
