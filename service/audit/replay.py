"""Plays every logged command again, through the same engine, and compares the outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ledger.entry import canonical, canonical_plain
from ledger.errors import LedgerError, UnknownVersion
from rules import engine
from rules.contract import Context, Resolution, State
from rules.refusal import Refusal
from rules.store import Records
from service.audit.findings import Breach, Withheld
from service.audit.hidden_foes import check_screen
from service.audit.scratch import Scratch, ScratchError
from service.audit.shapes import CONTEXT
from service.clock import SECOND
from service.log.records import context_of

#: Stands for the text of a key that the export keeps back. No record's JSON looks so.
_WITHHELD = "?"


@dataclass(slots=True)
class _Game:
    scratch: Scratch
    prefix: str
    #: The first private command that the export withholds. From there on, the game's state is unknown.
    dark_from: int | None = None

    def get(self, key: str, /) -> str | None:
        text = self.scratch.get(self.prefix + key)
        if text == _WITHHELD:
            raise Withheld(key)
        return text

    def change(self, changes: Mapping[str, str | None]) -> None:
        for key, value in changes.items():
            self.scratch.put(self.prefix + key, value)


@dataclass(slots=True)
class _LoggedDice:
    """Hands the rules the logged faces. That the proof gives those faces is checked apart, in draws.py."""

    dice: Sequence[Sequence[int]]
    drawn: int = 0

    def roll(self, sides: int) -> int:
        if self.drawn == len(self.dice):
            raise Breach(f"wrong dice: the rules draw more than the {self.drawn} that are logged")
        logged_sides, face = self.dice[self.drawn]
        self.drawn += 1
        if logged_sides != sides:
            raise Breach(f"wrong die: die {self.drawn} is logged as a d{logged_sides}, but the rules draw a d{sides}")
        return face


class Games:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._games: dict[str, _Game] = {}
        self._version = 1
        self._context: tuple[object, Context] | None = None

    def __len__(self) -> int:
        return len(self._games)

    def state(self, game: str) -> State:
        return self._game(game)

    def context(self, play: Mapping[str, Any]) -> Context:
        """The latest is kept, as a command's tag is read in it and the command then replayed."""
        if self._context is None or self._context[0] is not play["context"]:
            self._context = play["context"], context_of(play)
        return self._context[1]

    def replay(self, play: Mapping[str, Any]) -> Resolution:
        """`play` is an accepted command's record, joined with its sealed part. It may raise `Withheld`."""
        game = self._game(play["game"])
        if game.dark_from is not None:
            raise Breach(f"it cannot be replayed, because entry {game.dark_from} of its game is withheld")
        self._check_version(play)
        resolution = _resolve(self, game, play)
        if canonical_plain(outcome := resolution.outcome.fields(str)) != canonical_plain(play["outcome"]):
            raise Breach(f"wrong outcome: {_difference(play['outcome'], outcome)}")
        _check_number(play, resolution.roll)
        if resolution.secret != ("secret" in play):
            raise Breach("its mark as a secret roll does not fit its command")
        check_screen(play, resolution)
        game.change(resolution.changes)
        return resolution

    def pass_over(self, entry: int, record: Mapping[str, Any]) -> None:
        """An accepted command that cannot be replayed. It has only taken a number, unless it says what it changed."""
        game = self._game(record["game"])
        if "rules" in record:
            self._check_version(record)
        if record["visibility"] == "private":
            game.dark_from = game.dark_from or entry
        elif "changes" in record:
            if "roll" in record:
                _check_number(record, Records(game).rolls() + 1)
            if not {"game", "rolls"}.isdisjoint(record["withheld"]):
                raise Breach("it withholds a part of the state that tells nothing of any foe")
            game.change(record["changes"] | dict.fromkeys(record["withheld"], _WITHHELD))
        elif "roll" in record and game.dark_from is None:
            number, changes = engine.skip_sealed(game)
            _check_number(record, number)
            game.change(changes)

    def _check_version(self, record: Mapping[str, Any]) -> None:
        """Going back to older rules would let a key holder choose between two results."""
        version = record["rules"]
        if version not in engine.VERSIONS:
            raise UnknownVersion(f"it was played under rules version {version}, which this release does not have")
        if version < self._version:
            raise Breach(f"it names rules version {version}, after an entry that names version {self._version}")
        self._version = version

    def _game(self, id: str) -> _Game:
        if id not in self._games:
            self._games[id] = _Game(self._scratch, f"{len(self._games)} ")
        return self._games[id]


def _resolve(games: Games, game: _Game, play: Mapping[str, Any]) -> Resolution:
    CONTEXT.check(play["context"])
    if play["context"]["written"] // SECOND != play["time"]:
        raise Breach("it gives two different times for its post")
    dice = _LoggedDice(play["dice"])
    try:
        resolution = engine.resolve(game, play["command"], games.context(play), dice)
    except (LedgerError, ScratchError, Withheld):
        raise
    except Refusal as refusal:
        raise Breach(f"the rules refuse this command ({refusal.code}), yet it is logged as played") from None
    except Exception as error:
        # The rules trust a parsed command, since they parsed it. A forged one can be anything.
        raise Breach(f"the rules cannot play its command ({type(error).__name__})") from None
    if dice.drawn != len(dice.dice):
        raise Breach(f"wrong dice: {len(dice.dice)} are logged, but the rules draw {dice.drawn}")
    return resolution


def _check_number(record: Mapping[str, Any], number: int | None) -> None:
    if record.get("roll") != number:
        raise Breach(f"its roll number is logged as {record.get('roll')}, but its game gives {number}")


def _difference(logged: Mapping[str, Any], played: Mapping[str, Any]) -> str:
    def shown(outcome: Mapping[str, Any], name: str) -> str:
        return canonical(outcome[name]).decode() if name in outcome else "nothing"

    name = next(name for name in sorted({*logged, *played}) if shown(logged, name) != shown(played, name))
    return f"{name[:40]!r} is logged as {shown(logged, name)[:80]}, but the rules give {shown(played, name)[:80]}"
