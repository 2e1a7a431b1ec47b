"""The report that an absent master judges from, and what a long fight costs."""

from dataclasses import replace

import pytest

from rules import views
from service.scenario.world import World
from service.wording.scene import PostFacts
from tests.support.table import Game, Posted, duel


class Forum(World):
    """A world whose posts have addresses, and that notes which keys are read."""

    def __init__(self):
        super().__init__()
        self.edited, self.deleted, self.read = set(), set(), set()

    def get(self, key, /):
        self.read.add(key)
        return super().get(key)

    def post(self, post, /):
        return PostFacts(f"https://forum.example.org/p/{post}", post in self.edited, post in self.deleted)

    def report_url(self, fight, /):
        return f"https://dice.example.org/fight/{fight}"


def long_duel(exchanges):
    """Mario lands a hit of 1 in every exchange."""
    game = duel(Forum())
    for _ in range(exchanges):
        game.play("ana", "attack +feint", [30])
        game.play("ben", "defend +dodge", [2, 1])
    return game


def in_full(posted):
    return Posted(replace(posted.answer, quiet=False)).text()


def points(game):
    text = in_full(game.post("gm", "report"))
    return text[text.index("Points to check") : text.index("Sheets at the start")]


def test_a_report_opens_with_the_result_and_the_points_to_check():
    game = long_duel(30)
    game.play("ben", "yield")
    text = in_full(game.post("ben", "report"))
    order = ["Victory for Mario", "400 → **370**", "Points to check", "Sheets at the start", "Initiative", "| 30 |"]
    assert sorted(order, key=text.index) == order
    assert text.count("feint** has no number") == 1
    assert "[Mario](https://forum.example.org/p/63): 1d60 (30) + feint (10) = **40** · roll 60" in text


def test_a_quiet_report_has_a_line_for_each_exchange_and_leaves_the_dice_to_its_page():
    text = long_duel(2).post("ana", "report").text()
    assert (
        "(2) [Mario](https://forum.example.org/p/7): **40** · [Luigi](https://forum.example.org/p/8): **17** → "
        "**Hit for 1 damage** · Luigi: 398 hp\n\n[The whole report](https://dice.example.org/fight/1)"
    ) in text
    assert "|" not in text
    assert "1d60" not in text


def test_a_report_too_long_for_a_post_keeps_its_result_and_links_the_rest():
    posted = long_duel(30).post("ana", "report")
    for room in (4_000, 800):
        text = posted.text(room)
        assert len(text) <= room
        assert "400 → **370**" in text
        assert "https://dice.example.org/fight/1" in text
    assert "(30) [Mario]" in posted.text(4_000)


@pytest.mark.parametrize(
    ("attack", "dice", "point"),
    [
        ("attack +rage", [1, 1], "**rage** +10 is not on the sheet"),
        ("attack +7", [1, 1], "+7 was typed as a bare number"),
        ("attack weapon=3d10", [1, 9, 9, 9], "the weapon **3d10** is not on the sheet"),
        ("attack weapon=3d10", [1, 9, 9, 9], "the damage was capped"),
        ("attack weapon=9", [1], "9 damage was typed, not rolled"),
        ("attack damage=+2", [1, 1], "+2 damage was typed"),
        ("attack unarmed", [1, 1], "a house default"),
    ],
)
def test_what_is_not_on_the_sheet_is_a_point_to_check(attack, dice, point):
    game = duel()
    game.play("ana", attack, [30])
    game.play("ben", "defend", dice)
    assert point in points(game)


def test_a_report_does_not_open_with_who_asked_for_it():
    text = long_duel(1).post("ana", "report").text()
    assert text.startswith("### Report of fight 1")
    assert "Reported by **ana**" in text


def test_bare_hands_that_missed_are_no_point_to_check():
    game = duel()
    game.play("ana", "attack unarmed", [3])
    game.play("ben", "defend", [40])
    assert "Points to check: none" in points(game)


def test_a_modifier_that_a_master_set_is_no_point_to_check():
    game = duel()
    game.play("ana", "attack +rage", [3])
    game.play("gm", "correct roll=2 +3 reason=why")
    game.play("ben", "defend", [40])
    assert "Points to check: none" in points(game)


def test_an_attack_that_a_master_cancelled_is_a_point_to_check():
    game = duel()
    game.play("ana", "attack", [60])
    game.play("gm", "cancel")
    assert "The attack on Luigi (roll 2) was never answered" in points(game)


def test_a_clean_fight_has_no_points_to_check():
    game = duel()
    game.play("ana", "attack weapon=d12", [30])
    game.play("ben", "defend +dodge", [1, 1])
    assert "Points to check: none" in points(game)


def test_unanswered_attacks_and_changed_posts_are_points_to_check():
    game = long_duel(2)
    game.world.edited.add("5")
    game.world.deleted.add("8")
    game.play("ana", "attack", [30])
    listed = points(game)
    assert "was edited (exchange 1)" in listed
    assert "was deleted (exchange 2)" in listed
    assert "The attack on Luigi (roll 6) was never answered" in listed


@pytest.mark.parametrize(("hours", "flagged"), [(1, True), (25, False)])
def test_a_sheet_changed_just_before_is_a_point_to_check(hours, flagged):
    game = Game("duello")
    game.play("ana", "sheet Mario dex=60")
    game.play("ben", "sheet Luigi dex=50")
    game.play("ana", "sheet Mario dex=98")
    game.play("ana", "sheet Mario dex=99")
    game.play("gm", "fight Mario Luigi", after_hours=hours)
    assert ("dex 60 → **99**" in points(game)) == flagged


def test_the_report_shows_a_correction_with_its_reason_and_the_new_hit_points():
    game = long_duel(2)
    game.play("gm", 'correct exchange=1 damage=10 reason="a stone wall"')
    assert [line.hp for line in views.report(game.world, 1).lines] == [390, 389]
    assert "a stone wall" in game.post("ana", "report").text()


def test_a_new_report_decodes_only_the_exchanges_that_changed():
    game = long_duel(300)
    before = views.report(game.world, 1)
    game.play("gm", 'correct exchange=2 damage=10 reason="a stone wall"')
    pairs = zip(before.lines, views.report(game.world, 1).lines, strict=True)
    assert [new.exchange.number for old, new in pairs if new.exchange is not old.exchange] == [2]


def test_a_fight_without_turns_lists_its_rolls():
    game = Game("rollunder")
    game.play("gm", "fight @ana @ben")
    game.play("ana", "check 12 -2", [3])
    game.play("cleo", "check 19", [3])
    text = game.post("ben", "report").text()
    assert "`check 12 -2` (3) → **Success**" in text
    assert "check 19" not in text


def test_a_new_fight_and_the_sheet_say_that_a_verdict_is_due_in_another_thread():
    game = long_duel(1)
    game.play("ana", "report")
    assert "verdict on fight 1 is still due" in game.post("ben", "sheet Luigi", thread="2").text()
    assert "verdict on fight 1 is still due" in game.post("ana", "fight Luigi", thread="2").text()
    game.play("gm", "validate")
    assert "still due" not in game.post("ben", "sheet Luigi", thread="2").text()


def test_a_command_costs_the_same_in_a_long_fight():
    costs = []
    for exchanges in (2, 90):
        game = long_duel(exchanges)
        game.world.read.clear()
        moves = [("ana", "1d20"), ("ana", "attack"), ("ben", "defend"), ("ben", "status")]
        moves.append(("gm", "correct exchange=1 damage=3 reason=why"))
        changes = [game.post(by, command, [1, 1]).result.resolution.changes for by, command in moves]
        costs.append((len(game.world.read), max(len(text) for change in changes for text in change.values()) // 1000))
    assert costs[0] == costs[1]


def test_views_show_who_is_awaited_and_who_cannot_judge():
    game = duel()
    game.play("ana", "attack", [30])
    (awaited,) = views.standing(game.world, "1").awaited
    assert (game.world.name(awaited.who), awaited.what, awaited.since) == ("Luigi", "attack", game.now)
    assert views.fought_in(game.world, 1, game.world.person("ana"))
    assert not views.fought_in(game.world, 1, game.world.person("gm"))
    assert views.report(game.world, 2) is None
