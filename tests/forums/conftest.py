import pytest

from tests.support.forums import STAND_INS
from tests.support.forums.connected import Connected


@pytest.fixture(params=STAND_INS)
def board(request):
    """Each stand-in forum in turn, unless the test is marked with `only`."""
    with STAND_INS[request.param]() as stand_in:
        yield stand_in


@pytest.fixture
def connected(tmp_path, board):
    """The service with `board` as its forum `main`, not yet started."""
    service = Connected(tmp_path, main=board)
    yield service
    service.stop()
