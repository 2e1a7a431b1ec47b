"""The odds of plain notation. For a repeat, they are those of each single roll."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import inf

from rules.notation.functions import FUNCTIONS
from rules.notation.plan import Plan, combine
from rules.notation.syntax import Brackets, Call, Chain, Decimal, Key, Node, Pick, Pool, Term
from rules.odds.cost import BUDGET, MOST_BITS, Question, cost_of_pairs, cost_of_values, too_large
from rules.odds.explosions import DEEPEST, depth_for_all_but, doubt_from, exact_depth
from rules.odds.means import mean_of_pool
from rules.odds.outcome import Odds, chart_of
from rules.odds.pools import spread_of_pool
from rules.odds.spread import Spread, chained, constant, floored, picked, rounded

#: How rare the chains are that a chart leaves out, and those that a figure which is not exact leaves out.
_UNSEEN = Fraction(1, 10**4)
NEGLIGIBLE = Fraction(1, 10**7)


def ask(plan: Plan) -> Question:
    """The best answer that is within the budget."""
    for question in _questions(plan):
        if question.cost <= BUDGET:
            return question
    raise too_large()


class Terms:
    """The distributions of a formula's parts, with explosions followed to one depth."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.pools: dict[Pool, Spread] = {}

    def total(self, node: Node) -> Spread:
        return floored(self._spread(node))

    def _spread(self, node: Node) -> Spread:
        if isinstance(node, int):
            return constant(node)
        if isinstance(node, Pool):
            if node not in self.pools:
                self.pools[node] = spread_of_pool(node, self.depth)
            return self.pools[node]
        if isinstance(node, Chain):
            return chained(self._spread(node.first), [(sign, self._spread(operand)) for sign, operand in node.rest])
        if isinstance(node, Decimal):
            return constant(node.value)
        if isinstance(node, Call):
            function, (first, *others) = FUNCTIONS[node.function], map(self._spread, node.arguments)
            if function.picks:
                return chained(first, [(node.function, other) for other in others])
            return rounded(first, function.apply)
        if isinstance(node, Pick):
            rows = {row: self.total(row) for row in node.rows}
            return picked(self.total(node.roll), list(rows.values()), lambda total: rows[node.row(total)])
        assert not isinstance(node, Term), "a plan's dice have their count and sides"
        inner = self._spread(node.filled if isinstance(node, Key) else node.inner)
        return inner if isinstance(node, (Key, Brackets)) else chained(constant(0), [("-", inner)])

    def exact_mean(self, pool: Pool) -> Fraction | None:
        mean = mean_of_pool(pool)
        if mean is None and doubt_from(pool, self.depth) == inf:
            return Fraction(self._spread(pool).die.mean())
        return mean


def _questions(plan: Plan) -> Iterator[Question]:
    exact = exact_depth(plan)
    if exact is not None:
        yield _question(plan, max(exact, depth_for_all_but(plan, _UNSEEN)), exact=True)
    mean = None if plan.formula.comparison else _linear_mean(plan.formula.expression, mean_of_pool)
    depth = depth_for_all_but(plan, NEGLIGIBLE if mean is None else _UNSEEN)
    if 0 < depth <= DEEPEST:
        yield _question(plan, depth, exact=False)
    if mean is not None:
        yield Question(cost_of_values(10 * len(plan.formula.pools)), lambda: Odds(mean=mean))


def _question(plan: Plan, depth: int, exact: bool) -> Question:
    terms, comparison = Terms(depth), plan.formula.comparison
    total = terms.total(plan.formula.expression)
    target = terms.total(comparison.target) if comparison else constant(0)
    ours, theirs = total.shape, target.shape
    cost = ours.cost + theirs.cost + 1500 + 6 * cost_of_pairs(ours.size + theirs.size, ours.bits, theirs.bits)
    if ours.bits + theirs.bits > MOST_BITS:
        cost = inf
    if comparison:
        return Question(cost, partial(_chance, total, target, comparison.at_least, exact))
    return Question(cost, partial(_mean, plan.formula.expression, terms, total, exact))


def _chance(total: Spread, target: Spread, at_least: bool, exact: bool) -> Odds:
    weights, targets = dict(total.die.items()), list(target.die.outcomes())
    below = [0, *accumulate(target.die.quantities())]
    every = below[-1]
    successes = {
        value: weight
        * (below[bisect_right(targets, value)] if at_least else every - below[bisect_left(targets, value)])
        for value, weight in weights.items()
    }
    chart = chart_of({value: weight * every for value, weight in weights.items()}, successes)
    return Odds(chance=Fraction(sum(successes.values()), total.die.denominator() * every), exact=exact, chart=chart)


def _mean(expression: Node, terms: Terms, total: Spread, exact: bool) -> Odds:
    mean, chart = _linear_mean(expression, terms.exact_mean), chart_of(dict(total.die.items()))
    if mean is None:
        return Odds(mean=Fraction(total.die.mean()), exact=exact, chart=chart)
    return Odds(mean=mean, chart=chart)


def _linear_mean(node: Node, pool_mean: Callable[[Pool], Fraction | None]) -> Fraction | None:
    """The pools are independent, so means add and multiply. Rounding and picking are what they cannot do."""
    if isinstance(node, int):
        return Fraction(node)
    if isinstance(node, Pool):
        return pool_mean(node)
    if isinstance(node, (Decimal, Call, Pick, Term)):
        return None
    if not isinstance(node, Chain):
        inner = _linear_mean(node.filled if isinstance(node, Key) else node.inner, pool_mean)
        return inner if inner is None or isinstance(node, (Key, Brackets)) else -inner
    mean = _linear_mean(node.first, pool_mean)
    for sign, operand in node.rest:
        other = _linear_mean(operand, pool_mean)
        if mean is None or other is None or sign == "/":
            return None
        mean = Fraction(combine(mean, sign, other))
    return mean
