"""That a post's slots are its own tags, in order. Else a key holder could use up slots until the dice suit."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import orjson

from ledger.errors import UnknownVersion
from ledger.export import EntryLine, Missing
from service.adjudication.edits import Standing, fingerprint_of, plan
from service.audit.findings import Breach, Tally, Unsound
from service.audit.scratch import Scratch
from service.audit.shapes import POST_TEXT, TYPED_TEXT
from webhooks.markup.near_misses import tags_to_answer
from webhooks.markup.quoting import may_quote
from webhooks.markup.tags import READER, Tag


class _Unkeyed:
    """The service's fingerprints need its secret keys. Any others tell the same tags apart."""

    def name_for(self, *words: str) -> str:
        return sha256(repr(words).encode()).hexdigest()[:24]


_UNKEYED = _Unkeyed()


@dataclass(slots=True)
class Found:
    """What a post's text holds."""

    #: Its hash.
    text: str
    #: Its tags with their fingerprints. The log does not say which markup its forum speaks, so either will do.
    by_markup: list[list[tuple[Tag, str]]]


def find_tags(text: Mapping[str, Any]) -> Found | None:
    """None for an entry's text that has no post, or names no reader that this release has."""
    post, reader = text.get("post"), text.get("reader", 1)
    if type(post) is not str or reader not in range(1, READER + 1):
        return None
    found = _tags_in_each_markup(post, reader)
    return Found(_hash(post), [[(tag, fingerprint_of(tag, _UNKEYED)) for tag in tags] for tags in found])


@dataclass(slots=True)
class _Post:
    """What the earlier versions of a post have left."""

    accepted: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    #: The time and the text's hash of the latest version that took a slot.
    at: int | None = None
    text: str | None = None
    #: The text of one of them is erased or withheld, so which tags are new cannot be known.
    dark: bool = False


@dataclass(slots=True)
class _Due:
    """The tags that a version has yet to play, if it is written in one markup."""

    tags: deque[tuple[Tag, str]]
    #: A tag that was refused before is played again only if it left the post in between, which is not logged.
    optional: dict[str, int]

    def take(self, text: Mapping[str, Any]) -> tuple[Tag, str] | None:
        if not self.optional:
            return self.tags.popleft() if self.tags and self.tags[0][0].command == text["typed"] else None
        passed: Counter[str] = Counter()
        alike = []
        for place, (tag, fingerprint) in enumerate(self.tags):
            if tag.command == text["typed"]:
                alike.append(place)
            passed[fingerprint] += 1
            if passed[fingerprint] > self.optional.get(fingerprint, 0):
                break
        if not alike:
            return None
        # The label only tells like tags apart: one that differs changes no result, and is remarked on.
        chosen = min(
            alike, key=lambda place: (self.tags[place][0].label != text["label"], bool(self.tags[place][0].label))
        )
        for _ in range(chosen):
            self.optional[self.tags.popleft()[1]] -= 1
        return self.tags.popleft()

    def is_done(self) -> bool:
        return not self.tags or Counter(fingerprint for _, fingerprint in self.tags) <= Counter(self.optional)


@dataclass(slots=True)
class _Version:
    record: Mapping[str, Any]
    post: _Post
    is_edit: bool
    #: None if its text is missing.
    readings: list[_Due] | None
    last: int = 0


class Tagged:
    """The commands of one version of a post stand together in the log, and the first has the post's text."""

    def __init__(self, scratch: Scratch, tally: Tally) -> None:
        self._scratch = scratch
        self._tally = tally
        self._open: _Version | None = None

    def declare(self, entry: EntryLine) -> None:
        if entry.text is not Missing:
            POST_TEXT.check(entry.text, more=True)
            self._scratch.put(f"declared {entry.index}", _hash(entry.text["post"]))

    def take(self, entry: EntryLine, tags: Found | None) -> Tag | None:
        """The tag that a command plays. None if its text is missing."""
        version = self._open if self._open and self._goes_on(self._open, entry) else self._begin(entry, tags)
        version.last = entry.index
        record, post = entry.record, version.post
        if (entry.text is Missing) != (version.readings is None):
            raise Breach("a part of its post's text is left out, and a part is not")
        context = entry.play.get("context")
        if version.is_edit and context and context.get("edited") is not True:
            raise Breach("its post had taken slots before, yet it is not marked as added by an edit")
        if version.readings is None:
            self._tally.unchecked += 1
            return None
        TYPED_TEXT.check(entry.text, more=True)
        taken = [(due, found) for due in version.readings if (found := due.take(entry.text))]
        if not taken:
            raise Breach(f"its post has no tag {entry.text['typed'][:80]!r} for slot {record['slot']}")
        version.readings = [due for due, _ in taken]
        tag, fingerprint = taken[0][1]
        accepted = record["status"] in ("ok", "read")
        if accepted and tag.fault:
            raise Breach("its tag is never closed, yet it is logged as played")
        if "roll" in record and version.is_edit and fingerprint in post.refused:
            self._tally.retried.append(entry.index)
        (post.accepted if accepted else post.refused).append(fingerprint)
        return tag

    def close(self) -> None:
        """Call it at any entry that is no command, and at the end."""
        version, self._open = self._open, None
        if version is None:
            return
        if version.readings and not any(due.is_done() for due in version.readings):
            raise Unsound(
                version.last,
                f"its post goes on with the tag {version.readings[0].tags[0][0].command[:80]!r}, which has no slot",
            )
        self._scratch.put(f"tags {version.record['post']}", orjson.dumps(version.post).decode())

    @staticmethod
    def _goes_on(version: _Version, entry: EntryLine) -> bool:
        same = all(entry.record[name] == version.record[name] for name in ("post", "at", "visibility"))
        return same and (entry.text is Missing or "post" not in entry.text)

    def _begin(self, entry: EntryLine, tags: Found | None) -> _Version:
        self.close()
        record = entry.record
        kept = self._scratch.get(f"tags {record['post']}")
        post = _Post(**orjson.loads(kept)) if kept else _Post()
        text = readings = None
        if entry.text is not Missing:
            POST_TEXT.check(entry.text, more=True)
            if tags is None:
                raise UnknownVersion(
                    f"its tags were read by version {entry.text['reader']}, which this release does not have"
                )
            text, readings = tags.text, list(_readings(tags, post))
            if "declaration" in record and self._scratch.get(f"declared {record['declaration']}") not in (None, text):
                raise Breach(f"its post is not the one that entry {record['declaration']} declared")
        if post.at is not None and (record["at"] < post.at or (record["at"] == post.at and text and text == post.text)):
            raise Breach("this version of its post, or a later one, has taken its slots before")
        self._open = _Version(record, post, post.at is not None, readings)
        post.at, post.text, post.dark = record["at"], text, post.dark or text is None
        return self._open


def _readings(found: Found, post: _Post) -> Iterator[_Due]:
    for tags in found.by_markup:
        due = deque(tags)
        if post.accepted and not post.dark:
            new = plan(Standing(accepted=tuple(post.accepted)), [tag for tag, _ in tags], _UNKEYED)
            due = deque(zip(new.tags, new.fingerprints, strict=True))
        optional = [fingerprint for _, fingerprint in due] if post.dark else post.refused
        yield _Due(due, Counter(optional) if optional else {})
        if len(tags) > 1:
            # More tags than the forum's limit, which is not logged, are refused as one.
            yield _Due(deque([(Tag(""), "")]), {})


def _tags_in_each_markup(post: str, reader: int) -> list[list[Tag]]:
    """Once, where they are the same. Markups differ only in what is quoted, and in which slips they answer."""
    tags = tags_to_answer(post, "markdown", reader)
    if tags and not tags[0].fault and not may_quote(post):
        return [tags]
    others = tags_to_answer(post, "bbcode", reader)
    return [tags] if others == tags else [tags, others]


def _hash(post: str) -> str:
    return _UNKEYED.name_for(post)
