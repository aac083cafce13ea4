"""Results and replays in real Chromium: the page keeps a person's place, and answers the keys."""

import re
import shlex

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from llm_envs import arena
from llm_envs.cli.main import app
from tests.provider import Response, chat
from tests.viewer.browsing import at, button, check_access, visit
from tests.viewer.served import SMALL, model, served, talkative


def test_the_keys_work_after_the_mouse_and_a_control_reached_by_tab_keeps_its_own(
    page, dashboard, stored
):
    visit(page, dashboard, f"games/{stored.game}?move=1")
    view = page.get_by_label("View", exact=True)
    page.get_by_text("View", exact=True).click()
    view.select_option("public")
    expect(view).to_be_focused()
    page.keyboard.press("ArrowRight")
    at(page, 2)
    expect(view).to_have_value("public")

    page.get_by_label("Speed").select_option(label="Slow")
    for control in ("Previous move", "Go to the start", "Copy link"):
        button(page, control).click()
        page.keyboard.press("Space")
        expect(button(page, "Pause")).to_be_visible()
        page.keyboard.press("Space")
        expect(button(page, "Play")).to_be_visible()

    button(page, "Next move").click()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator(".status")).to_contain_text("The game is over")


def test_w_goes_to_the_model_s_worst_move(page, tmp_path, provider):
    provider.answer = talkative
    with served(tmp_path, [model(provider)]) as client:
        client.over(game := client.start("battleship", ["random", "mock"], SMALL))
        story = client.ask(game)
        moves = {step: frame["move"] for step, frame in enumerate(story["frames"]) if step}
        moves[1]["regret"] = 9.0  # As in a run that graded every seat.
        page.route(re.compile(rf"/api/{game}(\?|$)"), lambda route: route.fulfill(json=story))
        own = [step for step, move in moves.items() if move["seat"] == 1]
        worst = max(own, key=lambda step: moves[step]["regret"] or 0)
        visit(page, client, game)
        page.keyboard.press("w")
        at(page, worst)
        first = page.locator(".worst li").first
        expect(first).to_contain_text(f"Move {worst}: {moves[worst]['name']}player_1 · mock")
        expect(page.locator(".worst")).not_to_contain_text("random")


def test_each_hand_s_showdown_is_drawn_beside_the_next_deal(page, lobby):
    lobby.over(game := lobby.start("holdem", ["call", "call"], {"hands": 3}))
    for step, hand in ((8, 1), (16, 2)):
        visit(page, lobby, f"{game}?move={step}&view=public")
        at(page, step)
        expect(page.locator(".endings")).to_contain_text(f"Hand {hand} of 3 · Result")
        expect(page.locator(".picture")).to_contain_text(f"Hand {hand + 1} of 3")
    check_access(page)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".endings")).to_be_empty()
    page.get_by_role("link", name="Games", exact=True).click()
    expect(page.locator(".outcome")).to_contain_text("+1 big blind")


def test_back_returns_to_the_row_and_a_reload_keeps_the_role(page, dashboard):
    visit(page, dashboard, "games?page=2")
    link = page.locator("tbody a").nth(20)
    link.click()
    at(page, 0)
    page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()

    visit(page, dashboard, "leaderboard")
    button(page, "Liberal").click()
    page.get_by_label("Game", exact=True).select_option("secret_hitler")
    ratings = page.locator(".ratings").inner_text()
    page.reload()
    expect(button(page, "Liberal")).to_have_attribute("aria-pressed", "true")
    assert page.locator(".ratings").inner_text() == ratings


def test_a_run_s_resume_command_works_as_it_is_copied(page, tmp_path, provider, monkeypatch):
    monkeypatch.chdir(tmp_path)
    provider.script = [Response({"error": {"message": "Bad key."}}, 401)]
    with pytest.raises(Exception, match="refused the key"):
        arena.evaluate(
            "web_of_lies", [provider.settings()], games=1, out="my other's", progress=False
        )
    provider.answer = lambda body: chat("yes")
    with served("my other's") as client:
        visit(page, client, "")
        page.get_by_role("row", name="evaluation").get_by_role("link").click()
        command = page.locator(".card", has_text="To continue").locator("pre").inner_text()
        check_access(page)
        monkeypatch.chdir(tmp_path.parent)
        result = CliRunner().invoke(app, shlex.split(command)[1:])
        assert result.exit_code == 0, result.output
        expect(page.locator(".tiles")).to_contain_text("Finished")


@pytest.mark.slow
def test_a_game_of_any_length_opens(page, tmp_path):
    idle, options = "idle=tests.games.catan.test_stall:Idle", {"players": 2, "patience": 0}
    game = arena.play("catan", [idle, idle], options=options, seed=0, out=tmp_path, grade=False)
    with served(tmp_path) as client:
        visit(page, client, f"games/{game.id}?move=26000")
        at(page, 26_000)
        expect(page.locator(".status")).to_contain_text("it reached its limit of moves")
