from webhooks.markup.dialects import BBCODE, MARKDOWN, Dialect
from webhooks.markup.document import Block, Bullets, Code, Fold, Heading, Link, Paragraph, Strong, Table, Typed
from webhooks.markup.render import render, to_html
from webhooks.markup.tags import read_tags

WORDS = (
    *(
        "[roll]",
        "[/roll]",
        "[roll=",
        "[dice ",
        "/roll ",
        "/r ",
        "\\[",
        "\\]",
        "［",
        "／",
        "\u200b",
        "\u00a0",
        "“",
        "&gt;",
    ),
    *("[quote]", "[/quote]", '[quote="', "[code]", "[/code]", "[/icode]", "[b]", "<br>", "**", "](https://", "&#"),
    *("\n> ", "\n- ", "\n1. ", "\n    ", "\n```", "\n~~~", "\n---", "\n# ", "`", "\r\n", "\t", ";", "roll", "\u2028"),
)
DIALECTS = (
    MARKDOWN,
    BBCODE,
    Dialect("markdown", tables=True, fold="details"),
    Dialect("bbcode", tables=True, fold="spoiler", inline_code="icode"),
)


def check(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")
    for markup in ("markdown", "bbcode"):
        for tag in read_tags(text, markup):
            assert not set((tag.command + (tag.label or "")).encode()) & set(b"\0\r\n"), tag
    assert not read_tags("> " + text.replace("\r", "\n").replace("\n", "\n> "), "markdown")

    head, tail = text[: len(text) // 2], text[len(text) // 2 :]
    line = (head, Strong(tail), Code(head), Link(tail, "https://dice.example/" + head), Typed(tail))
    reply: list[Block] = [
        Paragraph((text, line)),
        Heading(text),
        Bullets((Code(text),)),
        Table((head,), ((line,),)),
        Fold(text, text),
    ]
    to_html(reply).encode()
    for dialect in DIALECTS:
        written = render(reply, dialect)
        assert not read_tags(written.encode().decode(), dialect.markup), written
