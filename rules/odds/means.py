"""Means that follow from a formula alone, endless explosions included."""

from fractions import Fraction

from rules.notation.syntax import Pool
from rules.odds.pools import first_face_weights


def mean_of_pool(pool: Pool) -> Fraction | None:
    """None where it takes the whole distribution: with a selection, or when a die's faces are added before scoring."""
    scored = pool.success or pool.minimum is not None or pool.maximum is not None
    if pool.select or (scored and pool.exploding and pool.explode and pool.explode.compound):
        return None
    rerolled, rerolled_weight, other_weight = first_face_weights(pool)

    def weighed(of_all_faces: int, of_rerolled_faces: int) -> int:
        return other_weight * of_all_faces + (rerolled_weight - other_weight) * of_rerolled_faces

    whole = weighed(pool.sides, len(rerolled))
    first = Fraction(weighed(_score(pool, pool.values), _score(pool, rerolled)), whole)
    explodes = Fraction(weighed(len(pool.exploding), len(_overlap(pool.exploding, rerolled))), whole)
    # The faces that follow are a geometric series.
    following = Fraction(_score(pool, pool.values), pool.sides - len(pool.exploding))
    return pool.count * (first + explodes * following)


def _score(pool: Pool, faces: range) -> int:
    """The scores of these faces, added up without a loop: there may be a million."""
    if not faces:
        return 0
    low, high = pool.clamp(faces[0]), pool.clamp(faces[-1])
    if low == high:
        return len(faces) * pool.score(low)
    unchanged = range(low, high + 1)
    clamped = (low - faces[0]) * pool.score(low) + (faces[-1] - high) * pool.score(high)
    return clamped + (len(pool.success.among(unchanged)) if pool.success else (low + high) * len(unchanged) // 2)


def _overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
