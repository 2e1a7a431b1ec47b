"""What wording may look up besides the outcome in its hands."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from service.wording.speech import Speech


class Detail(IntEnum):
    """A reply is worded at the first level that fits the forum's length limit."""

    #: Everything, as on a receipt or a report's own page.
    WHOLE = 0
    #: For a phone: long dice lists are summarised.
    USUAL = 1
    #: Totals without dice lists; a report keeps its result, points to check and latest exchanges, and links the rest.
    SHORT = 2
    #: A line or two for each command; a report keeps its result and its link.
    BARE = 3


@dataclass(frozen=True, slots=True)
class PostFacts:
    url: str | None = None
    edited: bool = False
    deleted: bool = False


class Surroundings(Protocol):
    def name(self, id: str, /) -> str:
        """The name of a character or person."""

    def text(self, key: str, /) -> str | None:
        """A reason, note or other stored word; None once it has been erased."""

    def post(self, post: str, /) -> PostFacts: ...

    def report_url(self, fight: int, /) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Scene:
    speech: Speech
    game: Surroundings
    detail: Detail = Detail.USUAL
    #: Commands and sheet keys stay in English, whatever the language of the sentences around them.
    in_english: bool = False

    @property
    def command_lang(self) -> str:
        return "en" if self.in_english else self.speech.lang
