"""Starting and stopping the server."""

import asyncio
import socket
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Unpack
from urllib.parse import quote

from llm_envs.arena.plan.players import ModelDefaults, Players, check_prices, read_players
from llm_envs.core.errors import UsageError
from llm_envs.viewer.lobby import Lobby

if TYPE_CHECKING:
    from llm_envs.viewer.access import Token

DEFAULT_PORT = 8642


def view(
    out: str | Path = "results",
    players: Players = (),
    *,
    port: int = DEFAULT_PORT,
    budget: float | None = None,
    game_id: str | None = None,
    open_browser: bool = False,
    **defaults: Unpack[ModelDefaults],
) -> None:
    """Serve until Ctrl-C. The page may seat `players`, and spend `budget` on them in all."""

    async def run() -> None:
        async with _serving(out, players, port, budget, defaults) as (root, token):
            page = f"#/games/{quote(game_id)}" if game_id else ""
            print(f"The viewer is at {root}?token={token.value}{page}")
            print("Keep that address to yourself. Ctrl-C stops the viewer.", flush=True)
            if open_browser:
                address = f"{root}?ticket={token.new_ticket()}{page}"
                await asyncio.to_thread(webbrowser.open, address)
            await asyncio.Event().wait()

    asyncio.run(run())


@asynccontextmanager
async def serve(
    out: str | Path = "results",
    players: Players = (),
    *,
    port: int = DEFAULT_PORT,
    budget: float | None = None,
    **defaults: Unpack[ModelDefaults],
) -> AsyncIterator[str]:
    """Serve for the length of the block, which is given the address with its token.

    Port 0 is any free one.
    """
    async with _serving(out, players, port, budget, defaults) as (root, token):
        yield f"{root}?token={token.value}"


@asynccontextmanager
async def _serving(
    out: str | Path, players: Players, port: int, budget: float | None, defaults: ModelDefaults
) -> AsyncIterator[tuple[str, "Token"]]:
    from aiohttp import web  # It is slow to import.

    from llm_envs.viewer.access import Token
    from llm_envs.viewer.api import Api

    out = Path(out).expanduser()
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file, not a folder of runs.")
    offered = read_players(players, defaults) if players else []
    check_prices(offered, defaults)
    lobby, token = Lobby(out, offered, budget), Token()
    runner = web.AppRunner(
        Api(out, lobby).application(token),
        access_log=None,  # It would hold the token.
        handler_cancellation=True,
        shutdown_timeout=0.5,
    )
    with _listen(port) as listener:
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/", token
        finally:
            await runner.cleanup()
            await asyncio.to_thread(lobby.end_games)


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"A port is from 0 to 65535, not {port}.")
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise UsageError(
            f"Cannot listen on port {port}: {reason}. Give another with --port, or 0 for any."
        ) from None
