"""How much of this process's time each author's posts have taken lately, so that the worker can share it fairly.

Time is measured, not estimated, so whatever makes a post costly counts: odds, suggestions, a rulebook, a failure.
Cheap posts count only when they come as a flood.
"""

import math
import threading
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from time import thread_time as processor_seconds

#: A usual post takes less, and is charged nothing.
FREE_SECONDS = 0.005
#: An author whose recent work is below this has no burden.
LIGHT_SECONDS = 0.25
HALF_LIFE_SECONDS = 60.0
#: The burden of an author whose post another thread is playing now.
IN_PLAY = math.inf
#: So many of the latest posts, played within so many seconds, are more than a person writes.
FLOOD_POSTS, _LATEST_POSTS, FLOOD_SECONDS = 64, 512, 10.0
#: The burden of their author, which is the least that there is.
FLOODING = LIGHT_SECONDS


class Workload:
    def __init__(self) -> None:
        #: By person: their work in seconds, and when it was that much.
        self._work: dict[str, tuple[float, float]] = {}
        self._in_play: list[str] = []
        self._latest: deque[tuple[str, float]] = deque(maxlen=_LATEST_POSTS)
        self._lock = threading.Lock()

    @contextmanager
    def charged_to(self, person: str) -> Iterator[None]:
        with self._lock:
            self._in_play.append(person)
        start = processor_seconds()
        try:
            yield
        finally:
            charge = processor_seconds() - start - FREE_SECONDS
            with self._lock:
                self._in_play.remove(person)
                self._latest.append((person, monotonic()))
                if charge > 0:
                    self._work[person] = (self._recent(person) + charge, monotonic())

    def is_costly(self, person: str) -> bool:
        with self._lock:
            return self._recent(person) > LIGHT_SECONDS

    def burdens(self) -> dict[str, float]:
        """Of those who have one, which as a rule is nobody."""
        with self._lock:
            recent = {person: self._recent(person) for person in self._work}
            self._work = {person: work for person, work in self._work.items() if recent[person] > FREE_SECONDS}
            burdens = {person: seconds for person, seconds in recent.items() if seconds > LIGHT_SECONDS}
            return dict.fromkeys(self._flooding(), FLOODING) | burdens | dict.fromkeys(self._in_play, IN_PLAY)

    def _flooding(self) -> list[str]:
        since = monotonic() - FLOOD_SECONDS
        posts = Counter([person for person, played in self._latest if played > since])
        return [person for person, count in posts.items() if count >= FLOOD_POSTS]

    def _recent(self, person: str) -> float:
        if person not in self._work:
            return 0
        seconds, when = self._work[person]
        return seconds * math.pow(0.5, (monotonic() - when) / HALF_LIFE_SECONDS)
