"""Celery: how a web process wakes a worker. A message names a forum's row and holds nothing that could be lost."""

import logging
import threading
import time
from typing import Any
from urllib.parse import parse_qsl, urlencode
from uuid import uuid4

from celery import Celery

from service.running import Job
from workers.runner import Runner

log = logging.getLogger(__name__)

QUEUE = "rollwarden"
TASK = "rollwarden.run"
#: The posts that arrive this soon after a message share the next one. While they keep coming, the time doubles.
GATHER_SECONDS, LONGEST_GATHER_SECONDS = 0.03, 0.12
#: After a failure the broker is left alone this long.
QUIET_SECONDS = 5.0


def make_app(redis_url: str | None, transport_options: dict[str, Any]) -> Celery:
    app = Celery("rollwarden", set_as_current=False)
    # Celery lets CELERY_BROKER_URL override `broker_url`, but not these.
    url = _checking_certificates(redis_url) if redis_url else "memory://localhost/"
    app.conf.update(
        broker_url=url,
        broker_read_url=url,
        broker_write_url=url,
        broker_transport=None if redis_url else "workers.in_process:Transport",
        broker_transport_options=transport_options if redis_url else {},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return app


def _checking_certificates(url: str) -> str:
    """Unless the address says otherwise. Left to itself, kombu takes any certificate."""
    if not url.startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(query))
    options.setdefault("ssl_check_hostname", str(not options["ssl_cert_reqs"].lower().endswith("none")))
    return f"{address}?{urlencode(options)}"


class Publisher:
    """A `Wake` that goes through the broker. A thread of its own publishes, so no webhook waits for a frozen Redis."""

    def __init__(self, redis_url: str | None) -> None:
        self._app = make_app(redis_url, {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0})
        self._due: set[tuple[Job, str]] = set()
        self._changed = threading.Condition()
        threading.Thread(target=self._publish, name="publisher", daemon=True).start()

    def __call__(self, job: Job, forum: str) -> None:
        with self._changed:
            self._due.add((job, forum))
            self._changed.notify()

    def _publish(self) -> None:
        while True:
            try:
                with self._app.connection_for_write() as connection:
                    producer, gather = connection.Producer(), GATHER_SECONDS
                    while True:
                        for message in self._await_due():
                            _send(producer, message)
                        time.sleep(gather)
                        gather = min(2 * gather, LONGEST_GATHER_SECONDS) if self._due else GATHER_SECONDS
            except Exception as error:  # kombu, redis and the socket each raise their own.
                log.warning("the broker is down; workers find posts by sweeping", extra={"cause": type(error).__name__})
                time.sleep(QUIET_SECONDS)

    def _await_due(self) -> set[tuple[Job, str]]:
        with self._changed:
            self._changed.wait_for(lambda: self._due)
            due, self._due = self._due, set()
        return due


def _send(producer: Any, arguments: tuple[Job, str]) -> None:
    """A task in Celery's message protocol 2. `send_task` works out routes, queues and events anew for each."""
    headers = {"lang": "py", "task": TASK, "id": str(uuid4())}
    producer.publish((arguments, {}, {}), routing_key=QUEUE, headers=headers, serializer="json")


def worker_app(runner: Runner) -> Celery:
    app = make_app(runner.service.config.redis_url, {"socket_connect_timeout": 5, "socket_keepalive": True})

    def run(job: Job, forum: str) -> None:
        runner.run(job, forum)

    app.task(name=TASK, shared=False)(run)
    # The pool's threads look their task up in the default app, and fail in silence if it is another.
    app.set_default()
    return app
