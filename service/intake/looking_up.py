"""Asks the forum for what an event left out, oldest event first, and then admits it."""

import logging
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, select, update

from service import clock
from service.delivery.markers import post_marker
from service.delivery.pauses import back_off
from service.intake.admission import Arrival, admit, has_text
from service.intake.receiving import load_event
from service.log.forking import MARK_ANSWERED
from service.running import ConnectedForum, Service
from service.storage.leases import any_free
from service.storage.tables import contacts, lookups, posts
from webhooks.errors import ForumError, PermanentError, TemporaryError
from webhooks.posts import PostEvent, Reply

log = logging.getLogger(__name__)

_NEXT = (
    select(lookups)
    .join(contacts, contacts.c.forum == lookups.c.forum)
    .where(lookups.c.forum == bindparam("forum"), contacts.c.look_up_after <= bindparam("now"))
    .order_by(lookups.c.id)
    .limit(1)
)


def look_up(service: Service, forum: ConnectedForum) -> None:
    lease = f"look-up:{forum.name}"
    while not service.stopping.is_set():
        with service.database.read() as connection:
            if _next(connection, forum) is None or not any_free(connection, [lease]):
                return
        with service.leases.holder() as holder:
            with service.database.write() as connection:
                if not holder.take(connection, lease):
                    return
                if (row := _next(connection, forum)) is None:
                    holder.release(connection)
                    return
                event = load_event(row.event)
                maybe_answered = _is_from_lost_history(connection, forum, event)
            try:
                completed = _complete(forum, event)
                answered = maybe_answered and completed is not None and _is_answered(forum, completed)
            except ForumError as error:
                with service.database.write() as connection:
                    holder.release(connection)
                    _postpone(connection, forum, row, error)
                return
            arrival = Arrival.of(forum, completed) if completed else None
            with service.database.write() as connection:
                holder.release(connection)
                connection.execute(delete(lookups).where(lookups.c.id == row.id))
                connection.execute(update(contacts).where(contacts.c.forum == forum.name).values(look_up_error=None))
                if answered:
                    connection.execute(MARK_ANSWERED, {"forum": forum.name, "post_id": event.post_id})
                due = arrival is not None and admit(service, connection, forum, arrival)
        if due:
            service.wake("adjudicate", forum.name)


def _next(connection: Connection, forum: ConnectedForum) -> Row[Any] | None:
    return connection.execute(_NEXT, {"forum": forum.name, "now": clock.now()}).first()


def _complete(forum: ConnectedForum, event: PostEvent) -> PostEvent | None:
    if event.complete:
        return event
    try:
        return forum.adapter.complete(event)
    except PermanentError as error:
        # Waiting would not help. A post whose text we have is played without its author's name and groups.
        log.warning("look-up refused", extra={"forum": forum.name, "post": event.post_id, "cause": str(error)})
        return event if event.thread_id else None


def _is_from_lost_history(connection: Connection, forum: ConnectedForum, event: PostEvent) -> bool:
    forked_at = forum.log.head(connection).forked_at
    if forked_at is None or not has_text(event) or (event.thread_id and event.created_at >= forked_at):
        return False
    played = select(posts.c.standing).where(posts.c.forum == forum.name, posts.c.post_id == event.post_id)
    return connection.execute(played).scalar() is None


def _is_answered(forum: ConnectedForum, event: PostEvent) -> bool:
    marker = post_marker(forum.log.keys, event.post_id)
    wanted = Reply(marker, marker, event.thread_id, event.post_id, event.number, event.visibility, "")
    try:
        return forum.adapter.find_reply(wanted) is not None
    except PermanentError:
        return False


def _postpone(connection: Connection, forum: ConnectedForum, row: Row[Any], error: ForumError) -> None:
    log.warning("look-up failed", extra={"forum": forum.name, "post": row.post_id, "cause": str(error)})
    retry_after = error.retry_after if isinstance(error, TemporaryError) else None
    connection.execute(update(lookups).where(lookups.c.id == row.id).values(attempts=row.attempts + 1))
    waiting = {"look_up_after": clock.after(back_off(row.attempts + 1, retry_after)), "look_up_error": str(error)}
    connection.execute(update(contacts).where(contacts.c.forum == forum.name).values(waiting))
