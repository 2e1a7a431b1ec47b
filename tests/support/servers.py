"""Redis and PostgreSQL of the tests' own, started from PATH on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.ports import free_port
from tests.support.waiting import wait_for


class Redis:
    def __init__(self):
        self.program = shutil.which("redis-server") or pytest.skip("redis-server is not on PATH")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis(port=self.port, host="127.0.0.1", socket_timeout=2)
        self.start()

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--appendonly", "no"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._answers, "Redis")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        try:
            return self.client.ping()
        except redis.RedisError:
            return False


class Postgres:
    def __init__(self):
        self.bin = _postgres_folder()
        # PostgreSQL refuses to run as root, and pytest's own folders are closed to other users.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="rollwarden-pg-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.port = free_port()
        create = [self.bin / "initdb", "-D", self.folder, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--locale=C"], user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)
        self.start()

    def start(self):
        command = [self.bin / "postgres", "-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        command += ["-c", "max_connections=300"]
        self.process = subprocess.Popen(command, user=self.user, cwd="/", stderr=subprocess.DEVNULL)
        wait_for(self._answers, "PostgreSQL")

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.wait()

    def close(self):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder, ignore_errors=True)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgres://test@127.0.0.1:{self.port}/{name}"

    def _answers(self):
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


def _postgres_folder():
    """Debian keeps the server's programs off PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found or pytest.skip("PostgreSQL's initdb is not on PATH")).resolve().parent
