"""Installed outside the checkout, Rollwarden does the main job. Packages come from the cache of `make install`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def uv():
    return shutil.which("uv", path=ROOT / ".tools/bin") or shutil.which("uv") or pytest.skip("uv is not installed")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_serve_works_from(source, uv, tmp_path, installation, bridge):
    def run(*command):
        environment = os.environ | {"UV_PROJECT_ENVIRONMENT": str(tmp_path / "environment")}
        subprocess.run([uv, "--quiet", "--offline", *command], cwd=tmp_path, env=environment, check=True)

    if source == "wheel":
        run("build", "--wheel", "--out-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run("sync", "--frozen", "--no-dev", "--no-install-project", "--project", ROOT, "--python", sys.executable)
    run("pip", "install", "--python", "environment", "--no-deps", package)
    run("pip", "check", "--python", "environment")

    installation.configure({"main": bridge.settings | {"lang": "de"}}, practice=True)
    bridge.hook_url = f"{installation.url}/hooks/main"
    installation.serve(tmp_path / "environment/bin/rollwarden")
    reply = bridge.say("[roll]1d20+5 vs 1[/roll]")
    assert reply["results"][0]["outcome"]["success"]
    assert "Erfolg" in reply["text"]
    for page in (installation.url, reply["results"][0]["receipt"]):
        assert requests.get(page, timeout=30).status_code == 200
