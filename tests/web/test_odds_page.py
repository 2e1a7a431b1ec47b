import pytest

from service.storage.tables import entries
from service.web import odds
from tests.support.duels import fight_duel
from tests.support.visitors import elements, link_to, words


@pytest.mark.parametrize("typed", ["2d6 vs 7", "[roll]odds (2d6) ≥ 7[/roll]", "/r 2D6 vs 7"])
def test_the_chance_is_given_exactly_and_charted(forum, visit, typed):
    page = visit().page("/odds", q=typed)
    assert "58.33% (7/12)" in words(page)
    assert "Result Chance 2 2.78% 3 5.56%" in words(page)
    classes = [attributes.get("class") for name, attributes in elements(page) if name == "rect"]
    assert (classes.count("bar"), classes.count("part")) == (11, 6)


def test_every_example_has_a_chart(forum, visit):
    for system, typed in odds._EXAMPLES:
        assert 'role="img"' in visit().page("/odds", q=typed, system=system)


@pytest.mark.parametrize("typed", ["5", "1d1", "-3d6", "1d1000000", "1d20 vs 99", "100d100"])
def test_a_chart_copes_with_any_spread(forum, visit, typed):
    assert 'role="alert"' in (page := visit().page("/odds", q=typed)) or "Odds of" in page


def test_a_refusal_links_the_spellings_that_work(forum, visit):
    visitor = visit()
    assert "74.07%" in visitor.page(link_to(visitor.page("/odds", q="3d6<=12"), "(3d6)&lt;=12"))


def test_in_a_game_the_sheets_count_and_nothing_is_logged(forum, visit):
    duel = fight_duel(forum)
    before = forum.rows(entries)
    assert "Chance to hit: 52.5%" in words(visit().page(f"{duel.game_page}/odds", q="attack Luigi as=Mario"))
    assert forum.rows(entries) == before


def test_a_crowd_is_turned_away_rather_than_left_to_hold_the_web_threads(forum, visit):
    held = 0
    while odds._QUEUE.acquire(blocking=False):
        held += 1
    try:
        assert visit().get("/odds", q="1d6").status_code == 503
    finally:
        odds._QUEUE.release(held)
    assert visit().get("/odds", q="1d6").status_code == 200
