"""Fit `planner`'s network: `python -m llm_envs.baselines.catan.train_value`.

This is TD(lambda) on self-play with open hands and no offers. The first rounds' games are
`greedy`'s. What each roll, theft and bought card was worth beyond its mean is taken out of the
returns. Some moves are random and some turns begin with a card given or taken, so that the network
also learns what the planner would avoid, and what one card is worth.
"""

import time
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from llm_envs.baselines.catan.features import FEATURES
from llm_envs.baselines.catan.mind import new_mind
from llm_envs.baselines.catan.self_play import Examples, play_examples
from llm_envs.baselines.catan.value import HIDDEN, WEIGHTS_FILE
from llm_envs.baselines.ppo.run import replacing
from llm_envs.core.errors import needs_extra
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array

with needs_extra("rl"):
    import torch

# Each round's games: how many, and their options.
_TABLES = (
    (300, {"players": 2}),
    (20, {"players": 2, "target": 15, "discard_limit": 9}),
    (20, {"players": 3, "target": 6}),
    (40, {"players": 3}),
    (120, {"players": 4}),
)
_GREEDY_ROUNDS = 10
_ROUNDS_REPLAYED = 6
_MINIBATCHES = 150


def main(
    rounds: Annotated[int, typer.Option(min=1, help="Each is 500 games.")] = 120,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    rate: Annotated[float, typer.Option(min=0, help="Of learning. It falls to 0.")] = 5e-3,
    start: Annotated[Path | None, typer.Option(help="Weights to go on from.")] = None,
    out: Annotated[Path, typer.Option(help="By default the shipped file.")] = WEIGHTS_FILE,
) -> None:
    if not out.parent.is_dir():
        raise typer.BadParameter(f"There is no folder {out.parent}.", param_hint="--out")
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    weights = _first_weights(start)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.01)
    recent: list[list[Examples]] = []
    for number in range(rounds):
        memory = new_mind(_as_arrays(weights))
        by_greedy = number < _GREEDY_ROUNDS and start is None
        played = [
            play_examples(options, games, memory, by_greedy, derive(seed, number, table))
            for table, (games, options) in enumerate(_TABLES)
        ]
        recent = [*recent, played][-_ROUNDS_REPLAYED:]
        optimizer.param_groups[0]["lr"] = rate * (1 - number / rounds)
        loss = _fit(weights, optimizer, recent, _MINIBATCHES)
        turns = len(played[0].targets) / _TABLES[0][0]
        report = f"loss {loss:.4f}, {turns:.0f} turns a duel, {time.process_time():.0f} CPU s"
        print(f"round {number + 1}: {report}", flush=True)
        with replacing(out) as file:
            np.savez_compressed(file, allow_pickle=False, **_as_arrays(weights))


def _first_weights(start: Path | None) -> dict[str, torch.Tensor]:
    if start:
        with np.load(start) as saved:
            return {name: torch.tensor(saved[name], requires_grad=True) for name in saved}
    weights = {
        "inner": torch.randn(FEATURES, HIDDEN) * FEATURES**-0.5,
        "bias": torch.zeros(HIDDEN),
        "outer": torch.randn(HIDDEN) * 0.1,
    }
    return {name: values.requires_grad_() for name, values in weights.items()}


def _as_arrays(weights: dict[str, torch.Tensor]) -> dict[str, Array]:
    return {name: values.detach().numpy() for name, values in weights.items()}


def scores_of(weights: dict[str, torch.Tensor], standings: torch.Tensor) -> torch.Tensor:
    """The network of `value`, in a form that has a gradient."""
    hidden = standings @ weights["inner"] + weights["bias"]
    return (hidden + (hidden * hidden + 1).sqrt()) @ weights["outer"]


def _fit(
    weights: dict[str, torch.Tensor],
    optimizer: torch.optim.Optimizer,
    recent: list[list[Examples]],
    steps: int,
) -> float:
    """Gives the mean cross-entropy."""
    tables = [
        [torch.from_numpy(np.concatenate(part)) for part in zip(*table, strict=True)]
        for table in zip(*recent, strict=True)
    ]
    total = 0.0
    for _ in range(steps):
        losses = []
        for (games, _options), (standings, targets) in zip(_TABLES, tables, strict=True):
            rows = torch.randint(len(targets), (3 * games,))
            scores = scores_of(weights, standings[rows])
            losses.append(-(targets[rows] * scores.log_softmax(1)).sum(1))
        loss = torch.cat(losses).mean()
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        total += loss.item()
    return total / steps


if __name__ == "__main__":
    typer.run(main)
