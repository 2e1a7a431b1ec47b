"""A game's state by its keys, with one command's changes laid over it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypeVar

from rules.codec import decode, encode
from rules.contract import Edition, State
from rules.records import ClosedRolls, Event, Exchange, Fight, Game, Opening, Person, Roll, Sheet, Thread
from rules.watching import Watched

R = TypeVar("R")
Foes = set[str]

_NEW_GAME, _NEW_PERSON, _NEW_THREAD, _NO_OPENING = Game(), Person(), Thread(), Opening()


def usual_keys(author: str, thread: str) -> tuple[str, ...]:
    """What nearly every command reads, for a state that can fetch several keys at once."""
    return "game", "rolls", f"thread:{thread}", f"person:{author}", f"sheet:{author}"


@lru_cache(maxsize=256)
def _empty_sheet(person: str) -> Sheet:
    return Sheet(person, owner=person)


class Records:
    """Whatever grows with play has a key for each item, so that a command costs the same in any length of game."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._read: dict[str, str | None] = {}
        #: The hidden foes whose values have been read, also in a trial on a store that is laid over this one.
        self.consulted: Foes = state.consulted if isinstance(state, Records) else set()
        self.offered: Mapping[str, Edition] = getattr(state, "offered", {})
        self.enclosed: tuple[Any, ...] = getattr(state, "enclosed", ())

    def get(self, key: str, /) -> str | None:
        if key not in self._read:
            self._read[key] = self._state.get(key)
        return self._read[key]

    def expect(self, keys: Iterable[str]) -> None:
        """Lets a state that can fetch several keys at once do so, before they are read one by one."""
        if fetch := getattr(self._state, "fetch", None):
            fetch([key for key in keys if key not in self._read])

    def load(self, kind: type[R], key: str) -> R | None:
        text = self.get(key)
        return None if text is None else decode(kind, text)

    def _need(self, kind: type[R], key: str) -> R:
        record = self.load(kind, key)
        if record is None:
            raise LookupError(f"the game's state has no {key}")
        return record

    def _all(self, kind: type[R], keys: list[str]) -> list[R]:
        self.expect(keys)
        return [self._need(kind, key) for key in keys]

    def game(self) -> Game:
        return self.load(Game, "game") or _NEW_GAME

    def person(self, id: str) -> Person:
        return self.load(Person, f"person:{id}") or _NEW_PERSON

    def sheet(self, id: str) -> Sheet:
        if id.startswith("p"):
            return self.load(Sheet, f"sheet:{id}") or _empty_sheet(id)
        sheet = self._need(Sheet, f"sheet:{id}")
        if not sheet.hidden:
            return sheet
        values = Watched(sheet.values)
        values.note = partial(self.consulted.add, id)
        return replace(sheet, values=values)

    def sheets(self) -> list[Sheet]:
        return [self.sheet(f"c{number}") for number in range(1, self.game().characters + 1)]

    def thread(self, id: str) -> Thread:
        return self.load(Thread, f"thread:{id}") or _NEW_THREAD

    def rolls(self) -> int:
        return int(self.get("rolls") or 0)

    def roll(self, number: int) -> Roll:
        return self._need(Roll, f"roll:{number}")

    def closed_rolls(self) -> ClosedRolls:
        return self.load(ClosedRolls, "closed") or ClosedRolls()

    def latest_roll(self, character: str) -> int | None:
        """None before their first roll, and 0 while they have rolled only plain dice or initiative."""
        text = self.get(f"rolled:{character}")
        return None if text is None else int(text)

    def fight(self, number: int) -> Fight:
        return self._need(Fight, f"fight:{number}")

    def opening(self, fight: int) -> Opening:
        return self.load(Opening, f"opening:{fight}") or _NO_OPENING

    def exchange(self, fight: int, number: int) -> Exchange:
        return self._need(Exchange, f"exchange:{fight}:{number}")

    def exchanges(self, fight: Fight) -> list[Exchange]:
        return self._all(Exchange, [f"exchange:{fight.number}:{number}" for number in range(1, fight.exchanges + 1)])

    def events(self, fight: Fight) -> list[Event]:
        return self._all(Event, [f"event:{fight.number}:{number}" for number in range(1, fight.events + 1)])


class Store(Records):
    """The records, with what one command has written so far."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.changes: dict[str, str | None] = {}

    def get(self, key: str, /) -> str | None:
        return self.changes[key] if key in self.changes else Records.get(self, key)

    def set(self, key: str, text: str | None) -> None:
        self.changes[key] = text

    def touched(self) -> Iterator[tuple[str, str]]:
        """Each key that has been read or written, with each text that it had."""
        return ((key, text) for key, text in (*self._read.items(), *self.changes.items()) if text is not None)

    def put_game(self, game: Game) -> None:
        self.changes["game"] = encode(game)

    def put_person(self, id: str, person: Person) -> None:
        self.changes[f"person:{id}"] = encode(person)

    def put_sheet(self, sheet: Sheet) -> None:
        self.changes[f"sheet:{sheet.id}"] = encode(sheet)

    def put_thread(self, id: str, thread: Thread) -> None:
        self.changes[f"thread:{id}"] = encode(thread)

    def next_roll(self) -> int:
        number = self.rolls() + 1
        self.changes["rolls"] = str(number)
        return number

    def put_roll(self, number: int, roll: Roll) -> None:
        self.changes[f"roll:{number}"] = encode(roll)

    def put_closed_rolls(self, closed: ClosedRolls) -> None:
        self.changes["closed"] = encode(closed)

    def put_latest_roll(self, character: str, number: int = 0) -> None:
        if number or self.latest_roll(character) is None:
            self.changes[f"rolled:{character}"] = str(number)

    def put_fight(self, fight: Fight) -> None:
        self.changes[f"fight:{fight.number}"] = encode(fight)

    def put_opening(self, fight: int, opening: Opening) -> None:
        self.changes[f"opening:{fight}"] = encode(opening)

    def put_exchange(self, fight: int, exchange: Exchange) -> None:
        self.changes[f"exchange:{fight}:{exchange.number}"] = encode(exchange)

    def put_event(self, fight: int, number: int, event: Event) -> None:
        self.changes[f"event:{fight}:{number}"] = encode(event)
