"""ECVRF-EDWARDS25519-SHA512-TAI (RFC 9381) on libsodium's group operations.

For one key and one input there is exactly one output that can be proved, so the key's holder cannot choose a roll.
libsodium multiplies only canonical points of the prime-order subgroup. That makes `verify` stricter than the RFC, which
lets a proof's point carry a small-order component: no honest proof has one.
"""

from hashlib import sha512

from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from ledger.errors import BadKey, BadProof

SEED_BYTES = 32
KEY_BYTES = 32
PROOF_BYTES = 80

_SUITE = b"\x03"
_FIELD = 2**255 - 19
_ORDER = 2**252 + 27742317777372353535851937790883648493
_IDENTITY = (1).to_bytes(32, "little")

_add = sodium.crypto_core_ed25519_add
_subtract = sodium.crypto_core_ed25519_sub
_multiply = sodium.crypto_scalarmult_ed25519_noclamp
_multiply_base = sodium.crypto_scalarmult_ed25519_base_noclamp
_reduce = sodium.crypto_core_ed25519_scalar_reduce


class SecretKey:
    __slots__ = ("_nonce_key", "_scalar", "public")

    def __init__(self, seed: bytes) -> None:
        if len(seed) != SEED_BYTES:
            raise BadKey(f"a VRF key is {SEED_BYTES} bytes, not {len(seed)}")
        # RFC 8032, section 5.1.5.
        digest = sha512(seed).digest()
        clamped = bytes([digest[0] & 248]) + digest[1:31] + bytes([digest[31] & 127 | 64])
        self._scalar = _reduce(clamped + bytes(32))
        self._nonce_key = digest[32:]
        self.public: bytes = _multiply_base(self._scalar)

    def prove(self, alpha: bytes) -> tuple[bytes, bytes]:
        """The proof and the output for an input (section 5.1). All arithmetic on secrets is libsodium's."""
        point = _encode_to_curve(self.public, alpha)
        gamma = _multiply(self._scalar, point)
        nonce = _reduce(sha512(self._nonce_key + point).digest())
        challenge = _challenge(self.public, point, gamma, _multiply_base(nonce), _multiply(nonce, point))
        product = sodium.crypto_core_ed25519_scalar_mul(challenge + bytes(16), self._scalar)
        response = sodium.crypto_core_ed25519_scalar_add(nonce, product)
        return gamma + challenge + response, _output(gamma)


def check_key(public: bytes) -> None:
    """Section 5.4.5: under a small-order key, more than one output could be proved."""
    if len(public) != KEY_BYTES or not sodium.crypto_core_ed25519_is_valid_point(public):
        raise BadKey("the VRF key is not a canonical point of prime order")


def verify(public: bytes, alpha: bytes, proof: bytes) -> bytes:
    """The output that `proof` proves for this key and input (section 5.3)."""
    if len(public) != KEY_BYTES:
        raise BadKey(f"a VRF key is {KEY_BYTES} bytes, not {len(public)}")
    if len(proof) != PROOF_BYTES:
        raise BadProof(f"a VRF proof is {PROOF_BYTES} bytes, not {len(proof)}")
    gamma, challenge, response = proof[:32], proof[32:48], proof[48:]
    if int.from_bytes(response, "little") >= _ORDER:
        raise BadProof("the VRF proof has a non-canonical scalar")
    point = _encode_to_curve(public, alpha)
    scalar = challenge + bytes(16)
    try:
        base_commitment = _subtract(_multiply_base(response), _multiply(scalar, public))
        point_commitment = _subtract(_multiply(response, point), _multiply(scalar, gamma))
    except CryptoError:
        # The multiplication has checked the key already; asking again only here keeps that cost off good proofs.
        check_key(public)
        raise BadProof("the VRF proof has an invalid point or a zero scalar") from None
    if _challenge(public, point, gamma, base_commitment, point_commitment) != challenge:
        raise BadProof("the VRF proof does not hold for this key and input")
    return _output(gamma)


def _encode_to_curve(public: bytes, alpha: bytes) -> bytes:
    """Try and increment (section 5.4.1.1). Each try succeeds about half of the time."""
    prefix = _SUITE + b"\x01" + public + alpha
    for counter in range(256):
        candidate = sha512(prefix + bytes([counter, 0])).digest()[:32]
        if int.from_bytes(candidate, "little") % 2**255 >= _FIELD:
            continue
        try:
            point = _clear_cofactor(candidate)
        except CryptoError:
            continue
        if point != _IDENTITY:
            return point
    raise BadProof("the input maps to no point of the curve")


def _clear_cofactor(point: bytes) -> bytes:
    """Eight times the point. Addition, unlike multiplication, takes any point of the curve."""
    for _ in range(3):
        point = _add(point, point)
    return point


def _challenge(*points: bytes) -> bytes:
    return sha512(_SUITE + b"\x02" + b"".join(points) + b"\x00").digest()[:16]


def _output(gamma: bytes) -> bytes:
    return sha512(_SUITE + b"\x03" + _clear_cofactor(gamma) + b"\x00").digest()
