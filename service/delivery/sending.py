"""Sends a forum's due replies. One commit records what became of the last ones and claims the next."""

import logging
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from service import clock
from service.delivery.bare import bare_reply
from service.delivery.outbox import Claim, claim_next, next_due_at, settle
from service.running import ConnectedForum, Service
from service.rush import Patience
from service.storage.leases import RENEW_SECONDS, Holder, any_free
from webhooks.errors import ForumError, PermanentError, TemporaryError
from webhooks.posts import Sent

log = logging.getLogger(__name__)

#: A shorter pause is waited out here; after a longer one the sweeper comes back.
_WAIT_HERE = 0.25 * clock.SECOND
#: The most replies of one thread that share a commit.
_IN_A_ROW = 16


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
    # After a crash, the mark "being sent" makes us look for a reply before sending it again. A forum that cannot be
    # read drops the repeat by its id instead. There the mark need not wait for the disk, and several can share it.
    commit = partial(service.database.share, durable=forum.adapter.readable)
    most = 1 if forum.adapter.readable or forum.adapter.pace else _IN_A_ROW

    def go_on(connection: Connection) -> list[Claim]:
        claims = [] if service.stopping.is_set() else claim_next(connection, forum, holder.id, most)
        if not claims:
            holder.release(connection)
        return claims

    def begin(connection: Connection) -> list[Claim]:
        return go_on(connection) if any(holder.take(connection, lane) for lane in lanes) else []

    def finish(claims: list[Claim], outcomes: list[Sent | ForumError], connection: Connection) -> list[Claim]:
        holder.check(connection)
        settle(connection, forum, claims, outcomes)
        return go_on(connection)

    claims, patience = commit(begin), Patience(service.stopping)
    while claims:
        # A forum that takes one reply at a time is slower than we are, and none of its time is to be wasted.
        if most > 1:
            patience.hold_back_while(forum.rush.is_being_judged)
        claims = commit(partial(finish, claims, _send_in_a_row(service, forum, claims)))


def _send_in_a_row(service: Service, forum: ConnectedForum, claims: list[Claim]) -> list[Sent | ForumError]:
    """Until one fails, or so much time has passed that the lease should be checked again.

    A claim whose reply had to be reworded is replaced in `claims`.
    """
    outcomes = []
    deadline = clock.after(RENEW_SECONDS)
    for place, claim in enumerate(claims):
        outcome = _send(forum, claim)
        if isinstance(outcome, PermanentError) and outcome.may_be_the_words:
            bare = _without_words(service, forum, claim)
            # If that is refused too, it was not the words, and the admin may yet send the whole reply.
            if not isinstance(second := _send(forum, bare), PermanentError):
                claims[place], outcome = bare, second
        outcomes.append(outcome)
        if not isinstance(outcomes[-1], Sent) or clock.now() > deadline:
            break
    return outcomes


def _without_words(service: Service, forum: ConnectedForum, claim: Claim) -> Claim:
    with service.database.read() as connection:
        text = bare_reply(connection, service.links, forum, claim.row)
    return replace(claim, reply=replace(claim.reply, text=text), unsure=False, reworded=True)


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
