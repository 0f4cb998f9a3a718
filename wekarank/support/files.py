"""Writing files so that nothing is lost: whole or not at all, and never over an input."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from wekarank.support.errors import InputError, RunError

PathLike: TypeAlias = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Path:
    """Refuse an output file that is an input or cannot be written. Call it before the work."""
    target = Path("/dev/stdout" if path == "-" else path)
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
def atomic_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """A stream whose bytes replace ``path`` only if the block ends without an error."""
    target = check_output(path)
    try:
        if _is_stream(target):
            with target.open("ab") as stream:
                yield stream
        else:
            with _replacing(target.resolve()) as stream:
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
            yield stream
        finally:
            stream.detach()


def write_text(path: PathLike, text: str) -> None:
    with atomic_text(path) as stream:
        stream.write(text)


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    scratch = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        with scratch.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            scratch.chmod(stat.S_IMODE(target.stat().st_mode))
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _is_stream(target: Path) -> bool:
    """A pipe, a device, or /dev/stdout wherever it leads: to be written to, and not replaced."""
    is_descriptor = str(target.absolute()).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or (target.exists() and not target.is_file())


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
