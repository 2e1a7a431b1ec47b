"""Each board's glue, installed from the zip on a real board and used through that board's own pages."""

import html
import json
import re
import secrets
import sqlite3
import tomllib
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from service.storage.packed import unpack
from tests.plugins.test_core import REPLY
from tests.support.boards import named_boards
from tests.support.boards.browsing import Visitor, words
from tests.support.installation import Installation
from tests.support.waiting import wait_for
from webhooks.kinds import KINDS
from webhooks.markup.document import Mention, Paragraph
from webhooks.markup.render import render


class Table:
    """A board with the plugin installed, and the Rollwarden that it talks to."""

    def __init__(self, board, folder):
        self.board = board
        self.rollwarden = Installation(folder)
        forum = ["--kind", board.kind, "--url", board.url, "--master-group", board.ADMINISTRATORS, "--lang", "en"]
        self.rollwarden.succeed("forum", "add", *forum, "--public-url", self.rollwarden.url)
        # So that nothing here passes merely because it was collected later.
        self.rollwarden.config_file.write_text(self.rollwarden.config_file.read_text() + "poll_interval = 3600\n")
        self.rollwarden.succeed("forum", "plugin", "--out", "rollwarden.zip")
        board.install(folder / "rollwarden.zip")
        self.rollwarden.serve()

    @contextmanager
    def outage(self):
        self.rollwarden.stop()
        try:
            yield
        finally:
            self.rollwarden.serve()

    def rows(self, query, *values):
        with closing(sqlite3.connect(self.rollwarden.data / "rollwarden.sqlite3", timeout=30)) as database:
            database.row_factory = sqlite3.Row
            return database.execute(query, values).fetchall()

    def stored(self, post):
        return next(iter(self.rows("SELECT * FROM posts WHERE post_id = ?", str(post))), None)

    def replies(self, post):
        query = "SELECT outbox.* FROM outbox JOIN posts ON posts.id = post WHERE post_id = ? ORDER BY outbox.id"
        return self.rows(query, str(post))

    def answer(self, post, number=1, state="sent"):
        def arrived():
            return [reply for reply in self.replies(post)[number - 1 : number] if reply["state"] == state]

        try:
            return wait_for(arrived, f"reply {number} to post {post}", 30)[0]
        except AssertionError as error:
            raise AssertionError(f"{error}: {[reply['error'] for reply in self.replies(post)]}") from None

    def shown(self, thread, reply):
        """The HTML of the one post that is this reply."""
        (post,) = [post for post in self.board.posts(thread).values() if reply["marker"] in post]
        return post

    def roll(self, by, thread, command, story="So be it."):
        """The post, and its one result."""
        post = self.board.reply(by, thread, f"{story} [roll]{command}[/roll]")
        return post, result(self.answer(post))

    def thread(self):
        """MyBB takes a second thread with the same words for a repeat of the first."""
        return self.board.open("ana", f"Evening {secrets.token_hex(4)}", "The fire is low.")[0]


def results(reply):
    return json.loads(unpack(reply["results"]))


def result(reply):
    (only,) = results(reply)
    assert only["status"] == "ok", only
    return only


@pytest.fixture(scope="module", params=named_boards(), ids=lambda board: board.kind)
def table(request, tmp_path_factory):
    board = request.param
    table = Table(board, tmp_path_factory.mktemp(board.kind))
    yield table
    table.rollwarden.stop()
    board.uninstall()
    assert "Rollwarden" not in board.members()
    assert not list(board.folder.rglob("connection.php"))


def test_doctor_finds_the_plugin_its_bot_and_an_empty_queue(table):
    said = table.rollwarden.run("doctor").stdout
    for line in (
        r"plugin: 1\.\S+ on \w+ \d",
        "bot's account: Rollwarden",
        "plugin's queue: none",
        "sending: the board r",
    ):
        assert re.search(f"ok +{line}", said), said


def test_a_duel_reaches_its_verdict_through_an_edit_a_deletion_and_an_outage(table):
    board = table.board
    thread, first = board.open("ana", "Steel & <smoke>", f"Mario bows. [roll]game duello[/roll] {secrets.token_hex(2)}")
    assert results(table.answer(first))[0]["status"] == "refused"
    table.roll("admin", thread, "game duello", "A duel, then.")
    table.roll("ana", thread, "sheet Mario dex=20 hp=50 weapon=1d6", "Mario draws.")
    table.roll("ben", thread, "sheet Luigi dex=20 hp=50 weapon=1d6", "So does Luigi.")
    table.roll("ana", thread, "fight @ben", "“On guard!”")
    _, accepted = table.roll("ben", thread, "accept", "He nods.")
    attacker, defender = ("ana", "ben") if accepted["outcome"]["turn"] == "Mario" else ("ben", "ana")
    attack, _ = table.roll(attacker, thread, "attack +90", "A lunge.")

    board.edit(attacker, thread, attack, "A lunge. [roll]attack +99[/roll]")
    assert "edit" in words(table.shown(thread, table.answer(attack, 2)))

    with table.outage():
        defence = board.reply(defender, thread, "Too slow. [roll]defend[/roll]")
        again = board.reply(attacker, thread, "And again. [roll]attack +80[/roll]")
        assert "2 waiting" in table.rollwarden.run("doctor").stdout
    assert result(table.answer(defence))["outcome"]["hit"]
    result(table.answer(again))

    board.delete(thread, again)
    assert "deleted" in words(table.shown(thread, table.answer(again, 2)))
    table.roll(defender, thread, "defend", "He stumbles.")
    table.roll(attacker, thread, "report", "Enough.")
    verdict, _ = table.roll("admin", thread, "validate", "Well fought.")

    replies = table.rows("SELECT * FROM outbox WHERE thread_id = ?", str(thread))
    shown = "".join(board.posts(thread).values())
    assert [shown.count(reply["marker"]) for reply in replies] == [1] * len(replies)
    assert not re.search(r"\[/?(?:[bis]|url|list|li|code|member)\b|\ufffd|\?\?", words(shown))
    assert "Steel & <smoke>" in [row["title"] for row in table.rows("SELECT * FROM threads")]
    assert table.board["ana"].get(table.stored(verdict)["url"]).text.count("Well fought.")
    table.rollwarden.verify()


def test_a_tag_arrives_as_typed_and_its_label_is_shown_as_text(table):
    thread = table.thread()
    label = "Zoë <b>&</b> 'O0' ^-^ ;D :) 8) (c) żółć"
    text = f"[quote][roll]1d4[/roll][/quote]\n[code][roll]1d6[/roll][/code]\n[roll={label}]2d6*2+4d6kh3>=3[/roll]"
    reply = table.answer(table.board.reply("ana", thread, text))
    assert (result(reply)["command"], result(reply)["label"]) == ("2d6*2+4d6kh3>=3", label)
    shown = table.shown(thread, reply)
    assert label in words(shown).replace("\u200c", "")
    assert "smil" not in shown


def test_a_mention_is_read_and_written_as_the_board_has_it(table):
    board, thread = table.board, table.thread()
    ben = table.stored(table.roll("ben", thread, "1d6")[0])["person"]
    post, _ = table.roll("admin", thread, "master @ben")
    assert ('class="mention"' in board.posts(thread)[post]) == (board.kind == "smf")

    (user_id,) = table.rows("SELECT user_id FROM people WHERE id = ?", ben)[0]
    forum = KINDS[board.kind](tomllib.loads(table.rollwarden.config_file.read_text())["forums"]["main"])
    text = render([Paragraph((Mention(user_id, "ben"), " is next."))], forum.dialect)
    forum.send(replace(REPLY, thread_id=str(thread), text=text))
    shown = list(board.posts(thread).values())[-1]
    assert "ben is next." in words(shown) and ('class="mention"' in shown) == (board.kind == "smf")


def test_a_post_rolls_only_once_it_is_approved(table):
    thread = table.thread()
    held = table.board.reply("newcomer", thread, "May I? [roll]1d20[/roll]")
    table.roll("ben", thread, "1d6")
    assert table.stored(held) is None
    table.board.approve(thread, held)
    result(table.answer(held))


def test_a_restored_post_is_noticed_and_rolls_nothing(table):
    thread = table.thread()
    post, _ = table.roll("ben", thread, "1d20")
    table.board.delete(thread, post)
    table.answer(post, 2)
    table.board.restore(thread, post)
    wait_for(lambda: not table.stored(post)["deleted"], "the restoration", 30)
    table.roll("ana", thread, "1d6")
    assert len(table.replies(post)) == 2


def test_a_whole_thread_is_deleted_restored_and_purged(table):
    thread = table.thread()
    post, _ = table.roll("ben", thread, "1d20")
    for change, deleted in (("delete_thread", 1), ("restore_thread", 0), ("purge_thread", 1)):
        getattr(table.board, change)(thread)
        wait_for(lambda: table.stored(post)["deleted"] == deleted, change, 30)  # noqa: B023


def test_a_post_that_is_split_off_is_followed_and_not_rolled_again(table):
    thread = table.thread()
    post, _ = table.roll("ben", thread, "1d20")
    before = table.stored(post)["version_at"]
    table.board.split(thread, post)
    wait_for(lambda: table.stored(post)["version_at"] > before, "the move", 30)
    table.board.delete(thread, table.roll("ana", thread, "1d6")[0])
    assert len(table.replies(post)) == 1


def test_a_reply_to_a_locked_thread_is_parked(table):
    thread = table.thread()
    post, _ = table.roll("ben", thread, "1d20")
    table.board.lock(thread)
    table.board.edit("admin", thread, post, "Struck out.")
    assert "locked" in table.answer(post, 2, "parked")["error"]


def test_a_moderators_edit_is_known_as_theirs(table):
    thread = table.thread()
    post = table.board.reply("ben", thread, "No dice yet.")
    table.board.edit("admin", thread, post, "No dice yet. [roll]1d20[/roll]")
    assert results(table.answer(post))[0]["status"] == "refused"
    table.board.edit("ben", thread, post, "No dice yet. [roll]1d8[/roll]")
    assert result(table.answer(post, 2))["command"] == "1d8"


def test_neither_a_tagged_post_nor_a_reply_is_merged_into_the_one_before(table):
    thread = table.thread()
    with table.outage():
        posts = [table.board.reply("ana", thread, f"Once more. [roll]1d{sides}[/roll]") for sides in (4, 6)]
    assert [result(table.answer(post))["command"] for post in posts] == ["1d4", "1d6"]
    assert len(table.board.posts(thread)) == 5


def test_a_sign_in_link_comes_by_private_message(table):
    thread = table.thread()
    table.answer(table.board.reply("ben", thread, "[roll]login[/roll]"))
    pattern = f'href="({re.escape(table.rollwarden.url)}/[^"]*)"'
    wait_for(lambda: table.rows("SELECT * FROM sign_ins WHERE due_at IS NULL"), "the message", 30)
    link = html.unescape(re.search(pattern, table.board.newest_message("ben"))[1])
    assert Visitor(table.rollwarden.url).get(link).ok
    assert link not in "".join(table.board.posts(thread).values())


def test_an_unsigned_reply_is_refused(table):
    thread = table.thread()
    endpoint = KINDS[table.board.kind].endpoint
    answer = Visitor(table.board.url).post(endpoint, json={"thread_id": thread, "text": "Forged."})
    assert (answer.status_code, len(table.board.posts(thread))) == (401, 1)


@pytest.mark.parametrize("mode", ["default", "other"])
def test_the_editor_has_a_button_that_inserts_a_tag(table, chromium, mode):
    board, thread = table.board, table.thread()
    with chromium.new_context(user_agent=board["ben"].session.headers["User-Agent"]) as context:
        context.route(lambda url: not url.startswith(board.url), lambda route: route.abort())
        context.add_cookies(
            [{"name": one.name, "value": one.value, "url": board.url} for one in board["ben"].session.cookies]
        )
        page = context.new_page()
        page.goto(f"{board.url}/{board.editor_page(thread)}")
        if mode == "other" and "sceditor" in board.EDITOR_BUTTON:
            page.click(".sceditor-button-source")
        page.click(board.EDITOR_BUTTON)
        page.keyboard.type("1d12+1")
        page.wait_for_timeout(1100)
        with page.expect_navigation():
            page.click("input[type=submit][accesskey=s]")
    post = min(list(board.posts(thread))[1:])
    assert result(table.answer(post))["command"] == "1d12+1"
