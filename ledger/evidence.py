"""The evidence that ends each reply: a signed checkpoint in one word, so that the forum's own copy is a witness.

It is `rw1-ENTRY-SIZE-` and then the root and the signature in lower-case base32. No markup gives letters, digits and
single hyphens a meaning. The origin is left out, because the verifier key names it.
"""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ledger.checkpoint import Checkpoint
from ledger.errors import FormatError
from ledger.merkle import HASH_BYTES
from ledger.note import Verifier, split_note

_DIGITS = 154
#: What forums, mail programs and browsers put into a long word so that it can wrap.
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200d\u2060\ufeff]|<wbr ?/?>|&shy;|&#8203;")
_HYPHEN = r"\\?[-\u2010-\u2013]"
_GAP = r"[\s>]{0,16}"
_LINE = re.compile(
    rf"rw1{_HYPHEN}{_GAP}([0-9]{{1,19}}){_HYPHEN}{_GAP}([0-9]{{1,19}}){_HYPHEN}((?:{_GAP}(?a:[a-z2-7])){{{_DIGITS}}})?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Evidence:
    entry: int
    size: int
    #: Both are empty when the line was cut short.
    root: bytes
    signature: bytes

    def __str__(self) -> str:
        return f"rw1-{self.entry}-{_spelled(self.size, self.root, self.signature)}"

    def open(self, verifier: Verifier) -> Checkpoint:
        """The checkpoint, if this key signed it."""
        if not self.signature:
            raise FormatError("the line is cut short")
        checkpoint = Checkpoint(verifier.name, self.size, self.root)
        verifier.check(checkpoint.text(), self.signature)
        if self.entry >= self.size:
            raise FormatError(f"a log of {self.size} entries has no entry {self.entry}")
        return checkpoint


def evidence_line(entry: int, note: str) -> str:
    return f"rw1-{entry}-{_spelled_note(note)}"


@lru_cache(maxsize=8)
def _spelled_note(note: str) -> str:
    """The replies of a burst share a note."""
    text, signatures = split_note(note)
    checkpoint = Checkpoint.parse(text)
    return _spelled(checkpoint.size, checkpoint.root, signatures[0].value)


def _spelled(size: int, root: bytes, signature: bytes) -> str:
    return f"{size}-{base64.b32encode(root + signature).decode().rstrip('=').lower()}"


def find_evidence(text: str) -> list[Evidence]:
    """Each distinct line of evidence in pasted text, in order, even if it was wrapped or quoted on the way."""
    return list(dict.fromkeys(evidence for _, evidence in split_at_evidence(text)))


def split_at_evidence(text: str) -> Iterator[tuple[str, Evidence]]:
    """Each line of evidence, with the text between it and the line before."""
    text, start = _INVISIBLE.sub("", text), 0
    for match in _LINE.finditer(text):
        digits = re.sub(r"[\s>]", "", match[3] or "")
        data = base64.b32decode(digits + "=" * (-len(digits) % 8), casefold=True)
        yield text[start : match.start()], Evidence(int(match[1]), int(match[2]), data[:HASH_BYTES], data[HASH_BYTES:])
        start = match.end()
