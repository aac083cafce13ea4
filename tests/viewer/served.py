"""A viewer on loopback, and a client that asks what its page asks."""

import asyncio
import base64
import gzip
import json
import re
import threading
from concurrent.futures import Future
from contextlib import contextmanager

import httpx

from llm_envs import viewer
from tests.provider import any_legal_move, chat

SMALL = {"size": 5, "fleet": "3,2"}
FIVE = {"players": 5, "talk": 0}
MARKUP = '<img src=x onerror="document.title=1"></script><b>bold</b>'
PRICE = {"input": 10, "output": 100}
COST_OF_A_CALL = 0.002


def model(provider, **more):
    return provider.settings(name="mock", output="legal_moves", price=PRICE, **more)


def talkative(body):
    reply = json.loads(any_legal_move(body).body["choices"][0]["message"]["content"])
    return chat(json.dumps(reply | {"explanation": f"my scheme {MARKUP}", "say": MARKUP}))


class Stall:
    """A server's answer that waits until it is released."""

    def __init__(self, response=None):
        self.asked, self.released, self._response = threading.Event(), threading.Event(), response

    def __call__(self, body):
        self.asked.set()
        self.released.wait(60)
        return self._response or talkative(body)


def saved_game(file):
    packed = re.search('id="game">([^<]*)', file.read_text(encoding="utf-8"))[1]
    return gzip.decompress(base64.b64decode(packed)).decode()


class Client(httpx.Client):
    def __init__(self, address):
        root, _, self.token = address.partition("?token=")
        self.address, headers = address, {"Authorization": f"Bearer {self.token}"}
        super().__init__(base_url=root, headers=headers, timeout=200, trust_env=False, verify=False)

    def ask(self, path, **params):
        response = self.get(f"api/{path}", params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def tell(self, path, **values):
        response = self.post(f"api/{path}", json=values)
        assert response.status_code == 200, response.text
        return response.json()

    def start(self, game, players, options, **more):
        seats = [each if isinstance(each, dict) else {"player": each} for each in players]
        values = {"game": game, "options": options, "seats": seats, "pace": 0, "seed": 1} | more
        return f"games/{self.tell('games', **values)['id']}"

    def until(self, game, condition):
        story = self.ask(game)
        while not condition(story):
            assert story["status"] in ("running", "ending"), story.get("reason")
            story = self.ask(game, version=story["version"])
        return story

    def over(self, game):
        return self.until(game, lambda story: story["status"] in ("finished", "stopped"))


@contextmanager
def served(out, players=(), **settings):
    started = Future()

    async def run():
        stop = asyncio.Event()
        try:
            async with viewer.serve(out, players, port=0, **settings) as url:
                started.set_result((url, asyncio.get_running_loop(), stop))
                await stop.wait()
        except Exception as error:
            started.set_exception(error)

    thread = threading.Thread(target=lambda: asyncio.run(run()))
    thread.start()
    url, loop, stop = started.result()
    try:
        with Client(url) as client:
            yield client
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
