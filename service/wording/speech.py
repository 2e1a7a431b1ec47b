"""Messages through gettext. A message's placeholders take text, numbers or pieces of a document."""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO
from string import Formatter

from webhooks.markup.document import Inline

LANGUAGES = ("en", "de", "pl", "fr", "it")


def N_(message: str) -> str:
    """Marks a message in a table for translation; `Speech.say` translates it later."""
    return message


class Speech:
    def __init__(self, lang: str) -> None:
        self.lang = lang
        self.translations = _translations(lang)

    def say(self, message: str, /, **values: "Inline | int") -> Inline:
        return _fill(self.translations.gettext(message), values)

    def say_counted(self, singular: str, plural: str, n: int, /, **values: "Inline | int") -> Inline:
        """The form that fits `n`, which is also the placeholder `{n}`."""
        return _fill(self.translations.ngettext(singular, plural, abs(n)), {"n": n, **values})

    def words(self, message: str, /, **values: str | int) -> str:
        return self.translations.gettext(message).format(**values)


def _fill(template: str, values: "dict[str, Inline | int]") -> Inline:
    pieces: list[Inline] = []
    for literal, placeholder in _split(template):
        if literal:
            pieces.append(literal)
        if placeholder is not None:
            value = values[placeholder]
            pieces.append(str(value) if isinstance(value, int) else value)
    return tuple(pieces)


@cache
def _split(template: str) -> tuple[tuple[str, str | None], ...]:
    return tuple((literal, placeholder) for literal, placeholder, _, _ in Formatter().parse(template))


@cache
def _translations(lang: str) -> NullTranslations:
    """Compiled in memory, so that a corrected .po file needs only a restart."""
    source = files("service") / "locale" / f"{lang}.po"
    if not source.is_file():
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    write_mo(compiled, read_po(BytesIO(source.read_bytes()), locale=lang))
    compiled.seek(0)
    return GNUTranslations(compiled)
