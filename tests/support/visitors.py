"""People at the pages of a harness, as a browser without scripts would have them."""

import re
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser

from service.access import links
from service.web.app import make_app
from tests.support.bridge import USER_IDS


class Visitor:
    """Has cookies of their own. What they post is played at once, unless the worker is `idle`."""

    def __init__(self, harness, idle=False):
        self.harness = harness
        wake = (lambda job, forum: None) if idle else (lambda job, forum: harness.work())
        self.app = make_app(replace(harness.service, wake=wake))
        self.client = self.app.test_client()
        self.token = None

    def enter(self, role, user, forum="main", **details):
        self.token = issue(self.harness, role, user, forum, **details).token
        assert self.client.get(f"/access/{self.token}").status_code == 303
        return self

    def get(self, address, **query):
        return self.client.get(address, query_string=query or None, follow_redirects=True)

    def page(self, address, **query):
        answer = self.get(address, **query)
        assert answer.status_code == 200, answer.text
        return answer.text

    def post(self, address, **fields):
        return self.client.post(address, data={"csrf": self.csrf(), **fields}, follow_redirects=True)

    def csrf(self):
        """From a page with a form. Without practice or a link there is none, and so no token."""
        found = re.search(r'name="csrf" value="(\w+)"', self.get("/access/" if self.token else "/").text)
        return found[1] if found else ""

    def api(self, path, **query):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.get(f"/api/v1{path}", query_string=query or None, headers=headers)


def issue(harness, role, user, forum="main", **details):
    with harness.service.database.write() as connection:
        return links.issue(connection, harness.service.forums[forum], role, USER_IDS.get(user, user), **details)


def words(html):
    """What a reader sees, on one line."""
    html = re.sub(r"</?(?:a|strong|em|code|mark|span|s|time)\b[^>]*>", "", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).replace("\u200b", "").split())


def elements(html):
    """Every element, as its name and attributes."""
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, dict(attributes)))
    parser.feed(html)
    return found


def link_to(html, text):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>\s*{re.escape(text)}', html)[1])
