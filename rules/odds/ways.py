"""Odds from a list of all the ways that a command can go."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from rules.odds.cost import BUDGET, Question, too_large
from rules.odds.outcome import Odds, chart_of

_COST_OF_A_WAY = 4


class Way(NamedTuple):
    #: The roller's own total, or whatever else the chart shows.
    value: int
    #: None where there is nothing to succeed at.
    success: bool | None
    #: Each is averaged, so one that is true or false gives a chance.
    further: Mapping[str, int] = {}
    weight: int = 1


def over(count: int, ways: Callable[[], Iterable[Way]], exact: bool = True, beyond: Fraction = Fraction(0)) -> Question:
    """`count` is at least the number of ways. `beyond` is what endless chains add to the mean."""
    cost = 1500 + count * _COST_OF_A_WAY
    if cost > BUDGET:
        raise too_large()
    return Question(cost, lambda: _weighed(ways(), exact, beyond))


def _weighed(ways: Iterable[Way], exact: bool, beyond: Fraction) -> Odds:
    weights: Counter[int] = Counter()
    successes: Counter[int] = Counter()
    sums: Counter[str] = Counter()
    for way in ways:
        weights[way.value] += way.weight
        if way.success is not None:
            successes[way.value] += way.weight * way.success
        for name, figure in way.further.items():
            sums[name] += way.weight * figure
    whole, chart = weights.total(), chart_of(weights, successes)
    further = tuple((name, Fraction(total, whole)) for name, total in sums.items())
    if successes:
        return Odds(Fraction(successes.total(), whole), None, exact, chart, further)
    mean = Fraction(sum(value * weight for value, weight in weights.items()), whole)
    return Odds(None, mean + beyond, exact, chart, further)
