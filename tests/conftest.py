import os

import pytest
from hypothesis import settings

from tests.provider import Provider

pytest.register_assert_rewrite("llm_envs.testing")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    """A developer's own keys and hosts must never be used."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")) or name == "OLLAMA_HOST":
            monkeypatch.delenv(name)


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("llm_envs.llm.served._backoff", lambda state: 0.01)
    with Provider() as server:
        yield server
        server.shutdown()
