"""Drawing the run's progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr

from wekarank.support.run import running
from wekarank.support.terminal import Messages, printable


@contextmanager
def progress_bar(description: str) -> Iterator[None]:
    """A bar with the time left, on stderr and only on a terminal. It vanishes at the end."""
    if not sys.stderr.isatty():
        yield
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
        with running(progress=lambda done, total: bar.update(task, completed=done, total=total)):
            yield
