import re

import pytest
import requests

from service.access import links, sessions
from service.problems import Problem
from service.storage import tables
from tests.support.duels import fight_duel
from tests.support.visitors import Visitor, issue, words


def test_a_link_becomes_a_cookie_and_neither_is_stored(forum):
    token, visitor = issue(forum, "admin", "gm").token, Visitor(forum)
    answer = visitor.client.get(f"/access/{token}")
    assert (answer.status_code, answer.location) == (303, "/console/main/")
    cookie = answer.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    assert token not in cookie + visitor.page("/console/main/access")
    stored = repr(forum.rows(tables.access_links) + forum.rows(tables.sessions))
    assert token not in stored
    assert re.match("[^=]+=([^;]+)", cookie)[1] not in stored


def test_behind_https_the_cookie_is_secure_and_bound_to_the_host(harness):
    harness.start({"public_url": "https://dice.example.org"})
    cookie = harness.client.get(f"/access/{issue(harness, 'player', 'ana').token}").headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie


def test_revoking_ends_the_sessions_and_the_token_at_once(on_each_database):
    harness = on_each_database.start()
    master, admin = Visitor(harness).enter("master", "gm"), Visitor(harness).enter("admin", "root")
    assert master.get("/desk/main/").status_code == master.api("/games").status_code == 200
    assert "revoked" in admin.post("/console/main/access/1/revoke").text
    assert master.get("/desk/main/").status_code == master.api("/games").status_code == 401
    assert "has been revoked" in master.get(f"/access/{master.token}").text


def test_the_console_shows_a_new_link_once(forum, visit):
    forum.roll("1d6", by="ana")
    admin = visit("admin", "root")
    link = re.search(
        r"http://localhost/access/\w+", admin.post("/console/main/access", user="@ANA", role="player").text
    )
    assert "Thread 55" in visit().page(link[0])
    assert link[0] not in admin.page("/console/main/access")
    answer = admin.post("/console/main/access", user="@nemo", role="player")
    assert (answer.status_code, "Nobody has posted as @nemo" in answer.text) == (400, True)


def test_a_link_makes_nobody_a_master_but_an_appointment_does(forum, visit):
    duel, other = fight_duel(forum), fight_duel(forum, thread="56")
    assert "not known as a master" in issue(forum, "master", "cleo").warning
    cleo = visit("master", "cleo")
    assert cleo.get("/desk/main/").status_code == 403
    forum.roll("1d6", by="cleo")
    forum.roll("master @cleo", by="gm")
    desk = cleo.page("/desk/main/")
    assert (duel.desk_fight in desk, other.game in desk) == (True, False)


def test_a_master_by_group_loses_the_desk_with_the_group(harness, visit):
    harness.start(master_groups=["Masters"])
    harness.roll("1d6", author={"id": "9", "name": "cleo", "groups": ["masters"]})
    cleo = visit("master", "cleo")
    assert cleo.get("/desk/main/").status_code == 200
    harness.roll("1d6", by="cleo")
    assert cleo.get("/desk/main/").status_code == 403


def test_a_master_s_player_link_opens_no_desk(forum, visit):
    duel, gm = fight_duel(forum), visit("player", "gm")
    assert gm.get("/desk/main/").status_code == gm.get(duel.desk_fight).status_code == 403


def test_an_api_token_opens_no_page(forum, visit):
    visitor = visit()
    visitor.token = issue(forum, "admin", "gm", api_only=True).token
    assert visitor.get(f"/access/{visitor.token}").status_code == 404
    assert visitor.api("/rolls").status_code == 200


def test_a_browser_keeps_its_links_but_is_one_user_of_a_forum(harness, visit):
    harness.start({"forums": {"other": {"kind": "manual"}}})
    browser = visit("admin", "gm").enter("player", "gm").enter("admin", "eve", "other")
    assert browser.get("/console/main/").status_code == browser.get("/console/other/").status_code == 200
    browser.enter("player", "ana")
    assert (browser.get("/console/main/").status_code, browser.get("/console/other/").status_code) == (403, 200)
    browser.post("/access/")
    assert browser.get("/console/other/").status_code == 401
    assert harness.rows(tables.sessions) == []


def test_a_link_that_is_opened_again_and_again_keeps_only_its_newest_sessions(forum, monkeypatch):
    monkeypatch.setattr(sessions, "BROWSERS_PER_LINK", 2)
    token, browsers = issue(forum, "admin", "gm").token, [forum.app.test_client() for _ in range(3)]
    for browser in browsers:
        browser.get(f"/access/{token}")
    assert [browser.get("/console/main/").status_code for browser in browsers] == [401, 200, 200]


def test_a_form_counts_only_from_our_page_in_this_session(forum, visit):
    admin, other = visit("admin", "gm"), visit("admin", "gm")

    def send(csrf, site="same-origin"):
        form = {"csrf": csrf, "user": "8", "role": "admin"}
        return admin.client.post("/console/main/access", data=form, headers={"Sec-Fetch-Site": site}).status_code

    own = admin.csrf()
    # A neighbouring host could plant the browser's cookie, but does not know the session's.
    other.client.set_cookie("rollwarden_browser", admin.client.get_cookie("rollwarden_browser").value)
    assert [send(""), send("é"), send(other.csrf()), send(own, "same-site"), send(own)] == [403, 403, 403, 403, 200]


@pytest.mark.parametrize(
    ("role", "user", "name", "cause"),
    [("king", "7", "", "role must be"), ("player", " ", "", "Name the user"), ("player", "7", "Ana", "manual forum")],
)
def test_an_unfit_link_is_not_issued(forum, role, user, name, cause):
    with pytest.raises(Problem, match=cause), forum.service.database.write() as connection:
        links.issue(connection, forum.forum, role, user, name=name)


def test_the_command_issues_lists_and_revokes_for_a_running_service(installation, bridge):
    installation.connect(bridge)
    link = installation.succeed("access", "--forum", "main", "--role", "master", "--user", "1").strip()
    installation.serve()
    with requests.Session() as browser:
        assert "No fight awaits a verdict" in words(browser.get(link, timeout=30).text)
        assert re.search(r"^1 +master +1 ", installation.succeed("access", "--forum", "main", "--list"), re.M)
        installation.succeed("access", "--forum", "main", "--revoke", "1")
        assert browser.get(f"{installation.url}/desk/main/", timeout=30).status_code == 401
    assert link.rpartition("/")[2] not in installation.output
    unknown = installation.run("access", "--forum", "main", "--revoke", "2")
    assert (unknown.returncode, unknown.stderr) == (1, "Error: The forum main has no link number 2.\n")
