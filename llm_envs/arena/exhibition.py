"""`play`: one game, shown as it goes."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from llm_envs.arena.match import Played, play_game
from llm_envs.arena.players import Player, PlayerLike, read_player
from llm_envs.arena.tally import usage
from llm_envs.arena.terminal import Human
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.events import SPECTATOR, SPEECH, agent_name
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.registry import load_game, scoring_class
from llm_envs.core.scoring import Turn
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.settings import as_typed
from llm_envs.core.wording import quote
from llm_envs.llm import Model
from llm_envs.wrappers import LLMPolicy

HUMAN = "human"


def play(
    game: str,
    players: Sequence[PlayerLike] = (),
    *,
    options: Mapping[str, Any] | None = None,
    seed: int | None = None,
    secrets: bool = False,
) -> None:
    """Seat `players` from seat 0 on, and the game's default opponent in the other seats.

    The game is shown as the table sees it or, if a player is "human", as that seat does.
    `secrets` shows hidden events and the models' reasoning as they happen.
    """
    # Without markup, nothing that a model writes can pass for styling.
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    env = GameEnv(load_game(game, options or {}))
    seated = _seat(players, env.game, console)
    policies = [
        LLMPolicy(each.brain, env.game) if isinstance(each.brain, Model) else each.brain()
        for each in seated
    ]
    humans = [seat for seat, policy in enumerate(policies) if isinstance(policy, Human)]
    if len(humans) > 1:
        raise UsageError("Only one seat can be human: two would see each other's secrets.")
    if humans and secrets:
        raise UsageError("--secrets cannot be used while a human plays.")
    if seed is None:
        seed = checked_seed(None) % 10**9  # Short enough to type in again.
    env.reset(seed=seed)

    show = _Show(env, console, humans[0] if humans else SPECTATOR, secrets)
    show.opening(seated)
    started = time.monotonic()
    # On this thread, and without asyncio's own handler, Ctrl-C also ends a wait for input.
    with asyncio.Runner() as runner:
        run = runner.get_loop().run_until_complete
        try:
            played = run(play_game(env, policies, derive(seed, "play"), show.turn))
        finally:
            for policy in policies:
                if isinstance(policy, LLMPolicy):
                    run(policy.model.close())
    show.ending()
    console.print(_results(seated, played))
    console.print(_totals(played, time.monotonic() - started, seed))


def _seat(players: Sequence[PlayerLike], game: Game, console: Console) -> list[Player]:
    if len(players) > game.seats:
        resizable = "players" in game.options_type.model_fields
        hint = " The option players sets how many." if resizable else ""
        seats = f"{game.seats} seat{'s' * (game.seats > 1)}"
        raise UsageError(f"{len(players)} players were given, but the game has {seats}.{hint}")
    opponent = scoring_class(game.name)(game).opponent

    def person() -> Policy:
        return Human(game, console)

    return [
        Player(HUMAN, HUMAN, person) if each == HUMAN else read_player(each, game)
        for each in (*players, *[opponent] * (game.seats - len(players)))
    ]


class _Show:
    def __init__(self, env: GameEnv, console: Console, reader: int, secrets: bool) -> None:
        self._env, self._console, self._reader, self._secrets = env, console, reader, secrets
        self._told = 0
        self._withheld: list[str] = []
        self._thinking_time: dict[int, float] = {}

    def opening(self, seated: Sequence[Player]) -> None:
        game, console = self._env.game, self._console
        options = " ".join(f"{name}={as_typed(value)}" for name, value in game.options)
        console.print(f"{game.name} {options}", style="bold")
        console.print(", ".join(f"{agent_name(n)}: {each.name}" for n, each in enumerate(seated)))
        if self._reader != SPECTATOR:
            console.print(f"\n{game.wording.rules}")
        console.print()
        self._tell_events()

    def turn(self, turn: Turn) -> None:
        if isinstance(turn.policy, LLMPolicy) and (decision := turn.policy.last_decision):
            who = agent_name(turn.seat)
            if decision.attempts:
                seconds = sum(attempt.completion.seconds for attempt in decision.attempts)
                self._thinking_time[turn.seat] = seconds
            elif self._reader != SPECTATOR:
                # A forced move needs no call, and its speed would give away the hand.
                time.sleep(self._thinking_time.get(turn.seat, 0.0))
            if decision.fault:
                self._secret(f"{who} gave no usable reply, and played {decision.move} by default.")
            elif self._secrets and (decision.reasoning or decision.notes):
                notes = (f" {name}: {quote(str(note))}" for name, note in decision.notes.items())
                self._secret(f"{who} thinks: {quote(decision.reasoning)}{''.join(notes)}")
        self._tell_events()

    def ending(self) -> None:
        console = self._console
        if self._withheld:
            console.print("\nWhat was hidden", style="bold")
            console.print("\n".join(self._withheld))
        console.print()

    def _tell_events(self) -> None:
        events = self._env.all_events()
        for event in events[self._told :]:
            line = self._env.narrate(event)
            if event.reaches(self._reader):
                self._console.print(line, style="cyan" if event.kind == SPEECH else None)
            else:
                self._secret(line)
        self._told = len(events)

    def _secret(self, line: str) -> None:
        if self._secrets:
            self._console.print(f"[secret] {line}", style="magenta")
        else:
            self._withheld.append(line)


def _results(seated: Sequence[Player], played: Played) -> Table:
    table = Table("seat", "player", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in ("reward", "calls", "tokens", "fallbacks"):
        table.add_column(heading, justify="right")
    for seat, (player, reward, decisions) in enumerate(zip(seated, *played, strict=True)):
        used = usage(decisions)
        fallbacks = sum(decision.fault is not None for decision in decisions)
        counts = used["calls"], used["input_tokens"] + used["output_tokens"], fallbacks
        cells = (f"{count:,}" if player.is_model else "-" for count in counts)
        table.add_row(agent_name(seat), player.name, f"{reward:+g}", *cells)
    return table


def _totals(played: Played, seconds: float, seed: int) -> str:
    used = usage(decision for decisions in played.decisions for decision in decisions)
    return (
        f"\nSeed {seed}. {used['calls']:,} calls, {used['input_tokens']:,} tokens in and"
        f" {used['output_tokens']:,} out, {seconds:.1f} s."
    )
