"""The smallest pieces of the notation, and telling them from other words."""

import re

_FLAGS = re.ASCII | re.IGNORECASE
#: Lower-casing can leave a combining accent behind, which is no letter to `\w`.
_WORD = r"[^\W\d](?:\w|[\u0300-\u036f])*"

#: Anything shaped like a modifier, allowed or not, so that a refusal can name it.
_MODIFIER = r"""(?x:
      (?P<conditional>ro|rr|cs) \ * (?P<relation>[<>]=?|=|) \ * (?P<number>(?:(?<=[<>=\ ])-)?[0-9]+)
    | (?P<foreign>!!|!|r|e) (?: (?P<touching>[<>]=?|=) \ * (?=[0-9]) )? (?P<face>(?(touching)[0-9]+|[0-9]*))
    | (?P<numbered>min|max|kh|kl|dh|dl|k|b|d) (?P<amount>[0-9]*)
)"""
MODIFIER = re.compile(_MODIFIER, _FLAGS)
NUMBER = re.compile(r"[0-9]+")
WORD = re.compile(_WORD)
#: Without a count, `dF` must not be the start of a longer word, such as the key `dfence`.
_FATE = r"(?<=[0-9].)f|f(?=(?:r[or]|min|max|[kd][hl](?:cs)?|cs|[kb])?(?u:\b|\d))"
DICE = re.compile(rf"([0-9]*)([dwk])([0-9]+|%|{_FATE})", _FLAGS)
#: `vs`, and the word for it in each rulebook's language.
VERSUS = re.compile(r"(?:vs\.?|versus|gegen|contre|contro|przeciwko|przeciw)(?![^\W\d])", re.IGNORECASE)

_START = re.compile(r"\s*(?:[0-9(+-]|[dwkDWK][0-9%])")
_KEY_THEN_OPERATOR = re.compile(rf"\s*{_WORD}\s*[-+*/]")
_ANY_DIE = re.compile(r"(?<![a-z])[dwk](?:[0-9%]|f\b)", _FLAGS)


def looks_like_notation(text: str) -> bool:
    """Whether a text is meant as a plain roll, well formed or not, rather than as a command that starts with a word."""
    if _START.match(text) or DICE.match(text.lstrip()):
        return True
    return bool(_KEY_THEN_OPERATOR.match(text) and _ANY_DIE.search(text))


def is_die(word: str) -> bool:
    """Whether a word has the shape of one dice term, such as `d6` or `4d6kh3`."""
    found = DICE.match(word)
    while found and found.end() < len(word):
        found = MODIFIER.match(word, found.end())
    return found is not None


def is_key(word: str) -> bool:
    return bool(WORD.fullmatch(word)) and not DICE.match(word) and not VERSUS.match(word)
