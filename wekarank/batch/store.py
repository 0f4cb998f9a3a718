"""The SQLite file in a batch's folder: one table of named JSON entries, each with a checksum.

``result/KEY`` keeps one method's figures for good. The entries under ``batch/`` describe the latest
batch alone and point to results, so those for an older state of a file are never shown.
"""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wekarank.batch import old_stores
from wekarank.batch.data_sets import LOCK_FILE, STORE_FILE, DataFacts
from wekarank.batch.figures import REVISION, FigureRows, StoredFigures, absent_metrics
from wekarank.batch.job import Job
from wekarank.batch.plan import BatchPlan
from wekarank.batch.results import BatchResults, UnitRecord
from wekarank.cascade.methods import METHODS
from wekarank.cascade.splits import SPLITS
from wekarank.support.errors import InputError, RunError, either, note, some_of, warn

VERSION = 2
#: "WkRk", which tells this file from other SQLite databases.
APPLICATION_ID = 0x576B526B

_BUSY_SECONDS = 60
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE entries (name TEXT PRIMARY KEY, content TEXT NOT NULL, checksum TEXT NOT NULL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
#: As bytes, whatever damage has made of their types.
_SELECT = "SELECT CAST(name AS BLOB), CAST(content AS BLOB), CAST(checksum AS BLOB) FROM entries"
_INSERT = (
    "INSERT OR REPLACE INTO entries VALUES (CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT))"
)
_START_AGAIN = "Move it away to start again, or choose another folder."
_DAMAGE = "its stored result is damaged. Run the batch again, which computes only what is lost."


class _DamagedEntry(Exception):
    """An entry is not as it was written."""


class Store:
    """Any thread may call it. What was computed is on disk when `end_unit` returns."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.file = folder / STORE_FILE
        self._connection = connection
        self._lock = threading.RLock()

    def begin(self, plan: BatchPlan, versions: dict[str, str]) -> None:
        """Make this the folder's latest batch."""
        with self._lock, self._connection as connection:
            connection.execute("DELETE FROM entries WHERE name GLOB 'batch/*'")
            self._put(
                "batch/plan", {"plan": asdict(plan), "versions": versions, "revision": REVISION}
            )

    def latest_plan(self) -> BatchPlan | None:
        # A plan that cannot be read is about to be replaced, and the results do not depend on it.
        with suppress(_DamagedEntry):
            if (batch := self._get("batch/plan")) is not None:
                return old_stores.plan_of(batch)
        return None

    def add_facts(self, dataset: int, facts: DataFacts) -> None:
        self._put(f"batch/data/{dataset}", vars(facts))

    def find(self, job: Job, name: str, *, all_metrics: bool) -> dict[str, str]:
        """The key of each of the job's methods that is stored. Warnings call the job ``name``."""

        def usable(key: str) -> Any:
            try:
                stored = self._get(f"result/{key}")
            except _DamagedEntry:
                warn(f"{self.file}: the result of {name} is damaged, so it is to do again.")
                return None
            return None if stored and all_metrics and absent_metrics(stored) else stored

        found = {}
        for method, key in job.keys().items():
            if usable(key):
                found[method] = key
            elif older := old_stores.find(job, method, usable):
                self._put(f"result/{key}", older)
                found[method] = key
        return found

    def reuse(self, unit: int, keys: Mapping[str, str], *, is_all: bool) -> None:
        """Point the unit at stored results, by method.

        A commit for each would be slow. They are saved when a unit has long work ahead.
        """
        with self._lock:
            if keys:
                self._put(f"batch/unit/{unit}", {"keys": keys, "reused": True, "cause": None})
            if not is_all:
                self._connection.commit()

    def end_unit(
        self, unit: int, keys: Mapping[str, str], end: Mapping[str, StoredFigures] | str
    ) -> None:
        """``end`` is what was computed, or why nothing was. ``keys`` include the reused ones."""
        cause, computed = (end, {}) if isinstance(end, str) else (None, end)
        with self._lock, self._connection:
            for method, stored in computed.items():
                self._put(f"result/{keys[method]}", stored)
            self._put(f"batch/unit/{unit}", {"keys": keys, "reused": False, "cause": cause})

    def close(self) -> None:
        with self._lock, closing(self._connection) as connection:
            connection.commit()

    def results(self) -> BatchResults:
        with self._lock, self._connection as connection:
            if not connection.in_transaction:
                # One snapshot, as a batch may be running.
                connection.execute("BEGIN")
            plan, versions = self._latest_batch()
            data = {}
            for at in range(len(plan.datasets)):
                with suppress(_DamagedEntry):
                    if (facts := self._get(f"batch/data/{at}")) is not None:
                        data[at] = DataFacts(**facts)
            rows = FigureRows()
            records = [self._read_unit(plan, at, data, rows) for at in range(len(plan.units))]
        if damaged := [plan.name_of(each.unit) for each in records if each.cause == _DAMAGE]:
            warn(
                f"{self.file}: left out the damaged results of {some_of(damaged, 3)}. Run the "
                "batch again, which computes only what is lost."
            )
        return BatchResults(self.file.parent, plan, versions, data, records, rows)

    def _latest_batch(self) -> tuple[BatchPlan, dict[str, str]]:
        try:
            batch = self._get("batch/plan")
        except _DamagedEntry:
            raise InputError(
                "the description of the latest batch is damaged. Run that batch again: its results "
                "are kept.",
                self.file,
            ) from None
        if batch is None:
            raise _no_batch(self.file.parent)
        plan = old_stores.plan_of(batch)
        methods = {entry.method for entry in plan.entries}
        if unknown := sorted(methods - METHODS.keys() | {plan.split} - SPLITS.keys()):
            message = f"this batch uses {some_of(unknown)}, which this wekarank lacks. Upgrade it."
            raise InputError(message, self.file)
        return plan, batch["versions"]

    def _read_unit(
        self, plan: BatchPlan, position: int, data: Mapping[int, DataFacts], rows: FigureRows
    ) -> UnitRecord:
        """Its figures go into ``rows``, unless any part is damaged."""
        unit = plan.units[position]
        try:
            if (end := self._get(f"batch/unit/{position}")) is None:
                return UnitRecord(unit)
            keys = end["keys"]
            found = {
                name: self._get(f"result/{keys[name]}") for name in unit.methods if name in keys
            }
        except _DamagedEntry:
            return UnitRecord(unit, cause=_DAMAGE)
        methods = tuple(name for name, stored in found.items() if stored is not None)
        if len(methods) < len(keys) or (methods and unit.dataset not in data):
            return UnitRecord(unit, cause=_DAMAGE)
        for method in methods:
            counts = data[unit.dataset].class_counts
            stored = old_stores.renewed(found[method], plan, unit, method, counts)
            rows.add(position, unit, method, stored)
        return UnitRecord(unit, methods, end["cause"], end["reused"])

    def _put(self, name: str, content: Any) -> None:
        with self._lock:
            self._connection.execute(_INSERT, _row(name, content))

    def _get(self, name: str) -> Any:
        with self._lock:
            row = self._connection.execute(f"{_SELECT} WHERE name = ?", [name]).fetchone()
        if row is not None and row[2] != _checksum(name.encode(), row[1] or b""):
            raise _DamagedEntry
        return row and json.loads(row[1])


@contextmanager
def open_for_writing(folder: Path) -> Iterator[Store]:
    """The folder's store, created, migrated or mended, once no other batch is using it."""
    with _reworded(folder), _sole_use(folder), closing(_connect(folder / STORE_FILE)) as connection:
        if _version(connection, folder) is None:
            connection.executescript(_SCHEMA)
        with _sound(connection, folder) as sound:
            if sound is not connection:
                # In one transaction, so that a kill leaves the old store or the new.
                sound.backup(connection)
        # Otherwise a damaged link could lead to deleted entries, whose checksums hold.
        connection.execute("PRAGMA secure_delete = ON")
        with closing(Store(connection, folder)) as store:
            yield store


@contextmanager
def open_copy(folder: Path) -> Iterator[Store]:
    """A copy that vanishes on closing, to try a batch without changing the folder."""
    with _reworded(folder), closing(_connect("")) as copy:
        if (folder / STORE_FILE).exists():
            with closing(_connect(folder / STORE_FILE)) as original:
                original.backup(copy)
        if _version(copy, folder) is None:
            copy.executescript(_SCHEMA)
        with _sound(copy, folder) as sound:
            yield Store(sound, folder)


def load_results(folder: Path) -> BatchResults:
    """Writes nothing, whatever state the store is in."""
    with _reworded(folder):
        if not (folder / STORE_FILE).is_file():
            raise _no_batch(folder)
        with closing(_connect(folder / STORE_FILE)) as connection:
            if _version(connection, folder) is None:
                raise _no_batch(folder)
            with _sound(connection, folder) as sound:
                return Store(sound, folder).results()


def _row(name: str, content: Any) -> tuple[bytes, bytes, bytes]:
    """Content that is None stands for damage, and gets no checksum."""
    parts = name.encode(), json.dumps(content, separators=(",", ":")).encode()
    return *parts, b"" if content is None else _checksum(*parts)


def _checksum(name: bytes, content: bytes) -> bytes:
    return hashlib.sha256(name + b"\n" + content).hexdigest().encode()


def _connect(path: Path | str) -> sqlite3.Connection:
    # The default journal, unlike a write-ahead log, works on network disks and leaves one file.
    name = path.absolute() if isinstance(path, Path) else path
    connection = sqlite3.connect(name, timeout=_BUSY_SECONDS, check_same_thread=False)
    connection.text_factory = bytes
    return connection


def _version(connection: sqlite3.Connection, folder: Path) -> int | None:
    """None for an empty database. Otherwise it must be a store that this version reads."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables and not application:
        return None
    if application != APPLICATION_ID:
        raise InputError(f"this is another program's database. {_START_AGAIN}", folder / STORE_FILE)
    if not 0 < version <= VERSION:
        raise InputError(
            f"this store has format {version}, and this wekarank reads formats 1 to {VERSION}. "
            "Upgrade wekarank, or choose another folder.",
            folder / STORE_FILE,
        )
    return int(version)


@contextmanager
def _sound(connection: sqlite3.Connection, folder: Path) -> Iterator[sqlite3.Connection]:
    """The same database if it is whole and of this format, or else a temporary one that is."""
    rows: Iterator[Any]
    if _version(connection, folder) != VERSION:
        rows = (_row(*entry) for entry in old_stores.entries(connection))
    elif _is_whole(connection):
        yield connection
        return
    else:
        rows = _readable_rows(connection, folder)
    with closing(_connect("")) as fresh:
        fresh.executescript(_SCHEMA)
        connection.execute("BEGIN")
        with fresh:
            fresh.executemany(_INSERT, rows)
        connection.rollback()
        yield fresh


def _is_whole(connection: sqlite3.Connection) -> bool:
    """Checksums cannot tell of an entry that SQLite no longer finds."""
    try:
        return connection.execute("PRAGMA integrity_check(1)").fetchall() == [(b"ok",)]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
            raise
        return False


def _readable_rows(connection: sqlite3.Connection, folder: Path) -> Iterator[Any]:
    """From both ends, so that a broken page costs only its own rows."""
    found = False
    for direction in ("ASC", "DESC"):
        with suppress(sqlite3.DatabaseError):
            for name, content, checksum in connection.execute(
                f"{_SELECT} ORDER BY rowid {direction}"
            ):
                if name and content:
                    found = True
                    yield name, content, checksum or b""
    if not found:
        raise _damaged(folder, "none of it can be read")
    warn(
        f"{folder / STORE_FILE}: this store is damaged. What can be read is kept, and a batch "
        "computes the rest again."
    )


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    """The lock ends with its process, so a lock file that is left over stops nobody."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK_FILE)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            note(f"{folder}: another batch is running in this folder, so this one waits for it.")
            lock.acquire(poll_interval=0.2)
    except OSError as error:
        raise _unusable(folder, error.strerror) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _reworded(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
            raise _damaged(folder, error) from error
        raise _unusable(folder, error) from error
    # The second is SQLite's own message about a damaged name.
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise _damaged(folder, error) from error


def _unusable(folder: Path, cause: object) -> RunError:
    return RunError(
        f"{folder / STORE_FILE}: cannot use the store ({cause}). Check the disk's space and the "
        "folder's permissions, and run again: finished work is kept."
    )


def _damaged(folder: Path, cause: object) -> InputError:
    return InputError(f"this store is damaged ({cause}). {_START_AGAIN}", folder / STORE_FILE)


def _no_batch(folder: Path) -> InputError:
    source = either("that run_batch wrote to", "given to wekarank batch -o")
    return InputError(f"there is no batch here. Name a folder {source}.", folder)
