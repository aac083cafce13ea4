"""A game as plain files: what the table saw, what each seat saw, and everything."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.run.terminal import printable
from llm_envs.arena.store.steps import TRUNCATED, Listener, PlayedMove
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVERYONE, SPECTATOR, agent_name
from llm_envs.wrappers.llm_policy import Decision


class Logs(Listener):
    """Writes a game's logs as it goes. Only game.log says who the players are."""

    def __init__(self, folder: Path, players: Sequence[str]) -> None:
        self._everything = folder / "game.log"
        self._readers = {seat: folder / f"{agent_name(seat)}.log" for seat in range(len(players))}
        self._readers[SPECTATOR] = folder / "public.log"
        if taken := [path for path in (self._everything, *self._readers.values()) if path.exists()]:
            raise UsageError(f"{taken[0]} exists already. Name another folder for the logs.")
        self._players = players

    def dealt(self, env: GameEnv) -> None:
        self._env, self._cursor = env, env.cursor()
        self._everything.parent.mkdir(parents=True, exist_ok=True)
        seating = [f"{agent_name(seat)}: {name}" for seat, name in enumerate(self._players)]
        _append(self._everything, seating)
        self._tell_events()

    def moved(self, step: PlayedMove) -> None:
        if (decision := step.decision) and decision.attempts:
            who = agent_name(step.seat)
            _append(self._everything, list(_calls(who, decision)))
            thought = (
                list(_block(f"{who} thinks", decision.reasoning)) if decision.reasoning else []
            )
            if decision.fault:
                thought.append(f"{who} gave no usable reply, and played {step.name} by default.")
            for path in (self._everything, self._readers[step.seat]):
                _append(path, thought)
        self._tell_events()

    def _tell_events(self) -> None:
        news = [(event, self._env.narrate(event)) for event in self._cursor.read()]
        for reader, path in self._readers.items():
            _append(path, [line for event, line in news if event.reaches(reader)])
        marked = [
            line if event.audience == EVERYONE else f"[secret] {line}" for event, line in news
        ]
        _append(self._everything, marked)
        if self._env.truncated:
            for path in (self._everything, *self._readers.values()):
                _append(path, [TRUNCATED])


def _calls(who: str, decision: Decision) -> Iterator[str]:
    for number, attempt in enumerate(decision.attempts):
        reply = attempt.completion
        for message in attempt.messages[-1:] if number else attempt.messages:
            yield from _block(f"{who} is sent ({message['role']})", message["content"])
        tokens = f"{reply.input_tokens or 0:,} tokens in, {reply.output_tokens or 0:,} out"
        facts = f"{tokens}, {reply.seconds:.1f} s, cost {dollars(reply.cost)}"
        yield from _block(f"{who} replies ({facts})", reply.text)
        if attempt.fault:
            yield from _block("The reply is rejected", attempt.problem)


def _block(title: str, text: str) -> Iterator[str]:
    """Text indented under a title, so that no line of a model's can pass for the referee's."""
    yield f"{title}:"
    for line in text.splitlines():
        yield f"  | {printable(line)}"


def _append(path: Path, lines: Sequence[str]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
