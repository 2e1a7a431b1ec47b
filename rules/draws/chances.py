"""The chance of each row of a table."""

from fractions import Fraction

from rules import notation
from rules.limits import Limits
from rules.odds.cost import BUDGET
from rules.odds.explosions import depth_for_all_but
from rules.odds.plain import NEGLIGIBLE, Terms
from rules.tables.model import RollTable


def row_chances(table: RollTable, limits: Limits, added: int = 0) -> tuple[Fraction, ...] | None:
    """None for one that is looked up, or whose dice would take long to work out."""
    if table.roll is None:
        return None
    plan = notation.prepare(notation.restore(table.roll, limits), limits)
    totals = Terms(depth_for_all_but(plan, NEGLIGIBLE)).total(plan.formula.expression)
    if totals.shape.cost > BUDGET / 10:
        return None
    weights = [0] * len(table.rows)
    for total, weight in totals.die.items():
        weights[table.place_of(total + added)] += weight
    return tuple(Fraction(weight, totals.die.denominator()) for weight in weights)
