import sys
from contextlib import ExitStack, closing

import pytest

from tests.support.forums import STAND_INS

pytest.register_assert_rewrite("tests.support.drill")


@pytest.fixture
def make_drill(installation):
    """XenForo is the default because it has no idempotency key: a reply sent twice shows twice."""
    if sys.platform != "linux":
        pytest.skip("the fault drills use Linux's signals and resource limits")
    from tests.support.drill import Drill

    with ExitStack() as stack:

        def make(database="", redis=None, kind="xenforo", **settings):
            board = stack.enter_context(STAND_INS[kind]())
            return stack.enter_context(closing(Drill(installation, board, database, redis, **settings)))

        yield make
