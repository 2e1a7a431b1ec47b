"""Checks beacons, VRF proofs and dice. That is most of the work and needs no state, so other processes share it."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from functools import lru_cache
from threading import Thread
from typing import NamedTuple

from ledger import vrf
from ledger.beacon import Beacon, Chain
from ledger.dice import DiceStream
from ledger.errors import LedgerError
from service.audit.findings import Breach, Unsound

_BATCH = 200
#: One process reads and replays; it cannot keep more than this many busy.
_MOST_WORKERS = 3


class Claim(NamedTuple):
    """That these dice are the only ones which this key could draw for this input."""

    entry: int
    key: bytes
    alpha: bytes
    proof: bytes
    dice: Sequence[Sequence[int]]
    beacon: tuple[Chain, Beacon] | None


class DrawChecker:
    """Raises `Unsound` for the first false claim, at the latest from `finish`."""

    def __init__(self, workers: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._workers = min(cores, _MOST_WORKERS) if workers is None else workers
        self._pool: ProcessPoolExecutor | None = None
        self._batch: list[Claim] = []
        self._pending: deque[tuple[list[Claim], Future[None] | None]] = deque()

    def add(self, claim: Claim) -> None:
        self._batch.append(claim)
        if len(self._batch) < _BATCH:
            return
        self._pending.append((self._batch, self._hand_out(self._batch)))
        self._batch = []
        # Reading waits for checking, so memory does not grow with the log.
        if len(self._pending) > 3 * self._workers:
            _settle(*self._pending.popleft())

    def finish(self) -> None:
        while self._pending:
            _settle(*self._pending.popleft())
        check_claims(self._batch)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _hand_out(self, batch: list[Claim]) -> Future[None] | None:
        """None on one core, or on a host that lets us start no process."""
        if self._workers < 2:
            return None
        try:
            if self._pool is None:
                # A forked child would inherit the locks of the progress bar's thread.
                self._pool = ProcessPoolExecutor(self._workers, multiprocessing.get_context("spawn"), _follow_parent)
            return self._pool.submit(check_claims, batch)
        except (OSError, NotImplementedError, BrokenExecutor):
            self._workers = 1
            return None


def _settle(batch: list[Claim], handed_out: Future[None] | None) -> None:
    """A worker that died says nothing about the log, so its batch is checked here."""
    if handed_out is not None:
        with suppress(BrokenExecutor):
            return handed_out.result()
    return check_claims(batch)


def check_claims(claims: Sequence[Claim]) -> None:
    for claim in claims:
        try:
            _check(claim)
        except LedgerError as error:
            raise Unsound(claim.entry, str(error)) from None


def _check(claim: Claim) -> None:
    if claim.beacon:
        _check_beacon(*claim.beacon)
    stream = DiceStream(vrf.verify(claim.key, claim.alpha, claim.proof))
    for number, (sides, face) in enumerate(claim.dice, 1):
        if (drawn := stream.roll(sides)) != face:
            raise Breach(f"wrong die: die {number}, a d{sides}, is logged as {face}, but its proof gives {drawn}")


@lru_cache(maxsize=64)
def _check_beacon(chain: Chain, beacon: Beacon) -> None:
    chain.verify(beacon.round, beacon.signature)


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle; and if the parent is killed, its workers must not wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=leave_with_parent, daemon=True).start()
