"""Fit `planner`'s network: `python -m llm_envs.baselines.catan.train_value`.

This is TD(lambda) on self-play with open hands and no offers. The first round's games are
`greedy`'s. Some moves are random and some turns begin with a card given or taken, so that the
network also learns what the planner would avoid, and what one card is worth.
"""

import time
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

from llm_envs.baselines.catan import greedy, planner
from llm_envs.baselines.catan.features import FEATURES
from llm_envs.baselines.catan.styles import Mind, new_mind
from llm_envs.baselines.catan.value import HIDDEN, WEIGHTS_FILE, appraise
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import copy_record, view_as
from llm_envs.compiled.rng import pick, randint, uniform
from llm_envs.core.errors import needs_extra
from llm_envs.core.seeds import derive
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array
from llm_envs.games.catan import rules
from llm_envs.games.catan.actions import END_TURN, ROLL
from llm_envs.games.catan.game import Catan
from llm_envs.games.catan.hands import pay_bank, take_from_bank
from llm_envs.games.catan.options import Options
from llm_envs.games.catan.pieces import RESOURCES
from llm_envs.games.catan.state import BEFORE_ROLL, FINISHED, FIRST_ROADS, CatanState

with needs_extra("rl"):
    import torch

# Each round's games: how many, and their options.
_TABLES = (
    (400, {"players": 2}),
    (40, {"players": 2, "target": 15, "discard_limit": 9}),
    (40, {"players": 3, "target": 6}),
    (80, {"players": 3}),
    (200, {"players": 4}),
)
_MAX_TURNS = 250
_LAMBDA = 0.8
_RANDOM_MOVES, _RANDOM_PLACEMENTS, _CHANGED_HANDS = 0.02, 0.04, 0.08
_ROUNDS_REPLAYED = 3
_MINIBATCHES, _LEARNING_RATE = 60, 6e-3


class Examples(NamedTuple):
    standings: Array
    """Shaped (turns, seats, features)."""
    targets: Array
    """Each seat's chance to win."""


def main(
    rounds: Annotated[int, typer.Option(min=1, help="Each is 760 games.")] = 100,
    seed: Annotated[int, typer.Option(min=0)] = 0,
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
        by_greedy = number == 0 and start is None
        played = [
            _play(options, games, memory, by_greedy, derive(seed, number, table))
            for table, (games, options) in enumerate(_TABLES)
        ]
        recent = [*recent, played][-_ROUNDS_REPLAYED:]
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - number / rounds)
        loss = _fit(weights, optimizer, recent, _MINIBATCHES * (5 if by_greedy else 1))
        turns = len(played[0].targets) / _TABLES[0][0]
        spent = time.process_time()
        print(f"round {number + 1}: loss {loss:.4f}, {turns:.0f} turns a duel, {spent:.0f} CPU s")
    with out.open("wb") as file:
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
            rows = torch.randint(len(targets), (2 * games,))
            scores = scores_of(weights, standings[rows])
            losses.append(-(targets[rows] * scores.log_softmax(1)).sum(1))
        loss = torch.cat(losses).mean()
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        total += loss.item()
    return total / steps


def _play(
    options: dict[str, int], games: int, memory: Array, by_greedy: bool, seed: int
) -> Examples:
    game = Catan(Options.model_validate({**options, "offers": 0}))
    deals, _ = game.dealt(game.blank, games, seed)
    standings = np.empty((games * _MAX_TURNS, game.seats, FEATURES), np.float32)
    targets = np.empty((games * _MAX_TURNS, game.seats), np.float32)
    mask, strayed = np.empty(game.actions, np.int8), np.empty(_MAX_TURNS, bool)
    count = _play_all(deals, memory, by_greedy, mask, strayed, standings, targets)
    return Examples(standings[:count], targets[:count])


@compiled
def _play_all(
    deals: Array,
    memory: Array,
    by_greedy: bool,
    mask: Array,
    strayed: Array,
    standings: Array,
    targets: Array,
) -> int:
    """Write an example for the start of each turn, and give their number."""
    mind, count = view_as(Mind, memory), 0
    appraiser = mind.search.appraiser
    for deal in range(len(deals)):
        state, turns = view_as(CatanState, deals[deal]), 0
        while state.phase != FINISHED and turns < _MAX_TURNS:
            appraise(state, appraiser)
            copy_record(standings[count + turns], appraiser.standings)
            for seat in range(state.players):
                targets[count + turns, seat] = appraiser.chances[seat]
            strayed[turns] = _play_turn(state, mind, by_greedy, mask)
            turns += 1
        appraise(state, appraiser)
        trust = 0.0 if by_greedy else 1 - _LAMBDA
        for seat in range(state.players):
            later = appraiser.chances[seat]
            for turn in range(turns - 1, -1, -1):
                estimate = targets[count + turn, seat]
                # What followed a random move says nothing about the turn in which it was made.
                target = estimate if strayed[turn] and not by_greedy else later
                targets[count + turn, seat] = target
                later = trust * estimate + (1 - trust) * target
        count += turns
    return count


@compiled
def _play_turn(state: CatanState, mind: Mind, by_greedy: bool, mask: Array) -> bool:
    """Play a turn, or a settlement of the set-up and its road. True if a move was random."""
    strayed = False
    while True:
        phase = state.phase
        rules.legal(state, state.turn, mask)
        if uniform(state.rng) < (_RANDOM_PLACEMENTS if phase < BEFORE_ROLL else _RANDOM_MOVES):
            action = pick(state.rng, mask)
            strayed |= action != ROLL
        elif by_greedy:
            action = greedy.choose(state, mask, mind.scratch)
        else:
            action = planner.choose(state, mask, mind.search, mind.bargain)
        rules.step(state, mind.search.log, action, NO_AMOUNT)
        if action == END_TURN and uniform(state.rng) < _CHANGED_HANDS:
            _change_a_hand(state)
        if action == END_TURN or phase == FIRST_ROADS or state.phase == FINISHED:
            return strayed


@compiled
def _change_a_hand(state: CatanState) -> None:
    """Take a card or give one, about equally often."""
    seat, resource = randint(state.rng, state.players), randint(state.rng, RESOURCES)
    if state.hands[seat, resource] and randint(state.rng, 8):
        pay_bank(state, seat, resource, 1)
    elif state.bank[resource]:
        take_from_bank(state, seat, resource, 1)


if __name__ == "__main__":
    typer.run(main)
