"""Works through a forum's inbox: take the games' leases, judge with no lock held, then commit."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from service.adjudication.judge import Judge
from service.adjudication.judgement import Judgement
from service.adjudication.recording import record
from service.adjudication.waiting import (
    POSTS_AT_ONCE,
    Waiting,
    fairest_games,
    is_catching_up,
    lease_name,
    waiting_posts,
)
from service.problems import Problem
from service.running import ConnectedForum, Service
from service.rush import Patience
from service.storage.leases import Holder
from service.workload import Workload

log = logging.getLogger(__name__)

#: A post that raises or takes its worker down this often is logged as failed.
ATTEMPTS = 3
#: Posts share a commit for this long, so that a slow one holds up few others.
SHARING_SECONDS = 0.5
#: A thread waits this long for the other's commit, and then takes it to have a slow post.
_TURN_SECONDS = SHARING_SECONDS + 0.2

_turns: dict[str, threading.Lock] = {}


def adjudicate(service: Service, forum: ConnectedForum) -> None:
    patience = Patience(service.stopping)
    while not service.stopping.is_set():
        patience.hold_back_while(forum.rush.is_arriving)
        with _turn(forum.name):
            with service.database.read() as connection:
                if forum.adapter.poll_interval and is_catching_up(connection, forum.name):
                    return
                due = fairest_games(connection, forum.name, forum.workload.burdens())
            if not due:
                forum.rush.note_idle()
                return
            with service.leases.holder() as holder:
                with service.database.write(durable=False) as connection:
                    holder.take(connection, *map(lease_name, due))
                taken = [game for game in due if lease_name(game) in holder.lapses]
                judgements = _adjudicate_games(service, forum, holder, taken) if taken else []
        forum.rush.note_backlog(len(judgements) == POSTS_AT_ONCE)
        if any(judgement.reply for judgement in judgements):
            service.wake("deliver", forum.name)


@contextmanager
def _turn(forum: str) -> Iterator[None]:
    """Two threads of a process would only slow each other down, so one waits unless the other has a slow post."""
    lock = _turns.setdefault(forum, threading.Lock())
    has_turn = lock.acquire(timeout=_TURN_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            lock.release()


def _adjudicate_games(service: Service, forum: ConnectedForum, holder: Holder, games: list[str]) -> list[Judgement]:
    with service.database.read() as connection:
        head = forum.log.head(connection)
        judge = Judge(service, connection, forum, head)
        waiting = waiting_posts(connection, games)
        # After a crash nobody knows which post was to blame, so the next in line goes alone.
        if suspect := next((one for one in waiting if holder.lapses[lease_name(one.game)]), None):
            judgements = [_attempt(judge, suspect, bool(suspect.held), holder.lapses[lease_name(suspect.game)])]
        else:
            judgements = _judge_in_order(judge, waiting, forum.workload)
    with service.database.write() as connection:
        holder.release(connection)
        locked = forum.log.checked_head(connection, lock=True)
        if locked.policies != head.policies:
            return []
        record(connection, forum, locked, judgements, judge.games)
    return judgements


def _judge_in_order(judge: Judge, waiting: list[Waiting], workload: Workload) -> list[Judgement]:
    judgements: list[Judgement] = []
    held_games: set[str] = set()
    seen_posts: set[int] = set()
    deadline = time.monotonic() + SHARING_SECONDS
    for one in waiting:
        # A costly author's post waits for the next choice of games, so that nobody's commit waits for it.
        if judgements and workload.is_costly(one.person):
            break
        # A post's next version is judged against what this commit stores of the last.
        if one.post in seen_posts or (judgements and time.monotonic() > deadline):
            break
        seen_posts.add(one.post)
        with workload.charged_to(one.person):
            judgements.append(_attempt(judge, one, bool(one.held) or one.game in held_games, 0))
        if judgements[-1].stays:
            held_games.add(one.game)
    return judgements


def _attempt(judge: Judge, waiting: Waiting, held: bool, failures: int) -> Judgement:
    game = judge.game(waiting)
    for _ in range(failures, ATTEMPTS):
        before = game.pending.copy()
        try:
            return judge.judge(waiting, held)
        except (Problem, OperationalError):
            raise
        except Exception:
            log.exception("a post failed", extra={"game": waiting.game, "post": waiting.post_id})
            game.pending = before
    return Judgement(waiting, queued=True) if held else judge.fail(waiting)
