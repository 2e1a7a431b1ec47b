"""A Rollwarden of a test's own: a folder, a configuration, and real processes."""

import os
import subprocess
import sys
from pathlib import Path

import requests
import tomlkit

from tests.support.ports import free_port
from tests.support.waiting import wait_for

BIN = Path(sys.executable).parent


def clean_environment():
    """Without the developer's own database, broker or keys."""
    ours = ("ROLLWARDEN_", "DATABASE_URL", "REDIS_URL", "PORT", "CELERY_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


class Installation:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"
        self.config_file = folder / "rollwarden.toml"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        #: Add DATABASE_URL or REDIS_URL here before starting anything.
        self.env = clean_environment() | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PORT": str(self.port)}
        # Compiling every library anew would make each process take several times as long to start.
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self._output = folder / "output.txt"
        self._processes = []
        folder.mkdir(parents=True, exist_ok=True)

    def configure(self, forums, **settings):
        self.config_file.write_text(tomlkit.dumps({"public_url": self.url, **settings, "forums": forums}))

    def connect(self, bridge, **settings):
        """Configures a generic forum, `main`."""
        self.configure({"main": bridge.settings | settings})
        bridge.hook_url = f"{self.url}/hooks/main"

    def start(self, *command):
        with self._output.open("ab") as output:
            process = subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=output, stderr=output)
        self._processes.append(process)
        return process

    def serve(self, program="rollwarden"):
        process = self.start(program, "serve")
        self.wait_until_healthy(process)
        return process

    def wait_until_healthy(self, process):
        def healthy():
            assert process.poll() is None, self.output
            try:
                return requests.get(f"{self.url}/healthz", timeout=5).ok
            except requests.RequestException:
                return False

        wait_for(healthy, "/healthz")

    def run(self, *arguments, input=None):
        command = ["rollwarden", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True, input=input)

    def succeed(self, *arguments):
        """The command's standard output."""
        done = self.run(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def verify(self, forum="main"):
        """Exports the whole log, and insists that it is sound."""
        export = self.folder / "export.jsonl"
        export.write_text(self.succeed("export", "--forum", forum, "--all"))
        return self.succeed("verify", export, "--key", self.succeed("key", "--forum", forum).strip())

    @property
    def output(self):
        """All that the started processes have printed."""
        return self._output.read_text()

    def stop(self):
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        self._processes.clear()
