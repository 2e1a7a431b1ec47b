"""From a post to the VRF's input, and from the VRF's output to faces."""

import hmac
import struct

from ledger.beacon import Beacon
from ledger.errors import FormatError

_ROLL = b"rollwarden/v1/roll"
_DIE = b"rollwarden/v1/die"
_NO_BEACON = Beacon(b"", 0, b"")
_RANGE = 2**32


def roll_input(realm: str, post: str, time: int, slot: int, beacon: Beacon | None = None) -> bytes:
    """`time` is the post's creation, in Unix seconds. Nothing here can be edited, so rewording buys no new roll."""
    beacon = beacon or _NO_BEACON
    try:
        fields = (
            _ROLL,
            realm.encode(),
            post.encode(),
            struct.pack(">Q", time),
            struct.pack(">I", slot),
            beacon.chain_hash,
            struct.pack(">Q", beacon.round),
            beacon.signature,
        )
        return b"".join([struct.pack(">H", len(field)) + field for field in fields])
    except (struct.error, UnicodeEncodeError):
        raise FormatError("the realm, post id, time, slot or round does not fit a roll's input") from None


class DiceStream:
    """The dice of one command. Each die depends on its position and size alone, not on the dice before it."""

    __slots__ = ("_drawn", "_output")

    def __init__(self, output: bytes) -> None:
        self._output = output
        self._drawn = 0

    def roll(self, sides: int) -> int:
        if not 1 <= sides <= _RANGE:
            raise FormatError(f"a die cannot have {sides} faces")
        width = _RANGE // sides
        attempt = 0
        while True:
            digest = hmac.digest(self._output, _DIE + struct.pack(">II", self._drawn, attempt), "sha256")
            face = int.from_bytes(digest[:4], "big") // width
            # The few values past the last whole face are drawn again, so that every face is exactly as likely.
            if face < sides:
                self._drawn += 1
                return face + 1
            attempt += 1
