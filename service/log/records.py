"""What each kind of log entry holds, in format 1. docs/log-format.md is the specification.

Every record has `type`, and `logged`: the service's clock in Unix seconds. `time` is a post's creation in seconds,
as in the VRF's input; `at` is the time of one version of it, in microseconds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from ledger.beacon import Beacon
from ledger.entry import Part
from rules.contract import SCREENED_POST, Context, Resolution
from rules.limits import Limits
from service.clock import SECOND
from webhooks.posts import Visibility

#: `since` can be mended until a post is logged that is dated this long after it.
MENDING_SECONDS = 86_400

Fields = dict[str, Any]
#: "read" is a command that changed nothing; "failed" one that the service could not play.
Status = Literal["ok", "read", "refused", "failed"]
#: What an edit did: left the accepted tags alone, brought new ones, or changed or removed an accepted one.
Change = Literal["prose", "added", "changed"]


@dataclass(frozen=True, slots=True)
class Body:
    """An entry's three parts, before they are salted."""

    record: Fields
    text: Fields = field(default_factory=dict)
    sealed: Fields = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Version:
    """One version of a post. The text and sealed parts of one that is not public are withheld from an export."""

    game: str
    post: str
    written: int
    at: int
    visibility: Visibility

    def fields(self) -> Fields:
        return {
            "game": self.game,
            "post": self.post,
            "time": self.written // SECOND,
            "at": self.at,
            "visibility": self.visibility,
        }


@dataclass(frozen=True, slots=True)
class Draw:
    """Where a command's dice came from."""

    #: The index of the policy entry whose VRF key made the proof.
    policy: int
    beacon: Beacon | None
    proof: bytes


@dataclass(frozen=True, slots=True)
class Play:
    """An accepted command that changed its game."""

    rules: int
    context: Context
    command: Mapping[str, Any]
    roll: int | None
    secret: bool
    draw: Draw | None
    #: Sides and face of each die, in order.
    dice: Sequence[tuple[int, int]]
    outcome: Fields
    #: In a game with hidden foes: its `screen_fields` and seals, and those of its other fields that they keep sealed.
    screen: Fields = field(default_factory=dict)
    kept: tuple[str, ...] = ()


def policy(realm: str, since: int, after: int, vrf_key: bytes, chain: bytes | None) -> Body:
    """Holds for the versions of posts whose `at` is `after` seconds or later. The first entry has `after` 0."""
    beacon = chain.hex() if chain else None
    return Body(
        {"type": "policy", "realm": realm, "since": since, "after": after, "vrf_key": vrf_key.hex(), "beacon": beacon}
    )


def declaration(version: Version, slot: int, count: int, policy: int, round: int, text: Fields) -> Body:
    """Fixes `count` slots from `slot` on, their beacon round, and their place in the game, before the round is out."""
    fixed = {"slot": slot, "count": count, "policy": policy, "round": round}
    return Body({"type": "declaration", **version.fields(), **fixed}, text)


def command(
    version: Version, slot: int, status: Status, declaration: int | None, text: Fields, play: Play | None
) -> Body:
    """The record and the sealed part never share a key, and replay reads their union.

    `text` has `typed`, `label`, `author` (`id`, `name`), any new `words`, and for a version's first slot the `post`.
    """
    record: Fields = {"type": "command", **version.fields(), "slot": slot, "status": status}
    if declaration is not None:
        record["declaration"] = declaration
    if play is None:
        return Body(record, text)
    if play.roll is not None:
        record["roll"] = play.roll
    if play.secret:
        record["secret"] = True
    asked: Fields = {"rules": play.rules, "context": _context_fields(play.context), "command": play.command}
    answer: Fields = {"dice": [list(die) for die in play.dice], "outcome": play.outcome}
    if play.draw:
        asked["policy"] = play.draw.policy
        if play.draw.beacon:
            asked["beacon"] = {"round": play.draw.beacon.round, "signature": play.draw.beacon.signature.hex()}
        answer["proof"] = play.draw.proof.hex()
    record |= {name: value for name, value in play.screen.items() if name != "whole"}
    whole = {name: value for name, value in play.screen.items() if name == "whole"}
    if version.visibility != "public":
        return Body(record, text, asked | answer | whole)
    if play.secret:
        return Body(record | asked, text, answer | whole)
    record |= asked | answer
    kept = {name: record.pop(name) for name in play.kept if name in record}
    return Body(record, text, kept | whole)


def seal(salt: str, values: Mapping[str, Any]) -> str:
    return Part.of(values, bytes.fromhex(salt)).hash.hex()


def is_screened(record: Mapping[str, Any]) -> bool:
    return bool(record.get("post", "").startswith(SCREENED_POST))


def screen_fields(resolution: Resolution, visibility: Visibility) -> Fields:
    """With `changes`, a verifier that cannot replay a command still knows most of what it left."""
    screen, fields = resolution.screen, Fields()
    if screen and screen.foes:
        fields |= {"hidden": list(screen.foes), "whole": screen.whole.fields(str)}
    if screen and visibility == "public" and not resolution.secret:
        withheld = sorted(resolution.changes.keys() - screen.open_changes.keys())
        fields |= {"changes": dict(screen.open_changes), "withheld": withheld}
    return fields


def edit(version: Version, change: Change, text: Fields) -> Body:
    """`text` has the new `post`, and the forum id of the `editor` where it is known."""
    return Body({"type": "edit", **version.fields(), "change": change}, text)


def deletion(version: Version) -> Body:
    return Body({"type": "deletion", **version.fields()})


def restoration(version: Version) -> Body:
    return Body({"type": "restoration", **version.fields()})


def answered(version: Version, text: Fields) -> Body:
    """A post that was answered on an abandoned branch of the log, and so is not rolled again."""
    return Body({"type": "answered", **version.fields()}, text)


def erasure(person: str, entries: Sequence[int]) -> Body:
    """From here on, the text parts of these earlier entries are only their hashes."""
    return Body({"type": "erasure", "person": person, "entries": list(entries)})


def restriction(game: str) -> Body:
    """Public exports leave out the text of this game's entries, the earlier ones too."""
    return Body({"type": "restriction", "game": game})


def fork(abandoned: str, reason: str) -> Body:
    """The log goes on from a restored database. `abandoned` is the newest signed checkpoint of the lost branch."""
    return Body({"type": "fork", "abandoned": abandoned}, {"reason": reason})


def _context_fields(context: Context) -> Fields:
    return {
        "author": context.author,
        "master": context.master,
        "thread": context.thread,
        "written": context.written,
        "order": context.order,
        "edited": context.edited,
        "system": context.system,
        "lang": context.lang,
        "options": dict(context.options),
        "limits": {name: getattr(context.limits, name) for name in Limits.__slots__},
        "dice_asked": context.dice_asked,
    }


#: A log has few of these, and the caches of parsed rolls find the same object soonest.
_limits = lru_cache(maxsize=16, typed=True)(Limits)


def context_of(record: Mapping[str, Any]) -> Context:
    """The context in which a logged command was played; `record` is joined with its sealed part."""
    logged = {**record["context"], "limits": _limits(**record["context"]["limits"]), "version": record["rules"]}
    return Context(post=record["post"], at=record["at"], whisper=record["visibility"] == "whisper", **logged)
