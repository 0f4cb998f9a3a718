"""Java's class-data sharing, which spares each start the parsing of some 1,400 classes.

The first run with a given Java and jars lists the classes that it loads. The second builds an
archive from that list, in about a second, and later runs only map it. Whatever goes wrong here,
Java starts as it would have without.
"""

import atexit
import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wekarank.bridge.runtime import Runtime
from wekarank.support.errors import WekarankError
from wekarank.support.files import atomic_binary

_FILES_KEPT = 8
_BUILD_SECONDS = 60
#: Older ones print a line for each class that they cannot list, and no flag stops that.
_OLDEST_QUIET_JAVA = 17


def sharing_flags(
    runtime: Runtime, jars: Sequence[str], flags: Sequence[str], folder: Path
) -> list[str]:
    """``jars`` is the whole class path, and ``flags`` the others that Java will start with."""
    # JPype hands flags over as UTF-8, which Java on Windows reads in another encoding.
    if (runtime.major_version or 0) < _OLDEST_QUIET_JAVA or not str(folder).isascii():
        return []
    with suppress(OSError):
        key = _key([runtime.library, *map(Path, jars)])
        archive, listing = folder / f"classes-{key}.jsa", folder / f"classes-{key}.txt"
        if not archive.exists() and listing.exists():
            _build(runtime, jars, flags, listing, archive)
        if not archive.exists():
            return _record(listing)
        if archive.stat().st_size:
            return [f"-XX:SharedArchiveFile={archive}", "-XX:+VerifySharedSpaces"]
    return []


def _key(files: Sequence[Path]) -> str:
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def _record(listing: Path) -> list[str]:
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


def _build(
    runtime: Runtime, jars: Sequence[str], flags: Sequence[str], listing: Path, archive: Path
) -> None:
    """Leaves an empty archive if Java cannot build one, so that it is not tried on every run."""
    import subprocess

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
    for old in files[:-_FILES_KEPT]:
        old.unlink()
