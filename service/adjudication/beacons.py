"""Fetches the beacon rounds for which declared posts wait. With no true answer they go on waiting."""

import logging
from functools import cache

from sqlalchemy import Connection, text, update

from ledger.beacon import Beacon, Chain
from ledger.errors import LedgerError
from service import clock
from service.running import ConnectedForum, Service
from service.storage.tables import contacts, inbox
from webhooks.errors import ForumError, TemporaryError
from webhooks.gateway import Gateway

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
_EARLIEST = text(
    "SELECT round, policy FROM inbox WHERE forum = :forum AND round IS NOT NULL AND signature IS NULL "
    "ORDER BY round LIMIT 1"
)


def fetch_beacons(service: Service, forum: ConnectedForum) -> None:
    """Needs no lease: a round has one valid signature, whoever stores it."""
    while not service.stopping.is_set():
        with service.database.read() as connection:
            due = _due_round(connection, forum)
        if due is None:
            return
        status = update(contacts).where(contacts.c.forum == forum.name)
        try:
            beacon = _ask_relays(forum.config.beacon_relays, *due)
        except TemporaryError as error:
            log.warning("no beacon yet", extra={"forum": forum.name, "round": due[1], "cause": str(error)})
            with service.database.write() as connection:
                connection.execute(status.values(beacon_error=str(error)))
            service.stopping.wait(RETRY_SECONDS)
            return
        with service.database.write() as connection:
            waiting = update(inbox).where(inbox.c.forum == forum.name, inbox.c.round == beacon.round)
            connection.execute(waiting.values(signature=beacon.signature))
            connection.execute(status.values(beacon_error=None))
        service.wake("adjudicate", forum.name)


def _due_round(connection: Connection, forum: ConnectedForum) -> tuple[Chain, int] | None:
    row = connection.execute(_EARLIEST, {"forum": forum.name}).first()
    chain = row and forum.log.head(connection).policy_in(row.policy).chain
    if not row or not chain or chain.time_of(row.round) * clock.SECOND > clock.now():
        return None
    return chain, row.round


def _ask_relays(relays: tuple[str, ...], chain: Chain, round: int) -> Beacon:
    failures = []
    for relay in map(_gateway, relays):
        try:
            answer = relay.request("GET", f"{chain.hash.hex()}/public/{round}")
            if not answer.ok:
                raise answer.failure()
            return chain.verify(round, bytes.fromhex(answer.json()["signature"]))
        except ForumError as error:
            failures.append(str(error))
        except (LedgerError, KeyError, TypeError, ValueError):
            failures.append(f"{relay.host} gave a false answer")
    raise TemporaryError("; ".join(failures))


@cache
def _gateway(relay: str) -> Gateway:
    return Gateway(relay, answer_seconds=4, max_bytes=4096)
