"""Printing what other people wrote."""


def printable(text: str) -> str:
    """Spells out control codes, with which a name or a forged log could rewrite the admin's terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
