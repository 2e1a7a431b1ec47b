"""The distribution of one dice term, with each die's explosions cut short at a given depth.

icepool's own pools recurse once for each face, and keep their working for as long as the process lives. A player may
ask about any die, so keeping and dropping are worked out here, and icepool's pools check them in the tests.
"""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from functools import reduce
from math import comb
from typing import TypeVar

from rules.limits import Limits
from rules.notation.plan import pool_bounds
from rules.notation.syntax import Pool, Select
from rules.odds.cost import cost_of_pairs
from rules.odds.spread import Spread, Weights, die_of, repeated, shape_between

Tally = TypeVar("Tally", bound=Hashable)
#: The dice that a selection may still pick, and the score of those that it has passed over.
Hand = tuple[tuple[int, ...], int]


def spread_of_pool(pool: Pool, depth: int) -> Spread:
    depth = depth if pool.exploding else 0
    if pool.select is None:
        return repeated(_one_die(pool, depth), pool.count)
    if pool.explode and pool.exploding and not pool.explode.compound:
        return _selected_from_growing_pool(pool, pool.select, depth)
    return _selected(pool, pool.select, depth)


def first_face_weights(pool: Pool) -> tuple[range, int, int]:
    """The faces that are rerolled, how often each of them stands in the end, and how often each other face does."""
    if pool.reroll is None:
        return range(0), 0, 1
    faces = pool.reroll.when.among(pool.values)
    return (faces, len(faces), pool.sides + len(faces)) if pool.reroll.once else (faces, 0, 1)


def _joined(
    one: Mapping[Tally, int], other: Mapping[Tally, int], join: Callable[[Tally, Tally], Tally]
) -> Counter[Tally]:
    weights: Counter[Tally] = Counter()
    for left, left_weight in one.items():
        for right, right_weight in other.items():
            weights[join(left, right)] += left_weight * right_weight
    return weights


def _chain(
    pool: Pool, depth: int, tally: Callable[[int], Tally], join: Callable[[Tally, Tally], Tally]
) -> Counter[Tally]:
    """One die with its rerolls and explosions. The face after `depth` explosions is one that does not explode."""
    rerolled, rerolled_weight, other_weight = first_face_weights(pool)
    exploding = pool.exploding
    rest: Counter[Tally] = Counter()
    for level in range(depth, -1, -1):
        going_on: Counter[Tally] = Counter()
        ending: Counter[Tally] = Counter()
        whole = rest.total() or 1
        for face in pool.values:
            weight = 1 if level else rerolled_weight if face in rerolled else other_weight
            if weight and face in exploding:
                going_on[tally(face)] += weight
            elif weight:
                ending[tally(face)] += weight * whole
        rest = _joined(going_on, rest, join)
        rest.update(ending)
    return rest


def _die_values(pool: Pool, depth: int) -> Weights:
    """The values of a die whose explosions, if any, are added onto it."""
    values: Counter[int] = Counter()
    for total, weight in _chain(pool, depth, int, operator.add).items():
        values[pool.clamp(total)] += weight
    return values


def _die_bits(pool: Pool, depth: int) -> int:
    faces = depth + 1 + bool(pool.reroll and pool.reroll.once)
    return int(pool.sides**faces).bit_length()


def _chain_cost(pool: Pool, depth: int, size: int) -> float:
    pairs = depth * (len(pool.exploding) + 1) * size // 2
    return 1.2 * (depth + 1) * pool.sides + size + 1.5 * cost_of_pairs(pairs, _die_bits(pool, depth), 8)


def _bounds(pool: Pool, depth: int) -> tuple[int, int]:
    return pool_bounds(pool, Limits(chain_per_die=depth, chain_per_command=depth * pool.count))


def _sums_in_a_die(pool: Pool, depth: int) -> int:
    return pool.sides * (depth + 1)


def _one_die(pool: Pool, depth: int) -> Spread:
    def weights() -> Weights:
        if pool.explode and not pool.explode.compound:
            return _chain(pool, depth, lambda face: pool.score(pool.clamp(face)), operator.add)
        scores: Counter[int] = Counter()
        for value, weight in _die_values(pool, depth).items():
            scores[pool.score(value)] += weight
        return scores

    single = Pool(1, pool.sides, pool.fate, None, pool.explode, pool.minimum, pool.maximum, None, pool.success)
    least, most = _bounds(single, depth)
    size = most - least + 1
    cost = _chain_cost(pool, depth, max(size, _sums_in_a_die(pool, depth)))
    return Spread(shape_between(least, most, size, _die_bits(pool, depth), cost), lambda: die_of(weights()))


def _selected(pool: Pool, select: Select, depth: int) -> Spread:
    kept, values = select.kept(pool.count), _sums_in_a_die(pool, depth)
    bits = _die_bits(pool, depth) * pool.count
    # For each value: every number of dice placed so far, with every score that they make, takes every further number.
    steps = kept * (kept + 1) // 2
    scores = (1 if pool.success else values // 2 + 1) * kept * (kept + 1) * (kept + 2) // 6 * (kept > 1)
    cost = (
        _chain_cost(pool, depth, values)
        + values * (3 + 4 * cost_of_pairs(steps, bits, bits // 4))
        + 0.9 * cost_of_pairs(values * scores, bits // 2, bits // 4)
    )
    least, most = _bounds(pool, depth)
    shape = shape_between(least, most, most - least + 1, bits, cost)
    return Spread(shape, lambda: die_of(_keep(pool, select, _die_values(pool, depth))))


def _keep(pool: Pool, select: Select, values: Weights) -> Weights:
    """Deals the dice out over the values, from the best to the worst, until as many are placed as are kept."""
    kept = select.kept(pool.count)
    if not kept:
        return {0: 1}
    finished: Counter[int] = Counter()
    #: By how many dice are placed: their scores.
    placed: list[Counter[int]] = [Counter({0: 1}), *(Counter() for _ in range(kept - 1))]
    worse = sum(values.values())
    for value in sorted(values, reverse=select.favours_high):
        weight, score = values[value], pool.score(value)
        worse -= weight
        for done in range(kept - 1, -1, -1):
            left = pool.count - done
            enough = (weight + worse) ** left
            for here in range(kept - done):
                ways = comb(left, here) * weight**here
                enough -= ways * worse ** (left - here)
                if here:
                    _shift(placed[done], here * score, ways, placed[done + here])
            _shift(placed[done], (kept - done) * score, enough, finished)
    return finished


def _shift(scores: Counter[int], by: int, times: int, into: Counter[int]) -> None:
    for score, weight in scores.items():
        into[score + by] += weight * times


def _selected_from_growing_pool(pool: Pool, select: Select, depth: int) -> Spread:
    """With `!` the number of dice varies, so each is held until the selection has no more room for it."""

    def tally(face: int) -> Hand:
        return join(((pool.clamp(face),), 0), ((), 0))

    def join(one: Hand, other: Hand) -> Hand:
        dice = sorted(one[0] + other[0], reverse=select.highest)
        passed = 0 if select.keep else one[1] + other[1] + sum(map(pool.score, dice[select.number :]))
        return tuple(dice[: select.number]), passed

    def weights() -> Weights:
        chain = _chain(pool, depth, tally, join)
        scores: Counter[int] = Counter()
        for (held, passed), weight in reduce(lambda so_far, _: _joined(so_far, chain, join), others, chain).items():
            scores[sum(map(pool.score, held)) if select.keep else passed] += weight
        return scores

    others = range(pool.count - 1)
    least, most = _bounds(pool, depth)
    held = min(select.number, pool.count * (depth + 1))
    hands = _ways_to_hold(pool.sides, held) * (1 if select.keep else (most - least) // 2 + 1)
    in_a_chain = pool.sides * _ways_to_hold(len(pool.exploding), min(depth, held) if select.keep else depth)
    pairs = min(in_a_chain, hands) * (depth * len(pool.exploding) + len(others) * hands // 2) + pool.sides * (depth + 1)
    bits = _die_bits(pool, depth) * pool.count
    cost = (3.5 + held / 10) * cost_of_pairs(pairs, bits, _die_bits(pool, depth))
    return Spread(shape_between(least, most, most - least + 1, bits, cost), lambda: die_of(weights()))


def _ways_to_hold(faces: int, dice: int) -> int:
    """How many different hands of up to so many dice there are. Past 40 of both, any answer is far too many."""
    return comb(faces + dice, min(faces, dice, 40))
