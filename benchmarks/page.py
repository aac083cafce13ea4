"""The tables of docs/speed.md. Each function yields a header and then rows, as lists of cells."""

import re
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import gymnasium
from stable_baselines3.common.vec_env import DummyVecEnv

import llm_envs
from benchmarks import battleship, calls, first_use, gym, poker, self_play, store, web_of_lies
from benchmarks import textarena_peer as arena
from benchmarks.everything import gym_steps
from benchmarks.timing import Comparison, aec, batch, rates, replies
from llm_envs.wrappers.sb3 import SeatVecEnv

PAGE = Path(__file__).parent.parent / "docs" / "speed.md"
SIX = {"players": 6}
WARM_UP_STEPS = 4000  # Until the games of a batch are at different stages.


def rounded(rate):
    return f"{float(f'{rate:.3g}'):,.0f}"


def compared(ours, peer):
    mine, theirs = rates(Comparison("", ours, "", peer), seconds=0.15)
    ratio = mine / theirs
    return [rounded(mine), rounded(theirs), f"{ratio:.1f}" if ratio < 10 else rounded(ratio)]


def alone(workload):
    return rounded(rates(Comparison("", workload), seconds=0.05)[0])


def text():
    yield ["Game", "Interface", "Ours", "TextArena", "Ratio"]
    with_text, wrapped = ("AEC with text", aec), ("`TextWrapper`", replies)
    for label, game, options, peer, interfaces in (
        ("Battleship", "battleship", {}, arena.battleship, (with_text, wrapped)),
        ("Catan", "catan", {}, arena.catan, (wrapped,)),
        ("hold'em for 6", "holdem", SIX, arena.holdem, (with_text, wrapped)),
        ("hold'em for 2", "holdem", {}, partial(arena.holdem, 2), (wrapped,)),
        ("Kuhn poker", "kuhn_poker", {}, arena.kuhn_poker, (wrapped,)),
        ("Leduc poker", "leduc_poker", {}, arena.leduc_poker, (wrapped,)),
        ("Werewolf for 7", "werewolf", {"players": 7}, partial(arena.werewolf, 7), (wrapped,)),
        ("Werewolf for 15", "werewolf", {"players": 15}, partial(arena.werewolf, 15), (wrapped,)),
    ):
        for name, workload in interfaces:
            yield [label, name, *compared(workload(game, **options), peer())]


def numbers():
    yield ["Game", "Interface", "Peer", "Ours", "Theirs", "Ratio"]
    spiel, zoo = battleship.open_spiel_battleship(10), poker.zoo_holdem()
    games = [
        ("Battleship", "battleship", {}, ("OpenSpiel", spiel), ("OpenSpiel", spiel)),
        ("hold'em for 6", "holdem", SIX, ("PettingZoo", zoo), ("OpenSpiel", poker.spiel_holdem())),
    ]
    if find_spec("catanatron"):
        from benchmarks.catan import catanatron_moves

        games.append(("Catan", "catan", {}, *[("catanatron", catanatron_moves())] * 2))
    for label, game, options, aec_peer, batch_peer in games:
        yield [label, "AEC", aec_peer[0], *compared(aec(game, text=False, **options), aec_peer[1])]
        step = batch(game, **options)
        for _ in range(WARM_UP_STEPS):
            step()
        yield [label, "batch of 1,024", batch_peer[0], *compared(step, batch_peer[1])]


def single_seat():
    yield ["64 envs", "Ours", "`DummyVecEnv`", "Ratio"]
    peer = gym.steps(DummyVecEnv([gym.ZooSeat] * 64))
    yield ["`SeatVecEnv`", *compared(gym.steps(SeatVecEnv("holdem", 64, opponents="random")), peer)]
    vector = gymnasium.make_vec(
        "llm_envs/holdem-v0", 64, autoreset_mode="SameStep", opponents="random"
    )
    yield ["`gymnasium.make_vec`", *compared(gym.steps(vector, type(vector).action_masks), peer)]


def every_game():
    yield ["Game", "AEC", "with text", "`TextWrapper`", "Gymnasium", "batch of 1,024"]
    for game in llm_envs.game_names():
        loops = aec(game, text=False), aec(game), replies(game), gym_steps(game), batch(game)
        yield [f"`{game}`", *map(alone, loops)]


def puzzles():
    sizes = 10, 200
    yield ["Puzzles a second", *(f"{size} people" for size in sizes)]
    for name, workload in web_of_lies.INTERFACES.items():
        yield [name, *(alone(workload(num_person=size)) for size in sizes)]


def turns():
    yield ["Game", "`self_play`", "TextArena", "Ratio"]
    for each in self_play.comparisons():
        yield [each.name.removesuffix(", turns"), *compared(each.ours, each.peer)]


TABLES = {
    "first_use": first_use.table,
    "text": text,
    "numbers": numbers,
    "single_seat": single_seat,
    "every_game": every_game,
    "puzzles": puzzles,
    "self_play": turns,
    "calls": calls.table,
    "saturation": calls.saturation,
    "large_store": store.table,
}


def measure(name, write):
    """Print a table, and with `write` put it in the place of the page's table with its header."""
    lines = []
    for cells in TABLES[name]():
        line = f"| {' | '.join(cells)} |"
        lines.append(line if lines else f"{line}\n|{'---|' * len(cells)}")
        print(lines[-1], flush=True)
    print()
    if write:
        old = re.escape(lines[0]) + r"(?:\n\|.*)*"
        page, found = re.subn(old, lambda _: "\n".join(lines), PAGE.read_text("utf-8"))
        assert found == 1, f"{PAGE.name} has no one table with this header."
        PAGE.write_text(page, "utf-8")
