"""Model calls a second, with 128 in flight against a loopback server that takes 500 ms."""

import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from aiohttp import web

IN_FLIGHT, LATENCY = 128, 0.5
CELLS = [f"[{row}{column}]" for row in "ABCDEFGHIJ" for column in range(10)]


async def serve():
    async def answer(request):
        body = await request.json()
        await asyncio.sleep(LATENCY)
        if schema := body.get("response_format"):
            move = random.choice(schema["json_schema"]["schema"]["properties"]["move"]["enum"])
            text = json.dumps({"explanation": "It is as good as any.", "move": move})
        else:
            text = random.choice(CELLS)
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 400, "completion_tokens": 20, "total_tokens": 420}
        return web.json_response({"model": "gpt-4o", "choices": [choice], "usage": usage})

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    await (runner := web.AppRunner(app, access_log=None)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Event().wait()


@contextmanager
def server():
    command = [sys.executable, "-m", "benchmarks.calls", "serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/v1"
        finally:
            process.terminate()


def ours(url, games, size, grade):
    """A whole `evaluate`, with its budget, store and summary."""
    from llm_envs.arena import evaluate

    model = {"provider": "openai", "model": "gpt-4o", "base_url": url}
    with tempfile.TemporaryDirectory() as out:
        result = evaluate(
            "battleship",
            [model],
            games=games,
            options={"size": 10} if size == 10 else {"size": size, "fleet": (2,)},
            grade=grade,
            concurrency=IN_FLIGHT,
            budget=1000,
            out=out,
            progress=False,
        )
    return result.players[0].usage["calls"]


def textarena_loop(url, threads, calls_each):
    """The loop of its README. It makes one call at a time, so it is also run in many threads."""
    import textarena

    agent = textarena.agents.OpenAIAgent("gpt-4o", api_key="none", base_url=url)

    def play(_):
        done = True
        for _ in range(calls_each):
            if done:
                env = textarena.make("Battleship-v0-standard")
                env.reset(num_players=2)
            done, _ = env.step(agent(env.get_observation()[1]))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(play, range(threads)))
    return threads * calls_each


def timed(label, work):
    clock, cpu = time.monotonic(), time.process_time()
    calls = work()
    rate, cost = calls / (time.monotonic() - clock), (time.process_time() - cpu) / calls
    print(
        f"| {label} | {rate:.0f} | {rate * LATENCY / IN_FLIGHT:.0%} | {1000 * cost:.1f} |",
        flush=True,
    )


def main():
    with server() as url:
        ours(url, 1, 5, True)
        print("| Loop | Calls a second | Of the ideal | CPU ms a call |")
        timed("`eval --no-grade`", lambda: ours(url, IN_FLIGHT, 10, False))
        timed("`eval`", lambda: ours(url, IN_FLIGHT, 10, True))
        timed("TextArena", lambda: textarena_loop(url, 1, 10))
        timed(f"TextArena in {IN_FLIGHT} threads", lambda: textarena_loop(url, IN_FLIGHT, 40))


if __name__ == "__main__":
    asyncio.run(serve()) if sys.argv[1:] == ["serve"] else main()
