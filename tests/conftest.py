import atexit
import os
import signal
import tempfile
from functools import partial

import pytest
from dotenv import find_dotenv
from hypothesis import settings

from tests.provider import Provider

# Tests run side by side, and more threads than cores make torch many times slower.
os.environ["OMP_NUM_THREADS"] = "1"

# What the store remembers about runs must not pile up in the home folder.
_state = tempfile.TemporaryDirectory()
atexit.register(_state.cleanup)
os.environ["XDG_STATE_HOME"] = _state.name
os.environ["LLM_ENVS_POSITIONS_CACHE"] = f"{_state.name}/positions"

pytest.register_assert_rewrite("llm_envs.testing")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch, tmp_path):
    """A developer's own keys and hosts must never be used."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")) or name == "OLLAMA_HOST":
            monkeypatch.delenv(name)
    monkeypatch.setattr("llm_envs.llm.environment.find_dotenv", partial(dotenv_under, tmp_path))


def dotenv_under(folder, usecwd):
    found = find_dotenv(usecwd=usecwd)
    return found if found.startswith(str(folder)) else ""


@pytest.fixture
def ctrl_c_interrupts():
    """Tests that run in the background begin with SIGINT ignored."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("llm_envs.llm.served._backoff", lambda state: 0.01)
    with Provider() as server:
        yield server
        server.shutdown()
