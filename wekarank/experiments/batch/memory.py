"""Keeping a long batch's memory level."""

import ctypes
import os
import platform

_M_ARENA_MAX = -8


def share_one_arena() -> None:
    """Let every thread reuse the memory that any has freed. Only for a process of our own.

    glibc gives each thread an arena, and each arena keeps the largest arrays that it has held. Over
    many large files that doubles the process's size.
    """
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
