"""Copies an installation as it is at one moment, while it serves. It changes nothing, and migrates nothing."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from sqlalchemy import Connection, LargeBinary, Table, select

from service import clock
from service.config.model import Config
from service.log.keys import Keys, KeyStore
from service.log.witness import Sighting, Witness
from service.problems import Problem
from service.storage.database import Database
from service.storage.schema import revision_of
from service.upkeep.archive import Archive, ForumFiles, Header, Rows, Section, write_archive
from service.upkeep.revisions import tables_at

#: A row can hold a whole post, so lines stay short.
_ROWS_IN_A_LINE = 100
_CHECKPOINTS_IN_A_LINE = 1000


@dataclass(frozen=True, slots=True)
class Saved:
    forum: str
    entries: int
    has_keys: bool


def back_up(config: Config, file: IO[bytes]) -> list[Saved]:
    with closing(Database(config.database_url)) as database:
        if database.file and not database.file.exists():
            raise Problem(f"There is no database at {database.file} to back up. Check --data and DATABASE_URL.")
        # Read first: a checkpoint that was signed after the snapshot would make the copy look like a fork of itself.
        checkpoints = _checkpoints(config.data)
        with database.snapshot() as connection:
            revision = revision_of(connection)
            if revision is None:
                raise Problem("The database has no tables of Rollwarden's to back up. Check --data and DATABASE_URL.")
            tables = tables_at(revision, "The database")
            heads = connection.execute(select(tables.tables["logs"]).order_by("forum")).all()
            # Read last: a rotated key is saved before the log names it.
            keys = {head.forum: _keys(config, head.forum, head.verifier_key) for head in heads}
            sections = chain[Section](
                *(_forum_files(forum, keys[forum], checkpoints.get(forum, [])) for forum in keys),
                *(_rows(connection, table) for table in tables.sorted_tables),
            )
            write_archive(file, Header(revision, clock.now() // clock.SECOND), sections)
    return [Saved(head.forum, head.size, keys[head.forum] is not None) for head in heads]


def check_replaceable(path: Path) -> None:
    """A slip of the hand must not put a backup in place of the database or the configuration."""
    try:
        if not path.exists() or (path.is_file() and path.stat().st_size == 0):
            return
        if not path.is_file():
            raise Problem(f"{path}: not a file. For standard output, write -.")
        with path.open("rb") as file:
            try:
                Archive(file, str(path))
            except Problem as problem:
                raise Problem(f"{path}: is there already, and is no earlier backup. Choose another name.") from problem
    except OSError as error:
        raise Problem(f"{path}: cannot be written: {error.strerror}") from error


def _checkpoints(data: Path) -> dict[str, list[Sighting]]:
    try:
        return {witness.forum: witness.sightings() for witness in Witness.all_in(data)}
    except OSError as error:
        raise Problem(f"{error.filename}: cannot be read: {error.strerror}") from error


def _keys(config: Config, forum: str, verifier_key: str) -> Keys | None:
    store = KeyStore(config.data, forum)
    keys = store.load()
    if keys is not None and keys.signer.verifier_key == verifier_key:
        return keys
    if forum in config.forums:
        raise Problem(
            f"The keys of the forum {forum} are neither in {store.file} nor in {store.variable}, "
            "and a backup without them could not continue its log. Check --data."
        )
    # A forum that was given up long ago must not stand in the way of every later backup.
    return None


def _forum_files(forum: str, keys: Keys | None, checkpoints: list[Sighting]) -> Iterator[ForumFiles]:
    for start in range(0, max(1, len(checkpoints)), _CHECKPOINTS_IN_A_LINE):
        yield ForumFiles(forum, keys, checkpoints[start : start + _CHECKPOINTS_IN_A_LINE])


def _rows(connection: Connection, table: Table) -> Iterator[Rows]:
    columns = [column.name for column in table.columns]
    binary = [column.name for column in table.columns if isinstance(column.type, LargeBinary)]
    streamed = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_IN_A_LINE)
    for rows in connection.execute(streamed).partitions():
        yield Rows(table.name, columns, binary, [tuple(row) for row in rows])
