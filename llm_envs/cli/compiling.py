"""Telling the user why a first run pauses."""

import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

from llm_envs.compiled.jit import on_compiling


def announce_compiling() -> None:
    on_compiling(lambda function: _announce(_subject(function)))


@cache
def _announce(subject: str) -> None:
    if subject:
        print(f"Compiling {subject}, on first use only.", file=sys.stderr)


def _subject(function: Callable[..., Any]) -> str:
    """What a function belongs to. A kernel belongs to the rules that it closes over."""
    captured = [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [each.__name__ for each in captured if isinstance(each, ModuleType)]
    module = modules[0] if modules else function.__module__
    match module.split("."):
        case _ if function.__module__.endswith(".play_outs"):
            return "the play-outs that grade moves and remove luck"
        case "llm_envs", "games", game, *_:
            return f"the {game} rules"
        case "llm_envs", "baselines", game, _, *_:
            return f"the {game} baselines"
        case "llm_envs", *_:
            return ""
    return module
