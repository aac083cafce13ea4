"""The secret that tells the viewer's own user from the machine's other users and programs."""

import secrets

from aiohttp import hdrs, web

SUBPROTOCOL = "llm-envs"
"""A page can set no header on a WebSocket, so it offers this subprotocol, and the token after."""


class Token:
    """A random secret, good until the viewer stops."""

    def __init__(self) -> None:
        self.value = secrets.token_urlsafe(32)
        self._ticket: str | None = None

    def is_in(self, request: web.Request) -> bool:
        given = (
            request.headers.get(hdrs.AUTHORIZATION, "").removeprefix("Bearer ")
            or request.headers.get(hdrs.SEC_WEBSOCKET_PROTOCOL, "").rpartition(",")[2].strip()
            or request.query.get("token", "")
        )
        return _is_same(given, self.value)

    def new_ticket(self) -> str:
        """A stand-in that works once, for a browser's command line, which all users can read."""
        self._ticket = secrets.token_urlsafe(32)
        return self._ticket

    def redeem(self, ticket: str) -> bool:
        if is_valid := self._ticket is not None and _is_same(ticket, self._ticket):
            self._ticket = None
        return is_valid


def _is_same(given: str, secret: str) -> bool:
    """In constant time, so that a guess learns nothing from how soon it is refused."""
    return given.isascii() and secrets.compare_digest(given, secret)
