"""Webhook to delivered reply: `serve` beside the bare relay, and the Procfile's processes on PostgreSQL and Redis."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from bench.figures import Figure, resident_megabytes
from bench.traffic import Traffic
from tests.support.installation import Installation
from tests.support.servers import Postgres, Redis
from tests.support.waiting import wait_for

BURST = 1_000
WARM_UP = 50
ROUNDS = 5
IDLE_POSTS = 25


def embedded(folder: Path) -> Iterator[Figure]:
    with ExitStack() as running:
        traffic = running.enter_context(Traffic())
        ours, relay = Installation(folder / "ours"), Installation(folder / "relay")
        running.callback(ours.stop)
        running.callback(relay.stop)
        ours.configure({"main": traffic.settings})
        process = ours.serve()
        relay.env["PYTHONPATH"] = str(Path(__file__).parents[1])
        relay.wait_until_healthy(relay.start(sys.executable, "-m", "bench.relay", str(relay.port), traffic.reply_url))
        ports = (ours.port, relay.port)
        for port in ports:
            traffic.burst(port, WARM_UP)
        # The two take turns, so that a slow spell of the machine falls on both.
        delays = [[traffic.delay(port, IDLE_POSTS) * 1000 for port in ports] for _ in range(ROUNDS)]
        rates = [[traffic.burst(port, BURST) for port in ports] for _ in range(ROUNDS)]
        yield Figure("Burst of 1,000 posts", "posts/s", *_medians(rates), at_least=0.75)
        yield Figure("One post on an idle service", "ms", *_medians(delays), at_most=1.7)
        yield Figure("Resident after the bursts", "MB", resident_megabytes(process.pid), at_most=150)


def scaled_out(folder: Path) -> Iterator[Figure]:
    with ExitStack() as running:
        traffic, postgres, redis = running.enter_context(Traffic()), Postgres(), Redis()
        running.callback(postgres.close)
        running.callback(redis.stop)
        ours = Installation(folder / "scaled")
        running.callback(ours.stop)
        ours.env |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, "HOST": "127.0.0.1"}
        ours.configure({"main": traffic.settings})
        ours.wait_until_healthy(ours.start("honcho", "-f", str(Path(__file__).parents[1] / "Procfile"), "start", "web"))
        for workers in (1, 2):
            ours.start("rollwarden", "worker")
            wait_for(lambda workers=workers: ours.output.count("worker ready") == workers, "a worker")
            traffic.burst(ours.port, WARM_UP)
            rate = traffic.burst(ours.port, BURST)
            yield Figure(f"PostgreSQL and Redis, workers: {workers}, burst", "posts/s", rate)
            yield Figure(f"PostgreSQL and Redis, workers: {workers}, idle", "ms", traffic.delay(ours.port, 50) * 1000)


def _medians(rounds: list[list[float]]) -> tuple[float, float]:
    return median(ours for ours, _ in rounds), median(peer for _, peer in rounds)
