"""The standards' own test vectors, which are kept beside the checkout."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "vectors"


def vectors(name):
    path = FOLDER / f"{name}.json"
    if not path.exists():
        pytest.skip(f"the standards' vectors are not beside the checkout: {path.name}")
    return json.loads(path.read_text(encoding="utf-8"))
