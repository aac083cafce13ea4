"""Every game as a verifiers taskset, which runs under the id `llm-envs-verifiers`.

A game is one trace with one reward, so that long games weigh no more than short ones. Each prompt
holds all that its seat knows, so each turn is a branch of that trace.
"""

# The library's classes come without types.
# mypy: disable-error-code=import-untyped, allow-subclassing-any

from asyncio import to_thread
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openai

from llm_envs.core.errors import needs_extra
from llm_envs.llm import Completion
from llm_envs.wrappers.trainers.episode import Episode, deal_seeds, seat_env

with needs_extra("verifiers"):
    import verifiers.v1 as vf


class Deal(vf.TaskData):
    """One game to play. The model is shown none of this."""

    game: str
    seed: int
    arguments: dict[str, Any]


class GameTask(vf.Task[Deal]):
    """Playing one deal to its end."""


class GameTasksetConfig(vf.TasksetConfig):
    game: str = ""
    """The game's name."""
    games: int = 1000
    seed: int = 0
    arguments: dict[str, Any] = {}  # noqa: RUF012
    """Those of the text env, such as `opponents`, and the game's options."""


class GameTaskset(vf.Taskset[GameTask, GameTasksetConfig]):
    def load(self) -> Iterator[GameTask]:
        game, arguments = self.config.game, self.config.arguments
        with closing(seat_env(game, **arguments)) as env:
            seeds = deal_seeds(env, self.config.games, self.config.seed, "verifiers")
        for number, seed in enumerate(seeds):
            title = f"Game {number + 1} of {game}"
            deal = Deal(idx=number, prompt=title, game=game, seed=seed, arguments=arguments)
            yield GameTask(deal, self.config.task)


class GameHarness(vf.Harness[vf.HarnessConfig]):
    """Plays the game in this process. The model gets no tools, and nothing is installed."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: Deal,
    ) -> vf.ProgramResult:
        # The env runs in a thread, since an opponent may be a model.
        env = await to_thread(seat_env, data.game, **data.arguments)
        try:
            episode = await to_thread(Episode, env, data.seed)
            async with openai.AsyncOpenAI(
                base_url=endpoint, api_key=secret, timeout=None
            ) as client:
                while not episode.over:
                    reply = await _ask(client, ctx.model, episode.messages, data.system_prompt)
                    await to_thread(episode.hear, reply)
        except openai.APIStatusError:
            if trace.stop_condition is None:  # Otherwise a limit on turns or tokens was met.
                raise
            await to_thread(episode.finish_without_model)
        finally:
            await to_thread(env.close)
        trace.record_reward("reward", episode.reward)
        trace.record_metrics({"invalid_rate": episode.invalid_rate, "truncated": episode.truncated})
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class GameEnvConfig(vf.EnvConfig):
    # By default verifiers would rent a sandbox for each game, and open a tunnel to it.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class GameEnvironment(vf.Env[GameEnvConfig]):
    async def run(self, task: GameTask, agents: vf.Agents) -> None:
        await agents.agent.run(task)


async def _ask(
    client: openai.AsyncOpenAI, model: str, messages: Any, system_prompt: str | None
) -> Completion:
    if system_prompt:  # The chat's own has the rules and the reply's format, which must stay.
        messages[0]["content"] += f"\n\n{system_prompt}"
    (choice,) = (await client.chat.completions.create(model=model, messages=messages)).choices
    text = choice.message.content or ""
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        return Completion(text, "refused")
    return Completion(text, "cut_off" if choice.finish_reason == "length" else "complete")
