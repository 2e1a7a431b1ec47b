import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from service import clock
from service.upkeep.backlog import BACKLOG

TOKEN = "a-token-for-the-tests"
AGE = "rollwarden_oldest_unanswered_post_seconds"


def scrape(harness):
    answer = harness.client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    assert answer.status_code == 200
    return {
        ".".join([sample.name, *(value for label, value in sample.labels.items() if label != "forum")]): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }


def test_there_are_no_metrics_without_a_configured_token(harness):
    assert harness.start().client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize("offered", ["", "Bearer", "Bearer wrong", "Bearer zażółć", f"Basic {TOKEN}", TOKEN])
def test_metrics_need_the_token(harness, offered):
    answer = harness.start({"metrics_token": TOKEN}).client.get("/metrics", headers={"Authorization": offered})
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_a_post_ages_from_its_receipt_until_its_reply_is_sent(on_each_database, monkeypatch):
    harness = on_each_database.start({"metrics_token": TOKEN})
    assert scrape(harness)[AGE] == 0
    an_hour_ago = clock.after(-3600)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: an_hour_ago)
        harness.send("created", "1", "[roll]1d6[/roll]")
    harness.send("created", "2", "[roll]1d6[/roll]")

    for stage, job in (("adjudication", "adjudicate"), ("delivery", "deliver")):
        # A restarted process knows as much as the one that took the post.
        figures = scrape(harness.start({"metrics_token": TOKEN}))
        assert 3600 <= figures[AGE] < 4000
        assert figures[f"rollwarden_waiting_posts.{stage}"] == 2
        harness.work(job)

    figures = scrape(harness)
    assert (figures[AGE], figures["rollwarden_log_entries_total"]) == (0, 3)
    assert figures["rollwarden_last_webhook_timestamp_seconds"] > an_hour_ago / clock.SECOND


def test_a_parked_reply_is_counted_apart_so_that_it_hides_no_new_delay(harness, bridge):
    bridge.trouble = lambda reply: 403
    harness.start({"metrics_token": TOKEN}).send("created", "1", "[roll]1d6[/roll]")
    harness.work()
    figures = scrape(harness)
    assert (figures["rollwarden_parked_replies"], figures[AGE]) == (1, 0)


def test_the_backlog_never_reads_through_the_replies_that_were_sent(harness):
    with harness.start().service.database.read() as connection:
        plan = connection.execute(text(f"EXPLAIN QUERY PLAN {BACKLOG.text}"), {"forum": "main"})
        steps = [step.detail for step in plan if "outbox" in step.detail]
    assert len(steps) == 2
    assert all("INDEX outbox_open" in step or "INDEX outbox_parked" in step for step in steps), steps


def test_an_older_database_is_alive_but_not_ready(on_each_database):
    harness = on_each_database.start({"metrics_token": TOKEN})
    assert harness.client.get("/readyz").json == {"status": "ready"}

    harness.forum.log.witness.note(9, bytes(32))

    answer = harness.client.get("/readyz")
    assert (answer.status_code, answer.json["cause"]) == (503, "the database is an older copy")
    assert harness.client.get("/healthz").status_code == 200
    assert scrape(harness)["rollwarden_log_forked"] == 1


def test_a_process_left_behind_by_a_migration_is_not_ready(harness):
    with harness.start().service.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = 'later'"))
    assert harness.client.get("/readyz").status_code == 503
