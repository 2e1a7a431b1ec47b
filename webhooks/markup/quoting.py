"""Blanking out the quotes and code of a post, in which no tag rolls."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from webhooks.markup.dialects import Markup
from webhooks.markup.markdown_blocks import BlockReader, Line

Span = tuple[int, int]

_BLANK = "\x00"
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
#: A post without any of these has no Markdown quote and no code.
_MARKDOWN_SIGNS = (">", "`", "\t", "~~~", "    ")
_BACKTICKS = re.compile(r"(?<!\\)(\\*+)(`+)")
_BBCODE = {
    markup: re.compile(rf"""\[(/?)({names})(?:=(?:"[^"\n]*+"(?=\\?\])|[^\[\]]*+)| [^\[\]]*+)?\\?\]""", re.I | re.A)
    for markup, names in {"markdown": "quote|code", "bbcode": "quote|code|noparse|nobbc|icode|plain|php|html"}.items()
}


def may_quote(text: str) -> bool:
    """False for a text that has neither a quote nor code in any markup."""
    return _has_markdown(text) or bool(_BBCODE["bbcode"].search(text))


def _has_markdown(text: str) -> bool:
    return any(map(text.__contains__, _MARKDOWN_SIGNS))


def without_quotes_and_code(text: str, markup: Markup, version: int = 2) -> str:
    """Every other character stays in its place. `version` is that of the tag reader."""
    if not may_quote(text):
        return text
    quotes: list[Span] = []
    if markup == "markdown" and _has_markdown(text):
        code, quotes = _markdown_spans(text)
        text = _blanked(text, code)
    return _blanked(text, quotes + _bbcode_spans(text, markup, version))


def _blanked(text: str, spans: list[Span]) -> str:
    pieces, at = [], 0
    for start, end in sorted(spans):
        if end > at:
            start = max(start, at)
            pieces += [text[at:start], _BLANK * (end - start)]
            at = end
    return "".join(pieces) + text[at:]


def _markdown_spans(text: str) -> tuple[list[Span], list[Span]]:
    """The code, and the quoted lines."""
    reader = BlockReader()
    code: list[Span] = []
    quotes: list[Span] = []
    paragraphs: list[Span] = []
    for line in _LINE.finditer(text):
        kind, span = reader.read(line[1]), line.span(1)
        if not line[1]:
            continue
        if reader.quoted:
            quotes.append(span)
        if kind is Line.CODE:
            code.append(span)
        elif kind is Line.START:
            paragraphs.append(span)
        else:
            paragraphs[-1] = paragraphs[-1][0], span[1]
    for start, end in paragraphs:
        if text.find("`", start, end) >= 0:
            code.extend(_code_spans(text, start, end))
    return code, quotes


def _code_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """A run of backticks is closed by the next run of the same length. A backslash counts only outside a span."""
    runs = list(_BACKTICKS.finditer(text, start, end))
    by_length: defaultdict[int, deque[int]] = defaultdict(deque)
    for run in runs:
        by_length[len(run[2])].append(run.end())
    at = start
    for run in runs:
        if run.end() <= at:
            continue
        length = len(run[2]) - len(run[1]) % 2
        closers = by_length[length]
        while closers and closers[0] <= run.end():
            closers.popleft()
        if closers:
            at = closers[0]
            yield run.end() - length, at


def _bbcode_spans(text: str, markup: Markup, version: int) -> list[Span]:
    """Quotes nest, and code ends at its first closing tag. A tag that is never closed hides nothing."""
    tags = [(bool(tag[1]), tag[2].lower(), tag.span()) for tag in _BBCODE[markup].finditer(text)]
    if version == 1:
        tags = [tag for tag in tags if tag[1] != "nobbc"]
    last_closer = {name: start for closes, name, (start, _) in tags if closes}
    spans: list[Span] = []
    open_quotes: list[int] = []
    code, code_start = "", 0
    for closes, name, (start, end) in tags:
        if code:
            if closes and name == code:
                spans.append((code_start, end))
                code = ""
        elif name != "quote":
            if not closes and last_closer.get(name, 0) > start:
                code, code_start = name, start
        elif not closes:
            open_quotes.append(start)
        elif open_quotes:
            spans.append((open_quotes.pop(), end))
    return spans
