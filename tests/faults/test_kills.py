"""kill -9, at each step of a post's life."""

import signal
import time

import pytest

from service.storage.tables import entries, inbox
from tests.support.traps import POISON

KILLED = -signal.SIGKILL
WEB_STEPS = ("received", "stored-uncommitted", "stored", "announced")
WORKER_STEPS = (
    "leased",
    "rolled",
    "logged-uncommitted",
    "logged",
    "signed-uncommitted",
    "claimed",
    "sent",
    "settled-uncommitted",
)


def kill_worker_at(drill, worker, step, act):
    """Gives its successor."""
    drill.arm(step, "kill")
    act()
    assert drill.victim(step) == worker.pid
    assert worker.wait(90) == KILLED
    drill.let_leases_end()
    (successor,) = drill.start_workers()
    drill.settle()
    return successor


def test_web_is_killed_at_each_step(make_drill, database_url, redis_server):
    drill = make_drill(database_url, redis_server)
    drill.start_web()
    drill.start_workers()
    for step in WEB_STEPS:
        drill.arm(step, "kill")
        post = drill.write()
        assert drill.offer(*drill.board.webhooks("created", post)) is None
        drill.victim(step)
        if step in ("stored", "announced"):
            # Stored is enough: the reply does not wait for the forum to try again.
            drill.settle()
        drill.announce(post)
    drill.check()


def test_a_worker_is_killed_at_each_step(make_drill, database_url, redis_server):
    drill = make_drill(database_url, redis_server)
    drill.start_web()
    (worker,) = drill.start_workers()
    for step in WORKER_STEPS:
        worker = kill_worker_at(drill, worker, step, drill.post)
    drill.check()


def test_a_worker_is_killed_while_it_asks_the_forum_about_a_post(make_drill):
    drill = make_drill(kind="nodebb")
    drill.start_web()
    (worker,) = drill.start_workers()
    for step in ("looked-up", "admitted-uncommitted"):
        worker = kill_worker_at(drill, worker, step, drill.post)
    drill.check()


def test_a_worker_is_killed_while_it_catches_up(make_drill):
    drill = make_drill(poll_interval=1)
    drill.installation.succeed("migrate")
    for _ in range(3):
        drill.write()
    drill.arm("polled-uncommitted", "kill")
    worker = drill.start("rollwarden", "worker")
    assert worker.wait(90) == KILLED
    drill.let_leases_end()
    drill.start_workers()
    drill.check()


@pytest.mark.parametrize("poll_interval", [0, 30], ids=["without catch-up", "with catch-up"])
def test_the_embedded_service_is_killed_in_a_burst_and_resumes_by_itself(make_drill, poll_interval):
    drill = make_drill(poll_interval=poll_interval)
    service = drill.start_embedded()
    for number in range(20):
        drill.post(thread=1 + number % 3)
    drill.arm("sent", "kill")
    last = drill.write()
    drill.offer(*drill.board.webhooks("created", last))
    assert service.wait(90) == KILLED
    killed = time.monotonic()

    drill.start_embedded()
    drill.announce(last)
    drill.settle()

    print(f"Every reply was out {time.monotonic() - killed:.1f} s after the kill.")
    drill.check()


def test_a_post_that_kills_its_worker_three_times_is_logged_as_failed_and_its_game_goes_on(make_drill, database_url):
    drill = make_drill(database_url)
    drill.start_web()
    poisoned = drill.post(prose=POISON)
    drill.post()
    drill.post(thread=2)
    for _ in range(3):
        assert drill.start("rollwarden", "worker").wait(90) == KILLED
        assert len(drill.rows(inbox)) == 3
        drill.let_leases_end()

    drill.start_workers()

    drill.check(failed=[poisoned])
    assert [row.roll for row in drill.rows(entries, entries.c.status == "ok")] == [1, 1]
