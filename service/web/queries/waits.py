"""The threads in which something is awaited, by how long."""

from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import ColumnElement, Connection, Text, cast, literal, select, text

from rules import views
from rules.contract import State
from rules.fights.waits import waiting_since
from service.running import ConnectedForum, Service
from service.storage.tables import BUSY_THREAD, fights, games, inbox, states
from service.stored_game import StoredGame
from service.web.queries.games import BUSY_THREADS, ListedGame, busy_threads
from service.web.queries.paging import Page, first_of


@dataclass(frozen=True, slots=True)
class BusyThread:
    game: ListedGame
    thread: str
    since: int

    @property
    def place(self) -> tuple[int, str]:
        """In the list. A thread's own id may be any text, which an address could not hold."""
        return self.since, sha256(f"{self.game.id}/{self.thread}".encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class _ReadAhead:
    known: dict[str, str | None]
    rest: State

    def get(self, key: str, /) -> str | None:
        return self.known[key] if key in self.known else self.rest.get(key)


def longest_waits(
    service: Service,
    connection: Connection,
    forum: ConnectedForum,
    which: ColumnElement[bool],
    after: tuple[int, str] | None = None,
) -> Page[BusyThread]:
    """Only the rules know since when a thread waits, so every busy thread is asked, on what three queries have read."""
    known, busy = _read_ahead(connection, forum.name, which), []
    for game, thread in busy_threads(connection, which):
        state = _ReadAhead(known[game.id], StoredGame(service, connection, forum, game.id))
        system = views.system(state, forum.config.defaults_in(game.category_id).system)
        since = waiting_since(state, thread, system.name)
        if since is not None:
            busy.append(BusyThread(game, thread, since))
    later = sorted((one for one in busy if after is None or one.place > after), key=lambda one: one.place)
    return first_of(later, BUSY_THREADS)


def has_unplayed(connection: Connection, game: str) -> bool:
    return connection.execute(select(inbox.c.id).filter_by(game=game).limit(1)).first() is not None


def has_unplayed_enclosure(connection: Connection, game: str) -> bool:
    """Whether a rulebook or a table is on its way into the game."""
    waiting = select(inbox.c.id).where(inbox.c.game == game, inbox.c.content.contains('"enclosure": "'))
    return connection.execute(waiting.limit(1)).first() is not None


def _read_ahead(connection: Connection, forum: str, which: ColumnElement[bool]) -> dict[str, dict[str, str | None]]:
    """By game: the state of its busy threads, of their fights, and of the game itself."""
    held = select(states).join(games, games.c.id == states.c.game).where(which)
    threads = held.where(text(BUSY_THREAD))
    settings = select(states).where(states.c.key == "game", states.c.game.in_(select(threads.subquery().c.game)))
    its_state = (fights.c.game == states.c.game) & (states.c.key == literal("fight:") + cast(fights.c.number, Text))
    open_fights = held.join(fights, its_state).where(
        fights.c.forum == forum, fights.c.state.in_(["invited", "running", "over"])
    )
    known: defaultdict[str, dict[str, str | None]] = defaultdict(lambda: {"game": None})
    for query in (threads, settings, open_fights):
        for game, key, value in connection.execute(query):
            known[game][key] = value
    return known
