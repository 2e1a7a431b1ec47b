"""The admin's console. Of rolls it shows what the public export holds, for an admin may also be a player."""

from collections.abc import Iterator
from itertools import chain

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service import clock
from service.access import links
from service.access.members import ROLES, Member
from service.access.people import shared_names, which_of
from service.audit.exporting import Reader, export_lines
from service.audit.faces import answer, labels, samples
from service.config.model import PRACTICE
from service.delivery.outbox import retry_parked
from service.intake.admission import name_key
from service.log.forum_log import Forked
from service.problems import DatabaseUnavailable, Problem
from service.storage.tables import access_links
from service.upkeep.timekeeping import dating_of
from service.web.arguments import number_argument, text_argument
from service.web.charts import face_chart
from service.web.context import current_service, speak
from service.web.manual_posts import board_of
from service.web.once import lead_repeats_to
from service.web.posting import typed
from service.web.queries.forums import health_of, parked_replies, postponed_replies, reply_state
from service.web.queries.games import public_games
from service.web.queries.paging import first_of
from service.web.queries.places import games_to_choose
from service.web.queries.rolls import FLAGS, all_rolls, list_rolls
from service.web.roll_filter import given_filters, players_meant, read_filter
from service.web.spreadsheet import as_csv
from service.web.titles import fetch_titles
from service.web.visitor import require_admin

blueprint = Blueprint("console", __name__, url_prefix="/console/<word:forum>")

LINKS_A_PAGE = 50
#: Of the table by player, which has one for each size of die.
DICE_ROWS_A_PAGE = 100


@blueprint.get("/")
def rolls(forum: str) -> str:
    admin = _admin(forum)
    with current_service().database.read() as connection:
        which = read_filter(connection, admin.forum)
        listed = list_rolls(connection, which, before=number_argument("before"))
        offered = games_to_choose(connection, public_games(admin.forum), which.game)
        fetch_titles(connection, forum, offered.items)
        return render_template(
            "console_rolls.html",
            admin=admin,
            rolls=listed,
            games=offered,
            chosen=which.game,
            meant=players_meant(connection, admin.forum),
            shared=shared_names(connection, forum, (roll.origin.name for roll in listed.items if roll.origin)),
            flags=FLAGS,
            filters=given_filters(),
        )


@blueprint.get("/rolls.csv")
def spreadsheet(forum: str) -> Response:
    service, admin = current_service(), _admin(forum)
    with service.database.read() as connection:
        which, meant = read_filter(connection, admin.forum), players_meant(connection, admin.forum)
    if len(meant) > 1:
        abort(400, which_of(text_argument("player"), meant))
    return _download(as_csv(all_rolls(service.database, which), service.links), f"{forum}-rolls.csv", "text/csv")


@blueprint.get("/log.jsonl")
def log(forum: str) -> Response:
    database, admin = current_service().database, _admin(forum)

    def lines() -> Iterator[bytes]:
        with database.snapshot() as snapshot:
            yield from export_lines(snapshot, admin.forum.log, Reader.PUBLIC)

    export = lines()
    try:
        # Taken before the answer starts, while a failure can still be an error page.
        first = next(export)
    except Forked as forked:
        abort(503, str(forked))
    return _download(chain([first], export), f"{forum}-log.jsonl", "application/jsonl")


@blueprint.get("/dice")
def dice(forum: str) -> str:
    admin, player, skipped = _admin(forum), text_argument("player"), number_argument("rows") or 0
    with current_service().database.read() as connection:
        counted = samples(connection, forum)
        meant = players_meant(connection, admin.forum)
    names = labels(counted)
    by_player = [sample for sample in counted if sample.player]
    if player:
        # A part of a name will do, if no whole name or id fits.
        ids, part = {one.id for one in meant}, name_key(player.removeprefix("@"))
        fitting = {one for one in names if one and (one.id in ids if ids else part in name_key(one.name))}
        by_player = [sample for sample in by_player if sample.player in fitting]
        charted = by_player if len(fitting) == 1 else []
    else:
        charted = [sample for sample in counted if sample.player is None]
    return render_template(
        "console_dice.html",
        admin=admin,
        player=player,
        names=names,
        answer=answer(charted if player else counted, names),
        is_unusual=any(sample.fit.oddity for sample in (charted if player else counted)),
        histograms=[(sample, face_chart(sample.histogram)) for sample in charted],
        by_player=first_of([] if player and charted else by_player[skipped:], DICE_ROWS_A_PAGE),
        skipped=skipped,
    )


@blueprint.get("/replies")
def replies(forum: str) -> str:
    admin = _admin(forum)
    with current_service().database.read() as connection:
        parked = parked_replies(connection, forum, number_argument("after"))
        postponed = postponed_replies(connection, forum)
        retried = reply_state(connection, forum, number_argument("retried") or 0)
    return render_template("console_replies.html", admin=admin, parked=parked, postponed=postponed, retried=retried)


@blueprint.post("/replies/<int:id>/retry")
def retry(forum: str, id: int) -> ResponseReturnValue:
    service = current_service()
    _admin(forum)
    with service.database.write() as connection:
        if not retry_parked(connection, forum, id):
            abort(404, "That reply is not parked. It may have been sent again already.")
    service.wake("deliver", forum)
    return redirect(url_for(".replies", forum=forum, retried=id), 303)


@blueprint.get("/health")
def health(forum: str) -> str:
    service, admin = current_service(), _admin(forum)
    with service.database.read() as connection:
        state, dating = health_of(connection, admin.forum), dating_of(connection, forum)
    is_late = state.backlog.oldest is not None and clock.now() - state.backlog.oldest > 60 * clock.SECOND
    return render_template(
        "console_health.html", admin=admin, health=state, dating=dating, is_late=is_late, hook=service.links.hook(forum)
    )


@blueprint.get("/access")
def access(forum: str) -> str:
    return _access_page(_keeper(forum))


@blueprint.post("/access")
def issue(forum: str) -> ResponseReturnValue:
    """The new link is shown in this answer and never again, so it does not redirect."""
    service, admin, api_only = current_service(), _keeper(forum), bool(request.form.get("api"))
    try:
        with service.database.write() as connection:
            issued = links.issue(
                connection, admin.forum, typed("role"), typed("user"), name=typed("name"), api_only=api_only
            )
    except DatabaseUnavailable:
        raise
    except Problem as problem:
        return _access_page(admin, problem=str(problem)), 400
    lead_repeats_to(url_for(".access", forum=forum, repeated=issued.id))
    return _access_page(admin, issued, issued.token if api_only else links.address(service, issued.token))


@blueprint.post("/access/<int:id>/revoke")
def revoke(forum: str, id: int) -> ResponseReturnValue:
    admin, database = _keeper(forum), current_service().database
    with database.read() as connection:
        listed = links.listed(connection, admin.forum, access_links.c.role == "admin")
    doors = [link for link in listed if not link.api_only and not link.revoked_at]
    own = next((link for link in doors if link.id == id and link.member.person == admin.person), None)
    if own and not request.form.get("sure"):
        return render_template("console_revoke.html", admin=admin, link=own, is_last=len(doors) == 1)
    with database.write() as connection:
        if not links.revoke(connection, admin.forum, id):
            abort(404)
    return redirect(url_for(".access", forum=forum, before=number_argument("before")), 303)


def _admin(forum: str) -> Member:
    admin = require_admin(forum)
    speak("en")
    return admin


def _keeper(forum: str) -> Member:
    """The practice console is open to all, so it issues no links."""
    return abort(404) if forum == PRACTICE else _admin(forum)


def _access_page(admin: Member, issued: links.Issued | None = None, secret: str = "", problem: str = "") -> str:
    before = number_argument("before")
    with current_service().database.read() as connection:
        older = [access_links.c.id < before] if before else []
        listed = links.listed(connection, admin.forum, *older, most=LINKS_A_PAGE + 1)
    return render_template(
        "console_access.html",
        admin=admin,
        links=first_of(listed, LINKS_A_PAGE),
        roles=ROLES,
        issued=issued,
        secret=secret,
        problem=problem,
        board=board_of(admin.forum),
        script=f"{current_service().config.public_url}/board/{admin.forum.name}/button.js",
        repeated=number_argument("repeated"),
    )


def _download(content: Iterator[str] | Iterator[bytes], name: str, kind: str) -> Response:
    return Response(content, mimetype=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
