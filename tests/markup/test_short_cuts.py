"""A plain post skips most of the reading, and must come to what the whole reading gives."""

import re
from unittest.mock import patch

from hypothesis import strategies as st

from tests.support.sweeps import swept
from webhooks.markup import characters, quoting

PIECES = [
    *("[quote]", "[QUOTE=ana]", "[/quote]", "[code]", "[code\\]", "[/code]", "[noparse]", "[/noparse]", "[b]", "[/b]"),
    *(">", "`", "~", "~~~", "\t", "  ", " ", "\n", "\n\n", "- ", "1. ", "<pre>", "<br>", "&amp;", "\\", "*", "**", "_"),
    *("[roll]", "[/roll]", "1d20", "+", "vs", '"', "'", "(", ")", "#", ";", "@ana", "=", "!", "%", "/", ":", ".", ","),
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@swept(400, st.tuples(texts, st.sampled_from(["markdown", "bbcode"]), st.sampled_from([1, 2])))
def test_a_post_without_signs_of_a_quote_has_none(case):
    with patch.object(quoting, "may_quote", lambda text: True):
        slowly = quoting.without_quotes_and_code(*case)
    assert quoting.without_quotes_and_code(*case) == slowly


@swept(400, texts | st.text(st.characters(max_codepoint=127), max_size=8))
def test_a_plain_command_is_left_as_the_whole_cleaning_leaves_it(typed):
    with patch.object(characters, "_UNTOUCHED", re.compile("(?!)")):
        slowly = characters.command_as_meant(typed)
    assert characters.command_as_meant(typed) == slowly
