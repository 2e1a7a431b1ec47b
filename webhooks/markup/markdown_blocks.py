"""Which lines of a Markdown post are quoted, which are code, and which form a paragraph.

This is the block phase of the parsing strategy in the CommonMark specification, without HTML blocks. The
tests hold it to markdown-it's reading. That library takes quadratic time on quotes that alternate with lazy lines,
which anyone could post; here each line costs no more than its length.
"""

import re
from bisect import bisect_left
from enum import Enum, auto

_SPACES = re.compile(" *")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_HEADING = re.compile(r"#{1,6}(?: |$)")
_UNDERLINE = re.compile(r"(?:-++|=++)$")
_RULE = re.compile(r"([-*_])(?: *+\1){2,}+$")
_LIST_MARKER = re.compile(r"(?:[-+*]|([0-9]{1,9})[.)])(?= |$)")
_BBCODE_BLOCK = re.compile(r" {0,3}\[(/?)(?:quote|code)(?:[= ][^\[\]]*+)?\]$", re.IGNORECASE)
#: Among the open containers, a quote. Any other number is a list item, and how far its content is indented.
_QUOTE = 0


class Line(Enum):
    CODE = auto()
    #: The first line of a paragraph, or a line that stands alone.
    START = auto()
    CONTINUATION = auto()


class BlockReader:
    """Takes a post's lines in order."""

    def __init__(self) -> None:
        self.containers: list[int] = []
        #: Where the quotes are among the containers.
        self.quotes: list[int] = []
        self.in_paragraph = False
        self.fence = ""
        #: The innermost list item has no content yet, so a blank line ends it.
        self.item_is_empty = False
        self.bbcode_blocks = 0

    @property
    def quoted(self) -> bool:
        """Whether the line read last is inside a quote."""
        return bool(self.quotes)

    def read(self, line: str) -> Line:
        line = line.expandtabs(4).rstrip(" ")
        if self._is_bbcode_block_edge(line):
            self._close(0)
            return Line.START
        at, matched = self._continue_containers(line)
        self.item_is_empty = False
        if self.fence and matched == len(self.containers):
            start = _after_spaces(line, at)
            if start - at < 4 and line.startswith(self.fence, start) and not line[start:].strip(self.fence[0]):
                self.fence = ""
            return Line.CODE
        return self._open_blocks(line, at, matched)

    def _is_bbcode_block_edge(self, line: str) -> bool:
        """Discourse parses what is between `[quote]` and `[/quote]` on its own, so nothing in there reaches out."""
        edge = _BBCODE_BLOCK.match(line)
        if not edge or (not self.bbcode_blocks and (edge[1] or self.fence)):
            return False
        self.bbcode_blocks += -1 if edge[1] else 1
        return True

    def _continue_containers(self, line: str) -> tuple[int, int]:
        """Where the line's own content begins, and how many of the open containers it stays in."""
        at = start = 0
        for depth, container in enumerate(self.containers):
            if at >= len(line):
                # The blank rest of a line stays in every list item up to the next quote.
                later = bisect_left(self.quotes, depth)
                return at, self.quotes[later] if later < len(self.quotes) else len(self.containers) - self.item_is_empty
            if start <= at:
                start = _after_spaces(line, at)
            if container == _QUOTE and line[start] == ">":
                at = _after_quote_marker(line, start)
            elif container != _QUOTE and start - at >= container:
                at += container
            else:
                return at, depth
        return at, len(self.containers)

    def _open_blocks(self, line: str, at: int, matched: int) -> Line:
        # A rule cannot start before here. Trying it at each marker of "- - - x" would take quadratic time.
        rule_from = len(line.rstrip(line[-1] + " ")) if line.endswith(("-", "*", "_")) else len(line)
        while (start := _after_spaces(line, at)) < len(line):
            if start - at >= 4:
                if self.in_paragraph and not self._ends_lazy_paragraph(line, start, matched):
                    return Line.CONTINUATION
                self._close(matched)
                return Line.CODE
            interrupts = self.in_paragraph and matched == len(self.containers)
            if fence := _FENCE.match(line, start):
                self._close(matched)
                self.fence = fence[0]
                return Line.CODE
            is_rule = start >= rule_from and _RULE.match(line, start)
            if is_rule or _HEADING.match(line, start) or (interrupts and _UNDERLINE.match(line, start)):
                break
            if line[start] == ">":
                container, at = _QUOTE, _after_quote_marker(line, start)
            elif content := _list_content(line, start, interrupts):
                container, at = content - at, content
            elif self.in_paragraph:
                return Line.CONTINUATION
            else:
                self._close(matched)
                self.in_paragraph = True
                return Line.START
            self._close(matched)
            self._open(container, empty=at >= len(line))
            matched += 1
        self._close(matched)
        return Line.START

    def _ends_lazy_paragraph(self, line: str, start: int, matched: int) -> bool:
        """Unlike the specification, markdown-it lets an indented block sign end a wide list item or a nested quote."""
        left_quotes = len(self.quotes) - bisect_left(self.quotes, matched)
        if matched == len(self.containers) or (self.containers[matched] == _QUOTE and left_quotes == 1):
            return False
        if _LIST_MARKER.match(line, start) and not _RULE.match(line, start):
            return left_quotes > 1 or (self.containers[matched] != _QUOTE and len(self.containers) - matched > 1)
        return line[start] == ">" or any(sign.match(line, start) for sign in (_FENCE, _HEADING, _RULE))

    def _open(self, container: int, empty: bool) -> None:
        if container == _QUOTE:
            self.quotes.append(len(self.containers))
        self.containers.append(container)
        self.item_is_empty = empty and container != _QUOTE

    def _close(self, depth: int) -> None:
        """Ends the open paragraph or fence, and every container from `depth` inward."""
        del self.containers[depth:]
        del self.quotes[bisect_left(self.quotes, depth) :]
        self.in_paragraph = False
        self.fence = ""


def _after_spaces(line: str, at: int) -> int:
    spaces = _SPACES.match(line, at)
    return spaces.end() if spaces else at


def _after_quote_marker(line: str, marker: int) -> int:
    return marker + (2 if line.startswith("> ", marker) else 1)


def _list_content(line: str, start: int, interrupts: bool) -> int | None:
    """The column of a list item's content, if one starts here."""
    marker = _LIST_MARKER.match(line, start)
    if not marker:
        return None
    content = _after_spaces(line, marker.end())
    empty = content == len(line)
    if interrupts and (empty or int(marker[1] or 1) != 1):
        return None
    return marker.end() + 1 if empty or content - marker.end() > 4 else content
