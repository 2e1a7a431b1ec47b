"""Reads a forum as it is now, patiently: an audit makes many requests, and meets the forum's rate limit."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from service.delivery.pauses import back_off
from service.intake.admission import Arrival, is_ours
from service.running import ConnectedForum
from webhooks.errors import PermanentError, TemporaryError
from webhooks.posts import PostEvent

Answer = TypeVar("Answer")

_ATTEMPTS = 3
_LONGEST_WAIT = 120


def tagged_threads(forum: ConnectedForum) -> Iterator[str]:
    """Pages through all that was posted since the forum was connected, for threads that the log has never heard of."""
    cursor = None
    while True:
        page = _patiently(partial(forum.adapter.catch_up, cursor, forum.since))
        for event in page.events:
            if event.thread_id and is_ours(forum, event) and Arrival.of(forum, event).tags:
                yield event.thread_id
        if page.next_in is None:
            return
        cursor = page.cursor
        time.sleep(page.next_in)


def thread_posts(forum: ConnectedForum, thread_id: str) -> list[PostEvent]:
    posts = _patiently(lambda: list(forum.adapter.read_thread(thread_id)))
    if not posts:
        raise PermanentError("the forum shows the bot no post of it")
    return posts


def _patiently(ask: Callable[[], Answer]) -> Answer:
    for attempt in range(1, _ATTEMPTS):
        try:
            return ask()
        except TemporaryError as error:
            time.sleep(min(back_off(attempt, error.retry_after), _LONGEST_WAIT))
    return ask()
