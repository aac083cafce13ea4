"""`python -m benchmarks.catan_duel`: `planner` against catanatron's AlphaBeta, if it is there.

AlphaBeta is in the source of github.com/bcollazo/catanatron (3.3.0), not in its PyPI release. It is
under the GPL, and is only called from here.

Our env is the referee, and the planner gets its seat's observation and nothing else. A catanatron
game repeats every move with the same dice, cards and thefts, and AlphaBeta searches that game with
its default settings. Each deal is played twice, with the seats swapped. Nobody makes offers, as
AlphaBeta cannot.
"""

import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from typing import Annotated

import numpy as np
import typer
from scipy.stats import binomtest

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.compiled.views import NONE
from llm_envs.games.catan import actions, board, pieces
from llm_envs.games.catan.state import DISCARDING, FREE_ROADS, MOVING_ROBBER

RESOURCES = ("WOOD", "BRICK", "SHEEP", "WHEAT", "ORE")
CARDS = ("KNIGHT", "ROAD_BUILDING", "YEAR_OF_PLENTY", "MONOPOLY", "VICTORY_POINT")
CLOCKWISE = ("NORTH", "NORTHEAST", "SOUTHEAST", "SOUTH", "SOUTHWEST", "NORTHWEST")
PLAIN_ACTIONS = {
    actions.ROLL: "ROLL",
    actions.END_TURN: "END_TURN",
    actions.BUY_CARD: "BUY_DEVELOPMENT_CARD",
    actions.PLAY_KNIGHT: "PLAY_KNIGHT_CARD",
    actions.PLAY_ROAD_BUILDING: "PLAY_ROAD_BUILDING",
}


def has_alpha_beta():
    return bool(find_spec("catanatron") and find_spec("catanatron.players.minimax"))


class Mirror:
    """A catanatron game that follows one of ours, whose live record is `state`."""

    def __init__(self, state):
        from catanatron import Color, Game, Player
        from catanatron.models.enums import NodeRef
        from catanatron.models.map import CatanMap, build_map

        self.state, self.tiles, self.nodes = state, {}, {}
        layout = build_map("BASE")
        for (x, y, z), tile in layout.land_tiles.items():
            ours = board.HEX_POINTS.index((5 + x - y, 8 + 3 * z))
            self.tiles[ours] = x, y, z
            tile.resource = (*RESOURCES, None)[state.resources[ours]]
            tile.number = int(state.numbers[ours]) or None
            for corner, side in zip(board.HEX_CORNERS[ours].tolist(), CLOCKWISE, strict=True):
                node = tile.nodes[NodeRef[side]]
                assert self.nodes.setdefault(corner, node) == node
        island = CatanMap.from_tiles(layout.tiles)
        island.port_nodes.clear()
        for kind, ends in zip(state.harbours, board.EDGE_ENDS[board.HARBOUR_EDGES], strict=True):
            island.port_nodes[(*RESOURCES, None)[kind]].update(self.nodes[end] for end in ends)
        self.game = Game([Player(Color.RED), Player(Color.BLUE)], seed=0, catan_map=island)
        self.colors = self.game.state.colors
        self.corrections = Counter()

    def translated(self, action):
        """Their form of an action of the seat on turn."""
        from catanatron import Action, ActionType

        kind, value = self._kind_and_value(action)
        return Action(self.colors[self.state.turn], ActionType[kind], value)

    def _kind_and_value(self, action):
        if action in PLAIN_ACTIONS:
            return PLAIN_ACTIONS[action], None
        if action >= actions.FIRST_ROBBER:
            tile, victim = actions.robber_target.py_func(action)
            return "MOVE_ROBBER", (
                self.tiles[tile],
                None if victim == NONE else self.colors[victim],
            )
        if action >= actions.FIRST_ROAD:
            ends = board.EDGE_ENDS[action - actions.FIRST_ROAD]
            return "BUILD_ROAD", tuple(sorted(self.nodes[end] for end in ends))
        if action >= actions.FIRST_CITY:
            return "BUILD_CITY", self.nodes[action - actions.FIRST_CITY]
        if action >= actions.FIRST_SETTLEMENT:
            return "BUILD_SETTLEMENT", self.nodes[action - actions.FIRST_SETTLEMENT]
        if action >= actions.FIRST_BANK:
            given, taken = actions.BANK_PAIRS[action - actions.FIRST_BANK]
            rate = int(self.state.rates[self.state.turn, given])
            paid = [RESOURCES[given]] * rate + [None] * (pieces.BANK_RATE - rate)
            return "MARITIME_TRADE", (*paid, RESOURCES[taken])
        if action >= actions.FIRST_DISCARD:
            return "DISCARD_RESOURCE", RESOURCES[action - actions.FIRST_DISCARD]
        if action >= actions.FIRST_MONOPOLY:
            return "PLAY_MONOPOLY", RESOURCES[action - actions.FIRST_MONOPOLY]
        pair = actions.PLENTY_PAIRS[action - actions.FIRST_PLENTY]
        return "PLAY_YEAR_OF_PLENTY", tuple(RESOURCES[each] for each in pair)

    def ask(self, player, mask):
        """The action that one of their players takes, and the CPU time of its thinking."""
        ours = {self.translated(action): action for action in np.flatnonzero(mask).tolist()}
        theirs = self.game.playable_actions
        self.game.playable_actions = [action for action in theirs if action in ours]
        self.corrections["legal moves"] += set(theirs) != set(ours)
        started = time.process_time()
        chosen = player.decide(self.game, self.game.playable_actions)
        return ours[chosen], time.process_time() - started

    def step(self, env, action):
        """Make a move in both games."""
        from catanatron.models.enums import ActionRecord

        state, theirs, seat = self.state, self.translated(action), self.state.turn
        hand, top_card = state.hands[seat].copy(), state.deck[state.deck_size - 1]
        env.step(action)
        if state.turn < 0:
            return
        result = None
        if action == actions.ROLL:
            result = state.roll // 2, state.roll - state.roll // 2
        elif action == actions.BUY_CARD:
            result = CARDS[top_card]
        elif action >= actions.FIRST_ROBBER:
            result = RESOURCES[(state.hands[seat] - hand).argmax()]
        self.game.execute(theirs, validate_action=False, action_record=ActionRecord(theirs, result))
        self._correct()

    def _correct(self):
        """Where catanatron departs from the rulebook, show AlphaBeta the game as it really is."""
        from catanatron.models.actions import generate_playable_actions
        from catanatron.models.enums import ActionPrompt

        ours, theirs = self.state, self.game.state
        holder = ours.awards[pieces.LONGEST_ROAD]
        theirs.board.road_color = None if holder == NONE else self.colors[holder]
        theirs.board.road_length = 0 if holder == NONE else int(ours.road_lengths[holder])
        theirs.resource_freqdeck = ours.bank.tolist()
        for seat, color in enumerate(self.colors):
            points = int(ours.points[seat])
            theirs.board.road_lengths[color] = int(ours.road_lengths[seat])
            theirs.player_state[f"P{seat}_LONGEST_ROAD_LENGTH"] = int(ours.road_lengths[seat])
            facts = {
                "HAS_ROAD": bool(holder == seat),
                "VICTORY_POINTS": points,
                "ACTUAL_VICTORY_POINTS": points + int(ours.cards[seat, pieces.VICTORY_POINT]),
            }
            for name, held in zip(RESOURCES, ours.hands[seat].tolist(), strict=True):
                facts[f"{name}_IN_HAND"] = held
            for name, value in facts.items():
                kind = "hands" if name.endswith("HAND") else "the longest road"
                self.corrections[kind] += theirs.player_state[f"P{seat}_{name}"] != value
                theirs.player_state[f"P{seat}_{name}"] = value
        # We take the discards from the roller on, and they from the first seat.
        theirs.current_player_index, theirs.is_discarding = ours.turn, ours.phase == DISCARDING
        theirs.discard_counts = ours.to_discard[:2].tolist()
        if ours.phase in (DISCARDING, MOVING_ROBBER):
            theirs.current_prompt = ActionPrompt[
                "DISCARD" if theirs.is_discarding else "MOVE_ROBBER"
            ]
        theirs.is_road_building = ours.phase == FREE_ROADS
        self.game.playable_actions = generate_playable_actions(theirs)


def duel(player, seed, our_seat):
    """One game's figures, to be summed."""
    from catanatron.players.minimax import AlphaBetaPlayer

    env = llm_envs.make("catan", text=False, players=2, offers=0)
    env.reset(seed=seed)
    policy, mirror = make_policy(player, env, seed), Mirror(env.unwrapped._state.fields)
    alpha_beta, figures = AlphaBetaPlayer(mirror.colors[1 - our_seat]), Counter()
    policy.act(env.observe(env.agent_selection))  # Compiling is not thinking.
    for agent in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            break
        if agent == env.possible_agents[our_seat]:
            started = time.process_time()
            action = policy.act(observation)
            figures["our seconds"] += time.process_time() - started
        else:
            action, seconds = mirror.ask(alpha_beta, observation["action_mask"])
            figures["their seconds"] += seconds
        mirror.step(env, action)
    figures[f"wins in seat {our_seat}"] = int(env.rewards[env.possible_agents[our_seat]] > 0)
    figures["our points"] = int(mirror.state.points[our_seat])
    figures["their points"] = int(mirror.state.points[1 - our_seat])
    figures.update(f"games that differed in {kind}" for kind in +mirror.corrections)
    return figures


def main(
    deals: Annotated[int, typer.Option(min=1, help="Each is played from both seats.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The first deal's.")] = 1_000_000,
    player: str = "planner",
    processes: Annotated[int, typer.Option(min=1)] = 1,
):
    if not has_alpha_beta():
        print("AlphaBeta is not installed: it is in the source of bcollazo/catanatron.")
        return
    games, totals = (
        [(player, seed + deal, seat) for deal in range(deals) for seat in (0, 1)],
        Counter(),
    )
    with ProcessPoolExecutor(processes) as pool:
        for played, figures in enumerate(pool.map(duel, *zip(*games, strict=True)), 1):
            totals.update(figures)
            wins = totals["wins in seat 0"] + totals["wins in seat 1"]
            if played % 20 == 0:
                print(f"{wins} of {played}", flush=True)
    low, high = binomtest(wins, len(games)).proportion_ci(method="wilson")
    print(f"{player} won {wins / len(games):.1%} of {len(games)} (95%: {low:.0%} to {high:.0%})")
    print(f"AlphaBeta thought {totals['their seconds'] / totals['our seconds']:.0f} times as long")
    for name, total in sorted(totals.items()):
        print(f"  {name}: {total:g}")


if __name__ == "__main__":
    typer.run(main)
