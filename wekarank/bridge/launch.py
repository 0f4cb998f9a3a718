"""What the JVM starts with: the user's settings, the class path, the flags and shared classes."""

import atexit
import codecs
import functools
import hashlib
import locale
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from wekarank.bridge.runtime import Runtime
from wekarank.support.errors import HeapError, InputError, WekarankError, argument
from wekarank.support.files import atomic_binary
from wekarank.support.run import core_count

MIN_HEAP_BYTES = 16 * 2**20
MAX_HEAP_BYTES = 2**42
#: Built from java/fast by ``scripts/build-jars``.
PARTS_JAR = Path(__file__).with_name("jars") / "fast-parts.jar"

_WEKAS_CLASS = "weka/core/Instances.class"
_YES = ("1", "true", "yes")
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}

_SHARING_FILES_KEPT = 8
_BUILD_SECONDS = 60
#: Older ones print a line for each class that they cannot list, and no flag stops that.
_OLDEST_QUIET_JAVA = 17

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


@dataclass(frozen=True)
class JavaSettings:
    """They live in the environment, so that worker processes inherit them."""

    heap: str | None = None
    weka_jar: str | None = None
    jars: tuple[str, ...] = ()
    packages: bool = False
    stock_weka: bool = False

    @classmethod
    def from_environment(cls) -> "JavaSettings":
        read = os.environ.get
        return cls(
            heap=read("WEKARANK_HEAP") or None,
            weka_jar=read("WEKARANK_WEKA_JAR") or None,
            jars=tuple(jar for jar in read("WEKARANK_JARS", "").split(os.pathsep) if jar),
            packages=read("WEKARANK_PACKAGES", "").lower() in _YES,
            stock_weka=wants_stock_weka(),
        )

    def export(self) -> None:
        os.environ["WEKARANK_HEAP"] = self.heap or ""
        os.environ["WEKARANK_WEKA_JAR"] = self.weka_jar or ""
        os.environ["WEKARANK_JARS"] = os.pathsep.join(self.jars)
        os.environ["WEKARANK_PACKAGES"] = "1" if self.packages else ""
        os.environ["WEKARANK_STOCK_WEKA"] = "1" if self.stock_weka else ""

    @property
    def heap_bytes(self) -> int | None:
        if self.heap is None:
            return None
        name = argument("heap")
        size = re.fullmatch(r"(?:-xmx)?(\d{1,15}(?:\.\d+)?) ?([kmgt]?)i?b?", self.heap.lower())
        if size is None or (count := int(float(size[1]) * _UNITS[size[2]])) > MAX_HEAP_BYTES:
            raise InputError(f"{name} must be a size such as 512m or 4g, not {self.heap!r}.")
        if count < MIN_HEAP_BYTES:
            raise HeapError(
                f"a heap of {self.heap} is too small for Java to start. Give {name} at least "
                f"{MIN_HEAP_BYTES >> 20}m; 512m or more is usual."
            )
        return count

    def check(self) -> None:
        """Catch here what would make the JVM end the whole process, or fail obscurely later."""
        _ = self.heap_bytes
        for jar in self.jars:
            if not Path(jar).is_dir():
                _files_in(jar)
        if self.weka_jar is not None and _WEKAS_CLASS not in _files_in(self.weka_jar):
            raise InputError("this jar does not hold Weka. Point at a weka.jar.", self.weka_jar)


def _files_in(jar: str) -> list[str]:
    try:
        with zipfile.ZipFile(jar) as archive:
            return archive.namelist()
    except OSError as error:
        raise InputError(f"cannot open this jar ({error.strerror}).", jar) from error
    except zipfile.BadZipFile as error:
        raise InputError("this is not a jar file, or it is cut short.", jar) from error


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


def wants_stock_weka() -> bool:
    """The one setting that may change while Java runs, and so is read for each model."""
    return os.environ.get("WEKARANK_STOCK_WEKA", "").lower() in _YES


def class_path(settings: JavaSettings) -> list[str]:
    bundled: list[str] = []
    pww3_jvm().add_bundled_jars(bundled)
    weka = next(jar for jar in bundled if Path(jar).name == "weka.jar")
    bundled.remove(weka)
    return [settings.weka_jar or weka, *sorted(bundled), str(PARTS_JAR), *settings.jars]


def flags(settings: JavaSettings, runtime: Runtime) -> list[str]:
    chosen = list(_ALWAYS)
    inherited = os.environ.get("JAVA_TOOL_OPTIONS", "") + os.environ.get("_JAVA_OPTIONS", "")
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
    scratch = tempfile.mkdtemp(prefix="wekarank-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return Path(scratch)


def sharing_flags(
    runtime: Runtime, jars: Sequence[str], flags: Sequence[str], folder: Path
) -> list[str]:
    """Java's class-data sharing, which spares each start the parsing of some 1,400 classes.

    The first run with a given Java and jars lists the classes that it loads. The second builds an
    archive from that list, in about a second, and later runs only map it. Whatever goes wrong here,
    Java starts as it would have without.

    ``jars`` is the whole class path, and ``flags`` the others that Java will start with.
    """
    # JPype hands flags over as UTF-8, which Java on Windows reads in another encoding.
    if (runtime.major_version or 0) < _OLDEST_QUIET_JAVA or not str(folder).isascii():
        return []
    with suppress(OSError):
        key = _archive_key([runtime.library, *map(Path, jars)])
        archive, listing = folder / f"classes-{key}.jsa", folder / f"classes-{key}.txt"
        if not archive.exists() and listing.exists():
            _build_archive(runtime, jars, flags, listing, archive)
        if not archive.exists():
            return _list_classes(listing)
        if archive.stat().st_size:
            return [f"-XX:SharedArchiveFile={archive}", "-XX:+VerifySharedSpaces"]
    return []


def _archive_key(files: Sequence[Path]) -> str:
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def _list_classes(listing: Path) -> list[str]:
    scratch = listing.with_suffix(f".{os.getpid()}.tmp")

    def publish() -> None:
        with suppress(OSError, WekarankError):
            # A run that failed early would make a poor archive.
            if b"weka/core/DenseInstance" in (classes := scratch.read_bytes()):
                # Java still has the file open, so Windows would refuse to rename it.
                with atomic_binary(listing) as stream:
                    stream.write(classes)
            scratch.unlink()

    atexit.register(publish)
    return [f"-XX:DumpLoadedClassList={scratch}"]


def _build_archive(
    runtime: Runtime, jars: Sequence[str], flags: Sequence[str], listing: Path, archive: Path
) -> None:
    """Leaves an empty archive if Java cannot build one, so that it is not tried on every run."""
    scratch = archive.with_suffix(f".{os.getpid()}.tmp")
    # Java lays an archive out for the heap that it has, and most runs have the default one.
    options = [flag for flag in flags if not flag.startswith(("-Xmx", "-XX:MaxNewSize"))]
    options += [f"-XX:SharedClassListFile={listing}", f"-XX:SharedArchiveFile={scratch}"]
    command = [runtime.launcher or "java", "-Xshare:dump", *options, "-cp", os.pathsep.join(jars)]
    try:
        subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_BUILD_SECONDS,
            cwd=archive.parent,
        )
        # Java makes it read-only, and Windows deletes no such file.
        scratch.chmod(0o644)
        scratch.replace(archive)
    except (OSError, subprocess.SubprocessError):
        archive.touch()
    finally:
        scratch.unlink(missing_ok=True)
    listing.unlink(missing_ok=True)
    files = sorted(archive.parent.glob("classes-*"), key=lambda file: file.stat().st_mtime)
    for old in files[:-_SHARING_FILES_KEPT]:
        old.unlink()
