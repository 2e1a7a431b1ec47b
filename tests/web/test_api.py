import pytest

from service.log.erasure import erase
from tests.support.duels import fight_duel
from tests.support.visitors import Visitor


def test_games_sheets_fights_and_rolls_are_read_as_they_were_played(on_each_database):
    harness = on_each_database.start(system="duello", lang="en")
    duel, ana = fight_duel(harness), Visitor(harness).enter("player", "ana")
    harness.roll('correct exchange=1 damage=7 reason="a deep cut"', by="gm")
    rolled = harness.post("[roll=Jump]2d6+1[/roll]", url="https://forum.example.org/t/55/9")["results"][0]
    game = f"/games/{duel.game}"

    (listed,) = ana.api("/games").json["items"]
    assert (listed["id"], listed["scope_id"], listed["page"]) == (duel.game, "55", f"http://localhost{duel.game_page}")
    assert ana.api(game).json.items() >= {"system": "duello", "lang": "en"}.items()
    mario = ana.api(f"{game}/sheets").json["items"][0]
    assert (mario["name"], mario["owner"], mario["values"]) == ("Mario", "ana", {"dex": 20, "hp": 50, "weapon": "1d6"})

    assert [fight["state"] for fight in ana.api(f"{game}/fights").json["items"]] == ["reported"]
    fight = ana.api(f"{game}/fights/1").json
    (exchange,) = fight["exchanges"]
    assert (exchange["damage"], exchange["hp"]) == (7, 43)
    assert exchange["attack"]["total"] == exchange["attack"]["dice"][0]["face"] + 90
    assert exchange["corrections"] == [{"changes": {"damage": 7}, "reason": "a deep cut"}]
    assert sorted(fighter["damage"] for fighter in fight["fighters"]) == [0, 7]
    assert "+90" in fight["points"][0]

    roll = ana.api(f"{game}/rolls/{rolled['roll']}").json
    assert roll.items() >= rolled.items()
    assert (roll["player"], roll["url"]) == ({"id": "7", "name": "ana"}, "https://forum.example.org/t/55/9")
    assert ana.api(f"{game}/rolls").json["items"][0] == roll


def test_next_leads_through_all_rolls_and_keeps_the_filter(forum, visit):
    for by in ("ana", "ben") * 3:
        forum.roll("1d6", by=by)
    admin, numbers = visit("admin", "root"), []
    path = "/rolls?limit=2&player=7&since=2001-01-01T00:00:00Z"
    while path:
        page = admin.api(path).json
        numbers += [roll["roll"] for roll in page["items"]]
        path = page["next"] and page["next"].removeprefix("http://localhost/api/v1")
    assert numbers == [5, 3, 1]


def test_a_secret_roll_is_open_only_to_a_master_s_token(forum, visit):
    forum.roll("1d6")
    forum.roll("secret 1d20", by="gm")
    path = f"/games/{forum.forum.log.game_id('thread', '55')}/rolls/2"
    sealed, opened = visit("player", "ana").api(path).json, visit("master", "gm").api(path).json
    assert (sealed["status"], opened["status"]) == ("sealed", "ok")
    assert opened.keys() - sealed.keys() == {"command", "label", "dice", "outcome"}


def test_an_erased_roll_keeps_its_dice(forum, visit):
    rolled = forum.post("[roll=Shame]2d6[/roll]")["results"][0]
    erase(forum.service.database, forum.forum.log, "7")
    (roll,) = visit("admin", "root").api("/rolls").json["items"]
    assert (roll["dice"], roll["outcome"]) == (rolled["dice"], rolled["outcome"])
    assert (roll["command"], roll["label"], roll["player"]["name"]) == (None, None, "")


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer rw_0", "Basic YTpi", "Bearer é=,x"])
def test_without_a_token_in_force_nothing_is_read_even_with_a_cookie(forum, visit, header):
    answer = visit("admin", "gm").client.get("/api/v1/games", headers={"Authorization": header} if header else {})
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert "token" in answer.json["error"]


def test_a_bad_argument_is_named(forum, visit):
    answer = visit("admin", "root").api("/rolls", limit=999, since="yesterday")
    assert answer.status_code == 400
    assert "limit: " in answer.json["error"] and "since: " in answer.json["error"]


def test_the_description_covers_every_route(forum):
    description = forum.client.get("/api/v1/openapi.json").json
    routes = [rule for rule in forum.app.url_map.iter_rules() if rule.endpoint.startswith("api.")]
    assert len(description["paths"]) == len(routes)
    assert all(path["get"]["summary"] and "200" in path["get"]["responses"] for path in description["paths"].values())
    assert description["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert description["components"]["schemas"]["Roll"]["properties"]["logged_at"]["format"] == "date-time"
