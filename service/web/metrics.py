"""`GET /metrics`, for Prometheus. Every figure comes from the database, so any web process answers for all."""

import hmac
from collections.abc import Iterator

from flask import Blueprint, Response, abort, current_app, request
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from sqlalchemy import select

from service import clock
from service.problems import Problem
from service.running import Service
from service.storage.tables import contacts, logs
from service.upkeep.backlog import backlog

blueprint = Blueprint("metrics", __name__)

_CONTACTS = select(contacts, logs.c.size).join(logs, logs.c.forum == contacts.c.forum).order_by(contacts.c.forum)


@blueprint.get("/metrics")
def metrics() -> Response:
    service: Service = current_app.extensions["rollwarden"]
    if service.config.metrics_token is None:
        abort(404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    # WSGI hands over a header's bytes as Latin-1.
    offered = token.strip().encode("latin-1", "replace")
    if scheme.lower() != "bearer" or not hmac.compare_digest(offered, service.config.metrics_token.encode()):
        challenge = {"WWW-Authenticate": "Bearer"}
        return Response("Send metrics_token as a bearer token.\n", 401, challenge, mimetype="text/plain")
    try:
        figures = generate_latest(_Figures(service))
    except Problem:
        return Response("The database cannot be read.\n", 503, mimetype="text/plain")
    return Response(figures, headers={"Cache-Control": "no-store"}, content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Figures(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        age = _gauge("oldest_unanswered_post_seconds", "How long the oldest waiting post has waited; 0 if none waits.")
        waiting = _gauge("waiting_posts", "Posts that wait for a reply.", "stage")
        parked = _gauge("parked_replies", "Replies that the forum refused for good.")
        entries = CounterMetricFamily("rollwarden_log_entries", "Entries in the log.", labels=["forum"])
        forked = _gauge("log_forked", "1 while the database lacks a checkpoint that was signed.")
        failing = _gauge("failing", "1 if the latest request of this kind failed.", "request")
        heard = _gauge("last_webhook_timestamp_seconds", "When a webhook last came, to ten seconds.")
        polled = _gauge("last_catch_up_timestamp_seconds", "When catch-up last succeeded.")
        with self._service.database.read() as connection:
            for contact in connection.execute(_CONTACTS).all():
                if (forum := self._service.forums.get(contact.forum)) is None:
                    continue
                label, open_work = [forum.name], backlog(connection, forum.name)
                waited = 0 if open_work.oldest is None else max(0, clock.now() - open_work.oldest)
                age.add_metric(label, waited / clock.SECOND)
                for stage, count in open_work.waiting.items():
                    waiting.add_metric([*label, stage], count)
                parked.add_metric(label, open_work.parked)
                entries.add_metric(label, contact.size)
                forked.add_metric(label, forum.log.is_forked(connection))
                errors = {
                    "look_up": contact.look_up_error,
                    "catch_up": contact.poll_error,
                    "beacon": contact.beacon_error,
                }
                for kind, error in errors.items():
                    failing.add_metric([*label, kind], error is not None)
                for gauge, at in ((heard, contact.webhook_at), (polled, contact.polled_at)):
                    if at:
                        gauge.add_metric(label, at / clock.SECOND)
        yield from (age, waiting, parked, entries, forked, failing, heard, polled)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"rollwarden_{name}", meaning, labels=["forum", *labels])
