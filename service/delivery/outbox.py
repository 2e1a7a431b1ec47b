"""The outbox's rows: which reply is next, and what became of it."""

import json
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, text, update

from ledger.evidence import evidence_line
from service import clock
from service.delivery.pauses import back_off
from service.running import ConnectedForum
from service.storage.tables import contacts, outbox
from service.wording import notices
from service.wording.speech import Speech
from webhooks.errors import ForumError, TemporaryError
from webhooks.markup.render import render
from webhooks.posts import Reply, Sent

#: What the line of evidence adds to a reply, with room to spare.
EVIDENCE_ROOM = 320

# The states are spelled out, because SQLite uses a partial index only for the very words of its definition.
_DUE = """
    FROM outbox JOIN posts ON posts.id = outbox.post
    WHERE outbox.forum = :forum AND outbox.state IN ('waiting', 'sending') AND outbox.due_at <= :now
    AND (outbox.state = 'waiting' OR NOT EXISTS (SELECT 1 FROM leases WHERE holder = outbox.holder AND until > :now))
    AND NOT EXISTS (
        SELECT 1 FROM outbox AS earlier
        WHERE earlier.forum = outbox.forum AND earlier.thread_id = outbox.thread_id AND earlier.id < outbox.id
        AND earlier.state IN ('waiting', 'sending')
    )
    ORDER BY outbox.id LIMIT 1
"""
_ANY_DUE = text(f"SELECT (SELECT send_after FROM contacts WHERE forum = :forum) {_DUE}")
_NEXT = text(f"SELECT outbox.*, posts.post_id, posts.number, posts.visibility, posts.local, posts.deleted {_DUE}")
_LOCK = select(contacts.c.send_after).where(contacts.c.forum == bindparam("forum")).with_for_update()
_CHANGE = update(outbox).where(outbox.c.id == bindparam("row"))
_PAUSE = update(contacts).where(contacts.c.forum == bindparam("name"), contacts.c.send_after < bindparam("until"))


@dataclass(frozen=True, slots=True)
class Claim:
    row: int
    reply: Reply
    attempts: int
    #: An earlier attempt may have arrived.
    unsure: bool


def next_due_at(connection: Connection, forum: ConnectedForum) -> int | None:
    """When the forum's pace lets the next reply go; None when none is due."""
    return connection.execute(_ANY_DUE, {"forum": forum.name, "now": clock.now()}).scalar()


def claim_next(connection: Connection, forum: ConnectedForum, holder: str) -> Claim | None:
    """Stores the reply's final text and marks it as being sent."""
    if connection.execute(_LOCK, {"forum": forum.name}).scalar_one() > clock.now():
        return None
    row = connection.execute(_NEXT, {"forum": forum.name, "now": clock.now()}).first()
    if row is None:
        return None
    final = row.text if row.final else _with_evidence(connection, forum, row)
    # A row that is still marked as being sent lost its worker, perhaps after the forum had taken it.
    unsure = bool(row.unsure) or row.state == "sending"
    sending = {"state": "sending", "holder": holder, "text": final, "final": True, "unsure": unsure}
    connection.execute(_CHANGE, {"row": row.id, **sending})
    reply = Reply(
        id=row.reply_id,
        marker=row.marker,
        thread_id=row.thread_id,
        reply_to=None if row.local else row.post_id,
        reply_to_number=row.number,
        visibility=row.visibility,
        text=final,
        results=json.loads(row.results),
        orphan=bool(row.deleted),
    )
    return Claim(row.id, reply, row.attempts, unsure)


def settle(connection: Connection, forum: ConnectedForum, claim: Claim, outcome: Sent | ForumError) -> None:
    change: dict[str, Any] = {"row": claim.row, "holder": None, "attempts": claim.attempts + 1}
    pause = forum.adapter.pace
    if isinstance(outcome, Sent):
        change |= {"state": "sent", "sent_at": clock.now(), "sent_as": outcome.post_id, "moderated": outcome.queued}
        change["error"] = None
    elif isinstance(outcome, TemporaryError):
        wait = back_off(claim.attempts + 1, outcome.retry_after)
        change |= {"state": "waiting", "due_at": clock.after(wait), "error": str(outcome)}
        change["unsure"] = claim.unsure or outcome.unsure
        pause = max(pause, wait) if outcome.whole_forum else pause
    else:
        change |= {"state": "parked", "error": str(outcome)}
    connection.execute(_CHANGE, change)
    if pause:
        until = clock.after(pause)
        connection.execute(_PAUSE, {"name": forum.name, "until": until, "send_after": until})


def retry_parked(connection: Connection, forum: str, row: int) -> bool:
    """Whether there was such a parked reply. Wake "deliver" after the commit."""
    parked = update(outbox).where(outbox.c.id == row, outbox.c.forum == forum, outbox.c.state == "parked")
    return connection.execute(parked.values(state="waiting", due_at=0, attempts=0)).rowcount == 1


def _with_evidence(connection: Connection, forum: ConnectedForum, row: Row[Any]) -> str:
    """Signed here, not at adjudication: a checkpoint must never cover an entry that is not committed."""
    _, note = forum.log.checkpoint(connection, row.post_id)
    line = notices.evidence(Speech(row.lang), row.marker, evidence_line(row.entry, note))
    return f"{row.text}\n\n{render([line], forum.adapter.dialect)}"
