"""Celery: how a web process wakes a worker. A message names a forum's row and holds nothing that could be lost."""

import logging
import time
from typing import Any

from celery import Celery

from service.running import Job
from workers.runner import Runner

log = logging.getLogger(__name__)

QUEUE = "rollwarden"
TASK = "rollwarden.run"
#: After a failure the broker is left alone this long, so that a frozen Redis slows few webhooks.
QUIET_SECONDS = 5.0
#: How often the in-process transport looks for a message.
POLLING_SECONDS = 0.01


def make_app(redis_url: str | None, transport_options: dict[str, Any]) -> Celery:
    app = Celery("rollwarden", set_as_current=False)
    # Celery lets CELERY_BROKER_URL override `broker_url`, but not these.
    url = redis_url or "memory://localhost/"
    app.conf.update(
        broker_url=url,
        broker_read_url=url,
        broker_write_url=url,
        broker_transport_options=transport_options if redis_url else {"polling_interval": POLLING_SECONDS},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return app


class Publisher:
    """A `Wake` that goes through the broker, and gives up within a second."""

    def __init__(self, redis_url: str | None) -> None:
        self._app = make_app(redis_url, {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0})
        self._quiet_until = 0.0

    def __call__(self, job: Job, forum: str) -> None:
        if time.monotonic() < self._quiet_until:
            return
        try:
            self._app.send_task(TASK, (job, forum), ignore_result=True)
        except Exception as error:  # kombu, redis and the socket each raise their own.
            self._quiet_until = time.monotonic() + QUIET_SECONDS
            log.warning("the broker is down; workers find posts by sweeping", extra={"cause": type(error).__name__})


def worker_app(runner: Runner) -> Celery:
    app = make_app(runner.service.config.redis_url, {"socket_connect_timeout": 5, "socket_keepalive": True})

    def run(job: Job, forum: str) -> None:
        runner.run(job, forum)

    app.task(name=TASK, shared=False)(run)
    # The pool's threads look their task up in the default app, and fail in silence if it is another.
    app.set_default()
    return app
