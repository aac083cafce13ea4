"""The Resistance: Avalon, by Don Eskridge.

Good is a majority who do not know one another; Evil's players do. In turn each player leads, and
proposes a team for the next of five quests, on which all vote. An approved team plays secret cards,
and Evil may play Fail. Three failed quests, or five rejections in one quest, win for Evil. Three
successes win for Good, unless the Assassin then names Merlin, who has known Evil all along. Each
winner gets +1, each loser -1.

The code and the text are this project's own. It is not affiliated with the game's author.
"""

from collections.abc import Sequence

from llm_envs.compiled.jit import Record
from llm_envs.core.errors import UsageError
from llm_envs.games.avalon import layout, rules
from llm_envs.games.avalon.layout import ASSASSIN, MERLIN, MINION, PERCIVAL, ROLE_NAMES, SERVANT
from llm_envs.games.avalon.names import CAST
from llm_envs.games.avalon.options import Options, Setup
from llm_envs.games.avalon.text import AvalonWording
from llm_envs.games.social import view
from llm_envs.games.social.base import SocialGame


class Avalon(SocialGame):
    """Send loyal teams on quests and keep Merlin hidden, or sabotage them unnoticed."""

    name = "avalon"
    options_type = Options
    setup_type = Setup
    rules = rules
    view = view
    cast = CAST
    view_fields = (*layout.PUBLIC, *layout.PRIVATE)

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.actions = layout.PROPOSE + len(layout.teams_for(self.seats))
        self.wording = AvalonWording(options)

    def prepare(self, state: Record, setup: Setup) -> None:
        roles = self.seat_players(state, self.options.roles(), setup.roles)
        _check_roles(roles)
        state["quest"] = state["rejections"] = state["score"] = 0
        state["leader"] = self.scripted_seat("first_leader", setup.first_leader)
        state["assassin"] = self.scripted_seat("assassin", setup.assassin)
        if setup.assassin is not None:
            _check_assassin(roles, setup.assassin if setup.roles else None)


def _check_roles(roles: Sequence[int]) -> None:
    evil, seats = sum(role >= ASSASSIN for role in roles), layout.EVIL_SEATS[len(roles)]
    if evil != seats:
        raise UsageError(f"roles: with players={len(roles)}, {seats} are Evil, not {evil}.")
    for role in set(roles) - {SERVANT, MINION}:
        if roles.count(role) > 1:
            raise UsageError(f"roles: only one seat can be {ROLE_NAMES[role]}.")
    if PERCIVAL in roles and MERLIN not in roles:
        raise UsageError("roles: percival needs merlin.")


def _check_assassin(roles: Sequence[int], seat: int | None) -> None:
    """`seat` is None while the roles have yet to be shuffled."""
    if MERLIN not in roles:
        raise UsageError("assassin: there is none in a game without merlin.")
    if seat is not None and roles[seat] < ASSASSIN:
        raise UsageError(f"assassin: seat {seat} is {ROLE_NAMES[roles[seat]]}, who is not Evil.")
    if seat is not None and ASSASSIN in roles and roles[seat] != ASSASSIN:
        raise UsageError(f"assassin: roles gives that role to seat {roles.index(ASSASSIN)}.")


GAME = Avalon
