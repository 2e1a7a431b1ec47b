"""drand's public randomness: a BLS signature on each round's number, which nobody knows before that round's time."""

from dataclasses import dataclass
from hashlib import sha256

from ledger.errors import BadBeacon

SIGNATURE_BYTES = 48

#: How far a forum's clock may run behind the beacon's before a round could be known when its post is written.
_MARGIN_SECONDS = 6
_DOMAIN = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"


@dataclass(frozen=True, slots=True)
class Beacon:
    chain_hash: bytes
    round: int
    signature: bytes


@dataclass(frozen=True, slots=True)
class Chain:
    """A chain of drand's scheme bls-unchained-g1-rfc9380. Times are Unix seconds."""

    hash: bytes
    public_key: bytes
    genesis: int
    period: int

    def round_for(self, t_seconds: int) -> int:
        """The first round that is published at least six seconds after this time."""
        return max(1, -((self.genesis - t_seconds - _MARGIN_SECONDS) // self.period) + 1)

    def time_of(self, round: int) -> int:
        return self.genesis + (round - 1) * self.period

    def verify(self, round: int, signature: bytes) -> Beacon:
        # Most forums use no beacon, and need not load the pairing library.
        from py_arkworks_bls12381 import GT, G1Point, G2Point

        if not 1 <= round < 2**64:
            raise BadBeacon(f"the beacon has no round {round}")
        try:
            point = G1Point.from_compressed_bytes(signature)
        except ValueError:
            raise BadBeacon(f"the beacon's signature for round {round} is not a point of its group") from None
        # The signature's bytes go into the roll, so a second spelling of the same point would be a second result.
        if point.to_compressed_bytes() != signature:
            raise BadBeacon(f"the beacon's signature for round {round} is not canonical")
        message = G1Point.hash_to_curve(sha256(round.to_bytes(8, "big")).digest(), _DOMAIN)
        if not GT.pairing_check([point, -message], [G2Point(), G2Point.from_compressed_bytes(self.public_key)]):
            raise BadBeacon(f"the beacon did not make this signature for round {round}")
        return Beacon(self.hash, round, signature)


QUICKNET = Chain(
    hash=bytes.fromhex("52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"),
    public_key=bytes.fromhex(
        "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451"
        "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a"
    ),
    genesis=1692803367,
    period=3,
)

#: A log names its chain by hash and never brings the key: with a key of their own, an operator could sign any round.
CHAINS: dict[bytes, Chain] = {QUICKNET.hash: QUICKNET}
