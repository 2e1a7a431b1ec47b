"""What all pages share: errors, headers and language."""

from gettext import NullTranslations

import pytest

from service.problems import DatabaseUnavailable
from service.wording import speech
from tests.support.bridge import event
from tests.support.duels import fight_duel
from tests.support.visitors import words


@pytest.mark.parametrize(("fault", "status"), [(DatabaseUnavailable("at db.internal"), 503), (KeyError("inner"), 500)])
def test_a_failure_is_a_plain_page_and_its_log_line_holds_no_token(forum, visit, monkeypatch, caplog, fault, status):
    def fail():
        raise fault

    admin = visit("admin", "gm")
    monkeypatch.setattr(forum.service.database, "snapshot", fail)
    monkeypatch.setattr(forum.service.database, "read", fail)
    page, api = admin.get("/games/0123456789abcdef"), admin.api("/games")
    assert (page.status_code, page.mimetype, api.status_code, list(api.json)) == (
        status,
        "text/html",
        status,
        ["error"],
    )
    assert not any(word in page.text + api.text for word in ("Traceback", "internal", "inner"))
    assert caplog.records
    assert "0123456789abcdef" not in caplog.text


def test_webhooks_and_the_health_check_get_no_cookie(forum):
    for answer in (forum.deliver(event("created", "1", "hello")), forum.client.get("/healthz")):
        assert (answer.status_code, "Set-Cookie" in answer.headers) == (200, False)


def test_only_fingerprinted_files_are_cached(forum, visit):
    page = visit().get("/")
    stylesheet = page.text.partition('rel="stylesheet" href="')[2].partition('"')[0]
    assert page.headers["Cache-Control"] == "no-store"
    with visit().get(stylesheet) as answer:
        assert "immutable" in answer.headers["Cache-Control"]


class Marked(NullTranslations):
    """Stands in for every catalogue, so that a text that bypasses gettext stands out."""

    def __init__(self, lang):
        self.lang = lang

    def gettext(self, message):
        return f"<{self.lang}>{message}"

    def ngettext(self, singular, plural, n):
        return self.gettext(singular if n == 1 else plural)


def test_a_game_s_pages_speak_its_language_and_others_the_browser_s(harness, visit, monkeypatch):
    harness.start(system="duello", lang="it")
    duel, master = fight_duel(harness), visit("master", "gm")
    monkeypatch.setattr(speech, "_translations", Marked)
    headers = {"Accept-Language": "nl, pl-PL;q=0.8, de;q=0.5"}
    spoken = dict.fromkeys((duel.game_page, duel.report_page, duel.desk_game, duel.desk_fight), "it")
    for address, lang in (spoken | dict.fromkeys(("/", "/desk/main/", "/odds", "/nothing"), "pl")).items():
        page = master.client.get(address, headers=headers).text
        assert f'<html lang="{lang}">' in page
        assert f"<{lang}>Every roll is logged" in words(page)
        # A translation is text too.
        assert f"<{lang}>" not in page
