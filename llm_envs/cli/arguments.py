"""Arguments that several commands take."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from llm_envs.core.errors import UsageError

GameName = Annotated[str, Argument(metavar="GAME", help="One that `llm-envs games` lists.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="OPTION=VALUE", help="A game option; repeatable.")
]
Out = Annotated[Path, Option(help="The folder that holds the runs.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Concurrency = Annotated[int, Option(help="The most model calls in flight.")]


def read_assignments(assignments: list[str] | None) -> dict[str, Any]:
    """Values stay text, which each option converts, except for a JSON list."""
    options: dict[str, Any] = {}
    for assignment in assignments or ():
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise UsageError(f"--set takes OPTION=VALUE, not {assignment!r}.")
        try:
            options[name.replace("-", "_")] = json.loads(value) if value.startswith("[") else value
        except json.JSONDecodeError as error:
            raise UsageError(f"--set {name}: {value!r} is not a JSON list ({error}).") from None
    return options
