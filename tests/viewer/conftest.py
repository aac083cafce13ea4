from types import SimpleNamespace

import pytest

from llm_envs import arena
from llm_envs.baselines.battleship import Density
from tests.provider import Provider, chat
from tests.viewer.served import FIVE, SMALL, model, served, talkative


class Reader(Density):
    """An opponent that takes text, without which the model would not be asked to speak."""

    reads = "text"


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """A knockout, a tournament with roles, and an evaluation of a model that starts badly."""
    out = tmp_path_factory.mktemp("results")
    quiet = {"out": out, "progress": False, "grade": False}
    cup = arena.tournament(
        "battleship", ["density", "hunt", "random"], format="knockout", options=SMALL, **quiet
    )
    roles = arena.tournament("secret_hitler", ["loyal", "random"], games=20, options=FIVE, **quiet)
    with Provider() as provider:
        provider.script, provider.answer = [chat("Let me think.")] * 4, talkative
        duel = arena.evaluate(
            "battleship",
            [model(provider)],
            against="reader=tests.viewer.conftest:Reader",
            games=1,
            options=SMALL | {"players": 2},
            concurrency=1,
            **quiet,
        )
        provider.shutdown()
    query = "SELECT game_id FROM moves WHERE fault IS NOT NULL"
    (row,) = arena.Store(out).rows(query)
    return SimpleNamespace(
        out=out, cup=cup, roles=roles, duel=duel, game=row["game_id"], requests=provider.requests
    )


@pytest.fixture(scope="module")
def dashboard(stored):
    with served(stored.out) as client:
        yield client


@pytest.fixture
def lobby(tmp_path, provider):
    provider.answer = talkative
    with served(tmp_path, [model(provider)]) as client:
        yield client
