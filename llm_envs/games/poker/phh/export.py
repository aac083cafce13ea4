"""Our own hands as PHH."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.events import Event, agent_name
from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.cards import unpacked
from llm_envs.games.poker.events import (
    Bet,
    Called,
    Checked,
    Folded,
    HandBegan,
    HoleCards,
    Raised,
    Showed,
    StreetBegan,
    Won,
)
from llm_envs.games.poker.position import Position


def to_phh(env: GameEnv) -> str:
    """The env's finished hands as a `.phhs` file. It shows every player's cards."""
    if not isinstance(env.game, Poker):
        raise UsageError(f"PHH is for poker, not {env.game.name}.")
    hands: list[list[Event]] = []
    for event in env.all_events():
        if isinstance(event.data, HandBegan):
            hands.append([])
        hands[-1].append(event)
    tables = []
    for number, events in enumerate(hands, 1):
        if isinstance(events[-1].data, Won):
            # These numbers, flags and plain strings are written alike in JSON and TOML.
            lines = (f"{key} = {json.dumps(value)}" for key, value in _fields(env.game, events))
            tables.append("\n".join((f"[{number}]", *lines, "")))
    return "\n".join(tables)


def _fields(game: Poker, events: Sequence[Event]) -> Iterator[tuple[str, Any]]:
    options = game.options
    hand = Position.after(events).hand
    stacks = hand.starting_stacks
    # PHH has codes for NT and FT only. The others follow their pattern.
    yield "variant", options.betting[0].upper() + ("T" if game.hand_size == 2 else "5D")
    yield "ante_trimming_status", True
    yield "antes", [options.ante] * len(stacks)
    yield "blinds_or_straddles", [options.small_blind, options.big_blind] + [0] * (len(stacks) - 2)
    if options.betting == "fixed_limit":
        yield from (("small_bet", options.big_blind), ("big_bet", 2 * options.big_blind))
    else:
        yield "min_bet", options.big_blind
    yield "starting_stacks", list(stacks.values())
    yield "players", list(map(agent_name, stacks))
    yield "actions", list(_actions(events, {seat: f"p{n}" for n, seat in enumerate(stacks, 1)}))
    yield "finishing_stacks", list(hand.stacks.values())


def _actions(events: Sequence[Event], labels: dict[int, str]) -> Iterator[str]:
    held: dict[int, list[str]] = {}
    replacements: list[str] = []  # PHH deals them once everybody has discarded.
    for event in events:
        player = labels[event.seat]
        match event.data:
            case HoleCards(cards) if event.seat not in held:
                held[event.seat] = unpacked(cards).split()
                yield f"d dh {player} {_joined(cards)}"
            case HoleCards(cards, discards):
                yield f"{player} sd {_joined(discards)}".rstrip()
                new = [card for card in unpacked(cards).split() if card not in held[event.seat]]
                if new:
                    replacements.append(f"d dh {player} {''.join(new)}")
            case StreetBegan(new_cards=0):
                yield from replacements
            case StreetBegan(new_cards=cards):
                yield f"d db {_joined(cards)}"
            case Bet(total=total) | Raised(total=total):
                yield f"{player} cbr {total}"
            case Checked() | Called():
                yield f"{player} cc"
            case Folded():
                yield f"{player} f"
            case Showed(cards):
                yield f"{player} sm {_joined(cards)}"


def _joined(packed: int) -> str:
    return unpacked(packed).replace(" ", "")
