"""The class path and the flags that the JVM starts with."""

import atexit
import codecs
import functools
import locale
import logging
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from wekarank.bridge.runtime import Runtime
from wekarank.bridge.settings import JavaSettings
from wekarank.support.run import core_count

_YOUNG_BYTES_PER_CORE = 96 * 2**20
_NETLIB = "com.github.fommil.netlib"
_ALWAYS = (
    # Leave Ctrl-C and the other signals to Python.
    "-Xrs",
    # Java's own messages must stay out of results on stdout.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-XX:-UsePerfData",
    # Runs are short and mix learners, so Java's compiler takes much of the CPU time. Less
    # inlining cuts that, as does optimising only what runs twenty times as often as Java would ask.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:MaxInlineLevel=9",
    "-XX:MaxRecursiveInlineLevel=0",
    "-XX:InlineSmallCode=1000",
    "-XX:FreqInlineSize=80",
    "-XX:Tier4InvocationThreshold=100000",
    "-XX:Tier4MinInvocationThreshold=12000",
    "-XX:Tier4CompileThreshold=300000",
    "-XX:Tier4BackEdgeThreshold=800000",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    "-Dweka.packageManager.offline=true",
    # The search for native libraries prints warnings, and ends with these classes anyway.
    *(f"-D{_NETLIB}.{name}={_NETLIB}.F2j{name}" for name in ("ARPACK", "BLAS", "LAPACK")),
    # Some learners seed themselves from a row's text, in which dates are formatted.
    "-Duser.timezone=UTC",
    "-Duser.language=en",
)


def pww3_jvm() -> Any:
    """python-weka-wrapper3's ``jvm`` module, without its change to the caller's logging."""
    if "weka.core.jvm" not in sys.modules:
        # basicConfig() does nothing while the root logger has a handler.
        guard = logging.NullHandler()
        logging.getLogger().addHandler(guard)
        try:
            import weka.core.jvm  # noqa: F401
        finally:
            logging.getLogger().removeHandler(guard)
    return sys.modules["weka.core.jvm"]


def class_path(settings: JavaSettings) -> list[str]:
    bundled: list[str] = []
    pww3_jvm().add_bundled_jars(bundled)
    weka = next(jar for jar in bundled if Path(jar).name == "weka.jar")
    bundled.remove(weka)
    return [settings.weka_jar or weka, *sorted(bundled), *settings.jars]


def flags(settings: JavaSettings, runtime: Runtime) -> list[str]:
    chosen = list(_ALWAYS)
    inherited = _inherited_flags()
    if not re.search(r"\+Use\w+GC\b", inherited):
        # Java refuses to start with two collectors, so the user's choice stands.
        chosen += ["-XX:+UseParallelGC", *_young_generation(settings, inherited)]
    if settings.heap_bytes is not None:
        chosen.append(f"-Xmx{settings.heap_bytes // 1024}k")
    if not settings.packages:
        chosen.append("-Dweka.packageManager.loadPackages=false")
    if (runtime.major_version or 0) >= 22:
        chosen.append("--enable-native-access=ALL-UNNAMED")
    return chosen


def locale_variables() -> dict[str, str]:
    """Java reads file names in the locale's encoding, so in ASCII it cannot name ``café``."""
    return {"LC_ALL": "C.UTF-8"} if codecs.lookup(locale.getencoding()).name == "ascii" else {}


def _inherited_flags() -> str:
    return os.environ.get("JAVA_TOOL_OPTIONS", "") + os.environ.get("_JAVA_OPTIONS", "")


def _young_generation(settings: JavaSettings, inherited: str) -> list[str]:
    """Left alone, Java lets garbage fill a third of a large heap, and is no faster for it."""
    size = _YOUNG_BYTES_PER_CORE * core_count()
    is_small = settings.heap_bytes is not None and settings.heap_bytes < 3 * size
    return [] if is_small or "-Xm" in inherited else [f"-XX:MaxNewSize={size}"]


def weka_home() -> Path:
    """The user's Weka folder if there is one. Otherwise Weka would create it, so it gets ours."""
    if chosen := os.environ.get("WEKA_HOME"):
        return Path(chosen)
    with suppress(RuntimeError):
        if (Path.home() / "wekafiles").is_dir():
            return Path.home() / "wekafiles"
    return cache_folder() / "wekafiles"


@functools.cache
def cache_folder() -> Path:
    """A folder of ours that can be deleted at any time."""
    with suppress(OSError, RuntimeError):
        folder = platformdirs.user_cache_path("wekarank", appauthor=False, ensure_exists=True)
        if os.access(folder, os.W_OK):
            return folder

    import shutil
    import tempfile

    scratch = tempfile.mkdtemp(prefix="wekarank-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return Path(scratch)
