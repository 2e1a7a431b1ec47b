"""What a view may ask about the request in hand: the service, and the language to speak."""

from flask import current_app, g, request
from markupsafe import Markup, escape

from service.running import Service
from service.wording.speech import LANGUAGES, Speech


def current_service() -> Service:
    service: Service = current_app.extensions["rollwarden"]
    return service


def speak(lang: str | None) -> None:
    """A game's page calls this before it words anything. Other pages speak the browser's language."""
    if lang in LANGUAGES:
        g.speech = Speech(lang)


def speech() -> Speech:
    if "speech" not in g:
        wanted = (tag.partition("-")[0].lower() for tag, quality in request.accept_languages if quality)
        g.speech = Speech(next((lang for lang in wanted if lang in LANGUAGES), "en"))
    chosen: Speech = g.speech
    return chosen


def say_in_template(message: str, /, **values: object) -> Markup:
    """`_("{name} won.", name=name)`. The translation and the values are escaped, unless a value is `Markup`."""
    return escape(speech().translations.gettext(message)).format(**values)


def count_in_template(singular: str, plural: str, n: int, /, **values: object) -> Markup:
    """`ngettext("{n} roll", "{n} rolls", n)`."""
    return escape(speech().translations.ngettext(singular, plural, abs(n))).format(n=n, **values)
