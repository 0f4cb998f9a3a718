"""From a file as it was saved (packed, piped, in any usual encoding) to bytes and lines of text."""

import codecs
import gzip
import io
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from wekarank.data.bundled import bundled_folder
from wekarank.data.io import limits
from wekarank.support.errors import InputError, argument, note, shown, warn

_CHUNK_BYTES = 2**20
_BLOCK_CHARACTERS = 3_000_000
_HEAD_CHARACTERS = 2**16
_EVIDENCE_BYTES = 2**23
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be", "cp1252"),
]
#: Stands for bytes that do not decode, until their line is known. No valid text has it.
_FLAW = "\udc80"
codecs.register_error("wekarank-flaw", lambda error: (_FLAW, cast("Any", error).end))


class TextSource:
    """A file's text, read from the top, with every line end turned into ``\\n``.

    ``line`` is the number of the last line handed out, and ``size`` is in unpacked bytes.
    """

    def __init__(self, stream: IO[str], name: str, size: int) -> None:
        self.name = name
        self.size = size
        self.line = 0
        self._stream = stream

    def __iter__(self) -> Iterator[str]:
        while text := self._finish_line(""):
            self.line += 1
            yield text

    @property
    def most_blocks(self) -> int:
        """`blocks` gives no more runs than this, at its own size."""
        return self.size // _BLOCK_CHARACTERS + 1

    def blocks(self, characters: int | None = None) -> Iterator[tuple[int, str]]:
        """The rest in runs of whole lines of about this size, each with its first line's number."""
        while text := self._stream.read(characters or _BLOCK_CHARACTERS):
            text, first = self._finish_line(text), self.line + 1
            # Several times as fast as str.count.
            self.line += int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))
            yield first, text

    def head(self, characters: int = _HEAD_CHARACTERS) -> str:
        """The start of the text. Reading then begins at the top again."""
        self.rewind()
        text = self._finish_line(self._stream.read(characters))
        self.rewind()
        return text

    def refuse_empty(self) -> None:
        if not (self.head().strip() or any(text.strip() for _, text in self.blocks())):
            raise self.error("this file is empty, so there are no rows.")
        self.rewind()

    def rewind(self) -> None:
        self._stream.seek(0)
        self.line = 0

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, self.name, line)

    def _finish_line(self, text: str) -> str:
        rest = self._stream.readline(limits.MAX_LINE_LENGTH + 1)
        if len(text) - text.rfind("\n") - 1 + len(rest.rstrip("\n")) > limits.MAX_LINE_LENGTH:
            raise self.error(
                f"the line is longer than the limit of {limits.MAX_LINE_LENGTH:,} characters. "
                "Check that this is a data file with one row on each line.",
                self.line + text.count("\n") + 1,
            )
        text += rest
        for mark in ("\0", _FLAW):
            if mark in text:
                encoding = getattr(self._stream, "encoding", None) or "Unicode"
                before = text[: text.index(mark)]
                start = before.rpartition("\n")[2][-20:]
                cause = (
                    f"this line is not valid {encoding} text "
                    f"{f'after {shown(start)}' if start else 'at its start'}. Retype what follows"
                    if mark == _FLAW
                    else "there is a NUL character, so this is a binary or damaged file. Save the "
                    "whole file as UTF-8 text"
                )
                raise self.error(
                    f"{cause}, or name the encoding with {argument('encoding')}.",
                    self.line + before.count("\n") + 1,
                )
        # Byte-order marks open a file, or each of several joined files. DOS ends one with Ctrl-Z.
        return text.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


class Source:
    """An open file, unpacked. A reader takes its ``raw`` bytes, or its ``text``.

    ``start`` is the first 4,096 bytes, and ``stem`` the name without folder and suffixes.
    """

    def __init__(self, raw: IO[bytes], name: str, encoding: str | None, stack: ExitStack) -> None:
        self._stack = stack
        self.raw = raw
        self.name = name
        self.stem = table_name(name)
        self.encoding = encoding
        self.start = raw.read(4096)
        raw.seek(0)

    @cached_property
    def text(self) -> TextSource:
        # Stretches of plain ASCII tell chardet nothing, and would cost it time and memory.
        size, evidence = 0, bytearray()
        for chunk in _chunks(self.raw, self.name):
            if len(evidence) < _EVIDENCE_BYTES and (not chunk.isascii() or b"\0" in chunk):
                evidence += chunk + self.raw.readline(_CHUNK_BYTES)
            size = self.raw.tell()
        self.raw.seek(0)
        encoding = self.encoding or (_detected(evidence, self.name) if evidence else "utf-8")
        stream = self._stack.enter_context(io.TextIOWrapper(self.raw, encoding, "wekarank-flaw"))
        return TextSource(stream, self.name, size)

    def open_beside(self, path: Path) -> "Source":
        """Another file, which stays open as long as this one."""
        return self._stack.enter_context(open_source(path, self.encoding))

    def content(self) -> bytes:
        """All the bytes, within the limit for packed files."""
        self.raw.seek(0)
        return b"".join(_chunks(self.raw, self.name))

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, self.name, line)


def _detected(evidence: bytearray, name: str) -> str:
    import chardet

    found = chardet.detect(evidence, max_bytes=len(evidence) + 1, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    if not encoding.lower().startswith("utf") and (word := re.search(rb"[\x80-\xff]", evidence)):
        around = evidence[max(0, word.start() - 10) : word.start() + 20].decode(encoding, "replace")
        told = f"{name}: not UTF-8, so read as {encoding}, as in {shown(around.strip())}"
        if evidence.decode("utf-8", "ignore").isascii():
            note(f"{told} ({argument('encoding')}).")
        else:
            warn(
                f"{told}. Parts of it do look like UTF-8, and if they are, their letters are now "
                f"garbled. {argument('encoding', 'utf-8')} names the "
                "line to retype. If the text is right, give its encoding in the same way."
            )
    return encoding


@contextmanager
def open_source(file: Path | IO[Any], encoding: str | None = None) -> Iterator[Source]:
    """Open a file, a pipe, ``-`` or a stream. Faults of the disk or the packing are our errors."""
    if isinstance(file, Path) and str(file) == "-" and not file.exists():
        file, name = getattr(sys.stdin, "buffer", sys.stdin) or io.BytesIO(), "stdin"
    else:
        given = file if isinstance(file, Path) else getattr(file, "name", None)
        name = str(given) if isinstance(given, str | Path) else "data"
    check_encoding(encoding)
    if isinstance(file, io.TextIOBase) or Path(name).parent == bundled_folder():
        encoding = "utf-8"
    try:
        with ExitStack() as stack:
            raw = stack.enter_context(file.open("rb")) if isinstance(file, Path) else file
            if not (isinstance(file, Path) and file.is_file()):
                # A pipe can be read only once, and finding the encoding takes a pass of its own.
                pipe, raw = raw, stack.enter_context(tempfile.TemporaryFile())
                raw.writelines(_chunks(pipe, name, is_pipe=True))
                raw.seek(0)
            source = Source(raw, name, encoding, stack)
            if source.start.startswith(b"\x1f\x8b"):
                unpacked = stack.enter_context(gzip.GzipFile(fileobj=raw, mode="rb"))
                source = Source(cast("IO[bytes]", unpacked), name, encoding, stack)
            yield source
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            "this gzip file is damaged or cut short. Copy or download it again.", name
        ) from error
    except UnicodeError as error:
        raise InputError(f"this is not text in the encoding given ({error}).", name) from error
    except OSError as error:
        raise InputError(f"cannot read this file ({error.strerror or error}).", name) from error


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextSource]:
    with open_source(path, encoding) as source:
        yield source.text


def peek(path: Path) -> bytes:
    """A file's first bytes, unpacked, or none. A pipe is left alone."""
    with suppress(InputError, OSError):
        if path.is_file():
            with open_source(path) as source:
                return source.start
    return b""


def check_encoding(given: str | None) -> None:
    try:
        "a".encode("utf-8" if given is None else given)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"there is no encoding {given!r}. Try utf-8, utf-16, cp1252 or another of Python's."
        ) from error


def is_packed(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".gz"


def table_name(path: str | os.PathLike[str]) -> str:
    """The file's name without its folder and suffixes: ``iris`` for ``data/iris.csv.gz``."""
    stem = Path(path).stem
    return Path(stem).stem if is_packed(path) else stem


def suffix_of(path: str | os.PathLike[str]) -> str:
    """In lower case, and without ``.gz``: ``.csv`` for ``data/Iris.CSV.gz``."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _chunks(raw: IO[Any], name: str, *, is_pipe: bool = False) -> Iterator[bytes]:
    if raw.closed:
        raise InputError("this file has been closed. Read it while it is open.", name)
    size = 0
    while chunk := raw.read(_CHUNK_BYTES):
        size += len(chunk)
        if size > limits.MAX_UNPACKED_BYTES if is_pipe else _unpacks_too_far(raw):
            raise InputError(
                f"this is on course to pass the limit of {limits.MAX_UNPACKED_BYTES:,} bytes for "
                "gzip files and pipes. If that size is right, save it as a plain file first.",
                name,
            )
        if is_pipe and chunk == bytes(_CHUNK_BYTES):
            raise InputError("this is a binary stream of zeros, and no table.", name)
        yield chunk.encode() if isinstance(chunk, str) else chunk


def _unpacks_too_far(raw: object) -> bool:
    """Unpacking up to the limit takes seconds, so a file that is clearly over is stopped early."""
    if not isinstance(raw, gzip.GzipFile):
        return False
    share_read = os.lseek(raw.fileno(), 0, os.SEEK_CUR) / os.fstat(raw.fileno()).st_size
    size, limit = raw.tell(), limits.MAX_UNPACKED_BYTES
    return size > limit or (size > limit / 20 and size > 1.5 * limit * share_read)
