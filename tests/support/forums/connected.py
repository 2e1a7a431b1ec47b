"""The real service, with its web server and sweeper, connected to stand-in forums. It runs in the test's process."""

import json
import threading

import tomlkit
from sqlalchemy import select
from werkzeug.serving import make_server

from service.config.loading import load_config
from service.running import open_service
from service.storage.tables import contacts, inbox, lookups, outbox
from service.web.app import make_app
from tests.support.waiting import wait_for
from workers.runner import Runner
from workers.sweeper import Sweeper


class Connected:
    def __init__(self, folder, **boards):
        self.boards = boards
        self.data = folder / "data"
        self.config_file = folder / "rollwarden.toml"
        self._web = None

    def start(self, **settings):
        """`settings` go to every forum."""
        forums = {name: {"kind": board.kind, **board.settings(), **settings} for name, board in self.boards.items()}
        self.config_file.write_text(tomlkit.dumps({"public_url": "https://dice.example.org", "forums": forums}))
        runner = Runner(open_service(load_config(self.data, self.config_file)))
        self.service = runner.service
        self._web = make_server("127.0.0.1", 0, make_app(self.service), threaded=True)
        threading.Thread(target=self._web.serve_forever, args=(0.01,), daemon=True).start()
        self._sweeper = Sweeper(runner)
        self._sweeper.start()
        for name, board in self.boards.items():
            board.hook_url = f"http://127.0.0.1:{self._web.server_port}/hooks/{name}"
        return self

    def stop(self):
        for board in self.boards.values():
            board.hook_url = None
        if self._web:
            self._web.shutdown()
            self._web.server_close()
            self._sweeper.stop()
            self.service.database.close()
            self._web = None

    def rows(self, table, forum="main"):
        with self.service.database.read() as connection:
            return connection.execute(select(table).where(table.c.forum == forum).order_by(*table.primary_key)).all()

    def settle(self, replies):
        """Waits until that many replies have met their fate and nothing else is under way, and gives them."""

        def done():
            # In the order in which a post travels, so that none slips between two reads.
            busy = self.rows(lookups) or self.rows(inbox)
            rows = self.rows(outbox)
            return not busy and len(rows) >= replies and all(row.state in ("sent", "parked") for row in rows)

        wait_for(done, f"{replies} replies")
        rows = self.rows(outbox)
        assert len(rows) == replies
        return rows

    def play(self, user, text, thread=1):
        """Posts on the main forum, waits for the reply, and gives its results."""
        before = len(self.rows(outbox))
        self.boards["main"].write(user, text, thread)
        return json.loads(self.settle(before + 1)[-1].results)

    def wait_for_a_whole_poll(self):
        for _ in range(3):
            last = self.rows(contacts)[0].polled_at
            wait_for(lambda last=last: self.rows(contacts)[0].polled_at != last, "a poll")
