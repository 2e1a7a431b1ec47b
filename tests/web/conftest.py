import pytest

from tests.support.visitors import Visitor


@pytest.fixture
def forum(harness):
    """The forum `main`, playing duello in English, with practice off."""
    return harness.start(system="duello", lang="en")


@pytest.fixture
def visit(harness):
    """Gives a new visitor: nobody, or the holder of a new link."""
    return lambda *link, **details: Visitor(harness).enter(*link, **details) if link else Visitor(harness)
