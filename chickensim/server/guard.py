"""The one check that every request passes before it reaches a route, and the headers of every response."""

import re
import secrets
from collections.abc import Collection

from flask import Flask, Response, abort, after_this_request, request

_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guard(app: Flask, token: str, hosts: Collection[str], port: int) -> None:
    """`hosts` are the names by which this machine may be addressed, as a URL spells them."""
    # A browser sends a host's cookies to all its ports, so two servers need two names.
    cookie = f"chickensim-{port}"

    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())

    def with_cookie(response: Response) -> Response:
        # Strict would leave it out of the reload of a page that was opened from a QR code or another site's link.
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host", "").lower()
        # Another site could otherwise point its own name at this machine, and read the answers as its own.
        if re.sub(r":[0-9]+$", "", host) not in hosts:
            abort(403, "This server does not answer to that name. Use the address that `chickensim serve` printed.")
        if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
            abort(403, "This server takes no requests from other sites.")
        if is_token(request.args.get("token")):
            after_this_request(with_cookie)
        elif not is_token(request.cookies.get(cookie)):
            abort(403, "Open the whole address that `chickensim serve` printed. Its token changes at each start.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
