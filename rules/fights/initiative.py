"""Who acts first."""

from itertools import groupby

from rules.records import Initiative, Throw
from rules.table import Table


def roll_initiative(table: Table, fighters: list[str]) -> tuple[Initiative, ...]:
    """Highest first, or nothing in a system without initiative. Dice are drawn in the order of `fighters`."""
    rule, limits = table.rules.system.initiative, table.context.limits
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

    for who in fighters:
        table.store.put_latest_roll(who)
    table.record["final"] = True
    return tuple(Initiative(who, tuple(throws[who])) for who in ranked(fighters))
