"""The command `view`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from llm_envs.cli import arguments as takes
from llm_envs.cli.arguments import given, with_flags
from llm_envs.cli.own_game import OwnGames, import_games
from llm_envs.core.errors import UsageError

_PLAYER = "A model, or any player that eval takes, for the page to seat; repeatable."
_SAVING = "Saving a replay"


@with_flags(takes.LIMITS, takes.MODEL_SETTINGS)
def view(
    game_id: Annotated[
        str | None, Argument(metavar="[GAME_ID]", help="A stored game to open or save.")
    ] = None,
    out: takes.Out = Path("results"),
    port: Annotated[int | None, Option(help="0 for any free one.", show_default="8642")] = None,
    open_browser: Annotated[bool, Option("--open", help="Open it in a browser.")] = False,
    players: Annotated[list[str] | None, Option("--player", "-p", help=_PLAYER)] = None,
    own_games: OwnGames = None,
    save: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the game as one HTML file.", rich_help_panel=_SAVING),
    ] = None,
    seat: Annotated[
        int | None, Option(help="Save what this seat saw, not the table.", rich_help_panel=_SAVING)
    ] = None,
    secrets: Annotated[
        bool,
        Option("--secrets", help="Save every view, prompt and thought.", rich_help_panel=_SAVING),
    ] = False,
    **running: Any,
) -> None:
    """Browse results, step through games and play, in a browser."""
    from llm_envs import viewer

    import_games(own_games)
    if save:
        if not game_id:
            raise UsageError("Name the game to save: llm-envs view GAME_ID --save FILE")
        path = viewer.save_replay(game_id, save, out, seat=seat, secrets=secrets)
        shown = "every view" if secrets else "the public view" if seat is None else f"seat {seat}"
        print(f"Saved {shown} in {path} ({path.stat().st_size / 1000:,.0f} kB).")
        return
    if secrets or seat is not None:
        raise UsageError("--seat and --secrets go with --save. The page has a choice of views.")
    settings = given(port=port, **running)
    with suppress(KeyboardInterrupt):  # It is the usual way to end.
        viewer.view(out, players or (), game_id=game_id, open_browser=open_browser, **settings)
