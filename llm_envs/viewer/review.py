"""The review of a finished game: its chances, and who suspected whom. No view learns a secret."""

import threading
from functools import lru_cache

import numpy as np

from llm_envs.core.errors import UsageError
from llm_envs.core.events import SPECTATOR, agent_name
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines
from llm_envs.core.teams import TeamScoring
from llm_envs.viewer.chances import chances
from llm_envs.viewer.recording import Json, Recording

_forecasting = threading.Lock()


def review(recording: Recording, view: str, with_chances: bool = True) -> Json:
    reader = recording.reader(view)
    found: Json = {"chances": None, "no_chances": "", "suspicion": _suspicion(recording, reader)}
    if reader == SPECTATOR:
        found["no_chances"] = "The chances rest on secrets, so the public view has none."
    elif not with_chances:
        found["no_chances"] = "This file has the chances only in its all-seeing view."
    else:
        with _forecasting:  # One at a time, so that no reader of reviews starves a live game.
            found |= _forecast(recording, reader)
    return found


@lru_cache(maxsize=16)
def _forecast(recording: Recording, reader: int | None) -> Json:
    try:
        return {"chances": chances(recording, reader)}
    except UsageError as error:
        return {"no_chances": f"This game cannot be played out from here. {error}"}


def _suspicion(recording: Recording, reader: int | None) -> Json | None:
    """What was said about others, as the reader heard it, and the beliefs that it may know."""
    scoring = recording.scoring
    if not isinstance(scoring, TeamScoring):
        return None
    said, believed, policies = [], [], _seated_baselines(recording)
    moves = zip(recording.frames[1:], recording.replayed(), strict=False)
    for step, (frame, env) in enumerate(moves, 1):
        assert frame.step
        seat, decision = frame.step.seat, frame.step.decision
        observation, heard = env.observe(agent_name(seat)), [each[0] for each in frame.seen(reader)]
        said += [
            (step, holder, suspect, float(accuses))
            for holder, suspect, accuses in scoring.stances(observation, heard)
        ]
        if not frame.is_open_to(reader):
            continue
        held = scoring.beliefs(observation, decision.notes if decision else {}, policies[seat])
        believed += [
            (step, seat, suspect, round(float(chance), 3))
            for suspect, chance in enumerate(() if held is None else held)
            if suspect != seat and not np.isnan(chance)
        ]
    roles = None
    if reader is None:
        dealt = next(recording.replayed())
        parts = zip(scoring.parts(dealt), scoring.in_minority(dealt), strict=True)
        roles = [{"name": part.role, "hides": hides} for part, hides in parts]
    return {"said": said, "believed": believed, "roles": roles, "minority": scoring.sides[0]}


def _seated_baselines(recording: Recording) -> list[Policy | None]:
    game = recording.scoring.game
    known = baselines(game.name)
    return [
        known[source](game, 0) if isinstance(source, str) and source in known else None
        for source in recording.sources
    ]
