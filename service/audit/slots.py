"""That every post's slots are whole and used once, and that what was declared is resolved as declared."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from service.audit.findings import Breach, Tally
from service.audit.policies import Policies, Policy
from service.audit.scratch import Scratch


@dataclass(slots=True)
class _Declared:
    entry: int
    record: Mapping[str, Any]
    policy: Policy
    resolved: int = 0


class Slots:
    def __init__(self, policies: Policies, scratch: Scratch, tally: Tally) -> None:
        self._policies = policies
        self._scratch = scratch
        self._tally = tally
        #: By game, oldest first.
        self._open: dict[str, deque[_Declared]] = {}

    def declare(self, entry: int, record: Mapping[str, Any]) -> None:
        policy = self._policies.at(record)
        if policy.chain is None or record["policy"] != policy.entry:
            raise Breach("it declares a beacon round under a policy that does not hold for its post")
        if record["round"] != (due := policy.round_for(record)):
            raise Breach(f"it declares beacon round {record['round']}, but its post's time gives round {due}")
        if not record["count"]:
            raise Breach("it declares no slot")
        self._take(record, record["count"])
        self._open.setdefault(record["game"], deque()).append(_Declared(entry, record, policy))
        if max(record["logged"], record["time"]) >= policy.chain.time_of(record["round"]):
            self._tally.late.append(entry)

    def use(self, record: Mapping[str, Any]) -> Policy:
        """Takes a command's slot, and returns the policy that governs its dice."""
        waiting = self._open.get(record["game"])
        if "declaration" in record:
            return self._resolve(record, waiting)
        self._take(record, 1)
        policy = self._policies.at(record)
        if record["status"] == "ok" and waiting:
            raise Breach(f"it is played ahead of the declaration in entry {waiting[0].entry}")
        return policy

    def unresolved(self) -> list[int]:
        return sorted(declared.entry for waiting in self._open.values() for declared in waiting)

    def _resolve(self, record: Mapping[str, Any], waiting: deque[_Declared] | None) -> Policy:
        if not waiting or waiting[0].entry != record["declaration"]:
            raise Breach(f"entry {record['declaration']} is not the oldest open declaration of its game")
        declared = waiting[0]
        if record["slot"] != declared.record["slot"] + declared.resolved or any(
            record[name] != declared.record[name] for name in ("post", "time", "at")
        ):
            raise Breach(f"it is not the post and slot that entry {declared.entry} declared")
        declared.resolved += 1
        if declared.resolved == declared.record["count"]:
            waiting.popleft()
            if not waiting:
                del self._open[record["game"]]
        return declared.policy

    def _take(self, record: Mapping[str, Any], count: int) -> None:
        post, slot = record["post"], record["slot"]
        key, place = f"post {post}", f"{record['time']} {record['game']}"
        free, _, first_place = (self._scratch.get(key) or f"0 {place}").partition(" ")
        if slot < int(free):
            raise Breach(f"second roll: slot {slot} of post {post!r} was used before")
        if slot > int(free):
            raise Breach(f"slot {free} of post {post!r} was skipped")
        if place != first_place:
            raise Breach(f"post {post!r} had another time or game in an earlier entry")
        self._scratch.put(key, f"{slot + count} {place}")
