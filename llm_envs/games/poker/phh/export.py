"""Our own hands as PHH."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.events import Event, agent_name
from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.cards import unpacked


def to_phh(env: GameEnv) -> str:
    """The env's finished hands as a `.phhs` file. It shows every player's cards."""
    if not isinstance(env.game, Poker):
        raise UsageError(f"PHH is for poker, not {env.game.name}.")
    hands: list[list[Event]] = []
    for event in env.all_events():
        if event.kind == "hand":
            hands.append([])
        hands[-1].append(event)
    tables = []
    for number, events in enumerate(hands, 1):
        if events[-1].kind == "win":
            # These numbers, flags and plain strings are written alike in JSON and TOML.
            lines = (f"{key} = {json.dumps(value)}" for key, value in _fields(env.game, events))
            tables.append("\n".join((f"[{number}]", *lines, "")))
    return "\n".join(tables)


def _fields(game: Poker, events: Sequence[Event]) -> Iterator[tuple[str, Any]]:
    options = game.options
    stacks = {event.seat: event.data[0] for event in events if event.kind == "seat"}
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
    for kind, _, seat, data in events:
        if kind in ("ante", "blind", "call", "bet", "raise", "return"):
            stacks[seat] = data[2]
        elif kind == "win":
            stacks[seat] += data[0]
    yield "finishing_stacks", list(stacks.values())


def _actions(events: Sequence[Event], labels: dict[int, str]) -> Iterator[str]:
    held: dict[int, list[str]] = {}
    replacements: list[str] = []
    for kind, _, seat, data in events:
        if kind == "cards":
            hand = unpacked(data[0]).split()
            new = "".join(card for card in hand if card not in held.get(seat, ()))
            if seat not in held:
                yield f"d dh {labels[seat]} {new}"
            else:
                yield f"{labels[seat]} sd {_joined(data[1])}".rstrip()
                replacements += [f"d dh {labels[seat]} {new}"] if new else []
            held[seat] = hand
        elif kind == "street":
            yield from [f"d db {_joined(data[2])}"] if data[2] else replacements
        elif kind in ("bet", "raise"):
            yield f"{labels[seat]} cbr {data[1]}"
        elif kind in ("fold", "check", "call"):
            yield f"{labels[seat]} {'f' if kind == 'fold' else 'cc'}"
        elif kind == "show":
            yield f"{labels[seat]} sm {_joined(data[0])}"


def _joined(packed: int) -> str:
    return unpacked(packed).replace(" ", "")
