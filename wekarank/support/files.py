"""Writing files so that nothing is lost: whole or not at all, and never over an input."""

import glob
import io
import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias, cast

from wekarank.support.errors import InputError, RunError, WekarankError, some_of
from wekarank.support.terminal import Results

PathLike: TypeAlias = str | os.PathLike[str]

#: Lists the files in an output folder that are ours to replace.
RECORD = ".wekarank-files.json"
_RECORD_VERSION = 1
_OWNER_ONLY = 0o600


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Path:
    """Refuse an output file that is an input or cannot be written. Call it before the work."""
    target = Path("/dev/stdout" if path == "-" else path)
    if path == "-" and not target.exists():
        # Windows has no name for it.
        return target
    try:
        if target.is_dir():
            raise InputError("this is a folder. Name a file to write.", path)
        if not target.absolute().parent.is_dir():
            raise InputError(f"the folder {target.parent} does not exist. Create it first.", path)
        if any(source is not None and _same_file(target, Path(source)) for source in inputs):
            raise InputError(
                "this run already reads or writes this file. Choose another output name.", path
            )
        if not os.access(target if target.exists() else target.absolute().parent, os.W_OK):
            raise InputError("there is no permission to write here. Choose another place.", path)
    except OSError as error:
        raise InputError(f"cannot write here ({error.strerror}).", path) from error
    return target


def output_folder(path: PathLike) -> Path:
    """The folder, created if need be."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot use this as the output folder ({error.strerror}). Choose another.", path
        ) from error
    return Path(path)


@contextmanager
def filling_folder(path: PathLike, patterns: Iterable[str]) -> Iterator[Path]:
    """The folder, once it is sure that writing these files there replaces only our own.

    ``patterns`` are names within it, and may hold ``*``.
    """
    folder, wanted = output_folder(path), set(patterns)
    recorded = _read_record(folder)
    known = {file for pattern in recorded for file in folder.glob(pattern)}
    if foreign := {file for pattern in wanted for file in folder.glob(pattern)} - known:
        names = some_of([file.relative_to(folder).as_posix() for file in sorted(foreign)])
        raise InputError(
            f"this would replace {names}, which wekarank has no record of writing. Choose another "
            "folder, or move what is in the way.",
            path,
        )
    # Recorded beforehand, so that a run that is killed can be repeated.
    _write_record(folder, recorded | wanted)
    try:
        yield folder
    finally:
        with suppress(WekarankError, OSError):
            written = {pattern for pattern in wanted if any(folder.glob(pattern))}
            _write_record(folder, (_read_record(folder) - wanted) | written)


def _read_record(folder: Path) -> set[str]:
    try:
        return {str(name) for name in json.loads((folder / RECORD).read_bytes())["files"]}
    except (OSError, ValueError, LookupError, TypeError):
        return set()


def _write_record(folder: Path, patterns: set[str]) -> None:
    if not patterns:
        return (folder / RECORD).unlink(missing_ok=True)
    record = {"version": _RECORD_VERSION, "files": sorted(patterns)}
    return write_text(folder / RECORD, json.dumps(record, indent=1) + "\n")


@contextmanager
def atomic_binary(
    path: PathLike, *, private: bool = False, check: Callable[[], None] | None = None
) -> Iterator[IO[bytes]]:
    """A stream whose bytes replace ``path`` only if the block ends without an error.

    A ``private`` file is for its owner alone. ``check`` may raise to keep the earlier file, and no
    other write with a check comes between it and the replacement.
    """
    target = check_output(path)
    try:
        if path == "-":
            with os.fdopen(1, "wb", closefd=False) as stream:
                yield stream
        elif _is_stream(target):
            with target.open("ab") as stream:
                yield stream
        else:
            with _replacing(target.resolve(), private, check) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(
            f"{target}: could not be written ({error.strerror or error}). "
            "Any earlier file of that name is unchanged."
        ) from error


@contextmanager
def atomic_text(path: PathLike, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """`atomic_binary` for text. Line ends are written as given."""
    with atomic_binary(path) as raw:
        stream = io.TextIOWrapper(raw, encoding=encoding, errors="backslashreplace", newline="")
        try:
            yield cast("IO[str]", Results(stream)) if stream.isatty() else stream
        finally:
            stream.detach()


def write_text(path: PathLike, text: str) -> None:
    with atomic_text(path) as stream:
        stream.write(text)


@contextmanager
def _replacing(
    target: Path, private: bool, check: Callable[[], None] | None
) -> Iterator[IO[bytes]]:
    stem = f".{target.name[:40]}."
    for leftover in target.parent.glob(f"{glob.escape(stem)}{'[0-9a-f]' * 8}.tmp"):
        # A save that was killed leaves its scratch file, but not its lock on it.
        with suppress(OSError), _locking(leftover) as is_abandoned:
            if is_abandoned:
                leftover.unlink()
    scratch = target.with_name(f"{stem}{os.urandom(4).hex()}.tmp")
    scratch.touch(_OWNER_ONLY if private else 0o666, exist_ok=False)
    try:
        with _locking(scratch):
            with scratch.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if not private:
                with suppress(FileNotFoundError):
                    scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            with ExitStack() as held:
                if check is not None:
                    _wait_for(target.parent, held)
                    check()
                scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _locking(file: Path) -> Iterator[bool]:
    """Whether the lock was free. filelock would need a second file, which a kill leaves too."""
    is_free = True
    with ExitStack() as held:
        # Windows needs no lock, as it deletes no file that is open.
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(held.enter_context(file.open("rb+")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                is_free = False
        yield is_free


def _wait_for(folder: Path, held: ExitStack) -> None:
    """Lock a folder, where its file system can. A lock on a file would not outlast replacing it."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)


def _is_stream(target: Path) -> bool:
    """A pipe, a device, or /dev/stdout wherever it leads: to be written to, and not replaced."""
    is_descriptor = str(target.absolute()).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or (target.exists() and not target.is_file())


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
