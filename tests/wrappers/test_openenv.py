"""The environment under OpenEnv's own server and client, on loopback."""

import os
import socket
import threading
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

from llm_envs import UsageError
from llm_envs.core.registry import built_in_games
from llm_envs.wrappers.trainers.openenv import create_app
from tests.wrappers.seat_play import check_or_call, direct_play


@contextmanager
def served(game, **arguments):
    server = uvicorn.Server(uvicorn.Config(create_app(game, **arguments), log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def client_of(address):
    from openenv.core.generic_client import GenericEnvClient

    return GenericEnvClient(base_url=address).sync()


def play(client, seed, answer):
    result, total, chats = client.reset(seed=seed), 0.0, []
    while not result.done:
        chat = result.observation["messages"]
        if result.observation["legal_moves"]:
            chats.append(chat)
        result = client.step({"reply": answer(chat[-1]["content"])})
        total += result.reward
    return total, chats


def test_every_hand_counts_with_the_reward_of_direct_play():
    with served("holdem", opponents="random") as address, client_of(address) as client:
        games = [play(client, seed, check_or_call) for seed in range(20)]
    assert games == [
        direct_play("holdem", seed, check_or_call, opponents="random") for seed in range(20)
    ]
    assert any(reward > 0 and not chats for reward, chats in games)


@pytest.mark.parametrize("game", built_in_games())
def test_any_game_is_served(game):
    with served(game, retries=0) as address, client_of(address) as client:
        assert play(client, 0, lambda _: "Hmm.") == direct_play(
            game, 0, lambda _: "Hmm.", retries=0
        )


def test_clients_play_at_once_and_learn_no_secret():
    with (
        served("kuhn_poker", seat=0, opponents="call") as address,
        client_of(address) as one,
        client_of(address) as other,
    ):
        first = one.reset(seed=123456789, episode_id="mine").observation
        other.reset(seed=2)
        assert other.step({"reply": "bet"}).done
        again = one.step({"reply": "I bet, since", "cut_off": True})
        assert again.observation["messages"][:2] == first["messages"]
        assert (again.done, again.observation["metadata"]["fault"]) == (False, "cut_off")
        assert one.state() == {"episode_id": "mine", "step_count": 1}
        assert "123456789" not in str(first)
    assert os.environ["GRADIO_ANALYTICS_ENABLED"] == "False"


def test_mistakes_are_named():
    with pytest.raises(UsageError, match="Did you mean 'players'"):
        create_app("holdem", playrs=3)
    with served("kuhn_poker") as address, client_of(address) as client:
        with pytest.raises(RuntimeError, match="call reset"):
            client.step({"reply": "bet"})
        with pytest.raises(RuntimeError, match="takes no opponents"):
            client.reset(opponents="nash")
        refusal = httpx.post(f"{address}/step", json={"action": {"reply": "bet"}})
        assert (refusal.status_code, "WebSocket" in refusal.text) == (400, True)
