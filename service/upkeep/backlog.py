"""What waits for a reply. Only open work is read, so the cost does not grow with the log."""

from dataclasses import dataclass

from sqlalchemy import Connection, text

# The states are spelled out, because SQLite uses a partial index only for the very words of its definition.
_STAGES = {
    "look_up": "lookups WHERE forum = :forum",
    "adjudication": "inbox WHERE forum = :forum AND (round IS NULL OR signature IS NOT NULL)",
    "beacon": "inbox WHERE forum = :forum AND round IS NOT NULL AND signature IS NULL",
    "delivery": "outbox WHERE forum = :forum AND state IN ('waiting', 'sending')",
    "parked": "outbox WHERE forum = :forum AND state = 'parked'",
}
# One statement, so that a post on its way from one stage to the next is counted once.
BACKLOG = text(
    " UNION ALL ".join(f"SELECT '{stage}', COUNT(*), MIN(received) FROM {rows}" for stage, rows in _STAGES.items())
)


@dataclass(frozen=True, slots=True)
class Backlog:
    #: How many versions of posts are at each stage.
    waiting: dict[str, int]
    #: When the oldest of those was received.
    oldest: int | None
    #: Replies that wait for the admin, not for the service. They count as neither of the above.
    parked: int


def backlog(connection: Connection, forum: str) -> Backlog:
    stages = {stage: (count, oldest) for stage, count, oldest in connection.execute(BACKLOG, {"forum": forum})}
    parked, _ = stages.pop("parked")
    return Backlog(
        waiting={stage: count for stage, (count, _) in stages.items()},
        oldest=min((oldest for count, oldest in stages.values() if count), default=None),
        parked=parked,
    )
