"""Live games: their pace, their budget, and what a seated person is sent."""

import asyncio
import json
import time

import pytest

from llm_envs import arena
from llm_envs.arena.run.single_game import SingleGame
from llm_envs.arena.store.steps import PlayedMove
from llm_envs.games.catan.actions import REJECT
from llm_envs.viewer import lobby as lobby_module
from llm_envs.viewer.live import LiveGame
from llm_envs.viewer.person import HumanInput
from llm_envs.viewer.wakeup import Signal
from llm_envs.wrappers.personalities import PERSONALITIES
from tests.games.catan.scenes import scene
from tests.provider import Response
from tests.viewer.served import COST_OF_A_CALL, FIVE, SMALL, model, served, talkative


def my_turn(story):
    return story["status"] != "running" or story["turn"]


def test_a_paused_game_calls_no_model_and_advances_a_move_at_a_time(lobby, provider, tmp_path):
    angry = {"player": "mock", "personality": "angry"}
    game = lobby.start("battleship", [angry, "hunt"], SMALL, paused=True)
    for moves in range(3):
        lobby.until(game, lambda story, moves=moves: len(story["frames"]) > moves)
        time.sleep(0.05)
        assert len(lobby.ask(game)["frames"]) == moves + 1
        assert len(provider.requests) == (moves + 1) // 2
        lobby.tell(f"{game}/control", advance=True)
    assert lobby.ask(game)["view"] == "public"
    lobby.tell(f"{game}/control", paused=False)
    story = lobby.over(game)
    kept = arena.StoredGame.load(story["id"], tmp_path)
    assert (kept.players, kept.rewards) == (["mock@angry", "hunt"], story["rewards"])
    assert PERSONALITIES["angry"] in json.dumps(provider.requests[0]["messages"])


def test_a_person_is_sent_only_what_the_seat_may_see(lobby, tmp_path):
    seed, sent = 918273645, []
    game = lobby.start("secret_hitler", ["mock", "loyal", "human", "mock"], FIVE, seed=seed)
    run = game.removeprefix("games/").removesuffix(".0")
    while (story := lobby.until(game, my_turn))["status"] == "running":
        last, step = story, len(story["frames"]) - 1
        sent += [story, lobby.ask(f"{game}/position", step=step, heat=True)]
        if story["turn"]["number"] == 3:
            for view in ("all", "public", "0"):
                assert lobby.get(f"api/{game}", params={"view": view}).status_code == 403
                assert lobby.get(f"api/{game}/position", params={"view": view}).status_code == 403
            assert lobby.get(f"api/{game}/position", params={"step": step + 1}).is_error
            assert lobby.get(f"api/{game}/file").is_error
            assert lobby.get(f"api/{game}0").is_error  # Another spelling of its number.
            paths = ("runs", f"runs/{run}", f"runs/{run}/results", "games", "leaderboard", "offer")
            sent += map(lobby.ask, paths)
            assert lobby.ask(f"runs/{run}")["cost"] is None
        lobby.tell(f"{game}/move", turn=story["turn"]["number"], move=story["turn"]["moves"][0])

    assert last["turn"]["number"] > 3
    env = arena.StoredGame.load(story["id"], tmp_path).replay()
    own = [env.narrate(event) for event in env.events("player_2")]
    told = [event["text"] for frame in last["frames"] for event in frame["events"]]
    assert told == own[: len(told)]
    assert all(frame["events"] or frame["move"]["seat"] == 2 for frame in last["frames"])
    hidden = set(map(env.narrate, env.all_events())) - set(own)
    everything = json.dumps(sent, ensure_ascii=False)
    assert hidden
    assert [each for each in (*hidden, str(seed), "my scheme") if each in everything] == []
    assert lobby.ask(game, view="all")["seed"] == str(seed)


def test_a_model_s_forced_move_takes_as_long_as_its_last_call(tmp_path, monkeypatch):
    calls = []

    def slow(messages):
        calls.append(time.sleep(0.5))
        return "A1"

    monkeypatch.setattr("llm_envs.wrappers.prompt.is_forced", lambda wording, seen: bool(calls))
    with served(tmp_path, {"slow": slow}) as client:
        game = client.start("battleship", ["slow", "human"], SMALL)
        client.until(game, my_turn)
        started = time.monotonic()
        client.tell(f"{game}/move", turn=1, move="A1")
        client.until(game, lambda story: len(story["frames"]) == 4)
        assert time.monotonic() - started >= 0.5
    assert len(calls) == 1


def test_forced_answers_take_as_long_as_one_call_since_models_are_asked_together(tmp_path):
    """Else the wait would tell a proposer how many rivals cannot pay."""
    waits = []

    class NotedSignal(Signal):
        async def until(self, condition, seconds=None):
            waits.append(seconds)
            await super().until(condition, seconds)

    async def answer():
        for seat in (1, 2):
            await game.before_move()
            env.step(REJECT)
            game.moved(PlayedMove(seat, "reject", "", None, None))
        await game.before_move()

    env, changed = scene("roll", "offer 1 ore for 9 brick").env, NotedSignal()
    match = SingleGame("catan", ["random"] * 3, options={"players": 3})
    game = LiveGame(match, HumanInput(changed), changed, 0, tmp_path)
    game.dealt(env)
    game._thinking_time = {1: 0.2, 2: 0.2}
    asyncio.run(answer())
    assert len(waits) == 2
    assert sum(waits) <= 0.21


def test_a_wrong_or_repeated_move_is_explained_and_changes_nothing(lobby):
    game = lobby.start("battleship", ["human", "hunt"], SMALL)
    lobby.until(game, my_turn)
    wrong = lobby.post(f"api/{game}/move", json={"turn": 1, "move": "H9"})
    assert "H9 is not on the board" in wrong.json()["error"]
    lobby.tell(f"{game}/move", turn=1, move="b2", say='move: A1 "é"')
    assert lobby.post(f"api/{game}/move", json={"turn": 1, "move": "C3"}).status_code == 400
    move = lobby.until(game, my_turn)["frames"][1]["move"]
    assert (move["name"], move["say"]) == ("B2", 'move: A1 "é"')
    lobby.tell(f"{game}/control", end=True)
    assert lobby.over(game)["reason"] == "It was ended from the viewer."
    assert lobby.ask("runs")["runs"][0]["status"] == "stopped"


def test_a_person_answers_a_puzzle_in_free_text(lobby):
    game = lobby.start("web_of_lies", ["human"], {"num_person": 4})
    assert not lobby.until(game, my_turn)["turn"]["lists_every_move"]
    lobby.tell(f"{game}/move", turn=1, move="yes, no")
    assert lobby.over(game)["frames"][1]["move"]["name"] == "yes, no"


def test_the_budget_is_for_all_games_together(tmp_path, provider):
    provider.answer = talkative
    with served(tmp_path, [model(provider, max_tokens=20)], budget=0.1) as client:
        game = client.start("battleship", ["mock", "mock"], SMALL, paused=True)
        second = {"game": "battleship", "seats": [{"player": "mock"}]}
        assert "one game with models" in client.post("api/games", json=second).json()["error"]
        client.tell(f"{game}/control", paused=False)
        stories = [client.over(game)]
        stories += [client.over(client.start("battleship", ["mock"] * 2, SMALL)) for _ in range(2)]
        spent = COST_OF_A_CALL * len(provider.requests)
        assert 0.05 < spent <= 0.1
        assert "budget" in stories[-1]["reason"]
        assert client.ask("offer")["left"] == pytest.approx(0.1 - spent)


def test_a_provider_s_refusal_stops_the_game_with_its_reason(lobby, provider):
    provider.answer = lambda body: Response({"error": {"message": "Bad key."}}, 401)
    story = lobby.over(lobby.start("battleship", ["mock"], SMALL))
    assert story["status"] == "stopped"
    assert "key" in story["reason"]


def test_games_at_once_are_limited_and_end_with_the_server(tmp_path, monkeypatch):
    monkeypatch.setattr(lobby_module, "MAX_LIVE_GAMES", 2)
    with served(tmp_path) as client:
        client.until(client.start("battleship", ["human"], SMALL), my_turn)
        client.start("battleship", [], SMALL, paused=True)
        refused = client.post("api/games", json={"game": "battleship", "seats": []})
        assert "2 games are going" in refused.json()["error"]
    assert [folder.state.status for folder in arena.Store(tmp_path).folders()] == ["stopped"] * 2
