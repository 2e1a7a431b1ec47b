"""Whether counted faces look like fair dice: Pearson's chi-squared test, with Holm's correction for many tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from math import erfc, exp, fsum, lgamma, log, sqrt

#: Fair dice have any row of a report called unusual in about this share of reports, however many rows it has.
FALSE_ALARMS = 0.01
#: Below these, the chi-squared curve is too rough a guide, and no test is made.
FEWEST_DICE = 30
_FEWEST_EXPECTED = 5
_MOST_BANDS = 100


class Judgement(Enum):
    TOO_FEW = "too few"
    ORDINARY = "ordinary"
    UNUSUAL = "unusual"


@dataclass(frozen=True, slots=True)
class Band:
    """The faces from `low` to `high`, which are the same for a single face."""

    low: int
    high: int
    count: int
    expected: float


@dataclass(frozen=True, slots=True)
class Histogram:
    sides: int
    #: How often each face came up. There is at least one die.
    faces: Mapping[int, int]

    @property
    def dice(self) -> int:
        return sum(self.faces.values())

    @property
    def mean(self) -> float:
        return sum(face * count for face, count in self.faces.items()) / self.dice

    def usual_means(self) -> tuple[float, float]:
        """Where the average of this many fair dice lies, about 19 times in 20."""
        middle, reach = (self.sides + 1) / 2, 1.96 * sqrt((self.sides**2 - 1) / 12 / self.dice)
        return max(1, middle - reach), min(self.sides, middle + reach)

    def bands(self, most: int = 20) -> list[Band]:
        """Each face, or for a larger die `most` runs of neighbouring faces, as even in width as can be."""
        number, dice = min(most, self.sides), self.dice
        counts = [0] * number
        for face, count in self.faces.items():
            counts[(face * number - 1) // self.sides] += count
        edges = pairwise(self.sides * place // number for place in range(number + 1))
        return [
            Band(below + 1, high, count, dice * (high - below) / self.sides)
            for (below, high), count in zip(edges, counts, strict=True)
        ]

    def p_value(self) -> float | None:
        """How often fair dice come out at least this uneven; None when there are too few dice to say.

        With few dice, neighbouring faces are pooled until each band expects five. The pooling depends only on the
        number of dice, never on how they fell.
        """
        width = -(-_FEWEST_EXPECTED * self.sides // self.dice)
        number = min(self.sides // width, _MOST_BANDS)
        if self.dice < FEWEST_DICE or number < 2:
            return None
        statistic = fsum((band.count - band.expected) ** 2 / band.expected for band in self.bands(number))
        return chi_squared_tail(statistic, number - 1)


@dataclass(frozen=True, slots=True)
class Fit:
    judgement: Judgement
    #: For this histogram taken alone.
    p_value: float | None = None
    #: Allowing for all the others that were tested with it.
    adjusted: float | None = None


def judge(histograms: Sequence[Histogram]) -> list[Fit]:
    """Judges all the histograms of one report together: among a hundred fair players, one always looks cursed."""
    tested = sorted((p, place) for place, one in enumerate(histograms) if (p := one.p_value()) is not None)
    fits = [Fit(Judgement.TOO_FEW)] * len(histograms)
    adjusted = 0.0
    for rank, (p_value, place) in enumerate(tested):
        adjusted = min(1.0, max(adjusted, p_value * (len(tested) - rank)))
        fits[place] = Fit(Judgement.UNUSUAL if adjusted < FALSE_ALARMS else Judgement.ORDINARY, p_value, adjusted)
    return fits


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """The regularised upper gamma function, which is a finite sum at whole and half-whole orders."""
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    orders = (step + odd / 2 for step in range(freedom // 2))
    terms = fsum(exp(order * log(half) - half - lgamma(order + 1)) for order in orders)
    return min(1.0, terms + (erfc(sqrt(half)) if odd else 0))
