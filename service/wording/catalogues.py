"""Keeps service/locale/*.po in step with the messages in the source. Run it with `make messages`."""

from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from service.wording.speech import LANGUAGES

SERVICE = Path(__file__).parents[1]
TRANSLATED = LANGUAGES[1:]
_SOURCES = [("wording/**.py", "python"), ("web/**.py", "python"), ("**.html", "jinja2")]
_CALLS = {"_": None, "N_": None, "say": None, "words": None, "say_counted": (1, 2), "ngettext": (1, 2)}


def source_messages() -> Catalog:
    messages = Catalog()
    for file, _, message, _, _ in extract_from_dir(SERVICE, _SOURCES, {"**.html": {"silent": "false"}}, _CALLS):
        messages.add(message, locations=[(f"service/{file}", None)])  # type: ignore[list-item]
    return messages


def catalogue(lang: str) -> Catalog:
    with (SERVICE / "locale" / f"{lang}.po").open("rb") as file:
        return read_po(file, locale=lang, abort_invalid=True)


def update() -> None:
    """New messages get an empty translation, and those that are gone are dropped."""
    messages = source_messages()
    for lang in TRANSLATED:
        translations = catalogue(lang)
        translations.update(messages, no_fuzzy_matching=True, update_creation_date=False)
        with (SERVICE / "locale" / f"{lang}.po").open("wb") as file:
            write_po(file, translations, width=120, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    update()
