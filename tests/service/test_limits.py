"""The service's own limits, and posts that it cannot play."""

from datetime import UTC, datetime, timedelta

import pytest

from rules import engine
from service.storage.tables import entries, posts
from service.wording.reply import length
from tests.support.bridge import event, signed


def statuses(reply):
    return [result["status"] for result in reply["results"]]


def test_fifty_commands_are_played_and_fifty_one_get_one_refusal(harness):
    harness.start()
    assert statuses(harness.post("[roll]1d6[/roll]" * 50)) == ["ok"] * 50
    (result,) = harness.post("[roll]1d6[/roll]" * 51)["results"]
    assert (result["status"], result["dice"]) == ("refused", [])
    assert "the limit is 50" in result["message"]
    harness.send("edited", "n2", "[roll]1d6[/roll]" * 50)
    assert statuses(harness.work()[0]) == ["ok"] * 50


def test_a_flood_of_unclosed_tags_gets_one_short_answer(harness):
    reply = harness.start().post("[roll]" * 50_000)
    assert (statuses(reply), len(reply["text"]) < 1000) == (["refused"], True)


def test_the_dice_of_a_post_are_limited_and_the_reply_fits(harness):
    reply = harness.start().post("[roll]1000d1000000[/roll]" * 11)
    assert statuses(reply) == ["ok"] * 10 + ["refused"]
    assert len(reply["results"][0]["dice"]) == 1000
    assert length(reply["text"]) <= 32_000


def test_a_reply_fits_a_small_forum_with_its_evidence(harness):
    reply = harness.start(max_length=2000).post(f"[roll={'🎲' * 150}]20d6[/roll]" * 50)
    assert statuses(reply) == ["ok"] * 50
    assert length(reply["text"]) <= 2000
    assert "does not fit" in reply["text"]
    assert "rw1-" in reply["text"]


@pytest.mark.parametrize("together", [True, False], ids=["in one commit", "one by one"])
def test_commands_a_minute_go_by_the_posts_own_times(on_each_database, together):
    forum = on_each_database.start({"limits": {"commands_per_minute": 3}})
    now = datetime.now(UTC)
    for post, (by, seconds) in enumerate([("ana", 0), ("ana", 30), ("ben", 31), ("ana", 61)]):
        forum.send("created", str(post), "/r 1d6; 1d6", by=by, thread=str(post), at=now + timedelta(seconds=seconds))
        if not together:
            forum.work()
    forum.work()
    assert [statuses(reply) for reply in forum.bridge.replies] == [["ok", "ok"], ["ok", "refused"], *[["ok", "ok"]] * 2]
    assert "the limit is 3" in forum.bridge.replies[1]["results"][1]["message"]


def test_the_rules_limits_are_settings(harness):
    harness.start({"limits": {"dice_per_command": 5}})
    assert [harness.roll(command)["status"] for command in ("5d6", "6d6")] == ["ok", "refused"]


def test_any_text_at_all_is_stored_and_answered(on_each_database):
    forum = on_each_database.start()
    reply = forum.post("\0 \ud800 [roll=\0\udfff]1d6[/roll] [roll]1d\0[/roll]", by="ana\u202e")
    assert statuses(reply) == ["ok", "refused"]


def test_refused_deliveries_store_nothing(harness):
    harness.start({"limits": {"webhook_bytes": 2000}})
    headers, body = signed(event("created", "1", "/r 1d6"))
    assert harness.client.post("/hooks/main", data=body + " ", headers=headers).status_code == 401
    assert harness.client.post("/hooks/other", data=body, headers=headers).status_code == 404
    assert harness.deliver("{not json").status_code == 400
    assert harness.deliver(event("created", "1", "/r 1d6" + " " * 2000)).status_code == 413
    assert harness.rows(posts) == []


def test_a_post_that_fails_three_times_is_answered_so_and_its_game_goes_on(on_each_database, monkeypatch):
    forum = on_each_database.start()
    tries = []
    read = engine.read

    def failing_read(typed, *rest):
        if typed == "1d13":
            tries.append(typed)
            raise ZeroDivisionError
        return read(typed, *rest)

    monkeypatch.setattr(engine, "read", failing_read)
    forum.send("created", "1", "/r 1d6; 1d13")
    forum.send("created", "2", "/r 1d6")
    failed, following = forum.work()
    assert (len(tries), statuses(failed)) == (3, ["refused", "refused"])
    assert "failed on this post" in failed["text"]
    assert following["results"][0]["roll"] == 1
    assert [record["status"] for record in forum.records()[1:]] == ["failed", "failed", "ok"]


def test_a_huge_label_is_not_stored_again_for_each_command(harness):
    reply = harness.start().post(f"[roll={'x' * 500_000}]{'1d6;' * 50}[/roll]")
    assert {result["label"] for result in reply["results"]} == {"x" * 499 + "…"}
    assert sum(len(row.text) for row in harness.rows(entries)) < 600_000
