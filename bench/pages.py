"""Each page at ten times the usual fight, game and thread, beside the same page at the usual size."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import median

from flask.testing import FlaskClient
from sqlalchemy import select

from bench.big_fight import Board
from bench.figures import Figure
from bench.traffic import Traffic, post_event, signed
from service.access.links import issue
from service.adjudication.inbox import adjudicate
from service.config.loading import load_config
from service.config.model import PRACTICE
from service.delivery.sending import deliver
from service.running import Job, open_service
from service.storage.tables import entries, fights, games
from service.web.app import make_app

#: What is taken for usual: of a fight, of a game, of a practice thread, and of one post.
EXCHANGES, CHARACTERS, POSTS, EDITS = 30, 30, 15, 3
SAMPLES = 25


class Site:
    """A service whose games are played by the real adjudication, and an admin at its pages."""

    def __init__(self, folder: Path, traffic: Traffic) -> None:
        self.board = Board(folder, traffic)
        with self.board.service.database.write() as connection:
            self.token = issue(connection, self.board.forum, "admin", "gm").token
        self.board.client.get(f"/access/{self.token}")
        self._numbers = count(1)

    def send(self, thread: int, by: str, text: str, edited: str | None = None) -> str:
        number = next(self._numbers)
        event = post_event(number, thread)
        event["data"] |= {"author": {"id": by, "name": by}, "text": text}
        if edited:
            event["type"] = "post.edited"
            event["data"] |= {"id": edited, "edited_at": event["timestamp"]}
        body, headers = signed(number, event)
        self.board.client.post("/hooks/main", data=body, headers=headers)
        return str(number)

    def play(self, thread: int, posts: Iterable[tuple[str, str]]) -> None:
        for by, command in posts:
            self.send(thread, by, f"Steel rings. [roll]{command}[/roll]")
        adjudicate(self.board.service, self.board.forum)

    def fight(self, thread: int, exchanges: int) -> dict[str, str]:
        sheets = [(who, f"sheet {who} dex={dex} hp=90000 weapon=1d12") for who, dex in (("Mario", 60), ("Luigi", 1))]
        self.play(thread, [("gm", "game duello lang=en"), *sheets, ("gm", "fight Mario Luigi")])
        self.play(thread, [("Mario", "attack +100"), ("Luigi", "defend")] * exchanges)
        self.play(thread, [("Mario", "report")])
        id, _ = self.game_in(thread)
        with self.board.service.database.read() as connection:
            token = connection.scalar(select(fights.c.token).filter_by(game=id, state="reported"))
        return {
            "report": f"/fights/{token}",
            "desk, fight": f"/desk/main/{id}/fights/1",
            "API, fight": f"/api/v1/games/{id}/fights/1?limit=25",
        }

    def game(self, thread: int, characters: int) -> dict[str, str]:
        self.play(
            thread, (("gm", f"npc 30 Orc{chr(97 + n % 26)}{chr(97 + n // 26)} hp=9") for n in range(characters // 30))
        )
        self.play(thread, [("Ana", "1d20+5")] * min(characters, 100))
        id, token = self.game_in(thread)
        return {
            "game": f"/games/{token}",
            "sheet": f"/games/{token}/sheets/1",
            "odds": f"/games/{token}/odds?q=2d6",
            "rules": f"/games/{token}/rules",
            "desk, game": f"/desk/main/{id}",
            "rulebook editor": f"/desk/main/{id}/rulebook?book=pbta",
            "table editor": f"/desk/main/{id}/tables",
            "console": f"/console/main/?game={id}",
            "API, sheets": f"/api/v1/games/{id}/sheets?limit=25",
        }

    def edited_post(self, thread: int, edits: int, words: int = 200) -> dict[str, str]:
        post = self.send(thread, "Ana", "[roll]1d20[/roll]" + " word" * words)
        for edit in range(edits):
            adjudicate(self.board.service, self.board.forum)
            self.send(thread, "Ana", f"[roll]1d20[/roll] {edit}" + " word" * words, edited=post)
        adjudicate(self.board.service, self.board.forum)
        with self.board.service.database.read() as connection:
            token = connection.scalar(select(entries.c.receipt).filter_by(game=self.game_in(thread)[0], roll=1))
        return {"receipt": f"/r/{token}"}

    def game_in(self, thread: int) -> tuple[str, str]:
        with self.board.service.database.read() as connection:
            return connection.execute(select(games.c.id, games.c.token).filter_by(scope_id=str(thread))).one()._tuple()


def pages(folder: Path) -> Iterator[Figure]:
    with Traffic() as traffic:
        site = Site(folder / "forum", traffic)
        usual = site.fight(1, EXCHANGES) | site.game(2, CHARACTERS) | site.edited_post(3, EDITS)
        tenfold = site.fight(4, 10 * EXCHANGES) | site.game(5, 10 * CHARACTERS) | site.edited_post(6, 10 * EDITS)
        site.board.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {site.token}"
        for name in usual:
            yield _compared(site.board.client, name, usual[name], tenfold[name])
        for name, threads in (("report", (4, 1)), ("game", (5, 2))):
            costs = []
            for _ in range(SAMPLES):
                for thread in threads:
                    site.play(thread, [("Ana", "1d6")])
                costs.append([_cost(site.board.client, one[name]) for one in (tenfold, usual)])
            yield _figure(f"{name}, first after a post", costs)
    client = _practice(folder / "practice")
    yield _compared(client, "practice thread", _practised(client, POSTS), _practised(client, 10 * POSTS))


def _practice(folder: Path) -> FlaskClient:
    folder.mkdir()
    (folder / "rollwarden.toml").touch()
    service = open_service(load_config(folder / "data", folder / "rollwarden.toml", "http://localhost"))

    def work(job: Job, forum: str) -> None:
        adjudicate(service, service.forums[PRACTICE])
        deliver(service, service.forums[PRACTICE])

    return make_app(replace(service, wake=work)).test_client()


def _practised(client: FlaskClient, posts: int) -> str:
    address = f"/practice/dice-{posts:08}"
    csrf = client.get(address).text.partition('name="csrf" value="')[2].partition('"')[0]
    for _ in range(posts):
        client.post(address, data={"csrf": csrf, "name": "Ana", "text": "I leap. [roll]1d20+5 vs 15[/roll]"})
    return address


def _compared(client: FlaskClient, name: str, usual: str, tenfold: str) -> Figure:
    return _figure(name, [[_cost(client, tenfold), _cost(client, usual)] for _ in range(SAMPLES)])


def _figure(name: str, costs: list[list[float]]) -> Figure:
    large, small = map(median, zip(*costs, strict=True))
    return Figure(f"Ten times the size: {name}", "CPU ms", large, small, at_most=1.5)


def _cost(client: FlaskClient, address: str) -> float:
    start = time.thread_time()
    if (status := client.get(address).status_code) != 200:
        raise RuntimeError(f"{address} was answered with {status}")
    return (time.thread_time() - start) * 1000
