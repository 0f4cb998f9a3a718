"""Trained Weka models as bytes, read back through a filter on the classes that they may name."""

import functools
import zipfile
from pathlib import Path
from typing import Any

from wekarank.bridge import launch
from wekarank.bridge.calls import cause_of, java_call
from wekarank.bridge.jvm import java_class
from wekarank.bridge.settings import JavaSettings
from wekarank.support.errors import InputError, LearnerError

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
)


def to_bytes(classifier: Any) -> bytes:
    def reword(error: Any) -> LearnerError:
        return LearnerError(f"Weka cannot save this model: {cause_of(error)}.")

    with java_call(reword):
        buffer = java_class("java.io.ByteArrayOutputStream")()
        java_class("weka.core.SerializationHelper").write(buffer, classifier)
        return bytes(memoryview(buffer.toByteArray()))


def from_bytes(content: bytes, source: str | None = None) -> Any:
    def reword(error: Any) -> InputError:
        cause = cause_of(error)
        if "REJECTED" in cause:
            advice = "It names a Java class that no Weka model needs; do not trust this file."
        else:
            advice = "If its learner needs --packages or --jar, add that; otherwise train it anew."
        return InputError(f"a stored model cannot be read ({cause}). {advice}", source)

    with java_call(reword):
        raw = java_class("java.io.ByteArrayInputStream")(content)
        stream = java_class("weka.core.SerializationHelper").getObjectInputStream(raw)
        stream.setObjectInputFilter(_class_filter())
        classifier = stream.readObject()
    if not isinstance(classifier, java_class("weka.classifiers.Classifier")):
        raise InputError("a stored model is not a Weka classifier. Train it anew.", source)
    return classifier


@functools.cache
def _class_filter() -> Any:
    patterns = [*(f"!{name}" for name in _REFUSED), *_ALLOWED, *_user_packages(), "!*"]
    return java_class("java.io.ObjectInputFilter$Config").createFilter(";".join(patterns))


def _user_packages() -> list[str]:
    """The Java packages in jars that the user chose to load, whose classes their models hold."""
    settings = JavaSettings.from_environment()
    places = [Path(jar) for jar in settings.jars]
    if settings.packages or launch.pww3_jvm().with_package_support:
        places += launch.weka_home().glob("packages/**/*.jar")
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
