"""Catan: four random players, beside catanatron's bare engine and fastcatan's batch.

fastcatan needs Python 3.12, and its rows are left out where it is not installed.
"""

import random
from importlib.metadata import version
from importlib.util import find_spec

import catanatron
import numpy as np

import llm_envs
from benchmarks.timing import Comparison, aec, batch
from llm_envs.compiled.events import Log, new_log
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import copy_record, view_as
from llm_envs.compiled.rng import pick, randint, random_bits, seed_stream
from llm_envs.compiled.seats import count_seats, lowest_seat
from llm_envs.core.state import NO_AMOUNT, OVER
from llm_envs.games.catan import rules
from llm_envs.games.catan.state import CatanState

BATCH = 1024
GAMES = 50


def catanatron_moves():
    """With no observation, and with the check of each move turned off."""
    players = [catanatron.RandomPlayer(colour) for colour in catanatron.Color]

    def play():
        game, moves = catanatron.Game(players), 0
        # The list of legal moves is the state's in 3.2, and the game's in 3.3.
        lister = game if hasattr(game, "playable_actions") else game.state
        while game.winning_color() is None and game.state.num_turns < 1000:
            game.execute(random.choice(lister.playable_actions), validate_action=False)
            moves += 1
        return moves

    return play


@compiled
def _pick_from_bits(stream, masks, allowed, actions):
    """A random action for each of fastcatan's masks, which are packed into words."""
    for game in range(len(masks)):
        count = 0
        for word in range(len(allowed)):
            count += count_seats(masks[game, word] & allowed[word])
        skip = randint(stream, count)
        for word in range(len(allowed)):
            bits = masks[game, word] & allowed[word]
            if skip < count_seats(bits):
                for _ in range(skip):
                    bits &= bits - 1
                actions[game] = 64 * word + lowest_seat(bits)
                break
            skip -= count_seats(bits)


def fastcatan_batch(count_games, trades=False):
    """Masks and no observations. It counts finished games, or else moves."""
    import fastcatan

    games = fastcatan.BatchedEnv(BATCH, seed=0)
    games.reset()
    masks = np.zeros((BATCH, fastcatan.MASK_WORDS), np.uint64)
    actions, done = np.zeros(BATCH, np.uint32), np.zeros(BATCH, np.uint8)
    end = fastcatan.NUM_ACTIONS if trades else fastcatan.action.TRADE_ADD_GIVE_BASE
    allowed = np.packbits(np.arange(64 * masks.shape[1]) < end, bitorder="little").view(np.int64)
    stream, signed = np.zeros(1, np.uint64), masks.view(np.int64)

    def step():
        games.write_masks(masks)
        _pick_from_bits(stream, signed, allowed, actions)
        games.step_autoreset(actions, done)
        return np.count_nonzero(done) if count_games else BATCH

    return warmed_up(step, 15_000 if trades else 4000)


def warmed_up(step, steps=4000):
    """Run a batch until its games no longer all stand at the same stage."""
    for _ in range(steps):
        step()
    return step


@compiled
def _play_at_random(blank, record, log_bytes, mask, stream, max_moves):
    state, log, finished = view_as(CatanState, record), view_as(Log, log_bytes), 0
    for _ in range(GAMES):
        copy_record(state, blank)
        seed_stream(state.rng, random_bits(stream))
        rules.start(state, log)
        for _ in range(max_moves):
            rules.legal(state, state.turn, mask)
            rules.step(state, log, pick(stream, mask), NO_AMOUNT)
            if state.turn == OVER:
                finished += 1
                break
    return finished


def play_outs(**options):
    """Whole games from the deal, with masks and no observations."""
    game = llm_envs.make("catan", **options).game
    room = game.blank.copy(), new_log(listening=False), np.empty(game.actions, np.int8)
    stream = np.zeros(1, np.uint64)
    return lambda: _play_at_random(game.blank, *room, stream, game.max_moves)


def comparisons():
    bare = f"catanatron {version('catanatron')}, bare", catanatron_moves()
    for offers in (3, 0):
        options = {"offers": offers}
        yield Comparison(
            f"AEC, text=False, {offers=}", aec("catan", text=False, **options), *bare, 6
        )
        moves = warmed_up(batch("catan", BATCH, **options))
        yield Comparison(f"batch of 1,024, {offers=}", moves, *bare, 120)
    yield Comparison("AEC with text, offers=3", aec("catan"), *bare)
    if not find_spec("fastcatan"):
        yield Comparison("play-outs: games, offers=0", play_outs(offers=0))
        return
    yield Comparison("batch of 1,024, offers=0", moves, "fastcatan", fastcatan_batch(False), 1)
    peer = "fastcatan", fastcatan_batch(True)
    yield Comparison("play-outs: games, offers=0", play_outs(offers=0), *peer, 2)
    peer = "fastcatan with trades", fastcatan_batch(True, trades=True)
    yield Comparison("play-outs: games, offers=3", play_outs(), *peer, 2)
