"""Model calls a second, with many in flight against a loopback server."""

import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import median

from aiohttp import web

IN_FLIGHT, LATENCY = 128, 0.5
ROUNDS = 3
CELLS = [f"[{row}{column}]" for row in "ABCDEFGHIJ" for column in range(10)]


async def serve(latency):
    async def answer(request):
        body = await request.json()
        await asyncio.sleep(latency)
        if schema := body.get("response_format"):
            move = random.choice(schema["json_schema"]["schema"]["properties"]["move"]["enum"])
            text = json.dumps({"explanation": "It is as good as any.", "move": move})
        else:
            text = random.choice(CELLS)
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 400, "completion_tokens": 20, "total_tokens": 420}
        return web.json_response({"model": "gpt-6-luna", "choices": [choice], "usage": usage})

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    await (runner := web.AppRunner(app, access_log=None)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Event().wait()


@contextmanager
def server(latency):
    command = [sys.executable, "-m", "benchmarks.calls", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/v1"
        finally:
            process.terminate()


def ours(url, games, grade):
    """A whole `evaluate`, with its first call alone, its yardsticks, budget, store and plot.

    Also gives the rate until the first game ends, while all the calls are in flight.
    """
    from llm_envs.arena import Store, evaluate

    model = {"provider": "openai", "model": "gpt-6-luna", "base_url": url}
    settings = {"concurrency": IN_FLIGHT, "budget": 1000, "progress": False, "grade": grade}
    options = {} if games > 1 else {"size": 5, "fleet": (2,)}
    with tempfile.TemporaryDirectory() as out:
        evaluate("battleship", [model], games=games, options=options, out=out, **settings)
        (found,) = Store(out).rows(
            "SELECT (SELECT count(*) FROM calls) AS calls,"
            " count(*) / (max(epoch(finished_at)) - min(epoch(finished_at))) AS rate FROM calls"
            " WHERE finished_at <="
            " (SELECT min(finished_at) FROM games WHERE players[1] ^@ 'openai')"
        )
    return found["calls"], found["rate"]


def textarena_loop(url, threads, calls_each):
    """The loop of its README. It makes one call at a time, so it is also run in many threads."""
    import textarena

    agent = textarena.agents.OpenAIAgent("gpt-6-luna", api_key="none", base_url=url)

    def play(_):
        done = True
        for _ in range(calls_each):
            if done:
                env = textarena.make("Battleship-v0-standard")
                env.reset(num_players=2)
            done, _ = env.step(agent(env.get_observation()[1]))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(play, range(threads)))
    return threads * calls_each, None


def cpu_seconds():
    """This process's, and those of its children that have ended, such as the one that grades."""
    return sum(os.times()[:4])


def timed(work):
    """The calls a second while all are in flight and over the whole run, and CPU ms a call."""
    clock, cpu = time.monotonic(), cpu_seconds()
    calls, steady = work()
    whole = calls / (time.monotonic() - clock)
    return steady or whole, whole, 1000 * (cpu_seconds() - cpu) / calls


def in_turn(works):
    """Each label with the medians of `timed`. The works take turns, to meet the same load."""
    rounds = [[timed(work) for work in works.values()] for _ in range(ROUNDS)]
    for label, runs in zip(works, zip(*rounds, strict=True), strict=True):
        yield label, *map(median, zip(*runs, strict=True))


def table():
    yield ["Loop", "Share of the ideal, all in flight", "Whole run", "CPU ms a call"]
    with server(LATENCY) as url:
        ours(url, 1, True)
        textarena_loop(url, 1, 1)
        works = {
            "`eval`": partial(ours, url, IN_FLIGHT, True),
            f"TextArena in {IN_FLIGHT} threads": partial(textarena_loop, url, IN_FLIGHT, 30),
        }
        for label, *rates, cost in in_turn(works):
            yield [label, *(f"{rate * LATENCY / IN_FLIGHT:.0%}" for rate in rates), f"{cost:.1f}"]


def saturation():
    yield ["Command", "Calls a second, all in flight", "Whole run", "CPU ms a call"]
    with server(0) as url:
        ours(url, 1, True)
        works = {
            "`eval`": partial(ours, url, IN_FLIGHT, True),
            "`eval --no-grade`": partial(ours, url, IN_FLIGHT, False),
        }
        for label, *rates, cost in in_turn(works):
            yield [label, *(f"{round(rate, -1):,.0f}" for rate in rates), f"{cost:.1f}"]


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
