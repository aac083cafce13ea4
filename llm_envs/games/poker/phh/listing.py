"""What `llm-envs replay` prints for a file of hands."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple

from llm_envs.core.errors import UsageError
from llm_envs.games.poker.phh.errors import Undecided, Unsupported
from llm_envs.games.poker.phh.reading import as_history, read_tables
from llm_envs.games.poker.phh.replay import net_winnings


class _Result(NamedTuple):
    status: Literal["played", "undecided", "left out"]
    reason: str | None = None
    faulty: bool = False
    stacks: Sequence[Decimal] | None = None
    net: Sequence[Decimal] | None = None
    recorded: Sequence[Decimal] | None = None

    @property
    def agrees(self) -> bool | None:
        return None if self.recorded is None else self.recorded == self.stacks


def list_hands(file: Path, as_json: bool) -> Iterator[str]:
    """A line for each hand. Then a UsageError, if one was faulty or all were left out."""
    tables = read_tables(file)
    counts: Counter[str] = Counter()
    first_fault = first_left_out = ""
    for name, fields in tables.items():
        result = _play(fields)
        counts[result.status] += 1
        counts["differing"] += result.agrees is False
        counts["faulty"] += result.faulty
        if result.status == "left out":
            problem = f"Hand {name!r} of {file}: {result.reason}"
            if len(tables) == 1:
                raise UsageError(problem)
            first_left_out = first_left_out or problem
            if result.faulty:
                first_fault = first_fault or problem
        yield _json_line(name, result) if as_json else _text_line(name, result)
    if not as_json:
        rest = "".join(
            f"; {counts[status]:,} {status}"
            for status in ("undecided", "left out")
            if counts[status]
        )
        yield (
            f"{counts['played']:,} played; "
            f"{counts['differing']:,} with other stacks than the file records{rest}."
        )
    if first_fault:
        raise UsageError(f"Faulty hands: {counts['faulty']:,}. The first is this. {first_fault}")
    if counts["left out"] == len(tables):
        raise UsageError(f"No hand could be played. {first_left_out}")


def _play(fields: dict[str, Any]) -> _Result:
    try:
        history = as_history(fields)
        net = net_winnings(history)
    except Undecided as error:
        return _Result("undecided", str(error))
    except UsageError as error:
        return _Result("left out", str(error), faulty=not isinstance(error, Unsupported))
    stacks = history.stacks_after(net)
    return _Result("played", stacks=stacks, net=net, recorded=history.finishing_stacks)


def _json_line(name: str, result: _Result) -> str:
    return json.dumps(
        {
            "hand": name,
            "finishing_stacks": result.stacks and [_number(stack) for stack in result.stacks],
            "agrees": result.agrees,
            "net": result.net and [_number(won) for won in result.net],
            "status": result.status,
            "reason": result.reason,
        }
    )


def _text_line(name: str, result: _Result) -> str:
    label = f"Hand {json.dumps(name)[1:-1]}"
    if result.stacks is None or result.net is None:
        return f"{label}: {result.status}: {result.reason}"
    stacks = ", ".join(
        str(_number(stack)) if stack.is_finite() else f"unknown ({_number(won):+})"
        for stack, won in zip(result.stacks, result.net, strict=True)
    )
    if result.recorded is None or result.agrees:
        return f"{label}: [{stacks}]"
    recorded = ", ".join(
        str(_number(stack)) if stack.is_finite() else "unknown" for stack in result.recorded
    )
    return f"{label}: [{stacks}]  (the file says [{recorded}])"


def _number(amount: Decimal) -> float | None:
    if amount.is_infinite():
        return None
    return int(amount) if amount == amount.to_integral() else float(amount)
