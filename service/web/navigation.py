"""The links at the top of each page: only those that lead somewhere for this visitor."""

from dataclasses import dataclass

from flask import g, request, url_for

from service.access.members import Member
from service.config.model import PRACTICE
from service.web.context import current_service, speech
from service.web.visitor import member_of, members


@dataclass(frozen=True, slots=True)
class Stop:
    title: str
    section: str
    url: str

    @property
    def current(self) -> bool:
        return bool(g.get("section", request.blueprint) == self.section)


def navigation() -> list[Stop]:
    service, words = current_service(), speech().words
    # The forum of the page in hand comes first. Practice never borrows a real forum's desk, nor lends its own.
    here = member_of(g.get("forum", ""))
    held = [here] if here and here.forum.name == PRACTICE else [*filter(None, [here]), *members().values()]
    stops = []
    if PRACTICE in service.forums:
        stops.append(Stop(words("Practice"), "practice", url_for("home.front")))
    if members() or any(forum.config.public for forum in service.forums.values()):
        stops.append(Stop(words("Games"), "home", url_for("home.games")))
    if master := next(filter(_has_desk, held), None):
        stops.append(Stop(words("Desk"), "desk", url_for("desk.front", forum=master.forum.name)))
    if admin := next((member for member in held if member.is_admin), None):
        stops.append(Stop(words("Console"), "console", url_for("console.rolls", forum=admin.forum.name)))
    stops.append(Stop(words("Odds"), "odds", url_for("odds.page")))
    if members():
        stops.append(Stop(words("You"), "access", url_for("access.you")))
    return stops


def _has_desk(member: Member) -> bool:
    with current_service().database.read() as connection:
        return member.has_desk(connection)
