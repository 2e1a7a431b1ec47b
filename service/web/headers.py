"""The headers that keep a page to itself."""

from flask import Response, g, request

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ALWAYS = {
    "Content-Security-Policy": POLICY,
    # Our addresses hold tokens, and our pages link to forums.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def allow_indexing() -> None:
    """A page is kept from search engines unless its view calls this."""
    g.listed = True


def add_headers(response: Response) -> Response:
    """A header that the view has set stays."""
    if request.blueprint in ("hooks", "health"):
        return response
    if request.endpoint == "static" and "v" in request.args and response.status_code == 200:
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    for name, value in _ALWAYS.items():
        response.headers.setdefault(name, value)
    if "listed" not in g:
        response.headers["X-Robots-Tag"] = "noindex, nofollow"
    return response
