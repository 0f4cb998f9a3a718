"""Versioned zip archives with a readable manifest and checksums, for everything that users save."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekarank.support.errors import InputError
from wekarank.support.files import PathLike, atomic_binary
from wekarank.support.version import __version__

MANIFEST = "manifest.json"
MANIFEST_CHECKSUM = "manifest.sha256"
MAX_MANIFEST_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 16 * 2**30

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    AttributeError,
    OSError,
)


@dataclass(frozen=True)
class ArchiveFormat:
    """A kind of archive: its name in the manifest, its newest version, and what to call it."""

    name: str
    version: int
    noun: str


def write_archive(
    path: PathLike,
    kind: ArchiveFormat,
    manifest: Mapping[str, Any],
    members: Iterable[tuple[str, bytes]],
    **options: Any,
) -> dict[str, Any]:
    """Write with `atomic_binary` and its ``options``, and give the whole manifest.

    ``members`` may be a generator, so only one need be in memory.
    """
    with atomic_binary(path, **options) as stream, zipfile.ZipFile(stream, "w") as archive:
        checksums = {name: _add(archive, name, content) for name, content in members}
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"this {kind.noun} would unpack to over {MAX_UNPACKED_BYTES >> 30} GiB, and could "
                "not be opened again. Make a smaller one.",
                path,
            )
        head = {"format": kind.name, "format_version": kind.version, "wekarank": __version__}
        whole = {**head, **manifest, "sha256": checksums}
        text = json.dumps(whole, indent=1, ensure_ascii=False)
        checksum = _add(archive, MANIFEST, text.encode(errors="backslashreplace"))
        _add(archive, MANIFEST_CHECKSUM, checksum.encode())
    return whole


class Archive:
    """An open archive whose manifest has been checked."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        text = archive.read(MANIFEST)
        self.manifest: dict[str, Any] = json.loads(text)
        self._manifest_checksum = hashlib.sha256(text).hexdigest()

    def check_manifest(self) -> None:
        if self._archive.read(MANIFEST_CHECKSUM).decode() != self._manifest_checksum:
            raise ValueError("the manifest does not match its checksum")

    def read(self, name: str) -> bytes:
        content = self._archive.read(name)
        if hashlib.sha256(content).hexdigest() != self.manifest["sha256"][name]:
            raise ValueError(f"{name} does not match its checksum")
        return content

    def read_array(self, name: str) -> NDArray[Any]:
        array: NDArray[Any] = np.load(io.BytesIO(self.read(name)), allow_pickle=False)
        return array


@contextmanager
def open_archive(path: PathLike, kind: ArchiveFormat) -> Iterator[Archive]:
    """Open an archive of this kind. Damage found inside the block becomes an `InputError` too."""
    try:
        stream = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot open this {kind.noun} ({error.strerror}).", path) from error
    with stream:
        if stream.read(2) != b"PK":
            raise InputError(f"this is not a wekarank {kind.noun}.", path)
        try:
            with zipfile.ZipFile(stream) as members:
                _check_sizes(members, path, kind)
                archive = Archive(members)
                _check_format(archive.manifest, path, kind)
                archive.check_manifest()
                yield archive
        except _DAMAGE as error:
            if hasattr(error, "exit_code"):
                raise
            raise InputError(
                f"this {kind.noun} is cut short or altered ({error}). "
                "Copy it again, or make it anew.",
                path,
            ) from error


def format_of(path: PathLike) -> str | None:
    """The format's name if ``path`` is one of our archives, "" if a broken zip file, else None."""
    try:
        # Looking into a pipe would use it up.
        if not Path(path).is_file():
            return None
        with Path(path).open("rb") as stream:
            if stream.read(4) != b"PK\x03\x04":
                return None
    except OSError:
        return None
    try:
        with zipfile.ZipFile(path) as members:
            if MANIFEST not in members.namelist():
                return None
            if members.getinfo(MANIFEST).file_size <= MAX_MANIFEST_BYTES:
                return str(json.loads(members.read(MANIFEST))["format"])
    except _DAMAGE:
        pass
    return ""


def array_bytes(array: NDArray[Any]) -> bytes:
    """An array in numpy's own ``.npy`` format."""
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> str:
    # ZipInfo's fixed date makes equal content give equal files.
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return hashlib.sha256(content).hexdigest()


def _check_sizes(members: zipfile.ZipFile, path: PathLike, kind: ArchiveFormat) -> None:
    if MANIFEST not in members.namelist():
        raise InputError(f"this is not a wekarank {kind.noun}: it has no manifest.", path)
    if (
        members.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES
        or sum(entry.file_size for entry in members.infolist()) > MAX_UNPACKED_BYTES
    ):
        raise InputError(
            f"this {kind.noun} unpacks past the limits of {MAX_UNPACKED_BYTES >> 30} GiB in all "
            f"and {MAX_MANIFEST_BYTES >> 20} MiB of manifest.",
            path,
        )


def _check_format(manifest: Mapping[str, Any], path: PathLike, kind: ArchiveFormat) -> None:
    if manifest["format"] != kind.name:
        raise InputError(f"this is a {manifest['format']!r} file, not a {kind.noun}.", path)
    if manifest["format_version"] > kind.version:
        raise InputError(
            f"this {kind.noun} has format version {manifest['format_version']}, newer than the "
            f"{kind.version} that wekarank {__version__} reads. Upgrade wekarank.",
            path,
        )
