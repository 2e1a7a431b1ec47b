"""Who acts first."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from rules import notation
from rules.notation.results import RolledPool
from rules.records import Bonus, Initiative, Sheet, Throw, Weapon
from rules.table import Table


def roll_initiative(table: Table, fighters: list[str]) -> tuple[Initiative, ...]:
    """Highest first, or nothing in a system without initiative. Dice are drawn in the order of `fighters`."""
    rule, limits = table.rules.system.initiative, table.context.limits
    if formula_of(table):
        return _by_formula(table, fighters)
    if rule is None:
        return ()
    sheets = {who: table.store.sheet(who) for who in fighters}
    dice = {who: rule.dice(table, sheet) for who, sheet in sheets.items()}
    for sides in dice.values():
        table.ask_for(len(sides), max(sides))
    throws: dict[str, list[Throw]] = {who: [] for who in fighters}

    def score(who: str) -> tuple[int, int]:
        return throws[who][-1].total, (rule.tiebreak and sheets[who].number(rule.tiebreak)) or 0

    def ranked(tied: list[str]) -> list[str]:
        # Two one-sided dice would tie for ever.
        if len(throws[tied[0]]) > limits.chain_per_die or len(table.faces) > limits.chain_per_command:
            table.remark("tie-stands", names=tied)
            return tied
        for who in tied:
            throws[who].append(Throw(table.throw(dice[who]).dice))
        groups = [list(group) for _, group in groupby(sorted(tied, key=score, reverse=True), key=score)]
        return [who for group in groups for who in (ranked(group) if len(group) > 1 else group)]

    _for_good(table, fighters)
    return tuple(Initiative(who, tuple(throws[who])) for who in ranked(fighters))


def _for_good(table: Table, fighters: list[str]) -> None:
    for who in fighters:
        table.store.put_latest_roll(who)
    table.record["final"] = True


def formula_of(table: Table) -> str | None:
    """What `game initiative=` has set. It takes the place of the system's own rule."""
    formula = "none" if table.rules.system.turns else str(table.rules.option("initiative"))
    return None if formula == "none" else formula


def check_initiative(table: Table, sheet: Sheet) -> None:
    """Refuses a sheet that could not roll it."""
    if formula := formula_of(table):
        _prepared(Table(table.store, table.context, table.rules, table), sheet, formula)
    elif rule := table.rules.system.initiative:
        rule.dice(table, sheet)


def _by_formula(table: Table, fighters: list[str]) -> tuple[Initiative, ...]:
    """A tie keeps the order of `fighters`."""
    throws = [_prepared(table, table.store.sheet(who), formula_of(table) or "") for who in fighters]
    _for_good(table, fighters)
    rolled = [Initiative(who, (throw(),)) for who, throw in zip(fighters, throws, strict=True)]
    return tuple(sorted(rolled, key=lambda one: -one.throws[0].total))


def _prepared(table: Table, sheet: Sheet, formula: str) -> Callable[[], Throw]:
    system = table.rules.system
    if system.initiative_throw and formula == system.initiative_formula:
        return system.initiative_throw(table, sheet)
    dice = table.weapon(formula, replace(sheet, values={**system.implied(sheet), **sheet.values}))
    plan = table.plan(dice)
    table.ask_for(plan.dice_asked)
    return lambda: _as_throw(table, dice, notation.roll(plan, table))


def _as_throw(table: Table, dice: Weapon, rolled: notation.Rolled) -> Throw:
    terms = [] if re.search(r"[*/(]", dice.dice) else re.findall(r"([+-]?)\s*([^\s+-]+)", dice.dice)
    values = [(sign, key, dice.values.get(key)) for sign, key in terms]
    added = [Bonus(-value if sign == "-" else value, key, "sheet") for sign, key, value in values if type(value) is int]
    return throw_of(table, rolled.throws[0].pools, added, rolled.total)


def throw_of(table: Table, pools: Iterable[RolledPool], keys: Sequence[Bonus], total: int) -> Throw:
    """The keys of a sum keep their names. Whatever else the formula adds is one number."""
    faces = tuple((one.pool.sides, die.faces[0], die.value * die.kept) for one in pools for die in one.dice)
    rest = total - Throw(faces, tuple(keys)).total
    return Throw(faces, (*keys, Bonus(rest, source="rule")) if rest else tuple(keys), table.number, table.context.post)
