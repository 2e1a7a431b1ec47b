"""A forum that fails, hangs, loses answers, and sends everything twice and out of order."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.storage.tables import outbox
from tests.support.forums.board import ANA, BO


@pytest.mark.parametrize("kind", ["generic", "xenforo"])
def test_a_forum_fails_and_loses_answers(make_drill, kind):
    drill = make_drill(kind=kind)
    drill.start_embedded()
    for thread, outage in enumerate(("error", "down", "html"), start=1):
        drill.board.outage = outage
        drill.post(thread=thread)
        tried = (outbox.c.thread_id == str(thread), outbox.c.attempts > 0)
        drill.wait_for(lambda tried=tried: drill.rows(outbox, *tried), "a failed attempt")
    assert 'rollwarden_waiting_posts{forum="main",stage="delivery"} 3.0' in drill.get("/metrics").text

    drill.board.next_replies.extend(random.Random(7).sample(["lose"] * 4 + ["too fast"] + [None] * 4, 9))
    drill.board.outage = None
    for number in range(9):
        drill.post(thread=1 + number % 4)

    drill.check()
    assert not drill.board.next_replies


def test_a_forum_takes_a_reply_and_hangs_for_longer_than_a_lease(make_drill, postgres):
    drill = make_drill(postgres.new_database())
    answer, hanging, released = drill.board.answer, threading.Event(), threading.Event()

    def hang_once(request):
        response = answer(request)
        if request.method == "POST" and not hanging.is_set():
            hanging.set()
            released.wait(90)
            return None
        return response

    drill.board.answer = hang_once
    drill.start_web()
    drill.start_workers(2)
    drill.post()
    drill.wait_for(hanging.is_set, "the forum to hang")
    drill.post()
    drill.post(thread=2)

    drill.settle()
    released.set()
    assert "did not answer within" in drill.installation.output
    drill.check()


def test_every_delivery_is_doubled_and_shuffled(make_drill, database_url, redis_server):
    drill, chance = make_drill(database_url, redis_server, kind="generic"), random.Random(7)
    drill.start_web(processes=2)
    drill.start_workers(2)
    webhooks = []
    for _ in range(40):
        post = drill.write(by=chance.choice([ANA, BO]), thread=chance.randint(1, 4))
        webhooks += drill.board.webhooks("created", post)
        if chance.random() < 0.5:
            drill.board.edit(post, f"Reworded. {post.text}")
            webhooks += drill.board.webhooks("edited", post)
        if chance.random() < 0.25:
            webhooks += drill.board.webhooks("deleted", post)
            # The deletion of a post with rolls is noticed in its thread.
            drill.owed[post.id] += 1
    webhooks *= 2
    chance.shuffle(webhooks)

    with ThreadPoolExecutor(6) as forum:
        assert set(forum.map(drill.offer, webhooks)) == {200}

    drill.check()
