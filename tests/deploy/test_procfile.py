"""The Procfile under honcho, against Redis."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.bridge import event
from tests.support.waiting import wait_for

PROCFILE = Path(__file__).parents[2] / "Procfile"
HONCHO = ("honcho", "--procfile", PROCFILE, "start")


@pytest.fixture
def host(installation, bridge, redis_server, database_url):
    installation.connect(bridge)
    installation.env |= {"DATABASE_URL": database_url, "REDIS_URL": redis_server.url, "HOST": "127.0.0.1"}
    # gunicorn keeps its control socket in the home folder.
    installation.env["HOME"] = str(installation.folder)
    return installation


@pytest.mark.parametrize("release", [True, False], ids=["after-release", "all-at-once-on-nothing"])
def test_several_web_and_worker_processes_keep_one_log(host, bridge, redis_server, release):
    if release:
        assert host.start(*HONCHO, "release").wait(120) == 0, host.output
    honcho = host.start(*HONCHO, "--concurrency", "worker=2", "web", "worker")
    host.wait_until_healthy(honcho)
    wait_for(lambda: host.output.count("worker ready") == 2, "the workers")

    posts = [event("created", str(n), "[roll]1d20[/roll]", thread=str(n % 4)) for n in range(40)]
    with ThreadPoolExecutor(6) as forum:
        assert {answer.status_code for answer in forum.map(bridge.deliver, posts)} == {200}
    wait_for(lambda: len(bridge.replies) == len(posts), "every reply")
    wait_for(lambda: {"cmdstat_lpush", "cmdstat_brpop"} <= redis_server.client.info("commandstats").keys(), "Redis")
    honcho.terminate()
    honcho.wait(60)

    for thread in "0123":
        rolls = [reply["results"][0]["roll"] for reply in bridge.replies if reply["thread_id"] == thread]
        assert rolls == list(range(1, 11))
    assert len(bridge.attempts) == len(posts)
    assert host.output.count("Booting worker") == 2
    assert "Traceback" not in host.output
    host.verify()


def test_a_bad_setting_stops_gunicorn_and_is_named(installation):
    installation.config_file.write_text("public_ur1 = 1")
    installation.env |= {"HOST": "127.0.0.1", "HOME": str(installation.folder)}
    try:
        status = installation.start(*HONCHO, "web").wait(60)
    except subprocess.TimeoutExpired:
        pytest.fail(f"gunicorn goes on starting processes:\n{installation.output[-2000:]}")
    assert status != 0
    assert "public_ur1" in installation.output
    assert "Traceback" not in installation.output
