"""The Resistance: Avalon, by Don Eskridge.

Good is a majority who do not know one another; Evil's players do. In turn each player leads, and
proposes a team for the next of five quests, on which all vote. An approved team plays secret cards,
and Evil may play Fail. Three failed quests, or five rejections in one quest, win for Evil. Three
successes win for Good, unless the Assassin then names Merlin, who has known Evil all along. Each
winner gets +1, each loser -1.

The code and the text are this project's own. It is not affiliated with the game's author.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from llm_envs.compiled.record import as_bytes
from llm_envs.core.errors import UsageError
from llm_envs.core.settings import Settings
from llm_envs.games.avalon import observe, rules, worlds
from llm_envs.games.avalon.state import (
    ASSASSIN,
    CAST,
    EVIL_SEATS,
    MAX_PLAYERS,
    MAX_PROPOSALS,
    MERLIN,
    MIN_PLAYERS,
    MINION,
    PERCIVAL,
    PROPOSE,
    ROLE_NAMES,
    SERVANT,
    AvalonState,
    Public,
    teams_for,
)
from llm_envs.games.avalon.text import AvalonWording
from llm_envs.games.social.base import ScriptedSeat, SocialGame, Talk
from llm_envs.games.social.table import NONE

Role = Literal[
    "merlin", "percival", "servant", "assassin", "minion", "morgana", "mordred", "oberon"
]


class Options(Settings):
    players: int = Field(
        5, ge=MIN_PLAYERS, le=MAX_PLAYERS, description=f"{MIN_PLAYERS} to {MAX_PLAYERS}."
    )
    talk: Talk = 1
    merlin: bool = Field(True, description="true or false. Merlin brings the Assassin.")
    percival: bool = Field(False, description="true or false. Good, and sees Merlin.")
    morgana: bool = Field(False, description="true or false. Evil, and Merlin to Percival's eye.")
    mordred: bool = Field(False, description="true or false. Evil, and hidden from Merlin.")
    oberon: bool = Field(False, description="true or false. Evil, and a stranger to the others.")
    conference: bool = Field(
        True,
        description="true or false. Before the assassination Evil shows itself and confers, and"
        " must then name a Good player.",
    )

    @model_validator(mode="after")
    def _roles_fit(self) -> Self:
        if self.percival and not self.merlin:
            raise ValueError("percival needs merlin")
        if self.morgana + self.mordred + self.oberon > (seats := EVIL_SEATS[self.players]):
            raise ValueError(
                f"players={self.players} has {seats} Evil seats, too few for all of morgana,"
                " mordred and oberon"
            )
        return self

    def roles(self) -> list[int]:
        """The roles to deal. If the optional ones fill Evil's seats, one acts as the Assassin."""
        good = [role for role in ("merlin", "percival") if getattr(self, role)]
        evil = [role for role in ("morgana", "mordred", "oberon") if getattr(self, role)]
        seats = EVIL_SEATS[self.players]
        if self.merlin and len(evil) < seats:
            evil.append("assassin")
        evil += ["minion"] * (seats - len(evil))
        good += ["servant"] * (self.players - seats - len(good))
        return [ROLE_NAMES.index(role) for role in (*good, *evil)]


class Setup(Settings):
    roles: tuple[Role, ...] | None = Field(
        None, description=f"For each seat one of {', '.join(ROLE_NAMES)}."
    )
    first_leader: ScriptedSeat = None
    assassin: ScriptedSeat = None


class Avalon(SocialGame[AvalonState]):
    """Send loyal teams on quests and keep Merlin hidden, or sabotage them unnoticed."""

    name = "avalon"
    options_type = Options
    earlier_options: ClassVar[Mapping[str, Any]] = {"conference": False}
    setup_type = Setup
    rules = rules
    view = observe
    worlds = worlds
    cast = CAST
    public_type = Public
    view_type = observe.View
    max_votes = MAX_PROPOSALS

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.actions = PROPOSE + len(teams_for(self.seats))
        self.wording = AvalonWording(options)

    def prepare(self, state: AvalonState, setup: Setup) -> None:
        roles = self.seat_players(state, self.options.roles(), setup.roles)
        _check_roles(roles)
        for seat in range(MAX_PLAYERS):
            as_bytes(state.secrets[seat])[:] = NONE
        state.quest = state.rejections = 0
        state.score[:] = 0
        state.conference = self.options.conference
        state.leader = self.scripted_seat("first_leader", setup.first_leader)
        state.assassin = self.scripted_seat("assassin", setup.assassin)
        if setup.assassin is not None:
            _check_assassin(roles, setup.assassin if setup.roles else None)


def _check_roles(roles: Sequence[int]) -> None:
    evil, seats = sum(role >= ASSASSIN for role in roles), EVIL_SEATS[len(roles)]
    if evil != seats:
        raise UsageError(f"roles: with players={len(roles)}, {seats} are Evil, not {evil}.")
    for role in set(roles) - {SERVANT, MINION}:
        if roles.count(role) > 1:
            raise UsageError(f"roles: only one seat can be {ROLE_NAMES[role]}.")
    if PERCIVAL in roles and MERLIN not in roles:
        raise UsageError("roles: percival needs merlin.")


def _check_assassin(roles: Sequence[int], seat: int | None) -> None:
    """Refuse a scripted assassin who cannot be one. `seat` is None for shuffled roles."""
    if MERLIN not in roles:
        raise UsageError("assassin: there is none in a game without merlin.")
    if seat is not None and roles[seat] < ASSASSIN:
        raise UsageError(f"assassin: seat {seat} is {ROLE_NAMES[roles[seat]]}, who is not Evil.")
    if seat is not None and ASSASSIN in roles and roles[seat] != ASSASSIN:
        raise UsageError(f"assassin: roles gives that role to seat {roles.index(ASSASSIN)}.")


GAME = Avalon
