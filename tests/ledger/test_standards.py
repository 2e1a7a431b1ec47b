from base64 import b64decode

import pytest

from ledger import merkle, vrf
from ledger.beacon import QUICKNET, Beacon
from ledger.errors import BadBeacon, BadProof, BadSignature
from ledger.note import Verifier
from tests.support.vectors import vectors


def holds(check, *arguments):
    try:
        check(*arguments)
    except BadProof:
        return False
    return True


def test_the_vrf_gives_the_proofs_and_outputs_of_rfc_9381():
    for vector in vectors("rfc9381_ecvrf_edwards25519_sha512_tai")["vectors"]:
        seed, public, alpha, proof, output = (bytes.fromhex(vector[key]) for key in ("sk", "pk", "alpha", "pi", "beta"))
        key = vrf.SecretKey(seed)
        assert key.public == public
        assert key.prove(alpha) == (proof, output)
        assert vrf.verify(public, alpha, proof) == output


def test_the_tree_has_the_roots_of_certificate_transparency():
    reference = vectors("rfc6962_merkle")
    frontier = merkle.Frontier()
    roots = [frontier.root().hex()]
    for leaf in reference["leaves"]:
        frontier.append(merkle.leaf_hash(bytes.fromhex(leaf)))
        roots.append(frontier.root().hex())
    assert roots == reference["roots_by_size"]


def test_inclusion_proofs_are_judged_as_the_reference_judges_them():
    for case in vectors("rfc6962_merkle")["inclusion"]:
        proof = [b64decode(one) for one in case["proof"] or []]
        arguments = case["leafIdx"], case["treeSize"], b64decode(case["leafHash"]), proof, b64decode(case["root"])
        assert holds(merkle.check_inclusion, *arguments) != case["wantErr"], case["file"]


def test_consistency_proofs_are_judged_as_the_reference_judges_them():
    for case in vectors("rfc6962_merkle")["consistency"]:
        proof = [b64decode(one) for one in case["proof"] or []]
        arguments = case["size1"], case["size2"], b64decode(case["root1"]), b64decode(case["root2"]), proof
        assert holds(merkle.check_consistency, *arguments) != case["wantErr"], case["file"]


def test_the_published_notes_open_and_altered_ones_do_not():
    for vector in vectors("c2sp_signed_note")["vectors"]:
        verifier = Verifier.parse(vector["vkey"])
        assert str(verifier) == vector["vkey"]
        assert verifier.open(vector["note"]) == vector["note"].split("\n\n")[0] + "\n"
        with pytest.raises(BadSignature):
            verifier.open("x" + vector["note"])


def test_real_quicknet_beacons_verify_for_their_own_round_only():
    reference = vectors("drand_quicknet")
    chain = reference["chain"]
    assert (QUICKNET.hash.hex(), QUICKNET.public_key.hex()) == (chain["hash"], chain["public_key"])
    assert (QUICKNET.genesis, QUICKNET.period) == (chain["genesis_time"], chain["period"])
    for beacon in reference["beacons"]:
        round, signature = beacon["round"], bytes.fromhex(beacon["signature"])
        assert QUICKNET.verify(round, signature) == Beacon(QUICKNET.hash, round, signature)
        for wrong in [(round + 1, signature), (round, signature[:-1]), (round, signature + b"\0"), (0, signature)]:
            with pytest.raises(BadBeacon):
                QUICKNET.verify(*wrong)
