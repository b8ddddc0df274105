"""Keeping other sites, and other names for this computer, away from the page."""

from flask import Flask, Response, abort, request

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask) -> None:
    # A site can point its own name at 127.0.0.1, but its requests still carry that name.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.before_request(_refuse_other_origins)
    app.after_request(_add_headers)


def _refuse_other_origins() -> None:
    own = request.host_url.removesuffix("/")
    is_own_site = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    is_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
    if request.headers.get("Origin", own) != own or not (is_own_site or is_link):
        abort(403, "Requests from other sites are refused.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
