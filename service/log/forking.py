"""The admin's way on from a restored older database."""

from dataclasses import dataclass

from sqlalchemy import text, update

from service import clock
from service.log import records
from service.log.forum_log import Draft, ForumLog
from service.log.head import find_head
from service.log.opening import start_log
from service.log.witness import Sighting
from service.problems import Problem
from service.storage.database import Database
from service.storage.tables import logs, outbox

MARK_ANSWERED = text("INSERT INTO answered (forum, post_id) VALUES (:forum, :post_id) ON CONFLICT DO NOTHING")


@dataclass(frozen=True, slots=True)
class Fork:
    entry: int
    abandoned_size: int
    answered_posts: int


def log_fork(database: Database, log: ForumLog, beacon: bool, reason: str, copied: list[Sighting]) -> Fork:
    """`copied` are checkpoints from replies on the forum, for a host that kept none itself."""
    with database.write() as connection:
        if find_head(connection, log.forum) is None:
            start_log(connection, log, beacon)
        head = log.head(connection, lock=True)
        lost = []
        for seen in sorted([*log.witness.sightings(), *copied], reverse=True):
            if log.holds(connection, head, seen):
                break
            lost.append(seen)
        if not lost:
            raise Problem(f"The log of {log.forum} holds every checkpoint that is known, so there is no fork to log.")
        log.append(connection, head, [Draft(records.fork(log.sign(lost[0].size, lost[0].root), reason))])
        post_ids = {seen.post_id for seen in lost if seen.post_id}
        if post_ids:
            connection.execute(MARK_ANSWERED, [{"forum": log.forum, "post_id": post_id} for post_id in post_ids])
        connection.execute(update(logs).where(logs.c.forum == log.forum).values(forked_at=clock.now()))
        # Replies that were waiting when the copy was made have probably gone out since.
        unsent = update(outbox).where(outbox.c.forum == log.forum, outbox.c.state != "sent")
        connection.execute(unsent.values(unsure=True))
    log.witness.retire(f"abandoned-at-{head.size}")
    return Fork(head.size, lost[0].size, len(post_ids))
