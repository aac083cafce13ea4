"""The option `--own-game`, of the commands that replay stored games."""

from typing import Annotated

from typer import Option

from llm_envs.core.registry import game_class

OwnGames = Annotated[
    list[str] | None,
    Option(
        "--own-game",
        metavar="MODULE:CLASS",
        help="Import this game, which a run from elsewhere names; repeatable.",
    ),
]


def import_games(names: list[str] | None) -> None:
    for name in names or ():
        game_class(name)
