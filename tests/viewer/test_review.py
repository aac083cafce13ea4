"""The review of a game: its chances against closed forms, what each view is told, and the page."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import llm_envs
from llm_envs import arena
from llm_envs.baselines import make_scoring
from llm_envs.baselines.forecasting import BatchForecaster
from llm_envs.baselines.uniform import Random
from llm_envs.viewer import chances
from llm_envs.viewer.recording import Recording
from llm_envs.viewer.review import review
from tests.provider import Provider, any_legal_move, chat
from tests.viewer.browsing import at, button, check_access, visit
from tests.viewer.served import FIVE, SMALL, model, served


@pytest.fixture(autouse=True)
def quick_forecasts(monkeypatch):
    monkeypatch.setattr(chances, "_MOST_GAMES", 64)
    monkeypatch.setattr(chances, "_MOST_POSITIONS", 24)


def dealt(game, setup, *actions, **options):
    env = llm_envs.make(game, **options)
    env.reset(seed=0, options=setup)
    for action in actions:
        env.step(action)
    return env


def test_a_forecast_of_random_kuhn_poker_has_the_closed_form():
    env = dealt("kuhn_poker", {"cards": ["Q", "K"]})
    forecaster = BatchForecaster(env.game, Random)
    # Against the king: a bet wins 1 or loses 2; a check loses 1, 1, 1 or 2.
    known = forecaster.from_state(env.snapshot(), 20_000, 0).mean(axis=0)
    assert known == pytest.approx([-7 / 8, 7 / 8], abs=0.03)
    # Against the jack they come to 1.5 and 0.75, and the seat cannot tell which it faces.
    unknown = forecaster.from_observation(env.observe("player_0"), 20_000, 0).mean(axis=0)
    assert unknown[0] == pytest.approx((9 / 8 - 7 / 8) / 2, abs=0.03)


def test_the_all_seeing_forecast_knows_the_cards_but_not_the_board():
    means = []
    for board in ("2c 7d 9c 3d 4h", "Kc Kd 9c 3d 4h"):
        setup = {"hole_cards": ["As Ah", "Ks Kh"], "board": board, "stacks": [100, 100]}
        env = dealt("holdem", setup)
        env.step(env.game.wording.exact_move("raise to 100", env.observe("player_1")))
        rewards = make_scoring(env).grader.forecaster().from_state(env.snapshot(), 2000, 0)
        means.append(rewards[:, 0].mean())
    # Aces call, and have 82.6% of a pot of 20 big blinds against kings of the same suits.
    assert means == pytest.approx([20 * 0.826 - 10] * 2, abs=0.3)


def test_a_ship_of_one_cell_is_found_halfway_wherever_it_lies():
    for cell in ("A1", "C3"):
        env = dealt("battleship", {"fleets": [[cell], [cell]]}, size=5, fleet=[1])
        rewards = make_scoring(env).grader.forecaster().from_state(env.snapshot(), 4000, 0)
        assert (rewards[:, 0] > 0).mean() == pytest.approx(26 / 50, abs=0.08)


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [
        ("battleship", ["hunt", "random"], SMALL),
        ("holdem", ["call", "random"], {"hands": 3, "betting": "fixed_limit"}),
        ("draw_poker", ["call"] * 3, {"players": 3, "perfect_recall": True}),
        ("leduc_poker", ["call", "call"], {}),
        ("catan", ["greedy"] * 3, {"players": 3, "target": 3, "offers": 0}),
        ("werewolf", ["loyal"] * 5, {"players": 5}),
    ],
)
def test_each_view_has_its_own_lines_which_end_at_the_result(game, players, options):
    stored = arena.play(game, players, options=options, seed=1, out=None, grade=False)
    recording = Recording.of(stored)
    everything, own = (review(recording, view)["chances"] for view in ("all", "1"))
    results = [float(reward > 0) if own["is_chance"] else reward for reward in stored.rewards]
    ends = {seat: line["values"][-1] for line in everything["lines"] for seat in line["seats"]}
    assert ends == dict(enumerate(results))
    totals = np.sum([line["values"] for line in everything["lines"]], axis=0)
    assert totals == pytest.approx(float(own["is_chance"]), abs=0.001)

    assert [line["seats"] for line in own["lines"]] == [[1]]
    assert {recording.frames[step + 1].step.seat for step in own["steps"][:-1]} == {1}
    assert review(recording, "public")["chances"] is None


def test_a_seats_chances_do_not_depend_on_what_it_never_saw():
    def first_point(seed, view):
        stored = arena.play("leduc_poker", ["call", "call"], seed=seed, out=None, grade=False)
        recording = Recording.of(stored)
        cards = [text for _, text in recording.frames[0].events if "dealt" in text]
        return cards[0], review(recording, view)["chances"]["lines"][0]["values"][0]

    own, all_seeing = ({first_point(seed, view) for seed in range(8)} for view in ("0", "all"))
    assert len(own) == len(dict(own)) < len(all_seeing)


@pytest.fixture(scope="module")
def debate(tmp_path_factory):
    """Avalon among baselines and a model at seat 0, which always suspects seat 3."""

    def suspicious(body):
        reply = json.loads(any_legal_move(body).body["choices"][0]["message"]["content"])
        return chat(json.dumps(reply | {"beliefs": "3: 0.93, others: 0.21"}))

    out = tmp_path_factory.mktemp("debate")
    with Provider() as provider:
        provider.answer = suspicious
        players = [model(provider), "bayes", "random", "random", "bayes"]
        stored = arena.play("avalon", players, seed=1, out=out, grade=False)
        provider.shutdown()
    with served(out) as client:
        yield client, f"games/{stored.id}"


def test_beliefs_are_shown_to_their_holder_and_words_to_all(debate):
    client, game = debate
    seen = {v: client.ask(f"{game}/review", view=v)["suspicion"] for v in ("all", "0", "public")}
    stated = {(suspect, level) for _, _, suspect, level in seen["0"]["believed"]}
    assert stated == {(1, 0.21), (2, 0.21), (3, 0.93), (4, 0.21)}
    assert seen["0"]["believed"] == [each for each in seen["all"]["believed"] if each[1] == 0]
    assert (seen["public"]["believed"], seen["public"]["roles"], seen["0"]["roles"]) == (
        [],
        None,
        None,
    )
    frames = client.ask(game, view="all")["frames"]
    assert seen["public"]["said"] == seen["all"]["said"] != []
    for step, holder, suspect, level in seen["public"]["said"]:
        move = frames[step]["move"]
        verb = "accuse" if level else "vouch for"
        assert (move["seat"], move["name"]) == (holder, f"{verb} {suspect}")


def test_a_live_game_has_no_review(page, lobby):
    game = lobby.start("secret_hitler", ["human", *["loyal"] * 4], FIVE)
    lobby.until(game, lambda story: story["turn"])
    for view in ("all", "0"):
        assert lobby.get(f"api/{game}/review", params={"view": view}).status_code == 403
    visit(page, lobby, game)
    expect(page.locator(".turn")).to_be_visible()
    expect(page.locator(".chances:visible, .suspicion:visible")).to_have_count(0)


def test_a_mistake_on_the_graph_leads_to_the_better_move(page, dashboard, stored):
    moves = [frame["move"] for frame in dashboard.ask(f"games/{stored.game}")["frames"]]
    visit(page, dashboard, f"games/{stored.game}")
    mark = page.locator(".chances .mistake").last
    step = int(mark.get_attribute("data-move"))
    assert moves[step]["regret"] == max(move["regret"] or 0 for move in moves[1:])
    mark.click()
    at(page, step)
    expect(page.locator(".versus dd")).to_have_text([moves[step]["name"], moves[step]["best"]])
    expect(page.locator(".move > svg")).to_be_visible()
    check_access(page)

    page.get_by_label("View", exact=True).select_option("public")
    expect(page.locator(".chances")).to_contain_text("the public view has none")
    expect(page.locator(".timeline, .versus, .move > svg")).to_have_count(0)


def test_the_table_of_suspicion_follows_the_move(page, debate):
    client, game = debate
    visit(page, client, f"{game}?view=0")
    row = page.locator(".suspicion tbody tr")
    expect(row).not_to_contain_text("%")
    page.keyboard.press("End")
    expect(row.locator("td")).to_have_text(["", "21%", "21%", "93%", "21%"])
    check_access(page)
    button(page, "Said").click()
    expect(page.locator(".suspicion tbody")).to_contain_text(re.compile("[✗✓]"))
