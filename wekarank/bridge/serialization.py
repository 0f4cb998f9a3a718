"""Trained models as bytes and as Weka's own files, read through a filter on their classes."""

import functools
import gzip
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from wekarank.bridge.calls import cause_of, java_call
from wekarank.bridge.dependencies import package_folders
from wekarank.bridge.fast_parts import is_proven, part_class, why_off
from wekarank.bridge.jvm import class_name, java_class
from wekarank.bridge.launch import JavaSettings
from wekarank.bridge.learner_lines import class_named, options_of
from wekarank.support.archive import format_of
from wekarank.support.errors import InputError, LearnerError, either, note
from wekarank.support.files import PathLike

_JAVA_STREAM = b"\xac\xed\x00\x05"
_UNREADABLE = (OSError, EOFError, zlib.error)
_REFUSED = ("weka.gui.**", "weka.knowledgeflow.**", "weka.core.scripting.**")
#: Weka's own classes, and the plain data that its models hold.
_ALLOWED = (
    "weka.**",
    "no.uib.cipr.matrix.**",
    "org.tartarus.snowball.**",
    "java.lang.*",
    "java.math.*",
    "java.text.*",
    "java.util.*",
    "java.util.concurrent.ConcurrentHashMap*",
    "java.util.concurrent.atomic.*",
    "java.util.concurrent.locks.*",
    "java.util.regex.Pattern",
    "java.io.File",
    "sun.util.calendar.ZoneInfo",
    # The Experimenter's list of data sets.
    "javax.swing.AbstractListModel",
    "javax.swing.DefaultListModel",
    "javax.swing.event.EventListenerList",
)
_DISTRUST = "It names a Java class that no Weka {} needs; do not trust this file."
#: A stream introduces each class with an "r", two bytes of length, and its name.
_CLASS_NAME = re.compile(rb"r(?=([\x00-\x02].)([\w.$\[;\x80-\xef]{3,767}))", re.DOTALL)


def saving_error(error: Any) -> LearnerError:
    return LearnerError(f"Weka cannot save this model: {cause_of(error)}.")


def to_bytes(classifier: Any) -> bytes:
    with java_call(saving_error):
        return stored_bytes(part_class("Packed").stored(classifier))


def stored_bytes(stored: Any) -> bytes:
    with java_call(saving_error):
        buffer = java_class("java.io.ByteArrayOutputStream")()
        java_class("weka.core.SerializationHelper").write(buffer, stored)
        return bytes(memoryview(buffer.toByteArray()))


def from_bytes(content: bytes, source: str | None = None) -> Any:
    classifier = stored_object(content, source, "model", "Train it anew.")
    if isinstance(classifier, java_class("java.lang.Object")[:]):
        classifier = _opened_forests(classifier, source)
    if not isinstance(classifier, java_class("weka.classifiers.Classifier")):
        raise InputError("a stored model is not a Weka classifier. Train it anew.", source)
    return classifier


def _opened_forests(stored: Any, source: str | None) -> Any:
    packed = part_class("Packed")
    with java_call(lambda _: InputError("a stored forest is damaged. Train it anew.", source)):
        model = packed.opened(stored)
    with java_call():
        # Another release's trees may have other fields, and a packed forest needs none of them.
        return packed.stock(model) if why_off() and is_proven() else model


def stored_object(content: bytes, source: str | None, noun: str, way_out: str) -> Any:
    """Errors call it ``noun``, and end in ``way_out`` where it is damaged."""

    def reword(error: Any) -> InputError:
        cause = cause_of(error)
        advice = f"It is damaged, or from another version of Weka. {way_out}"
        if "REJECTED" in cause:
            advice = _DISTRUST.format(noun)
        elif isinstance(error, java_class("java.lang.StackOverflowError")):
            advice = "It is nested too deeply for Java. Train a shallower tree, as with J48 -M 10."
        elif isinstance(error, java_class("java.lang.ClassNotFoundException")):
            more = either("configure_java's packages or jars", "--packages or --jar")
            advice = f"If its learner needs {more}, add that."
        return InputError(f"a stored {noun} cannot be read ({cause}). {advice}", source)

    # Weka's stream runs a class's static initialiser before the filter is asked about it.
    refuse_foreign_classes(_classes_named(content), source, noun)
    with java_call(reword):
        raw = java_class("java.io.ByteArrayInputStream")(content)
        stream = java_class("weka.core.SerializationHelper").getObjectInputStream(raw)
        stream.setObjectInputFilter(_class_filter())
        return stream.readObject()


def refuse_foreign_classes(names: Iterable[str], source: str | None, noun: str) -> None:
    for name in names:
        if not _is_allowed(name) and class_named(name) is not None:
            advice = _DISTRUST.format(noun)
            raise InputError(f"a stored {noun} cannot be read ({name}). {advice}", source)


def _classes_named(content: bytes) -> Iterator[str]:
    """Every class in a stream, and perhaps some other bytes that look like a name."""
    for size, rest in set(_CLASS_NAME.findall(content)):
        name = rest[: int.from_bytes(size)]
        if name.isascii():
            text = name.decode()
        else:
            # Java reads several spellings of one letter, which Python would refuse.
            raw, text = java_class("java.io.ByteArrayInputStream")(size + name), ""
            with suppress(sys.modules["jpype"].JException):
                text = str(java_class("java.io.DataInputStream")(raw).readUTF())
        yield re.sub(r"\[L|[\[;]", "", text)


@functools.cache
def _patterns() -> list[str]:
    """In the notation of Java's filter. The first that matches decides."""
    return [*(f"!{name}" for name in _REFUSED), *_ALLOWED, *_user_packages(), "!*"]


@functools.lru_cache(maxsize=1024)
def _is_allowed(name: str) -> bool:
    def matches(pattern: str) -> bool:
        if pattern.endswith(".*"):
            return name.rpartition(".")[0] == pattern[:-2]
        return name.startswith(pattern.rstrip("*")) if "*" in pattern else name == pattern

    return not next(each for each in _patterns() if matches(each.lstrip("!"))).startswith("!")


@functools.cache
def _class_filter() -> Any:
    return java_class("java.io.ObjectInputFilter$Config").createFilter(";".join(_patterns()))


def _user_packages() -> list[str]:
    """The Java packages in jars that the user chose to load, whose classes their models hold."""
    places = [Path(jar) for jar in JavaSettings.from_environment().jars]
    places += (jar for folder in package_folders() for jar in folder.rglob("*.jar"))
    files: list[str] = []
    for place in places:
        if place.is_dir():
            files += (file.relative_to(place).as_posix() for file in place.rglob("*.class"))
        elif zipfile.is_zipfile(place):
            with zipfile.ZipFile(place) as jar:
                files += (name for name in jar.namelist() if name.endswith(".class"))
    folders = (name.rpartition("/") for name in files)
    patterns = (f"{folder}/*" if folder else name[:-6] for folder, _, name in folders)
    return sorted({pattern.replace("/", ".") for pattern in patterns})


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
        classifier = from_bytes(content, text)
        line = f"{class_name(classifier)} {options_of(classifier)}".strip()
        # Weka overwrites some, such as RandomTree's -K 0, and keeps no trace of what was given.
        note(f"{text}: its learner, with the options as training left them, is {line}")
        return line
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
