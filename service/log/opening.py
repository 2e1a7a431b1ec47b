"""Opens a forum's log, starting it or bringing its policy up to date where that is due."""

from pathlib import Path

from sqlalchemy import Connection, insert, text

from ledger.beacon import QUICKNET
from service import clock
from service.log import records
from service.log.forum_log import Draft, ForumLog
from service.log.head import Head, find_head
from service.log.keys import Keys, KeyStore
from service.log.witness import Witness
from service.problems import Problem
from service.storage.database import Database
from service.storage.tables import logs

_CONTACT = text(
    "INSERT INTO contacts (forum, started_at) VALUES (:forum, :now) "
    "ON CONFLICT (forum) DO UPDATE SET poll_after = 0, started_at = excluded.started_at"
)


def open_log(connection: Connection, data: Path, forum: str) -> ForumLog | None:
    """Checks the keys against the log. None for a forum that has neither."""
    store = KeyStore(data, forum)
    head = find_head(connection, forum)
    keys = store.load()
    if keys is None:
        if head is None:
            return None
        raise Problem(
            f"The forum {forum} has a log, but its keys are neither in {store.file} nor in {store.variable}. "
            "Put them back: new keys cannot continue a log."
        )
    log = ForumLog(forum, keys, store, Witness(data, forum))
    if head is not None:
        if head.verifier_key != log.verifier_key:
            raise Problem(f"{store.source} holds the keys of another log than that of the forum {forum}.")
        for policy in head.policies:
            log.vrf_key(policy)
    return log


def prepare_log(database: Database, data: Path, forum: str, beacon: bool) -> ForumLog:
    """Makes a new forum's keys and first entry, and logs a change of VRF key or beacon. Raises `Forked`."""
    with database.write() as connection:
        # This locks the forum's row, so processes that start together make one set of keys. It also makes catch-up due.
        connection.execute(_CONTACT, {"forum": forum, "now": clock.now()})
        log = open_log(connection, data, forum)
        if log is None:
            store = KeyStore(data, forum)
            keys = Keys.generate()
            store.save(keys)
            log = ForumLog(forum, keys, store, Witness(data, forum))
        log.witness.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if log.witness.newest() is None and find_head(connection, forum) is None:
            start_log(connection, log, beacon)
        head = log.checked_head(connection, lock=True)
        change = _policy(log, head, clock.now() // clock.SECOND, beacon)
        current = head.policies[-1]
        if (change.body.record["vrf_key"], change.body.record["beacon"]) != (current.vrf_key, current.beacon):
            log.append(connection, head, [change])
    return log


def start_log(connection: Connection, log: ForumLog, beacon: bool) -> None:
    # Whole seconds, because that is all that some forums tell of a post's time.
    since = clock.now() // clock.SECOND * clock.SECOND
    first = {"verifier_key": log.verifier_key, "since": since, "size": 0, "frontier": b"", "policies": "[]"}
    connection.execute(insert(logs).values(forum=log.forum, **first))
    head = log.head(connection)
    log.append(connection, head, [_policy(log, head, 0, beacon)])


def _policy(log: ForumLog, head: Head, after: int, beacon: bool) -> Draft:
    newest_key = list(log.keys.vrf_keys)[-1]
    chain = QUICKNET.hash if beacon else None
    return Draft(records.policy(log.keys.realm, head.since // clock.SECOND, after, newest_key, chain))
