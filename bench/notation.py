"""Parsing and rolling, beside the `d20` package. Run it alone with `python -m bench.notation`."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from time import process_time

import d20  # type: ignore[import-untyped]

from rules.limits import Limits
from rules.notation import parse_command, prepare, roll
from rules.notation.plan import plan_without_keys

#: Our spelling and d20's.
ROLLS = {
    "1d20+5": "1d20+5",
    "4d6kh3": "4d6kh3",
    "8d6": "8d6",
    "10d10!": "10d10e10",
    "(1d8+4)*2+2d6": "(1d8+4)*2+2d6",
    "100d6": "100d6",
}
LIMITS = Limits()


@dataclass(frozen=True)
class Figure:
    roll: str
    cached: bool
    #: Rolls a second.
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs


class GlobalDice:
    """The source that d20 draws from."""

    def roll(self, sides: int) -> int:
        return random.randrange(sides) + 1


DICE = GlobalDice()


class UncachedRoller(d20.Roller):  # type: ignore[misc]
    def _parse_no_comment(self, expr: str) -> object:
        return d20.diceast.parser.parse(expr, start="expr")


def measure(seconds: float = 0.05, rounds: int = 7) -> list[Figure]:
    """The two take turns, and each keeps its best round, so that a busy machine slows neither alone."""
    figures = []
    for cached in (True, False):
        roller = d20.Roller() if cached else UncachedRoller()
        for text, their_text in ROLLS.items():
            pair = partial(_ours, text, cached), partial(_theirs, their_text, roller)
            rates = [[_rate(work, seconds) for work in pair] for _ in range(rounds)]
            figures.append(Figure(text, cached, *map(max, zip(*rates, strict=True))))
    return figures


def mean_ratio(figures: list[Figure], cached: bool) -> float:
    return geometric_mean(figure.ratio for figure in figures if figure.cached == cached)


def _ours(text: str, cached: bool) -> int:
    if not cached:
        parse_command.cache_clear()
        plan_without_keys.cache_clear()
    formula, _ = parse_command(text, LIMITS)
    return roll(prepare(formula, LIMITS), DICE).total


def _theirs(text: str, roller: d20.Roller) -> int:
    return int(roller.roll(text).total)


def _rate(work: Callable[[], int], seconds: float) -> float:
    count, start = 0, process_time()
    while (spent := process_time() - start) < seconds:
        for _ in range(50):
            work()
        count += 50
    return count / spent


def main() -> None:
    figures = measure()
    for cached in (True, False):
        print(f"{'cached' if cached else 'uncached':16}{'ours/s':>10}{'d20/s':>10}{'ratio':>8}")
        for figure in figures:
            if figure.cached == cached:
                print(f"{figure.roll:16}{figure.ours:10,.0f}{figure.theirs:10,.0f}{figure.ratio:8.2f}")
        print(f"{'geometric mean':36}{mean_ratio(figures, cached):8.2f}\n")


if __name__ == "__main__":
    main()
