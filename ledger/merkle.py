"""The Merkle tree of RFC 6962, section 2.1, over stored nodes: no operation's cost grows faster than log(size)."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from ledger.errors import BadProof, FormatError

HASH_BYTES = 32
EMPTY_ROOT = sha256().digest()

#: (level, index): the root of the 2**level leaves from index * 2**level on. Level 0 is a leaf.
Node = tuple[int, int]
ReadNodes = Callable[[Sequence[Node]], Sequence[bytes]]
#: The leaves from the first number up to, and not including, the second.
_Span = tuple[int, int]


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def finishing_leaf(node: Node) -> int:
    """The leaf whose `Frontier.append` returned this node, at the position of its level."""
    level, index = node
    return ((index + 1) << level) - 1


class Frontier:
    """The roots of a tree's complete subtrees, largest first: all that is needed to append, and to find the root."""

    __slots__ = ("_roots", "size")

    def __init__(self, size: int = 0, hashes: bytes = b"") -> None:
        if size < 0 or len(hashes) != size.bit_count() * HASH_BYTES:
            raise FormatError(f"{len(hashes)} bytes are not the frontier of a tree of {size} leaves")
        self.size = size
        self._roots = [hashes[start : start + HASH_BYTES] for start in range(0, len(hashes), HASH_BYTES)]

    @property
    def hashes(self) -> bytes:
        return b"".join(self._roots)

    def root(self) -> bytes:
        return _fold(self._roots)

    def append(self, leaf_hash: bytes) -> list[bytes]:
        """The nodes that this leaf finishes, by level: itself first."""
        finished = [leaf_hash]
        carry = self.size
        while carry & 1:
            finished.append(_parent(self._roots.pop(), finished[-1]))
            carry >>= 1
        self._roots.append(finished[-1])
        self.size += 1
        return finished


def root_at(size: int, read: ReadNodes) -> bytes:
    """The root that the tree had with `size` leaves."""
    if size < 0:
        raise FormatError(f"a tree cannot have {size} leaves")
    return _hash_spans([(0, size)], read)[0]


def prove_inclusion(index: int, size: int, read: ReadNodes) -> list[bytes]:
    """Section 2.1.1."""
    return _hash_spans(_audit_path(index, size), read)


def check_inclusion(index: int, size: int, leaf_hash: bytes, proof: Sequence[bytes], root: bytes) -> None:
    path = _audit_path(index, size)
    _check_shape([leaf_hash, *proof], len(path) + 1)
    reached = leaf_hash
    for (start, _), sibling in zip(path, proof, strict=True):
        reached = _parent(sibling, reached) if start < index else _parent(reached, sibling)
    if reached != root:
        raise BadProof(f"entry {index} is not in the tree of {size} entries with that root")


def prove_consistency(old: int, new: int, read: ReadNodes) -> list[bytes]:
    """Section 2.1.2."""
    shared, path = _consistency_path(old, new)
    # A checker has the old root already, so it is left out where it is itself the shared subtree.
    return _hash_spans(path if shared[0] == 0 else [shared, *path], read)


def check_consistency(old: int, new: int, old_root: bytes, new_root: bytes, proof: Sequence[bytes]) -> None:
    shared, path = _consistency_path(old, new)
    _check_shape(proof, len(path) + (shared[0] != 0))
    first, *siblings = [old_root, *proof] if shared[0] == 0 else proof
    old_reached = new_reached = first
    for (start, _), sibling in zip(path, siblings, strict=True):
        if start < old:
            old_reached, new_reached = _parent(sibling, old_reached), _parent(sibling, new_reached)
        else:
            new_reached = _parent(new_reached, sibling)
    if old_reached != old_root or new_reached != new_root:
        raise BadProof(f"the tree of {new} entries does not extend the tree of {old} entries")


def _audit_path(index: int, size: int) -> list[_Span]:
    """The siblings on the way from a leaf up to the root."""
    if not 0 <= index < size:
        raise BadProof(f"a tree of {size} entries has no entry {index}")
    start, end, siblings = 0, size, []
    while end - start > 1:
        middle = _split(start, end)
        if index < middle:
            siblings.append((middle, end))
            end = middle
        else:
            siblings.append((start, middle))
            start = middle
    return siblings[::-1]


def _consistency_path(old: int, new: int) -> tuple[_Span, list[_Span]]:
    """The largest subtree of the new tree that ends where the old tree does, and the siblings from there up."""
    if not 0 < old <= new:
        raise BadProof(f"there is no consistency proof from {old} entries to {new}")
    start, end, siblings = 0, new, []
    while end != old:
        middle = _split(start, end)
        if old <= middle:
            siblings.append((middle, end))
            end = middle
        else:
            siblings.append((start, middle))
            start = middle
    return (start, end), siblings[::-1]


def _split(start: int, end: int) -> int:
    """The left subtree takes the largest power of two that leaves something for the right."""
    return start + (1 << (end - start - 1).bit_length() - 1)


def _hash_spans(spans: Sequence[_Span], read: ReadNodes) -> list[bytes]:
    covers = [_cover(*span) for span in spans]
    wanted = [node for cover in covers for node in cover]
    hashes = dict(zip(wanted, read(wanted), strict=True)) if wanted else {}
    return [_fold([hashes[node] for node in cover]) for cover in covers]


def _cover(start: int, end: int) -> list[Node]:
    """The complete subtrees that make up a span, largest first."""
    nodes = []
    while start < end:
        level = (end - start).bit_length() - 1
        nodes.append((level, start >> level))
        start += 1 << level
    return nodes


def _fold(roots: Sequence[bytes]) -> bytes:
    if not roots:
        return EMPTY_ROOT
    root = roots[-1]
    for left in reversed(roots[:-1]):
        root = _parent(left, root)
    return root


def _parent(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def _check_shape(hashes: Sequence[bytes], count: int) -> None:
    if len(hashes) != count or any(len(one) != HASH_BYTES for one in hashes):
        raise BadProof("the proof has the wrong length for a tree of that size")
