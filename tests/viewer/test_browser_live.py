"""Live games in real Chromium: a person always knows what is happening, and is obeyed."""

import re

import pytest
from playwright.sync_api import expect

from llm_envs import arena
from llm_envs.viewer import calls
from tests.provider import Response, chat
from tests.smol import ollama_server
from tests.viewer.browsing import LAPTOP, PHONE, at, button, check_access, visit
from tests.viewer.served import MARKUP, SMALL, Stall, model, served, talkative


def status(page):
    return page.locator(".status .line")


def all_in(body):
    return chat('{"move": "all in"}')


def end_the_game(page):
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "End the game").click()
    expect(status(page)).to_contain_text("The game was stopped. It was ended from the viewer.")


def test_a_failing_and_then_hanging_server_is_shown_and_the_game_can_be_ended(
    page, lobby, provider, monkeypatch
):
    monkeypatch.setattr(calls, "GRACE_SECONDS", 0.05)
    provider.script, provider.answer = [Response(MARKUP, 500)], (stall := Stall())
    page.clock.install()
    visit(page, lobby, lobby.start("battleship", ["hunt", "mock"], SMALL))
    expect(status(page)).to_contain_text(re.compile("mock failed with HTTP 500.*<img.*Retry 1"))
    assert stall.asked.wait(120)
    page.reload()
    at(page, 1)
    page.clock.fast_forward(20_000)
    expect(page.locator(".clock")).to_have_text(re.compile(r"\d\d+ s"))
    expect(status(page)).to_be_in_viewport(ratio=1)
    check_access(page)
    end_the_game(page)
    stall.released.set()

    page.get_by_role("link", name="Runs").click()
    page.get_by_role("row", name="single game").get_by_role("link").click()
    expect(page.locator(".counter")).to_have_text("0 / 1")
    expect(status(page)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("failure", ["lost", 500, 502])
def test_the_page_reconnects(page, lobby, failure):
    sockets = []

    def fail(route):
        route.abort() if failure == "lost" else route.fulfill(status=failure)

    def relay(socket):
        socket.connect_to_server()
        sockets.append(socket)

    page.route_web_socket("**/changes", relay)
    game = lobby.start("battleship", ["hunt", "random"], SMALL, paused=True)
    visit(page, lobby, game)
    page.route(re.compile(r"since="), fail)
    page.route(re.compile(r"/position"), fail, times=1)
    lobby.tell(f"{game}/control", advance=True)
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.unroute(re.compile(r"since="))
    at(page, 1)
    for socket in list(sockets):
        socket.close()
    lobby.tell(f"{game}/control", paused=False)
    expect(status(page)).to_contain_text("The game is over")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_double_click_or_a_held_key_plays_one_move(page, lobby, provider):
    provider.answer = all_in
    game = lobby.start("holdem", ["human", "mock"], {"hands": 20})
    visit(page, lobby, game)
    fold = page.locator(".turn:not([inert])").get_by_role("button", name=re.compile("^fold", re.I))

    def next_turn(number):
        step = len(
            lobby.until(game, lambda s: s["turn"] and s["turn"]["number"] == number)["frames"]
        )
        at(page, step - 1)
        expect(fold).to_be_visible()

    sent = []
    page.on("request", lambda request: request.url.endswith("/move") and sent.append(request))
    fold.hover()
    page.mouse.down()
    page.mouse.up()
    next_turn(2)
    fold.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    fold.focus()
    page.keyboard.down("Enter")
    next_turn(3)
    fold.focus()
    page.keyboard.down("Enter")  # It is still down, so this is a repeat.
    page.keyboard.up("Enter")
    end_the_game(page)
    assert [request.post_data_json["turn"] for request in sent] == [1, 2]
    assert [f["move"]["name"] for f in lobby.ask(game, view="0")["frames"] if f["move"]] == [
        "fold"
    ] * 2


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_turn_and_the_result_are_in_sight(page, lobby, provider, size):
    provider.answer = all_in
    page.set_viewport_size(size)
    visit(page, lobby, game := lobby.start("holdem", ["human", "mock"], {"hands": 1}))
    expect(page.locator(".turn h2")).to_be_in_viewport(ratio=1)
    expect(status(page)).to_contain_text("Your move")
    page.mouse.wheel(0, 5000)
    lobby.tell(f"{game}/move", turn=1, move="fold")
    expect(status(page)).to_contain_text(re.compile(r"\(mock\) won \+1 big blind\."))
    expect(status(page)).to_be_in_viewport(ratio=1)


def test_unsent_speech_outlives_a_reload_but_not_its_turn(page, lobby):
    visit(page, lobby, game := lobby.start("battleship", ["human", "mock"], SMALL))
    speech = page.get_by_label("Say with your move")
    speech.fill("Good luck")
    page.reload()
    expect(speech).to_have_value("Good luck")
    lobby.tell(f"{game}/move", turn=1, move="A1")
    at(page, 2)
    expect(speech).to_have_value("")


def test_live_games_in_six_tabs_hold_no_request_open(page, lobby):
    waiting = set()
    page.context.on("request", lambda request: waiting.add(request))
    for end in ("requestfinished", "requestfailed"):
        page.context.on(end, lambda request: waiting.discard(request))
    for _ in range(6):
        tab = page.context.new_page()
        visit(tab, lobby, lobby.start("battleship", ["hunt", "random"], SMALL, paused=True))
    button(tab, "Next move").click()
    at(tab, 1)
    assert len(waiting) < 4  # A browser has six connections for all its tabs.


def test_the_budget_left_falls_while_the_page_is_open(page, tmp_path, provider):
    provider.answer = talkative
    with served(tmp_path, [model(provider, max_tokens=20)], budget=1) as client:
        game = client.start("battleship", ["mock", "hunt"], SMALL, paused=True)
        visit(page, client, "new")
        expect(page.locator("main")).to_contain_text("$1.00 is left")
        client.tell(f"{game}/control", advance=True)
        expect(page.locator("main")).to_contain_text("$0.9980 is left")


@pytest.mark.slow
def test_a_person_plays_a_real_model(page, tmp_path):
    (home := tmp_path / "ollama").mkdir()
    with ollama_server(home) as address:
        smol = {"provider": "ollama", "model": "smol", "base_url": address, "name": "smol"}
        with served(tmp_path / "results", [smol | {"max_tokens": 120}]) as client:
            visit(page, client, "new?game=holdem")
            page.get_by_label("Hands", exact=True).fill("2")
            page.get_by_label("Seed").fill("1")
            page.get_by_label("player_1", exact=True).select_option("smol")
            button(page, "Start the game").click()
            passive = page.locator(".turn:not([inert])").get_by_role(
                "button", name=re.compile("^(check|call)", re.I)
            )
            over = status(page).filter(has_text=re.compile("The game (is over|was stopped)"))
            while True:
                expect(passive.or_(over)).to_be_visible(timeout=600_000)
                if over.count():
                    break
                step = page.locator(".counter").inner_text()
                passive.click()
                expect(page.locator(".counter")).not_to_have_text(step)
            expect(over).to_contain_text("The game is over")

            game = page.url.partition("#/")[2].partition("?")[0]
            moves = [frame["move"] for frame in client.ask(game, view="all")["frames"]]
            first = next(step for step, move in enumerate(moves) if move and move["calls"])
            visit(page, client, f"{game}?view=all&move={first}")
            at(page, first)
            page.get_by_text("Prompt and reply").first.click()
            shown = page.get_by_role("group", name="Reply", exact=True).first.text_content()
    call, *_ = arena.Store(tmp_path / "results").rows("FROM calls ORDER BY finished_at")
    assert (shown, call["output_tokens"] > 0) == (call["reply"], True)
