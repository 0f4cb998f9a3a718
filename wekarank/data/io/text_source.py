"""From a file as it was saved (packed, piped, in any usual encoding) to bytes and lines of text."""

import gzip
import io
import os
import re
import sys
import tempfile
import zlib
from codecs import getincrementaldecoder
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from wekarank.data.bundled import bundled_folder
from wekarank.data.io import limits
from wekarank.support.errors import InputError, argument, note, shown

_CHUNK_BYTES = 2**20
_BLOCK_CHARACTERS = 3_000_000
_HEAD_CHARACTERS = 2**16
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "cp932", "cp949", "big5"),
]
#: Weka declares UTF-8 whatever it writes, so only another name says something.
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["'](?!utf)([\w.-]+)""", re.IGNORECASE)
_ACCENTED_WORD = re.compile(rb"[0-9A-Za-z]{0,12}[\x80-\xff][^\0-/;]{0,11}")
_BINARY = (
    "there is a NUL or another control code, so this is a binary or damaged file. Save the whole "
    f"file as UTF-8 text, or name the encoding with {argument('encoding')}."
)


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
        while text := self._read(0):
            self.line += 1
            yield text

    @property
    def most_blocks(self) -> int:
        """`blocks` gives no more runs than this, at its own size."""
        return self.size // _BLOCK_CHARACTERS + 1

    def blocks(self, characters: int | None = None) -> Iterator[tuple[int, str]]:
        """The rest in runs of whole lines of about this size, each with its first line's number."""
        while text := self._read(characters or _BLOCK_CHARACTERS):
            first = self.line + 1
            # Several times as fast as str.count.
            self.line += int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))
            yield first, text

    def head(self, characters: int = _HEAD_CHARACTERS) -> str:
        """The start of the text. Reading then begins at the top again."""
        self.rewind()
        text = self._read(characters)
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

    def _read(self, characters: int) -> str:
        """This many characters, and the rest of the line."""
        try:
            text = self._stream.read(characters)
            rest = self._stream.readline(limits.MAX_LINE_LENGTH + 1)
        except UnicodeDecodeError as error:
            raise self._undecodable(error) from None
        if len(text) - text.rfind("\n") - 1 + len(rest.rstrip("\n")) > limits.MAX_LINE_LENGTH:
            raise self.error(
                f"the line is longer than the limit of {limits.MAX_LINE_LENGTH:,} characters. "
                "Check that this is a data file with one row on each line.",
                self.line + text.count("\n") + 1,
            )
        text += rest
        if "\0" in text:
            raise self.error(_BINARY, self.line + text.count("\n", 0, text.index("\0")) + 1)
        # Byte-order marks open a file, or each of several joined files. DOS ends one with Ctrl-Z.
        return text.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")

    def _undecodable(self, error: UnicodeDecodeError) -> InputError:
        """The decoder reads ahead of the lines, so they are counted again, up to its bad byte."""
        stream = cast("io.TextIOWrapper[IO[bytes]]", self._stream)
        left = stream.buffer.tell() - len(error.object) + error.start
        stream.buffer.seek(0)
        decoder = io.IncrementalNewlineDecoder(getincrementaldecoder(stream.encoding)(), True)
        line, before = 1, ""
        while chunk := stream.buffer.read(min(_CHUNK_BYTES, left)):
            left -= len(chunk)
            text = decoder.decode(chunk, final=not left)
            line, before = line + text.count("\n"), (before + text).rpartition("\n")[2][-20:]
        return self.error(
            f"this line is not valid {stream.encoding} text "
            f"{f'after {shown(before)}' if before else 'at its start'}. Retype what follows, or "
            f"name the encoding with {argument('encoding')}.",
            line,
        )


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
        self.raw.seek(0)
        encoding = self.encoding or self._detected()
        for _ in _chunks(self.raw, self.name):  # A packed file shows its size only at its end.
            pass
        size = self.raw.tell()
        self.raw.seek(0)
        stream = self._stack.enter_context(io.TextIOWrapper(self.raw, encoding))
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

    def _detected(self) -> str:
        """chardet sees a megabyte, from the first line that is not plain ASCII."""
        before_nul, has_nul, _ = self.start.partition(b"\0")
        chunks = (chunk for chunk in _chunks(self.raw, self.name) if has_nul or not chunk.isascii())
        if not (sample := next(chunks, b"")):
            return "utf-8"

        import chardet

        accent = 0 if has_nul else int(np.argmax(np.frombuffer(sample, np.uint8) > 127))
        sample = sample[sample.rfind(b"\n", 0, accent) + 1 :] + self.raw.read(_CHUNK_BYTES)
        found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
        if found is None or (has_nul and not found.startswith("utf")):
            raise self.error(_BINARY, before_nul.count(b"\n") + 1 if has_nul else None)
        if found.startswith("utf"):
            return found
        if declared := _XML_ENCODING.match(self.start):
            check_encoding(declared[1].decode(), self.name)
            return declared[1].decode()
        if found != "cp1252":
            likely, western = (
                f"{argument('encoding', each)} ({_words(sample, each, found)})"
                for each in (found, "cp1252")
            )
            raise self.error(
                "this is not UTF-8, and its encoding is not certain. Give the one that reads "
                f"right: most likely {likely}, or else {western}. "
                f"If it is UTF-8 with a stray byte, {argument('encoding', 'utf-8')} names the line."
            )
        words = _words(sample, found, found)
        note(f"{self.name}: read as Windows-1252, as in {words} ({argument('encoding')}).")
        return found


def _words(sample: bytes, encoding: str, likely: str) -> str:
    """A few words with accents. Those come first that ``likely`` and Windows-1252 read apart."""
    words = sorted(
        dict.fromkeys(_ACCENTED_WORD.findall(sample[: 2**14])),
        key=lambda word: word.decode(likely, "replace") == word.decode("cp1252", "replace"),
    )
    return shown(" ".join(word.decode(encoding, "replace") for word in words[:3]))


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


def check_encoding(given: str | None, path: str | None = None) -> None:
    try:
        "a".encode("utf-8" if given is None else given)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"there is no encoding {given!r}. Try utf-8, utf-16, cp1252 or another of Python's.",
            path,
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
