"""The fields that each kind of record must have. A signed log may still be a dishonest one, so none is assumed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ledger.errors import FormatError, UnknownVersion
from ledger.export import EntryLine, Missing

Test = Callable[[Any], bool]


def _whole(value: Any) -> bool:
    return type(value) is int and value >= 0


def _of(*kinds: type) -> Test:
    return lambda value: type(value) in kinds


def _one_of(*words: str) -> Test:
    return lambda value: value in words


def _list_of(test: Test) -> Test:
    return lambda value: type(value) is list and all(map(test, value))


def _die(value: Any) -> bool:
    return type(value) is list and len(value) == 2 and type(value[0]) is int and type(value[1]) is int


def _beacon(value: Any) -> bool:
    return type(value) is dict and value.keys() == {"round", "signature"} and _whole(value["round"])


def _map_of(test: Test) -> Test:
    return lambda value: type(value) is dict and all(map(test, value.values()))


def _opened(value: Any) -> bool:
    is_pair = type(value) is dict and value.keys() == {"salt", "values"} and type(value["values"]) is dict
    return is_pair and type(value["salt"]) is str and re.fullmatch("[0-9a-f]{32}", value["salt"]) is not None


@dataclass(frozen=True, slots=True)
class Shape:
    required: Mapping[str, Test]
    optional: Mapping[str, Test] = field(default_factory=dict)

    def check(self, fields: Mapping[str, Any], *, more: bool = False) -> None:
        """With `more`, it may have other fields too, as a text has more than a verifier reads."""
        if not self.required.keys() <= fields.keys():
            raise FormatError(f"it lacks the field {min(self.required.keys() - fields.keys())!r}")
        for name, value in fields.items():
            test = self.required.get(name) or self.optional.get(name)
            if test is None:
                if not more:
                    raise FormatError(f"the field {name[:40]!r} does not belong in it")
            elif not test(value):
                raise FormatError(f"its field {name!r} has a value that the format does not allow")


def _author(value: Any) -> bool:
    return type(value) is dict and type(value.get("name")) is str


def _words(value: Any) -> bool:
    return type(value) is dict and all(type(word) is str for word in value.values())


_text, _object, _flag = _of(str), _of(dict), _of(bool)
_ENTRY = {"type": _text, "logged": _whole}
_VERSION = _ENTRY | {
    "game": _text,
    "post": _text,
    "time": _whole,
    "at": _whole,
    "visibility": _one_of("public", "whisper", "private"),
}
_COMMAND = _VERSION | {"slot": _whole, "status": _one_of("ok", "read", "refused", "failed")}
_MARKS = {"declaration": _whole, "roll": _whole, "secret": lambda value: value is True}
_ASKED = {"rules": _whole, "context": _object, "command": _object}
_SOURCE = {"policy": _whole, "beacon": _beacon}
_ANSWER = {"dice": _list_of(_die), "outcome": _object}
_PROOF = {"proof": _text}
#: In a game with hidden foes.
_HIDDEN = {"hidden": lambda value: _list_of(_text)(value) and bool(value)}
_WHOLE = {"whole": _object}
_LEFT = {"changes": _map_of(_of(str, type(None))), "withheld": _list_of(_text)}
_SEALS = {"seals": _map_of(_text), "opens": _map_of(_opened)}

_RECORDS = {
    "policy": Shape(
        _ENTRY | {"realm": _text, "since": _whole, "after": _whole, "vrf_key": _text, "beacon": _of(str, type(None))}
    ),
    "declaration": Shape(_VERSION | {"slot": _whole, "count": _whole, "policy": _whole, "round": _whole}),
    "command": Shape(_COMMAND, {"declaration": _whole}),
    "edit": Shape(_VERSION | {"change": _one_of("prose", "added", "changed")}),
    "deletion": Shape(_VERSION),
    "restoration": Shape(_VERSION),
    "answered": Shape(_VERSION),
    "erasure": Shape(_ENTRY | {"person": _text, "entries": _list_of(_whole)}),
    "restriction": Shape(_ENTRY | {"game": _text}),
    "fork": Shape(_ENTRY | {"abandoned": _text}),
}
_EMPTY = Shape({})
#: An accepted command's record and sealed part.
_OPEN = Shape(_COMMAND | _ASKED | _ANSWER, _MARKS | _SOURCE | _PROOF | _LEFT | _SEALS), _EMPTY
_SECRET = Shape(_COMMAND | _ASKED | {"roll": _whole}, _MARKS | _SOURCE | _HIDDEN), Shape(_ANSWER, _PROOF | _WHOLE)
_NOT_PUBLIC = Shape(_COMMAND, _MARKS | _HIDDEN), Shape(_ASKED | _ANSWER, _SOURCE | _PROOF | _WHOLE)

POST_TEXT = Shape({"post": _text}, {"reader": _whole})
TYPED_TEXT = Shape({"author": _author, "typed": _text, "label": _of(str, type(None))}, {"words": _words})
CONTEXT = Shape(
    {
        "author": _text,
        "master": _flag,
        "thread": _text,
        "written": _whole,
        "order": _of(int),
        "edited": _flag,
        "system": _of(str, type(None)),
        "lang": _of(str, type(None)),
        "options": _object,
        "limits": _object,
        "dice_asked": _whole,
    }
)


def check_shapes(entry: EntryLine) -> None:
    if entry.record is Missing:
        raise FormatError("its record is left out, which a record never may be")
    record_shape, sealed_shape = shapes_of(entry.record)
    record_shape.check(entry.record)
    for part in (entry.text, entry.sealed):
        if part is not Missing and type(part) is not dict:
            raise FormatError("one of its parts is not a JSON object")
    if entry.sealed is not Missing:
        sealed_shape.check(entry.sealed)


def shapes_of(record: Any) -> tuple[Shape, Shape]:
    """The shapes that this record and its sealed part must have."""
    if type(record) is not dict or not isinstance(kind := record.get("type"), str):
        raise FormatError("its record names no type")
    if kind not in _RECORDS:
        raise UnknownVersion(f"its type {kind[:40]!r} is unknown to this release")
    if kind != "command" or record.get("status") != "ok":
        return _RECORDS[kind], _EMPTY
    if record.get("visibility") != "public":
        return _NOT_PUBLIC
    if "secret" in record:
        return _SECRET
    return _veiled(record) if "hidden" in record else _OPEN


def _veiled(record: Mapping[str, Any]) -> tuple[Shape, Shape]:
    """The command, and the dice with their proof, are each in the one part or in the other."""
    everything = _ASKED | _ANSWER
    kept = {name: everything.pop(name) for name in ("command", "dice") if name not in record}
    open_proof, kept_proof = ({}, _PROOF) if "dice" in kept else (_PROOF, {})
    optional = _MARKS | _SOURCE | _SEALS | open_proof
    return Shape(_COMMAND | everything | _HIDDEN | _LEFT, optional), Shape(_WHOLE | kept, kept_proof)
