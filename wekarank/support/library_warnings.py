"""Other libraries' warnings as ours: one line, once in a run, and handed back by workers."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from wekarank.support.errors import warn

_is_relayed = ContextVar("is_relayed", default=False)


def warn_plainly(warning: Warning | str) -> None:
    """Those that differ only in their numbers, as from one model to the next, are the same."""
    text = " ".join(str(warning).split())
    if text.startswith("`sklearn.utils.parallel.delayed`"):
        # A forest gives this by mistake when one on another thread has reset the warnings' filters.
        return
    if type(warning).__name__ == "ConvergenceWarning" and "iteration" in text:
        text = (
            "scikit-learn stopped training a model before it had converged. Raise the learner's "
            "max_iter, or bring the columns to one scale."
        )
    warn(text, re.sub(r"\d+", "", text))


@contextmanager
def library_warnings_relayed() -> Iterator[None]:
    """For a worker. The hook stays, as its threads could not each put back the one before."""
    if getattr(warnings.showwarning, "func", None) is not _show:
        warnings.showwarning = partial(_show, warnings.showwarning)
    token = _is_relayed.set(True)
    try:
        yield
    finally:
        _is_relayed.reset(token)


def _show(earlier: Any, warning: Warning | str, *place: Any, **more: Any) -> None:
    if _is_relayed.get():
        warn_plainly(warning)
    else:
        earlier(warning, *place, **more)
