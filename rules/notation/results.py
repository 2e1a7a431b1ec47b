"""What a plain roll gave, down to each face. Named tuples, because a roll makes up to thousands of them."""

from typing import NamedTuple

from rules.notation.plan import Plan
from rules.notation.syntax import Pool


class Die(NamedTuple):
    #: What the die is worth, after `min` and `max`.
    value: int
    #: The face that stood, and after `!!` those added onto it.
    faces: tuple[int, ...]
    #: The faces that were rolled again.
    rerolled: tuple[int, ...] = ()
    #: It brought the next die of its pool, or the further faces of its own.
    exploded: bool = False
    kept: bool = True


class RolledPool(NamedTuple):
    pool: Pool
    dice: tuple[Die, ...]
    #: The sum of the kept dice, or with `cs` how many of them count.
    value: int


class Throw(NamedTuple):
    """One pass over a formula. A repeat makes several."""

    total: int
    #: In the order of the formula's pools, so the target's come last.
    pools: tuple[RolledPool, ...]
    target: int | None = None
    success: bool | None = None


class Rolled(NamedTuple):
    plan: Plan
    throws: tuple[Throw, ...]
    #: A chain of rerolls or explosions would have gone on, but had reached its limit.
    cut: bool

    @property
    def total(self) -> int:
        return self.throws[0].total

    @property
    def success(self) -> bool | None:
        return self.throws[0].success

    @property
    def totals(self) -> tuple[int, ...]:
        return tuple(throw.total for throw in self.throws)

    @property
    def successes(self) -> int:
        return sum(throw.success is True for throw in self.throws)

    def fields(self) -> dict[str, int | list[int]]:
        """The public outcome fields."""
        formula = self.plan.formula
        if formula.repeat is None:
            return {"total": self.total, **({} if self.success is None else {"success": self.success})}
        return {"totals": list(self.totals), **({"successes": self.successes} if formula.comparison else {})}
