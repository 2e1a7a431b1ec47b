"""docs/vectors.json is format 1 for ever. tests/audit/test_checker.py runs the same file through the JavaScript."""

import json
from pathlib import Path

import pytest

from ledger import merkle, vrf
from ledger.beacon import QUICKNET, Beacon
from ledger.checkpoint import Checkpoint, origin_of
from ledger.dice import DiceStream, roll_input
from ledger.entry import canonical
from ledger.errors import LedgerError
from ledger.evidence import evidence_line
from ledger.export import parse_line
from ledger.note import Signer

VECTORS = json.loads((Path(__file__).resolve().parents[2] / "docs" / "vectors.json").read_text())


@pytest.mark.parametrize("roll", VECTORS["rolls"])
def test_a_published_post_gives_the_published_dice(roll):
    key, given = vrf.SecretKey(bytes.fromhex(VECTORS["vrf_seed"])), roll["beacon"]
    beacon = given and Beacon(bytes.fromhex(given["chain"]), given["round"], bytes.fromhex(given["signature"]))
    alpha = roll_input(VECTORS["realm"], roll["post"], roll["time"], roll["slot"], beacon)
    proof, output = key.prove(alpha)
    assert key.public.hex() == VECTORS["vrf_key"]
    assert (alpha.hex(), proof.hex(), output.hex()) == (roll["input"], roll["proof"], roll["output"])
    stream = DiceStream(output)
    assert [[sides, stream.roll(sides)] for sides, _ in roll["dice"]] == roll["dice"]


@pytest.mark.parametrize("bad", VECTORS["bad_proofs"], ids=lambda bad: bad["why"])
def test_a_published_bad_proof_is_refused(bad):
    with pytest.raises(LedgerError):
        vrf.verify(*map(bytes.fromhex, (bad["vrf_key"], VECTORS["rolls"][0]["input"], bad["proof"])))


def test_the_published_rounds_and_canonical_forms_hold():
    assert all(QUICKNET.round_for(case["time"]) == case["round"] for case in VECTORS["rounds"])
    assert all(canonical(case["value"]).hex() == case["utf8"] for case in VECTORS["canonical"])


def test_the_published_entries_give_the_published_checkpoint():
    tree, leaves = merkle.Frontier(), [parse_line(json.dumps(one["entry"])).leaf for one in VECTORS["entries"]]
    for leaf in leaves:
        tree.append(leaf)
    for index, one in enumerate(VECTORS["entries"]):
        merkle.check_inclusion(index, tree.size, leaves[index], [*map(bytes.fromhex, one["inclusion"])], tree.root())
    signer = Signer(origin_of(VECTORS["realm"]), bytes.fromhex(VECTORS["signing_seed"]))
    note = Checkpoint(signer.name, tree.size, tree.root()).sign(signer)
    assert (signer.verifier_key, note) == (VECTORS["key"], VECTORS["checkpoint"])
    assert evidence_line(3, note) == VECTORS["evidence"]
