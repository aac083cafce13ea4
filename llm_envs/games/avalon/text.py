"""Avalon in words: the moves, the questions, the rules, the events and the position."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from llm_envs.compiled.record import view_as
from llm_envs.core.events import Event, agent_name
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import Mention, Narrator
from llm_envs.games.avalon import parse, state
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.position import AvalonPosition
from llm_envs.games.avalon.state import (
    ASSASSIN,
    ATTEMPTS,
    GOAL,
    MAX_PLAYERS,
    MERLIN,
    MINION,
    MORDRED,
    MORGANA,
    OBERON,
    PERCIVAL,
    ROLE_NAMES,
    SERVANT,
    Ending,
    Phase,
)
from llm_envs.games.social import beliefs
from llm_envs.games.social.narrator import SocialNarrator
from llm_envs.games.social.phrases import (
    CACHE_SIZE,
    Phrase,
    agent_list,
    cast_list,
    counted,
    own_role,
    remark_names,
    role_claim,
    seat_list,
    talk_phrase,
    turns_in_words,
)
from llm_envs.games.social.table import End
from llm_envs.games.social.talk import Claim, InPlay
from llm_envs.games.social.wording import SocialWording

if TYPE_CHECKING:
    from llm_envs.games.avalon.game import Options

_TITLES = (
    *("Merlin", "Percival", "a Servant"),
    *("the Assassin", "a Minion", "Morgana", "Mordred", "Oberon"),
)
_QUESTIONS: dict[int, str] = {
    Phase.PROPOSAL: "You lead. Propose a team of {0} players.",
    Phase.DISCUSSION: "It is your turn in the discussion before the vote.",
    Phase.VOTE: "Vote on the proposed team.",
    Phase.QUEST: "You are on the quest. Play a card.",
    Phase.CONFERENCE: "Three quests have succeeded, and Evil confers. Accuse the player whom you"
    " take for Merlin, or pass.",
    Phase.ASSASSINATION: "Three quests have succeeded. Name Merlin, and Evil wins.",
    Phase.OVER: "The game is over.",
}
# From eight players on there are too many teams to list.
_MOST_LISTED_AT = 7
_PROPOSALS = (
    "Proposals: in seat order, a leader proposes a team for the quest, with or without themselves."
    " All players vote at once, and the votes are then shown. The team needs more than half. The"
    " lead moves on after every proposal."
)
_CONFERENCE = (
    " Before that guess the Evil players show themselves{}, and the guess must be a Good player."
)
_ENDINGS = {
    Ending.THREE_SUCCESSES: "Good wins: three quests have succeeded.",
    Ending.THREE_FAILS: "Evil wins: three quests have failed.",
    Ending.FIVE_REJECTIONS: "Evil wins: five teams in a row are rejected.",
    Ending.MERLIN_ASSASSINATED: "Evil wins: the assassin has found Merlin.",
}
_HEADING = (
    "Public record, by seat number:\nQuest.Proposal | Leader | Team | Approve | Reject | Outcome"
)


class AvalonWording(SocialWording):
    view_type = View
    questions = _QUESTIONS
    silent = frozenset((Phase.VOTE, Phase.QUEST))
    vote_phase, seekers = Phase.VOTE, (state.SERVANT, state.PERCIVAL)
    move_fields = ("vote", "card", "claim", "role", "team", "players", "members", "seats")

    def __init__(self, options: "Options") -> None:
        super().__init__(_rulebook(options), _move_names(options.players), options.talk)
        self._players, self._explained = options.players, frozenset(options.roles())

    def narrator(self, reader: int) -> Narrator:
        return AvalonNarrator(self._players, self._explained)

    def narrate(self, event: Event) -> str:
        return _phrase(event).sentence

    def blanks(self, view: Array) -> Sequence[object]:
        return (view_as(View, view).team_size,)

    def choices(self, observation: Observation) -> str:
        if self._players <= _MOST_LISTED_AT or self.phase(observation) != Phase.PROPOSAL:
            return super().choices(observation)
        seats = " <seat>" * view_as(View, observation["observation"]).team_size
        return f"Legal moves: propose{seats}, with different seats from 0 to {self._players - 1}."

    def find(self, text: str, observation: Observation) -> Iterable[Mention]:
        return parse.find(text, self.phase(observation), self.seat(observation))


@lru_cache(CACHE_SIZE)
def _phrase(event: Event) -> Phrase:
    return _public(event) or _private(event) or talk_phrase(event, _TITLES)


def _public(event: Event) -> Phrase | None:
    seat, who = event.seat, agent_name(event.seat)
    match event.data:
        case state.QuestTerms(quest=quest, team_size=size, fails_needed=needed):
            limit = counted(needed, "Fail")
            return Phrase(f"Quest {quest + 1} takes {size} players, and fails with {limit}.")
        case state.NewLeader(quest=quest, rejections=rejections):
            return Phrase(
                f"Quest {quest + 1}, proposal {rejections + 1}: {who} leads.",
                f"\n{quest + 1}.{rejections + 1} | {seat}",
            )
        case state.Proposal(team=team):
            return Phrase(f"{who} proposes {agent_list(team)}.", f" | {seat_list(team)}")
        case state.Vote(approvers=yes, rejecters=no, rejections=rejections, approved=approved):
            outcome = "approved" if approved else "rejected"
            count = "" if approved else f" ({rejections} of {ATTEMPTS})"
            return Phrase(
                f"Approve: {seat_list(yes)}. Reject: {seat_list(no)}."
                f" The team is {outcome}{count}.",
                f" | {seat_list(yes)} | {seat_list(no)} | {outcome}",
            )
        case state.QuestResult(quest=quest, fails=fails, failed=failed):
            result = f"{'failed' if failed else 'succeeded'} with {counted(fails, 'Fail')}"
            return Phrase(f"Quest {quest + 1} {result}.", f"; quest {result}")
        case state.EvilShown(seats=seats):
            sentence = f"Evil shows itself: {agent_list(seats)}."
            return Phrase(sentence, f"\n{sentence}")
        case state.Hunt():
            sentence = f"{who} is the assassin, and must name Merlin."
            return Phrase(sentence, f"\n{sentence}")
        case state.Assassination(target=target):
            sentence = f"{who} names {agent_name(target)}."
            return Phrase(sentence, f"\n{sentence}")
        case End(ending=ending):
            return Phrase(_ENDINGS[Ending(ending)])
    return None


def _private(event: Event) -> Phrase | None:
    who = agent_name(event.seat)
    match event.data:
        case state.RoleDealt(role=role, is_assassin=is_assassin):
            title = f"{_TITLES[role]} ({'Evil' if role >= ASSASSIN else 'Good'})"
            if is_assassin and role != ASSASSIN:
                title += ", and also the assassin"
            return own_role(who, title)
        case state.SeesEvil(seats=seats):
            verb = "are" if seats.bit_count() > 1 else "is"
            return _known(who, f"{agent_list(seats)} {verb} Evil")
        case state.SeesMerlin(seats=seats) if seats.bit_count() > 1:
            return _known(who, f"one of {agent_list(seats)} is Merlin, and the other Morgana")
        case state.SeesMerlin(seats=seats):
            return _known(who, f"{agent_list(seats)} is Merlin")
        case state.QuestCard(quest=quest, is_fail=is_fail):
            card = "Fail" if is_fail else "Success"
            return Phrase(f"{who} plays {card}.", f"\nQuest {quest + 1}: you played {card}.")
    return None


def _known(who: str, fact: str) -> Phrase:
    return Phrase(f"{who} knows that {fact}.", f" You know that {fact}.")


def _move_names(players: int) -> list[str]:
    """The names of the moves, in the order of their actions."""
    return [
        *remark_names(MAX_PLAYERS),
        *(f"claim {role}" for role in ROLE_NAMES),
        *("reject", "approve", "success", "fail"),
        *(f"assassinate {seat}" for seat in range(MAX_PLAYERS)),
        *(f"propose {seat_list(team)}" for team in state.teams_for(players)),
    ]


def _role_rules(roles: Collection[int]) -> str:
    """What each of the roles in play knows, and whether there is an assassination."""
    but_mordred = " except Mordred" if MORDRED in roles else ""
    seen = "Merlin and Morgana, but not which is which" if MORGANA in roles else "Merlin"
    good = {
        SERVANT: "Servants know nobody",
        MERLIN: f"Merlin knows the Evil players{but_mordred}",
        PERCIVAL: f"Percival sees {seen}",
    }
    evil = ", ".join(
        "Minions" if role == MINION else _TITLES[role] for role in sorted(roles) if role >= ASSASSIN
    )
    text = (
        f"Good's roles: {'; '.join(rule for role, rule in good.items() if role in roles)}."
        f" Evil's roles: {evil}. The Evil players know one another's seats"
    )
    if OBERON in roles:
        text += ", except Oberon, who neither knows the others nor is known to them"
    text += ". Good wins if 3 quests succeed"
    if MERLIN in roles:
        text += ", unless the assassin, an Evil player, then names Merlin in one guess"
    return text + "."


def _rulebook(options: "Options") -> str:
    """The rules as a player is told them."""
    players, talk, roles = options.players, options.talk, _role_rules(set(options.roles()))
    if options.merlin and options.conference:
        roles += _CONFERENCE.format(" and confer aloud" if talk else "")
    evil = state.EVIL_SEATS[players]
    sizes = ", ".join(map(str, state.TEAM_SIZES[players]))
    parts = [
        f"You are playing Avalon, a board game of hidden roles, with {players} players: player_0"
        f" to player_{players - 1}. A number in a move is a player's seat. {players - evil} are"
        f" Good and {evil} are Evil.",
        roles,
        _PROPOSALS,
        f"Quests: the five quests take teams of {sizes}. Each member of an approved team secretly"
        " plays Success or Fail. Good must play Success; Evil may play either. Only the number of"
        " Fails is shown. One Fail fails a quest"
        + (", except quest 4, which takes two." if players >= 7 else "."),
        "Evil wins if 3 quests fail, or if 5 proposals for one quest are rejected. You win or lose"
        " with your side.",
    ]
    if talk:
        parts.append(
            f"Talk: before each vote every player has {turns_in_words(talk)}, in which they"
            " may accuse another player of being Evil, vouch for one, or claim a role. Anybody may"
            " lie."
        )
    return "\n".join([*parts, beliefs.request("Evil", deaths=False)])


class AvalonNarrator(SocialNarrator):
    phrase = staticmethod(_phrase)

    def __init__(self, players: int, explained: frozenset[int]) -> None:
        """`explained` are the roles in the rules, from which a set-up may depart."""
        super().__init__(players)
        self._explained = explained
        self._position = AvalonPosition(players)

    def follow(self, event: Event) -> None:
        self._position.follow(event)
        data = event.data
        if type(data) is Claim:
            self.talk.note_claims(event.seat, role_claim(_TITLES[data.claimed]))
        elif type(data) is state.NewLeader:
            self.talk.label = f"[{data.quest + 1}.{data.rejections + 1}] "

    def summary(self) -> str:
        at = self._position
        quest, board = (
            at.quests[at.quest],
            _board(at.cast, self._explained, at.succeeded, at.failed),
        )
        if quest.result:
            return f"{board}\n\n{_HEADING}"
        standing = _standing(at.quest, quest.terms.team_size, at.rejections, at.leader)
        team = f" Team: {seat_list(quest.team)}." if quest.team else ""
        return f"{board}{standing}{team}\n\n{_HEADING}"


@lru_cache(CACHE_SIZE)
def _board(cast: tuple[InPlay, ...], explained: frozenset[int], succeeded: int, failed: int) -> str:
    roles = {each.role for each in cast}
    amended = "" if roles == explained else f" In this game: {_role_rules(roles)}"
    return (
        f"Roles in play: {cast_list(cast, _TITLES)}.{amended}\n"
        f"Quests: {succeeded} of {GOAL} succeeded, {failed} of {GOAL} failed."
    )


@lru_cache(CACHE_SIZE)
def _standing(quest: int, team_size: int, rejections: int, leader: int) -> str:
    return (
        f"\nQuest {quest + 1} takes {team_size} players. Proposal {rejections + 1} of {ATTEMPTS}."
        f" Leader: {agent_name(leader)}."
    )
