import pytest

from llm_envs.llm.providers import PROVIDERS
from tests.provider import KEY


@pytest.fixture
def at(provider, monkeypatch):
    """The settings of a provider whose own address has been moved to the test's server."""

    def settings(name, model="m", **more):
        monkeypatch.setenv(PROVIDERS[name].key_variables[0], KEY)
        if variable := PROVIDERS[name].url_variable:
            monkeypatch.setenv(variable, provider.url)
            return {"provider": name, "model": model, **more}
        return {"provider": name, "model": model, "base_url": provider.url, **more}

    return settings
