"""Each event as a sentence, and as an entry in a reader's tables."""

from llm_envs.core.events import Event, agent_name
from llm_envs.games.avalon.layout import ASSASSIN, ATTEMPTS, Ending
from llm_envs.games.avalon.names import TITLES
from llm_envs.games.social.conversation import agent_list, counted, seat_list
from llm_envs.games.social.narrator import Phrase, flat, remembered
from llm_envs.games.social.phrases import common_phrase, own_role
from llm_envs.games.social.table import NONE

_ENDINGS = {
    Ending.THREE_SUCCESSES: "Good wins: three quests have succeeded.",
    Ending.THREE_FAILS: "Evil wins: three quests have failed.",
    Ending.FIVE_REJECTIONS: "Evil wins: five teams in a row are rejected.",
    Ending.MERLIN_ASSASSINATED: "Evil wins: the assassin has found Merlin.",
}


@remembered
def phrase(event: Event) -> Phrase:
    return _public(event) or _private(event) or common_phrase(event, TITLES)


def _public(event: Event) -> Phrase | None:
    seat, who = event.seat, agent_name(event.seat)
    match flat(event):
        case "mission", quest, size, needed:
            fails = counted(needed, "Fail")
            return Phrase(f"Quest {quest + 1} takes {size} players, and fails with {fails}.")
        case "leader", quest, rejections, _:
            return Phrase(
                f"Quest {quest + 1}, proposal {rejections + 1}: {who} leads.",
                f"\n{quest + 1}.{rejections + 1} | {seat}",
            )
        case "proposal", team, _, _:
            return Phrase(f"{who} proposes {agent_list(team)}.", f" | {seat_list(team)}")
        case "vote", yes, no, rejections:
            outcome = "approved" if rejections == NONE else "rejected"
            count = "" if rejections == NONE else f" ({rejections} of {ATTEMPTS})"
            return Phrase(
                f"Approve: {seat_list(yes)}. Reject: {seat_list(no)}."
                f" The team is {outcome}{count}.",
                f" | {seat_list(yes)} | {seat_list(no)} | {outcome}",
            )
        case "quest", quest, fails, failed:
            result = f"{'failed' if failed else 'succeeded'} with {counted(fails, 'Fail')}"
            return Phrase(f"Quest {quest + 1} {result}.", f"; quest {result}")
        case "hunt", *_:
            sentence = f"{who} is the assassin, and must now name Merlin."
            return Phrase(sentence, f"\n{sentence}")
        case "assassination", target, _, _:
            sentence = f"{who} names {agent_name(target)}."
            return Phrase(sentence, f"\n{sentence}")
        case "end", ending, _, _:
            return Phrase(_ENDINGS[ending])
    return None


def _private(event: Event) -> Phrase | None:
    who = agent_name(event.seat)
    match flat(event):
        case "role", role, is_assassin, _:
            title = f"{TITLES[role]} ({'Evil' if role >= ASSASSIN else 'Good'})"
            title += ", and also the assassin" * (is_assassin and role != ASSASSIN)
            return own_role(who, title)
        case "sees_evil", seats, _, _:
            return _known(who, f"{agent_list(seats)} {'are' if seats & seats - 1 else 'is'} Evil")
        case "sees_merlin", seats, _, _ if seats & seats - 1:
            return _known(who, f"one of {agent_list(seats)} is Merlin, and the other Morgana")
        case "sees_merlin", seats, _, _:
            return _known(who, f"{agent_list(seats)} is Merlin")
        case "card", quest, fail, _:
            card = "Fail" if fail else "Success"
            return Phrase(f"{who} plays {card}.", f"\nQuest {quest + 1}: you played {card}.")
    return None


def _known(who: str, fact: str) -> Phrase:
    return Phrase(f"{who} knows that {fact}.", f" You know that {fact}.")
