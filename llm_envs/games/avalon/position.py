"""A reader's position in Avalon, from the events that they see."""

from dataclasses import dataclass

from llm_envs.core.events import Event
from llm_envs.games.avalon import state
from llm_envs.games.social.position import SocialPosition
from llm_envs.games.social.table import NONE
from llm_envs.games.social.talk import Claim, InPlay


@dataclass(slots=True)
class Quest:
    terms: state.QuestTerms
    team: int = 0
    """The team that went, or that is now proposed."""
    result: state.QuestResult | None = None


class AvalonPosition(SocialPosition):
    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.cast: tuple[InPlay, ...] = ()
        self.quests: list[Quest] = []
        self.quest = self.rejections = self.succeeded = self.failed = 0
        self.leader = self.assassin = self.assassinated = NONE
        self.approvers = self.rejecters = 0
        """The last vote, until the next proposal."""
        self.role_claims: dict[int, int] = {}
        """Each seat's latest."""
        self.seen_evil = self.seen_merlin = 0
        self.cards: dict[int, state.QuestCard] = {}
        """By seat, those of the last quest that the reader saw, until the next proposal."""

    def follow(self, event: Event) -> None:
        match data := event.data:
            case Claim():
                self.role_claims[event.seat] = data.claimed
            case state.NewLeader():
                self.leader, self.quest, self.rejections = event.seat, data.quest, data.rejections
                self.quests[data.quest].team = 0
            case state.Proposal():
                self.quests[self.quest].team = data.team
                self.approvers = self.rejecters = 0
                self.cards.clear()
            case state.Vote():
                self.approvers, self.rejecters = data.approvers, data.rejecters
            case state.QuestTerms():
                self.quests.append(Quest(data))
            case InPlay():
                self.cast += (data,)
            case state.QuestResult():
                self.quests[data.quest].result = data
                if data.failed:
                    self.failed += 1
                else:
                    self.succeeded += 1
            case state.Hunt():
                self.assassin = event.seat
                if self.leader == NONE:  # The assassin leads Evil's conference.
                    self.leader = event.seat
            case state.Assassination():
                self.assassinated = data.target
            case state.RoleDealt():
                self.roles[event.seat] = data.role
            case state.EvilShown():
                self.seen_evil |= data.seats & ~sum(1 << seat for seat in self.roles)
                self.leader = NONE
            case state.SeesEvil():
                self.seen_evil |= data.seats
            case state.SeesMerlin():
                self.seen_merlin |= data.seats
            case state.QuestCard():
                self.cards[event.seat] = data
