"""Repeats, edits and deletions."""

from datetime import UTC, datetime, timedelta

import pytest

from service.storage.tables import entries, inbox, posts

JUMP = "I leap. [roll=Jump]1d20+5[/roll]"


@pytest.fixture
def forum(on_each_database):
    return on_each_database.start(bot_user_id="bot")


def kinds(forum):
    return [record["type"] for record in forum.records()[1:]]


def rolled(forum, text=JUMP, **details):
    forum.send("created", "1", text, **details)
    (reply,) = forum.work()
    return reply


def test_a_repeated_delivery_does_nothing(forum):
    message = forum.send("created", "1", JUMP)
    forum.deliver(message)
    assert len(forum.work()) == 1
    forum.deliver(message)
    assert forum.work() == []
    assert kinds(forum) == ["command"]


def test_an_older_version_does_nothing_even_by_a_microsecond(forum):
    now = datetime.now(UTC)
    rolled(forum, at=now)
    forum.send("edited", "1", JUMP + " [roll]1d4[/roll]", at=now - timedelta(microseconds=1))
    assert forum.work() == []
    forum.send("edited", "1", JUMP + " [roll]1d4[/roll]", at=now + timedelta(microseconds=1))
    assert len(forum.work()) == 1


def test_a_save_that_changes_nothing_is_no_edit(forum):
    rolled(forum)
    forum.send("edited", "1", JUMP)
    assert forum.work() == []
    assert kinds(forum) == ["command"]


@pytest.mark.parametrize(
    "reworded",
    [
        "I soar. [roll=Jump]1d20+5[/roll] [roll]1d6[/roll]",
        "[roll]1d6[/roll] I leap. [roll=Jump]1d20+5[/roll]",
        '[DICE="jump"]1D20 + 5[/DICE]\n/r 1d6',
    ],
    ids=["prose", "order", "spelling"],
)
def test_an_edit_of_prose_or_order_is_logged_and_not_answered(forum, reworded):
    rolled(forum, JUMP + " [roll]1d6[/roll]")
    forum.send("edited", "1", reworded)
    assert forum.work() == []
    assert forum.records()[-1]["change"] == "prose"
    assert [row.edited for row in forum.rows(entries) if row.roll] == [True, True]


def test_an_added_tag_is_rolled_in_a_new_slot_and_marked(forum):
    rolled(forum)
    forum.send("edited", "1", "[roll]1d8[/roll] " + JUMP)
    (reply,) = forum.work()
    assert [(result["command"], result["roll"]) for result in reply["results"]] == [("1d8", 2)]
    assert "Added by an edit" in reply["text"]
    assert (forum.records()[-1]["slot"], forum.records()[-1]["context"]["edited"]) == (1, True)


def test_a_second_copy_of_a_tag_is_a_new_roll(forum):
    rolled(forum)
    forum.send("edited", "1", JUMP + JUMP)
    assert [result["roll"] for result in forum.work()[0]["results"]] == [2]


def test_a_mended_tag_is_rolled_but_an_unmended_one_is_not_refused_again(forum):
    rolled(forum, "[roll]1d2 0[/roll] [roll]1d0[/roll]")
    forum.send("edited", "1", "[roll]1d20[/roll] [roll]1d0[/roll]")
    (reply,) = forum.work()
    assert [(result["command"], result["status"]) for result in reply["results"]] == [("1d20", "ok")]
    assert [record["slot"] for record in forum.records()[1:]] == [0, 1, 2]


def test_a_tag_added_to_a_post_of_prose_is_marked_too(forum):
    forum.send("created", "1", "I leap.")
    forum.send("edited", "1", JUMP)
    assert "Added by an edit" in forum.work()[0]["text"]


def test_a_tag_added_by_someone_else_is_refused(forum):
    rolled(forum)
    forum.send("edited", "1", JUMP + "[roll]1d8[/roll]", editor="1")
    (result,) = forum.work()[0]["results"]
    assert (result["status"], result["dice"]) == ("refused", [])
    assert "other than the post's author" in result["message"]


def test_a_masters_command_is_refused_from_an_edit(forum):
    rolled(forum, by="gm")
    forum.send("edited", "1", JUMP + "[roll]npc Troll hp=9[/roll]", by="gm")
    assert forum.work()[0]["results"][0]["status"] == "refused"


@pytest.mark.parametrize(
    "changed",
    ["[roll=Jump]1d20+9[/roll]", "[roll=Attack]1d20+5[/roll]", "I stay.", "[roll]1d100[/roll]", f"> {JUMP}"],
    ids=["command", "label", "removed", "replaced", "quoted"],
)
def test_changing_an_accepted_tag_rolls_nothing_and_is_noticed_once(forum, changed):
    total = rolled(forum)["results"][0]["outcome"]["total"]
    forum.send("edited", "1", changed)
    (notice,) = forum.work()
    assert notice["results"] == []
    assert f"`1d20+5` = **{total}**" in notice["text"]
    forum.send("edited", "1", changed + "\n\nMore prose.")
    assert forum.work() == []
    assert kinds(forum) == ["command", "edit", "edit"]


def test_putting_the_tag_back_lets_an_added_one_roll(forum):
    rolled(forum)
    forum.send("edited", "1", "[roll]1d8[/roll]")
    forum.send("edited", "1", JUMP + "[roll]1d8[/roll]")
    notice, reply = forum.work()
    assert (notice["results"], [result["command"] for result in reply["results"]]) == ([], ["1d8"])


def test_a_deletion_is_noticed_and_a_restoration_rolls_nothing(forum):
    rolled(forum)
    deletion = forum.send("deleted", "1")
    forum.deliver(deletion)
    (notice,) = forum.work()
    assert (notice["results"], "was deleted" in notice["text"]) == ([], True)
    assert forum.rows(entries)[1].deleted
    forum.send("restored", "1", JUMP)
    forum.deliver(deletion)
    assert forum.work() == []
    assert kinds(forum) == ["command", "deletion", "restoration"]
    assert not forum.rows(entries)[1].deleted


def test_deleting_a_post_whose_tags_were_all_refused_is_no_news(forum):
    rolled(forum, "[roll]1d0[/roll]")
    forum.send("deleted", "1")
    assert forum.work() == []


def test_of_an_edit_that_overtakes_its_creation_the_first_text_seen_counts(forum):
    now = datetime.now(UTC)
    forum.send("edited", "1", "[roll]1d8[/roll]", created_at=now, at=now + timedelta(seconds=5))
    forum.send("created", "1", JUMP, at=now)
    (reply,) = forum.work()
    assert [result["command"] for result in reply["results"]] == ["1d8"]


def test_a_deletion_that_overtakes_its_creation_is_remembered(forum):
    now = datetime.now(UTC)
    forum.deliver({"type": "post.deleted", "timestamp": (now + timedelta(seconds=5)).isoformat(), "data": {"id": 1}})
    assert forum.work() == []
    forum.send("created", "1", JUMP, at=now)
    reply, notice = forum.work()
    assert (reply["results"][0]["status"], reply["thread_id"], notice["results"]) == ("ok", "55", [])
    assert kinds(forum) == ["command", "deletion"]


@pytest.mark.parametrize(("kind", "age"), [("edited", timedelta(seconds=30)), ("created", timedelta(days=1))])
def test_a_post_from_before_the_forum_was_connected_is_not_rolled(forum, kind, age):
    forum.send(kind, "1", JUMP, created_at=datetime.now(UTC) - age)
    assert forum.work() == []
    assert forum.rows(posts) == []


def test_a_new_post_is_rolled_although_the_forums_clock_is_a_little_behind(forum):
    assert rolled(forum, at=datetime.now(UTC) - timedelta(seconds=30))["results"][0]["status"] == "ok"


def test_the_bots_own_post_is_never_rolled(forum):
    forum.send("created", "1", JUMP, by="bot")
    assert forum.work() == []


def test_a_post_that_never_had_a_tag_leaves_no_text_behind(harness):
    harness.start().send("created", "1", "The zanzibar marmoset waits.\n\n> [roll]1d6[/roll]")
    harness.send("edited", "1", "The zanzibar marmoset leaves.")
    assert (harness.work(), harness.rows(inbox)) == ([], [])
    assert not any(b"marmoset" in path.read_bytes() for path in harness.data.rglob("*") if path.is_file())


def test_waiting_posts_go_in_forum_order(forum):
    now = datetime.now(UTC)
    forum.send("created", "12", "/r 1d6", at=now + timedelta(seconds=1))
    forum.send("created", "10", "/r 1d6", at=now)
    forum.send("created", "9", "/r 1d6", at=now)
    assert [(reply["reply_to"], reply["results"][0]["roll"]) for reply in forum.work()] == [
        ("9", 1),
        ("10", 2),
        ("12", 3),
    ]
