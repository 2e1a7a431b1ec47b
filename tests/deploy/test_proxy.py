"""deploy/nginx.conf in a real nginx, with only its ports and paths changed."""

import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import requests

from tests.support.bridge import event, signed
from tests.support.ports import free_port
from tests.support.waiting import wait_for

SITE = Path(__file__).parents[2] / "deploy" / "nginx.conf"


@pytest.fixture
def proxy(installation):
    """Its address, and the certificate to trust."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or pytest.skip("nginx is not on PATH")
    openssl = shutil.which("openssl") or pytest.skip("openssl is not on PATH")
    folder, port = installation.folder, free_port()
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test"
    command = [openssl, *certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    site = SITE.read_text()
    for theirs, ours in {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/dice.example.org": str(folder),
        "/var/log/nginx": str(folder),
        "http://127.0.0.1:8000": installation.url,
    }.items():
        assert theirs in site
        site = site.replace(theirs, ours)
    scratch = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    around = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{around} http {{ access_log off; {scratch}\n{site}}}")
    process = installation.start(nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr")

    def listening():
        assert process.poll() is None, installation.output
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listening, "nginx")
    return f"https://127.0.0.1:{port}", str(folder / "fullchain.pem")


def test_a_post_and_its_receipt_pass_through_nginx(installation, bridge, proxy):
    url, certificate = proxy
    installation.configure({"main": bridge.settings}, public_url=url)
    installation.serve()

    def deliver(text):
        headers, body = signed(event("created", "1", text))
        return requests.post(f"{url}/hooks/main", body, headers=headers, verify=certificate, timeout=30)

    assert deliver("[roll]1d20[/roll]").status_code == 200
    receipt = bridge.reply_to("1")["results"][0]["receipt"]
    assert receipt.startswith(url)
    assert requests.get(receipt, verify=certificate, timeout=30).ok
    assert "larger than 1048576 bytes" in deliver("x" * 1_100_000).json()["error"]
