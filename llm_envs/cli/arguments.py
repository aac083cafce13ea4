"""Arguments that several commands take."""

import json
import re
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from typer import Argument, Option
from typer.core import TyperCommand

from llm_envs.core.errors import UsageError

SPLITS = "train|test|all"
PLAYER_HELP = (
    "A baseline, PROVIDER:MODEL[@PERSONALITY], a checkpoint, module:attribute, or"
    " NAME={JSON settings of a model}; repeatable."
)
_MODELS, _SCALE = "Models", "Scale"

GameName = Annotated[str, Argument(metavar="GAME", help="One that `llm-envs games` lists.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="OPTION=VALUE", help="A game option; repeatable.")
]
Out = Annotated[Path, Option(help="The folder that holds the runs.")]
OnlyRun = Annotated[str | None, Option("--run", help="Only this run.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
DryRun = Annotated[
    bool,
    Option("--dry-run", help="Estimate calls, tokens and cost, and stop.", rich_help_panel=_MODELS),
]
ListenerModel = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="In a social game, a model that follows the talk and so measures deception.",
        rich_help_panel=_MODELS,
    ),
]
Budget = Annotated[
    float | None,
    Option(metavar="USD", help="Stop before spending more than this.", rich_help_panel=_MODELS),
]
Prices = Annotated[
    Path | None, Option(metavar="FILE", help="Your own prices, in TOML.", rich_help_panel=_MODELS)
]
Personality = Annotated[
    str | None,
    Option(help="For models without their own: a name, or your text.", rich_help_panel=_MODELS),
]
TemplateFile = Annotated[
    Path | None, Option(metavar="FILE", help="Your own prompt template.", rich_help_panel=_MODELS)
]
MaxTokens = Annotated[
    int | None,
    Option(
        help="The cap on a reply, thinking included.", show_default="8192", rich_help_panel=_MODELS
    ),
]
ReasoningEffort = Annotated[
    str | None,
    Option(help="How much a model thinks: none, low, medium, high.", rich_help_panel=_MODELS),
]
RequestsPerMinute = Annotated[
    float | None, Option("--rpm", help="Requests a minute on each key.", rich_help_panel=_MODELS)
]
TokensPerMinute = Annotated[
    float | None, Option("--tpm", help="Tokens a minute on each key.", rich_help_panel=_MODELS)
]
Concurrency = Annotated[
    int | None,
    Option(help="The most model calls in flight.", show_default="8", rich_help_panel=_SCALE),
]
Workers = Annotated[
    int | None, Option(help="Local processes to play in.", show_default="1", rich_help_panel=_SCALE)
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler.", rich_help_panel=_SCALE)
]

# By the names that the Python API gives them.
LIMITS = {
    "budget": Budget,
    "prices": Prices,
    "requests_per_minute": RequestsPerMinute,
    "tokens_per_minute": TokensPerMinute,
}
PERSONALITY = {"personality": Personality}
MODEL_SETTINGS = {
    "template": TemplateFile,
    "max_tokens": MaxTokens,
    "reasoning_effort": ReasoningEffort,
}
SCALE = {"concurrency": Concurrency, "workers": Workers, "cluster": Cluster}

Command: TypeAlias = Callable[..., None]


def given(**arguments: Any) -> Any:
    """Those that the user gave, so that the Python API's defaults hold for the rest."""
    return {name: value for name, value in arguments.items() if value is not None}


def with_flags(*groups: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Add groups of flags to a command, which gets those that were given as `**running`."""

    def add(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            running = given(**{name: arguments.pop(name) for group in groups for name in group})
            command(**arguments, **running)

        *own, _ = signature(command).parameters.values()
        flags = (
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for group in groups
            for name, flag in group.items()
        )
        parameters = [*own, *flags]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return add


class WithBarePositions(TyperCommand):
    """A command whose `--positions` may come without a number, which Typer has no way to say."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = [
            f"{word}=" if word == "--positions" and not re.match(r"-?\d", following) else word
            for word, following in zip_longest(args, args[1:], fillvalue="")
        ]
        return super().parse_args(ctx, filled)


def read_count(text: str | None) -> int | None:
    """The value of `--positions`, which is True where it has none."""
    try:
        return None if text is None else int(text) if text else True
    except ValueError:
        raise UsageError(f"--positions takes a whole number, not {text!r}.") from None


def read_assignments(assignments: list[str] | None) -> dict[str, Any]:
    """Values stay text, which each option converts, except for a JSON list."""
    options: dict[str, Any] = {}
    for assignment in assignments or ():
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise UsageError(f"--set takes OPTION=VALUE, not {assignment!r}.")
        try:
            options[name.replace("-", "_")] = json.loads(value) if value.startswith("[") else value
        except (json.JSONDecodeError, RecursionError) as error:
            raise UsageError(f"--set {name}: {value!r} is not a JSON list ({error}).") from None
    return options
