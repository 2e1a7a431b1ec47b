"""Each adapter's catch-up alone, with the cursor going through JSON as it does in the database."""

import json
import random

import pytest

from tests.support.forums import only, readable
from tests.support.forums.board import ADMIN, ANA, BO, BOT
from webhooks.errors import TemporaryError

HOUR = 3_600_000


class Poller:
    def __init__(self, board, since=None, **settings):
        self.forum = board.adapter(**settings)
        self.board = board
        self.since = (since or board.now() - 1000) * 1000
        self.cursor = None

    def poll(self, between_steps=lambda: None):
        events = []
        for _ in range(200):
            asked = len(self.board.requests)
            page = self.forum.catch_up(self.cursor, self.since)
            assert len(self.board.requests) - asked <= 25
            self.cursor = json.loads(json.dumps(page.cursor))
            events += [event for event in page.events if event.author.id != str(BOT.id)]
            if page.next_in is None:
                return events
            between_steps()
        raise AssertionError("the pass never ended")


def ids(posts):
    return [str(post.id) for post in posts]


def first_sights(events):
    return list(dict.fromkeys(event.post_id for event in events))


@readable
def test_200_missed_posts_in_many_threads_come_oldest_first_with_raw_text(board):
    poller = Poller(board)
    board.write(ANA, "before the outage")
    poller.poll()
    threads = random.Random(1).choices([1, 1, 1, 1, 2, 2, *range(3, 40)], k=200)
    missed = [board.write(BO, f"[roll]2d6*2+1d4*{n}[/roll]", thread) for n, thread in enumerate(threads)]

    events = poller.poll()

    assert [(event.post_id, event.text) for event in events] == [(str(post.id), post.text) for post in missed]
    assert all(event.polled and event.category_id == "4" for event in events)
    assert "2d6" not in json.dumps(poller.cursor)


@readable
def test_the_first_pass_reaches_back_to_the_connection_and_no_further(board):
    start = board.now()
    for n in range(150):
        board.write(ANA, "old", created=start - 5 * HOUR + n)
    new = [board.write(ANA, "new", created=start - 3 * HOUR + n * 60_000) for n in range(130)]

    assert [event.post_id for event in Poller(board, since=start - 4 * HOUR).poll()] == ids(new)


@readable
def test_posts_written_during_a_pass_neither_get_lost_nor_overtake(board):
    poller = Poller(board)
    dice = random.Random(2)
    posts = [board.write(ANA, "missed", dice.randint(1, 45)) for _ in range(160)]

    def write_more():
        if len(posts) < 200:
            posts.extend(board.write(BO, "meanwhile", dice.randint(1, 45)) for _ in range(3))

    assert first_sights(poller.poll(write_more) + poller.poll()) == ids(posts)


@readable
def test_a_pass_that_finds_nothing_costs_two_requests_and_hands_over_nothing(board):
    poller = Poller(board)
    for _ in range(70):
        board.write(ANA, "text")
    poller.poll()
    poller.poll()
    board.requests.clear()

    assert poller.poll() == []
    assert len(board.requests) <= 2


@readable
def test_a_forum_that_was_empty_gives_its_first_post(board):
    poller = Poller(board)
    assert poller.poll() == poller.poll() == []
    post = board.write(ANA, "first")
    assert first_sights(poller.poll()) == ids([post])


@readable
def test_pages_of_posts_that_the_bot_cannot_read_hide_nothing_behind_them(board):
    board.thread(2).hidden = True
    poller = Poller(board)
    post = board.write(ANA, "visible")
    for _ in range(70):
        board.write(ADMIN, "staff talk", 2)

    assert first_sights(poller.poll()) == ids([post])


@readable
@pytest.mark.parametrize("edited", [False, True])
def test_a_polled_post_has_the_version_of_its_webhook(board, edited):
    poller = Poller(board, since=board.now() - HOUR)
    post = board.write(ANA, "one", created=board.now() - 600_000)
    if edited:
        board.edit(post, "two")
    kind = "edited" if edited else "created"
    hooked = poller.forum.receive(*board.webhooks(kind, post)[0])[0]

    (polled,) = poller.poll()

    assert (polled.kind, polled.text, polled.version_at) == (kind, post.text, hooked.version_at)


@only("discourse", "nodebb")
def test_an_edit_of_a_recent_post_is_found_without_a_webhook(board):
    poller = Poller(board)
    post = board.write(ANA, "one")
    (first,) = poller.poll()
    board.edit(post, "two")

    (second,) = poller.poll()

    assert second.text == "two" and second.version_at > first.version_at


@readable
@pytest.mark.parametrize("outage", ["down", "redirect", "html", "html-404", "nonsense", "error", "wrong key"])
def test_an_outage_fails_the_pass_and_loses_nothing(board, outage):
    poller = Poller(board)
    board.write(ANA, "before")
    poller.poll()
    post = board.write(ANA, "during")
    key = board.key
    if outage == "wrong key":
        board.key = "changed"
    else:
        board.outage = outage

    with pytest.raises(TemporaryError):
        poller.poll()
    board.outage, board.key = None, key

    assert first_sights(poller.poll()) == ids([post])
    assert not any(request.path == "/elsewhere" for request in board.requests)


@readable
def test_a_cursor_of_another_version_starts_again_from_the_connection(board):
    poller = Poller(board)
    post = board.write(ANA, "text")
    poller.cursor = {"version": 99}
    assert first_sights(poller.poll()) == ids([post])


@only("nodebb", "xenforo")
def test_posts_in_other_categories_are_not_fetched(board):
    board.thread(2).category = 5
    poller = Poller(board, only_categories=["5"])
    board.write(ANA, "elsewhere", 1)
    post = board.write(ANA, "in the game", 2)

    assert first_sights(poller.poll()) == ids([post])
    assert not any("/posts/1" in request.path for request in board.requests)


@only("discourse")
def test_messages_to_the_bot_are_polled_as_private(board):
    board.thread(2).private = True
    poller = Poller(board)
    board.write(ANA, "open", 1)
    board.write(ANA, "between us", 2)

    assert [(event.text, event.visibility) for event in poller.poll()] == [
        ("open", "public"),
        ("between us", "private"),
    ]


@only("nodebb")
def test_an_approved_post_is_found_though_it_is_listed_far_back(board):
    poller = Poller(board)
    submitted = board.now()
    for _ in range(45):
        board.write(ANA, "later posts")
    poller.poll()
    approved = board.write(BO, "waited in the queue", created=submitted)

    assert first_sights(poller.poll()) == ids([approved])
    assert poller.poll() == []


@only("nodebb")
def test_a_recent_deletion_and_its_restoration_are_found_without_a_webhook(board):
    poller = Poller(board)
    post = board.write(ANA, "text")
    poller.poll()
    board.delete(post)
    assert [event.kind for event in poller.poll()] == ["deleted"]
    board.restore(post)
    assert poller.poll()[0].kind == "restored"


@readable
def test_a_long_thread_is_read_whole_without_its_deleted_posts(board):
    posts = [board.write(BOT if n % 2 else ANA, f"2*{n}*3") for n in range(65)]
    board.write(ANA, "another thread", 2)
    board.delete(posts.pop(20))

    read = list(board.adapter().read_thread("1"))

    assert [(event.post_id, event.text) for event in read] == [(str(post.id), post.text) for post in posts]


@only("discourse")
def test_a_topic_with_more_pages_than_the_rate_limit_allows_is_read_whole(board):
    posts = [board.write(ANA, "text") for _ in range(65)]
    board.limit_every = 4
    assert [event.post_id for event in board.adapter().read_thread("1")] == ids(posts)
