import pytest

from tests.support.forums import STAND_INS


@pytest.fixture(params=STAND_INS)
def board(request):
    """Each stand-in forum in turn, unless the test is marked with `only`."""
    with STAND_INS[request.param]() as stand_in:
        yield stand_in
