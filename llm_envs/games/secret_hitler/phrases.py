"""Each event in the classic words: as a sentence, and as an entry in a reader's tables."""

from llm_envs.core.events import Event, agent_name
from llm_envs.games.secret_hitler.layout import (
    CHAOS_AT,
    FASCIST_CARDS,
    HAND,
    LIBERAL_CARDS,
    Ending,
    Phase,
)
from llm_envs.games.secret_hitler.names import hand_name, pile_name
from llm_envs.games.social.conversation import remark_line, seat_list
from llm_envs.games.social.narrator import Phrase, flat
from llm_envs.games.social.phrases import noted, own_role
from llm_envs.games.social.table import NONE

_PARTIES = ("Fascist", "Liberal")
_ROLES = ("a Fascist", "a Liberal", "Hitler")
_ENDINGS = {
    Ending.LIBERAL_POLICIES: "The Liberals win: five Liberal policies are enacted.",
    Ending.HITLER_EXECUTED: "The Liberals win: Hitler is executed.",
    Ending.FASCIST_POLICIES: "The Fascists win: six Fascist policies are enacted.",
    Ending.HITLER_ELECTED: "The Fascists win: Hitler is elected Chancellor.",
}


def phrase(event: Event) -> Phrase:
    return _public(event) or _private(event)


def _public(event: Event) -> Phrase | None:
    seat, who = event.seat, agent_name(event.seat)
    match flat(event):
        case "remark", stance, target, _:
            return Phrase(remark_line(seat, stance, target))
        case "claim", topic, claimed, _:
            what = _claimed(topic, claimed)
            return Phrase(f"{who} claims: {what}.", f"; {seat} claims: {what}")
        case "candidacy", election, _, _:
            return Phrase(
                f"Election {election + 1}: {who} stands for President.",
                f"\n{election + 1} | {seat}",
            )
        case "nomination", nominee, _, _:
            return Phrase(f"{who} nominates {agent_name(nominee)} for Chancellor.", f" | {nominee}")
        case "vote", ja, nein, tracker:
            passed = tracker == NONE
            result = "is elected" if passed else f"fails (tracker {tracker} of {CHAOS_AT})"
            return Phrase(
                f"Ja: {seat_list(ja)}. Nein: {seat_list(nein)}. The government {result}.",
                f" | {seat_list(ja)} | {seat_list(nein)} | {'elected' if passed else 'failed'}",
            )
        case "not_hitler", *_:
            return Phrase(f"{who} is not Hitler.")
        case "session", *_:
            return Phrase(f"{who} draws three cards.")
        case "policy", party, count, _:
            policy = f"{_PARTIES[party]} policy"
            return Phrase(f"{who} enacts a {policy}, which makes {count}.", f"; {policy}")
        case "chaos", party, count, _:
            policy = f"{_PARTIES[party]} policy"
            return Phrase(
                f"Chaos: the top card is enacted, a {policy}, which makes {count}.",
                f"; chaos: {policy}",
            )
        case "veto", *_:
            return Phrase(f"{who} asks for a veto.", "; veto asked")
        case "veto_answer", 0, _, _:
            return Phrase(f"{who} rejects the veto.", ", rejected")
        case "veto_answer", _, tracker, _:
            return Phrase(
                f"{who} accepts the veto (tracker {tracker} of {CHAOS_AT}).", ", accepted"
            )
        case "shuffle", cards, _, _:
            is_first = cards == LIBERAL_CARDS + FASCIST_CARDS
            return Phrase(
                f"A deck of {cards} cards is shuffled.", "" if is_first else "; reshuffle"
            )
        case "peek", *_:
            return Phrase(f"{who} peeks at the top three cards.", f"; {seat} peeks")
        case "investigation", target, _, _:
            return _aimed(seat, "investigates", target)
        case "special_election", target, _, _:
            return _aimed(seat, "gives the next candidacy to", target)
        case "execution", target, _, _:
            return _aimed(seat, "executes", target)
        case "end", ending, _, _:
            return Phrase(_ENDINGS[ending])
    return None


def _private(event: Event) -> Phrase:
    who = agent_name(event.seat)
    match flat(event):
        case "role", role, _, _:
            return own_role(who, _ROLES[role])
        case "ally", ally, role, _:
            fact = f"{agent_name(ally)} is {_ROLES[role]}."
            return Phrase(f"{who} knows that {fact}", f" {fact}")
        case "draw", election, hand, _:
            return _noted(election, who, f"drew {hand_name(hand, HAND)}")
        case "discard", election, party, _:
            what = f"discarded {hand_name(party, 1)}"
            return Phrase(_noted(election, who, what).sentence, f" You {what}.")
        case "receipt", election, hand, _:
            return _noted(election, who, f"received {hand_name(hand, HAND - 1)}")
        case "top_cards", election, pile, _:
            return _noted(election, who, f"saw {pile_name(pile, HAND)} on the deck, top first")
        case "finding", election, target, party:
            what = f"found that {agent_name(target)} is of the {_PARTIES[party]} party"
            return _noted(election, who, what)
        case "lie", topic, truth, election:
            lied = _noted(election, who, f"lied, and the truth is: {_claimed(topic, truth)}")
            return Phrase(lied.sentence)
    pile, cards, _ = event.data
    return Phrase(f"The deck, top first: {pile_name(pile, cards)}.")


def _claimed(topic: int, value: int) -> str:
    if topic == Phase.PARTY_CLAIM:
        return f"found {_PARTIES[value]}"
    if topic == Phase.RECEIPT_CLAIM:
        return f"received {hand_name(value, HAND - 1)}"
    return f"{'drew' if topic == Phase.DRAW_CLAIM else 'saw'} {hand_name(value, HAND)}"


def _aimed(seat: int, verb: str, target: int) -> Phrase:
    return Phrase(f"{agent_name(seat)} {verb} {agent_name(target)}.", f"; {seat} {verb} {target}")


def _noted(election: int, who: str, what: str) -> Phrase:
    return noted(f"Election {election + 1}", who, what)
