"""Starting and stopping the server."""

import asyncio
import socket
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Unpack
from urllib.parse import quote

from llm_envs.arena.plan.players import ModelDefaults, Players, check_prices, read_players
from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.viewer.lobby import Lobby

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
        async with serve(out, players, port=port, budget=budget, **defaults) as url:
            url += f"#/games/{quote(game_id)}" if game_id else ""
            print(f"The viewer is at {url}\nCtrl-C stops it.", flush=True)
            if open_browser:
                await asyncio.to_thread(webbrowser.open, url)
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
    """Serve for the length of the block, which is given the address. Port 0 is any free one."""
    with needs_extra("viewer"):
        from aiohttp import web

        from llm_envs.viewer.api import Api

    out = Path(out).expanduser()
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file, not a folder of runs.")
    offered = read_players(players, defaults) if players else []
    check_prices(offered, defaults)
    lobby = Lobby(out, offered, budget)
    runner = web.AppRunner(
        Api(out, lobby).application(), handler_cancellation=True, shutdown_timeout=0.5
    )
    with _listen(port) as listener:
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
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
