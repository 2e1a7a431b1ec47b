"""SIGTERM finishes the step under way, and leaves no lease to wait for."""

import pytest

from service.storage.tables import inbox, leases, outbox


@pytest.mark.parametrize(("step", "states"), [("rolled", ("waiting", "sent")), ("claimed", ("sent",))])
def test_a_worker_finishes_its_step(make_drill, redis_server, step, states):
    drill = make_drill(redis=redis_server)
    drill.start_web()
    (worker,) = drill.start_workers()
    drill.arm(step, "terminate")
    drill.post()

    assert worker.wait(90) == 0
    assert (drill.rows(inbox), drill.rows(leases)) == ([], [])
    (reply,) = drill.rows(outbox)
    assert reply.state in states
    assert "Traceback" not in drill.installation.output


@pytest.mark.parametrize("program", ["serve", "gunicorn"])
def test_the_webhook_under_way_is_answered(make_drill, program):
    drill = make_drill()
    process = drill.start_embedded() if program == "serve" else drill.start_web()
    drill.arm("received", "terminate" if program == "serve" else "terminate the parent")

    assert drill.offer(*drill.board.webhooks("created", drill.write())) == 200

    assert process.wait(90) == 0
    assert drill.rows(leases) == []
    assert "Traceback" not in drill.installation.output
    drill.start_workers()
    drill.check()
