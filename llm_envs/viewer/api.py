"""What the page can ask for. Whatever takes time is done off the event loop."""

import asyncio
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from aiohttp import web
from pydantic import Field
from pydantic_core import from_json, to_json

from llm_envs.core.errors import UsageError
from llm_envs.core.settings import Settings
from llm_envs.viewer.access import SUBPROTOCOL, Token
from llm_envs.viewer.answers import PositionQuery, graded_position, position_list
from llm_envs.viewer.catalogue import Catalogue, GameFilter, NotFound
from llm_envs.viewer.guards import TOKEN, add_headers, guard
from llm_envs.viewer.live import Forbidden, LiveGame
from llm_envs.viewer.lobby import MAX_PACE, GameRequest, Lobby, TableRequest
from llm_envs.viewer.recording import ALL, PUBLIC, Json
from llm_envs.viewer.review import review
from llm_envs.viewer.saving import STATIC, replay_page

MAX_REQUEST_BYTES = 64_000
_POLL_SECONDS = 25

Read = TypeVar("Read", bound=Settings)


class ViewQuery(Settings):
    view: str = ""
    step: int = Field(0, ge=0)
    heat: bool = False
    since: int = Field(0, ge=0)
    """How many of a live game's frames the page has."""
    version: int | None = None
    """Wait until a live game differs from this."""


class Control(Settings):
    paused: bool | None = None
    advance: bool = False
    pace: float | None = Field(None, ge=0, le=MAX_PACE)
    end: bool = False


class MoveRequest(Settings):
    turn: int
    move: str
    say: str = ""


class Api:
    def __init__(self, out: Path, lobby: Lobby) -> None:
        self._out, self._catalogue, self._lobby = out, Catalogue(out), lobby

    def application(self, token: Token) -> web.Application:
        app = web.Application(middlewares=[guard], client_max_size=MAX_REQUEST_BYTES)
        app[TOKEN] = token
        app.on_response_prepare.append(add_headers)
        app.add_routes(
            [
                web.get("/", self.page),
                web.static("/static", STATIC),
                web.get("/api/token", self.token),
                web.get("/api/runs", self.runs),
                web.get("/api/runs/{run}", self.run),
                web.get("/api/runs/{run}/results", self.results),
                web.get("/api/runs/{run}/positions", self.position_list),
                web.get("/api/runs/{run}/position", self.graded_position),
                web.get("/api/leaderboard", self.leaderboard),
                web.get("/api/games", self.games),
                web.get("/api/games/{id}", self.story),
                web.get("/api/games/{id}/position", self.position),
                web.get("/api/games/{id}/changes", self.changes),
                web.get("/api/games/{id}/review", self.review),
                web.get("/api/games/{id}/file", self.file),
                web.get("/api/offer", self.offer),
                web.post("/api/table", self.table),
                web.post("/api/games", self.start),
                web.post("/api/games/{id}/control", self.control),
                web.post("/api/games/{id}/move", self.move),
            ]
        )
        return app

    async def page(self, request: web.Request) -> web.StreamResponse:
        if (token := request.app[TOKEN]).redeem(request.query.get("ticket", "")):
            raise web.HTTPSeeOther(f"/?token={token.value}")
        return web.FileResponse(STATIC / "index.html")

    async def token(self, request: web.Request) -> web.Response:
        """Lets the page try a token. The guard has refused a wrong one."""
        return web.json_response({})

    async def runs(self, request: web.Request) -> web.Response:
        live = [game.id for game in self._lobby.running]
        out = {"out": str(self._out), "out_option": shlex.join(["--out", str(self._out)])}
        return await _json(lambda: {**out, "live": live, **self._catalogue.runs()})

    async def run(self, request: web.Request) -> web.Response:
        return await _json(self._catalogue.run, request.match_info["run"])

    async def results(self, request: web.Request) -> web.Response:
        return await _json(self._catalogue.results, request.match_info["run"])

    async def position_list(self, request: web.Request) -> web.Response:
        run, wanted = request.match_info["run"], _query(request, PositionQuery)
        return await _json(lambda: position_list(self._catalogue.folder(run), wanted))

    async def graded_position(self, request: web.Request) -> web.Response:
        run, wanted = request.match_info["run"], _query(request, PositionQuery)
        return await _json(lambda: graded_position(self._catalogue.folder(run), wanted))

    async def leaderboard(self, request: web.Request) -> web.Response:
        return await _json(self._catalogue.leaderboard)

    async def games(self, request: web.Request) -> web.Response:
        return await _json(self._catalogue.games, _query(request, GameFilter))

    async def story(self, request: web.Request) -> web.Response:
        query = _query(request, ViewQuery)
        if (live := self._live(request)) and query.version is not None:
            await live.news(query.version, _POLL_SECONDS)

        def told() -> Json:
            news = live and live.story(query.view, query.since)
            if news and self._live(request):  # It may have ended meanwhile.
                return news
            recording = self._catalogue.recording(request.match_info["id"])
            return recording.story(query.view or ALL, recording.frames)

        return await _json(told)

    async def changes(self, request: web.Request) -> web.WebSocketResponse:
        """A message whenever a live game has changed.

        A request that waited would hold one of the six connections that a browser's tabs share.
        """
        game, socket = self._going(request), web.WebSocketResponse(protocols=[SUBPROTOCOL])
        await socket.prepare(request)

        async def tell() -> None:
            with suppress(ConnectionError):
                while True:
                    await socket.send_json(version := game.changed.count)
                    await game.news(version, _POLL_SECONDS)

        telling = asyncio.create_task(tell())
        try:
            await socket.receive()  # The page sends nothing, so this is its leaving.
        finally:
            telling.cancel()
        return socket

    async def position(self, request: web.Request) -> web.Response:
        query = _query(request, ViewQuery)
        if live := self._live(request):
            return await _json(live.position, query.step, query.view, query.heat)

        def stored() -> Json:
            recording = self._catalogue.recording(request.match_info["id"])
            if query.step >= len(recording.frames):
                raise NotFound(f"The game ends at move {len(recording.frames) - 1}.")
            return recording.position(query.step, query.view or ALL, query.heat)

        return await _json(stored)

    async def review(self, request: web.Request) -> web.Response:
        if self._live(request):
            raise Forbidden("A game is reviewed only once it is over.")
        view = _query(request, ViewQuery).view or ALL
        return await _json(
            lambda: review(self._catalogue.recording(request.match_info["id"]), view)
        )

    async def file(self, request: web.Request) -> web.Response:
        view = _query(request, ViewQuery).view or PUBLIC
        recording = await asyncio.to_thread(self._catalogue.recording, request.match_info["id"])
        return web.Response(
            text=await asyncio.to_thread(replay_page, recording, view),
            content_type="text/html",
            headers={"Content-Disposition": "attachment"},
        )

    async def offer(self, request: web.Request) -> web.Response:
        return await _json(self._lobby.offer)

    async def table(self, request: web.Request) -> web.Response:
        return await _json(self._lobby.table, await _body(request, TableRequest))

    async def start(self, request: web.Request) -> web.Response:
        wanted = await _body(request, GameRequest)
        return await _json(lambda: {"id": self._lobby.start(wanted).id})

    async def control(self, request: web.Request) -> web.Response:
        self._going(request).control(**dict(await _body(request, Control)))
        return web.json_response({})

    async def move(self, request: web.Request) -> web.Response:
        answer = await _body(request, MoveRequest)
        return await _json(self._going(request).human.answer, answer.turn, answer.move, answer.say)

    def _live(self, request: web.Request) -> LiveGame | None:
        """A game that is over is read from the store like any other, if it has got there."""
        game = self._lobby.games.get(request.match_info["id"])
        return game if game and not game.is_stored else None

    def _going(self, request: web.Request) -> LiveGame:
        if game := self._lobby.games.get(request.match_info["id"]):
            return game
        raise NotFound("That game is not being played here.")


async def _json(work: Callable[..., object], *arguments: Any) -> web.Response:
    body = await asyncio.to_thread(lambda: to_json(work(*arguments), inf_nan_mode="null"))
    return web.Response(body=body, content_type="application/json")


def _query(request: web.Request, kind: type[Read]) -> Read:
    values = {name: value for name, value in request.query.items() if name != "token"}
    return kind.read(values, "parameter")


async def _body(request: web.Request, kind: type[Read]) -> Read:
    try:
        values = from_json(await request.read())
    except ValueError as error:
        raise UsageError(f"The request is not valid JSON: {error}.") from None
    return kind.read(values, "field")
