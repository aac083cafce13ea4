"""The command `play`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from llm_envs.cli import arguments as takes
from llm_envs.cli.arguments import given, read_assignments, with_flags

_PLAYER = (
    "The next seat: human, or any player that eval takes; repeatable."
    " The game's default opponent fills the rest."
)
_MODEL = "Seat this model twice, once angry and once calm, after any other players."


@with_flags(takes.LIMITS, takes.PERSONALITY, takes.MODEL_SETTINGS)
def play(
    game: takes.GameName,
    players: Annotated[list[str] | None, Option("--player", "-p", help=_PLAYER)] = None,
    model: Annotated[str | None, Option(metavar="PROVIDER:MODEL", help=_MODEL)] = None,
    assignments: takes.Assignments = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same deal.")] = None,
    secrets: Annotated[
        bool, Option("--secrets", help="Show hidden events and reasoning as they happen.")
    ] = False,
    logs: Annotated[
        Path | None, Option(metavar="DIR", help="Write public, private and full logs as it goes.")
    ] = None,
    grade: Annotated[bool, Option(help="Grade models' and people's moves afterwards.")] = True,
    out: takes.Out = Path("results"),
    **running: Any,
) -> None:
    """Watch one game, or take a seat in it."""
    from llm_envs import arena
    from llm_envs.arena.plan.players import PlayerLike, read_player
    from llm_envs.arena.plan.settings import model_defaults

    defaults = model_defaults(given(**running))
    seated: list[PlayerLike] = list(players or ())
    for mood in ("angry", "calm") if model else ():
        seated.append(read_player(model or "", defaults | {"personality": mood}, mood))
    options = read_assignments(assignments)
    arena.play(
        game,
        seated,
        options=options,
        seed=seed,
        secrets=secrets,
        logs=logs,
        out=out,
        grade=grade,
        **running,
    )
    if not seated:
        print(f"To watch an angry and a calm model: llm-envs play {game} --model ollama:llama3")
