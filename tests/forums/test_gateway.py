"""The gateway against servers that misbehave at the level of bytes."""

import gzip
import shutil
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from email.utils import formatdate

import pytest
import requests

from webhooks.errors import PermanentError, TemporaryError
from webhooks.gateway import Gateway, HttpAnswer


@contextmanager
def server(answer, tls=None):
    """Calls `answer(connection)` for each request. Gives the address, and the requests by connection."""
    connections = []

    def serve(connection, heard):
        with suppress(OSError), tls.wrap_socket(connection, server_side=True) if tls else connection as connection:
            while request := connection.recv(65536):
                heard.append(request)
                answer(connection)

    def accept():
        with suppress(OSError):
            while True:
                connection, _ = listener.accept()
                connections.append([])
                threading.Thread(target=serve, args=(connection, connections[-1]), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{listener.getsockname()[1]}", connections
        listener.shutdown(socket.SHUT_RDWR)


def answering(body=b"{}", head=b"200 OK"):
    return lambda connection: connection.sendall(
        b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s" % (head, len(body), body)
    )


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Drip: ", b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n"])
def test_an_answer_that_drips_is_given_up_on(start):
    def drip(connection):
        connection.sendall(start)
        for _ in range(500):
            connection.sendall(b"x")
            time.sleep(0.02)

    with server(drip) as (url, _), pytest.raises(TemporaryError, match=r"within 0\.2 s") as failure:
        Gateway(url, answer_seconds=0.2).request("POST")
    assert failure.value.unsure


@pytest.mark.parametrize(
    "answer",
    [answering(b"x" * 200_000), answering(gzip.compress(bytes(5_000_000)), b"200 OK\r\nContent-Encoding: gzip")],
)
def test_an_answer_over_the_cap_is_dropped_even_if_it_came_compressed(answer):
    with server(answer) as (url, _), pytest.raises(TemporaryError, match="over 100000 bytes"):
        Gateway(url, max_bytes=100_000).request("GET")


@pytest.mark.parametrize(
    "said",
    [
        b"",
        b"SSH-2.0\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    ],
)
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_broken_answer_leaves_only_a_write_unsure(said, method):
    def garble(connection):
        connection.sendall(said)
        connection.shutdown(socket.SHUT_WR)

    with server(garble) as (url, _), pytest.raises(TemporaryError) as failure:
        Gateway(url).request(method)
    assert failure.value.unsure == (method == "POST")


def test_a_refused_connection_sent_nothing_and_its_message_keeps_the_address_secret():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unlistening.getsockname()[1]}"
        with pytest.raises(TemporaryError) as failure:
            Gateway(f"http://bot:hunter2@{host}/replies?token=abc").request("POST")
    assert (str(failure.value), failure.value.unsure) == (f"could not connect to {host}", False)


def test_requests_go_to_the_configured_address_alone(monkeypatch):
    with server(answering()) as (other, visits):
        monkeypatch.setenv("http_proxy", other)
        monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.delenv("NO_PROXY", raising=False)
        with server(answering(head=b"307 Moved\r\nLocation: " + other.encode())) as (url, _):
            for path in ("/posts", other, other.removeprefix("http:"), "@" + other.removeprefix("http://")):
                assert Gateway(url).request("GET", path).status == 307
    assert visits == []


@pytest.mark.parametrize(
    ("base", "path", "given"),
    [
        ("http://{}", "", {}),
        ("http://bot:p%40ss@{}/replies?token=a%20b", "", {"data": b"{}"}),
        ("http://{}/città/", "/api/user/Zoë B", {"params": {"q": "a&b ü", "page": 2}}),
        ("http://{}/index.php?action=x", "", {"params": {"do": "y"}, "data": {"text": "a=b ü"}}),
        ("http://{}/forum", "posts%2F7/../8#top", {"json": {"text": "ü"}}),
    ],
)
def test_a_request_is_spelled_as_the_requests_library_spells_it(base, path, given):
    def spelled(send):
        def after_the_body(connection):
            if b"".join(connections[0]).endswith(body or b"\r\n\r\n"):
                answering()(connection)

        with server(after_the_body) as (url, connections):
            send(base.format(url.removeprefix("http://")))
        line, *headers = b"".join(connections[0]).split(b"\r\n")
        return line, sorted(header for header in headers if header.startswith((b"Content", b"Authorization")))

    def by_requests(url):
        with requests.Session() as session:
            session.trust_env = False
            session.post(f"{url.rstrip('/')}/{path.lstrip('/')}" if path else url, **given)

    body = requests.Request("POST", "http://localhost", **given).prepare().body
    body = body.encode() if isinstance(body, str) else body
    assert spelled(lambda url: Gateway(url).request("POST", path, **given)) == spelled(by_requests)


@pytest.mark.parametrize(("base", "key"), [("ftp://{}", "k"), ("http://{}:x", "k"), ("http://{}", "k\nX: y")])
def test_an_address_or_key_that_cannot_be_sent_is_named_and_not_repeated(base, key):
    with server(answering()) as (url, connections), pytest.raises(TemporaryError, match="cannot be sent") as failure:
        Gateway(base.format(url.removeprefix("http://")), {"Api-Key": key}).request("POST")
    assert not failure.value.unsure and not any(connections)


def test_a_certificate_is_checked_against_the_configured_authority(tmp_path, monkeypatch):
    openssl = shutil.which("openssl") or pytest.skip("openssl is not on PATH")
    request = (
        "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([openssl, *request.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")

    with server(answering(head=b"200 OK\r\nConnection: close"), tls) as (url, _):
        with pytest.raises(TemporaryError, match="certificate"):
            Gateway(url).request("GET")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert"))
        assert Gateway(url).request("GET").json() == {}


def test_connections_are_reused_across_threads_and_no_cookie_comes_back():
    with server(answering(head=b"200 OK\r\nSet-Cookie: sid=1")) as (url, connections), ThreadPoolExecutor(4) as pool:
        gateway = Gateway(f"{url}/forum/")
        assert list(pool.map(lambda _: gateway.request("GET", "/api").json(), range(40))) == [{}] * 40
    heard = [request for connection in connections for request in connection]
    assert len(connections) <= 4
    assert all(request.startswith(b"GET /forum/api ") and b"sid" not in request for request in heard)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        (" 1.5 ", 1.5),
        ("9" * 400, 3600),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        ("-1", None),
        ("nan", None),
        ("", None),
    ],
)
def test_retry_after_is_read_within_bounds(value, seconds):
    assert HttpAnswer(429, {"Retry-After": value}, b"", "host").retry_after == seconds


def test_retry_after_may_be_a_date():
    date = formatdate(time.time() + 600, usegmt=True)
    assert HttpAnswer(503, {"Retry-After": date}, b"", "host").retry_after == pytest.approx(600, abs=60)


@pytest.mark.parametrize("status", [301, 400, 401, 403, 404, 408, 410, 422, 429, 500, 503])
def test_only_a_refusal_of_the_request_itself_is_permanent(status):
    failure = HttpAnswer(status, {}, b"", "host", wrote=True).failure()
    assert isinstance(failure, PermanentError) == (status in (400, 403, 404, 410, 422))
