"""Loopback ports for servers that must be told theirs before they start."""

import itertools
import os
import random
import socket
from contextlib import suppress

# The system hands the ports from 32768 up to any connection, so one of those can be taken before its server starts,
# or while a test has that server down. Each pytest process has a share of its own below them.
_PROCESS = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_SHARE = range(20_000 + _PROCESS, 32_768, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
_turns = itertools.cycle(random.sample(_SHARE, len(_SHARE)))


def free_port():
    for port in itertools.islice(_turns, len(_SHARE)):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise AssertionError("no port is free")
