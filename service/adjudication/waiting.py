"""Which games have posts waiting, and in which order those go."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from sqlalchemy import Connection, text

from service import clock
from service.delivery.markers import reply_marker
from service.kinds import InboxKind
from service.log.keys import Keys
from service.log.records import Version
from service.storage.packed import Packed
from service.storage.prepared import Prepared
from service.workload import FLOODING, IN_PLAY
from webhooks.posts import Visibility

#: A commit is shared by the waiting posts of this many games, and by this many posts at most.
GAMES_AT_ONCE = 32
POSTS_AT_ONCE = 64
#: How long after a start the posts wait at most for the first pass of catch-up.
CATCH_UP_SECONDS = 60

# A post is held while one declared no later than itself still lacks its beacon.
_HELD = """EXISTS (
    SELECT 1 FROM inbox AS ahead WHERE ahead.game = inbox.game AND ahead.round IS NOT NULL AND ahead.signature IS NULL
    AND (inbox.declaration IS NULL OR ahead.declaration <= inbox.declaration)
)"""
_DUE = f"(NOT inbox.queued OR NOT {_HELD})"
_FREE = "NOT EXISTS (SELECT 1 FROM leases WHERE name = 'game:' || inbox.game AND until > :now)"
_GAMES = Prepared(
    text(f"""
    SELECT game FROM inbox WHERE forum = :forum AND {_DUE} AND {_FREE}
    GROUP BY game ORDER BY MIN(id) LIMIT {GAMES_AT_ONCE}
""")
)
# Each due game, with the author of its next post, and whether that author is the only one who waits in it.
_NEXT_AUTHORS = Prepared(
    text(f"""
    SELECT game, person, alone FROM (
        SELECT inbox.game, posts.person, MIN(inbox.id) OVER its_posts AS oldest,
            MIN(posts.person) OVER its_posts = MAX(posts.person) OVER its_posts AS alone,
            ROW_NUMBER() OVER (
                PARTITION BY inbox.game ORDER BY declaration IS NULL, declaration, place, rank, inbox.id
            ) AS turn
        FROM inbox JOIN posts ON posts.id = inbox.post WHERE inbox.forum = :forum AND {_DUE} AND {_FREE}
        WINDOW its_posts AS (PARTITION BY inbox.game)
    ) AS due WHERE turn = 1 ORDER BY oldest
""")
)
_CATCHING_UP = Prepared(
    text("""
    SELECT 1 FROM contacts WHERE forum = :forum AND started_at > :recently
    AND (COALESCE(caught_up_at, 0) < started_at OR EXISTS (SELECT 1 FROM lookups WHERE forum = :forum))
""")
)
_POSTS = f"""
    SELECT inbox.id, inbox.game, inbox.post, inbox.kind, inbox.at, inbox.content, inbox.received, inbox.declaration,
        inbox.policy, inbox.round, inbox.signature, {_HELD}, posts.post_id, posts.thread_id, posts.person,
        posts.visibility, posts.written, posts.standing, NOT EXISTS (SELECT 1 FROM games WHERE id = inbox.game),
        posts.moved_to
    FROM inbox JOIN posts ON posts.id = inbox.post
    WHERE inbox.id IN (
        SELECT id FROM inbox WHERE game IN ({{games}}) AND {_DUE}
        ORDER BY declaration IS NULL, declaration, place, rank, id LIMIT {POSTS_AT_ONCE}
    )
    ORDER BY inbox.declaration IS NULL, inbox.declaration, inbox.place, inbox.rank, inbox.id
"""


@dataclass(frozen=True, slots=True)
class Waiting:
    """An inbox row, with its post."""

    id: int
    game: str
    post: int
    kind: InboxKind
    at: int
    content: str
    received: int
    declaration: int | None
    policy: int | None
    round: int | None
    signature: bytes | None
    held: bool
    post_id: str
    thread_id: str
    person: str
    visibility: Visibility
    written: int
    standing: str | None
    game_is_new: bool
    #: The thread in which the post now stands, if staff have moved it.
    moved_to: str | None = None
    #: The forum's own time of this version, where `at` has been moved up to the start of a newer policy.
    dated: int | None = None

    @property
    def version(self) -> Version:
        return Version(self.game, self.post_id, self.written, self.at, self.visibility)

    def marker(self, keys: Keys) -> str:
        return reply_marker(keys, self.post_id, self.kind, self.dated or self.at)


def lease_name(game: str) -> str:
    return f"game:{game}"


def is_catching_up(connection: Connection, forum: str) -> bool:
    """After a start, a fresh post must not overtake the moves of its fight that were missed meanwhile."""
    recently = clock.after(-CATCH_UP_SECONDS)
    return _CATCHING_UP.first(connection, {"forum": forum, "recently": recently}) is not None


def due_games(connection: Connection, forum: str) -> list[str]:
    return [row.game for row in _GAMES.all(connection, {"forum": forum, "now": clock.now()})]


def fairest_games(connection: Connection, forum: str, burdens: Mapping[str, float]) -> list[str]:
    """The games whose next author has no burden; failing those, a flood's; or one game of the least costly author."""
    if not burdens:
        return due_games(connection, forum)
    due = _NEXT_AUTHORS.all(connection, {"forum": forum, "now": clock.now()})
    for burden in (None, FLOODING):
        if cheap := [row.game for row in due if burdens.get(row.person) == burden]:
            return cheap[:GAMES_AT_ONCE]
    # The second thread stays free for the others while an author's post is being played.
    heavy = [row for row in due if burdens[row.person] != IN_PLAY]
    return [min(heavy, key=lambda row: (burdens[row.person], row.alone)).game] if heavy else []


def waiting_posts(connection: Connection, games: list[str]) -> list[Waiting]:
    named = {f"game{number}": game for number, game in enumerate(games)}
    return [Waiting(*row) for row in _posts_in(*named).all(connection, named)]


@cache
def _posts_in(*parameters: str) -> Prepared:
    return Prepared(text(_POSTS.format(games=", ".join(f":{name}" for name in parameters))).columns(standing=Packed))
