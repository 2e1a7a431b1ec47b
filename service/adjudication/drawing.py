"""A command's dice, from the VRF."""

from ledger.beacon import Beacon
from ledger.dice import DiceStream, roll_input
from service.clock import SECOND
from service.log.forum_log import ForumLog
from service.log.head import Policy
from service.log.records import Draw, Version


class SlotDice:
    """The VRF is evaluated at the first die, so a command that draws none has no proof."""

    def __init__(self, log: ForumLog, policy: Policy, version: Version, slot: int, beacon: Beacon | None) -> None:
        self._key = log.vrf_key(policy)
        self._policy = policy
        self._beacon = beacon
        self._input = roll_input(log.keys.realm, version.post, version.written // SECOND, slot, beacon)
        self._stream: DiceStream | None = None
        self.draw: Draw | None = None

    def roll(self, sides: int) -> int:
        if self._stream is None:
            proof, output = self._key.prove(self._input)
            self.draw = Draw(self._policy.entry, self._beacon, proof)
            self._stream = DiceStream(output)
        return self._stream.roll(sides)
