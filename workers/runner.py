"""Runs jobs in this process, within each forum's share of threads."""

import logging
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from service.jobs import JOBS, threads_for
from service.problems import Problem
from service.running import Job, Service
from service.storage.leases import LeaseLost

log = logging.getLogger(__name__)

#: After a failure a job rests this long, so that an outage fills neither the processor nor the log.
REST_SECONDS = 1.0

Lane = tuple[Job, str]


class Runner:
    def __init__(self, service: Service) -> None:
        # Within a worker, one job hands over to the next without the broker.
        self.service = replace(service, wake=self.start)
        self.lanes: dict[Lane, int] = {
            (job, name): threads
            for name, forum in service.forums.items()
            for job, threads in threads_for(forum).items()
        }
        self._pool = ThreadPoolExecutor(max(1, sum(self.lanes.values())), thread_name_prefix="job")
        self._busy: Counter[Lane] = Counter()
        #: Lanes that were woken while all their threads were busy. One of those then looks again.
        self._missed: set[Lane] = set()
        self._changed = threading.Condition()

    def run(self, job: Job, forum: str) -> None:
        """In the calling thread."""
        if self._enter((job, forum)):
            self._work((job, forum))

    def start(self, job: Job, forum: str) -> None:
        """In a thread of the runner's own."""
        if self._enter((job, forum)):
            with suppress(RuntimeError):  # The interpreter is shutting down.
                self._pool.submit(self._work, (job, forum))

    def stop(self, patience: float) -> bool:
        """Whether every job came to its end in that many seconds."""
        self.service.stopping.set()
        with self._changed:
            return self._changed.wait_for(lambda: not self._busy.total(), patience)

    def _enter(self, lane: Lane) -> bool:
        with self._changed:
            if lane not in self.lanes or self.service.stopping.is_set():
                return False
            if self._busy[lane] >= self.lanes[lane]:
                self._missed.add(lane)
                return False
            self._busy[lane] += 1
            return True

    def _work(self, lane: Lane) -> None:
        while True:
            self._do(*lane)
            with self._changed:
                if lane not in self._missed:
                    self._busy[lane] -= 1
                    self._changed.notify_all()
                    return
                self._missed.remove(lane)

    def _do(self, job: Job, forum: str) -> None:
        about = {"job": job, "forum": forum}
        try:
            JOBS[job](self.service, self.service.forums[forum])
            return
        except LeaseLost:
            log.warning("another worker took over", extra=about)
        except Problem as problem:
            log.error("job stopped", extra={**about, "cause": str(problem)})
        except Exception:
            log.exception("job failed", extra=about)
        self.service.stopping.wait(REST_SECONDS)
