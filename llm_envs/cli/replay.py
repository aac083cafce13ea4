"""`replay`."""

import json
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from llm_envs.cli.arguments import AsJson, Out
from llm_envs.core.errors import UsageError


def replay(
    source: Annotated[
        str,
        Argument(metavar="GAME_ID|FILE", help="A stored game, or hold'em hands in .phh or .phhs."),
    ],
    seat: Annotated[int | None, Option(help="Tell a stored game as this seat saw it.")] = None,
    secrets: Annotated[bool, Option("--secrets", help="Show all that was hidden.")] = False,
    out: Out = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Retell a stored game, or play recorded poker hands through the engine."""
    if (file := Path(source)).is_file() or file.suffix.lower() in (".phh", ".phhs"):
        return _replay_hands(file, as_json)
    from llm_envs.arena.reports.commentary import retell
    from llm_envs.arena.store.replay import StoredGame

    if as_json:
        raise UsageError("For a stored game as JSON, query the table events with llm-envs sql.")
    return retell(StoredGame.load(source, out), seat, secrets)


def _replay_hands(file: Path, as_json: bool) -> None:
    from llm_envs.games.poker.phh import finishing_stacks, read_histories

    hands = differing = 0
    for name, history in read_histories(file):
        try:
            stacks = finishing_stacks(history)
        except UsageError as error:
            raise UsageError(f"Hand {name!r} of {file}: {error}") from None
        recorded = history.finishing_stacks
        agrees = None if recorded is None else recorded == stacks
        hands, differing = hands + 1, differing + (agrees is False)
        if as_json:
            print(
                json.dumps({"hand": name, "finishing_stacks": _numbers(stacks), "agrees": agrees})
            )
        else:
            note = f"  (the file says {_numbers(recorded)})" if recorded and not agrees else ""
            print(f"Hand {json.dumps(name)[1:-1]}: {_numbers(stacks)}{note}")
    if not as_json:
        print(f"{hands:,} played; {differing:,} with other stacks than the file records.")


def _numbers(amounts: list[Decimal]) -> list[float]:
    return [int(amount) if amount == amount.to_integral() else float(amount) for amount in amounts]
