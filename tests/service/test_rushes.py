"""In a rush, a stage holds back for the one before it. Time passes here only while a job waits."""

import pytest

from service import rush
from service.adjudication.waiting import POSTS_AT_ONCE
from service.storage.tables import outbox


class Waits:
    """Stands in for the service's `stopping`, and for the clock."""

    def __init__(self):
        self.now = 0.0
        self.meanwhile = lambda: None

    def wait(self, seconds):
        self.now += seconds
        self.meanwhile()
        return False


@pytest.fixture
def waits(harness, monkeypatch):
    waits = Waits()
    harness.start()
    monkeypatch.setattr(rush, "monotonic", lambda: waits.now)
    monkeypatch.setattr(harness.service.stopping, "wait", waits.wait)
    return waits


def send(harness, count, name="post"):
    for number in range(count):
        harness.send("created", f"{name}{number}", "/r 1d6", by=f"player{number}")


def test_a_few_posts_at_once_wait_for_nothing(harness, waits):
    send(harness, rush.RUN_POSTS - 1)
    assert (len(harness.work()), waits.now) == (rush.RUN_POSTS - 1, 0)


def test_posts_that_are_kept_up_with_wait_for_nothing(harness, waits):
    for number in range(2 * rush.RUN_POSTS):
        harness.roll("1d6", by=f"player{number}")
    assert waits.now == 0


def test_a_run_of_posts_is_played_at_its_first_pause_and_delivered_at_once(harness, waits):
    send(harness, POSTS_AT_ONCE)
    assert (len(harness.work()), waits.now) == (POSTS_AT_ONCE, rush.PAUSE_SECONDS)


@pytest.mark.parametrize("job", ["adjudicate", "deliver"])
def test_a_rush_that_never_ends_holds_a_job_back_only_once(harness, waits, job):
    send(harness, 2 * POSTS_AT_ONCE)
    if job == "deliver":
        harness.work("adjudicate")
    waits.meanwhile = lambda: [harness.forum.rush.note_post() for _ in range(rush.RUN_POSTS)]
    waits.meanwhile()
    start = waits.now
    harness.work(job)
    assert waits.now - start == pytest.approx(rush.PATIENCE_SECONDS, abs=2 * rush.PAUSE_SECONDS)
    assert len(harness.bridge.replies if job == "deliver" else harness.rows(outbox)) == 2 * POSTS_AT_ONCE


def test_a_slow_post_behind_a_backlog_does_not_keep_the_replies(harness, waits):
    harness.send("created", "post", "/r 1d6")
    harness.work("adjudicate")
    harness.forum.rush.note_backlog(True)
    assert len(harness.work("deliver")) == 1
    assert waits.now == pytest.approx(rush.BACKLOG_SECONDS, abs=2 * rush.PAUSE_SECONDS)


def test_a_paced_forum_loses_none_of_its_time(harness, waits, monkeypatch):
    monkeypatch.setattr(harness.forum.adapter, "pace", 1e-9)
    harness.send("created", "post", "/r 1d6")
    harness.work("adjudicate")
    harness.forum.rush.note_backlog(True)
    assert (len(harness.work("deliver")), waits.now) == (1, 0)
