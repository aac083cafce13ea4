"""The command `train`."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from llm_envs.cli.arguments import Assignments, GameName, read_assignments
from llm_envs.core import registry
from llm_envs.core.errors import UsageError
from llm_envs.core.settings import as_typed

_AGAINST = (
    "A baseline, a checkpoint, module:attribute, or `self` for its past versions; repeatable."
)


def train(
    game: GameName,
    against: Annotated[list[str] | None, Option(help=_AGAINST)] = None,
    steps: Annotated[
        int | None, Option(help="Moves to learn from; each game has a default.")
    ] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same run; 0.")] = None,
    assignments: Assignments = None,
    out: Annotated[Path | None, Option(help="The run's folder; trained/GAME.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    threads: Annotated[int, Option(help="Threads for the network.")] = 1,
) -> None:
    """Train a player with MaskablePPO."""
    from llm_envs.baselines.ppo import training
    from llm_envs.cli.compiling import announce_compiling

    announce_compiling()
    options = read_assignments(assignments)
    try:
        run = training.train(
            game,
            against=against,
            steps=steps,
            seed=seed,
            options=options,
            out=out,
            resume=resume,
            threads=threads,
        )
    except KeyboardInterrupt:
        print("Stopped. To go on from the last checkpoint, add --resume.", file=sys.stderr)
        raise Exit(1) from None

    first, last = run.curve[0], run.curve[-1]
    rivals = f" against {', '.join(run.tested_against)}" if run.tested_against else ""
    print(f"Reward per game{rivals}, over {last.games:,} games, with 95% intervals:")
    for label, point in (("untrained", first), (f"after {last.steps:,} steps", last)):
        print(f"  {point.mean:+.3f} ({point.low:+.3f} to {point.high:+.3f})  {label}")
    print(f"Learning curve: {run.folder / 'curve.png'}")

    command = ["llm-envs", "eval", game, "-p", str(run.folder)]
    for name, value in _options_to_set(game, run.plan.options).items():
        command += ["--set", f"{name}={as_typed(value)}"]
    print(f"To compare it with the baselines: {shlex.join(command)}")


def _options_to_set(game: str, options: dict[str, Any]) -> dict[str, Any]:
    """Without those that `eval` would arrive at anyway, by default or through a preset."""
    usual = registry.scoring_class(game).eval_options
    read = registry.game_class(game).options_type.read
    needed = options
    for name in reversed(options):
        fewer = {key: value for key, value in needed.items() if key != name}
        with suppress(UsageError):
            if read({**usual, **fewer}, "option") == read(options, "option"):
                needed = fewer
    return needed
