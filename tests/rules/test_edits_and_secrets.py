"""What a post's circumstances allow: edits, whispers, secret rolls, and the time between posts."""

import pytest

from rules import engine
from rules.limits import Limits
from tests.support.table import Game, duel


def edit_of(posted):
    """The context of a command that an edit adds to an earlier post."""
    context = posted.answer.context
    return {"post": context.post, "written": context.written, "order": context.order, "edited": True}


def hero(system="heroic"):
    game = Game(system)
    game.play("ana", "sheet Tara level=5 hp=20 energy=5 bow=16")
    return game


def test_an_edit_can_mend_a_move_while_the_fight_has_not_moved_on():
    game = duel()
    slip = game.post("ana", "atack")
    game.play("ben", "status")
    assert game.play("ana", "attack", [30], **edit_of(slip))["attack"] == 30


def test_an_edit_cannot_add_a_move_behind_a_later_one():
    game = duel()
    early = game.post("ben", "status")
    game.play("ana", "attack", [30])
    assert game.post("ben", "defend", **edit_of(early)).code == "moved-on"


def test_a_posts_own_move_does_not_count_as_moving_on():
    game = duel()
    game.play("ana", "attack", [1])
    defence = game.post("ben", "defend", [50])
    assert game.post("ben", "attack", **edit_of(defence)).ok


@pytest.mark.parametrize(
    "command", ["game awe", "secret 1d20", "damage Tara 3", "sheet Tara bow=1", "check bow as=Tara", "cancel fight"]
)
def test_an_edit_carries_no_masters_rights(command):
    assert hero().post("gm", command, edited=True).code == "master-edit"


@pytest.mark.parametrize("command", ["1d20+bow as=Tara", "check bow vs 20 as=Tara", "mob count=3 threat=9"])
def test_a_secret_roll_leaves_the_same_state_whatever_it_was(command):
    game = hero()
    expected = engine.skip_sealed(game.world)
    resolution = game.post("gm", f"secret {command}").result.resolution
    assert resolution.secret
    assert (resolution.roll, resolution.changes) == expected


def test_karma_cannot_reach_a_secret_roll():
    game = hero()
    game.post("gm", "secret check bow as=Tara", [1, 20])
    assert game.post("ana", "karma avert").code == "karma-without-roll"


def test_a_secret_roll_in_a_fight_stays_out_of_its_report():
    game = duel()
    game.post("gm", "secret 1d1000000", [987_654])
    assert "987654" not in game.post("ana", "report").text()


@pytest.mark.parametrize(
    ("system", "command"),
    [
        ("heroic", "check bow karma"),
        ("heroic", "check bow task=wall"),
        ("heroic", "sheet Tara bow=17"),
        ("heroic", "sheet Other bow=17"),
        ("heroic", "fight @ben"),
        ("torwelten", "strain 2/0"),
        ("rollunder", "contest @ben 12"),
    ],
)
def test_a_whisper_changes_no_sheet_task_or_fight(system, command):
    assert hero(system).post("ana", command, whisper=True).code == "whisper-changes"


@pytest.mark.parametrize("command", ["status", "help", "sheet Tara", "2+2"])
def test_looking_changes_nothing_even_in_a_whisper(command):
    for whisper in (False, True):
        assert hero().post("ana", command, whisper=whisper).result.resolution.changes == {}


def test_rulings_name_the_rolls_that_they_touch():
    game = duel()
    game.play("ana", "attack", [30])
    game.play("ben", "defend", [1, 5])
    assert game.post("gm", "correct exchange=1 damage=1 reason=why").result.resolution.corrects == (2, 3)
    assert game.post("gm", "void 3 reason=why").result.resolution.voids == (2, 3)


def test_a_thread_joins_a_game_only_without_a_fight():
    assert duel().post("gm", "game join=7").code == "join-during-fight"
    assert Game().post("gm", "game join=7").result.resolution.joins == "7"


def test_a_system_roll_counts_against_the_limits_before_any_die():
    assert Game("torwelten").post("ana", "check 5 skill=4 bonus=997").code == "too-many-dice"
    assert Game("heroic").post("ana", "check 5", dice_asked=10_000).code == "too-many-dice-in-post"
    assert Game("awe").post("ana", "check d1000001 vs 3").code == "too-many-faces"


def test_rolling_on_stops_at_the_limit_and_says_so():
    posted = Game("heroic").post("ana", "check 0", [20] * 9, limits=Limits(chain_per_die=3))
    assert posted.outcome["total"] == 80
    assert "stopped at its limit" in posted.text()


def test_an_initiative_that_cannot_be_broken_ends():
    game = Game("duello")
    game.play("ana", "sheet Mario dex=1")
    game.play("ben", "sheet Luigi dex=1")
    assert game.play("gm", "fight Luigi Mario")["order"] == ["Luigi", "Mario"]


def test_damage_for_countless_hits_stops_at_the_limit_and_says_so():
    posted = hero().post("gm", "attack Tara 1000000 vs 0 damage=1d6", [5])
    assert len(posted.result.dice) == 1 + Limits().dice_per_command
    assert "stopped at their limit" in posted.text()
