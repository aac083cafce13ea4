"""The words that the social games share. A title names a role, as in "a Seer"."""

from functools import cache, lru_cache
from typing import NamedTuple

from llm_envs.compiled.seats import seats_in
from llm_envs.core.events import Event, agent_name
from llm_envs.games.social.table import NONE
from llm_envs.games.social.talk import ACCUSE, Claim, InPlay, Lie, Remark

CACHE_SIZE = 2**14
"""For the functions that make phrases, since the same few are needed over and over."""


class Phrase(NamedTuple):
    """An event in words."""

    sentence: str
    entry: str = ""
    """What the event adds to the public record or, if it is private, to the seat's own notes."""
    spoken: bool = False
    """Whether the sentence is a line of the talk, which is forgotten in time."""


def talk_phrase(event: Event, titles: tuple[str, ...]) -> Phrase:
    """The phrase for a remark, a claim of a role or its lie, or a role in play."""
    who = agent_name(event.seat)
    match event.data:
        case Remark(stance=stance, target=target):
            return Phrase(remark_line(event.seat, stance, target))
        case InPlay() as in_play:
            return Phrase(f"In play: {cast_list((in_play,), titles)}.")
        case Claim(claimed=role):
            return Phrase(f"{who} {role_claim(titles[role])}.", spoken=True)
        case Lie(truth=role):
            return Phrase(f"{who} lied, and is {titles[role]}.")
    raise ValueError(f"This game has no such event: {event}")


def own_role(who: str, title: str) -> Phrase:
    return Phrase(f"{who} is {title}.", f"You are {who}, and you are {title}.")


def noted(when: str, who: str, what: str) -> Phrase:
    """The phrase for a secret action, which goes into the seat's notes."""
    return Phrase(f"{when}: {who} {what}.", f"\n{when}: you {what}.")


def role_claim(title: str) -> str:
    return f"claims to be {title}"


def cast_list(cast: tuple[InPlay, ...], titles: tuple[str, ...]) -> str:
    """The roles in play, as in "Merlin, 2 Servants"."""
    titled = ((titles[each.role], each.copies) for each in cast)
    return ", ".join(
        counted(copies, title.removeprefix("a ")) if title.startswith("a ") else title
        for title, copies in titled
    )


def remark_names(most_seats: int) -> list[str]:
    """The names of the remarks, in the order of their actions."""
    verbs = ("accuse", "vouch for")
    return ["pass", *(f"{verb} {seat}" for seat in range(most_seats) for verb in verbs)]


@cache
def remark_line(speaker: int, stance: int, target: int) -> str:
    if stance == NONE:
        return f"{agent_name(speaker)} passes."
    verb = "accuses" if stance == ACCUSE else "vouches for"
    return f"{agent_name(speaker)} {verb} {agent_name(target)}."


@lru_cache(CACHE_SIZE)
def seat_list(seats: int) -> str:
    """A set of seats, as in "0 3 4"."""
    return " ".join(map(str, seats_in(seats))) or "-"


def agent_list(seats: int) -> str:
    """A set of seats, as in "player_0, player_3 and player_4"."""
    *others, last = map(agent_name, seats_in(seats))
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count} {noun if count == 1 else noun.replace('wolf', 'wolve') + 's'}"


def turns_in_words(talk: int) -> str:
    return "one turn" if talk == 1 else f"{talk} turns"
