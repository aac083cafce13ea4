"""Werewolf in words: the moves, the questions, the rules, the events and the position."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from llm_envs.compiled.record import view_as
from llm_envs.core.events import Event, agent_name
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import Mention, Narrator
from llm_envs.games.social import beliefs
from llm_envs.games.social.narrator import SocialNarrator
from llm_envs.games.social.phrases import (
    CACHE_SIZE,
    Phrase,
    agent_list,
    cast_list,
    noted,
    own_role,
    remark_names,
    role_claim,
    seat_list,
    talk_phrase,
    turns_in_words,
)
from llm_envs.games.social.table import NONE, End
from llm_envs.games.social.talk import Claim, InPlay, Lie
from llm_envs.games.social.wording import SocialWording
from llm_envs.games.werewolf import parse, state
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.position import WerewolfPosition
from llm_envs.games.werewolf.state import (
    FINDINGS,
    MAX_PLAYERS,
    ROLE_NAMES,
    SLEEP,
    WEREWOLF,
    Ending,
    Phase,
    Topic,
)

if TYPE_CHECKING:
    from llm_envs.games.werewolf.game import Options

_TITLES = tuple(f"a {role}" for role in ROLE_NAMES)
SEAT_VERBS = ("vote", "suggest", "inspect", "protect", "kill")

MOVES = [
    *remark_names(MAX_PLAYERS),
    *(f"claim {role}" for role in ROLE_NAMES),
    *(f"report {seat} {finding}" for seat in range(MAX_PLAYERS) for finding in FINDINGS),
    "sleep",
    *(f"{verb} {seat}" for verb in SEAT_VERBS for seat in range(MAX_PLAYERS)),
]
"""The names of the moves, in the order of their actions."""

_QUESTIONS: dict[int, str] = {
    Phase.CONFERENCE: "It is your turn to confer. Only the werewolves hear you.",
    Phase.NIGHT: "It is night. Choose a player to {0}.",
    Phase.DISCUSSION: "It is your turn in the discussion before the vote.",
    Phase.LAST_WORD: "You spoke first today, and so have the last word before the vote.",
    Phase.VOTE: "Vote for the player to eliminate.",
    Phase.OVER: "The game is over.",
}
_NIGHT_WORK = ("", "inspect", "protect", "kill")  # by role
_VERBS = [move.split()[0] for move in MOVES]
_TIES = {
    "random": "A tie is broken by lot.",
    "nobody": "A tie eliminates nobody, unless nobody died in the night before: then it is broken"
    " by lot.",
}
_REVEALS = {
    "nothing": "their roles stay hidden",
    "side": "everybody learns whether they were werewolves",
    "role": "everybody learns their roles",
}
_FOUND = ("not a werewolf", "a werewolf")
_ENDINGS = {
    Ending.WEREWOLVES_ELIMINATED: "The village wins: no werewolf is left.",
    Ending.VILLAGE_OVERRUN: "The werewolves win: they are as many as the rest.",
}
_HEADING = (
    "Public record, by seat number:\n"
    "Day | Killed in the night | Each candidate, and who voted against them | Outcome"
)


class WerewolfWording(SocialWording):
    view_type = View
    questions = _QUESTIONS
    silent = frozenset((Phase.NIGHT, Phase.VOTE))
    vote_phase, seekers = Phase.VOTE, (state.VILLAGER, state.SEER, state.DOCTOR)
    move_fields = ("vote", "victim", "claim", "role")

    def __init__(self, options: "Options") -> None:
        super().__init__(_rulebook(options), MOVES, options.talk)
        self._players = options.players

    def narrator(self, reader: int) -> Narrator:
        return WerewolfNarrator(self._players)

    def narrate(self, event: Event) -> str:
        return _phrase(event).sentence

    def blanks(self, view: Array) -> Sequence[object]:
        return (_NIGHT_WORK[view_as(View, view).role],)

    def question(self, observation: Observation) -> str:
        if observation["action_mask"].item(SLEEP):
            return f"It is night. {self.choices(observation)}"
        return super().question(observation)

    def may_speak(self, observation: Observation) -> bool:
        return super().may_speak(observation) and not observation["action_mask"].item(SLEEP)

    def find(self, text: str, observation: Observation) -> Iterable[Mention]:
        last_legal = observation["action_mask"].nonzero()[0].item(-1)
        return parse.find(text, _VERBS[last_legal], self.seat(observation))


@lru_cache(CACHE_SIZE)
def _phrase(event: Event) -> Phrase:
    return _public(event) or _private(event) or talk_phrase(event, _TITLES)


def _public(event: Event) -> Phrase | None:
    seat, who = event.seat, agent_name(event.seat)
    match event.data:
        case Claim(topic=topic, claimed=target) if topic != Topic.ROLE:
            found = f"{agent_name(target)} is {_FOUND[topic == Topic.FOUND_WEREWOLF]}"
            return Phrase(f"{who} reports, as a seer, that {found}.", spoken=True)
        case state.Nightfall(day=day):
            return Phrase(f"Night {day + 1} falls.")
        case state.Dawn(day=day, victim=victim):
            name, number = ("nobody",) * 2 if victim == NONE else (agent_name(victim), victim)
            return Phrase(
                f"Day {day + 1}: {name} was killed in the night.", f"\n{day + 1} | {number}"
            )
        case state.VotesAgainst(voters=voters):
            return Phrase(
                f"{agent_list(voters)} voted against {who}.",
                f" | against {seat} by {seat_list(voters)}",
            )
        case state.Verdict(eliminated=out, leaders=leaders):
            if out == NONE:
                return Phrase("The vote is tied, and nobody is eliminated.", " | tie, nobody out")
            lot = "" if leaders == 1 << out else " by lot, after a tie"
            return Phrase(f"{agent_name(out)} is eliminated{lot}.", f" | {out} out{lot}")
        case state.Unmasking(was_werewolf=was_werewolf, role=role):
            what = _FOUND[was_werewolf] if role == NONE else _TITLES[role]
            return Phrase(f"{who} was {what}.", f" ({what})")
        case End(ending=ending):
            return Phrase(_ENDINGS[Ending(ending)])
    return None


def _private(event: Event) -> Phrase | None:
    who = agent_name(event.seat)
    match event.data:
        case state.RoleDealt(role=role, packmates=others):
            title = _TITLES[role]
            if role == WEREWOLF:
                title = f"{title}, with {agent_list(others)}" if others else "the only werewolf"
            return own_role(who, title)
        case state.Inspection(day=day, target=target, is_werewolf=found):
            return _noted(day, who, f"found that {agent_name(target)} is {_FOUND[found]}")
        case state.Protection(day=day, target=target):
            return _noted(day, who, f"protected {agent_name(target)}")
        case state.Attack(day=day, target=target):
            sentence = f"Night {day + 1}: the werewolves attacked {agent_name(target)}."
            return Phrase(sentence, f"\n{sentence}")
        case state.Conference(day=day):
            return Phrase(f"Night {day + 1}: the werewolves confer.", spoken=True)
        case state.Suggestion(target=target):
            if target == NONE:
                return Phrase(f"{who} suggests nobody.")
            return Phrase(f"{who} suggests killing {agent_name(target)}.", spoken=True)
        case Lie(topic=topic) if topic != Topic.ROLE:
            return Phrase(f"{who} lied, and has made no such finding.")
    return None


def _noted(day: int, who: str, what: str) -> Phrase:
    return noted(f"Night {day + 1}", who, what)


def _rulebook(options: "Options") -> str:
    """The rules as a player is told them. They cover every role, since a set-up may deal any."""
    players = options.players
    patient = "one player, who may be themselves" if options.self_protect else "one other player"
    parts = [
        f"You are playing Werewolf, a party game of hidden roles, with {players} players: player_0"
        f" to player_{players - 1}. A number in a move is a player's seat. You are told how many of"
        " each role were dealt. The werewolves know one another. Villagers, seers and doctors make"
        " up the village, and know only their own role.",
        "The village wins when no werewolf is left. The werewolves win when they are as many as"
        " the other living players. You win or lose with your side, even when dead.",
        "Night, with which the game begins: all choose at once, in secret. Each werewolf names a"
        " victim, and the one named most is attacked, by lot in a tie. A seer inspects one player"
        f" and learns whether they are a werewolf. A doctor protects {patient}. The attacked player"
        " dies unless protected.",
        "Day: each living player votes against another, all at once, and the votes are then shown."
        f" The player with the most is eliminated. {_TIES[options.ties]}",
        f"The dead neither speak nor act, and {_REVEALS[options.reveal]}.",
    ]
    if options.talk:
        turns = turns_in_words(options.talk)
        again = " The first speaker then has one more, to answer." if options.last_word else ""
        parts.append(
            f"Talk: before each vote every living player has {turns}, in which they may accuse"
            " another player of being a werewolf, vouch for one, claim a role, or report a finding,"
            f" which is also a claim to be a seer.{again} Anybody may lie. Before each night's"
            f" choice the werewolves have {turns} each to confer, which nobody else hears."
        )
    return "\n".join([*parts, beliefs.request("werewolf", deaths=True)])


class WerewolfNarrator(SocialNarrator):
    phrase = staticmethod(_phrase)

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self._position = WerewolfPosition(players)

    def follow(self, event: Event) -> None:
        at, seat = self._position, event.seat
        at.follow(event)
        if type(event.data) is Claim:
            self.talk.note_claims(seat, _claims(at.role_claims[seat], *at.reported[seat]))
        elif type(event.data) is state.Dawn:
            self.talk.label = f"[{at.day + 1}] "

    def summary(self) -> str:
        at = self._position
        return _summary(at.cast, at.is_night, at.day, at.alive)


@lru_cache(CACHE_SIZE)
def _summary(cast: tuple[InPlay, ...], is_night: bool, day: int, alive: int) -> str:
    return (
        f"Roles dealt: {cast_list(cast, _TITLES)}.\n"
        f"{'Night' if is_night else 'Day'} {day + 1}. Alive: {seat_list(alive)}.\n\n{_HEADING}"
    )


@lru_cache(CACHE_SIZE)
def _claims(role: int, *reported: int) -> str:
    claims = role_claim(_TITLES[role])
    for finding, seats in zip(FINDINGS, reported, strict=True):
        if seats:
            claims += f"; reports {finding}: {seat_list(seats)}"
    return claims
