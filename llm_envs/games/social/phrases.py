"""The phrases that the social games share. A title names a role, as in "a Seer"."""

from collections.abc import Sequence

from llm_envs.core.events import Event, agent_name
from llm_envs.games.social.conversation import counted, remark_line
from llm_envs.games.social.narrator import Phrase


def common_phrase(event: Event, titles: Sequence[str]) -> Phrase:
    """For the games with role claims."""
    kind, _, seat, (first, second, _) = event
    if kind == "remark":
        return Phrase(remark_line(seat, first, second))
    if kind == "cast":
        return Phrase(f"In play: {cast_entry(titles[first], second)}.")
    if kind == "claim":
        return Phrase(f"{agent_name(seat)} {role_claim(titles[second])}.", spoken=True)
    return Phrase(f"{agent_name(seat)} lied, and is {titles[second]}.")


def own_role(who: str, title: str) -> Phrase:
    return Phrase(f"{who} is {title}.", f"You are {who}, and you are {title}.")


def noted(when: str, who: str, what: str) -> Phrase:
    """A secret deed, which goes into the seat's notes."""
    return Phrase(f"{when}: {who} {what}.", f"\n{when}: you {what}.")


def role_claim(title: str) -> str:
    return f"claims to be {title}"


def cast_entry(title: str, count: int) -> str:
    return counted(count, title[2:]) if title.startswith("a ") else title
