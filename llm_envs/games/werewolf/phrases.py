"""Each event as a sentence, and as an entry in a reader's tables."""

from llm_envs.core.events import Event, agent_name
from llm_envs.games.social.conversation import agent_list, seat_list
from llm_envs.games.social.narrator import Phrase, flat, remembered
from llm_envs.games.social.phrases import common_phrase, noted, own_role
from llm_envs.games.social.table import NONE
from llm_envs.games.werewolf.layout import WEREWOLF, Ending, Topic
from llm_envs.games.werewolf.names import TITLES

_FOUND = ("not a werewolf", "a werewolf")
_ENDINGS = {
    Ending.WEREWOLVES_ELIMINATED: "The village wins: no werewolf is left.",
    Ending.VILLAGE_OVERRUN: "The werewolves win: they are as many as the rest.",
}


@remembered
def phrase(event: Event) -> Phrase:
    return _public(event) or _private(event) or common_phrase(event, TITLES)


def _public(event: Event) -> Phrase | None:
    seat, who = event.seat, agent_name(event.seat)
    match flat(event):
        case "claim", topic, target, _ if topic != Topic.ROLE:
            found = f"{agent_name(target)} is {_FOUND[topic == Topic.FOUND_WEREWOLF]}"
            return Phrase(f"{who} reports, as a seer, that {found}.", spoken=True)
        case "nightfall", day, _, _:
            return Phrase(f"Night {day + 1} falls.")
        case "dawn", day, victim, _:
            name, number = ("nobody",) * 2 if victim == NONE else (agent_name(victim), victim)
            return Phrase(
                f"Day {day + 1}: {name} was killed in the night.", f"\n{day + 1} | {number}"
            )
        case "ballots", voters, _, _:
            return Phrase(
                f"Votes against {who}: {seat_list(voters)}.",
                f" | against {seat}: {seat_list(voters)}",
            )
        case "vote", _, out, leaders:
            if out == NONE:
                return Phrase("The vote is tied, and nobody is eliminated.", " | tie, nobody out")
            lot = " by lot, after a tie" * (leaders != 1 << out)
            return Phrase(f"{agent_name(out)} is eliminated{lot}.", f" | {out} out{lot}")
        case "reveal", was_werewolf, role, _:
            what = _FOUND[was_werewolf] if role == NONE else TITLES[role]
            return Phrase(f"{who} was {what}.", f" ({what})")
        case "end", ending, _, _:
            return Phrase(_ENDINGS[ending])
    return None


def _private(event: Event) -> Phrase | None:
    who = agent_name(event.seat)
    match flat(event):
        case "role", role, others, _:
            title = TITLES[role]
            if role == WEREWOLF:
                title = f"{title}, with {agent_list(others)}" if others else "the only werewolf"
            return own_role(who, title)
        case "inspection", day, target, found:
            return _noted(day, who, f"found that {agent_name(target)} is {_FOUND[found]}")
        case "protection", day, target, _:
            return _noted(day, who, f"protected {agent_name(target)}")
        case "attack", day, target, _:
            sentence = f"Night {day + 1}: the werewolves attacked {agent_name(target)}."
            return Phrase(sentence, f"\n{sentence}")
        case "conference", day, _, _:
            return Phrase(f"Night {day + 1}: the werewolves confer.", spoken=True)
        case "suggestion", target, _, _:
            if target == NONE:
                return Phrase(f"{who} suggests nobody.")
            return Phrase(f"{who} suggests killing {agent_name(target)}.", spoken=True)
        case "lie", topic, _, _ if topic != Topic.ROLE:
            return Phrase(f"{who} lied, and has made no such finding.")
    return None


def _noted(day: int, who: str, what: str) -> Phrase:
    return noted(f"Night {day + 1}", who, what)
