"""Battleship.

Ships lie straight on a square board, and may touch but not overlap. A shot at a new cell is
announced as a hit or a miss and, by the options, as sinking a ship or a named ship. In a duel the
players alternate, player 0 first, and the first to hit every enemy cell gets +1 and the other -1.
Alone, each miss pays -1 until the board is cleared.
"""

from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import Record
from llm_envs.core.errors import UsageError
from llm_envs.games.battleship import rules, view
from llm_envs.games.battleship.options import Options, Setup
from llm_envs.games.battleship.scripts import read_fleet
from llm_envs.games.battleship.text import BattleshipWording

# A fleet is dealt by trying until no ships overlap, which must not take too many tries.
MAX_TRIES_PER_FLEET = 20_000
_TRIAL_FLEETS = 10


class Battleship(CompiledGame):
    """Find a hidden fleet, in a duel or alone."""

    name = "battleship"
    options_type = Options
    setup_type = Setup
    rules = rules
    view = view

    wording: BattleshipWording

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.seats = options.players
        self.wording = BattleshipWording(options)
        self.actions = len(self.wording.names.moves)
        self.view_space = view.space(options.size, len(options.fleet), options.players)
        self.announce = rules.Announce[options.announce.upper()]
        trial = self.blank.copy().view(rules.STATE)
        if not rules.deals_within(trial, _TRIAL_FLEETS, _TRIAL_FLEETS * MAX_TRIES_PER_FLEET):
            raise UsageError(
                f"The fleet is too dense to place uniformly: with {sum(options.fleet)} of"
                f" {options.size**2} cells taken, under 1 random layout in {MAX_TRIES_PER_FLEET:,}"
                " has no overlap. Use a larger size or a smaller fleet."
            )

    def prepare(self, state: Record, setup: Setup) -> None:
        options = self.options
        state["players"] = options.players
        state["size"] = options.size
        state["ships"] = len(options.fleet)
        state["lengths"][: len(options.fleet)] = options.fleet
        state["announce"] = self.announce
        state["players_place"] = options.placement == "players"
        state["hit_reward"] = options.hit_reward
        if setup.fleets is None:
            return
        if len(setup.fleets) != self.seats:
            raise UsageError(
                f"fleets: give one per player ({self.seats}), not {len(setup.fleets)}."
            )
        for owner, fleet in enumerate(setup.fleets):
            if fleet is not None:
                for cells in read_fleet(fleet, self.wording.names):
                    rules.lay(state, owner, cells.start, cells.step)


GAME = Battleship
