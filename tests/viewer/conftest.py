import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from llm_envs import arena
from llm_envs.baselines.battleship import Density
from tests.provider import Provider, chat
from tests.smol import require
from tests.viewer.browsing import AXE, CHROMIUM, LAPTOP, PATIENCE_MS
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


@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM and AXE.exists(), "`chromium` on the PATH and `make axe`")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """It fails on a script's error, a breach of the security policy, or a request elsewhere."""
    context, faults = browser.new_context(viewport=LAPTOP), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    local = re.compile(r"(blob:)?http://127\.0\.0\.1:|file:|data:")
    context.on("request", lambda request: local.match(request.url) or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert faults == []
