"""`replay`."""

import json
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Argument

from llm_envs.cli.arguments import AsJson
from llm_envs.core.errors import UsageError


def replay(
    file: Annotated[Path, Argument(help="A .phh or .phhs file of Texas Hold'em hands.")],
    as_json: AsJson = False,
) -> None:
    """Play recorded poker hands through the engine, and print the stacks that they end with."""
    from llm_envs.cli.compiling import announce_compiling
    from llm_envs.games.poker.phh import finishing_stacks, read_histories

    announce_compiling()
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
