"""How each adapter tells a refusal that passes from one that does not, and finds a reply again."""

from dataclasses import replace

import pytest

from tests.support.forums import only, readable
from tests.support.forums.board import ANA, BO, BOT
from webhooks.errors import PermanentError, TemporaryError
from webhooks.posts import Reply


@pytest.fixture
def reply(board):
    post = board.write(ANA, "[roll]1d20[/roll]")
    return Reply(
        "reply-1", "ref-abc123", "1", str(post.id), post.number, "public", "Ana rolls 17 à l'épée 🎲 ref-abc123"
    )


def test_a_reply_arrives_in_its_thread_as_written(board, reply):
    board.adapter().send(reply)
    assert [(post.thread, post.text) for post in board.replies()] == [(1, reply.text)]


def test_a_rate_limit_holds_the_whole_forum_for_as_long_as_it_asks(board, reply):
    board.next_replies.append("too fast")
    with pytest.raises(TemporaryError) as refusal:
        board.adapter().send(reply)
    assert (refusal.value.retry_after, refusal.value.whole_forum, refusal.value.unsure) == (1, True, False)


def test_a_locked_thread_is_a_permanent_refusal(board, reply):
    board.thread(1).locked = True
    with pytest.raises(PermanentError):
        board.adapter().send(reply)


def test_a_wrong_key_waits_for_the_admin_and_is_never_named(board, reply):
    forum, key = board.adapter(), board.key
    board.key = "whsec_b3RoZXI="
    with pytest.raises(TemporaryError) as refusal:
        forum.send(reply)
    assert refusal.value.whole_forum and key not in str(refusal.value)


@readable
def test_a_reply_held_for_moderation_counts_as_sent(board, reply):
    board.next_replies.append("queue")
    assert board.adapter().send(reply).queued


@pytest.mark.parametrize("outage", ["down", "redirect", "html", "error"])
def test_without_the_forums_own_answer_the_reply_may_or_may_not_have_arrived(board, reply, outage):
    board.outage = outage
    with pytest.raises(TemporaryError) as refusal:
        board.adapter().send(reply)
    assert refusal.value.unsure


@readable
@pytest.mark.parametrize("outage", ["html-404", "nonsense"])
def test_a_proxys_404_or_foreign_json_is_neither_success_nor_a_reason_to_park(board, reply, outage):
    board.outage = outage
    with pytest.raises(TemporaryError):
        board.adapter().send(reply)


@readable
@pytest.mark.parametrize("parent", ["present", "deleted", "none"])
def test_a_reply_is_found_under_many_later_posts_but_not_in_a_players_quote(board, reply, parent):
    forum = board.adapter()
    for _ in range(30):
        post = board.write(BO, f"> {reply.text}", reply_to=1)
    reply = replace(reply, reply_to=str(post.id), reply_to_number=post.number)
    if parent == "deleted":
        board.delete(post)
        reply = replace(reply, orphan=True)
    if parent == "none":
        reply = replace(reply, reply_to=None, reply_to_number=None)
    assert forum.find_reply(reply) is None

    sent = forum.send(reply)
    for _ in range(70):
        board.write(BO, "later")

    assert forum.find_reply(reply) == sent


@readable
def test_a_reply_is_not_reported_missing_because_the_key_is_wrong(board, reply):
    forum = board.adapter()
    forum.send(reply)
    board.key = "changed"
    with pytest.raises(TemporaryError):
        forum.find_reply(reply)


@only("discourse")
def test_a_whisper_is_answered_as_a_whisper_or_not_at_all(board, reply):
    whisper = replace(reply, visibility="whisper")
    board.bot_is_moderator = False
    with pytest.raises(PermanentError):
        board.adapter().send(whisper)
    board.bot_is_moderator = True
    board.adapter().send(whisper)
    assert [post.whisper for post in board.replies()] == [True]


@only("discourse")
def test_a_fourth_reply_in_a_row_waits_until_discourse_has_forgotten_its_refusal(board, reply):
    board.bot_is_moderator = False
    for _ in range(3):
        board.write(BOT, "an earlier reply")
    with pytest.raises(TemporaryError) as refusal:
        board.adapter().send(reply)
    assert refusal.value.retry_after > 120 and not refusal.value.whole_forum


@only("xenforo")
def test_a_missing_scope_waits_for_the_admin(board, reply):
    del board.scopes["thread:write"]
    with pytest.raises(TemporaryError, match="api_key"):
        board.adapter().send(reply)
