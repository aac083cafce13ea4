"""The tests that every game must pass. With pytest:

class TestNim(GameSuite):
    game = "nim"
    variants = ({}, {"heap": 30})
"""

from llm_envs.testing.games import (
    everything,
    fingerprint,
    numbers,
    over,
    pictures,
    playthrough,
    random_action,
    random_game,
    replay,
    rest_of,
    seen_by,
    stops,
)
from llm_envs.testing.suite import FORGED_SPEECH, GameSuite

__all__ = [
    "FORGED_SPEECH",
    "GameSuite",
    "everything",
    "fingerprint",
    "numbers",
    "over",
    "pictures",
    "playthrough",
    "random_action",
    "random_game",
    "replay",
    "rest_of",
    "seen_by",
    "stops",
]
