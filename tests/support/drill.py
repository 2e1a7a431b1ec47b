"""A fault drill: real web and worker processes, a stand-in forum, and the promises that hold whatever happens."""

import json
import signal
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import requests
from sqlalchemy import select, update

from service.config.loading import database_url
from service.storage.database import Database
from service.storage.tables import entries, inbox, leases, lookups, outbox, posts
from tests.support import traps
from tests.support.forums.board import ANA, MASTER
from tests.support.waiting import wait_for


class Drill:
    def __init__(self, installation, board, database="", redis=None, **settings):
        self.installation = installation
        self.board = board
        installation.env |= {"DATABASE_URL": database, "REDIS_URL": redis.url if redis else ""}
        # gunicorn keeps its control socket in the home folder.
        installation.env["HOME"] = str(installation.folder)
        # Catch-up is off unless a test asks for it, or it would hide a post that was lost.
        forum = {"kind": board.kind, **board.settings(), "masters": [str(MASTER.id)]}
        forum |= {} if board.kind == "generic" else {"poll_interval": 0}
        installation.configure({"main": forum | settings}, metrics_token="drill")
        self.database = Database(database_url(database, installation.data))
        #: By post id: how many replies it is owed.
        self.owed = Counter()
        self._traps = installation.folder / "traps"
        self._traps.mkdir()
        self._processes = []
        self._starting_web = None

    def close(self):
        for process in self._processes:
            # gunicorn must end its own children, and this is its quick way.
            process.send_signal(signal.SIGINT if "gunicorn" in process.args else signal.SIGKILL)
        self.installation.stop()
        self.database.close()

    def start(self, *command):
        process = self.installation.start(sys.executable, traps.__file__, *command)
        self._processes.append(process)
        return process

    def start_web(self, processes=1):
        """It starts beside the workers, and the first post waits for it. gunicorn replaces a process that is killed."""
        options = ["--bind", f"127.0.0.1:{self.installation.port}", "--workers", str(processes), "--threads", "8"]
        self._starting_web = self.start("gunicorn", "rollwarden.wiring:wsgi()", *options)
        return self._starting_web

    def start_embedded(self):
        process = self.start("rollwarden", "serve")
        self.installation.wait_until_healthy(process)
        return process

    def start_workers(self, count=1):
        workers = [self.start("rollwarden", "worker") for _ in range(count)]
        self.wait_for(lambda: all(self.times_logged(worker, "worker ready") for worker in workers), "the workers")
        return workers

    def arm(self, step, fate):
        assert step in traps.STEPS
        for earlier in self._traps.glob(f"{step}.*"):
            earlier.unlink()
        (self._traps / "draft").write_text(fate)
        (self._traps / "draft").replace(self._traps / step)

    def victim(self, step):
        """Waits for the trap to spring, and gives the id of the process that it caught."""
        (sprung,) = self.wait_for(lambda: list(self._traps.glob(f"{step}.*")), f"the trap at {step}")
        return int(sprung.suffix[1:])

    def wait_until_frozen(self, process):
        status = Path(f"/proc/{process.pid}/status")
        self.wait_for(lambda: "(stopped)" in status.read_text(), "the process to freeze")

    def times_logged(self, process, event):
        return len(list(self._traps.glob(f"{process.pid} {event} *")))

    def wait_until_logged(self, process, event, times=1):
        self.wait_for(lambda: self.times_logged(process, event) >= times, f'"{event}"')

    def write(self, command="1d20", *, by=ANA, thread=1, prose=""):
        """A post on the forum, whose webhook is not sent yet."""
        if self._starting_web:
            self.installation.wait_until_healthy(self._starting_web)
            self._starting_web = None
        post = self.board.write(by, f"{prose} [roll]{command}[/roll]", thread)
        self.owed[post.id] += 1
        return post

    def offer(self, webhook):
        """The status of one attempt; None when no answer came."""
        headers, body = webhook
        with suppress(requests.RequestException):
            return requests.post(f"{self.installation.url}/hooks/main", body, headers=headers, timeout=30).status_code
        return None

    def announce(self, post):
        """Tries until the webhook is acknowledged, and never again after that."""
        for webhook in self.board.webhooks("created", post):
            self.wait_for(lambda webhook=webhook: self.offer(webhook) == 200, f"a 200 for post {post.id}")
        return post

    def post(self, *command, **details):
        return self.announce(self.write(*command, **details))

    def get(self, path):
        return requests.get(self.installation.url + path, headers={"Authorization": "Bearer drill"}, timeout=30)

    def rows(self, table, *conditions):
        with self.database.read() as connection:
            return connection.execute(select(table).where(*conditions).order_by(*table.primary_key)).all()

    def let_leases_end(self):
        """Spares a test the wait. Only for when their holder is dead or frozen, and no other is at work."""
        with self.database.write() as connection:
            connection.execute(update(leases).values(until=0))

    def settle(self):
        """Waits until every reply that is owed has been sent, and nothing else is under way."""

        def idle():
            busy = any(self.rows(table) for table in (lookups, inbox)) or self.rows(outbox, outbox.c.state != "sent")
            return not busy and len(self.board.replies()) >= self.owed.total()

        self.wait_for(idle, "every reply")

    def check(self, failed=()):
        """No post is lost, none is rolled twice, each has its one reply, and the log verifies."""
        self.settle()
        post_ids = {row.id: int(row.post_id) for row in self.rows(posts)}
        commands = self.rows(entries, entries.c.type == "command")
        assert Counter(post_ids[row.post] for row in commands) == Counter(self.owed.keys())
        assert [post_ids[row.post] for row in commands if row.status == "failed"] == [post.id for post in failed]

        replies = self.rows(outbox)
        assert Counter(post_ids[row.post] for row in replies) == self.owed
        for thread in self.board.threads:
            shown = [post.text for post in self.board.replies(thread)]
            assert shown == [row.text for row in replies if row.thread_id == str(thread)]
        for row in commands:
            first_reply = next(reply for reply in replies if reply.post == row.post)
            (told,) = json.loads(first_reply.results)
            assert [[die["sides"], die["face"]] for die in told["dice"]] == json.loads(row.record).get("dice", [])
        self.installation.verify()

    def wait_for(self, condition, what):
        try:
            return wait_for(condition, what, 90)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.installation.output[-4000:]}") from None
