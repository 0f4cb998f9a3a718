"""How the JVM is to start. Settings live in the environment, so worker processes inherit them."""

import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from wekarank.support.errors import HeapError, InputError, argument

MIN_HEAP_BYTES = 16 * 2**20
MAX_HEAP_BYTES = 2**42

_YES = ("1", "true", "yes")
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


@dataclass(frozen=True)
class JavaSettings:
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
            stock_weka=read("WEKARANK_STOCK_WEKA", "").lower() in _YES,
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
                _entries(jar)
        if self.weka_jar is not None and "weka/core/Instances.class" not in _entries(self.weka_jar):
            raise InputError("this jar does not hold Weka. Point at a weka.jar.", self.weka_jar)


def _entries(jar: str) -> list[str]:
    try:
        with zipfile.ZipFile(jar) as archive:
            return archive.namelist()
    except OSError as error:
        raise InputError(f"cannot open this jar ({error.strerror}).", jar) from error
    except zipfile.BadZipFile as error:
        raise InputError("this is not a jar file, or it is cut short.", jar) from error
