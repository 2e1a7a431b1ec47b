"""The slow, obvious way to odds: play a roll once for every way that its dice can fall."""

from fractions import Fraction
from math import prod


class _Odometer:
    def __init__(self):
        #: The face and the sides of each die of the current way.
        self.drawn = []
        self.at = 0

    def roll(self, sides):
        if self.at == len(self.drawn):
            self.drawn.append([1, sides])
        self.at += 1
        return self.drawn[self.at - 1][0]

    def turn(self):
        while self.drawn and self.drawn[-1][0] == self.drawn[-1][1]:
            self.drawn.pop()
        if self.drawn:
            self.drawn[-1][0] += 1
        self.at = 0
        return bool(self.drawn)


def every_way(play):
    """Yields what `play(dice)` returns, and the chance of it."""
    dice = _Odometer()
    while True:
        result = play(dice)
        yield result, Fraction(1, prod(sides for _, sides in dice.drawn))
        if not dice.turn():
            return
