"""Our own Java classes, in ``java/fast``: quicker ways to Weka's models and answers.

Each part says for itself which options and rows it covers. The rest goes to stock Weka.
"""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wekarank.bridge.jvm import java_class, versions
from wekarank.bridge.launch import PARTS_JAR, wants_stock_weka
from wekarank.support.run import borrow_seconds, thread_count

#: The only release against which the parts have been compared.
PROVEN_WEKA = "3.9.7"
#: Built by ``scripts/build-jars``.
WEKA_PACKAGE = PARTS_JAR.with_name("cascadeRanker.zip")


def why_off() -> str | None:
    """The reason that no part can be used in this process, if there is one."""
    if wants_stock_weka():
        return "stock Weka was asked for"
    return None if is_proven() else f"they need Weka {PROVEN_WEKA}"


def is_proven() -> bool:
    return _weka_release() == PROVEN_WEKA


@functools.cache
def _weka_release() -> str:
    return versions()["weka"]


@contextmanager
def java_job() -> Iterator[Any]:
    """For one call of a part, which may take those of the run's threads that are idle."""
    job = part_class("Job")(thread_count())
    yield job
    borrow_seconds(job.borrowedSeconds())


def part_class(name: str) -> Any:
    """A class of ``java/fast``."""
    return java_class(f"wekarank.fast.{name}")
