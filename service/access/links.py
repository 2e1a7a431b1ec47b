"""Issuing, listing and revoking access links. A token is shown once, and only its hash is kept."""

import secrets
from dataclasses import dataclass

from marshmallow import ValidationError
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from service import clock
from service.access.members import ROLES, Member, find_member
from service.access.people import find_people, which_of
from service.intake.admission import remember_person
from service.links import digest as digest
from service.problems import Problem
from service.running import ConnectedForum, Service
from service.storage.tables import access_links, sessions
from webhooks.markup.characters import one_line
from webhooks.payloads import MAX_NAME, Id
from webhooks.posts import Author

#: The other kinds of forum number their users.
_ANY_WORD_IS_AN_ID = ("generic", "manual")


@dataclass(frozen=True, slots=True)
class AccessLink:
    id: int
    member: Member
    api_only: bool
    issued_at: int
    opened_at: int | None
    revoked_at: int | None


@dataclass(frozen=True, slots=True)
class Issued:
    id: int
    member: Member
    token: str
    #: What the admin should know before handing it over.
    warning: str | None


def address(service: Service, token: str) -> str:
    return f"{service.config.public_url}/access/{token}"


def issue(
    connection: Connection, forum: ConnectedForum, role: str, user: str, *, name: str = "", api_only: bool = False
) -> Issued:
    """`user` is a forum user's id, or the name of someone who has posted. `@name` is always a name."""
    if role not in ROLES:
        raise Problem(f"The role must be one of: {', '.join(ROLES)}.")
    user_id = _user_id(connection, forum, user.strip(), is_named=bool(name.strip()))
    if name := " ".join(one_line(name).split()):
        _set_name(connection, forum, user_id, name)
    token = f"rw_{secrets.token_hex(20)}"
    row = {"forum": forum.name, "user_id": user_id, "role": role, "api_only": api_only, "token_hash": digest(token)}
    id = connection.scalar(insert(access_links).values(**row, issued_at=clock.now()).returning(access_links.c.id))
    assert id is not None
    member = find_member(connection, forum, user_id, role)
    warning = None
    if role == "master" and not member.has_desk(connection):
        warning = (
            f"{member.name} is not known as a master, and a link makes nobody one. The desk opens once the "
            "configuration names them, or a master appoints them with `master @name`."
        )
    if forum.adapter.has_webhooks and not find_people(connection, forum, user_id):
        unknown = f"Nobody with the user id {user_id} has posted yet. If that is not their id, revoke this link."
        warning = f"{unknown} {warning}" if warning else unknown
    return Issued(id, member, token, warning)


def listed(
    connection: Connection, forum: ConnectedForum, *which: ColumnElement[bool], most: int | None = None
) -> list[AccessLink]:
    """Newest first."""
    chosen = select(access_links).filter_by(forum=forum.name).where(*which)
    rows = connection.execute(chosen.order_by(access_links.c.id.desc()).limit(most))
    return [
        AccessLink(
            row.id,
            find_member(connection, forum, row.user_id, row.role),
            row.api_only,
            row.issued_at,
            row.opened_at,
            row.revoked_at,
        )
        for row in rows.all()
    ]


def revoke(connection: Connection, forum: ConnectedForum, id: int) -> bool:
    """Whether the forum has such a link. Every session that it opened ends. Revoking twice is no fault."""
    link = connection.execute(select(access_links).filter_by(id=id, forum=forum.name)).first()
    if link is not None and link.revoked_at is None:
        connection.execute(update(access_links).filter_by(id=id).values(revoked_at=clock.now()))
        connection.execute(delete(sessions).filter_by(link=id))
    return link is not None


def _user_id(connection: Connection, forum: ConnectedForum, user: str, *, is_named: bool) -> str:
    """With `is_named`, the name was given apart, so a bare word is an id."""
    try:
        Id().deserialize(user)
    except ValidationError:
        raise Problem("Name the user by their id on the forum, or as @name if they have posted.") from None
    is_name = user.startswith("@")
    if not is_name and (is_named or user.isdecimal() or user in forum.config.masters):
        return user
    found = find_people(connection, forum, user)
    if len(found) > 1:
        raise Problem(which_of(user, found))
    if found:
        return found[0].user_id
    if is_name or (forum.config.kind not in _ANY_WORD_IS_AN_ID and not user.lstrip("-").isdecimal()):
        raise Problem(f"Nobody has posted as {user} on {forum.name}. Give their user id instead.")
    return user


def _set_name(connection: Connection, forum: ConnectedForum, user_id: str, name: str) -> None:
    if forum.adapter.has_webhooks:
        raise Problem(f"The forum {forum.name} tells its users' names itself. Only a manual forum takes a name here.")
    if len(name) > MAX_NAME:
        raise Problem(f"A name has at most {MAX_NAME} characters.")
    remember_person(connection, forum, Author(user_id, name), clock.now())
