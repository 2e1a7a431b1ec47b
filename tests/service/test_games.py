"""Which game a post belongs to, who is a master, and what is kept from whom."""

import json
import re

from service.storage.tables import entries, faces, fights


def test_each_thread_is_a_game(harness):
    harness.start()
    assert [harness.roll("1d6", thread=thread)["roll"] for thread in "aba"] == [1, 1, 2]


def test_a_forum_can_be_one_game(harness):
    harness.start(scope="forum")
    assert [harness.roll("1d6", thread=thread)["roll"] for thread in "ab"] == [1, 2]


def test_a_category_is_one_game_with_its_own_system(harness):
    harness.start(system="rollunder", categories={"12": {"system": "heroic"}})
    assert "total" in harness.roll("check 16", thread="a", category_id=12)["outcome"]
    assert harness.roll("1d6", thread="b", category_id=12)["roll"] == 2
    assert "total" not in harness.roll("check 16", thread="c", category_id=3)["outcome"]


def test_posts_outside_the_named_categories_are_ignored(harness):
    harness.start(only_categories=[12])
    harness.send("created", "1", "/r 1d6", category_id="3")
    assert harness.work() == []
    assert harness.roll("1d6", category_id="12")["status"] == "ok"


def test_status_links_to_the_games_page_only_where_the_game_is_the_thread(harness):
    harness.start(categories={"12": {}})
    (page,) = re.findall(r"/games/\w+", harness.post("/r status")["text"])
    assert harness.client.get(page).status_code == 200
    for elsewhere in ({"category_id": "12"}, {"visibility": "private"}):
        assert "/games/" not in harness.post("/r status", thread="other", **elsewhere)["text"]


def test_a_private_thread_is_a_game_of_its_own(harness):
    harness.start(scope="forum")
    harness.roll("1d6")
    reply = harness.post("/r 1d6", thread="pm", visibility="private")
    assert (reply["visibility"], reply["results"][0]["roll"]) == ("private", 1)
    assert "dice" not in harness.records()[-1]


def test_a_whisper_is_answered_as_one_and_changes_no_sheet(harness):
    harness.start()
    reply = harness.post("/r 1d6; sheet Mario hp=5", visibility="whisper")
    assert (reply["visibility"], [result["status"] for result in reply["results"]]) == ("whisper", ["ok", "refused"])
    assert harness.rows(faces) == []


def test_masters_come_from_ids_groups_and_appointment(on_each_database):
    forum = on_each_database.start(master_groups=["Storytellers"])
    assert forum.roll("npc Troll hp=9", by="ana")["status"] == "refused"
    storyteller = {"id": "3", "name": "dana", "groups": ["storytellers"]}
    assert forum.roll("npc Troll hp=9", author=storyteller)["status"] == "ok"
    assert forum.roll("master @Ana", by="gm")["status"] == "ok"
    assert forum.roll("npc Ogre hp=9", by="ana")["status"] == "ok"
    assert forum.roll("npc Ogre hp=9", by="ana", thread="elsewhere")["status"] == "refused"


def test_taking_a_masters_name_gives_no_rights(harness):
    harness.start().roll("1d6", by="gm")
    assert harness.roll("npc Troll hp=9", author={"id": "66", "name": "gm"})["status"] == "refused"


def test_a_joined_thread_shares_sheets_and_roll_numbers(on_each_database):
    forum = on_each_database.start()
    forum.post("/r sheet Mario str=3; 1d6", thread="1")
    assert forum.roll("game join=1", by="gm", thread="2")["status"] == "ok"
    result = forum.roll("1d1+str", thread="2")
    assert (result["roll"], result["outcome"]["total"]) == (2, 4)


def test_joining_needs_a_master_of_the_other_game_and_a_public_thread(harness):
    harness.start().roll("1d6", thread="1")
    harness.roll("1d6", thread="pm", visibility="private")
    harness.roll("master @ana", by="gm", thread="2")
    assert harness.roll("game join=1", thread="2")["status"] == "refused"
    assert harness.roll("game join=pm", by="gm", thread="2")["status"] == "refused"
    assert harness.roll("game join=unseen", by="gm", thread="2")["status"] == "refused"


def test_a_secret_roll_is_sealed_until_it_is_revealed(on_each_database):
    forum = on_each_database.start()
    reply = forum.post("[roll]secret 1d1000000[/roll]", by="gm")
    stub, sealed = reply["results"][0], json.loads(forum.rows(entries)[-1].sealed)
    assert (stub["status"], stub["roll"], stub.keys() & {"dice", "outcome"}) == ("sealed", 1, set())
    assert forum.records()[-1].keys() & {"proof", "dice", "outcome"} == set()
    total = sealed["outcome"]["total"]
    assert f"**{total}**" not in reply["text"]

    forum.send("deleted", "n1")
    assert f"**{total}**" not in forum.work()[0]["text"]
    assert forum.roll("reveal 1", by="ana")["status"] == "refused"
    opened = forum.post("[roll]reveal 1[/roll]", by="gm")
    assert opened["results"][0]["outcome"]["total"] == total
    assert opened["results"][0]["dice"] == [{"sides": 1000000, "face": total}]
    assert f"**{total}**" in opened["text"]
    assert opened["results"][0]["receipt"] in opened["text"]


def test_a_report_names_edited_posts_and_links_to_the_whole(harness):
    harness.start(system="duello", lang="en")
    harness.roll("sheet Mario dex=60 hp=500 weapon=1d4")
    harness.roll("sheet Luigi dex=60 hp=500 weapon=1d4", by="ben")
    harness.roll("fight Luigi")
    first, second = (
        ("ana", "ben") if harness.roll("accept", by="ben")["outcome"]["order"][0] == "Mario" else ("ben", "ana")
    )
    harness.send("created", "5", "I lunge. [roll]attack[/roll]", by=first, url="https://forum.example.org/p/5")
    harness.work()
    harness.roll("defend", by=second)
    harness.send("edited", "5", "I lunge, feinting. [roll]attack[/roll]", by=first)
    report = harness.post("[roll]report[/roll]")["text"]
    (fight,) = harness.rows(fights)
    assert fight.state == "reported"
    assert "edited" in report
    assert "https://forum.example.org/p/5" in report
    assert f"/fights/{fight.token}" in report
