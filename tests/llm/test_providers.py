"""Each hosted provider, against a loopback server that answers as its documentation says."""

import asyncio
import json
import time
from email.utils import formatdate

import pytest

from llm_envs import UsageError
from llm_envs.llm import ModelConfig, ModelError, Request, connect, loop
from llm_envs.llm.failure import Failure
from llm_envs.llm.prices import cost, read_prices
from tests.llm.test_served import REQUEST, ask, error
from tests.provider import KEY, Response, chat


def message(*blocks, stop="end_turn", **usage):
    usage = {"input_tokens": 10, "output_tokens": 5} | usage
    return Response({"model": "claude-1", "content": blocks, "stop_reason": stop, "usage": usage})


def gemini_limit(quota, text="You exceeded your current quota."):
    details = [{"violations": [{"quotaId": f"GenerateRequestsPer{quota}PerProjectPerModel"}]}]
    return Response([{"error": {"code": 429, "message": text, "details": details}}], 429)


@pytest.mark.parametrize(
    ("name", "cap"),
    [
        ("openai", "max_completion_tokens"),
        ("groq", "max_completion_tokens"),
        ("gemini", "max_tokens"),
        ("google_genai", "max_tokens"),
        ("openrouter", "max_tokens"),
    ],
)
def test_the_request_is_in_the_providers_dialect(provider, at, name, cap):
    provider.script.append(chat("A1"))
    assert ask(at(name)).constrained
    (body,) = provider.requests
    routing = body.pop("provider", None)
    assert routing == ({"require_parameters": True} if name == "openrouter" else None)
    assert set(body) == {"model", "messages", "response_format", cap}
    assert provider.headers[0]["authorization"] == f"Bearer {KEY}"
    assert provider.paths == ["/chat/completions"]


def test_anthropic_gets_its_native_api(provider, at):
    blocks = {"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": "A1"}
    cached = {"cache_read_input_tokens": 100, "cache_creation_input_tokens": 20}
    provider.script += [error(529, "Overloaded"), message(*blocks, **cached)]
    model = connect(ModelConfig(**at("anthropic", reasoning_effort="low")))
    messages = [{"role": "system", "content": "Rules"}, *REQUEST.messages]
    reply = loop.run(model.complete(Request(messages, REQUEST.schema)))
    loop.run(model.close())
    assert (reply.text, reply.reasoning, reply.model) == ("A1", "hmm", "claude-1")
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (130, 100, 5)
    assert (provider.paths[1], KEY in repr(provider.headers[1])) == ("/v1/messages", True)
    assert provider.requests[1] == {
        "model": "m",
        "max_tokens": 8192,
        "system": [{"type": "text", "text": "Rules", "cache_control": {"type": "ephemeral"}}],
        "messages": REQUEST.messages,
        "output_config": {
            "format": {"type": "json_schema", "schema": REQUEST.schema},
            "effort": "low",
        },
    }


@pytest.mark.parametrize(
    ("name", "response", "ending"),
    [
        ("anthropic", message(stop="refusal"), "refused"),
        ("anthropic", message(stop="max_tokens"), "cut_off"),
        ("gemini", Response({"choices": [{"finish_reason": "content_filter: SAFETY"}]}), "refused"),
        ("groq", Response({"error": {"code": "json_validate_failed"}}, 400), "complete"),
    ],
)
def test_a_reply_with_no_move_is_the_models_fault(provider, at, name, response, ending):
    provider.script.append(response)
    reply = ask(at(name))
    assert (reply.text, reply.ending) == ("", ending)


@pytest.mark.parametrize(
    ("name", "response", "cause"),
    [
        ("openai", Response({"error": {"type": "insufficient_quota"}}, 429), "lack of credit"),
        ("gemini", gemini_limit("Day"), "used-up quota"),
        ("gemini", error(400, f"API key not valid: {KEY}"), "refused the key"),
        ("groq", error(429, "Rate limit reached on tokens per day (TPD)"), "used-up quota"),
        ("groq", error(429, "Rate limit reached (RPD). Please try again in 1s"), "used-up quota"),
        ("openrouter", error(400, "x is not a valid model ID"), "model's name"),
        ("openrouter", error(429, "Rate limit exceeded: free-models-per-day"), "used-up quota"),
        ("anthropic", error(400, "Your credit balance is too low"), "lack of credit"),
        ("anthropic", error(429, "enforced_spend_limit_reached"), "lack of credit"),
        ("gemini", error(429, "Your prepayment credits are depleted."), "lack of credit"),
        ("openrouter", error(403, "Key limit exceeded"), "refused the request"),
        ("anthropic", error(401, "invalid x-api-key"), "refused the key"),
        ("anthropic", error(404, "model: m"), "model's name"),
    ],
)
def test_a_lasting_failure_is_named(provider, at, name, response, cause):
    provider.script.append(response)
    with pytest.raises(ModelError, match=cause) as raised:
        ask(at(name))
    assert len(provider.requests) == 1
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("groq", error(400, "This model does not support response format `json_schema`")),
        ("openrouter", error(404, "No endpoints found that can handle the requested parameters")),
        ("anthropic", error(400, "'m' does not support output format.")),
    ],
)
def test_a_model_without_schemas_is_asked_in_prose(provider, at, name, refusal):
    provider.script += [refusal, message() if name == "anthropic" else chat("A1")]
    assert not ask(at(name)).constrained


@pytest.mark.parametrize(
    ("body", "headers", "seconds"),
    [
        (json.dumps(gemini_limit("Minute", "Please retry in 23.5s.").body), {}, 23.5),
        ('{"retryDelay": "41s"}', {}, 41),
        ("(TPM): Please try again in 1m2.5s.", {}, 62.5),
        ("Please try again in 250ms.", {}, 0.25),
        ("Please try again in 250ms.", {"retry-after": "3"}, 3),
        ("", {"retry-after": "soon"}, 0),
    ],
)
def test_the_wait_is_found(body, headers, seconds):
    failure = Failure(body, 429, headers)
    assert (failure.passing, failure.retry_after) == (True, seconds)


def test_the_wait_may_be_a_date():
    headers = {"retry-after": formatdate(time.time() + 100, usegmt=True)}
    assert 50 < Failure("", 503, headers).retry_after <= 100


def arrivals(provider, models, calls):
    times = []
    provider.answer = lambda body: times.append(time.monotonic()) or chat("A1")

    async def call_all():
        for each in models:
            await each.complete(REQUEST)
        await asyncio.gather(*(each.complete(REQUEST) for each in models for _ in range(calls)))
        for each in models:
            await each.close()

    loop.run(call_all())
    return times


def test_a_pause_holds_for_every_model_on_the_key(provider, at):
    first, second = (connect(ModelConfig(**at("groq", name))) for name in "ab")
    provider.script.append(error(429, "slow down", **{"retry-after": "0.4"}))
    times = []
    provider.answer = lambda body: times.append(time.monotonic()) or chat("A1")

    async def both():
        waiting = asyncio.create_task(first.complete(REQUEST))
        while not first._quota._paused_until:
            await asyncio.sleep(0.001)
        await asyncio.gather(waiting, second.complete(REQUEST))
        await asyncio.gather(first.close(), second.close())

    started = time.monotonic()
    loop.run(both())
    assert min(times) - started >= 0.4


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 66_000}])
def test_a_limit_is_shared_by_the_models_on_a_key(provider, at, limit):
    """Either limit lets 30 calls through at once, and then 9.5 a second."""
    models = [connect(ModelConfig(**at("gemini", name, **limit))) for name in "ab"]
    started = time.monotonic()
    assert arrivals(provider, models, 21)[-1] - started > 0.8


def test_cost_is_the_providers_then_the_users_then_the_lists_then_unknown(provider, at):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    usage["prompt_tokens_details"] = {"cached_tokens": 400}
    own = {"input": 1, "output": 10, "cached_input": 0.5}
    provider.script += [chat("A1", usage=usage | {"cost": 0.7}), *[chat("A1", usage=usage)] * 3]
    assert ask(at("openrouter", price=own)).cost == 0.7
    assert ask(at("openai", "gpt-6-luna", price=own)).cost == pytest.approx(0.0018)
    assert ask(at("openai", "gpt-6-luna")).cost == pytest.approx((60 + 4 + 50) / 1e6)
    assert ask(at("openai", "unheard-of")).cost is None
    assert cost(ModelConfig.named("ollama:gpt-6-luna"), 1, 1) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[gpt-4.1]\ninput = 1\noutput = 2", "in quotes"),
        ("[m]\ninput = 1", "'output'"),
        ("[m]\ninput = -1\noutput = 2", "'input'"),
        ("[m]\ninput = 1\noutput = 2\nouput = 2", "Did you mean 'output'"),
        ("[m]\ninput = $1", "not valid TOML.*DOLLAR SIGN"),
        ("[m]\ninput =\xa01", "NO-BREAK SPACE"),
        ("", "is empty"),
        ("#" * 1_000_001, "larger than the limit"),
        ("m = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_price_file_is_explained(tmp_path, text, cause):
    (tmp_path / "prices.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        read_prices(tmp_path / "prices.toml")


@pytest.mark.parametrize(
    "line", [f"GROQ_API_KEY={KEY}", f'\ufeffexport GROQ_API_KEY = "{KEY}"  # mine\r\n']
)
def test_a_key_comes_from_dotenv_and_stays_out_of_replies(provider, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(line, newline="")
    provider.script.append(chat(f"You sent {KEY}"))
    assert (
        ask({"provider": "groq", "model": "m", "base_url": provider.url}).text == "You sent [key]"
    )
    assert provider.headers[0]["authorization"] == f"Bearer {KEY}"


def test_a_dotenv_in_utf_16_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"GROQ_API_KEY={KEY}", encoding="utf-16")
    with pytest.raises(UsageError, match="not UTF-8"):
        connect(ModelConfig.named("groq:m"))
