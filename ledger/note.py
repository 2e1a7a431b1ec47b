"""Signed notes with Ed25519, as C2SP signed-note v1.0.0 describes them."""

import re
from dataclasses import dataclass
from hashlib import sha256

from nacl.bindings import crypto_core_ed25519_is_valid_point
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

from ledger.encoding import from_base64, to_base64
from ledger.errors import BadKey, BadSignature, ForeignKey, FormatError

SIGNATURE_BYTES = 64

_ED25519 = b"\x01"
_KEY_ID_BYTES = 4
_MOST_SIGNATURES = 100
_NAME = r"[^\s+\x00-\x1f\ud800-\udfff]+"
_SIGNATURE_LINE = re.compile(rf"— ({_NAME}) (\S+)")
_VERIFIER_KEY = re.compile(rf"({_NAME})\+([0-9a-f]{{8}})\+(\S+)")
_FORBIDDEN = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Signature:
    name: str
    key_id: bytes
    value: bytes

    def line(self) -> str:
        return f"— {self.name} {to_base64(self.key_id + self.value)}\n"


@dataclass(frozen=True, slots=True)
class Verifier:
    name: str
    public: bytes

    @classmethod
    def parse(cls, vkey: str) -> "Verifier":
        match = _VERIFIER_KEY.fullmatch(vkey)
        if not match:
            raise BadKey("a verifier key has three parts: NAME+8 hex digits+base64")
        try:
            key = from_base64(match[3], "the key's last part")
        except FormatError as error:
            raise BadKey(str(error)) from None
        if len(key) != 33 or key[:1] != _ED25519 or not crypto_core_ed25519_is_valid_point(key[1:]):
            raise BadKey("the key's last part is not an Ed25519 key")
        verifier = cls(match[1], key[1:])
        if verifier.key_id.hex() != match[2]:
            raise BadKey("the key's parts do not belong together: it was mistyped or cut")
        return verifier

    @property
    def key_id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.public).digest()[:_KEY_ID_BYTES]

    def __str__(self) -> str:
        return f"{self.name}+{self.key_id.hex()}+{to_base64(_ED25519 + self.public)}"

    def check(self, text: str, signature: bytes) -> None:
        try:
            VerifyKey(self.public).verify(text.encode(), signature)
        except (BadSignatureError, ValueError):
            raise BadSignature(f"the signature by {self.name} does not hold") from None

    def open(self, note: str) -> str:
        """The text of a note that this key signed. Other keys' signatures, such as a witness's, are passed over."""
        text, signatures = split_note(note)
        ours = [one for one in signatures if (one.name, one.key_id) == (self.name, self.key_id)]
        if not ours:
            first = signatures[0]
            raise ForeignKey(
                f"it is signed by {first.name}+{first.key_id.hex()}, not by the key {self.name}+{self.key_id.hex()}"
            )
        for signature in ours:
            self.check(text, signature.value)
        return text


class Signer:
    __slots__ = ("_key", "_key_id", "name", "verifier", "verifier_key")

    def __init__(self, name: str, seed: bytes) -> None:
        if not re.fullmatch(_NAME, name):
            raise BadKey("a key's name is not empty, and has no space or plus sign")
        if len(seed) != 32:
            raise BadKey(f"a signing key is 32 bytes, not {len(seed)}")
        self._key = SigningKey(seed)
        self.name = name
        self.verifier = Verifier(name, bytes(self._key.verify_key))
        self.verifier_key = str(self.verifier)
        self._key_id = self.verifier.key_id

    def sign(self, text: str) -> str:
        if not text.endswith("\n") or _FORBIDDEN.search(text):
            raise FormatError("a note's text ends in a newline and has no other control character")
        return f"{text}\n{Signature(self.name, self._key_id, self._key.sign(text.encode()).signature).line()}"


def split_note(note: str) -> tuple[str, list[Signature]]:
    """A note's text and its signatures, of which there is at least one. None is checked."""
    text, blank, block = note.rpartition("\n\n")
    lines = block.split("\n")
    if not blank or lines.pop() or not 1 <= len(lines) <= _MOST_SIGNATURES or _FORBIDDEN.search(note):
        raise FormatError("it is not a signed note")
    return text + "\n", [_read_signature(line) for line in lines]


def _read_signature(line: str) -> Signature:
    match = _SIGNATURE_LINE.fullmatch(line)
    if not match or len(data := from_base64(match[2], "its signature")) <= _KEY_ID_BYTES:
        raise FormatError("its signature line is malformed")
    return Signature(match[1], data[:_KEY_ID_BYTES], data[_KEY_ID_BYTES:])
