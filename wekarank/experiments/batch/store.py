"""The SQLite file in a batch's folder.

``results`` keeps every outcome ever computed there, under its job's key. The other tables describe
the latest batch alone and point into it, so results for an older state of a file are never shown.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wekarank.experiments.batch.outcome import DataFacts, Outcome
from wekarank.experiments.batch.plan import Plan
from wekarank.experiments.batch.results import BatchResults, Record
from wekarank.experiments.batch.sources import LOCK_FILE, STORE_FILE
from wekarank.support.errors import InputError, RunError, note

VERSION = 1
#: "WkRk", which tells this file from other SQLite databases.
APPLICATION_ID = 0x576B526B

_BUSY_SECONDS = 60
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE results (key TEXT PRIMARY KEY, outcome TEXT NOT NULL);
CREATE TABLE batch (plan TEXT NOT NULL, versions TEXT NOT NULL);
CREATE TABLE datasets (position INTEGER PRIMARY KEY, facts TEXT NOT NULL);
CREATE TABLE units (position INTEGER PRIMARY KEY, key TEXT, reused INTEGER NOT NULL, cause TEXT);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_START_AGAIN = "Move it away to start again, or choose another folder."


class Store:
    """Any thread may call it. Each outcome is on disk when `add_outcome` returns."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._connection = connection
        self._folder = folder
        self._lock = threading.Lock()

    def begin(self, plan: Plan, versions: dict[str, str]) -> None:
        """Make this the folder's latest batch."""
        with self._lock, self._connection as connection:
            for table in ("batch", "datasets", "units"):
                connection.execute(f"DELETE FROM {table}")
            row = json.dumps(plan.to_json()), json.dumps(versions)
            connection.execute("INSERT INTO batch VALUES (?, ?)", row)

    def latest_plan(self) -> Plan | None:
        with self._lock:
            found = self._connection.execute("SELECT plan FROM batch").fetchone()
        # A plan that cannot be read is about to be replaced, and the results do not depend on it.
        with suppress(ValueError, LookupError, TypeError):
            return Plan.from_json(json.loads(found[0]))
        return None

    def add_facts(self, dataset: int, facts: DataFacts) -> None:
        with self._lock:
            row = dataset, json.dumps(asdict(facts))
            self._connection.execute("INSERT OR REPLACE INTO datasets VALUES (?, ?)", row)

    def reuse(self, unit: int, key: str) -> bool:
        """Point the unit at a stored outcome, if there is one.

        A commit for each would be slow. They are saved when a unit has none, before its long work.
        """
        with self._lock:
            found = self._connection.execute("SELECT 1 FROM results WHERE key = ?", [key])
            if is_stored := found.fetchone() is not None:
                self._end_unit(unit, key=key, reused=True)
            else:
                self._connection.commit()
            return is_stored

    def add_outcome(self, unit: int, key: str, outcome: Outcome) -> None:
        row = key, json.dumps(outcome.to_json(), separators=(",", ":"))
        with self._lock, self._connection as connection:
            connection.execute("INSERT OR IGNORE INTO results VALUES (?, ?)", row)
            self._end_unit(unit, key=key)

    def add_failure(self, unit: int, cause: str) -> None:
        with self._lock, self._connection:
            # As JSON, because a file's name in it may not be valid Unicode.
            self._end_unit(unit, cause=json.dumps(cause))

    def close(self) -> None:
        with self._lock, closing(self._connection) as connection:
            connection.commit()

    def results(self) -> BatchResults:
        with self._lock, self._connection as connection:
            if not connection.in_transaction:
                # One snapshot, as a batch may be running.
                connection.execute("BEGIN")
            batch = connection.execute("SELECT plan, versions FROM batch").fetchone()
            if batch is None:
                raise _no_batch(self._folder)
            try:
                return self._read(*map(json.loads, batch))
            except (ValueError, LookupError, TypeError) as error:
                raise _damaged(self._folder, error) from error

    def _read(self, description: dict[str, Any], versions: dict[str, str]) -> BatchResults:
        plan, query = Plan.from_json(description), self._connection.execute
        data = {at: DataFacts(**json.loads(facts)) for at, facts in query("SELECT * FROM datasets")}
        records = [Record(unit) for unit in plan.units]
        for at, outcome, cause, reused in query(
            "SELECT position, outcome, cause, reused FROM units LEFT JOIN results USING (key)"
        ):
            figures = outcome and Outcome.from_json(json.loads(outcome))
            records[at] = Record(plan.units[at], figures, cause and json.loads(cause), bool(reused))
        return BatchResults(self._folder, plan, versions, data, records)

    def _end_unit(
        self, unit: int, *, key: str | None = None, reused: bool = False, cause: str | None = None
    ) -> None:
        row = unit, key, reused, cause
        self._connection.execute("INSERT OR REPLACE INTO units VALUES (?, ?, ?, ?)", row)


@contextmanager
def open_for_writing(folder: Path) -> Iterator[Store]:
    """The folder's store, created if need be, once no other batch is using it."""
    with _reworded(folder), _sole_use(folder), closing(_connect(folder / STORE_FILE)) as connection:
        if _is_new(connection, folder):
            connection.executescript(_SCHEMA)
        with closing(Store(connection, folder)) as store:
            yield store


@contextmanager
def open_copy(folder: Path) -> Iterator[Store]:
    """A copy that vanishes on closing, to try a batch without changing the folder."""
    with _reworded(folder), closing(_connect("")) as copy:
        if (folder / STORE_FILE).exists():
            with closing(_connect(folder / STORE_FILE)) as original:
                original.backup(copy)
        if _is_new(copy, folder):
            copy.executescript(_SCHEMA)
        yield Store(copy, folder)


def load_results(folder: Path) -> BatchResults:
    with _reworded(folder):
        if not (folder / STORE_FILE).is_file():
            raise _no_batch(folder)
        with closing(_connect(folder / STORE_FILE)) as connection:
            if _is_new(connection, folder):
                raise _no_batch(folder)
            return Store(connection, folder).results()


def _connect(path: Path | str, wait: float = _BUSY_SECONDS) -> sqlite3.Connection:
    # The default journal, unlike a write-ahead log, works on network disks and leaves one file.
    name = path.absolute() if isinstance(path, Path) else path
    return sqlite3.connect(name, timeout=wait, check_same_thread=False)


def _is_new(connection: sqlite3.Connection, folder: Path) -> bool:
    """Whether the database is empty. Otherwise it must be a store that this version reads."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return True
    if application != APPLICATION_ID:
        raise InputError(f"this is another program's database. {_START_AGAIN}", folder / STORE_FILE)
    if version != VERSION:
        raise InputError(
            f"this store has format {version}, and this wekarank reads format {VERSION}. "
            "Upgrade wekarank, or choose another folder.",
            folder / STORE_FILE,
        )
    return False


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    """SQLite's lock on an empty file: it works on every system, and ends with its process."""
    with closing(_connect(folder / LOCK_FILE, wait=0)) as lock:
        if not _acquired(lock):
            note(f"{folder}: another batch is running in this folder, so this one waits for it.")
            while not _acquired(lock):
                time.sleep(0.2)
        yield


def _acquired(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


@contextmanager
def _reworded(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
            raise _damaged(folder, error) from error
        raise RunError(
            f"{folder / STORE_FILE}: cannot use the store ({error}). Check the disk's space and "
            "the folder's permissions, and run again: finished work is kept."
        ) from error
    except sqlite3.DatabaseError as error:
        raise _damaged(folder, error) from error


def _damaged(folder: Path, error: Exception) -> InputError:
    return InputError(f"this store is damaged ({error}). {_START_AGAIN}", folder / STORE_FILE)


def _no_batch(folder: Path) -> InputError:
    return InputError("there is no batch here. Name a folder given to wekarank batch -o.", folder)
