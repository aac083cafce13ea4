"""SmolLM2-135M through a real Ollama server."""

from dataclasses import replace

import pytest

import llm_envs
from llm_envs.arena import evaluate, tournament
from llm_envs.core.registry import built_in_games
from llm_envs.llm import ModelConfig, ModelError, Request, connect, loop
from llm_envs.wrappers import LLMPolicy
from tests.smol import ollama_server

SMALL = {"size": 5, "fleet": (4, 3)}


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    with ollama_server(tmp_path_factory.mktemp("ollama")) as address:
        yield {"provider": "ollama", "model": "smol", "base_url": address, "max_tokens": 120}


def play(model, **options):
    return evaluate("battleship", {"smol": model}, games=1, options=options, out=None)["smol"]


@pytest.mark.slow
def test_a_whole_game_is_played_on_the_models_own_moves(ollama):
    result = play(ollama, **SMALL)
    assert 7 <= result.metrics["shots"].mean <= 25
    assert result.metrics["invalid_rate"].mean == 0
    assert result.metrics["fallback_rate"].mean < 0.5
    assert 0 < result.metrics["regret"].mean < 1
    assert result.usage["output_tokens"] > result.usage["calls"] >= 7


@pytest.mark.slow
def test_the_openai_style_api_is_understood(ollama):
    compatible = ollama | {"provider": "openai", "base_url": ollama["base_url"] + "/v1"}
    result = play(compatible | {"max_tokens": 1}, size=5, fleet=(5, 5, 5, 5))
    assert result.metrics["cut_off_rate"].mean == 1
    assert not result.own_play


@pytest.mark.parametrize(
    ("wrong", "cause"), [({"num_ctx": 64}, "num_ctx"), ({"model": "absent"}, "not found")]
)
def test_a_prompt_that_does_not_fit_or_a_wrong_name_stops_the_run(ollama, wrong, cause):
    with pytest.raises(ModelError, match=cause):
        play(ollama | wrong, **SMALL)


class Terse(LLMPolicy):
    """Left alone, so small a model rambles, and a game takes it many minutes."""

    def request(self, observation):
        request = super().request(observation)
        if not request.schema:  # A plan looks at the prompt alone.
            return request
        lengths = {"explanation": 0, "say": 20, "beliefs": 0}
        fields = {
            name: field | {"maxLength": lengths[name]} if name in lengths else field
            for name, field in request.schema["properties"].items()
        }
        return replace(request, schema=request.schema | {"properties": fields})


@pytest.mark.slow
def test_a_team_of_the_model_plays_each_side_before_a_listener(ollama):
    game = "werewolf"  # A game of the other two takes this model several minutes.
    options, model = {"players": 5}, ollama | {"temperature": 0, "num_ctx": 4096}
    smol = Terse(ModelConfig(**model), llm_envs.make(game, **options), memory=False)
    settings = {"games": 2, "grade": False, "concurrency": 1, "out": None, "progress": False}
    players = {"smol": smol, "bayes": "bayes"}
    result = tournament(game, players, format="teams", listener=model, options=options, **settings)
    assert (result.finished, result.games) == (True, 2)
    assert result["smol"].own_play
    assert result.listener.name == "ollama:smol"
    assert result.teams.adjusted["deception"]


def ask(settings, text):
    model = connect(ModelConfig(**settings))
    try:
        return loop.run(model.complete(Request([{"role": "user", "content": text}])))
    finally:
        loop.run(model.close())


def test_a_full_context_ends_the_reply_and_is_not_shifted(ollama):
    settings = ollama | {"num_ctx": 64, "max_tokens": 200, "temperature": 0}
    reply = ask(settings, "Write a very long story about a dragon.")
    assert reply.ending == "cut_off"
    assert reply.input_tokens + reply.output_tokens <= 65


def test_a_seed_repeats_a_reply_and_thinking_is_a_boolean(ollama):
    settings = ollama | {"temperature": 2, "top_p": 0.99, "max_tokens": 12, "num_ctx": 64}
    replies = [
        ask(settings | {"seed": seed, "reasoning_effort": False}, "Hi") for seed in (2, 1, 1)
    ]
    # The first fills the prompt cache, which changes the arithmetic slightly.
    assert replies[0].text != replies[1].text == replies[2].text
    with pytest.raises(ModelError, match="does not support thinking"):
        ask(settings | {"reasoning_effort": "true"}, "Hi")


@pytest.mark.slow
@pytest.mark.parametrize("game", built_in_games())
def test_a_few_positions_give_a_score_in_every_game(ollama, game):
    model = ollama | {"temperature": 0}
    result = evaluate(game, {"smol": model}, positions=2, out=None, progress=False)
    smol, score = result["smol"], result["smol"].metrics["score"]
    assert smol.usage["calls"] == smol.games == 2
    assert score.low <= score.mean <= score.high <= 1
    assert not result.no_score
