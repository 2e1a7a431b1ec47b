"""A short duel on a harness, for the tests of what shows it."""

from dataclasses import dataclass

from service.storage.tables import fights, games


@dataclass
class Duel:
    game: str
    game_page: str
    report_page: str
    desk_game: str
    desk_fight: str


def fight_duel(harness, names=("Mario", "Luigi"), story="A lunge.", report=True, players=("ana", "ben"), **where):
    """One exchange, whose attack claims a bonus so large that it hits. `where` is the thread, and its visibility."""
    for name, player in zip(names, players, strict=True):
        harness.roll(f'sheet "{name}" dex=20 hp=50 weapon=1d6', by=player, **where)
    harness.roll(f'fight "{names[1]}"', by=players[0], **where)
    first = harness.roll("accept", by=players[1], **where)["outcome"]["turn"]
    attacker, defender = players if first == names[0] else players[::-1]
    harness.post(f"{story} [roll]attack +90[/roll]", by=attacker, **where)
    assert harness.roll("defend", by=defender, **where)["outcome"]["hit"]
    if report:
        assert harness.roll("report", by=players[0], **where)["status"] == "ok"
    thread = where.get("thread", "55")
    fight = [row for row in harness.rows(fights) if row.thread_id == thread][-1]
    (game,) = [row for row in harness.rows(games) if row.id == fight.game]
    desk = f"/desk/main/{game.id}"
    return Duel(game.id, f"/games/{game.token}", f"/fights/{fight.token}", desk, f"{desk}/fights/{fight.number}")
