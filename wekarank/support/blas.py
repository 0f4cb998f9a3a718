"""Holding numpy's matrix products to one thread."""

import functools
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_lock = threading.Lock()
_holders = 0
_earlier_counts: list[int] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is usually the whole process's, so it lasts until the last thread has left.

    With a ``threadpool_limits`` each, the first thread out would lift it for the others, and in
    older threadpoolctl the last would then put back a count of 1 for good.
    """
    global _holders
    with _lock:
        if not _holders:
            _earlier_counts[:] = [library.num_threads for library in _libraries()]
        _set_counts([1] * len(_earlier_counts))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _set_counts(_earlier_counts)


def _set_counts(counts: Sequence[int]) -> None:
    for library, count in zip(_libraries(), counts, strict=True):
        library.set_num_threads(count)
        # Newer threadpoolctl ignores all other threads until the one that set a count lets go.
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()


@functools.cache
def _libraries() -> list[Any]:
    """Found once, since that means walking every loaded library. Only numpy's BLAS matters."""
    import numpy  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
