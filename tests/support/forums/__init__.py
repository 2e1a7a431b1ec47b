"""Stand-in forums: each keeps posts, serves its forum's API on loopback, sends its webhooks and has its quirks."""

import pytest

from tests.support.forums.discourse import DiscourseStandIn
from tests.support.forums.generic import GenericStandIn
from tests.support.forums.nodebb import NodeBBStandIn
from tests.support.forums.xenforo import XenForoStandIn

STAND_INS = {kind.kind: kind for kind in (GenericStandIn, DiscourseStandIn, NodeBBStandIn, XenForoStandIn)}


def only(*kinds):
    """Narrows the `board` fixture."""
    return pytest.mark.parametrize("board", kinds, indirect=True)


readable = only("discourse", "nodebb", "xenforo")
