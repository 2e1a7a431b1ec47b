import pytest
from sqlalchemy import update

from ledger.evidence import find_evidence
from service import clock
from service.delivery.outbox import claim_next, retry_parked
from service.storage.tables import contacts, outbox


@pytest.fixture
def forum(on_each_database):
    return on_each_database.start()


def let_time_pass(forum):
    with forum.service.database.write() as connection:
        connection.execute(update(outbox).values(due_at=0))
        connection.execute(update(contacts).values(send_after=0))


def test_a_reply_ends_with_a_signed_checkpoint_that_covers_it(forum):
    (evidence,) = find_evidence(forum.post("/r 1d6; 1d6")["text"].splitlines()[-1])
    assert (evidence.entry, evidence.open(forum.forum.log.keys.signer.verifier).size) == (2, 3)


def test_a_retry_sends_the_same_bytes_under_the_same_id_after_a_doubling_wait(forum):
    forum.bridge.trouble = lambda reply: 500
    forum.send("created", "1", "/r 1d6")
    for seconds in (1, 2, 4):
        let_time_pass(forum)
        before = clock.now()
        forum.work()
        assert before <= forum.rows(outbox)[0].due_at - seconds * clock.SECOND <= clock.now()
    forum.bridge.trouble = lambda reply: None
    forum.send("created", "2", "The log grows meanwhile. [roll]1d6[/roll]")
    let_time_pass(forum)
    assert len(forum.work()) == 2
    assert forum.bridge.attempts[:4] == [forum.bridge.attempts[0]] * 4


def test_a_failing_thread_keeps_its_order_and_holds_up_no_other(forum):
    forum.bridge.trouble = lambda reply: (503, {"Retry-After": "600"}) if reply["reply_to"] == "1" else None
    for post, thread in (("1", "a"), ("2", "a"), ("3", "b")):
        forum.send("created", post, "/r 1d6", thread=thread)
    assert [reply["reply_to"] for reply in forum.work()] == ["3"]
    forum.bridge.trouble = lambda reply: None
    let_time_pass(forum)
    assert [reply["reply_to"] for reply in forum.work()] == ["1", "2"]


def test_a_rate_limit_holds_for_the_whole_forum(forum):
    forum.bridge.trouble = lambda reply: (429, {"Retry-After": "600"})
    forum.send("created", "1", "/r 1d6", thread="a")
    forum.send("created", "2", "/r 1d6", thread="b")
    forum.work()
    assert len(forum.bridge.attempts) == 1
    assert forum.rows(contacts)[0].send_after > clock.after(500)


def test_a_refused_reply_is_parked_while_later_ones_go_on(forum):
    forum.bridge.trouble = lambda reply: 403 if reply["reply_to"] == "1" else None
    forum.send("created", "1", "/r 1d6")
    forum.send("created", "2", "/r 1d6")
    assert [reply["reply_to"] for reply in forum.work()] == ["2"]
    parked = forum.rows(outbox)[0]
    assert (parked.state, "403" in parked.error) == ("parked", True)

    forum.bridge.trouble = lambda reply: None
    with forum.service.database.write() as connection:
        assert retry_parked(connection, "main", parked.id)
    assert [reply["reply_to"] for reply in forum.work()] == ["1"]


def test_a_reply_whose_worker_died_is_looked_for_before_it_is_sent_again(forum, monkeypatch):
    forum.send("created", "1", "/r 1d6")
    forum.work("adjudicate")
    with forum.service.database.write() as connection:
        (claim,) = claim_next(connection, forum.forum, "a worker that died", 1)
    looked_for = []
    monkeypatch.setattr(forum.forum.adapter, "find_reply", looked_for.append)
    assert [reply["text"] for reply in forum.work()] == [claim.reply.text]
    assert [reply.marker for reply in looked_for] == [claim.reply.marker]


def test_the_forums_pace_is_kept(on_each_database):
    forum = on_each_database.start(pace=600)
    forum.send("created", "1", "/r 1d6", thread="a")
    forum.send("created", "2", "/r 1d6", thread="b")
    assert (len(forum.work()), len(forum.work())) == (1, 0)
    let_time_pass(forum)
    assert len(forum.work()) == 1


def test_replies_claimed_together_wait_again_behind_one_that_fails(forum):
    forum.bridge.trouble = lambda reply: (503, {"Retry-After": "600"}) if reply["reply_to"] == "2" else None
    for post in "1234":
        forum.send("created", post, "/r 1d6")
    assert [reply["reply_to"] for reply in forum.work()] == ["1"]
    assert [(row.state, row.attempts) for row in forum.rows(outbox)] == [
        ("sent", 1),
        ("waiting", 1),
        *[("waiting", 0)] * 2,
    ]
    forum.bridge.trouble = lambda reply: None
    let_time_pass(forum)
    assert [reply["reply_to"] for reply in forum.work()] == ["2", "3", "4"]
