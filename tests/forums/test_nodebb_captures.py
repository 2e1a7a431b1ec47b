"""Traffic recorded from a real NodeBB 4.15.1."""

import json
from pathlib import Path

import pytest
import requests

from tests.support.forums import only
from tests.support.forums.board import ANA, Response
from tests.support.forums.nodebb import PLAYER_ADDRESS, PLAYER_TOKEN, NodeBBStandIn
from tests.support.waiting import wait_for
from webhooks.errors import PermanentError, TemporaryError, Unauthenticated
from webhooks.posts import Reply, Sent

pytestmark = only("nodebb")
CAPTURES = Path(__file__).parents[3] / "shared" / "captures" / "nodebb"
REPLY = Reply("reply-1", "roll-id:abc123", "3", "5", None, "public", "Seventeen, roll-id:abc123")


def capture(name):
    if not CAPTURES.is_dir():
        pytest.skip("the recorded NodeBB traffic is not beside the checkout")
    return json.loads((CAPTURES / f"{name}.json").read_text(encoding="utf-8"))


def replay(board, route, name):
    recorded = capture(name)
    routes = NodeBBStandIn.routes(board)
    board.routes = lambda: {route: lambda request: Response(recorded["status"], recorded["body"]), **routes}


@pytest.mark.parametrize(
    ("name", "expected", "text"),
    [
        ("new_topic_post_save", ("created", "3", "1", 1798169890912), "[roll]1d6[/roll]"),
        ("player_reply_post_save", ("created", "5", "4", 1798169903838), "🎲 [roll]1d20+5[/roll] [roll=Damage]2d6*2+"),
        ("bot_reply_post_save", ("created", "6", "5", 1798169906381), " 2d6*2+1d4*3 "),
        ("queue_accepted_post_save", ("created", "4", "5", 1798169902167), "lands in the queue"),
        ("edit_post_edit", ("edited", "5", "4", 1798169904642), "[roll]1d20+9[/roll]"),
        ("delete_post_delete", ("deleted", "5", "4", None), ""),
        ("restore_post_restore", ("restored", "5", "4", None), ""),
        ("purge_posts_purge", ("deleted", "12", "1", None), ""),
    ],
)
def test_a_recorded_webhook_authenticates_and_gives_its_post(board, name, expected, text):
    recorded = capture(f"webhook_{name}")
    body = recorded["raw_body"].encode()
    kind, post, author, version = expected

    (event,) = board.adapter(secret=recorded["test_secret"]).receive(recorded["headers"], body)

    assert (event.kind, event.post_id, event.author.id, event.thread_id, event.category_id) == (
        kind,
        post,
        author,
        "3",
        "2",
    )
    assert text in event.text and (version is None or event.version_at == version * 1000)
    assert "-token" not in repr(event)
    with pytest.raises(Unauthenticated):
        board.adapter().receive(recorded["headers"], body)


def test_saving_a_post_unchanged_is_no_edit(board):
    recorded = capture("webhook_edit_unchanged_by_admin_post_edit")
    assert (
        board.adapter(secret=recorded["test_secret"]).receive(recorded["headers"], recorded["raw_body"].encode()) == []
    )


@pytest.mark.parametrize(("name", "sent"), [("ok", Sent("6")), ("queued", Sent(queued=True))])
def test_a_recorded_success_is_sent(board, name, sent):
    replay(board, "POST .*", f"api_reply_{name}")
    assert board.adapter().send(REPLY) == sent


@pytest.mark.parametrize(("name", "seconds"), [("flood", 10), ("flood_newbie", 120), ("brand_new_account", 10)])
def test_a_recorded_flood_refusal_gives_its_wait(board, name, seconds):
    replay(board, "POST .*", f"api_reply_{name}")
    with pytest.raises(TemporaryError) as refusal:
        board.adapter().send(REPLY)
    assert refusal.value.retry_after == seconds


@pytest.mark.parametrize("name", ["locked", "no_topic", "too_long", "too_short"])
def test_a_recorded_lasting_refusal_is_permanent(board, name):
    replay(board, "POST .*", f"api_reply_{name}")
    with pytest.raises(PermanentError):
        board.adapter().send(REPLY)


@pytest.mark.parametrize(("name", "found"), [("api_post_replies", Sent("6")), ("api_post_replies_none", None)])
def test_a_reply_is_found_among_the_recorded_replies(board, name, found):
    replay(board, "GET .*/replies", name)
    assert board.adapter(bot_user_id=5).find_reply(REPLY) == found


def test_no_token_or_address_from_a_webhook_reaches_the_database_or_the_log(board, installation):
    names = ["player_reply_post_save", "edit_post_edit", "delete_post_delete", "restore_post_restore"]
    recorded = [capture(f"webhook_{name}") for name in names]
    board.secret = recorded[0]["test_secret"]
    installation.configure({"main": {"kind": "nodebb", **board.settings()}})
    installation.serve()
    board.hook_url = f"{installation.url}/hooks/main"

    for one in recorded:
        # Dated now and moved to the stand-in's player, or they would be dropped as older than the connection.
        body = one["raw_body"].replace("17981699", str(board.now() + 100_000)[:8]).replace('"uid":4', '"uid":2')
        headers, body = board.signed(body.replace('"ip":"127.0.0.1"', f'"ip":"{PLAYER_ADDRESS}"').encode())
        assert requests.post(board.hook_url, body, headers=headers, timeout=20).status_code == 200
        assert requests.post(board.hook_url, body + b" ", headers=headers, timeout=20).status_code == 401
    wait_for(lambda: len(board.replies(3)) == 3, "the roll, and the notices of the edit and the deletion")
    board.write(ANA, "[roll]1d20[/roll]", thread=4, created=board.now() + 200_000)
    installation.stop()

    kept = b"".join(file.read_bytes() for file in installation.data.rglob("*") if file.is_file())
    kept += installation.output.encode()
    assert b"1d20+5" in kept
    for secret in ("local-player-token", "local-admin-token", PLAYER_TOKEN, PLAYER_ADDRESS, board.key, board.secret):
        assert secret.encode() not in kept
