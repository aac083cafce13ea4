"""The one AEC environment, for every game."""

import copy
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from llm_envs.core.batch import Batch
from llm_envs.core.drawing.picture import Picture, Sight, page_of_text
from llm_envs.core.errors import IllegalMove, UsageError, unknown
from llm_envs.core.events import SPECTATOR, SPEECH, Event, EventCursor, Speech, agent_name
from llm_envs.core.game import Game, HasGame
from llm_envs.core.moves import MAX_SPEECH, Action, GameRecord, Move
from llm_envs.core.narration import Narration
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.settings import Settings
from llm_envs.core.spaces import observation_space, state_space
from llm_envs.core.state import NO_AMOUNT, OVER, State
from llm_envs.core.state_array import Fork
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import speech_line

RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2


class _SetByReset:
    """Stands in for an attribute until `reset` sets it, and refuses every use."""

    def _refuse(self, *_: object) -> NoReturn:
        raise AttributeError("Call reset() before using the env.")

    __get__ = __getattr__ = __getitem__ = __len__ = __hash__ = _refuse


class GameEnv(AECEnv[str, Observation, Action | None]):
    """The PettingZoo AEC env of any game.

    It checks its own order of calls, since PettingZoo's wrapper for that costs more than a step.
    """

    _state: State
    moves: list[int | Move]
    over: bool
    """Whether the game has ended or been truncated."""
    truncated: bool
    """Whether it was stopped at its limit of moves."""

    if not TYPE_CHECKING:
        agents = _SetByReset()

    def __init__(self, game: Game, text: bool = True, render_mode: str | None = None) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise UsageError(unknown("render_mode", render_mode, RENDER_MODES))
        self.game = game
        self.text = text
        self.render_mode = render_mode
        self.metadata = {
            "name": f"{game.name}_v0",
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [agent_name(seat) for seat in range(game.seats)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._observation_spaces = {agent: observation_space(game, text) for agent in self._seats}
        self._action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(game.actions) for agent in self._seats
        }
        self._unscripted = game.setup_type()
        self._seed: int | None = None
        # As attributes of the class, or behind a `__getattr__`, these would slow a step by a tenth.
        unset: Any = _SetByReset()
        self.agent_selection = self.over = self._state = self._cumulative_rewards = unset
        self.moves = unset

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deal a game, scripted by `options`. Without a seed, the last seed leads to the next."""
        seed = self.game.next_seed(self._seed) if seed is None else checked_seed(seed)
        setup = self._unscripted
        # PettingZoo's api_test passes the key "options".
        if options and (script := {key: options[key] for key in options if key != "options"}):
            setup = self.game.setup_type.read(script, f"{self.game.name} set-up key")
        self.begin(self.game.start(seed, setup), seed, setup)

    def begin(self, state: State, seed: int, setup: Settings | None) -> None:
        """Take up a state. `setup` is None for one that no deal led to."""
        self._state, self._seed, self._setup = state, seed, setup
        self.moves = []
        self._narration: Narration | None = None
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {} for agent in self.agents}
        self._paid = self.over = self.truncated = False
        self._pass_turn(self._state.opening_rewards)

    def step(self, action: Action | None) -> None:
        if self.over:
            self._retire(action)
            return
        state = self._state
        if isinstance(action, Move):
            rewards = self._play_steps(action) if action.then else self._play(state, action)
            self.moves.append(action)
        else:
            index = self._checked(state, action)
            rewards = state.apply(index, NO_AMOUNT)
            self.moves.append(index)
        self._cumulative_rewards[self.agent_selection] = 0.0
        turn = self._state.turn
        goes_on = turn != OVER and len(self.moves) < self.game.max_moves
        if goes_on and rewards is None and not (self._paid or self.render_mode):
            self.agent_selection = self.possible_agents[turn]  # As after most moves.
        else:
            self._pass_turn(rewards)

    def observe(self, agent: str) -> Observation:
        seat = self._seats[agent]
        state = self._state
        view, mask = state.observe(seat), state.legal(seat)
        if self.truncated:
            mask[:] = 0
        if self.text:
            text = (self._narration or self._new_narration()).text(seat, state.events())
            return {"observation": view, "action_mask": mask, "text": text}
        return {"observation": view, "action_mask": mask}

    @cached_property
    def state_space(self) -> spaces.Box:
        return state_space(self.game)

    def state(self) -> Array:
        """Every seat's view and then what none of them shows, flat: for a centralised critic."""
        views = [self._state.observe(seat).ravel() for seat in range(self.game.seats)]
        return np.concatenate([*views, self._state.secrets()], dtype=self.state_space.dtype)

    def clone(self) -> Self:
        """An exact copy without its text. It knows the cards to come: `resample` is for players."""
        return self._with_state(self._state.clone())

    def snapshot(self) -> State:
        """A copy of the state, secrets and all: for referees, never for players."""
        return self._state.clone()

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A game that `agent` cannot tell from this one, with all the rest drawn anew."""
        seed = _world_seed(seed)
        world = self._with_state(self._state.resample(self._seat_of(agent), seed))
        world._seed, world._setup, world.moves = seed, None, []
        return world

    def fork(self, count: int, agent: str | None = None, seed: int | None = None) -> Batch:
        """A batch whose games start, and restart, here: as copies, or resampled for `agent`."""
        if self.over:
            raise UsageError("The game is over, so there is nothing to fork.")
        seat = None if agent is None else self._seat_of(agent)
        return Batch(self.game, count, seed, fork=Fork(self._state.clone(), seat))

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:  # type: ignore[override]
        """As PettingZoo's, at a third of the cost."""
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def pending(self) -> dict[str, Observation]:
        """Every agent that the game waits for, with its observation: several during a vote.

        They may be asked at once. Their moves are still stepped in `agent_selection`'s order.
        """
        return {agent: self.observe(agent) for agent in self._seats if self.waits_for(agent)}

    def waits_for(self, agent: str) -> bool:
        return not self.over and bool(self._state.legal(self._seats[agent]).any())

    def events(self, agent: str | None = None) -> list[Event]:
        """The events that `agent` has seen, or without one, those that everybody has."""
        reader = SPECTATOR if agent is None else self._seats[agent]
        return [event for event in self._state.events() if event.reaches(reader)]

    def all_events(self) -> list[Event]:
        """Every event, the hidden ones too: for referees, never for players."""
        return self._state.events().copy()

    def cursor(self) -> EventCursor:
        """A follower of this game's events, the hidden ones too: for referees."""
        return EventCursor(lambda: self._state.events())

    def narrate(self, event: Event) -> str:
        return speech_line(event) if event.kind == SPEECH else self.game.wording.narrate(event)

    def record(self) -> GameRecord:
        """The game so far, hidden state included: for referees, never for players."""
        if self._setup is None:
            raise UsageError("A resampled game has no record: no seed and moves led to it.")
        options, setup = self.game.options.model_dump(), self._setup.model_dump(exclude_unset=True)
        return GameRecord(self.game.name, options, self._seed or 0, setup, tuple(self.moves))

    def picture(self, reader: int | None = SPECTATOR, hints: Array | None = None) -> Picture | None:
        """The position, drawn from what `reader` has seen, or None if the game has no picture.

        `reader` is a seat's index, the SPECTATOR, or None to show every secret. `hints` come from
        `Scoring.hints`, for the reader's seat or else the seat to move.
        """
        events = self._state.events()
        if reader is not None:
            if reader != SPECTATOR and reader not in range(self.game.seats):
                seats = f"a seat from 0 to {self.game.seats - 1}"
                raise UsageError(f"A reader is {seats}, SPECTATOR or None, not {reader!r}.")
            reader = int(reader)
        seen = [event for event in events if reader is None or event.reaches(reader)]
        return self.game.draw(Sight(seen, reader, hints))

    def svg(self, reader: int | None = SPECTATOR, hints: Array | None = None) -> str | None:
        """`picture` as SVG, which is safe to inline in a page."""
        picture = self.picture(reader, hints)
        return picture.svg() if picture else None

    def render(self) -> str | Array | None:
        """The spectator's view, which holds no seat's secrets."""
        if self.render_mode is None:
            raise UsageError(f"To render, make the env with a render_mode of {RENDER_MODES}.")
        if self.render_mode == "rgb_array":
            return (self.picture() or page_of_text(self._spectator_text())).pixels()
        text = self._spectator_text()
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """For Jupyter: the spectator's view, once there is a game."""
        if self._seed is None:
            return {}
        picture = self.picture()
        drawn = {"image/svg+xml": picture._repr_svg_()} if picture else {}
        return {"text/plain": self._spectator_text(), **drawn}

    def close(self) -> None:
        """There is nothing to release."""

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise UsageError(unknown("agent", agent, self._seats))
        return self._seats[agent]

    def _with_state(self, state: State) -> Self:
        other = object.__new__(type(self))
        other.__dict__ = self.__dict__.copy()
        other._state, other._narration, other.text, other.render_mode = state, None, False, None
        other.moves, other.agents = self.moves.copy(), self.agents.copy()
        other.rewards = self.rewards.copy()
        other._cumulative_rewards = self._cumulative_rewards.copy()
        other.terminations, other.truncations = self.terminations.copy(), self.truncations.copy()
        other.infos = {agent: {} for agent in self.agents}
        return other

    def _pass_turn(self, rewards: Sequence[float] | None) -> None:
        if rewards is not None:
            self.rewards = dict(zip(self.agents, rewards, strict=True))
            self._accumulate_rewards()
        elif self._paid:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        self._paid = rewards is not None
        turn = self._state.turn
        if turn == OVER:
            self.over, self.terminations = True, dict.fromkeys(self.agents, True)
        elif len(self.moves) >= self.game.max_moves:
            self.over = self.truncated = True
            self.truncations = dict.fromkeys(self.agents, True)
        self.agent_selection = self.possible_agents[0 if self.over else turn]
        if self.render_mode == "human":
            self.render()

    def _retire(self, action: Action | None) -> None:
        agents = self.agents
        if not agents:
            raise UsageError("The game is over: call reset().")
        if action is not None:
            raise IllegalMove("The game is over: the only action left is None.")
        # All agents end together, which makes this much simpler than `_was_dead_step`.
        agent = agents.pop(0)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self.rewards[agent], self._cumulative_rewards[agent]
        if agents:
            self.agent_selection = agents[0]
        if self._paid:
            self.rewards, self._paid = dict.fromkeys(agents, 0.0), False

    def _checked(self, state: State, action: Any) -> int:
        try:
            index = operator.index(action)
        except TypeError:
            hint = " To step with text, use TextWrapper." if isinstance(action, str) else ""
            raise IllegalMove(f"An action is an int or a Move, not {action!r}.{hint}") from None
        if not 0 <= index < self.game.actions:
            raise IllegalMove(f"Actions run from 0 to {self.game.actions - 1}, not {index}.")
        if not state.allows(index):
            name = self.game.wording.move_name(index, self.observe(self.agent_selection))
            raise IllegalMove(f"Action {index} ({name}) is not legal for {self.agent_selection}.")
        return index

    def _play(self, state: State, step: Move) -> Sequence[float] | None:
        """Check and make one step, with its speech."""
        index = self._checked(state, step.action)
        amount = NO_AMOUNT if step.amount is None else self._amount(state, index, step.amount)
        amounts = self._amounts(state, index, step) if step.amounts else None
        if step.say:
            self._check_speech(step.say)
            state.announce(state.listeners(), state.turn, Speech(step.say))
        return state.apply_amounts(index, amounts) if amounts else state.apply(index, amount)

    def _play_steps(self, move: Move) -> Sequence[float] | None:
        # A later step may prove illegal, so they are played on a copy.
        state, seat, paid = self._state.clone(), self._state.turn, []
        steps = move.steps()
        if move.say:
            steps[0] = replace(steps[0], say=move.say)
        for step in steps:
            if state.turn != seat:
                raise IllegalMove(f"The move has more steps than {self.agent_selection} may take.")
            if (rewards := self._play(state, step)) is not None:
                paid.append(rewards)
        self._state = state
        return [sum(rewards) for rewards in zip(*paid, strict=True)] if paid else None

    def _amount(self, state: State, action: int, amount: Any) -> int:
        if not hasattr(amount, "__index__"):
            raise IllegalMove(f"An amount is a whole number, not {amount!r}.")
        if problem := self.game.amount_problem(state.observe(state.turn), action, int(amount)):
            raise IllegalMove(f"The amount {amount} is not legal: {problem}.")
        return int(amount)

    def _amounts(self, state: State, action: int, step: Move) -> tuple[int, ...]:
        if step.amount is not None:
            raise IllegalMove("A move has an amount or a list of amounts, not both.")
        try:
            amounts = tuple(map(operator.index, step.amounts))
        except TypeError:
            raise IllegalMove(f"Amounts are whole numbers, not {step.amounts!r}.") from None
        if problem := self.game.amounts_problem(state.observe(state.turn), action, amounts):
            raise IllegalMove(f"The amounts {amounts} are not legal: {problem}.")
        return amounts

    def _check_speech(self, speech: object) -> None:
        if not self.game.wording.may_speak(self.observe(self.agent_selection)):
            raise IllegalMove(f"{self.agent_selection} may not speak with this move.")
        if not isinstance(speech, str) or len(speech) > MAX_SPEECH:
            raise IllegalMove(f"Speech is a string of at most {MAX_SPEECH} characters.")

    def _spectator_text(self) -> str:
        return (self._narration or self._new_narration()).text(SPECTATOR, self._state.events())

    def _new_narration(self) -> Narration:
        self._narration = Narration(self.game.wording, self.game.seats)
        return self._narration


def resample(game: Game | HasGame, observation: Observation, seed: int | None = None) -> GameEnv:
    """A game whose seat on turn has this observation, with all that it cannot see drawn anew.

    It needs no env, so a policy can search with it.
    """
    if not observation["action_mask"].any():
        raise UsageError("Only the observation of a seat that is to move can be resampled.")
    rules, seed = game if isinstance(game, Game) else game.game, _world_seed(seed)
    state = rules.reconstruct(observation)
    world = copy.copy(_unstarted(rules))
    world.begin(state.resample(state.turn, seed), seed, None)
    return world


def _world_seed(seed: int | None) -> int:
    """Unrelated to a deal's, so that the real game's own seed does not draw the real game again."""
    return derive(checked_seed(seed), "world")


@lru_cache(maxsize=16)
def _unstarted(game: Game) -> GameEnv:
    """An env to copy, since making its spaces takes far longer than a play-out."""
    return GameEnv(game, text=False)
