"""Where faces come from. The rules never make a random number: they are handed a source."""

from typing import Protocol


class Dice(Protocol):
    def roll(self, sides: int) -> int:
        """The next face, from 1 to `sides`."""
