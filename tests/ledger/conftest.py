import json
from pathlib import Path

import pytest

VECTORS = Path(__file__).resolve().parents[3] / "shared" / "vectors"


@pytest.fixture
def vectors():
    """Reads a file of the standards' own test vectors, which are kept beside the checkout."""

    def read(name):
        path = VECTORS / f"{name}.json"
        if not path.exists():
            pytest.skip(f"the standards' vectors are not beside the checkout: {path.name}")
        return json.loads(path.read_text(encoding="utf-8"))

    return read
