"""Keeping Java's memory level through a long job that leaves much garbage and keeps little."""

from wekarank.bridge.jvm import java_class

_LEAST_GARBAGE = 16 * 2**20


class Sweeper:
    """Left alone, Java takes hundreds of megabytes of fresh memory before it reuses any."""

    def __init__(self) -> None:
        self._runtime = java_class("java.lang.Runtime").getRuntime()
        self._live = 0

    def sweep(self) -> None:
        """Collect, once there is enough garbage to be worth a pass over the live objects."""
        if self._used() - self._live > max(_LEAST_GARBAGE, self._live // 2):
            self._runtime.gc()
            self._live = self._used()

    def _used(self) -> int:
        return int(self._runtime.totalMemory() - self._runtime.freeMemory())
