"""That a logged command is what its tag says: the typed text is read again, as the worker read it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

from ledger.entry import canonical_plain
from rules import editions, engine
from rules.books.packing import book_in
from rules.codec import decode
from rules.contract import Reading
from rules.refusal import Refusal
from rules.store import Records
from rules.tables.model import RollTable
from service.audit.findings import Breach, Withheld
from service.audit.replay import Games
from service.audit.scratch import Scratch, ScratchError
from service.rulebooks.offer import Offering
from service.rulebooks.reading import read_rulebook
from service.surroundings import PostFacts
from webhooks.markup.tags import Tag

_ID = re.compile(r'"(c[0-9]+|p[0-9a-f]{16})"')
#: How many ways are tried of saying whom a command's `@names` meant.
_MOST_GUESSES = 200


class Words:
    """A game's names and notes, as far as the log's texts tell them."""

    def __init__(self, scratch: Scratch, game: str) -> None:
        self._scratch = scratch
        self._game = game
        #: Whom a name is taken to mean. The log does not say: people are renamed, and need never have rolled.
        self.guesses: dict[str, str] = {}
        self.asked: list[str] = []
        #: A name or a note was wanted that the log does not have.
        self.lacked = False
        #: The tag plays a macro whose text was another person's, and has been erased.
        self.macro_erased = False

    def learn(self, texts: Mapping[str, str]) -> None:
        for key, value in texts.items():
            self._scratch.put(f"word {self._game} {key}", value)
        if named := {key: value for key, value in texts.items() if "/" not in key}:
            self._scratch.put(f"names {self._game}", json.dumps({**self.names(), **named}))

    def meet(self, person: str, name: str | None = None) -> None:
        if name is not None:
            self._scratch.put(f"word {self._game} {person}", name)
            self._scratch.put(f"called {name.casefold()}", person)
        if self._scratch.get(f"met {self._game} {person}") is None:
            self._scratch.put(f"met {self._game} {person}", "")
            self._scratch.put(f"people {self._game}", " ".join([*self.people(), person]))

    def people(self) -> list[str]:
        return (self._scratch.get(f"people {self._game}") or "").split()

    def text(self, key: str, /) -> str | None:
        found = self._scratch.get(f"word {self._game} {key}")
        self.lacked |= found is None
        return found

    def name(self, id: str, /) -> str:
        return self.text(id) or "?"

    def names(self) -> Mapping[str, str]:
        names: dict[str, str] = json.loads(self._scratch.get(f"names {self._game}") or "{}")
        return names

    def person(self, name: str, /) -> str | None:
        if name not in self.asked:
            self.asked.append(name)
        return self.guesses.get(name) or self._scratch.get(f"called {name.casefold()}")

    def person_called(self, name: str, /) -> str | None:
        return self.person(name)

    def may_join(self, thread: str, /) -> bool:
        return True

    def post(self, post: str, /) -> PostFacts:
        return PostFacts()

    def report_url(self, fight: int, /) -> str | None:
        return None


def check_reading(
    games: Games, words: Words, play: Mapping[str, Any], text: Mapping[str, Any], tag: Tag
) -> Reading | None:
    """Raises `Breach` if an accepted command is not what its tag says. None if the log lacks the names to tell."""
    logged, logged_words = canonical_plain(play["command"]).decode(), text.get("words", {})
    if "several" in play["command"] and not words.names().keys() >= set(_hidden_foes(games, play)):
        return None  # Their numbers may go on from a hidden foe's.
    words.macro_erased = False
    reading = _read(games, words, play, tag)
    if words.macro_erased:
        return None
    if not _agrees(reading, logged):
        read = canonical_plain(reading.command).decode()[:120] if reading else "nothing that the rules accept"
        ids = _ids_in(play["command"])
        if any(id.startswith("c") and id not in words.names() and id not in logged_words for id in ids):
            return None
        people = list(dict.fromkeys([*(id for id in ids if id.startswith("p")), *words.people()]))
        guessed = _guessed(games, words, play, tag, people)
        reading = next((one for one in islice(guessed, _MOST_GUESSES) if _agrees(one, logged)), None)
        if reading is None and any(True for _ in guessed):
            return None
        if reading is None:
            raise Breach(f"its tag {tag.command[:80]!r} reads as {read}, but {logged[:120]} is logged")
    assert reading is not None
    # A note may have been known to the worker, and erased since. A name is new exactly once.
    names = [key for key in (*reading.texts, *logged_words) if "/" not in key]
    if any(
        logged_words.get(key) != reading.texts.get(key)
        for key in (*names, *(logged_words.keys() & reading.texts.keys()))
    ):
        raise Breach("a name or a reason in it is not the one that its tag has")
    return reading


def prints_its_rules(command: Mapping[str, Any]) -> bool:
    """Whether the file in each rulebook that it brings compiles to that very rulebook."""
    try:
        brought = editions.brought_by(command).values()
        return all(read_rulebook(book_in(one.text).source).digest == one.digest for one in brought)
    except Exception:
        # Mostly a faulty file. But a forged tree can be anything, and replay then names its fault.
        return False


def note_words(words: Words, play: Mapping[str, Any], text: Mapping[str, Any] | None) -> None:
    """Call it after a command has been replayed."""
    words.meet(play["context"]["author"], text["author"]["name"] if text else None)
    for id in _ids_in(play["command"]):
        if id.startswith("p"):
            words.meet(id)
    if text:
        words.learn(text.get("words", {}))


def _hidden_foes(games: Games, play: Mapping[str, Any]) -> Sequence[str]:
    return Records(games.state(play["game"])).game().hidden


def _ids_in(command: Mapping[str, Any]) -> list[str]:
    """A master's own text may look like one."""
    return _ID.findall(canonical_plain({**command, "rulebooks": None, "table": None}).decode())


def _read(games: Games, words: Words, play: Mapping[str, Any], tag: Tag) -> Reading | None:
    try:
        # Which rulebooks were on offer is the service's to say. The log has those that the command brought.
        command = play["command"]
        pasted = decode(RollTable, json.dumps(command["table"])).rows if "table" in command else ()
        offering = Offering(games.state(play["game"]), editions.brought_by(command), pasted)
        return engine.read(tag.command, offering, games.context(play), words)
    except (ScratchError, Withheld):
        raise
    except Refusal as refusal:
        words.macro_erased = refusal.code == "macro-erased"
        return None
    except Exception:
        # The context of a forged entry can be anything.
        return None


def _agrees(reading: Reading | None, logged: str) -> bool:
    return reading is not None and canonical_plain(reading.command).decode() == logged


def _guessed(
    games: Games, words: Words, play: Mapping[str, Any], tag: Tag, people: Sequence[str]
) -> Iterator[Reading | None]:
    """Reading stops at the first name that means nobody, so the names come to light one by one."""
    tried = 0
    while len(words.asked) > tried:
        names = words.asked.copy()
        tried = len(names)
        for guess in product(people, repeat=tried):
            words.guesses = dict(zip(names, guess, strict=True))
            yield _read(games, words, play, tag)
