"""Who may talk to the server, and what a browser lets its pages do."""

import ipaddress
import secrets
from dataclasses import dataclass

from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

HEADERS = {
    # Plots style their own elements. Scripts come from files alone.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    """Middleware. `hosts` are names by which the server may be called, besides `localhost`."""

    token: str | None = None
    hosts: frozenset[str] = frozenset()

    async def __call__(self, request: Request, proceed: RequestResponseEndpoint) -> Response:
        response = self._check_site(request) or self._check_token(request) or await proceed(request)
        for name, value in (HEADERS | {"Cache-Control": "no-cache"}).items():
            response.headers.setdefault(name, value)  # a game's own viewer has another policy
        return response

    def _check_site(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._knows(host):
            return PlainTextResponse(
                "This server does not go by that name. Use its address, or start it with "
                "--allow-host NAME.",
                403,
            )
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Pages of other sites may not use this server.", 403)
        return None

    def _knows(self, host: str) -> bool:
        """Another site can point its own name at this server, but cannot pose as an address."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name == "localhost" or name in self.hosts:
            return True
        try:
            return ipaddress.ip_address(name).is_loopback or self.token is not None
        except ValueError:
            return False

    def _check_token(self, request: Request) -> Response | None:
        if self.token is None:
            return None
        cookie = f"tiltyard-{request.url.port}"  # a host's cookies are shared by all its ports
        if request.method == "GET" and self._is_token(request.query_params.get("token", "")):
            # From here on a cookie holds the token, so that links can be passed on without it.
            url = request.url.remove_query_params("token")
            target = "/" + request.scope["raw_path"].decode("latin-1").lstrip("/\\")
            response = RedirectResponse(f"{target}?{url.query}".removesuffix("?"), 303)
            response.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(cookie, "")):
            return None
        return PlainTextResponse(
            "This server needs its token. Open the link that `tiltyard serve` printed.",
            401,
            {"WWW-Authenticate": "Bearer"},
        )

    def _is_token(self, text: str) -> bool:
        return self.token is not None and secrets.compare_digest(text.encode(), self.token.encode())
