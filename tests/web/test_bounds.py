"""No page grows with its fight, game or post, and all that a page leaves out is on a further one."""

import json
import re
from dataclasses import replace
from html import unescape

import pytest
from sqlalchemy import event

from rules import codec
from service.storage.tables import entries
from service.web import console, fight_story
from tests.support.crowds import copy_characters, copy_exchanges
from tests.support.duels import fight_duel
from tests.support.visitors import Visitor, issue, words


def cost_of(harness, monkeypatch, ask):
    """Of asking a second time: the answer's bytes, the queries, and the records decoded."""
    assert ask().status_code == 200
    queries, decoded, engine, decode = [], [], harness.service.database.engine, codec._decoded

    def note(*_):
        queries.append(1)

    with monkeypatch.context() as patch:
        patch.setattr(codec, "_decoded", lambda *record: decoded.append(1) or decode(*record))
        event.listen(engine, "before_cursor_execute", note)
        size = len(ask().data)
        event.remove(engine, "before_cursor_execute", note)
    return size, len(queries), len(decoded)


def followed(visitor, address, text):
    """That page, and each that the link with this text leads on to."""
    while address:
        yield (page := visitor.page(address))
        found = re.search(rf'href="([^"]*)"[^>]*>{text}<', page)
        address = found and unescape(found[1]).partition("#")[0].removeprefix("http://localhost")


def with_a_point_of_its_own(exchange):
    return replace(exchange, marks=("healed",), damage=exchange.number)


def test_no_page_costs_more_in_a_fight_and_a_game_of_five_times_the_size(on_each_database, monkeypatch):
    harness = on_each_database.start(system="duello", lang="en")
    duel, admin = fight_duel(harness), Visitor(harness).enter("admin", "gm")
    harness.roll("npc Orc hp=5", by="gm")
    pages = [duel.report_page, duel.desk_fight, duel.game_page, duel.desk_game, "/desk/main/", "/console/main/"]
    pages += [f"{duel.game_page}/{part}" for part in ("odds?q=1d6", "sheets/1", "rules")]
    pages += [f"{duel.desk_game}/{part}" for part in ("rulebook?book=pbta", "tables")]
    asked = {page: lambda page=page: admin.get(page) for page in pages}
    asked |= {
        path: lambda path=path: admin.api(f"/games/{duel.game}/{path}", limit=200) for path in ("sheets", "fights/1")
    }
    costs = []
    for size in (200, 1000):
        copy_exchanges(harness.service.database, duel.game, size, with_a_point_of_its_own)
        copy_characters(harness.service.database, duel.game, size)
        costs.append({name: cost_of(harness, monkeypatch, ask) for name, ask in asked.items()})
    small, large = costs
    grown = {name for name in asked if any(b > 1.1 * a for a, b in zip(small[name], large[name], strict=True))}
    assert not grown, {name: (small[name], large[name]) for name in grown}
    assert max(size for size, _, _ in large.values()) < 150_000


def test_every_exchange_and_point_of_a_long_fight_is_on_some_page(forum, visit):
    duel, admin = fight_duel(forum), visit("admin", "gm")
    copy_exchanges(forum.service.database, duel.game, 70, with_a_point_of_its_own)

    parts = "".join(followed(admin, duel.report_page, "Later exchanges"))
    assert re.findall(r'<li id="exchange-(\d+)"', parts) == [str(number) for number in range(1, 71)]
    points = words("".join(followed(admin, duel.desk_fight, "More points to check")))
    assert all(points.count(f"healed {number} as a player") == 1 for number in range(20, 71))

    answers = [admin.api(f"/games/{duel.game}/fights/1", limit=30).json]
    while answers[-1]["next"]:
        answers.append(admin.api(answers[-1]["next"].partition("/api/v1")[2]).json)
    whole = admin.api(f"/games/{duel.game}/fights/1").json
    assert (len(answers), len(whole["exchanges"]), whole["next"]) == (3, 70, None)
    for field in ("exchanges", "points"):
        assert [one for answer in answers for one in answer[field]] == whole[field]


def test_a_long_fights_chart_ends_on_its_last_hit_points(forum, visit, monkeypatch):
    monkeypatch.setattr(fight_story, "MOST_CHARTED", 5)
    duel, admin = fight_duel(forum), visit("admin", "gm")
    copy_exchanges(forum.service.database, duel.game, 23)
    last = admin.api(f"/games/{duel.game}/fights/1").json["exchanges"][-1]
    rows = re.findall(r'<th scope="row">(\d+)</th>(.*)', admin.page(duel.report_page))
    assert [int(step) for step, _ in rows] == [0, 5, 10, 15, 20, 23]
    assert f">{last['hp']}<" in rows[-1][1]


def test_every_character_is_on_some_page_and_can_be_asked_about(forum, visit):
    duel, admin = fight_duel(forum), visit("admin", "gm")
    forum.roll("npc Orc hp=5 luck=7", by="gm")
    copy_characters(forum.service.database, duel.game, 210)

    pages = "".join(followed(admin, duel.game_page, "More sheets"))
    assert re.findall(r'/sheets/(\d+)"', pages) == [str(number) for number in range(1, 211)]
    assert len(admin.api(f"/games/{duel.game}/sheets").json["items"]) == 210
    first = admin.api(f"/games/{duel.game}/sheets", limit=200).json
    rest = admin.api(first["next"].partition("/api/v1")[2]).json
    assert [one["id"] for one in first["items"] + rest["items"]] == [f"c{number}" for number in range(1, 211)]
    assert rest["next"] is None
    assert 'value="c5"' not in admin.page(f"{duel.game_page}/odds")
    assert "10.5" in words(admin.page(f"{duel.game_page}/odds", q="1d6+luck as=Extra5"))


def test_a_report_shortens_a_huge_post(forum, visit):
    forum.roll("game plain turns=order", by="gm")
    forum.roll("sheet Mira hp=10", by="ana")
    forum.roll("npc Orc hp=50", by="gm")
    forum.roll("fight Mira vs Orc", by="gm")
    forum.post("Opening words. " + "word " * 50_000 + "[roll]damage Orc 1d6[/roll]", by="gm")
    (fight,) = visit("admin", "gm").api(f"/games/{forum.rows(entries)[-1].game}/fights").json["items"]
    page = visit().page(fight["report"])
    assert len(page) < 30_000 and "Opening words." in page and "damage Orc 1d6" in page


@pytest.mark.parametrize(("edits", "length"), [(30, 10), (4, 60_000)])
def test_a_receipt_has_the_latest_edits_and_leads_to_the_others(forum, visit, edits, length):
    forum.send("created", "1", "[roll]1d20[/roll]")
    forum.work()
    forum.roll("void 1 reason=slip", by="gm")
    for number in range(edits):
        forum.send("edited", "1", f"[roll]1d20[/roll] version-{number}- " + "x" * length)
        forum.work()
    address = f"/r/{next(row.receipt for row in forum.rows(entries) if row.roll)}"
    visitor = visit()

    pages = list(followed(visitor, address, "Earlier changes"))
    assert max(map(len, pages)) < 4 * length + 60_000
    assert "reason=slip" in words(pages[0])
    shown = [re.findall(r"version-(\d+)-", "".join(re.findall("<blockquote.*", page))) for page in reversed(pages)]
    assert [int(number) for page in shown for number in page] == list(range(edits))

    found = set()
    while address:
        answer = visitor.get(address if ".json" in address else f"{address}.json")
        found |= {int(number) for number in re.findall(r"version-(\d+)-", json.dumps(answer.json["later"]))}
        address = answer.headers.get("Link", "<")[1:].partition(">")[0]
    assert found == set(range(edits))


def test_every_link_is_on_some_page_of_the_console_and_one_is_revoked_where_it_stands(forum, visit, monkeypatch):
    monkeypatch.setattr(console, "LINKS_A_PAGE", 4)
    admin = visit().enter("admin", "root")
    for number in range(9):
        issue(forum, "player", f"user{number}")
    pages = list(followed(admin, "/console/main/access", "Earlier links"))
    shown = [[int(id) for id in re.findall(r"Revoke link (\d+)", page)] for page in pages]
    assert shown == [[10, 9, 8, 7], [6, 5, 4, 3], [2, 1]]
    answer = admin.post(unescape(re.search(r'action="([^"]*/5/revoke[^"]*)"', pages[1])[1]))
    assert re.findall(r"Revoke link (\d+)", answer.text) == ["6", "4", "3"]


def test_every_players_dice_are_on_some_page_of_the_console(forum, visit, monkeypatch):
    monkeypatch.setattr(console, "DICE_ROWS_A_PAGE", 4)
    for number in range(5):
        forum.roll("1d6+1d8", by=f"user{number}")
    pages = followed(visit().enter("admin", "root"), "/console/main/dice", "More players")
    rows = [re.findall(r">user(\d)</\w+></td>\s*<td>(d\d)", page) for page in pages]
    assert list(map(len, rows)) == [4, 4, 2]
    assert [row for page in rows for row in page] == [(str(number), die) for number in range(5) for die in ("d6", "d8")]


def test_the_consoles_choice_of_games_takes_no_query_for_each(forum, visit, monkeypatch):
    admin, queries = visit().enter("admin", "root"), []
    for threads in (range(3), range(3, 30)):
        for thread in threads:
            forum.roll("status", thread=str(thread), by=f"user{thread}", thread_title=f"Tale {thread}")
        queries.append(cost_of(forum, monkeypatch, lambda: admin.get("/console/main/"))[1])
    assert queries[0] == queries[1] and ">Tale 29</option>" in admin.page("/console/main/")
