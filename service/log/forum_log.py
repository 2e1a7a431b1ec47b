"""One forum's log: appending to it, and signing checkpoints of it."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, insert, update

from ledger.checkpoint import Checkpoint, origin_of
from ledger.entry import SALT_BYTES, Part, leaf_data
from ledger.merkle import Frontier, leaf_hash, root_at
from ledger.vrf import SecretKey
from service import clock
from service.kinds import Scope
from service.log import records
from service.log.head import Head, Policy, find_head, node_reader
from service.log.keys import Keys, KeyStore
from service.log.screening import veil_of
from service.log.witness import Sighting, Witness
from service.problems import Problem
from service.storage.prepared import Prepared
from service.storage.tables import entries, logs

_APPEND = Prepared(insert(entries))
_ADVANCE = Prepared(update(logs).where(logs.c.forum == bindparam("name")))
_BLANK: dict[str, Any] = {column.name: None if column.nullable else False for column in entries.columns}


class Forked(Problem):
    """The database does not hold a checkpoint that was signed, so it is an older copy or another history."""


@dataclass(frozen=True, slots=True)
class Draft:
    """An entry before it has a place."""

    body: records.Body
    #: The look-up columns of `entries` that the record does not give.
    columns: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Signed:
    size: int
    root: bytes
    note: str
    at: int


class ForumLog:
    def __init__(self, forum: str, keys: Keys, store: KeyStore, witness: Witness) -> None:
        self.forum = forum
        self.keys = keys
        self.store = store
        self.witness = witness
        self._signed = _Signed(0, b"", "", 0)
        #: Size and root before the last `append`, and the frontier after it. That one tree extends the other is true
        #: whether or not it was committed.
        self._grown: tuple[int, bytes, bytes] | None = None

    @property
    def verifier_key(self) -> str:
        return self.keys.signer.verifier_key

    def head(self, connection: Connection, *, lock: bool = False) -> Head:
        head = find_head(connection, self.forum, lock=lock)
        if head is None:
            raise self._forked(0, self.witness.newest())
        return head

    def checked_head(self, connection: Connection, *, lock: bool = False) -> Head:
        """Raises `Forked` unless the log extends the newest checkpoint that was signed."""
        # In this order, or another process could sign a newer head in between.
        newest = self.witness.newest()
        head = self.head(connection, lock=lock)
        if newest and not self.holds(connection, head, newest):
            raise self._forked(head.size, newest)
        return head

    def is_forked(self, connection: Connection) -> bool:
        try:
            self.checked_head(connection)
        except Forked:
            return True
        return False

    def holds(self, connection: Connection, head: Head, seen: Sighting) -> bool:
        if seen.size >= head.size:
            return seen.size == head.size and seen.root == head.root()
        if (seen.size, seen.root, head.frontier) == self._grown:
            return True
        return root_at(seen.size, node_reader(connection, self.forum)) == seen.root

    def checkpoint(self, connection: Connection) -> tuple[int, str]:
        """The log's size and its signed note. Only for what is committed: never call it after `append`.

        On a snapshot, call it first.
        """
        previous, signed = self._signed, self._sign_head(connection)
        if signed.root != previous.root:
            self.witness.note(signed.size, signed.root)
        return signed.size, signed.note

    def checkpoint_for_reply(
        self, connection: Connection, post_id: str, entry: int, received: int, earlier: Sequence[str] = ()
    ) -> str:
        """A signed note that covers the entry. In a burst, replies share one that was signed since their posts came.

        The replies to the `earlier` posts get it too.
        """
        signed = self._signed
        if signed.size <= entry or signed.at <= received:
            signed = self._sign_head(connection)
        self.witness.extend(Sighting(signed.size, signed.root, post) for post in (*earlier, post_id))
        return signed.note

    def _sign_head(self, connection: Connection) -> _Signed:
        at, head = clock.now(), self.checked_head(connection)
        root = head.root()
        self._signed = signed = _Signed(head.size, root, self.sign(head.size, root), at)
        return signed

    def sign(self, size: int, root: bytes) -> str:
        return Checkpoint(origin_of(self.keys.realm), size, root).sign(self.keys.signer)

    def append(self, connection: Connection, head: Head, drafts: Sequence[Draft]) -> None:
        """`head` is locked, and the drafts become the entries from `head.size` on."""
        frontier = Frontier(head.size, head.frontier)
        rows = [self._row(draft, frontier) for draft in drafts]
        self._grown = (head.size, head.root(), frontier.hashes)
        _APPEND.run(connection, *rows)
        advanced: dict[str, Any] = {"name": self.forum, "size": frontier.size, "frontier": frontier.hashes}
        if added := [_policy(head.size + offset, draft) for offset, draft in enumerate(drafts) if _is_policy(draft)]:
            advanced["policies"] = json.dumps([asdict(policy) for policy in (*head.policies, *added)])
        _ADVANCE.run(connection, advanced)

    def vrf_key(self, policy: Policy) -> SecretKey:
        public = bytes.fromhex(policy.vrf_key)
        if public not in self.keys.vrf_keys:
            # Another process may have rotated the key.
            self.keys = self.store.load() or self.keys
        if public not in self.keys.vrf_keys:
            raise Problem(f"{self.store.source} lacks the VRF key that entry {policy.entry} of {self.forum} names.")
        return self.keys.vrf_keys[public]

    def person_id(self, user_id: str) -> str:
        return "p" + self.keys.name_for("person", user_id)

    def game_id(self, scope: Scope, scope_id: str) -> str:
        return "g" + self.keys.name_for("game", scope, scope_id)

    def game_token(self, game: str) -> str:
        return self.keys.name_for("game page", game, digits=32)

    def _row(self, draft: Draft, frontier: Frontier) -> dict[str, Any]:
        logged = clock.now()
        fields = draft.body.record
        bodies = ({**fields, "logged": logged // clock.SECOND}, draft.body.text, draft.body.sealed)
        record, text, sealed = (Part.of(body, secrets.token_bytes(SALT_BYTES)) for body in bodies)
        return {
            **_BLANK,
            "forum": self.forum,
            "entry": frontier.size,
            "hashes": b"".join(frontier.append(leaf_hash(leaf_data(record.hash, text.hash, sealed.hash)))),
            "record_salt": record.salt,
            "record": record.body.decode(),
            "text_salt": text.salt,
            "text": text.body.decode(),
            "text_hash": text.hash,
            "sealed_salt": sealed.salt,
            "sealed": sealed.body.decode(),
            "logged": logged,
            "visibility": fields.get("visibility", "public"),
            "secret": fields.get("secret", False),
            "veiled": veil_of(fields),
            **{key: fields.get(key) for key in ("type", "game", "at", "status", "roll")},
            **draft.columns,
        }

    def _forked(self, size: int, newest: Sighting | None) -> Forked:
        signed = f"a checkpoint of {newest.size} entries was signed" if newest else "it had a log"
        return Forked(
            f"The database holds {size} entries of the forum {self.forum}, and not the history for which {signed}. "
            "It is an older copy, or the wrong database. Nothing is rolled until the right one is back, or until "
            f"`rollwarden fork --forum {self.forum}` has logged the break."
        )


def _is_policy(draft: Draft) -> bool:
    return bool(draft.body.record["type"] == "policy")


def _policy(entry: int, draft: Draft) -> Policy:
    record = draft.body.record
    return Policy(entry, record["after"], record["vrf_key"], record["beacon"])
