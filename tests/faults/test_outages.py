"""Redis, PostgreSQL and the disk fail under a running service, which is not restarted."""

import resource
import signal
from contextlib import closing

import psycopg
import pytest

from service.storage.tables import outbox
from tests.support.servers import Postgres
from tests.support.traps import limit_files

FREE = resource.RLIM_INFINITY


def post_at_first_try(drill, count=3):
    for thread in range(1, count + 1):
        assert drill.offer(*drill.board.webhooks("created", drill.write(thread=thread))) == 200


def test_redis_is_emptied_frozen_and_killed(make_drill, database_url, redis_server):
    drill = make_drill(database_url, redis_server)
    drill.start_web()
    post_at_first_try(drill)
    drill.wait_for(lambda: redis_server.client.llen("rollwarden"), "a message in Redis")
    redis_server.client.flushall()
    drill.start_workers()
    drill.settle()

    redis_server.process.send_signal(signal.SIGSTOP)
    post_at_first_try(drill)
    drill.settle()

    redis_server.stop()
    post_at_first_try(drill)
    assert drill.get("/readyz").ok
    drill.settle()

    def both_are_back():
        drill.post()
        drill.settle()
        return {"cmdstat_lpush", "cmdstat_brpop"} <= redis_server.client.info("commandstats").keys()

    redis_server.start()
    drill.wait_for(lambda: any(client["cmd"] == "brpop" for client in redis_server.client.client_list()), "the worker")
    drill.wait_for(both_are_back, "web and worker to use Redis again")
    drill.check()


def test_web_and_worker_start_and_stop_without_redis(make_drill, redis_server):
    redis_server.stop()
    drill = make_drill(redis=redis_server)
    drill.start_web()
    (worker,) = drill.start_workers()
    post_at_first_try(drill)
    drill.settle()
    worker.terminate()
    assert worker.wait(90) == 0
    drill.check()


@pytest.fixture
def own_postgres():
    with closing(Postgres()) as server:
        yield server


def test_postgresql_is_restarted_and_crashes_in_the_middle_of_a_commit(own_postgres, make_drill, redis_server):
    drill = make_drill(own_postgres.new_database(), redis_server)
    drill.start_web()
    (worker,) = drill.start_workers()
    for step, how in (("logged-uncommitted", signal.SIGINT), ("sent", signal.SIGQUIT)):
        drill.arm(step, "freeze")
        drill.post()
        drill.wait_until_frozen(worker)
        own_postgres.stop(how)
        worker.send_signal(signal.SIGCONT)

        refused = drill.write()
        assert drill.offer(*drill.board.webhooks("created", refused)) == 503
        assert [drill.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200, 503, 503]
        own_postgres.start()
        drill.announce(refused)
        drill.settle()
    assert drill.get("/readyz").ok
    drill.check()


def test_postgresql_takes_no_writes_as_when_its_disk_is_full(make_drill, postgres):
    url = postgres.new_database()
    drill = make_drill(url)
    drill.start_embedded()
    drill.post()
    with psycopg.connect(url, autocommit=True) as admin:

        def read_only(value):
            admin.execute(f"ALTER DATABASE {admin.info.dbname} SET default_transaction_read_only = {value}")
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            admin.execute(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}")

        read_only("on")
        refused = drill.write()
        assert drill.offer(*drill.board.webhooks("created", refused)) == 503
        read_only("off")
    drill.announce(refused)
    drill.check()


def test_a_webhook_that_the_disk_refuses_is_not_acknowledged(make_drill):
    drill = make_drill()
    service = drill.start_embedded()
    drill.post()
    drill.settle()
    limit_files(service.pid, 0)
    refused = drill.write()
    assert drill.offer(*drill.board.webhooks("created", refused)) == 503
    limit_files(service.pid, FREE)
    drill.announce(refused)
    drill.check()


def test_a_disk_that_keeps_failing_is_not_blamed_on_the_post(make_drill):
    drill = make_drill()
    drill.start_web()
    (worker,) = drill.start_workers()
    post = drill.write()
    # A post that is to blame gets three attempts.
    for step in ("rolled", "rolled", "rolled", "logged-uncommitted", "sent"):
        stopped = drill.times_logged(worker, "job stopped")
        drill.arm(step, "fill the disk")
        limit_files(worker.pid, FREE)
        drill.announce(post)
        drill.victim(step)
        drill.wait_until_logged(worker, "job stopped", stopped + 1)
        unable = "could not renew leases"
        drill.wait_until_logged(worker, unable, drill.times_logged(worker, unable) + 1)
    assert [row.state for row in drill.rows(outbox)] == ["sending"]
    limit_files(worker.pid, FREE)
    drill.check()


def test_no_reply_goes_out_while_its_checkpoint_cannot_be_noted(make_drill, postgres):
    drill = make_drill(postgres.new_database())
    drill.start_web()
    (worker,) = drill.start_workers()
    drill.arm("logged", "fill the disk")
    drill.post()
    drill.wait_until_logged(worker, "job stopped")
    assert drill.board.replies() == []
    limit_files(worker.pid, FREE)
    drill.check()
