"""Undoing what phones and editors do to a typed command.

Characters are mapped one by one. Unicode's own compatibility mapping would turn `2d6²` into `2d62`.
"""

import html
import re

#: Every invisible character becomes this one while tags are looked for, and is then dropped.
INVISIBLE = "\u200b"

_INVISIBLES = "\u00ad\u180e\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\u2064\ufe0f\ufeff"
#: These reverse the text that follows them, so a label could rearrange the result beside it.
_DIRECTIONS = "\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_SPACES = "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_LOOK_ALIKES = {
    "-": "\u2010\u2011\u2012\u2013\u2212\ufe63",
    "*": "×✕✖∗",
    "/": "÷",
    '"': "“”„‟«»",
    "'": "‘’‚‛",
    " ": _SPACES,
    INVISIBLE: _INVISIBLES + _DIRECTIONS,
}
_SAME_LENGTH = {
    **{ord(typed): meant for meant, look_alikes in _LOOK_ALIKES.items() for typed in look_alikes},
    **{full_width: chr(full_width - 0xFEE0) for full_width in range(0xFF01, 0xFF5F)},
}
_AS_MEANT = {
    **{typed: meant.strip(INVISIBLE) for typed, meant in _SAME_LENGTH.items()},
    ord("≥"): ">=",
    ord("≤"): "<=",
}

_LINE_BREAKS = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]+")
#: No database or JSON reader is sure to take these.
_UNSTORABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_DIRECTION = re.compile(f"[{_DIRECTIONS}]")
_ENTITY = re.compile(r"&(?:amp;)?([a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~\r\n])")
_STYLE = re.compile(
    r"\[/?(?:[bius]|colou?r|size|font)(?:=[^\[\]]*+)?\]|</?(?:[biu]|strong|em|span|font)(?: [^<>]*+)?>", re.IGNORECASE
)
_HTML_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
#: Not after or before a number, where `2**3**4` would become 234.
_BOLD = re.compile(r"(?<![\w)*])(\*\*|__)(?=\S)((?:(?!\1).)++)\1(?![\w(*])")
_ALL_EMPHASISED = re.compile(r"(\*{1,3}+|_{1,3}+)([^*_].*)\1")
#: Most commands have nothing that any of the above could match.
_UNTOUCHED = re.compile(r"""[A-Za-z0-9 +\-/=>!?%#@.,:;()"']*""")
#: Each command of a tag is stored with its label. The post, which is stored once, has the rest of a longer one.
LONGEST_LABEL = 500


def aligned(text: str) -> str:
    """The text with look-alikes mapped and every character still in its place."""
    return text if text.isascii() else text.translate(_SAME_LENGTH)


def one_line(text: str) -> str:
    """Text that can be stored and shown anywhere, and cannot start a line of its own."""
    if text.isprintable():
        return text
    return _DIRECTION.sub("", _UNSTORABLE.sub("\ufffd", _LINE_BREAKS.sub(" ", text)))


def command_as_meant(typed: str) -> str:
    if _UNTOUCHED.fullmatch(typed):
        return " ".join(typed.split())
    text = _without_markup(typed.translate(_AS_MEANT)).translate(_AS_MEANT)
    text = _BOLD.sub(r"\2", _STYLE.sub("", _HTML_BREAK.sub(" ", text)))
    text = " ".join(text.split())
    emphasised = _ALL_EMPHASISED.fullmatch(text)
    return emphasised[2].strip() if emphasised else text


def label_as_meant(typed: str) -> str | None:
    """A label is prose, so its dashes and apostrophes stay as they are."""
    label = " ".join(_without_markup(typed).split()).strip(_INVISIBLES + " ")
    if len(label) > 1 and aligned(label[0] + label[-1]) in ('""', "''"):
        label = label[1:-1].strip()
    return label[: LONGEST_LABEL - 1] + "…" if len(label) > LONGEST_LABEL else label or None


def _without_markup(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _character(f"&{entity[1]};"), text)
    return one_line(_ESCAPE.sub(r"\1", text) if "\\" in text else text)


def _character(entity: str) -> str:
    character = html.unescape(entity)
    # Browsers read the start of "&notes;" as an entity. A player meant the word.
    return character if len(character) == 1 else entity
