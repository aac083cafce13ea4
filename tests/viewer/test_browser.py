"""The pages in real Chromium, as a person uses them."""

import re

import pytest
from playwright.sync_api import expect

from llm_envs.core.env import GameEnv
from tests.viewer.browsing import at, button, check_access, visit
from tests.viewer.served import MARKUP, SMALL, saved_game


def test_the_dashboard_leads_to_a_bracket_ratings_and_games(page, dashboard, stored):
    visit(page, dashboard, "")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    check_access(page)

    page.get_by_role("row", name="knockout").get_by_role("link").click()
    expect(page.locator(".round").last).to_have_text(f"Champion{stored.cup.champion}")
    check_access(page)

    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator("h1")).to_have_text("Leaderboard")
    page.get_by_label("Game", exact=True).select_option("secret_hitler")
    button(page, "Liberal").click()
    rating = stored.roles["loyal"].by_role["liberal"]
    expect(page.locator(".ratings li", has_text="loyal")).to_contain_text(f"{rating.mean:.0f}")
    check_access(page)

    page.get_by_role("link", name="Games", exact=True).click()
    button(page, "Next").click()
    expect(page.locator(".pager")).to_contain_text("26\N{EN DASH}50 of")
    page.get_by_label("Outcome").select_option("fallbacks")
    expect(page.locator("tbody tr")).to_have_count(1)
    check_access(page)
    page.locator("tbody a").click()
    at(page, 0)
    assert stored.game in page.url
    page.go_back()
    expect(page.get_by_label("Outcome")).to_have_value("fallbacks")


def test_a_replay_is_stepped_by_keyboard_and_every_position_has_a_link(page, dashboard, stored):
    moves = [frame["move"] for frame in dashboard.ask(f"games/{stored.game}")["frames"]]
    worst = max(range(1, len(moves)), key=lambda step: moves[step]["regret"] or 0)
    visit(page, dashboard, f"games/{stored.game}")
    last = len(moves) - 1
    for key, step in (("End", last), ("ArrowLeft", last - 1), ("w", worst), ("Home", 0)):
        page.keyboard.press(key)
        at(page, step)
    page.get_by_label("Speed").select_option(label="Fastest")
    page.locator("main").press("Space")
    at(page, last)
    expect(page.locator(".notice").first).to_contain_text("The game is over")

    retried = next(step for step, move in enumerate(moves) if move and move["calls"] == 2)
    page.get_by_role("slider").fill(str(retried))
    at(page, retried)
    page.get_by_text("Prompt and reply, try 2").click()
    shown = page.locator("details[open]").get_by_role("group", name="Prompt:").all_text_contents()
    assert shown == [message["content"] for message in stored.requests[4]["messages"]]
    expect(page.locator(".reasoning")).to_have_text(f"my scheme {MARKUP}")
    expect(page.locator(".log q").last).to_have_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    check_access(page)

    with_heat = page.locator(".picture").text_content()
    page.get_by_label("Heat map").uncheck()
    expect(page.locator(".picture")).not_to_have_text(with_heat)
    page.get_by_label("View", exact=True).select_option("public")
    page.wait_for_url(re.compile(f"move={retried}&view=public"))
    page.reload()
    at(page, retried)
    expect(page.locator("main")).not_to_contain_text(re.compile("my scheme|lies at"))


def test_a_saved_replay_needs_no_server(page, dashboard, stored, tmp_path):
    visit(page, dashboard, f"games/{stored.game}?move=6")
    at(page, 6)
    expect(page.locator(".replay")).to_contain_text("Chance to win")
    served = page.locator(".replay").inner_text(), page.locator(".picture").inner_html()
    for choice in ("The public view", "Every view"):
        page.get_by_text("Save as HTML").click()
        with page.expect_download() as download:
            page.get_by_role("button", name=choice).click()
        download.value.save_as(file := tmp_path / "game.html")
        game = saved_game(file)
        assert ["my scheme" in game, "lies at" in game] == [choice == "Every view"] * 2

    page.context.set_offline(True)
    page.goto(f"{file.as_uri()}#?move=6")
    at(page, 6)
    expect(page.locator(".replay")).to_contain_text("Chance to win")
    assert (page.locator(".replay").inner_text(), page.locator(".picture").inner_html()) == served
    check_access(page)
    page.keyboard.press("v")
    expect(page.locator(".picture")).to_have_attribute("data-view", "public")


def test_a_person_sets_up_a_game_and_plays_it_to_its_end(page, lobby):
    visit(page, lobby, "")
    page.get_by_role("link", name="Start a game").click()
    page.get_by_label("player_1", exact=True).select_option("mock")
    page.get_by_label("Personality of player_1").select_option("calm")
    page.get_by_label("Preset").select_option("sparse")
    expect(page.get_by_label("Fleet", exact=True)).to_have_value("5,4,3")
    page.get_by_label("Size").fill("5")
    page.get_by_label("Fleet", exact=True).fill("9")
    button(page, "Start the game").click()
    expect(page.get_by_role("alert")).to_contain_text("a ship of 9")
    check_access(page)
    page.get_by_label("Fleet", exact=True).fill("5,5,5")
    page.get_by_label("Seed").fill("1")
    button(page, "Start the game").click()

    page.get_by_label("Speed").select_option(label="Fastest")
    page.get_by_label("Or type a move").fill("Z9")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not on the board")
    expect(page.get_by_label("View", exact=True)).to_be_disabled()
    check_access(page)
    page.get_by_label("Say with your move").fill("Good luck")
    button(page, "A1").click()
    at(page, 2)
    expect(page.locator(".log")).to_contain_text("Good luck")
    expect(page.locator("main")).not_to_contain_text("my scheme")

    game = page.url.partition("#/")[2].partition("?")[0]
    while turn := lobby.until(game, lambda story: story.get("turn", True)).get("turn"):
        lobby.tell(f"{game}/move", turn=turn["number"], move=turn["moves"][0])
    expect(page.locator(".notice")).to_contain_text("The game is over")
    page.get_by_label("View", exact=True).select_option("all")
    page.get_by_role("slider").fill("2")
    expect(page.locator(".move")).to_contain_text("mock@calm")
    expect(page.locator(".move")).to_contain_text("my scheme")


def test_a_live_game_with_no_picture_is_advanced_as_text(page, lobby, monkeypatch):
    monkeypatch.setattr(GameEnv, "svg", lambda *arguments: None)
    visit(page, lobby, lobby.start("battleship", ["hunt", "random"], SMALL, paused=True))
    expect(page.locator("h1")).to_contain_text("Paused")
    for step in (1, 2):
        button(page, "Next move").click()
        at(page, step)
    expect(page.locator(".picture pre")).to_contain_text("player_1")
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "End the game").click()
    expect(page.locator("h1")).to_contain_text("Stopped")


def test_the_token_leaves_the_address_and_serves_reloads_and_new_tabs(page, dashboard, stored):
    page.goto(f"{dashboard.base_url}#/games/{stored.game}")
    expect(page.get_by_role("alert")).to_contain_text("with its token")
    referers = []
    page.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    visit(page, dashboard, f"games/{stored.game}?move=2")
    page.reload()
    at(page, 2)
    tab = page.context.new_page()
    tab.goto(page.url)
    at(tab, 2)
    assert dashboard.token not in page.url + page.content() + "".join(referers)
    assert page.context.cookies() == []


@pytest.mark.parametrize("junk", ["junk", "%E2%98%83%0A"])
def test_a_wrong_token_in_the_address_leaves_the_stored_one(page, dashboard, stored, junk):
    address = f"{dashboard.base_url}?token={junk}#/games/{stored.game}?move=2"
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("with its token")
    page.evaluate("localStorage.setItem('token', 'of-an-earlier-start')")
    visit(page, dashboard, "runs")
    page.goto(address)
    at(page, 2)
    assert page.evaluate("localStorage.getItem('token')") == dashboard.token
