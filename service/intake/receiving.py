"""Stores what a forum or a page hands over, and wakes a worker for it."""

import json
import logging
import secrets
from collections.abc import Sequence
from dataclasses import asdict, replace

from sqlalchemy import Connection, bindparam, insert, select, update

from rules.contract import SCREENED_POST
from service import clock
from service.intake.admission import Arrival, admit, has_text, may_matter, was_tagged
from service.intake.misdated import is_early
from service.problems import DatabaseUnavailable
from service.rulebooks.enclosure import Enclosure
from service.running import ConnectedForum, Job, Service
from service.storage.tables import contacts, lookups
from webhooks.errors import CouldNotStore
from webhooks.posts import Author, PostEvent, Visibility

log = logging.getLogger(__name__)

#: "Last webhook seen" is written at most this often, so that webhooks do not all queue for one row.
_HEARD_EVERY = 10 * clock.SECOND
_AWAITS_LOOKUP = select(lookups.c.id).where(
    lookups.c.forum == bindparam("forum"), lookups.c.post_id == bindparam("post_id")
)


class Inbox:
    """What the webhook blueprint is handed."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._heard: dict[str, int] = {}

    def __call__(self, name: str, events: list[PostEvent]) -> str | None:
        """Gives the cause, if every post was ignored for its date."""
        forum = self._service.forums[name]
        arrivals = [Arrival.of(forum, event) for event in events if may_matter(forum, event)]
        note_heard = abs(clock.now() - self._heard.get(name, 0)) > _HEARD_EVERY
        if not arrivals and not note_heard:
            return None

        def work(connection: Connection) -> tuple[set[Job], list[str]]:
            ignored: list[str] = []
            due = store(self._service, connection, forum, arrivals, ignored)
            if note_heard:
                connection.execute(update(contacts).where(contacts.c.forum == name).values(webhook_at=clock.now()))
            return due, ignored

        try:
            due, ignored = self._service.database.share(work)
        except DatabaseUnavailable as error:
            log.error("could not store", extra={"forum": name, "cause": str(error)})
            raise CouldNotStore from error
        if note_heard:
            self._heard[name] = clock.now()
        if due:
            forum.rush.note_post()
        for job in due:
            self._service.wake(job, name)
        return ignored[0] if ignored and len(ignored) == len(arrivals) else None


def store(
    service: Service,
    connection: Connection,
    forum: ConnectedForum,
    arrivals: Sequence[Arrival],
    ignored: list[str] | None = None,
) -> set[Job]:
    """The jobs that are due once the transaction has committed."""
    due: set[Job] = set()
    for arrival in arrivals:
        if forum.adapter.readable and _needs_lookup(connection, forum, arrival):
            stored = json.dumps({"format": 2, **asdict(arrival.event)})
            waiting = {"post_id": arrival.event.post_id, "event": stored, "received": clock.now()}
            connection.execute(insert(lookups).values(forum=forum.name, **waiting))
            due.add("look_up")
        elif admit(service, connection, forum, arrival, ignored):
            due.add("adjudicate")
    return due


def load_event(stored: str) -> PostEvent:
    fields = json.loads(stored)
    del fields["format"]
    author = fields.pop("author")
    return PostEvent(author=Author(**{**author, "groups": tuple(author["groups"])}), **fields)


def post_locally(
    service: Service,
    connection: Connection,
    forum: ConnectedForum,
    *,
    thread_id: str,
    author: Author,
    text: str,
    game: str | None = None,
    category_id: str | None = None,
    visibility: Visibility = "public",
    screened: bool = False,
    enclosure: Enclosure | None = None,
) -> str:
    """Puts a post written on one of our pages into the inbox, and gives its id. Wake "adjudicate" after the commit.

    Id and time are ours to choose, since both go into the VRF. A `screened` post has one tag, which may hold a hidden
    foe's values.
    """
    now = clock.now()
    if now < forum.since:
        # The clock has been set back, and an earlier date would have the post ignored.
        now = max(now, forum.log.head(connection).since)
    post_id = (SCREENED_POST if screened else "web-") + secrets.token_hex(8)
    event = PostEvent("created", post_id, thread_id, author, text, now, now, category_id, visibility=visibility)
    admit(service, connection, forum, replace(Arrival.of(forum, event), local=True, game=game, enclosure=enclosure))
    return post_id


def _needs_lookup(connection: Connection, forum: ConnectedForum, arrival: Arrival) -> bool:
    event = arrival.event
    key = {"forum": forum.name, "post_id": event.post_id}
    if not may_matter(forum, event):
        return False
    # The versions of a post stay in order.
    if (has_text(event) and not event.thread_id) or connection.execute(_AWAITS_LOOKUP, key).first():
        return True
    if not has_text(event) or not ((arrival.tags and not event.wiki) or was_tagged(connection, forum, event.post_id)):
        return False
    if is_early(connection, forum, event):
        return False
    return not event.complete or event.created_at < (forum.log.head(connection).forked_at or 0)
