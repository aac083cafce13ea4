"""A reader's position in Werewolf, from the events that they see."""

from typing import NamedTuple

from llm_envs.compiled.seats import seats_in
from llm_envs.core.events import Event
from llm_envs.games.social.position import SocialPosition
from llm_envs.games.social.table import NONE
from llm_envs.games.social.talk import OWN_ROLE, Claim, InPlay
from llm_envs.games.werewolf import state


class Death(NamedTuple):
    day: int
    by_night: bool


class WerewolfPosition(SocialPosition):
    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.cast: tuple[InPlay, ...] = ()
        self.day, self.is_night = 0, True
        self.alive = (1 << players) - 1
        self.deaths: dict[int, Death] = {}
        self.votes_against: dict[int, int] = {}
        """The voters against each seat in the last vote, until dawn."""
        self.role_claims: dict[int, int] = {}
        """Each seat's latest. A report is a claim to be a seer."""
        self.claimed_today = 0
        self.reported = [[0, 0] for _ in range(players)]
        """By speaker: the seats that it has reported innocent, and those reported as werewolves."""
        self.innocent = 0
        """The seats that the reader has learned are no werewolves."""
        self.attacked = self.protected = 0
        """What the reader saw of last night, until nightfall."""

    def follow(self, event: Event) -> None:
        match data := event.data:
            case Claim():
                self._claim(event.seat, data)
            case state.VotesAgainst():
                self.votes_against[event.seat] = data.voters
            case state.Nightfall():
                self.day, self.is_night = data.day, True
                self.attacked = self.protected = self.claimed_today = 0
            case state.Dawn():
                self.is_night, self.votes_against = False, {}
                self._bury(data.victim, by_night=True)
            case state.Verdict():
                self._bury(data.eliminated, by_night=False)
            case InPlay():
                self.cast += (data,)
            case state.Unmasking():
                self._learn(event.seat, data.role)
            case state.RoleDealt():
                self.roles |= dict.fromkeys(seats_in(data.packmates), state.WEREWOLF)
                self.roles[event.seat] = data.role
            case state.Inspection():
                self._learn(data.target, state.WEREWOLF if data.is_werewolf else NONE)
            case state.Attack():
                self.attacked |= 1 << data.target
            case state.Protection():
                self.protected |= 1 << data.target

    def _claim(self, speaker: int, claim: Claim) -> None:
        self.claimed_today |= 1 << speaker
        if claim.topic == OWN_ROLE:
            self.role_claims[speaker] = claim.claimed
            return
        self.role_claims[speaker] = state.SEER
        reported, found = self.reported[speaker], claim.topic == state.Topic.FOUND_WEREWOLF
        reported[found] |= 1 << claim.claimed
        reported[not found] &= ~(1 << claim.claimed)

    def _learn(self, seat: int, role: int) -> None:
        """Note a seat's role. NONE is any role but the werewolf."""
        if role == NONE:
            self.innocent |= 1 << seat
        else:
            self.roles[seat] = role

    def _bury(self, seat: int, by_night: bool) -> None:
        if seat != NONE:
            self.alive &= ~(1 << seat)
            self.deaths[seat] = Death(self.day, by_night)
