"""A reader's position in Secret Hitler, from the events that they see."""

from llm_envs.core.events import Event
from llm_envs.games.secret_hitler import state
from llm_envs.games.social.position import SocialPosition
from llm_envs.games.social.table import NONE
from llm_envs.games.social.talk import Claim


class SecretHitlerPosition(SocialPosition):
    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.election = self.tracker = self.deck_size = 0
        self.tracks = [0, 0]
        """The policies enacted, by party."""
        self.president = self.chancellor = NONE
        self.in_office = False
        """False while those two are only candidates."""
        self.term_limited = self.dead = self.not_hitler = 0
        self.ja = self.nein = 0
        """The last vote, until the next nomination."""
        self.hand_claims: dict[int, Claim] = {}
        """What the last government says that it held, by seat."""
        self.parties: dict[int, int] = {}
        """What the reader's investigations found, by seat."""
        self.cards_seen: Event | None = None
        """The last event that showed the reader cards, until the next nomination."""

    def follow(self, event: Event) -> None:
        # Every text passes through here, and a bare class pattern is quicker than capturing fields.
        match data := event.data:
            case state.Candidacy():
                self.election, self.term_limited = data.election, data.term_limited
                self.president, self.chancellor, self.in_office = event.seat, NONE, False
            case state.Nomination():
                self.chancellor, self.cards_seen = data.nominee, None
                self.ja = self.nein = 0
            case state.Vote():
                self.ja, self.nein = data.ja, data.nein
                if data.elected:
                    self.in_office, self.term_limited, self.hand_claims = True, 0, {}
                else:
                    self.tracker = data.tracker
            case Claim():
                if data.topic in (state.Phase.DRAW_CLAIM, state.Phase.RECEIPT_CLAIM):
                    self.hand_claims[event.seat] = data
            case state.LegislativeSession() | state.Reshuffle():
                self.deck_size = data.deck_size
            case state.Enactment():
                self.tracks[data.party], self.tracker = data.on_track, 0
            case state.Chaos():
                self.tracks[data.party], self.tracker = data.on_track, 0
                self.deck_size = data.deck_size
            case state.NotHitler():
                self.not_hitler |= 1 << event.seat
            case state.Execution():
                self.dead |= 1 << data.target
            case state.VetoAnswer():
                self.tracker = data.tracker
            case state.RoleDealt():
                self.roles[event.seat] = data.role
            case state.Ally():
                self.roles[data.ally] = data.role
            case state.Finding():
                self.parties[data.target] = data.party
            case state.HandDrawn() | state.HandReceived() | state.TopCards():
                self.cards_seen = event
