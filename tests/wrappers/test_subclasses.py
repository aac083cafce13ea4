"""Subclasses of LLMPolicy in a run: their calls resume, join to their moves, and are counted."""

import asyncio
import json
from dataclasses import replace

import pytest

import llm_envs
from llm_envs import Move
from llm_envs.arena import Store, StoredGame, evaluate, export, resume
from llm_envs.arena.store.steps import Listener
from llm_envs.llm import ModelError, Request
from llm_envs.wrappers import Decision, LLMPolicy
from tests.provider import first_open_cell

SMALL = {"size": 5, "fleet": (2,)}


class FewShot(LLMPolicy):
    def request(self, observation):
        request = super().request(observation)
        system, turn = request.messages
        example = [{"role": "user", "content": "Example."}, {"role": "assistant", "content": "A1"}]
        return replace(request, messages=[system, *example, turn])


class AsksTwice(LLMPolicy):
    async def decide(self, observation):
        await super().decide(observation)
        return await super().decide(observation)


class AsksTwiceAtOnce(LLMPolicy):
    async def decide(self, observation):
        _, second = await asyncio.gather(super().decide(observation), super().decide(observation))
        return second


class PlansFirst(LLMPolicy):
    async def decide(self, observation):
        await self.model.complete(Request([{"role": "user", "content": "Make a plan."}]))
        return await super().decide(observation)


class Delegates(LLMPolicy):
    def __init__(self, model, env):
        super().__init__(model, env)
        self.inner = LLMPolicy(self.model, env, seed=0)

    async def decide(self, observation):
        return await self.inner.decide(observation)


class KeepsOnlyTheMove(LLMPolicy):
    async def decide(self, observation):
        return Decision((await super().decide(observation)).move)


class OverridesAct(LLMPolicy):
    def act(self, observation):
        super().act(observation)
        return super().act(observation)


SUBCLASSES = [FewShot, AsksTwice, AsksTwiceAtOnce, PlansFirst, Delegates, KeepsOnlyTheMove]


class Stumbles:
    """A model that needs a retry on some boards, and goes down after `lasts` calls."""

    def __init__(self, lasts=1000):
        self.lasts, self.answered = lasts, []

    def __call__(self, messages):
        if len(self.answered) >= self.lasts:
            raise ConnectionError("down")
        self.answered.append(messages)
        if messages[-1]["content"] == "Make a plan.":
            return "Row by row."
        turn = next(each for each in reversed(messages) if "\nA " in each["content"])
        cell = json.loads(first_open_cell([None, turn]))["move"]
        if cell[1] == "2" and turn is messages[-1]:
            return "Hm."
        return json.dumps({"explanation": f"I like {cell}", "move": cell})


def player(subclass, model):
    return {"mine": subclass(model, llm_envs.make("battleship", players=1, **SMALL))}


def run(players, out):
    return evaluate(
        "battleship", players, games=2, options=SMALL, out=out, grade=False, progress=False
    )


class Collects(Listener):
    def __init__(self):
        self.moves = []

    def moved(self, step):
        self.moves.append(step)


@pytest.mark.parametrize("subclass", SUBCLASSES)
def test_it_resumes_without_paying_again_and_each_move_has_its_own_reply(subclass, tmp_path):
    whole, first, second = Stumbles(), Stumbles(lasts=7), Stumbles()
    expected = run(player(subclass, whole), None)["mine"]
    with pytest.raises(ModelError, match="down"):
        run(player(subclass, first), tmp_path)
    (folder,) = (path.parent for path in tmp_path.rglob("plan.json"))
    resumed = resume(folder.name, players=player(subclass, second), out=tmp_path, progress=False)
    assert resumed["mine"].metrics == expected.metrics
    assert len(first.answered) + len(second.answered) == len(whole.answered)

    store = Store(tmp_path)
    joined = store.rows(
        "SELECT name, reply FROM moves JOIN calls USING (game_id, seat, decision)"
        " WHERE attempt = played_attempt"
    )
    assert joined
    assert all(json.loads(row["reply"])["move"] == row["name"] for row in joined)

    export("chat", tmp_path / "chat.jsonl", out=tmp_path)
    chats = [
        json.loads(line)["messages"] for line in (tmp_path / "chat.jsonl").read_text().splitlines()
    ]
    assert len(chats) == len(joined)
    assert all(
        first_open_cell([None, turn])[-6:] == reply["content"][-6:] for *_, turn, reply in chats
    )

    retried = 0
    for row in store.rows("SELECT DISTINCT game_id FROM calls"):
        seen = Collects()
        StoredGame.load(row["game_id"], tmp_path).replay(seen)
        for step in filter(lambda step: step.decision, seen.moves):
            *rejected, played = step.decision.attempts
            assert json.loads(played.completion.text)["move"] == step.name
            assert [(each.completion.text, each.fault) for each in rejected] == (
                [("Hm.", "invalid")] if step.name[1] == "2" else []
            )
            retried += len(rejected)
    assert retried


@pytest.mark.parametrize("subclass", [*SUBCLASSES, OverridesAct])
def test_fallbacks_are_counted(subclass):
    result = run(player(subclass, lambda messages: "No idea."), None)["mine"]
    assert result.metrics["invalid_rate"].mean == 1


def test_an_overridden_act_has_the_last_word(tmp_path):
    class LastCell(LLMPolicy):
        def act(self, observation):
            super().act(observation)
            return observation["action_mask"].nonzero()[0][-1]

    result = run(player(LastCell, first_open_cell), tmp_path)["mine"]
    assert result.metrics["invalid_rate"].mean == 0
    first_moves = Store(tmp_path).rows("SELECT DISTINCT name FROM moves WHERE decision = 0")
    assert first_moves == [{"name": "E5"}]


def test_replies_in_a_policys_own_format_are_not_taken_for_fallbacks():
    class OwnFormat(LLMPolicy):
        async def decide(self, observation):
            reply = await self.model.complete(Request([{"role": "user", "content": "An index?"}]))
            return Decision(Move(int(observation["action_mask"].nonzero()[0][int(reply.text)])))

    result = run(player(OwnFormat, lambda messages: "0"), None)["mine"]
    assert result.metrics["invalid_rate"].mean == 0
