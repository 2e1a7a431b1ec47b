from hashlib import sha256

import pytest

from ledger import merkle
from ledger.errors import BadProof, FormatError

LEAVES = [merkle.leaf_hash(bytes([number])) for number in range(34)]


def slow_root(leaves):
    if len(leaves) == 1:
        return leaves[0]
    split = max(2**power for power in range(8) if 2**power < len(leaves))
    return sha256(b"\1" + slow_root(leaves[:split]) + slow_root(leaves[split:])).digest()


class Stored:
    """Keeps with each leaf what `append` returned, and nothing of the frontier but its bytes."""

    def __init__(self):
        self.finished, self.reads, hashes = [], 0, b""
        for size, leaf in enumerate(LEAVES):
            frontier = merkle.Frontier(size, hashes)
            self.finished.append(frontier.append(leaf))
            hashes = frontier.hashes
            assert frontier.root() == slow_root(LEAVES[: size + 1])

    def __call__(self, nodes):
        self.reads += 1
        return [self.finished[merkle.finishing_leaf(node)][node[0]] for node in nodes]


def test_every_leaf_of_every_small_tree_is_proved_in_its_own_place_only():
    read = Stored()
    for size in range(1, len(LEAVES) + 1):
        root = merkle.root_at(size, read)
        assert root == slow_root(LEAVES[:size])
        for index in range(size):
            proof = merkle.prove_inclusion(index, size, read)
            merkle.check_inclusion(index, size, LEAVES[index], proof, root)
            with pytest.raises(BadProof):
                merkle.check_inclusion(index ^ 1, size, LEAVES[index], proof, root)


def test_every_small_tree_extends_its_own_past_and_no_other():
    read = Stored()
    for new in range(1, len(LEAVES) + 1):
        for old in range(1, new + 1):
            proof = merkle.prove_consistency(old, new, read)
            merkle.check_consistency(old, new, slow_root(LEAVES[:old]), slow_root(LEAVES[:new]), proof)
            with pytest.raises(BadProof):
                forked = slow_root([*LEAVES[: old - 1], bytes(32)])
                merkle.check_consistency(old, new, forked, slow_root(LEAVES[:new]), proof)


def test_a_proof_reads_the_store_once():
    read = Stored()
    merkle.prove_inclusion(3, 31, read)
    merkle.prove_consistency(7, 31, read)
    assert read.reads == 2


def test_a_frontier_that_does_not_fit_its_size_is_refused():
    with pytest.raises(FormatError):
        merkle.Frontier(3, bytes(32))
