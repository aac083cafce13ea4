"""Werewolf, the folk game that grew from Dimitry Davidoff's Mafia.

A few werewolves, who know one another, hide in a village. Each night they confer and kill, while a
seer learns whether one player is a werewolf and a doctor protects one. Each day all talk, and then
vote one player out. The village wins when no werewolf is left, and the werewolves when they are as
many as the rest. Each winner gets +1, each loser -1.
"""

from llm_envs.compiled.jit import Record
from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVERYONE
from llm_envs.games.social import view
from llm_envs.games.social.base import SocialGame
from llm_envs.games.werewolf import layout, rules
from llm_envs.games.werewolf.layout import WEREWOLF, Phase, Reveal
from llm_envs.games.werewolf.names import CAST
from llm_envs.games.werewolf.options import Options, Setup
from llm_envs.games.werewolf.text import WerewolfWording


class Werewolf(SocialGame):
    """Vote out the werewolves by day, or outlast the village by night."""

    name = "werewolf"
    options_type = Options
    setup_type = Setup
    rules = rules
    view = view
    cast = CAST
    view_fields = (*layout.PUBLIC, *layout.PRIVATE)

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.actions = layout.ACTIONS
        self.wording = WerewolfWording(options)

    def prepare(self, state: Record, setup: Setup) -> None:
        roles, most = self.seat_players(state, self.options.roles(), setup.roles), self.seats - 1
        if not 1 <= (werewolves := roles.count(WEREWOLF)) <= most // 2:
            raise UsageError(
                f"roles: with players={self.seats}, 1 to {most // 2} are werewolves,"
                f" not {werewolves}."
            )
        state["first_speaker"] = self.scripted_seat("first_speaker", setup.first_speaker)
        state["reveal"] = Reveal[self.options.reveal.upper()]
        state["ties_spare"] = self.options.ties == "nobody"
        state["self_protect"] = self.options.self_protect

    def listeners(self, state: Record) -> int:
        return int(state["pack"]) if state["phase"] == Phase.CONFERENCE else EVERYONE


GAME = Werewolf
