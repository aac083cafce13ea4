import pytest

import llm_envs
from llm_envs.core import registry
from tests.wrappers.stalling import KeepsTheTurn, Stalling, Waits


@pytest.fixture(scope="session")
def _stalling_entry():
    llm_envs.register(Stalling, {"waits": Waits, "keeps": KeepsTheTurn})
    return registry.OUTSIDE_GAMES.pop("stalling")


@pytest.fixture
def stalling(_stalling_entry, monkeypatch):
    """Registers the game `stalling` for one test."""
    monkeypatch.setitem(registry.OUTSIDE_GAMES, "stalling", _stalling_entry)
