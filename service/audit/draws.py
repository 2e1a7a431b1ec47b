"""Checks beacons, VRF proofs and dice. That is most of the work and needs no state, so other processes share it."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from functools import lru_cache
from threading import Thread
from typing import NamedTuple

from ledger import vrf
from ledger.beacon import Beacon, Chain
from ledger.dice import DiceStream
from ledger.errors import LedgerError
from service.audit.findings import Breach, Unsound

_BATCH = 200
#: The process that reads and replays cannot keep more than this many busy, itself included.
_MOST_WORKERS = 4
#: Batches that each other process has waiting, so that it never stands idle.
_AHEAD = 3


class Claim(NamedTuple):
    """That these dice are the only ones which this key could draw for this input."""

    entry: int
    key: bytes
    alpha: bytes
    proof: bytes
    dice: Sequence[Sequence[int]]
    beacon: tuple[Chain, Beacon] | None


class DrawChecker:
    """Raises `Unsound` for the first false claim, at the latest from `finish`.

    `workers` counts this process, which checks a batch itself whenever the others have enough to do.
    """

    def __init__(self, workers: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._others = (min(cores, _MOST_WORKERS) if workers is None else workers) - 1
        self._pool: ProcessPoolExecutor | None = None
        self._batch: list[Claim] = []
        self._handed_out: deque[tuple[list[Claim], Future[None]]] = deque()

    def add(self, claim: Claim) -> None:
        self._batch.append(claim)
        if len(self._batch) < _BATCH:
            return
        while self._handed_out and self._handed_out[0][1].done():
            self._settle_oldest()
        # So reading waits for checking, and memory does not grow with the log.
        if len(self._handed_out) >= _AHEAD * self._others or not self._hand_out(self._batch):
            check_claims(self._batch)
        self._batch = []

    def finish(self) -> None:
        while self._handed_out:
            self._settle_oldest()
        check_claims(self._batch)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _hand_out(self, batch: list[Claim]) -> bool:
        """False on a host that lets us start no process."""
        try:
            if self._pool is None:
                # A forked child would inherit the locks of the progress bar's thread.
                self._pool = ProcessPoolExecutor(self._others, multiprocessing.get_context("spawn"), _follow_parent)
            self._handed_out.append((batch, self._pool.submit(check_claims, batch)))
        except (OSError, NotImplementedError, BrokenExecutor):
            self._others = 0
        return self._others > 0

    def _settle_oldest(self) -> None:
        """A batch with a false claim stays, so that `finish` names the first of all."""
        batch, checked = self._handed_out[0]
        try:
            checked.result()
        except BrokenExecutor:
            # A worker that died says nothing about the log.
            check_claims(batch)
        self._handed_out.popleft()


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
