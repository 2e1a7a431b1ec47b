"""One author's costly posts hold up nobody else. The worker's meter is replaced by a count of commands played."""

import threading

import pytest

from rules import engine
from service import workload
from service.adjudication import inbox
from service.adjudication.waiting import GAMES_AT_ONCE, POSTS_AT_ONCE
from service.storage.tables import entries
from tests.support.exports import verified

ODDS = "[roll]odds 2d6[/roll] " * 10
MISTYPED = "[roll]1d20 + + 3 vs[/roll] [roll]atack[/roll] [roll]sttus[/roll] [roll]2w6 ++[/roll] " * 2


@pytest.fixture
def forum(on_each_database, monkeypatch):
    """Reading a command costs a tenth of a second here, and a plain die nothing."""
    typed, read = [], engine.read

    def counted_read(command, *rest):
        typed.append(command)
        return read(command, *rest)

    monkeypatch.setattr(engine, "read", counted_read)
    monkeypatch.setattr(workload, "processor_seconds", lambda: sum(one != "1d6" for one in typed) / 10)
    monkeypatch.setattr(inbox, "SHARING_SECONDS", 3600)
    return on_each_database.start()


def played(forum):
    forum.work("adjudicate")
    return list(dict.fromkeys(record["post"] for record in forum.records()[1:]))


@pytest.mark.parametrize("costly", [ODDS, MISTYPED], ids=["odds", "refusals"])
def test_another_games_roll_waits_for_one_costly_post_at_most(forum, costly):
    for number in range(6):
        forum.send("created", f"costly{number}", costly, thread=str(number))
    forum.send("created", "roll", "/r 1d6", by="ben", thread="other")
    assert played(forum) == ["costly0", "roll", *(f"costly{number}" for number in range(1, 6))]


def test_it_is_found_behind_more_games_than_share_a_commit(forum):
    for number in range(GAMES_AT_ONCE + 3):
        forum.send("created", f"costly{number}", "/r odds 1d4; odds 1d4; odds 1d4", thread=str(number))
    forum.send("created", "roll", "/r 1d6", by="ben", thread="other")
    assert played(forum).index("roll") == 1


@pytest.mark.parametrize("threads", [1, 50])
def test_a_flood_of_cheap_posts_is_overtaken_and_still_shares_its_commits(forum, threads, monkeypatch):
    monkeypatch.setattr(workload, "FLOOD_SECONDS", 3600)
    for number in range(3 * POSTS_AT_ONCE):
        forum.send("created", f"flood{number}", "/r 1d6", thread=str(number % threads))
    forum.send("created", "roll", "/r 1d6", by="ben", thread="other")
    commits = []
    forum.service.database.on_commit = lambda: commits.append(1)
    order = played(forum)
    assert (order.index("roll"), len(order)) == (POSTS_AT_ONCE, 3 * POSTS_AT_ONCE + 1)
    assert len(commits) < 20


def test_a_games_posts_stay_in_order_and_one_in_which_others_wait_goes_first(forum):
    for post, thread in (("first", "a"), ("alone", "b"), ("ahead", "c")):
        forum.send("created", post, ODDS, thread=thread)
    forum.send("created", "behind", "/r 1d6", by="ben", thread="c")
    forum.send("created", "elsewhere", "/r 1d6", by="cleo", thread="d")
    assert played(forum) == ["first", "elsewhere", "ahead", "behind", "alone"]
    verified(forum)


def test_two_costly_authors_take_turns(forum):
    for by in ("ana", "ben"):
        for number in range(4):
            forum.send("created", f"{by}{number}", ODDS, by=by, thread=by)
    assert played(forum) == [f"{by}{number}" for number in range(4) for by in ("ana", "ben")]


def test_a_roll_is_committed_before_the_next_costly_post_is_played(forum, monkeypatch):
    forum.post(ODDS)
    forum.send("created", "roll", "/r 1d6", by="ben")
    forum.send("created", "costly", "/r odds 3d6")
    logged, read = [], engine.read

    def watched_read(command, *rest):
        logged.append(len(forum.rows(entries)))
        return read(command, *rest)

    monkeypatch.setattr(engine, "read", watched_read)
    forum.work("adjudicate")
    assert logged[-1] == logged[0] + 1


def test_one_author_never_has_both_threads(forum, monkeypatch):
    under_way, go_on, read = threading.Event(), threading.Event(), engine.read

    def slow_read(command, *rest):
        if command == "1d13":
            under_way.set()
            assert go_on.wait(60)
        return read(command, *rest)

    monkeypatch.setattr(engine, "read", slow_read)
    monkeypatch.setattr(inbox, "_TURN_SECONDS", 0)
    forum.send("created", "slow", "/r 1d13", thread="a")
    first = threading.Thread(target=forum.work, args=["adjudicate"])
    first.start()
    assert under_way.wait(60)
    forum.send("created", "next", "/r 1d8", thread="b")
    forum.send("created", "roll", "/r 1d6", by="ben", thread="c")
    meanwhile = played(forum)
    go_on.set()
    first.join()
    assert (meanwhile, played(forum)) == (["roll"], ["roll", "slow", "next"])


def test_old_work_is_forgotten(monkeypatch):
    spent, now = iter([0, 2]), [0]
    monkeypatch.setattr(workload, "processor_seconds", lambda: next(spent))
    monkeypatch.setattr(workload, "monotonic", lambda: now[0])
    load = workload.Workload()
    with load.charged_to("ana"):
        pass
    assert list(load.burdens()) == ["ana"]
    now[0] = 4 * workload.HALF_LIFE_SECONDS
    assert load.burdens() == {}
