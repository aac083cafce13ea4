"""The server can spend money, so it answers only its own page, opened by its own user."""

import re
from collections.abc import Awaitable, Callable

from aiohttp import web

from llm_envs.core.errors import UsageError
from llm_envs.llm import ModelError
from llm_envs.viewer.access import Token
from llm_envs.viewer.catalogue import NotFound
from llm_envs.viewer.live import Forbidden

TOKEN = web.AppKey("token", Token)

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

# With any port, since an SSH tunnel may change it.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_STATUSES: dict[type, int] = {Forbidden: 403, NotFound: 404}


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        _check(request)
        return await handler(request)
    except (UsageError, ModelError, OSError) as error:
        return web.json_response({"error": str(error)}, status=_STATUSES.get(type(error), 400))


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    if not _is_static(request):  # The browser's cache would keep the token, and the secrets.
        response.headers["Cache-Control"] = "no-store"


def _is_static(request: web.Request) -> bool:
    return isinstance(request.match_info.route.resource, web.StaticResource)


def _check(request: web.Request) -> None:
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):
        raise Forbidden("The viewer answers only at localhost and 127.0.0.1.")
    is_foreign = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
    # Another site may link to the page, but not ask for what the page asks for.
    if request.path != "/":
        is_foreign |= request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    if is_foreign:
        raise Forbidden("The viewer answers only its own page.")
    # A browser sends JSON to another origin only after asking leave, which is never given.
    if request.method == "POST" and request.content_type != "application/json":
        raise Forbidden("The viewer takes only application/json.")
    # The page and its scripts hold no data, and are what shows this refusal.
    if not (request.path == "/" or _is_static(request) or request.app[TOKEN].is_in(request)):
        raise Forbidden(
            "Open the whole address that llm-envs view printed, with its token."
            " The token is new each time that the viewer starts."
        )
