"""A game's editions of rulebooks. Each is logged whole with the command that first needs it, and kept by its hash."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from rules.books.packing import book_in
from rules.books.system import system_of
from rules.codec import encode
from rules.contract import Context, Edition, Json
from rules.outcomes import Remark
from rules.recent import Recent
from rules.refusal import Refusal
from rules.store import Records, Store
from rules.system import System

#: By hash, so that a large rulebook costs a command no more than a small one. Counted in characters of the editions,
#: each of which takes about 16 bytes here: there is room for the largest beside the whole library.
_SYSTEMS = Recent[System](1_500_000)


@dataclass(frozen=True, slots=True)
class Installed:
    """One edition in a game's list of them."""

    name: str
    digest: str
    post: str
    at: int
    #: By a master at the desk.
    published: bool = False


def system_under(digest: str, store: Records, offered: Edition | None = None) -> System:
    def make() -> tuple[System, int]:
        text = offered.text if offered else store.get(f"rulebook:{digest}")
        if text is None:
            raise LookupError(f"the game's state has no rulebook {digest}")
        return system_of(book_in(text), digest), len(text) + 10_000

    return _SYSTEMS.get(digest, make)


def awaiting(store: Records, name: str) -> Edition | None:
    """The edition on offer, if it is to take the place of the game's. One from the desk yields only to another."""
    game, offered = store.game(), store.offered.get(name)
    if offered is None or (name in game.published and not offered.published):
        return None
    return offered if offered.published or offered.digest != game.rulebooks.get(name) else None


def in_force(store: Records, name: str) -> System | None:
    if offered := awaiting(store, name):
        return system_under(offered.digest, store, offered)
    digest = store.game().rulebooks.get(name)
    return None if digest is None else system_under(digest, store)


def attached(store: Records, *names: str | None) -> dict[str, Json]:
    """What a command must bring with it, if it is to be played by the rulebooks of these names."""
    if not any(names):
        return {}
    editions = [one for name in dict.fromkeys(names) if name and (one := awaiting(store, name))]
    fields: dict[str, Json] = {"rulebooks": {one.digest: one.tree for one in editions}} if editions else {}
    published = [one.digest for one in editions if one.published]
    return {**fields, "published": published[0]} if published else fields


def brought_by(command: Mapping[str, Json]) -> dict[str, Edition]:
    """By name."""
    if "rulebooks" not in command:
        return {}
    editions = {digest: Edition.of(tree) for digest, tree in command["rulebooks"].items()}
    if any(digest != one.digest for digest, one in editions.items()):
        raise Refusal("rulebook-altered")
    return {one.name: replace(one, published=one.digest == command.get("published")) for one in editions.values()}


def install(store: Store, command: Mapping[str, Json], context: Context) -> list[Remark]:
    """Gives what the thread is told: nothing about a game's first edition, unless a master published it."""
    remarks = []
    for name, edition in sorted(brought_by(command).items()):
        game, digest = store.game(), edition.digest
        published = (*game.published, name) if edition.published and name not in game.published else game.published
        number = game.editions + (game.rulebooks.get(name) != digest)
        if number > game.editions:
            store.set(f"rulebook:{digest}", edition.text)
            store.set(f"edition:{number}", encode(Installed(name, digest, context.post, context.at, edition.published)))
        store.put_game(replace(game, rulebooks={**game.rulebooks, name: digest}, published=published, editions=number))
        if number > game.editions and (edition.published or name in game.rulebooks):
            remarks.append(Remark("new-edition", {"book": name, "edition": number}, {"edition": number}))
    return remarks


def installed(store: Records, number: int) -> Installed | None:
    """Counted from 1, over all of a game's rulebooks."""
    return store.load(Installed, f"edition:{number}")
