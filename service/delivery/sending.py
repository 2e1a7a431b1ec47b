"""Sends a forum's due replies. One commit records each reply's fate and claims the next."""

import logging
from functools import partial

from sqlalchemy import Connection

from service import clock
from service.delivery.outbox import Claim, claim_next, next_due_at, settle
from service.running import ConnectedForum, Service
from service.storage.leases import Holder, any_free
from webhooks.errors import ForumError, TemporaryError
from webhooks.posts import Sent

log = logging.getLogger(__name__)

#: A shorter pause is waited out here; after a longer one the sweeper comes back.
_WAIT_HERE = 0.25 * clock.SECOND


def deliver(service: Service, forum: ConnectedForum) -> None:
    # One lease for each reply that this forum takes at a time, across all workers.
    lanes = [f"deliver:{forum.name}:{lane}" for lane in range(forum.adapter.parallel)]
    while not service.stopping.is_set():
        with service.database.read() as connection:
            due_at = next_due_at(connection, forum)
            if due_at is None or due_at - clock.now() > _WAIT_HERE or not any_free(connection, lanes):
                return
        service.stopping.wait(max(0, due_at - clock.now()) / clock.SECOND)
        with service.leases.holder() as holder:
            _send_while_due(service, forum, holder, lanes)


def _send_while_due(service: Service, forum: ConnectedForum, holder: Holder, lanes: list[str]) -> None:
    def go_on(connection: Connection) -> Claim | None:
        claim = None if service.stopping.is_set() else claim_next(connection, forum, holder.id)
        if claim is None:
            holder.release(connection)
        return claim

    def begin(connection: Connection) -> Claim | None:
        return go_on(connection) if any(holder.take(connection, lane) for lane in lanes) else None

    def finish(claim: Claim, outcome: Sent | ForumError, connection: Connection) -> Claim | None:
        holder.check(connection)
        settle(connection, forum, claim, outcome)
        return go_on(connection)

    claim = service.database.share(begin)
    while claim is not None:
        claim = service.database.share(partial(finish, claim, _send(forum, claim)))


def _send(forum: ConnectedForum, claim: Claim) -> Sent | ForumError:
    about = {"forum": forum.name, "thread_id": claim.reply.thread_id, "post": claim.reply.reply_to}
    try:
        sent = (claim.unsure and forum.adapter.find_reply(claim.reply)) or forum.adapter.send(claim.reply)
    except ForumError as error:
        fate = "reply postponed" if isinstance(error, TemporaryError) else "reply parked"
        log.warning(fate, extra={**about, "cause": str(error)})
        return error
    except Exception as error:
        log.exception("the adapter failed", extra=about)
        return TemporaryError(f"Rollwarden failed while sending ({type(error).__name__}); see its log", unsure=True)
    log.info("reply sent", extra=about)
    return sent
