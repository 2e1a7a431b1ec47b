"""The one way out: every request to a forum or a beacon relay goes through a `Gateway`.

A gateway talks to its configured address alone. It follows no redirect, uses no proxy, keeps no cookie, and gives up on
an answer that is too slow or too large.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cached_property
from json import dumps
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

from urllib3 import BaseHTTPResponse, HTTPConnectionPool, Timeout, make_headers
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ReadTimeoutError, SSLError
from urllib3.util import Url, parse_url

from webhooks.connections import authorities, pool_for
from webhooks.errors import ForumError, Malformed, PermanentError, TemporaryError
from webhooks.payloads import read_json

CONNECT_SECONDS = 4.0
ANSWER_SECONDS = 10.0
MAX_ANSWER_BYTES = 8 * 1024 * 1024
#: A mistaken Retry-After must not silence a forum for days.
MAX_RETRY_AFTER = 3600.0


@dataclass(frozen=True, slots=True)
class HttpAnswer:
    status: int
    #: Looked up without regard to case.
    headers: Mapping[str, str]
    body: bytes
    host: str
    #: Whether the request asked for a change, so that an unreadable answer leaves us unsure.
    wrote: bool = False

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_web_page(self) -> bool:
        return self.body[:512].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype html", b"<html"))

    @property
    def retry_after(self) -> float | None:
        """The seconds that `Retry-After` asks for, whether it gives them or a date."""
        value = self.headers.get("Retry-After", "").strip()
        try:
            if value.replace(".", "", 1).isdecimal():
                seconds = float(value)
            else:
                date = parsedate_to_datetime(value)
                seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
        return min(max(seconds, 0.0), MAX_RETRY_AFTER)

    def json(self) -> Any:
        """Raises `TemporaryError` if the body is not JSON."""
        try:
            return read_json(self.body)
        except Malformed:
            raise self.nonsense("a web page" if self.is_web_page else "something that is not JSON") from None

    def nonsense(self, what: str) -> TemporaryError:
        """The error for an answer that the forum's API would not give, such as a proxy's or a maintenance page."""
        return TemporaryError(
            f"{self.host} answered {self.status} with {what}",
            retry_after=self.retry_after,
            unsure=self.wrote and (self.ok or self.status >= 500),
        )

    def failure(self, reason: str = "") -> ForumError:
        """What a status other than 2xx means when the adapter knows no better. `reason` is the forum's own."""
        said = f"{self.host} answered {self.status}" + (f": {reason}" if reason else "")
        if 300 <= self.status < 400:
            # Some scripts redirect after they have done the work.
            return TemporaryError(f"{said}, a redirect; configure the final address", unsure=self.wrote)
        if self.status in (401, 429):
            return TemporaryError(said, retry_after=self.retry_after, whole_forum=True)
        if 400 <= self.status < 500 and self.status not in (408, 425):
            error = PermanentError(said)
            error.may_be_the_words = self.status in (400, 422)
            return error
        return TemporaryError(said, retry_after=self.retry_after, unsure=self.wrote and self.status >= 500)


Answer = HttpAnswer


class Gateway:
    """Safe to share between threads, which then share its open connections."""

    def __init__(
        self,
        base_url: str,
        headers: Mapping[str, str] | None = None,
        *,
        answer_seconds: float = ANSWER_SECONDS,
        max_bytes: int = MAX_ANSWER_BYTES,
    ) -> None:
        self._base_url = base_url
        # Messages name the host alone: the rest of an address may hold a password or a token.
        self.host = urlsplit(base_url).netloc.rpartition("@")[2]
        self._headers = {"User-Agent": "Rollwarden", "Accept": "application/json", **(headers or {})}
        self._answer_seconds = answer_seconds
        self._max_bytes = max_bytes
        self._trusted = authorities()

    def request(
        self,
        method: str,
        path: str = "",
        *,
        params: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
        json: Mapping[str, Any] | None = None,
        data: bytes | Mapping[str, str] | None = None,
    ) -> HttpAnswer:
        """Gives the answer whatever its status, or raises `TemporaryError` when there is none.

        `path` is added to the base address; without one, the base address is requested exactly as configured.
        """
        wrote = method != "GET"
        try:
            body, content_type = _body(json, data)
            response = self._pool.urlopen(
                method,
                self._target(path, params),
                body,
                {**content_type, **self._headers, **(headers or {}), **self._credentials},
                redirect=False,
                assert_same_host=False,
                preload_content=False,
            )
            return HttpAnswer(response.status, response.headers, self._read(response, wrote), self.host, wrote)
        except ValueError:
            raise TemporaryError(f"the address or key configured for {self.host} cannot be sent") from None
        except (OSError, HTTPError) as error:
            raise self._no_answer(error, wrote) from None

    @cached_property
    def _pool(self) -> HTTPConnectionPool:
        return pool_for(self._base_url, self._trusted, Timeout(connect=CONNECT_SECONDS, read=self._answer_seconds))

    @cached_property
    def _address(self) -> Url:
        return parse_url(self._base_url)

    @cached_property
    def _credentials(self) -> dict[str, str]:
        """Of an address with a user and a password."""
        user, colon, password = (self._address.auth or "").partition(":")
        if not colon:
            return {}
        return {"Authorization": make_headers(basic_auth=f"{unquote(user)}:{unquote(password)}")["authorization"]}

    def _target(self, path: str, params: Mapping[str, str | int] | None) -> str:
        address = parse_url(f"{self._base_url.rstrip('/')}/{path.lstrip('/')}") if path else self._address
        if not params:
            return address.request_uri
        return address._replace(query="&".join(filter(None, [address.query, urlencode(params)]))).request_uri

    def _read(self, response: BaseHTTPResponse, wrote: bool) -> bytes:
        body = bytearray()
        try:
            for chunk in response.stream(64 * 1024):
                body += chunk
                if len(body) > self._max_bytes:
                    response.close()
                    raise TemporaryError(f"{self.host} answered over {self._max_bytes} bytes", unsure=wrote)
        except ValueError as error:
            raise self._no_answer(error, wrote) from None
        finally:
            response.release_conn()
        return bytes(body)

    def _no_answer(self, error: Exception, wrote: bool) -> TemporaryError:
        # The library's own messages repeat the whole address, so none is passed on.
        if isinstance(error, ConnectTimeoutError):
            # urllib3 files refused connections and unknown names under this class too.
            return TemporaryError(f"could not connect to {self.host}")
        if isinstance(error, SSLError):
            return TemporaryError(f"no secure connection to {self.host}; check its certificate", unsure=wrote)
        if isinstance(error, ReadTimeoutError):
            return TemporaryError(f"{self.host} did not answer within {self._answer_seconds:g} s", unsure=wrote)
        return TemporaryError(f"{self.host} broke off the connection or garbled its answer", unsure=wrote)


def _body(
    json: Mapping[str, Any] | None, data: bytes | Mapping[str, str] | None
) -> tuple[bytes | None, dict[str, str]]:
    """With the header that names its type."""
    if isinstance(data, bytes):
        return data, {}
    if data:
        return urlencode(data).encode(), {"Content-Type": "application/x-www-form-urlencoded"}
    if json is not None:
        return dumps(json).encode(), {"Content-Type": "application/json"}
    return None, {}
