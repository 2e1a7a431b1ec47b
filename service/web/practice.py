"""The practice thread: a forum thread on our own page, in which one person can play everybody."""

import re
import secrets

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.config.model import PRACTICE, PRACTICE_MASTER
from service.intake.admission import name_key
from service.running import ConnectedForum
from service.web.context import current_service, speech
from service.web.cookies import THREAD, read_cookie, write_cookie
from service.web.guides import GUIDES, next_step
from service.web.posting import Place, Unfit, check_post, submit, typed
from service.web.queries.fights import fights_of
from service.web.queries.games import OpenGame, find_game
from service.web.queries.posts import local_posts
from service.web.visitor import PRACTICE_MASTER_AUTHOR
from webhooks.markup.characters import one_line
from webhooks.posts import Author

blueprint = Blueprint("practice", __name__, url_prefix="/practice")

# Anybody may post here, so each of these is far below what a forum's post may have.
NAME_CHARACTERS = 30
POST_CHARACTERS = 2_000
POST_COMMANDS = 10
THREAD_POSTS = 150

#: A thread's id names its guide. Nothing is stored of a thread until its first post.
_THREAD = re.compile(rf"({'|'.join(GUIDES)})-[0-9a-f]{{8}}")
_CAST = ("Ana", "Ben", PRACTICE_MASTER_AUTHOR.name)
_EXAMPLES = ("1d20+5 vs 15", "2d20kh1", "4d6kh3", "3d6!", "6d10cs>=8", "4dF", "d%", "status", "help")


def latest_thread() -> str:
    """The page of the thread that this browser last wrote in, or of a new one."""
    remembered = read_cookie(THREAD)
    return _page(remembered if _THREAD.fullmatch(remembered) else _new_thread("dice"))


@blueprint.get("/new/<guide>")
def new(guide: str) -> ResponseReturnValue:
    _forum()
    return redirect(url_for(".thread", id=_new_thread(guide))) if guide in GUIDES else abort(404)


@blueprint.get("/<id>")
def thread(id: str) -> str:
    return _page(id)


@blueprint.post("/<id>")
def post(id: str) -> ResponseReturnValue:
    forum = _forum(id)
    # An example's button adds its tag to whatever has been written.
    text = f"{typed('text')} {typed('example')}".strip()
    try:
        author = _author(typed("other") or typed("name"))
        check_post(forum, text, POST_CHARACTERS, POST_COMMANDS)
        with current_service().database.read() as connection:
            if local_posts(connection, _game_id(forum, id), THREAD_POSTS - 1).more:
                raise Unfit(speech().words("This thread is full. Start a new one."))
    except Unfit as unfit:
        return _page(id, str(unfit)), 400
    write_cookie(THREAD, id)
    # The game is fixed, so that `game join=` cannot carry posts off this page.
    written = submit(Place(forum, id, game=_game_id(forum, id)), author, text)
    return redirect(url_for(".thread", id=id, _anchor=written), 303)


def _forum(thread: str | None = None) -> ConnectedForum:
    forum = current_service().forums.get(PRACTICE)
    return forum if forum and (thread is None or _THREAD.fullmatch(thread)) else abort(404)


def _new_thread(guide: str) -> str:
    return f"{guide}-{secrets.token_hex(4)}"


def _game_id(forum: ConnectedForum, thread: str) -> str:
    return forum.log.game_id("thread", thread)


def _author(typed_name: str) -> Author:
    """Here a name is a person."""
    name = " ".join(one_line(typed_name).split())
    if not 0 < len(name) <= NAME_CHARACTERS:
        raise Unfit(speech().words("Pick a name of at most {limit} characters.", limit=NAME_CHARACTERS))
    return PRACTICE_MASTER_AUTHOR if name_key(name) == PRACTICE_MASTER else Author(name_key(name), name)


def _page(id: str, problem: str | None = None) -> str:
    service, forum, guide = current_service(), _forum(id), id.partition("-")[0]
    g.forum, g.section = PRACTICE, "practice"
    with service.database.snapshot() as connection:
        game = find_game(connection, id=_game_id(forum, id))
        posts = local_posts(connection, _game_id(forum, id), THREAD_POSTS).items[::-1]
        opened = OpenGame(service, connection, forum, game) if game else None
        step = next_step(GUIDES[guide], posts, opened, id)
        fight = next(iter(fights_of(connection, game.id, size=1).items), None) if game else None
    authors = [one.post.name for one in posts if one.post.name]
    return render_template(
        "practice.html",
        thread=id,
        guide=guide,
        guides=GUIDES,
        step=step,
        game=game,
        fight=fight,
        posts=posts,
        master=PRACTICE_MASTER,
        names=list(dict.fromkeys((*_CAST, *authors[-6:]))),
        chosen=request.form.get("name") or (authors or _CAST[:1])[-1],
        examples=_EXAMPLES,
        problem=problem,
        longest_name=NAME_CHARACTERS,
    )
