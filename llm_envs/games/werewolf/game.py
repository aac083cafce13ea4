"""Werewolf, the folk game that grew from Dimitry Davidoff's Mafia.

A few werewolves, who know one another, hide in a village. Each night they confer and kill, while a
seer learns whether one player is a werewolf and a doctor protects one. Each day all talk, and then
vote one player out. The village wins when no werewolf is left, and the werewolves when they are as
many as the rest. Each winner gets +1, each loser -1.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from llm_envs.compiled.record import as_bytes
from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVERYONE
from llm_envs.core.settings import Settings
from llm_envs.games.social.base import ScriptedSeat, SocialGame, Talk
from llm_envs.games.social.table import NONE
from llm_envs.games.werewolf import observe, rules, worlds
from llm_envs.games.werewolf.state import (
    ACTIONS,
    CAST,
    DOCTOR,
    MAX_DAYS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    ROLE_NAMES,
    SEER,
    VILLAGER,
    WEREWOLF,
    Phase,
    Public,
    Reveal,
    WerewolfState,
)
from llm_envs.games.werewolf.text import WerewolfWording


class Options(Settings):
    players: int = Field(
        7, ge=MIN_PLAYERS, le=MAX_PLAYERS, description=f"{MIN_PLAYERS} to {MAX_PLAYERS}."
    )
    talk: Talk = 1
    werewolves: int | None = Field(
        None, ge=1, description="Fewer than half of the players. By default (players + 1) // 4."
    )
    seers: int = Field(1, ge=0, description="0 or more.")
    doctors: int = Field(1, ge=0, description="0 or more. The remaining seats are villagers.")
    ties: Literal["random", "nobody"] = Field(
        "random",
        description="Whom a tied vote eliminates: random, for one of the tied, or nobody.",
    )
    self_protect: bool = Field(True, description="true or false: may a doctor choose themselves?")
    reveal: Literal["nothing", "side", "role"] = Field(
        "nothing", description="What a death shows: nothing, side or role."
    )
    last_word: bool = Field(
        True, description="true or false: does the day's first speaker speak again before the vote?"
    )

    @model_validator(mode="after")
    def _roles_fit(self) -> Self:
        # Stored as a number, so that a result says what was played.
        self.__dict__["werewolves"] = werewolves = self.werewolves or (self.players + 1) // 4
        if 2 * werewolves >= self.players:
            most = (self.players - 1) // 2
            raise ValueError(f"with players={self.players}, werewolves runs from 1 to {most}")
        if (seats := werewolves + self.seers + self.doctors) > self.players:
            raise ValueError(
                f"werewolves, seers and doctors add up to {seats}, but players={self.players}"
            )
        return self

    def roles(self) -> list[int]:
        roles = [WEREWOLF] * (self.werewolves or 0) + [SEER] * self.seers + [DOCTOR] * self.doctors
        return roles + [VILLAGER] * (self.players - len(roles))


class Setup(Settings):
    roles: tuple[Literal["villager", "seer", "doctor", "werewolf"], ...] | None = Field(
        None, description=f"For each seat one of {', '.join(ROLE_NAMES)}."
    )
    first_speaker: ScriptedSeat = None


class Werewolf(SocialGame[WerewolfState]):
    """Vote out the werewolves by day, or outlast the village by night."""

    name = "werewolf"
    options_type = Options
    earlier_options: ClassVar[Mapping[str, Any]] = {"last_word": False}
    setup_type = Setup
    rules = rules
    view = observe
    worlds = worlds
    cast = CAST
    public_type = Public
    view_type = observe.View
    max_votes = MAX_DAYS

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.actions = ACTIONS
        self.wording = WerewolfWording(options)

    def prepare(self, state: WerewolfState, setup: Setup) -> None:
        roles, most = self.seat_players(state, self.options.roles(), setup.roles), self.seats - 1
        if not 1 <= (werewolves := roles.count(WEREWOLF)) <= most // 2:
            raise UsageError(
                f"roles: with players={self.seats}, 1 to {most // 2} are werewolves,"
                f" not {werewolves}."
            )
        for seat in range(MAX_PLAYERS):
            as_bytes(state.secrets[seat])[:] = NONE
        state.first_speaker = self.scripted_seat("first_speaker", setup.first_speaker)
        state.reveal = Reveal[self.options.reveal.upper()]
        state.ties_spare = self.options.ties == "nobody"
        state.self_protect = self.options.self_protect
        state.last_word = self.options.last_word and self.options.talk > 0

    def listeners(self, state: WerewolfState) -> int:
        return state.pack if state.phase == Phase.CONFERENCE else EVERYONE


GAME = Werewolf
