"""Issuing, listing and revoking access links. A token is shown once, and only its hash is kept."""

import hashlib
import secrets
from dataclasses import dataclass

from marshmallow import ValidationError
from sqlalchemy import Connection, delete, insert, select, update

from service import clock
from service.access.members import ROLES, Member, find_member
from service.intake.admission import name_key, remember_person
from service.problems import Problem
from service.running import ConnectedForum, Service
from service.storage.tables import access_links, people, sessions
from webhooks.markup.characters import one_line
from webhooks.payloads import MAX_NAME, Id
from webhooks.posts import Author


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


def digest(secret: str) -> str:
    """A plain hash will do: the secrets are random, and far too long to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def address(service: Service, token: str) -> str:
    return f"{service.config.public_url}/access/{token}"


def issue(
    connection: Connection, forum: ConnectedForum, role: str, user: str, *, name: str = "", api_only: bool = False
) -> Issued:
    """`user` is a forum user's id, or `@name` for someone who has posted."""
    if role not in ROLES:
        raise Problem(f"The role must be one of: {', '.join(ROLES)}.")
    user_id = _user_id(connection, forum, user.strip())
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
    return Issued(id, member, token, warning)


def listed(connection: Connection, forum: ConnectedForum) -> list[AccessLink]:
    """Newest first."""
    rows = connection.execute(select(access_links).filter_by(forum=forum.name).order_by(access_links.c.id.desc()))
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


def _user_id(connection: Connection, forum: ConnectedForum, user: str) -> str:
    try:
        Id().deserialize(user)
    except ValidationError:
        raise Problem("Name the user by their id on the forum, or as @name if they have posted.") from None
    if not user.startswith("@"):
        return user
    named = select(people.c.user_id).filter_by(forum=forum.name, name_key=name_key(user[1:]))
    found: list[str] = list(connection.scalars(named)) if user[1:].strip() else []
    if not found:
        raise Problem(f"Nobody has posted as {user} on {forum.name}. Give their user id instead.")
    if len(found) > 1:
        raise Problem(f"Several users have posted as {user}. Give one of their ids: {', '.join(sorted(found))}.")
    return found[0]


def _set_name(connection: Connection, forum: ConnectedForum, user_id: str, name: str) -> None:
    if forum.adapter.has_webhooks:
        raise Problem(f"The forum {forum.name} tells its users' names itself. Only a manual forum takes a name here.")
    if len(name) > MAX_NAME:
        raise Problem(f"A name has at most {MAX_NAME} characters.")
    remember_person(connection, forum, Author(user_id, name), clock.now())
