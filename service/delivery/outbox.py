"""The outbox's rows: which reply is next, and what became of it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, text, update

from ledger.evidence import evidence_line
from service import clock
from service.delivery.outages import pause_after
from service.delivery.pauses import back_off
from service.links import Links
from service.running import ConnectedForum
from service.storage.packed import Packed
from service.storage.prepared import Prepared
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
    FROM outbox WHERE outbox.forum = :forum AND outbox.state IN ('waiting', 'sending') AND outbox.due_at <= :now
    AND (outbox.state = 'waiting' OR NOT EXISTS (SELECT 1 FROM leases WHERE holder = outbox.holder AND until > :now))
    AND NOT EXISTS (
        SELECT 1 FROM outbox AS earlier
        WHERE earlier.forum = outbox.forum AND earlier.thread_id = outbox.thread_id AND earlier.id < outbox.id
        AND earlier.state IN ('waiting', 'sending')
    )
"""
_ANY_DUE = Prepared(
    text(f"SELECT (SELECT send_after FROM contacts WHERE forum = :forum) {_DUE} ORDER BY outbox.id LIMIT 1")
)


def _next_thread(order: str) -> Prepared:
    replies = text(f"""
        SELECT outbox.id, outbox.thread_id, reply_id, marker, entry, lang, text, final, results, state, received,
            attempts, unsure, post_id, number, COALESCE(audience, visibility) AS visibility, local, deleted
        FROM outbox JOIN posts ON posts.id = outbox.post
        WHERE outbox.forum = :forum AND outbox.state IN ('waiting', 'sending')
        AND outbox.thread_id = (SELECT outbox.thread_id {_DUE} ORDER BY {order} LIMIT 1)
        ORDER BY outbox.id LIMIT :most
    """)
    return Prepared(replies.columns(results=Packed))


_NEXT = _next_thread("outbox.id")
# After a failure, so that threads which always fail cannot pass for an outage and keep the others waiting.
_LEAST_TRIED = _next_thread("outbox.attempts, outbox.id")
_LOCK = Prepared(
    select(*contacts.c["send_after", "send_failures"]).where(contacts.c.forum == bindparam("forum")).with_for_update()
)
_CHANGE = Prepared(update(outbox).where(outbox.c.id == bindparam("row")))
_PAUSE = update(contacts).where(contacts.c.forum == bindparam("name"), contacts.c.send_after < bindparam("until"))


@dataclass(frozen=True, slots=True)
class Claim:
    row: int
    reply: Reply
    attempts: int
    #: An earlier attempt may have arrived.
    unsure: bool
    #: The forum refused its text, and `reply` has another.
    reworded: bool = False
    #: How many replies in a row the forum had failed to take.
    forum_failures: int = 0


def proof_address(links: Links, forum: ConnectedForum, marker: str, receipts: Iterable[str] = ()) -> str | None:
    """Where a quiet reply's closing link leads: to its first receipt, if it has one. None where replies are full."""
    if forum.config.replies == "full":
        return None
    return f"{next(iter(receipts), None) or links.evidence(forum.name)}#{marker}"


def next_due_at(connection: Connection, forum: ConnectedForum) -> int | None:
    """When the forum's pace lets the next reply go; None when none is due."""
    due_at: int | None = _ANY_DUE.scalar(connection, {"forum": forum.name, "now": clock.now()})
    return due_at


def claim_next(connection: Connection, forum: ConnectedForum, holder: str, most: int) -> list[Claim]:
    """Stores the final text of the next replies of one thread, and marks them as being sent."""
    send_after, failures = _LOCK.first(connection, {"forum": forum.name})
    if send_after > clock.now():
        return []
    rows = (_LEAST_TRIED if failures else _NEXT).all(
        connection, {"forum": forum.name, "now": clock.now(), "most": most}
    )
    # Only the first is known to be due. Those behind it are too, unless they have been tried.
    untried = takewhile(lambda row: row.state == "waiting" and not row.attempts, rows[1:])
    rows = [*rows[:1], *untried]
    note = _checkpoint_for(connection, forum, [row for row in rows if not row.final])
    claims = [_claim(forum, row, note, failures) for row in rows]
    if claims:
        sending = {"state": "sending", "holder": holder, "final": True}
        marks = [{"row": one.row, "text": one.reply.text, "unsure": one.unsure, **sending} for one in claims]
        _CHANGE.run(connection, *marks)
    return claims


def settle(
    connection: Connection, forum: ConnectedForum, claims: Sequence[Claim], outcomes: Sequence[Sent | ForumError]
) -> None:
    """Claims beyond the last outcome were not tried, and wait again."""
    _CHANGE.run(connection, *[_fate(claim, outcome) for claim, outcome in zip_longest(claims, outcomes)])
    if reworded := [{"row": claim.row, "text": claim.reply.text} for claim in claims if claim.reworded]:
        _CHANGE.run(connection, *reworded)
    pause = max(forum.adapter.pace, pause_after(connection, forum.name, claims[0].forum_failures, outcomes))
    last = outcomes[-1]
    if isinstance(last, TemporaryError) and last.whole_forum:
        pause = max(pause, back_off(claims[len(outcomes) - 1].attempts + 1, last.retry_after))
    if pause:
        until = clock.after(pause)
        connection.execute(_PAUSE, {"name": forum.name, "until": until, "send_after": until})


def retry_parked(connection: Connection, forum: str, row: int) -> bool:
    """Whether there was such a parked reply. Wake "deliver" after the commit."""
    parked = update(outbox).where(outbox.c.id == row, outbox.c.forum == forum, outbox.c.state == "parked")
    afresh = parked.values(state="waiting", due_at=0, attempts=0, retried_at=clock.now())
    return connection.execute(afresh).rowcount == 1


def _claim(forum: ConnectedForum, row: Row[Any], note: str, forum_failures: int) -> Claim:
    text = (
        row.text if row.final else with_evidence(forum, row.text, row.lang, row.marker, evidence_line(row.entry, note))
    )
    reply = Reply(
        id=row.reply_id,
        marker=row.marker,
        thread_id=row.thread_id,
        reply_to=None if row.local else row.post_id,
        reply_to_number=row.number,
        visibility=row.visibility,
        text=text,
        results=json.loads(row.results),
        orphan=bool(row.deleted),
    )
    # A row that is still marked as being sent lost its worker, perhaps after the forum had taken it.
    return Claim(row.id, reply, row.attempts, bool(row.unsure) or row.state == "sending", forum_failures=forum_failures)


def _fate(claim: Claim, outcome: Sent | ForumError | None) -> dict[str, Any]:
    attempts = claim.attempts + (outcome is not None)
    fate = {"row": claim.row, "state": "waiting", "holder": None, "attempts": attempts, "unsure": claim.unsure}
    fate |= {"due_at": 0, "error": None, "sent_at": None, "sent_as": None, "moderated": False}
    fate["asked_to_wait"] = isinstance(outcome, TemporaryError) and outcome.retry_after is not None
    if isinstance(outcome, Sent):
        fate |= {"state": "sent", "sent_at": clock.now(), "sent_as": outcome.post_id, "moderated": outcome.queued}
    elif isinstance(outcome, TemporaryError):
        due_at = clock.after(back_off(attempts, outcome.retry_after))
        fate |= {"due_at": due_at, "error": str(outcome), "unsure": claim.unsure or outcome.unsure}
    elif outcome is not None:
        fate |= {"state": "parked", "error": str(outcome)}
    return fate


def _checkpoint_for(connection: Connection, forum: ConnectedForum, rows: Sequence[Row[Any]]) -> str:
    """Signed here, not at adjudication: a checkpoint must never cover an entry that is not committed."""
    if not rows:
        return ""
    entry, received = max(row.entry for row in rows), max(row.received for row in rows)
    *earlier, last = (row.post_id for row in rows)
    return forum.log.checkpoint_for_reply(connection, last, entry, received, earlier)


def with_evidence(forum: ConnectedForum, text: str, lang: str, marker: str, line: str) -> str:
    before, linked, after = text.rpartition(f"#{marker}")
    if linked:
        return f"{before}#{line}-{marker}{after}"
    return f"{text}\n\n{render([notices.evidence(Speech(lang), marker, line)], forum.adapter.dialect)}"
