import random
from collections import Counter

import pytest

from service.audit.fit import Histogram, Judgement, chi_squared_tail, judge


def rolled(source, sides, dice):
    return Histogram(sides, Counter(source.choices(range(1, sides + 1), k=dice)))


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [(3.841, 1, 0.05), (9.210, 2, 0.01), (11.070, 5, 0.05), (43.820, 19, 0.001), (18.307, 10, 0.05), (0, 3, 1)],
)
def test_the_chi_squared_tail_meets_the_usual_critical_values(statistic, freedom, tail):
    assert chi_squared_tail(statistic, freedom) == pytest.approx(tail, rel=1e-3)


def test_a_few_dice_are_not_judged_however_they_fell():
    assert judge([Histogram(20, {1: 12}), Histogram(1, {1: 500})])[0].judgement is Judgement.TOO_FEW
    assert Histogram(1, {1: 500}).p_value() is None


def test_bands_cover_every_face_once():
    for sides in (2, 6, 21, 37, 100, 1001):
        bands = Histogram(sides, dict.fromkeys(range(1, sides + 1), 1)).bands()
        assert [face for band in bands for face in range(band.low, band.high + 1)] == list(range(1, sides + 1))
        assert all(band.count == band.expected for band in bands)


def test_a_loaded_die_stands_out_among_fair_ones():
    source = random.Random(1)
    loaded = Histogram(20, Counter(max(source.randint(1, 20), source.randint(1, 20)) for _ in range(200)))
    fits = judge([loaded, *(rolled(source, 20, 200) for _ in range(50))])
    assert [fit.judgement for fit in fits] == [Judgement.UNUSUAL] + [Judgement.ORDINARY] * 50


def test_fair_dice_seldom_raise_an_alarm_even_among_many_small_samples():
    source = random.Random(2)
    shapes = [(6, 30), (20, 35), (20, 100), (100, 60), (2, 31)] * 6
    reports = [judge([rolled(source, *shape) for shape in shapes]) for _ in range(500)]
    alone = sum(any(fit.p_value < 0.01 for fit in fits) for fits in reports)
    together = sum(any(fit.judgement is Judgement.UNUSUAL for fit in fits) for fits in reports)
    assert alone > 75
    assert together <= 12
