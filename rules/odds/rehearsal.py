"""The slow, obvious way to odds: play a command once for every way that its dice can fall.

Any system's check has odds this way, without code of its own, as long as it can fall in no more than a thousand ways.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import lcm, prod
from typing import TypeVar

from rules.dice import Dice
from rules.odds.cost import Question, too_large
from rules.odds.forecast import Subject
from rules.odds.ways import Way, over
from rules.records import Command
from rules.refusal import Refusal
from rules.store import Store
from rules.system import Verb
from rules.table import Table

T = TypeVar("T")

_MOST_WAYS = 1_000
_COST_OF_A_PLAY = 150
_SUCCESSES = (True, "success", "critical-success", "automatic")


class Odometer:
    """Dice that show all ones, and after each `turn` the next way to fall."""

    def __init__(self) -> None:
        self.faces: list[int] = []
        self.sides: list[int] = []
        self._at = 0

    def roll(self, sides: int) -> int:
        if self._at == len(self.faces):
            self.faces.append(1)
            self.sides.append(sides)
        self._at += 1
        return self.faces[self._at - 1]

    def turn(self) -> bool:
        while self.faces and self.faces[-1] == self.sides[-1]:
            del self.faces[-1], self.sides[-1]
        if self.faces:
            self.faces[-1] += 1
        self._at = 0
        return bool(self.faces)


def every_way(play: Callable[[Dice], T]) -> Iterator[tuple[T, Fraction]]:
    """What `play` returns for each way, and the chance of that way."""
    dice = Odometer()
    while True:
        yield play(dice), Fraction(1, prod(dice.sides))
        if not dice.turn():
            return


def stand_in(table: Table, command: Command, dice: Dice) -> Table:
    """A table whose changes are thrown away."""
    context = replace(table.context, whisper=False, dice_asked=0)
    return Table(Store(table.store), context, table.rules, dice, command.get("as"))


def rehearsed(verb: Verb, table: Table, args: Command) -> tuple[Subject, Question]:
    def play(dice: Dice) -> tuple[Table, dict[str, int | str]]:
        trial = stand_in(table, args, dice)
        trial.acting = table.acting
        return trial, verb.play(trial, args).fields(str)

    played = []
    for result, chance in every_way(play):
        if chance.denominator > _MOST_WAYS:
            raise too_large()
        trial, fields = result
        played.append((fields, chance))
    table.acting = trial.acting
    whole = lcm(*(chance.denominator for _, chance in played))
    ways = [_way(fields, int(chance * whole), verb) for fields, chance in played]
    # A fumble that is the only result with a name leaves the others nothing to succeed at.
    if not any(way.success for way in ways) and any(way.success is None for way in ways):
        ways = [way._replace(success=None) for way in ways]
    dice = "+".join(f"{count}d{sides}" for sides, count in Counter(sides for sides, _ in trial.faces).items())
    return Subject("success", dice), replace(over(len(ways), lambda: ways), cost=len(ways) * _COST_OF_A_PLAY)


def _way(fields: dict[str, int | str], weight: int, verb: Verb) -> Way:
    result = fields.get("success", fields.get("result", "open"))
    value = next((value for value in fields.values() if type(value) is int), None)
    if value is None and result == "open":
        raise Refusal("odds_unknown", "odds 1d20+5 vs 15", typed=verb.name)
    further = {"fumble": 1} if result == "fumble" else {}
    return Way(value or 0, None if result == "open" else result in _SUCCESSES, further, weight)
