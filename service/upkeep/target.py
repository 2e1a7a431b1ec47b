"""The database that a backup goes into: is anything in it, is anyone using it, and how it is cleared."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, inspect, select, text

from service.problems import Problem
from service.storage.database import APPLICATION, Database
from service.storage.schema import VERSION_TABLE, revision_of
from service.upkeep.revisions import tables_at

_OTHERS = text(
    "SELECT 1 FROM pg_stat_activity "
    "WHERE datname = current_database() AND application_name = :name AND pid <> pg_backend_pid()"
)


def check_unused(database: Database) -> None:
    """Call it before anything else connects. A running process would go on with the keys and heads that it knew."""
    if database.file is None:
        with database.read() as connection:
            used = connection.execute(_OTHERS, {"name": APPLICATION}).first() is not None
    else:
        used = database.file.exists() and _is_open(database.file)
    if used:
        raise Problem("Rollwarden is running on this database. Stop every process of it, then restore.")


def holds_data(connection: Connection) -> bool:
    revision = revision_of(connection)
    tables = [] if revision is None else tables_at(revision, "The database").sorted_tables
    return any(connection.execute(select(1).select_from(table).limit(1)).first() for table in tables)


def drop_tables(connection: Connection) -> None:
    """Only Rollwarden's own."""
    if revision := revision_of(connection):
        present = inspect(connection).get_table_names()
        for table in reversed(tables_at(revision, "The database").sorted_tables):
            if table.name in present:
                table.drop(connection)
        connection.execute(text(f"DROP TABLE {VERSION_TABLE}"))


def put_aside(file: Path, suffix: str) -> Path:
    """An SQLite file goes with its write-ahead log, under names by which SQLite still pairs them."""
    aside = file.with_name(f"{file.name}.{suffix}")
    for companion in ("", "-wal", "-shm"):
        if (part := Path(f"{file}{companion}")).exists():
            part.replace(f"{aside}{companion}")
    return aside


def _is_open(file: Path) -> bool:
    # Even an idle connection to a database with a write-ahead log keeps a shared lock on its file.
    try:
        with closing(sqlite3.connect(file, timeout=0)) as probe:
            probe.execute("PRAGMA locking_mode=EXCLUSIVE")
            probe.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False
