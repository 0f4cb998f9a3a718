"""The time that a run has left, and when a log says so. Times are seconds since it began."""

from collections import deque

#: A shorter run logs nothing.
QUIET_SECONDS = 15
_LONGEST_GAP_SECONDS = 3600


class Pace:
    """Estimates from the later half of the time so far, since a start is seldom typical."""

    def __init__(self) -> None:
        self._marks = deque([(0.0, 0.0)])

    def mark(self, time: float, share: float) -> None:
        """This share of the work was done at that time. A lower one begins other work."""
        marks = self._marks
        if share < marks[-1][1]:
            marks.clear()
        elif share == marks[-1][1]:
            return
        marks.append((time, share))
        while len(marks) > 2 and marks[1][0] <= time / 2:
            marks.popleft()

    def seconds_left(self, now: float) -> float | None:
        """None before any progress, and after a silence that the pace does not account for."""
        (start, first), (end, last) = self._marks[0], self._marks[-1]
        if first == last or now - end > 2 * (end - start):
            return None
        left = (1 - last) * (end - start) / (last - first) - (now - end)
        return left if left > 0 else None


class LogTimes:
    """Each gap is as long as the run so far, up to an hour. The first estimate comes sooner."""

    def __init__(self) -> None:
        self._next: float = QUIET_SECONDS
        self._has_estimated = False

    def is_due(self, now: float, has_estimate: bool) -> bool:
        if has_estimate and not self._has_estimated:
            # The other threads' first models are about to end too, and will mend the estimate.
            self._has_estimated, self._next = True, min(self._next, max(QUIET_SECONDS, 1.2 * now))
        if now < self._next:
            return False
        self._next = now + min(now, _LONGEST_GAP_SECONDS)
        return True


def rough_time(seconds: float) -> str:
    """No more exact than an estimate can be.

    >>> [rough_time(seconds) for seconds in (0.2, 43, 200, 4000, 9000, 400_000)]
    ['1 s', '43 s', '3 min', '67 min', '2.5 h', '5 days']
    """
    if seconds < 100:
        return f"{max(1, seconds):.0f} s"
    if seconds < 100 * 60:
        return f"{seconds / 60:.0f} min"
    if seconds < 48 * 3600:
        return f"{seconds / 3600:.2g} h"
    return f"{seconds / 86_400:,.0f} days"
