"""Live games that are paused, ended or stopped: which calls are made, and what is kept."""

import asyncio
import subprocess
import sys
import time

import pytest

from llm_envs import arena, viewer
from llm_envs.arena.store.folder import RunFolder
from llm_envs.llm import Completion, Model, Request
from llm_envs.llm import served as served_models
from llm_envs.viewer import calls
from llm_envs.viewer.wakeup import Signal
from tests.command import llm_envs_command
from tests.provider import Response, chat
from tests.viewer.served import (
    COST_OF_A_CALL,
    FIVE,
    SMALL,
    Stall,
    model,
    saved_game,
    served,
    talkative,
)

OUTAGE = Response({"error": {"message": "On fire."}}, 500)
SETTLING_SECONDS = 0.3
"""Long enough for a call that should not be made to arrive."""


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(served_models, "_backoff", lambda state: 0.01)


def moves(story):
    return [frame["move"] for frame in story["frames"][1:]]


@pytest.mark.parametrize("response", [chat("Let me think."), OUTAGE], ids=["unusable", "500"])
@pytest.mark.parametrize("control", ["paused", "end"])
def test_no_call_follows_a_pause_or_the_end(lobby, provider, response, control):
    provider.answer = stall = Stall(response)
    game = lobby.start("battleship", ["mock", "hunt"], SMALL)
    assert stall.asked.wait(120)
    lobby.tell(f"{game}/control", **{control: True})
    provider.answer = talkative
    stall.released.set()
    lobby.until(game, lambda story: all(c["seconds"] is None for c in story.get("calls", ())))
    time.sleep(SETTLING_SECONDS)
    assert len(provider.requests) == 1
    if control == "end":
        assert lobby.over(game)["reason"] == "It was ended from the viewer."
    else:
        lobby.tell(f"{game}/control", advance=True)
        story = lobby.until(game, lambda story: len(story["frames"]) == 2)
        assert (len(provider.requests), story["paused"], story["advancing"]) == (2, True, False)


def test_a_vote_s_calls_that_wait_their_turn_are_held_too(lobby, provider):
    provider.answer = stall = Stall()
    game = lobby.start("secret_hitler", ["mock"] * 5, FIVE, paused=True)
    stall.released.set()
    lobby.tell(f"{game}/control", advance=True)
    lobby.until(game, lambda story: len(story["frames"]) == 2)
    provider.answer = stall = Stall(OUTAGE)
    lobby.tell(f"{game}/control", paused=False)
    lobby.until(game, lambda story: sum(c["seconds"] is not None for c in story["calls"]) == 5)
    lobby.tell(f"{game}/control", paused=True)
    stall.released.set()
    lobby.until(game, lambda story: all(call["failures"] for call in story["calls"]))
    time.sleep(SETTLING_SECONDS)
    assert len(provider.requests) == 1 + 5


def test_the_end_does_not_wait_out_a_server_s_delay(lobby, provider):
    provider.answer = lambda body: Response(
        {"error": {"message": "Later."}}, 429, {"retry-after": "200"}
    )
    game = lobby.start("battleship", ["mock"], SMALL)
    (call,) = lobby.until(game, lambda story: any(c["failures"] for c in story["calls"]))["calls"]
    assert [call[key] for key in ("player", "problem", "detail")] == [
        "mock",
        "failed with HTTP 429",
        "Later.",
    ]
    started = time.monotonic()
    lobby.tell(f"{game}/control", end=True)
    assert lobby.over(game)["status"] == "stopped"
    assert time.monotonic() - started < 100


def test_a_call_that_hangs_is_abandoned_at_the_end_and_counted(tmp_path, provider, monkeypatch):
    monkeypatch.setattr(calls, "GRACE_SECONDS", 0.05)
    provider.answer = stall = Stall()
    with served(tmp_path, [model(provider, max_tokens=20)], budget=1) as client:
        game = client.start("battleship", ["hunt", "mock"], SMALL)
        assert stall.asked.wait(120)
        client.tell(f"{game}/control", end=True)
        assert len(moves(client.over(game))) == 1
        assert client.ask("offer")["left"] < 1
    stall.released.set()
    assert arena.Store(tmp_path).rows("SELECT error FROM calls") == [{"error": "abandoned"}]


def test_a_reply_that_arrives_just_after_the_end_is_still_played(lobby, provider, monkeypatch):
    monkeypatch.setattr(calls, "GRACE_SECONDS", 60)
    provider.answer = stall = Stall()
    game = lobby.start("battleship", ["mock", "mock"], SMALL)
    assert stall.asked.wait(120)
    lobby.tell(f"{game}/control", end=True)
    stall.released.set()
    lobby.over(game)
    assert [move["calls"] for move in moves(lobby.ask(game, view="all"))] == [1]


@pytest.mark.parametrize("turns_of_the_loop", [0, 1, 2, 5, 50])
def test_the_end_keeps_a_reply_that_is_still_being_counted(turns_of_the_loop):
    changed = Signal()
    monitor = calls.CallMonitor(changed, lambda: True, is_discreet=False)

    class Prompt(Model):
        async def complete(self, request):
            return Completion("A1")

    async def meter(request, send):
        completion = await send(request)
        monitor.is_ending = True
        changed.send()
        for _ in range(turns_of_the_loop):
            await asyncio.sleep(0)
        return completion

    assert asyncio.run(monitor.ask("mock", Prompt(), Request([]), meter)).text == "A1"


def test_a_seated_person_learns_of_a_failure_but_not_whose(lobby, provider):
    provider.answer = lambda body: OUTAGE
    game = lobby.start("battleship", ["mock", "human"], SMALL)
    (call,) = lobby.until(game, lambda story: story["calls"])["calls"]
    assert call == {"failures": call["failures"], "problem": "failed with HTTP 500"}


@pytest.mark.parametrize("cause", ["budget", "key"])
def test_a_stopped_game_keeps_its_moves_and_counts_in_no_result(tmp_path, provider, cause):
    refusal = Response({"error": {"message": "Bad key."}}, 401)
    provider.answer = lambda body: (
        refusal if cause == "key" and len(provider.requests) > 3 else talkative(body)
    )
    budget = 0.06 if cause == "budget" else None
    with served(tmp_path, [model(provider, max_tokens=20)], budget=budget) as client:
        client.over(game := client.start("battleship", ["mock", "mock"], {}))
    with served(tmp_path) as later:
        story, (run,) = later.ask(game), later.ask("runs")["runs"]
        replies = len(provider.requests) - (cause == "key")
        decision = later.ask(f"{game}/position", step=replies)["decision"]
    assert (story["status"], story["rewards"], len(moves(story))) == ("stopped", None, replies)
    assert decision["attempts"][0]["messages"] == provider.requests[replies - 1]["messages"]
    assert all(move["say"] for move in moves(story))
    assert cause in story["reason"]
    assert "resume" not in story["reason"].lower()
    assert (run["has_moves"], run["resume"]) == (True, None)
    assert arena.Store(tmp_path).rows("FROM games") == []
    file = viewer.save_replay(story["id"], tmp_path / "game.html", tmp_path, secrets=True)
    assert "my scheme" in saved_game(file)
    told = llm_envs_command("replay", story["id"], "--out", tmp_path).stdout
    assert f"The game was stopped here. {story['reason']}" in told
    assert "my scheme" not in told
    logs = arena.export("logs", tmp_path / "logs", out=tmp_path, game_id=story["id"])
    assert "my scheme" in (logs / "game.log").read_text()


def test_a_killed_game_is_soon_shown_as_stopped_with_its_moves(tmp_path):
    seats = ["hunt", "human"]
    script = f"import llm_envs.arena as a; a.play('battleship', {seats}, out={str(tmp_path)!r})"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        served(tmp_path) as client,
        subprocess.Popen([sys.executable, "-u", "-c", script], **pipes) as playing,
    ):
        try:
            next(line for line in playing.stdout if "Your move" in line)
            (folder,) = RunFolder.all_in(tmp_path)
            game = f"games/{folder.plan.run}.0"
            assert client.get(f"api/{game}").is_error  # Its secrets are safe while it is played.
        finally:
            playing.kill()
        playing.wait()
        quiet = folder.stored_state.model_copy(update={"updated_at": time.time() - 3})
        folder.write("state.json", quiet.model_dump_json())
        with folder.log("moves").open("a") as log:
            log.write('{"actions": [')
        story = client.ask(game)
    assert (story["reason"], len(moves(story))) == ("It was killed.", 1)


def test_a_quiet_run_that_holds_its_lock_is_still_running(lobby, tmp_path, monkeypatch):
    monkeypatch.setattr("llm_envs.arena.store.folder._QUIET_SECONDS", 0)
    game = lobby.start("battleship", ["human"], SMALL)
    lobby.until(game, lambda story: story["turn"])
    assert lobby.ask("runs")["runs"][0]["status"] == "running"


@pytest.mark.parametrize(("other", "shown"), [("hunt", COST_OF_A_CALL), ("human", 0)])
def test_the_budget_left_falls_as_a_watched_game_spends(tmp_path, provider, other, shown):
    provider.answer = talkative
    with served(tmp_path, [model(provider, max_tokens=20)], budget=1) as client:
        game = client.start("battleship", ["mock", other], SMALL, paused=True)
        client.tell(f"{game}/control", advance=True)
        client.until(game, lambda story: len(story["frames"]) == 2)
        offer = client.ask("offer")
        assert (offer["left"], offer["is_pending"]) == (pytest.approx(1 - shown), not shown)
        client.tell(f"{game}/control", end=True)
        client.over(game)
        assert client.ask("offer")["left"] == pytest.approx(1 - COST_OF_A_CALL)
