"""What the pages call games, fights' states and a roll's flags."""

from collections.abc import Iterable

from flask import g
from sqlalchemy import Connection, select

from service.config.model import PRACTICE
from service.kinds import Scope
from service.storage.tables import threads
from service.web.context import current_service, speech
from service.web.guides import GUIDES
from service.web.queries.games import ListedGame
from service.web.visitor import member_of
from service.wording.guide import told
from service.wording.speech import N_

_SCOPES = {
    "thread": N_("Thread {id}"),
    "category": N_("Category {id}"),
    "forum": N_("The whole forum"),
    "private": N_("Private thread {id}"),
}
#: Each with the tone of its badge.
_BADGES = {
    "invited": (N_("Invitation open"), ""),
    "running": (N_("Under way"), ""),
    "over": (N_("Over, not yet reported"), "warn"),
    "reported": (N_("Awaits a verdict"), "warn"),
    "validated": (N_("Validated"), "good"),
    "cancelled": (N_("Cancelled"), ""),
    "edited": (N_("post edited"), "warn"),
    "deleted": (N_("post deleted"), "bad"),
    "added": (N_("added by an edit"), "warn"),
    "restored": (N_("post deleted, then restored"), "warn"),
    "corrected": (N_("corrected"), "warn"),
    "void": (N_("void"), "bad"),
}


def game_title(game: ListedGame) -> str:
    if game.scope == "thread":
        return thread_title(game.forum, game.scope_id)
    return (game.is_private and _private_title(game)) or _titled(game.scope, game.scope_id)


def thread_title(forum: str, thread: str) -> str:
    """The forum's own, unless the thread is private. On a manual forum, the name that a master gave it."""
    guide, _, digits = thread.rpartition("-")
    if forum == PRACTICE and guide in GUIDES:
        return f"{told(GUIDES[guide].title, speech())} · {digits[:4]}"
    connected = current_service().forums.get(forum)
    is_named = connected is not None and not connected.adapter.has_webhooks and not thread.isdigit()
    return thread if is_named else stored_title(forum, thread, private=False) or _titled("thread", thread)


def badge_of(code: str) -> tuple[str, str]:
    words, tone = _BADGES[code]
    return speech().words(words), tone


def _private_title(game: ListedGame) -> str | None:
    """Only for those who have posted in it."""
    member = member_of(game.forum)
    with current_service().database.read() as connection:
        took_part = member is not None and member.may_open(connection, game.id)
    return stored_title(game.forum, game.scope_id, private=True) if took_part else None


def stored_title(forum: str, thread: str, *, private: bool) -> str | None:
    """Read once for a page, however often it names the thread."""
    titles = _read_titles()
    if (forum, thread, private) not in titles:
        with current_service().database.read() as connection:
            stored = select(threads.c.title).filter_by(forum=forum, thread_id=thread, private=private)
            titles[forum, thread, private] = connection.scalar(stored)
    return titles[forum, thread, private]


def fetch_titles(connection: Connection, forum: str, games: Iterable[ListedGame]) -> None:
    """Reads in one query what `game_title` would read one by one, for a long list."""
    wanted = [game.scope_id for game in games if game.scope == "thread"]
    stored = select(*threads.c["thread_id", "title"]).filter_by(forum=forum, private=False)
    found = {row.thread_id: row.title for row in connection.execute(stored.where(threads.c.thread_id.in_(wanted)))}
    _read_titles().update({(forum, thread, False): found.get(thread) for thread in wanted})


def _read_titles() -> dict[tuple[str, str, bool], str | None]:
    titles: dict[tuple[str, str, bool], str | None] = g.setdefault("thread_titles", {})
    return titles


def _titled(scope: Scope, id: str) -> str:
    return speech().words(_SCOPES[scope], id=id)
