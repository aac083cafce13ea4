"""Printing a result."""

import sys
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from llm_envs.arena.analysis.results import Result


def show(result: "Result", as_json: bool = False) -> None:
    from llm_envs.arena.reports.formats import WIDTH, for_terminal

    if as_json:
        print(result.to_json())
    elif sys.stdout.isatty():
        print()
        console = Console()
        console.print(for_terminal(result, min(console.width, WIDTH)), crop=False)
    else:
        print(result)
