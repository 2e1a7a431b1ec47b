"""A signed statement of a log's size and root, as C2SP tlog-checkpoint describes it."""

import re
from dataclasses import dataclass

from ledger.encoding import from_base64, to_base64
from ledger.errors import ForeignKey, FormatError
from ledger.merkle import HASH_BYTES
from ledger.note import Signer, Verifier

_BODY = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([^\n]+)\n(?:[^\n]+\n)*")


def origin_of(realm: str) -> str:
    """A log's origin, which is also the name of its key."""
    return f"rollwarden/{realm}"


@dataclass(frozen=True, slots=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    @classmethod
    def parse(cls, text: str) -> "Checkpoint":
        """Reads a note's text. Extension lines are allowed, and mean nothing to us."""
        match = _BODY.fullmatch(text)
        if not match or len(root := from_base64(match[3], "its root")) != HASH_BYTES:
            raise FormatError("it is not a checkpoint: an origin, a size and a root, each on a line")
        return cls(match[1], int(match[2]), root)

    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n"

    def sign(self, signer: Signer) -> str:
        return signer.sign(self.text())


def open_checkpoint(note: str, verifier: Verifier) -> Checkpoint:
    checkpoint = Checkpoint.parse(verifier.open(note))
    if checkpoint.origin != verifier.name:
        raise ForeignKey(f"it belongs to the log {checkpoint.origin}, not to {verifier.name}")
    return checkpoint
