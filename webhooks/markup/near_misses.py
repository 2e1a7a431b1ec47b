"""Tags that were meant to roll and cannot: a slip in their brackets, or pasted as code."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from webhooks.markup.characters import aligned
from webhooks.markup.dialects import Markup
from webhooks.markup.quoting import without_quotes_and_code
from webhooks.markup.tags import READER, Fault, Tag, read_tags

#: Discourse's editor makes inline code of a suggestion that is pasted into it.
_LINE_OF_CODE = {
    markup: re.compile(
        rf"^(?P<indent> {{0,3}}){opens} ?(?P<tag>\[(?:roll|dice)[^\r\n`]*?\]) ?{closes}[ \t\r]*$", re.I | re.M
    )
    for markup, (opens, closes) in {"markdown": ("`{1,2}", "`{1,2}"), "bbcode": (r"\[icode\]", r"\[/icode\]")}.items()
}
#: `roll` or `dice`, with a letter or two wrong, swapped, doubled or dropped.
_NAME = r"(?:[rol ]{2,6}|[dice ]{3,6}|.oll|r.ll|ro.l|rol.|.ice|d.ce|di.e|dic.)"
_LABEL = r"(?P<label>=[^\[\]]{0,80})?"
_CLOSING = re.compile(r"\\?\[/(?:roll|dice)\\?\]", re.I)
_BROKEN_OPENING = re.compile(
    rf"(?:[\[({{]{_NAME}|\b(?:roll|dice)(?=[\]=\\])){_LABEL}\\?[\])}}\[]|\[(?:roll|dice)", re.I
)
_BROKEN_CLOSING = re.compile(
    rf"[\[({{] ?[/\\]|\[[a-z]?/|[\[/\\]{_NAME}\]|[/\\](?:roll|dice)$|(?:roll|dice)\]|\[{_NAME}?$", re.I
)
_LONGEST_TAG = 600
_LONGEST_GUESS = 120


def tags_to_answer(text: str, markup: Markup, version: int = READER) -> list[Tag]:
    """A post's tags. One without any is still answered if it plainly was to have one: that tag then has a fault."""
    tags = read_tags(text, markup, version)
    if version == 1 or len(tags) == 1:
        return tags
    # In `[roll]1d20[roll]`, the second is the first one's end.
    tags = [tag for before, tag in pairwise([Tag(""), *tags]) if not (before.fault and tag.fault and not tag.command)]
    return tags or _pasted_as_code(text, markup) or _never_opened(text, markup)


def _pasted_as_code(text: str, markup: Markup) -> list[Tag]:
    """Several such lines are a list of examples."""
    bare, count = _LINE_OF_CODE[markup].subn(r"\g<indent>\g<tag>", text)
    return _as_one(read_tags(bare, markup), "in-code") if count == 1 else []


def _never_opened(text: str, markup: Markup) -> list[Tag]:
    if not _CLOSING.search(text):
        return []
    visible = aligned(without_quotes_and_code(text, markup))
    closing = _CLOSING.search(visible)
    if not closing:
        return []
    start = max(visible.rfind("\n", 0, closing.start()) + 1, closing.start() - _LONGEST_TAG)
    opening = _BROKEN_OPENING.search(visible, start, closing.start())
    if not opening or not text[opening.end() : closing.start()].strip():
        return []
    label = text[slice(*opening.span("label"))] if opening["label"] else ""
    return _as_one(read_tags(f"[roll{label}]{text[opening.end() : closing.end()]}", markup), "unopened")


def _as_one(tags: list[Tag], fault: Fault) -> list[Tag]:
    return [replace(tags[0], command="; ".join(tag.command for tag in tags), fault=fault)] if tags else []


def as_meant(tag: Tag) -> Iterator[Tag]:
    """What a tag would hold with its brackets mended, the likeliest first."""
    line = tag.command
    if tag.fault != "unclosed":
        yield Tag(line, tag.label)
        return
    if closing := _BROKEN_CLOSING.search(line):
        line = line[: closing.start()].strip()
    elif len(line) > _LONGEST_GUESS:
        line = re.split(r"[.!?] |(?<=[0-9]) (?=[^\W\d]+ [^\W\d]+ [^\W\d])", line)[0]
    if not line.startswith("="):
        yield Tag(line, tag.label)
        return
    # `[roll=Jump 1d20`: the label ends where the dice begin, or else wherever a command does.
    dice = re.search(r"[0-9]+[dwk][0-9]|(?<= )[dwk][0-9]", line, re.I)
    for end in [*([dice.start()] if dice else []), *range(2, min(len(line), 40))]:
        yield Tag(line[end:].strip(), line[1:end].strip(" \"'()}[") or None)
