import hmac
from collections import Counter
from math import ceil

import pytest
from nacl import bindings as sodium

from ledger import vrf
from ledger.beacon import QUICKNET, Beacon
from ledger.dice import DiceStream, roll_input
from ledger.errors import BadBeacon, BadKey, BadProof, FormatError

KEY = vrf.SecretKey(bytes(range(32)))
PROOF, OUTPUT = KEY.prove(b"a post")
ORDER = 2**252 + 27742317777372353535851937790883648493
FIELD = 2**255 - 19
IDENTITY, ORDER_TWO, ORDER_FOUR, NON_CANONICAL = (y.to_bytes(32, "little") for y in (1, FIELD - 1, 0, FIELD + 3))


def test_a_proof_holds_only_for_its_own_key_and_input():
    assert vrf.verify(KEY.public, b"a post", PROOF) == OUTPUT
    for public, alpha in [(KEY.public, b"a post!"), (vrf.SecretKey(bytes(32)).public, b"a post")]:
        with pytest.raises(BadProof):
            vrf.verify(public, alpha, PROOF)


def test_every_single_bit_of_a_proof_matters():
    for bit in range(8 * len(PROOF)):
        with pytest.raises(BadProof):
            vrf.verify(KEY.public, b"a post", (int.from_bytes(PROOF) ^ 1 << bit).to_bytes(len(PROOF)))


@pytest.mark.parametrize(
    "proof",
    [
        PROOF[:48] + (int.from_bytes(PROOF[48:], "little") + ORDER).to_bytes(32, "little"),
        sodium.crypto_core_ed25519_add(PROOF[:32], ORDER_TWO) + PROOF[32:],
        IDENTITY + PROOF[32:],
        NON_CANONICAL + PROOF[32:],
        PROOF[:32] + bytes(48),
        PROOF[:-1],
        PROOF + b"\0",
    ],
)
def test_a_second_spelling_of_a_proof_is_refused(proof):
    with pytest.raises(BadProof):
        vrf.verify(KEY.public, b"a post", proof)


@pytest.mark.parametrize("public", [IDENTITY, ORDER_TWO, ORDER_FOUR, NON_CANONICAL, KEY.public[:31]])
def test_an_unsafe_key_is_refused(public):
    with pytest.raises(BadKey):
        vrf.verify(public, b"a post", PROOF)


def test_the_input_is_its_fields_each_behind_a_length():
    assert roll_input("ré", "812", 258, 3, Beacon(b"\xaa", 9, b"\xbb\xcc")) == (
        b"\0\x12rollwarden/v1/roll\0\3r\xc3\xa9\0\x03812\0\x08\0\0\0\0\0\0\1\2\0\4\0\0\0\3"
        b"\0\1\xaa\0\x08\0\0\0\0\0\0\0\x09\0\2\xbb\xcc"
    )
    assert roll_input("r", "1", 0, 0).endswith(b"\0\0" + b"\0\x08" + bytes(8) + b"\0\0")


@pytest.mark.parametrize("fields", [("r", "1", -1, 0), ("r", "1", 0, 2**32), ("r", "x" * 65536, 0, 0)])
def test_a_field_that_does_not_fit_the_input_is_refused(fields):
    with pytest.raises(FormatError):
        roll_input(*fields)


def test_a_value_past_the_last_whole_face_is_drawn_again():
    sides = 2**31 + 1
    stream, attempts = DiceStream(OUTPUT), Counter()
    for die in range(40):
        messages = [b"rollwarden/v1/die" + die.to_bytes(4) + attempt.to_bytes(4) for attempt in range(30)]
        values = [int.from_bytes(hmac.digest(OUTPUT, message, "sha256")[:4]) for message in messages]
        accepted = next(value for value in values if value < sides)
        attempts[values.index(accepted)] += 1
        assert stream.roll(sides) == accepted + 1
    assert attempts[0] and attempts[1]


def test_every_face_comes_up_about_as_often():
    stream = DiceStream(OUTPUT)
    counts = Counter(stream.roll(6) for _ in range(6000))
    assert sorted(counts) == [1, 2, 3, 4, 5, 6]
    assert all(900 < count < 1100 for count in counts.values())


def test_a_posts_round_is_published_at_least_six_seconds_after_it():
    for time in range(1_800_000_000, 1_800_000_010):
        round = QUICKNET.round_for(time)
        assert round == ceil((time + 6 - QUICKNET.genesis) / QUICKNET.period) + 1
        assert time + 6 <= QUICKNET.time_of(round) < time + 9


@pytest.mark.parametrize("signature", [b"", bytes(48), b"\xc0" + bytes(47), b"\xff" * 48])
def test_nonsense_is_no_beacon(signature):
    with pytest.raises(BadBeacon):
        QUICKNET.verify(5, signature)
