"""Model files that Weka itself saved, as a source of a learner and its options."""

import gzip
import os
import re
import zlib
from pathlib import Path
from typing import IO

from wekarank.bridge import quirks, serialization
from wekarank.bridge.options import options_of
from wekarank.support.archive import format_of
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike

_JAVA_STREAM = b"\xac\xed\x00\x05"
_UNREADABLE = (OSError, EOFError, zlib.error)


def is_weka_model(path: PathLike) -> bool:
    """Whether this file starts as those do that Weka's ``-d`` and its Explorer save."""
    # A learner's line may be too long for a file's name, which only os.path takes calmly.
    if not os.path.isfile(path):  # noqa: PTH113
        return False
    try:
        with _opened(path) as stream:
            return stream.read(4) == _JAVA_STREAM
    except _UNREADABLE:
        return False


def line_of(text: str) -> str:
    """The learner's line in the model file that ``text`` names; any other text as it is."""
    if is_weka_model(text):
        try:
            with _opened(text) as stream:
                content = stream.read()
        except _UNREADABLE as error:
            raise InputError(f"this model is damaged ({error}). Copy it again.", text) from error
        classifier = serialization.from_bytes(content, text)
        return f"{quirks.class_name(classifier)} {options_of(classifier)}".strip()
    file, *options = re.split(r"\s+(?=-\w)", text, maxsplit=1)
    if options and is_weka_model(file):
        raise InputError(f"a saved model brings its own options. Leave out {options[0]!r}.", file)
    if file.endswith((".model", ".model.gz")):
        raise InputError(_why_no_model(file), file)
    return text


def _why_no_model(file: str) -> str:
    if not os.path.isfile(file):  # noqa: PTH113
        return "there is no such model file. Check its name and folder."
    if format_of(file):
        return "wekarank saved this file, not Weka. wekarank info shows its learner's line."
    return "this is not a model that Weka saved, or it is damaged. Save it from Weka again."


def _opened(path: PathLike) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if Path(path).suffix == ".gz" else Path(path).open("rb")
