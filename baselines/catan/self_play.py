"""The games from which `train_value` learns: a standing for each seat and turn, and its target."""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.catan import greedy
from llm_envs.baselines.catan.features import FEATURES
from llm_envs.baselines.catan.mind import Mind
from llm_envs.baselines.catan.prospects import THROWS
from llm_envs.baselines.catan.search import best_line, count_outcomes, force_outcome
from llm_envs.baselines.catan.value import appraise
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import copy_record, view_as
from llm_envs.compiled.rng import pick, randint, uniform
from llm_envs.compiled.views import NONE
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array, Mask
from llm_envs.games.catan import rules
from llm_envs.games.catan.actions import BUY_CARD, END_TURN, FIRST_ROBBER, ROLL
from llm_envs.games.catan.game import Catan
from llm_envs.games.catan.hands import pay_bank, take_from_bank
from llm_envs.games.catan.options import Options
from llm_envs.games.catan.pieces import RESOURCES
from llm_envs.games.catan.state import BEFORE_ROLL, BUILDING, FINISHED, FIRST_ROADS, CatanState

_MAX_TURNS = 250
_LAMBDA = 0.85
_RANDOM_MOVES, _RANDOM_PLACEMENTS, _CHANGED_HANDS = 0.03, 0.06, 0.1


class Examples(NamedTuple):
    standings: Array
    """Shaped (turns, seats, features)."""
    targets: Array
    """Each seat's chance to win."""


def play_examples(
    options: dict[str, int], games: int, memory: Array, by_greedy: bool, seed: int
) -> Examples:
    game = Catan(Options.model_validate({**options, "offers": 0}))
    deals, _ = game.dealt(game.blank, games, seed)
    standings = np.empty((games * _MAX_TURNS, game.seats, FEATURES), np.float32)
    targets = np.empty((games * _MAX_TURNS, game.seats), np.float32)
    luck = np.zeros((games, _MAX_TURNS, game.seats))
    mask = np.empty(game.actions, np.int8)
    count = _play_all(deals, memory, by_greedy, mask, luck, standings, targets)
    return Examples(standings[:count], targets[:count])


@compiled
def _play_all(
    deals: Array,
    memory: Array,
    by_greedy: bool,
    mask: Mask,
    luck: Array,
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
            _play_turn(state, mind, by_greedy, mask, luck[deal, turns])
            turns += 1
        appraise(state, appraiser)
        for seat in range(state.players):
            later = appraiser.chances[seat]
            for turn in range(turns - 1, -1, -1):
                estimate, target = targets[count + turn, seat], later - luck[deal, turn, seat]
                targets[count + turn, seat] = target
                later = _LAMBDA * target + (1 - _LAMBDA) * estimate
        count += turns
    return count


@compiled
def _play_turn(state: CatanState, mind: Mind, by_greedy: bool, mask: Mask, luck: Array) -> None:
    """Play a turn, or a settlement of the set-up and its road. `luck` gains what chance and random
    moves add to each seat's chance."""
    line, made = mind.search.lines[0], NONE
    while True:
        phase, seat = state.phase, state.turn
        rules.legal(state, seat, mask)
        if phase == BEFORE_ROLL:
            action = greedy.before_roll(state, mask)
        elif by_greedy:
            action = greedy.choose(state, mask, mind.scratch)
        else:
            if made == NONE:
                line, made = best_line(mind.search, state), 0
            action = line.moves[made] if made < line.length else END_TURN
            made += 1
        if phase != BEFORE_ROLL and uniform(state.rng) < _share_random(phase):
            _add_chances(state, mind, action, luck, -1.0)
            action, made = pick(state.rng, mask), NONE
            _add_chances(state, mind, action, luck, 1.0)
        draws = action in (ROLL, BUY_CARD) or action >= FIRST_ROBBER
        if draws:
            _subtract_mean(state, mind, action, luck)
        rules.step(state, mind.search.log, action, NO_AMOUNT)
        if draws:
            _add_appraisal(state, mind, luck, 1.0)
        if action == END_TURN and uniform(state.rng) < _CHANGED_HANDS:
            _add_appraisal(state, mind, luck, -1.0)
            _change_a_hand(state)
            _add_appraisal(state, mind, luck, 1.0)
        if action == END_TURN or phase == FIRST_ROADS or state.phase == FINISHED:
            return
        # A line holds until a card is drawn. One that ends short of the turn's end is renewed.
        if draws or (phase != BUILDING and made >= line.length) or made == len(line.moves):
            made = NONE


@inlined
def _share_random(phase: int) -> float:
    return _RANDOM_PLACEMENTS if phase < BEFORE_ROLL else _RANDOM_MOVES


@compiled
def _add_appraisal(state: CatanState, mind: Mind, luck: Array, weight: float) -> None:
    appraise(state, mind.search.appraiser)
    for seat in range(state.players):
        luck[seat] += weight * mind.search.appraiser.chances[seat]


@compiled
def _add_chances(state: CatanState, mind: Mind, action: int, luck: Array, weight: float) -> None:
    """Add what a move is worth, if the best line follows it."""
    world = mind.world
    copy_record(world, state)
    rules.step(world, mind.search.log, action, NO_AMOUNT)
    if world.turn == state.turn:
        copy_record(world, best_line(mind.search, world).state)
    _add_appraisal(world, mind, luck, weight)


@compiled
def _subtract_mean(state: CatanState, mind: Mind, action: int, luck: Array) -> None:
    """Subtract the chances just after a move that draws on chance, averaged over its outcomes."""
    world, counts = mind.world, mind.search.outcomes
    total = 36 if action == ROLL else count_outcomes(state, action, counts)
    for outcome in range(len(THROWS) if action == ROLL else len(counts)):
        ways = THROWS[outcome] if action == ROLL else counts[outcome]
        if ways:
            copy_record(world, state)
            world.next_dice[0], world.next_dice[1] = outcome // 2, outcome - outcome // 2
            force_outcome(world, action, outcome)
            rules.step(world, mind.search.log, action, NO_AMOUNT)
            _add_appraisal(world, mind, luck, -ways / total)


@compiled
def _change_a_hand(state: CatanState) -> None:
    seat, resource = randint(state.rng, state.players), randint(state.rng, RESOURCES)
    if state.hands[seat, resource] and randint(state.rng, 2):
        pay_bank(state, seat, resource, 1)
    elif state.bank[resource]:
        take_from_bank(state, seat, resource, 1)
