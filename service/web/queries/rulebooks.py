"""A game's rulebook, its editions and its tables."""

from hashlib import sha256

from rules import editions, views
from rules.draws import kept
from rules.editions import Installed
from rules.store import Records
from rules.system import System
from rules.tables.model import RollTable
from rules.tables.storing import stored_table
from service.web.queries.games import OpenGame
from service.web.queries.paging import Page

EDITIONS_A_PAGE = 20


def system_in_force(opened: OpenGame) -> System:
    return views.system(opened.stored, opened.defaults.system)


def edition_at(opened: OpenGame, number: int) -> System | None:
    store = Records(opened.stored)
    found = editions.installed(store, number)
    return editions.system_under(found.digest, store) if found else None


def editions_of(opened: OpenGame, before: int | None = None) -> Page[tuple[int, Installed]]:
    """With their numbers, the newest first."""
    store = Records(opened.stored)
    newest = store.game().editions if before is None else min(before - 1, store.game().editions)
    numbers = range(newest, max(newest - EDITIONS_A_PAGE, 0), -1)
    store.expect(f"edition:{number}" for number in numbers)
    listed = [(number, one) for number in numbers if (one := editions.installed(store, number))]
    return Page(listed, newest > EDITIONS_A_PAGE)


def rules_fingerprint(opened: OpenGame) -> str:
    """Of all that publishing could overwrite."""
    game = Records(opened.stored).game()
    published = [game.rulebooks[name] for name in game.published]
    return sha256(" ".join([system_in_force(opened).id, *published]).encode()).hexdigest()[:20]


def table_names(opened: OpenGame) -> list[str]:
    """Of those that masters have set."""
    return kept.names(Records(opened.stored))


def kept_table(opened: OpenGame, name: str) -> RollTable | None:
    return stored_table(Records(opened.stored), name)
