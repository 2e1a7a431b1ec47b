"""How each forum spells a mention, and reading one back. A spelling gives None for a user it cannot name safely."""

import re
from collections.abc import Callable
from typing import TypeAlias

from webhooks.markup.document import Mention

Spelling: TypeAlias = Callable[[Mention], str | None]

#: Nothing in such a name is markup, and no forum ends the mention before the name ends.
_HANDLE = re.compile(r"_?[^\W_]+(?:[_.-][^\W_]+)*")
_FULL_NAME = re.compile(r"\w[\w .'-]*")
_NOT_IN_A_SLUG = re.compile(r"[^\w@.]+")
#: XenForo's and SMF's editors store a mention so, with or without its @.
_IN_A_TAG = re.compile(r"@?\[(user|member)=[^\[\]]{0,40}+\]@?+([^\[\]]{1,100}+)\[/\1\]", re.IGNORECASE | re.ASCII)


def mentions_in_command(typed: str) -> str:
    """With each stored mention as a command names a user."""
    return _IN_A_TAG.sub(lambda tag: f"@{tag[2]}" if _HANDLE.fullmatch(tag[2]) else f'@"{tag[2]}"', typed)


def mentions_in_label(typed: str) -> str:
    return _IN_A_TAG.sub(lambda tag: f"@{tag[2]}", typed)


def slug(name: str) -> str:
    """NodeBB's form of a name: "mary-jane" for Mary Jane."""
    return _NOT_IN_A_SLUG.sub("-", name.lower()).strip("-")


def nobody(mention: Mention) -> None:
    """For a forum without mentions."""


def by_handle(mention: Mention) -> str | None:
    return f"@{mention.name}" if _HANDLE.fullmatch(mention.name) else None


def by_slug(mention: Mention) -> str | None:
    return by_handle(Mention(mention.user_id, slug(mention.name))) if _is_member(mention) else None


def by_full_name(mention: Mention) -> str | None:
    """XenForo notifies for a bare name, not for its own [user] tag. Names hold spaces, so a tag marks the end."""
    return f"[b]@{mention.name}[/b]" if _is_member(mention) and _FULL_NAME.fullmatch(mention.name) else None


def by_member_tag(mention: Mention) -> str | None:
    """SMF's tag."""
    fit = _is_member(mention) and _FULL_NAME.fullmatch(mention.name)
    return f"[member={mention.user_id}]{mention.name}[/member]" if fit else None


def _is_member(mention: Mention) -> bool:
    """Guests are user 0, under a name that may be a member's."""
    return re.fullmatch(r"[1-9][0-9]*", mention.user_id) is not None
