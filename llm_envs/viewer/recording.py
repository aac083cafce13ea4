"""A game move by move, and what each point of view is told of it."""

import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.planning import stored_scoring
from llm_envs.arena.store.replay import StoredGame
from llm_envs.arena.store.steps import Listener, PlayedMove
from llm_envs.arena.store.stopped import StoppedGame
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.events import SPECTATOR, SPEECH, Event, agent_name
from llm_envs.core.moves import Move
from llm_envs.viewer.marking import mark_moves

_MOST_ENDINGS = 4
PUBLIC, ALL = "public", "all"

Json = dict[str, Any]


class Frame(NamedTuple):
    """The deal, or a move, with the events that followed."""

    step: PlayedMove | None
    move: int | Move | None
    events: Sequence[tuple[Event, str]]

    def is_open_to(self, reader: int | None) -> bool:
        """Whether the reader may know the move and who made it. Others get only its events."""
        return self.step is not None and reader in (None, self.step.seat)

    def shows(self, reader: int | None) -> bool:
        return self.is_open_to(reader) or bool(self.seen(reader))

    def seen(self, reader: int | None) -> list[tuple[Event, str]]:
        return [each for each in self.events if reader is None or each[0].reaches(reader)]


class Recording(Listener):
    """A game as frames, which one thread may add to while others read.

    A reader is a seat, SPECTATOR, or None for one who sees everything.
    """

    def __init__(self, game_id: str, section: Section, players: Sequence[str]) -> None:
        self.id, self.section, self.players = game_id, section, list(players)
        self.frames: list[Frame] = []
        self.rewards: list[float] | None = None
        self.seed: int | None = None
        self.truncated = False
        self.regret_unit = ""
        self.stopped: str | None = None
        """Why the game was stopped, if it was."""
        self.sources: Sequence[object] = ()
        """What finds each seat's player again, such as a baseline's name."""
        self.scoring = stored_scoring(section)
        # Positions are drawn from a copy of the game, played up to the move that is asked for.
        self._copy = _Replayer(self)
        # A mistake is drawn a move earlier, and going back means playing from the start.
        self._earlier = _Replayer(self)
        self._hinted: tuple[int, str] | None = None
        self._seeking = threading.Lock()

    @classmethod
    def of(cls, stored: StoredGame) -> Self:
        recording = cls(stored.id, stored.section, stored.players)
        stored.replay(recording, grade=True)
        recording.rewards, recording.seed = stored.rewards, stored.row["seed"]
        recording.truncated, recording.regret_unit = stored.truncated, stored.regret_unit
        if isinstance(stored, StoppedGame):
            recording.rewards, recording.stopped = None, stored.reason
        recording.sources = [stored.plan.entrants[name].source for name in stored.players]
        return recording

    def dealt(self, env: GameEnv) -> None:
        self._env, self.deal, self._cursor = env, env.record(), env.cursor()
        self.frames.append(self.capture(None))

    def moved(self, step: PlayedMove) -> None:
        self.frames.append(self.capture(step))

    def capture(self, step: PlayedMove | None) -> Frame:
        env = self._env
        move = env.moves[-1] if step else None
        return Frame(step, move, [(event, env.narrate(event)) for event in self._cursor.read()])

    @property
    def views(self) -> list[str]:
        return [ALL, PUBLIC, *map(str, range(len(self.players)))]

    def reader(self, view: str) -> int | None:
        if view not in self.views:
            raise UsageError(unknown("view", view, self.views))
        return None if view == ALL else SPECTATOR if view == PUBLIC else int(view)

    def story(self, view: str, frames: Sequence[Frame]) -> Json:
        reader = self.reader(view)
        return {
            "id": self.id,
            "game": self.section.game,
            "options": self.section.changed_options,
            "rules": self.scoring.game.wording.rules,
            "players": self.players,
            "rewards": self.rewards,
            "seed": str(self.seed) if reader is None and self.seed is not None else None,
            "truncated": self.truncated,
            "regret_unit": self.regret_unit,
            "reward_unit": self.scoring.game.reward_unit,
            "status": "finished" if self.stopped is None else "stopped",
            "reason": self.stopped,
            "view": view,
            "views": self.views,
            "frames": [_told(frame, reader) for frame in frames],
        }

    def position(self, index: int, view: str, heat: bool) -> Json:
        """The game after `index` moves, and all about the last of them."""
        reader, frame = self.reader(view), self.frames[index]
        step = frame.step if frame.is_open_to(reader) else None
        with self._seeking:
            mistake = self._mistake(index, step, heat) if step else None
            env = self._copy.after(index)
            agent = env.agent_selection if reader in (None, SPECTATOR) else agent_name(reader or 0)
            observation = env.observe(agent)
            # Hints come from one seat's observation, which the public may not see.
            hints = None
            if reader != SPECTATOR and not env.over:
                if self._hinted != (index, agent):
                    self._hinted, self._hints = (index, agent), self.scoring.hints(observation)
                hints = self._hints
            picture = env.svg(reader, hints if heat else None)
            endings = self._endings(env, frame, reader)
            text = env.render() if reader in (None, SPECTATOR) else observation["text"]
        return {
            "picture": picture,
            "endings": endings,
            "has_heat": hints is not None,
            "text": text,
            "decision": _decision(step) if step else None,
            "mistake": mistake,
        }

    def picture(self, index: int, reader: int | None) -> Picture | None:
        with self._seeking:
            return self._copy.after(index).picture(reader)

    def _endings(self, env: GameEnv, frame: Frame, reader: int | None) -> list[str]:
        """Pictures of the rounds that the move ended, each from just before the next was dealt."""
        game = self.scoring.game
        if not (count := sum(event.kind == game.round_opener for event, _ in frame.seen(reader))):
            return []
        seen = [each for each in env.all_events() if reader is None or each.reaches(reader)]
        starts = [index for index, event in enumerate(seen) if event.kind == game.round_opener]
        ends = starts[1:][-count:][:_MOST_ENDINGS]
        pictures = (game.draw(Sight(seen[:end], reader)) for end in ends)
        return [picture.svg() for picture in pictures if picture]

    def replayed(self) -> Iterator[GameEnv]:
        """One env of the caller's own, after the deal and then after each move."""
        return map(_Replayer(self, text=False).after, range(len(self.frames)))

    def _mistake(self, index: int, step: PlayedMove, heat: bool) -> str | None:
        """What a seat saw before a move that had a better one, with both marked."""
        if not (step.grade and step.grade.regret > 0 and step.grade.best):
            return None
        env = self._earlier.after(index - 1)
        hints = self.scoring.hints(env.observe(agent_name(step.seat))) if heat else None
        picture = env.picture(step.seat, hints)
        if not (picture and mark_moves(picture, step.name, step.grade.best)):
            return None
        return picture.svg()


class _Replayer:
    """A copy of a recorded game, which is played to whichever move is asked for."""

    def __init__(self, recording: Recording, text: bool = True) -> None:
        self._recording, self._at = recording, sys.maxsize
        self._env = GameEnv(recording.scoring.game, text, "ansi" if text else None)

    def after(self, moves: int) -> GameEnv:
        if moves < self._at:
            self._env.reset(self._recording.deal.seed, self._recording.deal.setup)
            self._at = 0
        for frame in self._recording.frames[self._at + 1 : moves + 1]:
            self._env.step(frame.move)
        self._at = moves
        return self._env


def _told(frame: Frame, reader: int | None) -> Json:
    events = [
        {
            "text": event.data[0] if event.kind == SPEECH else text,
            "speaker": event.seat if event.kind == SPEECH else None,
            "secret": not event.reaches(SPECTATOR),
        }
        for event, text in frame.seen(reader)
    ]
    if not (frame.step and frame.is_open_to(reader)):
        return {"events": events, "move": None}
    step, decision = frame.step, frame.step.decision
    replies = [attempt.completion for attempt in decision.attempts] if decision else []
    costs = [reply.cost for reply in replies if reply.cost is not None]
    move = {
        "seat": step.seat,
        "name": step.name,
        "say": step.say,
        "regret": step.grade and step.grade.regret,
        "best": step.grade and step.grade.best,
        "fault": decision and decision.fault,
        "calls": len(replies),
        "tokens": sum((each.input_tokens or 0) + (each.output_tokens or 0) for each in replies),
        "cost": sum(costs) if len(costs) == len(replies) else None,
    }
    return {"events": events, "move": move}


def _decision(step: PlayedMove) -> Json | None:
    if not (step.decision and step.decision.attempts):
        return None
    return {
        "reasoning": step.decision.reasoning,
        "notes": {name: str(note) for name, note in step.decision.notes.items()},
        "attempts": [asdict(attempt) for attempt in step.decision.attempts],
    }
