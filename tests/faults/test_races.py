"""Several workers on one game."""

import json
import signal

from service.storage.tables import entries, fights, leases, metadata
from tests.support.forums.board import ANA, BO, MASTER


def test_four_workers_race_on_one_duel(make_drill, database_url, redis_server):
    drill = make_drill(database_url, redis_server, kind="generic", system="duello")
    drill.start_web()
    drill.start_workers(4)
    # Whose turn it is depends on the dice, so both try every move, and those out of turn are refused.
    moves = [
        (ANA, "sheet Mario dex=60 hp=500"),
        (BO, "sheet Luigi dex=50 hp=500"),
        (ANA, "fight Luigi"),
        (BO, "accept"),
        *[(ANA, "attack"), (BO, "defend"), (BO, "attack"), (ANA, "defend")] * 15,
        (ANA, "report"),
        (MASTER, "validate"),
    ]
    written = [str(drill.post(command, by=user).id) for user, command in moves]

    drill.check()
    played = drill.rows(entries, entries.c.type == "command")
    assert [json.loads(row.record)["post"] for row in played] == written
    rolls = [row.roll for row in played if row.roll]
    assert rolls == list(range(1, len(rolls) + 1))
    assert len(rolls) >= 30
    assert [fight.state for fight in drill.rows(fights)] == ["validated"]


def test_a_worker_frozen_past_its_lease_writes_nothing(make_drill, database_url):
    drill = make_drill(database_url)
    drill.start_web()
    (worker,) = drill.start_workers()
    lasting = [table for table in metadata.sorted_tables if table is not leases]
    for step in ("rolled", "sent"):
        drill.arm(step, "freeze")
        drill.post()
        drill.wait_until_frozen(worker)
        drill.let_leases_end()
        (successor,) = drill.start_workers()
        drill.post()
        drill.settle()
        before = [drill.rows(table) for table in lasting]

        worker.send_signal(signal.SIGCONT)
        drill.wait_until_logged(worker, "another worker took over")

        assert [drill.rows(table) for table in lasting] == before
        worker.terminate()
        assert worker.wait(90) == 0
        worker = successor
    drill.check()


def test_a_worker_frozen_inside_a_commit_loses_its_locks_on_postgresql(make_drill, postgres):
    drill = make_drill(postgres.new_database())
    drill.start_web()
    (worker,) = drill.start_workers()
    drill.arm("logged-uncommitted", "freeze")
    drill.post()
    drill.wait_until_frozen(worker)

    drill.start_workers()
    drill.settle()

    worker.send_signal(signal.SIGCONT)
    drill.wait_until_logged(worker, "job stopped")
    drill.check()
