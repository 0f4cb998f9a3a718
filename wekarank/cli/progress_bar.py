"""Showing the run's progress on stderr: as a bar on a terminal, and elsewhere as a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr
from dataclasses import dataclass, field
from datetime import timedelta
from time import monotonic

import click

from wekarank.support.flags import with_flags
from wekarank.support.pace import QUIET_SECONDS, LogTimes, Pace, rough_time
from wekarank.support.run import changed_run
from wekarank.support.terminal import Messages, printable

#: With more than this left, a cheaper way is worth starting again for.
_LONG_SECONDS = 300
_TICK_SECONDS = 0.25

#: Takes the share that is done, and the times in words.
_Draw = Callable[[float, str], None]


@dataclass
class _Command:
    """What all the bars of one command share, so that together they say no more than one."""

    start: float
    log: LogTimes = field(default_factory=LogTimes)
    has_bar: bool = False
    has_advised: bool = False


@contextmanager
def progress_bar(description: str, *, advises: bool = False) -> Iterator[None]:
    """Show how far the block is, and the time left. A bar vanishes at the end.

    A command ``advises`` if it has the flags that the work may name, should it prove long.
    """
    command = click.get_current_context().meta.setdefault(__name__, _Command(monotonic()))
    if command.has_bar:
        yield
        return

    with _bar(description) if sys.stderr.isatty() else nullcontext() as draw:
        display, ended = _Display(command, description, advises, draw), threading.Event()

        def keep_showing() -> None:
            while not ended.wait(_TICK_SECONDS):
                display.show()

        # On a thread of its own, since one model may train for hours and report nothing.
        thread = threading.Thread(target=keep_showing, daemon=True)
        display.show()
        thread.start()
        command.has_bar = True
        try:
            with changed_run(progress=display.report, onlooker=display):
                yield
        finally:
            command.has_bar = False
            ended.set()
            thread.join(1)


class _Display:
    def __init__(self, command: _Command, description: str, advises: bool, draw: _Draw | None):
        self._command, self._description, self._draw = command, description, draw
        self._advises, self._cheaper = advises, ""
        self._steps: dict[Callable[[], float], float] = {}
        self._start, self._pace = monotonic(), Pace()
        self._latest = 0.0, 0.0

    def report(self, done: float, total: float) -> None:
        self._latest = monotonic() - self._start, done / total if total else 1

    def advise(self, cheaper: str) -> None:
        self._cheaper = cheaper if self._advises else ""
        self.show()

    @contextmanager
    def following(self, share: Callable[[], float]) -> Iterator[None]:
        self._steps[share] = monotonic()
        try:
            yield
        finally:
            del self._steps[share]

    def _least_left(self, now: float) -> float | None:
        """What the steps in hand will take, at their pace so far."""
        steps = [(share(), now - start) for share, start in self._steps.copy().items()]
        return max((spent * (1 - done) / done for done, spent in steps if done), default=None)

    def show(self) -> None:
        command, (reported, share), now = self._command, self._latest, monotonic()
        self._pace.mark(reported, share)
        left, elapsed = self._pace.seconds_left(now - self._start), now - command.start
        rough, left = ("about", left) if left else ("at least", self._least_left(now))
        unknown = "finishing" if share >= 1 else "no estimate yet"
        outlook = unknown if left is None else f"{rough} {rough_time(left)} left"
        times = f"{timedelta(seconds=int(elapsed))} elapsed, {outlook}"
        if self._draw is not None:
            self._draw(share, times)
        elif command.log.is_due(elapsed, left is not None):
            why = "" if share or left else ": the first step has not ended"
            sys.stderr.write(f"{self._description}: {int(100 * share)}%, {times}{why}.\n")
        is_long = elapsed >= QUIET_SECONDS and (left or now - self._start) > _LONG_SECONDS
        if is_long and self._cheaper and not command.has_advised:
            command.has_advised = True
            sys.stderr.write(f"Note: this is a long run. {with_flags(self._cheaper)}\n")


@contextmanager
def _bar(description: str) -> Iterator[_Draw]:
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(16),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.fields[times]}"),
        console=Console(file=sys.__stderr__),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task(printable(description), total=1, times="")
    # The bar itself needs escape codes, and puts its own stream in the place of the guarded one.
    with bar, redirect_stderr(Messages(sys.stderr)):
        yield lambda share, times: bar.update(task, completed=share, times=times)
