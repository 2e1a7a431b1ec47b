"""A log of 100,000 rolls: what a post, a receipt and the console cost beside a tenth of it, and `verify`."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

from sqlalchemy import select, update

from bench.figures import Figure, resident_megabytes
from bench.traffic import Traffic, delivery, post_event
from ledger import vrf
from ledger.dice import roll_input
from service import clock
from service.access.links import issue
from service.adjudication.inbox import adjudicate
from service.config.loading import load_config
from service.delivery.sending import deliver
from service.intake.admission import Arrival
from service.intake.receiving import store
from service.running import open_service
from service.storage.tables import entries, games, outbox
from service.web.app import make_app
from tests.support.installation import Installation
from webhooks.generic.events import read_events

ROLLS = 100_000
#: Each has a tenth of the rolls.
GAMES = 10
SAMPLES = 200
#: `verify` is paused after each turn, while so many bare proofs are checked.
TURN_SECONDS, BARE_PROOFS = 0.5, 200


class Grown:
    """A service on SQLite whose log has one roll for each of so many posts, all played by the real adjudication."""

    def __init__(self, folder: Path, traffic: Traffic, rolls: int) -> None:
        self.installation = Installation(folder)
        self.installation.configure({"main": traffic.settings}, limits={"commands_per_minute": 10**9})
        config = load_config(self.installation.data, self.installation.config_file)
        with patch.object(clock, "now", return_value=clock.after(-2 * ROLLS)):
            self.service = open_service(config)
        self.forum = self.service.forums["main"]
        self._numbers = count()
        for _ in range(rolls // 500):
            self._grow(500)
        self.client = make_app(self.service).test_client()
        with self.service.database.write() as connection:
            connection.execute(update(outbox).values(state="sent"))
            link = issue(connection, self.forum, "admin", "0")
            self.game = connection.scalar(select(games.c.id).where(games.c.scope_id == "0"))
            tokens = connection.scalars(select(entries.c.receipt).where(entries.c.game == self.game)).all()
        self.receipts = iter(tokens[:: len(tokens) // SAMPLES])
        self.client.get(f"/access/{link.token}")

    def _grow(self, posts: int) -> None:
        events = [read_events(post_event(number, number % GAMES))[0] for number in islice(self._numbers, posts)]
        # A post a second, and all in the past: the logs differ in length, not in how busy their last minute was.
        dated = [replace(one, created_at=self._time(one.post_id), version_at=self._time(one.post_id)) for one in events]
        with self.service.database.write(durable=False) as connection:
            store(self.service, connection, self.forum, [Arrival.of(self.forum, event) for event in dated])
        adjudicate(self.service, self.forum)

    def _time(self, post_id: str) -> int:
        return self.forum.since + int(post_id) * clock.SECOND

    def post(self) -> None:
        body, headers = delivery(next(self._numbers), 0)
        self.client.post("/hooks/main", data=body, headers=headers)
        adjudicate(self.service, self.forum)
        deliver(self.service, self.forum)

    def receipt(self) -> None:
        self._get(f"/r/{next(self.receipts)}")

    def console(self) -> None:
        self._get("/console/main/")
        self._get(f"/console/main/?game={self.game}")

    def _get(self, path: str) -> None:
        if (status := self.client.get(path).status_code) != 200:
            raise RuntimeError(f"{path} answered {status}")


def long_log(folder: Path) -> Iterator[Figure]:
    with Traffic() as traffic:
        long, short = Grown(folder / "long", traffic, ROLLS), Grown(folder / "short", traffic, ROLLS // 10)
        yield from _verifying(long.installation)
        for name, work in (("A post", Grown.post), ("A receipt", Grown.receipt), ("Two console pages", Grown.console)):
            costs = [(_milliseconds(work, long), _milliseconds(work, short)) for _ in range(SAMPLES)]
            yield Figure(
                f"{name}, {ROLLS:,} rolls beside a tenth", "ms", *map(median, zip(*costs, strict=True)), at_most=1.25
            )


def _milliseconds(work: Callable[[Grown], None], grown: Grown) -> float:
    start = time.perf_counter()
    work(grown)
    return (time.perf_counter() - start) * 1000


def _verifying(installation: Installation) -> Iterator[Figure]:
    export = installation.folder / "export.jsonl"
    with export.open("wb") as file:
        command = ["rollwarden", "export", "--forum", "main"]
        subprocess.run(command, cwd=installation.folder, env=installation.env, stdout=file, check=True)
    key = installation.succeed("key", "--forum", "main").strip()
    proofs = _proofs_in(export)
    verifying = bare = peak = 0.0
    turns, start = 0, time.perf_counter()
    command = ["rollwarden", "verify", str(export), "--key", key]
    with subprocess.Popen(command, env=installation.env, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        # The two take turns, so that a slow spell of the machine falls on both.
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(TURN_SECONDS)
            verifying += time.perf_counter() - start
            if process.returncode is not None:
                break
            with _paused(process.pid):
                peak = max(peak, resident_megabytes(process.pid))
                bare, turns = bare + _seconds_for(proofs), turns + 1
            start = time.perf_counter()
    if process.returncode:
        raise RuntimeError(f"verify ended with {process.returncode}")
    rate, bare = ROLLS / verifying, turns * BARE_PROOFS / bare
    yield Figure(f"verify on {ROLLS:,} rolls beside bare proofs", "rolls/s", rate, bare, at_least=1.2)
    yield Figure("verify, all its processes at their peak", "MB", peak, at_most=200)


@contextmanager
def _paused(group: int) -> Iterator[None]:
    os.killpg(group, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(group, signal.SIGCONT)


def _proofs_in(export: Path) -> list[tuple[bytes, bytes, bytes]]:
    with export.open() as lines:
        policy, *rolls = (json.loads(line)["record"]["body"] for line in islice(lines, BARE_PROOFS + 1))
    key = bytes.fromhex(policy["vrf_key"])
    return [
        (key, roll_input(policy["realm"], roll["post"], roll["time"], roll["slot"]), bytes.fromhex(roll["proof"]))
        for roll in rolls
    ]


def _seconds_for(proofs: list[tuple[bytes, bytes, bytes]]) -> float:
    start = time.perf_counter()
    for proof in proofs:
        vrf.verify(*proof)
    return time.perf_counter() - start
