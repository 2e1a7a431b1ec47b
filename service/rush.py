"""In a rush of posts, the stages of one process take turns instead of working side by side.

Python runs one thread at a time, and each change of thread costs. So adjudication lets a run of webhooks pass, and
delivery lets adjudication clear its backlog.
"""

import math
import threading
from collections import deque
from collections.abc import Callable
from time import monotonic

#: The longest that a job holds back in all. After that it works until nothing is due, so no stream of posts starves it.
PATIENCE_SECONDS = 2.0
#: So many posts within so many seconds are a run, which the first pause ends.
RUN_POSTS, RUN_SECONDS, PAUSE_SECONDS = 16, 0.1, 0.02
#: A backlog counts for this long after a full commit. If the next takes longer, a slow post is holding it up.
BACKLOG_SECONDS = 0.3
_NO_POSTS = (-math.inf,) * RUN_POSTS


class Rush:
    def __init__(self) -> None:
        self._latest = deque(_NO_POSTS, RUN_POSTS)
        self._run_ends = self._backlog_ends = 0.0

    def note_post(self) -> None:
        now = monotonic()
        self._latest.append(now)
        if now - self._latest[0] < RUN_SECONDS:
            self._run_ends = now + PAUSE_SECONDS
            self.note_backlog(True)

    def note_backlog(self, there_is_one: bool) -> None:
        self._backlog_ends = monotonic() + BACKLOG_SECONDS if there_is_one else 0.0

    def note_idle(self) -> None:
        """Posts that adjudication keeps up with are no rush, however fast they come."""
        self._latest.extend(_NO_POSTS)
        self.note_backlog(False)

    def is_arriving(self) -> bool:
        return monotonic() < self._run_ends

    def is_being_judged(self) -> bool:
        return monotonic() < self._backlog_ends


class Patience:
    """One job's."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._left = PATIENCE_SECONDS

    def hold_back_while(self, busy: Callable[[], bool]) -> None:
        while self._left > 0 and busy() and not self._stopping.wait(PAUSE_SECONDS):
            self._left -= PAUSE_SECONDS
