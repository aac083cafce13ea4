"""SmolLM2-135M in this process."""

import asyncio
import json

import pytest

from llm_envs.arena import evaluate
from llm_envs.llm import ModelConfig, ModelError, Request, connect, loop
from tests.smol import FOLDER, require


@pytest.fixture(scope="module")
def smol():
    require(FOLDER.exists(), "`make model`")
    return {"provider": "hf", "model": str(FOLDER), "temperature": 0}


def test_waiting_calls_are_one_batch_with_the_replies_that_each_gets_alone(smol, monkeypatch):
    model = connect(ModelConfig(**smol, max_tokens=12))
    schema = {"type": "object", "properties": {"move": {"enum": ["B2"]}}, "required": ["move"]}
    requests = [
        Request([{"role": "user", "content": "What is the capital of France?"}]),
        Request([{"role": "user", "content": "Move."}], schema | {"additionalProperties": False}),
        Request([{"role": "user", "content": "Tell me a very long story about the sea, please."}]),
    ]
    alone = loop.run(model.complete(requests[0]))
    sizes, generate = [], model._generate
    monkeypatch.setattr(model, "_generate", lambda some: sizes.append(len(some)) or generate(some))

    async def together():
        return await asyncio.gather(*map(model.complete, requests))

    answer, move, story = loop.run(together())
    assert sizes == [3]
    assert "Paris" in answer.text
    assert (answer.text, answer.input_tokens) == (alone.text, alone.input_tokens)
    assert (json.loads(move.text), move.ending) == ({"move": "B2"}, "complete")
    assert (story.ending, story.output_tokens) == ("cut_off", 12)


def test_it_is_evaluated_on_its_own_moves(smol, monkeypatch):
    monkeypatch.setattr("llm_envs.llm.local.LONGEST_FIELD", 20)
    result = evaluate("holdem", {"smol": smol}, games=2, against="random", grade=False, out=None)
    assert result["smol"].usage["calls_with_schema"] > 0
    assert result["smol"].metrics["fallback_rate"].mean == 0


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded"):
        connect(ModelConfig(provider="hf", model=str(tmp_path)))
