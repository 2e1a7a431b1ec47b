"""A pool of connections to one host, whose timeout counts for a whole answer."""

import http.client
import io
import os
import socket
import time
from pathlib import Path
from typing import Any

import certifi
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager, Timeout
from urllib3.connection import HTTPConnection, HTTPSConnection

_KEPT_OPEN = 8


def authorities() -> str:
    """The file or folder of the certificate authorities that are trusted."""
    return os.environ.get("REQUESTS_CA_BUNDLE") or certifi.where()


def pool_for(url: str, trusted: str, timeout: Timeout) -> HTTPConnectionPool:
    """It tries each request once. Raises `ValueError` if the address is none."""
    trust: dict[str, Any] = {"ca_cert_dir" if Path(trusted).is_dir() else "ca_certs": trusted}
    pools = PoolManager(maxsize=_KEPT_OPEN, retries=False, timeout=timeout, **trust)
    pools.pool_classes_by_scheme = {"http": _Pool, "https": _TlsPool}
    return pools.connection_from_url(url)


class _DeadlineReader(io.RawIOBase):
    """Makes a socket's timeout count for the whole answer. Alone it counts for each read, and a drip never ends."""

    def __init__(self, raw: io.RawIOBase, sock: socket.socket) -> None:
        self._raw = raw
        self._sock = sock
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError("timed out")
        self._sock.settimeout(left)
        return self._raw.readinto(buffer)

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        raw: Any = self.fp.detach()
        self.fp = io.BufferedReader(_DeadlineReader(raw, sock))  # type: ignore[assignment, unused-ignore]


class _Connection(HTTPConnection):
    response_class = _Response


class _TlsConnection(HTTPSConnection):
    response_class = _Response


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _TlsPool(HTTPSConnectionPool):
    ConnectionCls = _TlsConnection
