import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.visitors import Visitor, link_to, words


@pytest.fixture
def admin(on_each_database):
    return Visitor(on_each_database.start()).enter("admin", "root")


def labels(page):
    return re.findall(r"L\d+", words(page))


def test_the_log_is_paged_without_a_gap_while_it_grows(admin):
    admin.harness.post("".join(f"[roll=L{n}]1d6[/roll]" for n in range(30)))
    first = admin.page("/console/main/", player="ana")
    admin.harness.roll("1d6")
    second = admin.page(link_to(first, "Earlier rolls"))
    assert labels(first) + labels(second) == [f"L{n}" for n in reversed(range(30))]
    assert "Earlier rolls" not in second


def test_each_filter_finds_its_rolls_on_the_page_and_in_the_csv(admin):
    harness = admin.harness
    for n, (by, thread) in enumerate([("ana", "55"), ("ben", "55"), ("ana", "56"), ("ben", "56"), ("ana", "56")], 1):
        harness.send("created", str(n), f"[roll=L{n}]1d20 vs 10[/roll]", by=by, thread=thread)
    harness.work()
    harness.send("edited", "1", "Now with prose. [roll=L1]1d20 vs 10[/roll]")
    harness.send("deleted", "2", by="ben")
    harness.work()
    harness.roll('correct roll=1 vs 5 reason="easier"', by="gm", thread="56")
    harness.roll('void 2 reason="twice"', by="gm", thread="56")
    game, today = harness.forum.log.game_id("thread", "56"), datetime.now(UTC).date()
    day = timedelta(days=1)
    for query, expected in [
        ({"game": game}, "L5 L4 L3"),
        ({"player": "BEN"}, "L4 L2"),
        ({"player": "7", "game": game}, "L5 L3"),
        ({"player": "nemo"}, ""),
        ({"flag": "edited"}, "L1"),
        ({"flag": "deleted"}, "L2"),
        ({"flag": "corrected"}, "L3"),
        ({"flag": "void", "player": "ben", "game": game}, "L4"),
        ({"flag": "void", "player": "ana"}, ""),
        ({"from": today - day, "to": today}, "L5 L4 L3 L2 L1"),
        ({"from": today + day}, ""),
        ({"to": today - 2 * day}, ""),
    ]:
        assert labels(admin.page("/console/main/", **query)) == expected.split(), query
        rows = csv.DictReader(io.StringIO(admin.page("/console/main/rolls.csv", **query)))
        assert [row["label"] for row in rows] == expected.split(), query


def test_a_histogram_counts_public_dice_only(admin):
    faces = [die["face"] for die in admin.harness.roll("60d6")["dice"]]
    admin.harness.roll("secret 9d6;", by="gm")
    admin.harness.roll("9d6", by="gm", visibility="whisper")
    admin.harness.roll("9d6", thread="90", visibility="private")
    table = " ".join(f"{face} {faces.count(face)} 10.0" for face in range(1, 7))
    assert table in words(admin.page("/console/main/dice"))
    assert table in words(admin.page("/console/main/dice", player="ana"))
    assert "No die has been counted" in admin.page("/console/main/dice", player="gm")


def test_a_parked_reply_shows_its_cause_and_can_be_sent_again(admin):
    harness = admin.harness
    assert "All is well" in admin.page("/console/main/health")
    harness.bridge.trouble = lambda reply: 403 if reply["thread_id"] == "55" else 503
    harness.send("created", "1", "[roll]1d6[/roll]")
    harness.send("created", "2", "[roll]1d6[/roll]", thread="56")
    harness.work()
    assert re.search("Parked.*answered 403.*Postponed.*answered 503", words(admin.page("/console/main/replies")))
    assert "1 reply is parked" in admin.page("/console/main/health")
    harness.bridge.trouble = lambda reply: None
    assert "No reply is parked" in admin.post("/console/main/replies/1/retry").text
    assert "1" in [reply["reply_to"] for reply in harness.bridge.replies]
    assert admin.post("/console/main/replies/1/retry").status_code == 404


def test_the_downloaded_log_verifies(harness, installation):
    admin = Visitor(harness.start()).enter("admin", "root")
    harness.roll("3d6")
    harness.roll("secret 1d20", by="gm")
    download = installation.folder / "log.jsonl"
    download.write_bytes(admin.get("/console/main/log.jsonl").data)
    installation.succeed("verify", download, "--key", harness.forum.log.verifier_key)
