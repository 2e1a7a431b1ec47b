"""What working out odds costs, in microseconds on one core of a small server. `python -m bench.odds` checks this.

The cost decides which questions are refused. What was answered once must stay so, so these figures may only fall.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from rules.odds.outcome import Odds
from rules.refusal import Refusal

BUDGET = 1_000_000
#: A post's limit on dice also limits its odds: its 10,000 dice are worth two and a half seconds.
_COST_OF_A_DIE = 250
#: Longer fractions would swell the reply.
MOST_BITS = 6_000


@dataclass(frozen=True, slots=True)
class Question:
    """Odds that are within the budget, and not yet worked out."""

    cost: float
    answer: Callable[[], Odds]

    @property
    def dice_asked(self) -> int:
        return ceil(self.cost / _COST_OF_A_DIE)


def too_large() -> Refusal:
    return Refusal("odds_too_large", "odds 10d6 vs 35")


def cost_of_values(size: int) -> float:
    """Making one distribution."""
    return 60 + 6 * size


def cost_of_pairs(pairs: int, bits: int, other_bits: int) -> float:
    """Multiplying that many pairs of weights, and adding each to a sum."""
    return min(pairs, 10**15) * (0.5 + bits * other_bits / 400_000 + (bits + other_bits) / 5_000)
