"""Installed outside the checkout, Rollwarden does the main job. Only the package index is asked for anything."""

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
        subprocess.run([uv, "--quiet", *command], cwd=tmp_path, check=True)

    if source == "wheel":
        run("build", "--wheel", "--out-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run("export", "--frozen", "--no-emit-project", "--no-hashes", "--project", ROOT, "-o", tmp_path / "locked.txt")
    run("venv", "--python", sys.executable, "environment")
    run("pip", "install", "--python", "environment", "--constraint", "locked.txt", package)

    installation.configure({"main": bridge.settings | {"lang": "de"}}, practice=True)
    bridge.hook_url = f"{installation.url}/hooks/main"
    installation.serve(tmp_path / "environment/bin/rollwarden")
    reply = bridge.say("[roll]1d20+5 vs 1[/roll]")
    assert reply["results"][0]["outcome"]["success"]
    assert "Erfolg" in reply["text"]
    for page in (installation.url, reply["results"][0]["receipt"]):
        assert requests.get(page, timeout=30).status_code == 200
