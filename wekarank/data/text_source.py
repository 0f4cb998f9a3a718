"""From a file as it was saved (packed, piped, in any usual encoding) to lines of text."""

import codecs
import gzip
import io
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

import numpy as np

from wekarank.data import limits
from wekarank.support.errors import InputError, note

_CHUNK_BYTES = 2**20
_BLOCK_CHARACTERS = 3_000_000
_GZIP = b"\x1f\x8b"

_SAVE_AS_CSV = "Save the table as CSV, and read that."
_UNPACK = "Unpack it first; only gzip is read directly."
_OTHER_FORMATS = {
    rb"PK\x03\x04": "a zip archive, such as an Excel or OpenDocument workbook or a saved model. "
    "Save the sheet as CSV, or unpack the data file.",
    rb"\xd0\xcf\x11\xe0": f"an Excel workbook or another Office file. {_SAVE_AS_CSV}",
    rb"%PDF-\d": f"a PDF document. {_SAVE_AS_CSV}",
    rb"PAR1\x15|ARROW1\x00": f"a Parquet or Arrow file. {_SAVE_AS_CSV}",
    rb"SQLite format 3\x00": f"an SQLite database. {_SAVE_AS_CSV}",
    rb"\x93NUMPY|\x89HDF|\x80[\x02-\x05]": f"a NumPy, HDF5 or pickle file. {_SAVE_AS_CSV}",
    rb"\xac\xed\x00\x05": "a serialized Java object, such as a Weka model. Name an ARFF file.",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": f"a packed file. {_UNPACK}",
    rb"(?s:.{257})ustar[\x00 ]": f"a tar archive. {_UNPACK}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image. Name an ARFF or CSV file.",
}
# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class TextSource:
    """A file's text, read once from the top, with every line end turned into ``\\n``.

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
        """`blocks` gives no more runs than this."""
        return self.size // _BLOCK_CHARACTERS + 1

    def blocks(self) -> Iterator[tuple[int, str]]:
        """The rest in runs of whole lines, each with the number of its first line."""
        while text := self._stream.read(_BLOCK_CHARACTERS):
            text, first = self._finish_line(text), self.line + 1
            # Several times as fast as str.count.
            self.line += int(
                np.count_nonzero(
                    np.frombuffer(text.encode(errors="replace"), np.uint8) == ord("\n")
                )
            )
            yield first, text

    def head(self, characters: int) -> str:
        """The start of the text. Reading then begins at the top again."""
        self.rewind()
        text = self._finish_line(self._stream.read(characters))
        self.rewind()
        return text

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
        if "\0" in text:
            raise self.error(
                "there is a NUL character, so this is a binary or damaged file and not ARFF or "
                "CSV text. If it is text in UTF-16, set --encoding.",
                self.line + text.count("\n", 0, text.index("\0")) + 1,
            )
        # Byte-order marks open a file, or each of several joined files. DOS ends one with Ctrl-Z.
        return text.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextSource]:
    """Open a file or a pipe. Faults of the disk or of the packing become `InputError`."""
    name = str(path)
    try:
        with ExitStack() as stack:
            raw: IO[bytes] = stack.enter_context(path.open("rb"))
            if not path.is_file():
                raw = _spool(raw, stack.enter_context(tempfile.TemporaryFile()), name)
            if _start(raw).startswith(_GZIP):
                raw = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=raw, mode="rb")))
            _refuse_other_formats(_start(raw), name)
            encoding, size = _survey(raw, name, encoding)
            yield TextSource(stack.enter_context(io.TextIOWrapper(raw, encoding)), name, size)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            "this gzip file is damaged or cut short. Copy or download it again.", name
        ) from error
    except OSError as error:
        raise InputError(f"cannot read this file ({error.strerror or error}).", name) from error


def _start(raw: IO[bytes]) -> bytes:
    start = raw.read(4096)
    raw.seek(0)
    return start


def _chunks(raw: IO[bytes], name: str, *, is_pipe: bool = False) -> Iterator[bytes]:
    size = 0
    while chunk := raw.read(_CHUNK_BYTES):
        size += len(chunk)
        if (is_pipe and size > limits.MAX_UNPACKED_BYTES) or _unpacks_too_far(raw, size):
            raise InputError(
                f"this is on course to pass the limit of {limits.MAX_UNPACKED_BYTES:,} bytes for "
                "gzip files and pipes. If that size is right, save it as a plain file first.",
                name,
            )
        yield chunk


def _unpacks_too_far(raw: object, size: int) -> bool:
    """Unpacking up to the limit takes seconds, so a file that is clearly over is stopped early."""
    if not isinstance(raw, gzip.GzipFile):
        return False
    share_read = os.lseek(raw.fileno(), 0, os.SEEK_CUR) / os.fstat(raw.fileno()).st_size
    limit = limits.MAX_UNPACKED_BYTES
    return size > limit or (size > limit / 20 and size > 1.5 * limit * share_read)


def _spool(pipe: IO[bytes], copy: IO[bytes], name: str) -> IO[bytes]:
    """A pipe can be read only once, and finding the encoding takes a pass of its own."""
    for chunk in _chunks(pipe, name, is_pipe=True):
        if chunk == bytes(_CHUNK_BYTES):
            raise _binary(name)
        copy.write(chunk)
    copy.seek(0)
    return copy


def _binary(name: str) -> InputError:
    return InputError(f"this is a binary file, not ARFF or CSV text. {_SAVE_AS_CSV}", name)


def _refuse_other_formats(start: bytes, name: str) -> None:
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, start):
            raise InputError(f"this is not ARFF or CSV text but {what}", name)


def _survey(raw: IO[bytes], name: str, given: str | None) -> tuple[str, int]:
    """The encoding, checked against the whole file, and the file's size."""
    stated = _known_encoding(given) if given is not None else _wide_encoding(_start(raw), name)
    encoding = stated or "utf-8"
    size, bad_line = _try_encoding(raw, name, encoding)
    if bad_line and not stated and not _mostly_utf8(raw, name):
        encoding = "Windows-1252"
        size, bad_line = _try_encoding(raw, name, encoding)
        if not bad_line:
            note(f"{name}: not UTF-8, so read as Windows-1252 (--encoding).")
    if bad_line:
        raise InputError(
            f"this line is not valid {encoding} text. Save the whole file as UTF-8, or name its "
            "encoding with --encoding.",
            name,
            bad_line,
        )
    return encoding, size


def _known_encoding(given: str) -> str:
    try:
        "a".encode(given)
    except (LookupError, ValueError) as error:
        raise InputError(
            f"there is no encoding {given!r}. Try utf-8, utf-16, cp1252 or another of Python's."
        ) from error
    return given


def _wide_encoding(start: bytes, name: str) -> str | None:
    """UTF-16 or UTF-32, known by a byte-order mark or by a zero in every other byte."""
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 40:
        encoding = "utf-16-be" if even > odd else "utf-16-le"
        note(f"{name}: read as {encoding} (--encoding).")
        return encoding
    if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", start)) > max(4, len(start) / 20):
        raise _binary(name)
    return None


def _try_encoding(raw: IO[bytes], name: str, encoding: str) -> tuple[int, int]:
    """The file's size, and the first line that does not decode, or 0."""
    decoder = codecs.getincrementaldecoder(encoding)()
    size = 0
    try:
        for chunk in _chunks(raw, name):
            size += len(chunk)
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeError:
        return size, _first_bad_line(raw, encoding)
    finally:
        raw.seek(0)
    return size, 0


def _first_bad_line(raw: IO[bytes], encoding: str) -> int:
    raw.seek(0)
    text = io.TextIOWrapper(raw, encoding, errors="replace")
    line = 1
    try:
        while block := text.read(_CHUNK_BYTES):
            before, found, _ = block.partition("\ufffd")
            line += before.count("\n")
            if found:
                break
    except UnicodeError:
        pass  # UTF-16 without a byte-order mark fails at once, whatever ``errors`` says.
    text.detach()
    return line


def _mostly_utf8(raw: IO[bytes], name: str) -> bool:
    """Whether this is UTF-8 with a flaw, which Windows-1252 would garble without a word."""
    good = bad = 0
    for chunk in _chunks(raw, name):
        if not chunk.isascii():
            text = chunk.decode("utf-8", "replace")
            flaws = text.count("\ufffd")
            bad += flaws
            good += len(text) - len(text.encode("ascii", "ignore")) - flaws
    raw.seek(0)
    return good >= bad
