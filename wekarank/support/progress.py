"""Progress: library code reports to a callback, and the command line draws it."""

import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr

from wekarank.support.run import Progress as Progress
from wekarank.support.run import running
from wekarank.support.terminal import Messages, printable


def no_progress(done: float, total: float) -> None:
    """The default callback."""


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    """A callback for the 0-based ``index``-th of ``parts`` equal stretches of ``progress``."""
    return lambda done, total: progress(index + (done / total if total else 1), parts)


def stages(progress: Progress, *costs: float) -> list[Progress]:
    """A callback for each of several stretches of ``progress``, as long as their ``costs``."""

    def stage(index: int) -> Progress:
        start, whole = sum(costs[:index]), sum(costs)
        return lambda done, total: progress(start + costs[index] * done / (total or 1), whole)

    return [stage(index) for index in range(len(costs))]


def counting(progress: Progress, total: int) -> Callable[..., None]:
    """A callback that reports one more of ``total`` items each time that it is called."""
    done = itertools.count(1)
    return lambda *_: progress(next(done), total)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar with the time left, on stderr and only on a terminal. It vanishes at the end."""
    if not sys.stderr.isatty():
        yield no_progress
        return

    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("left"),
        bars.TimeRemainingColumn(),
        console=Console(file=sys.__stderr__),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    # The bar itself needs escape codes, and puts its own stream in the place of the guarded one.
    with bar, redirect_stderr(Messages(sys.stderr)):
        task = bar.add_task(printable(description), total=None)

        def show(done: float, total: float) -> None:
            bar.update(task, completed=done, total=total)

        with running(progress=show):
            yield show
