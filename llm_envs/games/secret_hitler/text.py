"""Secret Hitler in words: the moves, the questions, the rules, the events and the position.

All is written in the classic words, which a theme may then replace.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from llm_envs.compiled.record import view_as
from llm_envs.core.events import Event, agent_name
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import Mention, Narrator
from llm_envs.games.secret_hitler import parse, state
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.position import SecretHitlerPosition
from llm_envs.games.secret_hitler.state import (
    CHAOS_AT,
    FASCIST,
    FASCIST_GOAL,
    HAND,
    HITLER,
    LIBERAL,
    LIBERAL_GOAL,
    MAX_PLAYERS,
    PARTIES,
    Ending,
    Phase,
    Power,
    hand_name,
    pile_name,
)
from llm_envs.games.secret_hitler.theme import THEMES
from llm_envs.games.social import beliefs
from llm_envs.games.social.narrator import SocialNarrator
from llm_envs.games.social.phrases import (
    CACHE_SIZE,
    Phrase,
    counted,
    noted,
    own_role,
    remark_names,
    seat_list,
    talk_phrase,
    turns_in_words,
)
from llm_envs.games.social.table import NONE, End
from llm_envs.games.social.talk import Claim, Lie
from llm_envs.games.social.wording import SocialWording

SEAT_VERBS = ("nominate", "investigate", "special election", "execute")
MOVES = [
    *remark_names(MAX_PLAYERS),
    "nein",
    "ja",
    *(f"{verb} {party}" for verb in ("discard", "enact") for party in PARTIES),
    "veto",
    "reject veto",
    "accept veto",
    *(f"claim {hand_name(hand, cards)}" for cards in (HAND, HAND - 1) for hand in range(cards + 1)),
    *(f"claim {party}" for party in PARTIES),
    *(f"{verb} {seat}" for verb in SEAT_VERBS for seat in range(MAX_PLAYERS)),
]
"""The names of the moves, in the order of their actions."""

_QUESTIONS: dict[int, str] = {
    Phase.NOMINATION: "You stand for President. Nominate a Chancellor.",
    Phase.DISCUSSION: "It is your turn in the discussion before the vote.",
    Phase.VOTE: "Vote on {0} as President with {1} as Chancellor.",
    Phase.DISCARD: "You drew {2}. Discard one card; {1} gets the other two.",
    Phase.ENACTMENT: "You hold {3}. Enact one card; the other is discarded.",
    Phase.VETO: "You passed {3}, and {1} asks for a veto.",
    Phase.DRAW_CLAIM: "Tell the table, truly or not, which three cards you drew.",
    Phase.RECEIPT_CLAIM: "Tell the table, truly or not, which two cards you received.",
    Phase.PEEK_CLAIM: "Tell the table, truly or not, which three cards you saw, in any order.",
    Phase.PARTY_CLAIM: "Tell the table, truly or not, the party of {4}.",
    Phase.INVESTIGATION: "You must investigate a player.",
    Phase.SPECIAL_ELECTION: "You must pick the next candidate for President.",
    Phase.EXECUTION: "You must execute a player.",
    Phase.OVER: "The game is over.",
}
_POWERS = {
    Power.PEEK: "privately peek at the top three cards",
    Power.INVESTIGATION: "investigate a player not yet investigated, privately learning their party"
    " (Hitler's is Fascist)",
    Power.SPECIAL_ELECTION: "pick any other player as the next candidate, after whom the usual"
    " order resumes",
    Power.EXECUTION: "execute a player, who then neither speaks, votes nor holds office, and whose"
    " role stays hidden",
}
_PLAY = (
    "The Liberals win with 5 Liberal policies, or if Hitler is executed. The Fascists win with 6"
    " Fascist policies, or if Hitler is elected Chancellor once 3 Fascist policies are enacted."
    " You win or lose with your team, even when dead.",
    "Elections: in seat order, a player stands for President and nominates a Chancellor. The"
    " last elected Chancellor is term-limited and cannot be nominated, and so is the last elected"
    " President while more than 5 players remain. All living players vote at once, and the votes"
    " are then shown. The government needs more than half. Each failure adds 1 to the tracker. At"
    " 3 comes chaos: the top card is enacted, gives no power, and ends all term limits. Any"
    " policy resets the tracker.",
    "Policies: the deck starts with 6 Liberal (L) and 11 Fascist (F) cards. An elected President"
    " draws three and discards one, and the Chancellor enacts one of the other two, in secret and"
    " in silence. When fewer than three cards remain, the discards are shuffled back in.",
    "Once 5 Fascist policies are enacted, the Chancellor may ask for a veto. If the President"
    " agrees, both cards are discarded and the tracker gains 1; if not, the Chancellor must enact"
    " one.",
)
_PARTY_TITLES = ("Fascist", "Liberal")
_TITLES = ("a Fascist", "a Liberal", "Hitler")
_ENDINGS = {
    Ending.LIBERAL_POLICIES: "The Liberals win: five Liberal policies are enacted.",
    Ending.HITLER_EXECUTED: "The Liberals win: Hitler is executed.",
    Ending.FASCIST_POLICIES: "The Fascists win: six Fascist policies are enacted.",
    Ending.HITLER_ELECTED: "The Fascists win: Hitler is elected Chancellor.",
}
_HEADING = "Public record, by seat number:\nElection | President | Chancellor | Ja | Nein | Outcome"


class SecretHitlerWording(SocialWording):
    view_type = View
    questions = _QUESTIONS
    silent = frozenset((Phase.VOTE, Phase.DISCARD, Phase.ENACTMENT, Phase.VETO))
    vote_phase, seekers = Phase.VOTE, (state.LIBERAL,)
    move_fields = (
        *("vote", "policy", "card", "tile", "claim", "cards"),
        *("nominee", "candidate", "chancellor"),
    )

    def __init__(self, players: int, talk: int, theme: str) -> None:
        self._players, self._theme_name = players, theme
        self._theme = THEMES[theme]
        super().__init__(_rulebook(players, talk), MOVES, talk, self._theme)

    def role(self, observation: Observation) -> int:
        return int(view_as(View, observation["observation"]).roles[self.seat(observation)])

    def narrator(self, reader: int) -> Narrator:
        return SecretHitlerNarrator(self._players, self._theme_name)

    def narrate(self, event: Event) -> str:
        return _phrase(event, self._theme_name).sentence

    def blanks(self, view: Array) -> Sequence[object]:
        seen = view_as(View, view)
        now = seen.election
        return (
            agent_name(seen.president),
            agent_name(seen.chancellor),
            self._theme(hand_name(seen.drawn.item(now), HAND)),
            self._theme(hand_name(seen.passed.item(now), HAND - 1)),
            agent_name(seen.targets.item(now)),
        )

    def find(self, text: str, observation: Observation) -> Iterable[Mention]:
        return parse.find(text, self.phase(observation))


class SecretHitlerNarrator(SocialNarrator):
    def __init__(self, players: int, theme: str) -> None:
        super().__init__(players)
        self._position, self._theme = SecretHitlerPosition(players), theme

    def phrase(self, event: Event) -> Phrase:
        return _phrase(event, self._theme)

    def follow(self, event: Event) -> None:
        self._position.follow(event)
        if type(event.data) is state.Candidacy:
            self.talk.label = f"[{event.data.election + 1}] "

    def summary(self) -> str:
        theme, at = self._theme, self._position
        return (
            f"{_board(theme, *at.tracks, at.tracker, at.deck_size)}"
            f"{_offices(theme, at.president, at.chancellor, at.in_office, at.term_limited)}"
            f"{_standing(theme, at.dead, at.not_hitler)}"
        )


@lru_cache(CACHE_SIZE)
def _board(theme: str, fascist: int, liberal: int, tracker: int, deck: int) -> str:
    return THEMES[theme](
        f"Policies: {liberal} of {LIBERAL_GOAL} Liberal, {fascist} of {FASCIST_GOAL} Fascist."
        f" Tracker: {tracker} of {CHAOS_AT}. Deck: {deck} cards.\n"
    )


@lru_cache(CACHE_SIZE)
def _offices(theme: str, president: int, chancellor: int, in_office: bool, barred: int) -> str:
    text = f"{'In office' if in_office else 'Standing'}: {agent_name(president)} as President"
    text += "." if chancellor == NONE else f", {agent_name(chancellor)} as Chancellor."
    return THEMES[theme](f"{text} Term-limited: {seat_list(barred)}." if barred else text)


@lru_cache(CACHE_SIZE)
def _standing(theme: str, dead: int, not_hitler: int) -> str:
    facts = (("Dead", dead), ("Known not to be Hitler", not_hitler))
    lines = "".join(f"\n{fact}: {seat_list(seats)}." for fact, seats in facts if seats)
    return THEMES[theme](f"{lines}\n\n{_HEADING}")


@lru_cache(CACHE_SIZE)
def _phrase(event: Event, theme: str) -> Phrase:
    sentence, entry, spoken = _public(event) or _private(event) or talk_phrase(event, _TITLES)
    return Phrase(THEMES[theme](sentence), THEMES[theme](entry), spoken)


def _public(event: Event) -> Phrase | None:
    seat, who = event.seat, agent_name(event.seat)
    match event.data:
        case Claim(topic=topic, claimed=claimed):
            what = _claimed(topic, claimed)
            return Phrase(f"{who} claims: {what}.", f"; {seat} claims: {what}")
        case state.Candidacy(election=election):
            return Phrase(
                f"Election {election + 1}: {who} stands for President.",
                f"\n{election + 1} | {seat}",
            )
        case state.Nomination(nominee=nominee):
            return Phrase(f"{who} nominates {agent_name(nominee)} for Chancellor.", f" | {nominee}")
        case state.Vote(ja=ja, nein=nein, tracker=tracker, elected=elected):
            result = "is elected" if elected else f"fails (tracker {tracker} of {CHAOS_AT})"
            return Phrase(
                f"Ja: {seat_list(ja)}. Nein: {seat_list(nein)}. The government {result}.",
                f" | {seat_list(ja)} | {seat_list(nein)} | {'elected' if elected else 'failed'}",
            )
        case state.NotHitler():
            return Phrase(f"{who} is not Hitler.")
        case state.LegislativeSession():
            return Phrase(f"{who} draws three cards.")
        case state.Enactment(party=party, on_track=count):
            policy = f"{_PARTY_TITLES[party]} policy"
            return Phrase(f"{who} enacts a {policy}, which makes {count}.", f"; {policy}")
        case state.Chaos(party=party, on_track=count):
            policy = f"{_PARTY_TITLES[party]} policy"
            return Phrase(
                f"Chaos: the top card is enacted, a {policy}, which makes {count}.",
                f"; chaos: {policy}",
            )
        case state.VetoRequest():
            return Phrase(f"{who} asks for a veto.", "; veto asked")
        case state.VetoAnswer(accepted=False):
            return Phrase(f"{who} rejects the veto.", ", rejected")
        case state.VetoAnswer(tracker=tracker):
            return Phrase(
                f"{who} accepts the veto (tracker {tracker} of {CHAOS_AT}).", ", accepted"
            )
        case state.Reshuffle(deck_size=cards):
            is_first = cards == state.LIBERAL_CARDS + state.FASCIST_CARDS
            return Phrase(
                f"A deck of {cards} cards is shuffled.", "" if is_first else "; reshuffle"
            )
        case state.Peek():
            return Phrase(f"{who} peeks at the top three cards.", f"; {seat} peeks")
        case state.Investigation(target=target):
            return _power_used(seat, "investigates", target)
        case state.SpecialElection(target=target):
            return _power_used(seat, "gives the next candidacy to", target)
        case state.Execution(target=target):
            return _power_used(seat, "executes", target)
        case End(ending=ending):
            return Phrase(_ENDINGS[Ending(ending)])
    return None


def _private(event: Event) -> Phrase | None:
    who = agent_name(event.seat)
    match event.data:
        case state.RoleDealt(role=role):
            return own_role(who, _TITLES[role])
        case state.Ally(ally=ally, role=role):
            fact = f"{agent_name(ally)} is {_TITLES[role]}."
            return Phrase(f"{who} knows that {fact}", f" {fact}")
        case state.HandDrawn(election=election, hand=hand):
            return _noted(election, who, f"drew {hand_name(hand, HAND)}")
        case state.PolicyDiscarded(election=election, party=party):
            what = f"discarded {hand_name(party, 1)}"
            return Phrase(_noted(election, who, what).sentence, f" You {what}.")
        case state.HandReceived(election=election, hand=hand):
            return _noted(election, who, f"received {hand_name(hand, HAND - 1)}")
        case state.TopCards(election=election, pile=pile):
            return _noted(election, who, f"saw {pile_name(pile, HAND)} on the deck, top first")
        case state.Finding(election=election, target=target, party=party):
            what = f"found that {agent_name(target)} is of the {_PARTY_TITLES[party]} party"
            return _noted(election, who, what)
        case Lie(topic=topic, truth=truth, when=election):
            lied = _noted(election, who, f"lied, and the truth is: {_claimed(topic, truth)}")
            return Phrase(lied.sentence)
        case state.DeckOrder(pile=pile, deck_size=cards):
            return Phrase(f"The deck, top first: {pile_name(pile, cards)}.")
    return None


def _claimed(topic: int, value: int) -> str:
    if topic == Phase.PARTY_CLAIM:
        return f"found {_PARTY_TITLES[value]}"
    if topic == Phase.RECEIPT_CLAIM:
        return f"received {hand_name(value, HAND - 1)}"
    return f"{'drew' if topic == Phase.DRAW_CLAIM else 'saw'} {hand_name(value, HAND)}"


def _power_used(seat: int, verb: str, target: int) -> Phrase:
    return Phrase(f"{agent_name(seat)} {verb} {agent_name(target)}.", f"; {seat} {verb} {target}")


def _noted(election: int, who: str, what: str) -> Phrase:
    return noted(f"Election {election + 1}", who, what)


def _rulebook(players: int, talk: int) -> str:
    parts = [_teams(players), *_PLAY, _powers(players)]
    if talk:
        turns = turns_in_words(talk)
        parts.append(
            f"Talk: before each vote every living player has {turns}, in which they may accuse"
            " another player of being on the Fascist team or vouch for one. The President and the"
            " Chancellor each claim what cards they held, and a President claims what a power"
            " showed. Anybody may lie."
        )
    return "\n".join([*parts, beliefs.request("Fascist", deaths=True)])


def _teams(players: int) -> str:
    roles = state.roles_for(players)
    fascists = counted(roles.count(FASCIST), "Fascist")
    knowledge = (
        "The Fascist and Hitler know each other."
        if state.knows_team(HITLER, players)
        else "The Fascists know one another and Hitler, but Hitler does not know them."
    )
    return (
        f"You are playing Secret Hitler, a board game of hidden roles, with {players} players:"
        f" player_0 to player_{players - 1}. A number in a move is a player's seat. One team is"
        f" {roles.count(LIBERAL)} Liberals, who know only their own role. The other is {fascists}"
        f" and Hitler. {knowledge}"
    )


def _powers(players: int) -> str:
    slots: dict[Power, list[str]] = {}
    for count in range(1, FASCIST_GOAL):
        if (power := state.power_for(players, count)) != Power.NONE:
            slots.setdefault(power, []).append(str(count))
    lines = (f"- N = {' or '.join(counts)}: {_POWERS[power]}." for power, counts in slots.items())
    opening = "Powers: when a government enacts Fascist policy number N, its President must:"
    return "\n".join([opening, *lines])
