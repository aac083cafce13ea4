"""Where a provider differs from the plain chat API, against a loopback server that does so too."""

import asyncio
import json
import re
import time
from pathlib import Path
from typing import get_args

import anthropic
import openai.types.shared.chat_model
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_envs import UsageError
from llm_envs.llm import ModelConfig, ModelError, Request, connect, loop
from llm_envs.llm.body import Body
from llm_envs.llm.prices import cost
from llm_envs.llm.quota import Quota
from tests.llm.test_providers import message
from tests.llm.test_served import ask, error
from tests.provider import Response, chat

ROOT = Path(__file__).parents[2]
WITH_RULES = Request([{"role": "system", "content": "Rules"}, {"role": "user", "content": "Go"}])
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}
PRICE = {"input": 1, "output": 10}


def coded(status, code, text="No.", sent_as=None, **more):
    return Response({"error": {"code": code, "message": text, **more}}, sent_as or status)


def done(**message):
    return Response({"message": message, "done": True})


@pytest.mark.parametrize(
    ("name", "response"),
    [
        ("openai", coded(400, "invalid_prompt")),
        ("openai", coded(400, "content_policy_violation")),
        ("openai", coded(400, "content_filter")),
        ("anthropic", error(400, "Output blocked by content filtering policy")),
        ("openrouter", coded(403, 403, "Your input was flagged", metadata={"reasons": ["x"]})),
        ("openrouter", coded(403, 403, metadata={"reasons": ["x"], "flagged_input": "y"})),
        ("openrouter", coded(400, 400, "Blocked: PROHIBITED_CONTENT", sent_as=200)),
    ],
)
def test_a_content_filter_is_a_refusal(provider, at, name, response):
    provider.script.append(response)
    reply = ask(at(name))
    assert (reply.ending, reply.text, json.loads(reply.error)) == ("refused", "", response.body)


@pytest.mark.parametrize(
    "response",
    [
        Response({"choices": [], "prompt_filter_results": [{"content_filter_results": {}}]}),
        chat("Seat 2 was flagged.", "error"),
        error(400, "Unknown parameter: 'moderation'"),
        Response("<html>Sorry, you have been blocked</html>", 403),
    ],
)
def test_other_errors_are_not_held_against_the_model(provider, response):
    provider.answer = lambda body: response
    with pytest.raises(ModelError):
        ask(provider.settings())


@pytest.mark.parametrize(
    ("status", "limit", "text"),
    [
        (413, 8000, "Request too large on tokens per minute (TPM): Limit 8000, Requested {total}"),
        (429, 8000, "Request too large on tokens per min (TPM): Limit 8000, Requested {total}."),
        (400, 4096, "maximum context length is 4096 tokens. ({prompt} in the messages, {cap} in"),
        (400, 4096, "maximum context length is 4096 tokens and you have {prompt} input tokens"),
        (400, 4096, "maximum context length is 4096 tokens. It has at least 1 input tokens"),
        (400, 4096, "max_tokens={cap} cannot be greater than max_model_len=4096"),
        (400, 4996, "max_tokens is too large: {cap}. This model supports at most 4096 completion"),
        (400, 4996, "`max_completion_tokens` must be less than or equal to `4096`"),
    ],
)
def test_a_cap_that_does_not_fit_is_lowered_for_good(provider, status, limit, text):
    def answer(body):
        cap, prompt = body["max_tokens"], 900
        if prompt + cap > limit:
            return error(status, text.format(total=prompt + cap, prompt=prompt, cap=cap))
        return chat("A1")

    provider.answer = answer
    request = Request([{"role": "user", "content": "x " * 1000}])
    assert ask(provider.settings(patience=0), request=request, times=3).text == "A1"
    caps = [body["max_tokens"] for body in provider.requests]
    assert len(caps) <= 6
    assert caps[-1] == caps[-3] > 0.7 * (limit - 900)


def test_a_prompt_that_fits_under_no_cap_stops_at_once(provider):
    provider.answer = lambda body: error(400, "maximum context length is 8 (9 in the messages,")
    with pytest.raises(ModelError, match="maximum context length"):
        ask(provider.settings())
    assert len(provider.requests) == 1


def test_a_stated_token_limit_bounds_the_cap(provider, at):
    provider.script.append(chat("A1"))
    ask(at("groq", tokens_per_minute=8000))
    assert 7900 < provider.requests[0]["max_completion_tokens"] < 8000


@pytest.mark.parametrize(("name", "is_paced"), [("openai", True), ("groq", False)])
def test_openai_counts_the_cap_against_the_quota(provider, at, name, is_paced):
    """A twentieth of the minute is two caps, and Groq takes back what a reply did not use."""
    provider.answer = lambda body: chat("A1")
    model = connect(ModelConfig(**at(name, tokens_per_minute=340_000)))
    for _ in range(2):
        loop.run(model.complete(WITH_RULES))
    loop.run(model.close())
    assert (model._quota._paces["tokens"].wait(8192) > 0) == is_paced


def test_no_minute_holds_more_than_its_limit(monkeypatch):
    clock, starts, quota = [0.0], [], Quota()

    async def sleep(seconds):
        clock[0] += seconds + 1e-9

    monkeypatch.setattr(
        "llm_envs.llm.quota.time", type("Clock", (), {"monotonic": lambda: clock[0]})
    )
    monkeypatch.setattr("llm_envs.llm.quota.asyncio", type("Loop", (), {"sleep": sleep}))
    quota.limit(None, 8000)

    async def calls():
        for size in [3000, 200, 7000, 3000, 3000, 3000, 9000, 100] * 2:
            starts.append(((await quota.admit(size)).at, min(size, 8000)))

    asyncio.run(calls())
    assert starts[0][0] == 0
    for start, _ in starts:
        assert sum(size for at, size in starts if start <= at <= start + 60) <= 8000


@pytest.mark.parametrize(
    "url", ["https://eu.api.openai.com/v1", "https://mine.openai.azure.com/openai/v1"]
)
def test_azure_and_regional_addresses_get_openais_dialect(url):
    config = ModelConfig.named("openai:gpt-6-luna", base_url=url)
    assert (config.service.output, config.service.cap_field) == ("json", "max_completion_tokens")
    assert bool(config.service.key_variables) == ("azure" not in url)
    assert cost(config, 1000, 100) == pytest.approx(0.00015)


def test_a_server_that_rejects_max_tokens_is_sent_the_newer_field(provider):
    text = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    provider.answer = lambda body: error(400, text) if "max_tokens" in body else chat("A1")
    ask(provider.settings(), times=2)
    assert [body.get("max_completion_tokens") for body in provider.requests] == [None, 8192, 8192]


def test_openrouters_limit_on_calls_in_flight_passes(provider, at):
    busy = error(402, "in_flight_budget_exhausted", **{"retry-after": "0.2"})
    provider.script += [busy, chat("A1")]
    started = time.monotonic()
    assert ask(at("openrouter")).text == "A1"
    assert time.monotonic() - started >= 0.2


@pytest.mark.parametrize(
    ("reported", "dollars"),
    [
        ({"cost": 0, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        ({"cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.5}}, 0.6),
        ({"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        *(({"cost": odd}, 0.002) for odd in (0, -1, "free", True, float("nan"), 1e300, {}, None)),
        ({"cost": 0, "prompt_tokens": None}, None),
        ({"prompt_tokens": -5}, None),
        ({"completion_tokens": 0}, None),
        ({"completion_tokens": 10**30}, None),
    ],
)
def test_a_reported_cost_is_believed_only_if_it_can_be_true(provider, at, reported, dollars):
    provider.script.append(chat("A1", usage=USAGE | reported))
    assert ask(at("openrouter", price=PRICE)).cost == pytest.approx(dollars)


def test_openai_caches_the_rules_alone_and_writes_and_tiers_are_priced(provider, at):
    details = {"prompt_tokens_details": {"cache_write_tokens": 800, "cached_tokens": 100}}
    details["completion_tokens_details"] = {"reasoning_tokens": 60}
    plain, flex = chat("A1", usage=USAGE | details), chat("A1", usage=USAGE | details)
    flex.body["service_tier"] = "flex"
    provider.script += [plain, flex, plain, plain]
    reply = ask(at("openai", "gpt-6-luna"), request=WITH_RULES)
    assert (reply.cache_write_tokens, reply.reasoning_tokens) == (800, 60)
    assert reply.cost == pytest.approx((100 * 0.1 + 800 * 0.125 + 100 * 0.01 + 100 * 0.5) / 1e6)
    assert ask(at("openai", "gpt-6-luna")).cost == pytest.approx(reply.cost / 2)
    assert ask(at("openai", "gpt-5.5", price=PRICE), request=WITH_RULES).cost == 0.0022
    assert ask(at("openai", price=PRICE | {"cache_write": 2})).cost == 0.0028
    marked, _, older, _ = provider.requests
    assert marked["prompt_cache_options"] == {"mode": "explicit"}
    assert [each["content"] for each in marked["messages"]] == [
        [{"type": "text", "text": "Rules", "prompt_cache_breakpoint": {"mode": "explicit"}}],
        "Go",
    ]
    assert (older["messages"], "prompt_cache_options" in older) == (WITH_RULES.messages, False)


def test_a_proxy_without_breakpoints_is_sent_none(provider):
    provider.script += [error(400, "Unknown parameter: 'prompt_cache_options'"), chat("A1")]
    ask(provider.settings(model="gpt-6-luna"), request=WITH_RULES)
    assert provider.requests[1]["messages"] == WITH_RULES.messages


def test_claude_caches_the_rules_and_returns_its_thinking(provider, at):
    usage = {"cache_creation_input_tokens": 1000, "output_tokens_details": {"thinking_tokens": 3}}
    provider.script += [message(**usage), chat("A1")]
    reply = ask(at("anthropic", "claude-sonnet-5-6"), request=WITH_RULES)
    ask(at("openrouter", "anthropic/claude-sonnet-5.6"), request=WITH_RULES)
    native, routed = provider.requests
    block = {"type": "text", "text": "Rules", "cache_control": {"type": "ephemeral"}}
    assert native["system"] == routed["messages"][0]["content"] == [block]
    assert native["thinking"] == {"type": "adaptive", "display": "summarized"}
    assert reply.reasoning_tokens == 3
    assert reply.cost == pytest.approx((10 * 2 + 1000 * 2.5 + 5 * 10) / 1e6)


def test_claude_is_sent_no_setting_that_it_lacks(provider, at):
    provider.script.append(message())
    ask(at("anthropic", "claude-haiku-5-5", reasoning_effort="none"), request=WITH_RULES)
    assert provider.requests[0]["thinking"] == {"type": "disabled"}
    assert "output_config" not in provider.requests[0]
    for name, value in [
        ("temperature", 0),
        ("top_p", 1),
        ("seed", 1),
        ("reasoning_effort", "none"),
    ]:
        with pytest.raises(UsageError, match=name):
            ask(at("anthropic", "claude-sonnet-5-6", **{name: value}))


def test_a_reply_that_failed_its_schema_is_paid_for_and_not_played(provider, at):
    provider.script.append(message({"text": "A1"}, stop="schema_enforcement_failed"))
    reply = ask(at("anthropic"))
    assert (reply.text, reply.output_tokens) == ("", 5)
    assert "A1" in reply.error


def test_ollama_keeps_the_whole_prompt_and_thinks_by_a_switch(provider):
    levels = Response({"error": 'think value "low" is not supported for this model'}, 400)
    provider.script += [done(content="A1"), levels, done(content="A1")]
    settings = {"provider": "ollama", "model": "m", "base_url": provider.url}
    ask(settings | {"reasoning_effort": "none", "extra_body": {"options": {"top_k": 5}}})
    ask(settings | {"reasoning_effort": "low"})
    assert [body["think"] for body in provider.requests] == [False, "low", True]
    first = provider.requests[0]
    assert (first["shift"], first["truncate"]) == (False, False)
    assert first["options"] == {"num_predict": 8192, "top_k": 5}


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"reasoning_content": '{"move": "A1"}'}, '{"move": "A1"}'),
        ({"reasoning_content": 'Perhaps {"move": "A1"}'}, ""),
        ({"tool_calls": [{"function": {"arguments": '{"move": "A1"}'}}]}, '{"move": "A1"}'),
    ],
)
def test_a_whole_json_answer_is_found_outside_the_content(provider, fields, text):
    provider.script.append(chat("", **fields))
    assert ask(provider.settings()).text == text


def test_groq_reports_a_cut_off_as_an_error(provider, at):
    cut = coded(400, "json_validate_failed", failed_generation="max completion tokens reached")
    provider.script.append(cut)
    assert ask(at("groq")).ending == "cut_off"


def test_openrouter_drops_a_schema_only_if_it_is_the_cause_and_says_so(provider, at, caplog):
    unroutable = error(404, "No endpoints found that can handle the requested parameters")
    routed = Response(chat("A1").body | {"provider": "DeepInfra"})

    def rejecting(field):
        return lambda body: unroutable if field in body and "provider" in body else routed

    provider.answer = rejecting("temperature")
    with pytest.raises(ModelError, match="refused the settings"):
        ask(at("openrouter", temperature=1))
    assert not caplog.text
    provider.answer = rejecting("response_format")
    reply = ask(at("openrouter", temperature=1))
    assert (reply.constrained, reply.host) == (False, "DeepInfra")
    assert "asked in prose" in caplog.text


def test_the_users_own_fields_and_headers_are_sent(provider, at, monkeypatch):
    monkeypatch.setenv("TEAM", "blue")
    provider.script.append(chat("A1"))
    more = {"extra_body": {"provider": {"order": ["a"]}}, "headers": {"X-Team": "${TEAM}"}}
    ask(at("openrouter", top_p=0.5, seed=0, **more))
    (body,) = provider.requests
    assert (body["top_p"], body["seed"], provider.headers[0]["x-team"]) == (0.5, 0, "blue")
    assert body["provider"] == {"require_parameters": True, "order": ["a"]}
    with pytest.raises(UsageError, match="may not set 'max_tokens'"):
        ask(at("openrouter", extra_body={"max_tokens": 10**6}))


def test_an_open_model_on_another_server_has_no_listed_price(provider, at):
    assert cost(ModelConfig(**provider.settings(model="gpt-oss-120b")), 1, 1) is None
    assert cost(ModelConfig(**at("openai", "gpt-oss-120b")), 1, 1) is None
    assert cost(ModelConfig.named("groq:openai/gpt-oss-120b"), 1, 1) > 0


@pytest.mark.parametrize("name", ["openai", "anthropic", "ollama"])
@pytest.mark.parametrize(
    "response",
    [
        Response({"answer": "A1"}),
        Response("[" * 100_000),
        Response("9" * 5000),
        Response(b"\xff\xfe\x00"),
        Response("{}", headers={"content-type": "text/plain; charset=nonsense"}),
        Response("{}", headers={"content-encoding": "gzip"}),
        Response("{}", headers={"content-length": "many"}),
        Response("{}", headers={"x-long": "x" * 100_000}),
        Response("", 302, {"location": "not an address://"}),
        Response("", 429, {"retry-after": "9" * 400}),
        Response("", 503, {"retry-after": "Mon, 01 Jan 99999999999 00:00:00 GMT"}),
    ],
    ids=lambda response: f"{response.body!s:.9}{response.headers!s:.20}",
)
def test_an_odd_response_is_an_error_with_no_traceback(provider, monkeypatch, name, response):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    provider.answer = lambda body: response
    with pytest.raises(ModelError, match=provider.url):
        ask({"provider": name, "model": "m", "base_url": provider.url, "patience": 0})


FIELD_NAMES = st.sampled_from(
    re.findall(r'\["(\w+)"\]', "".join(map(Path.read_text, ROOT.glob("llm_envs/llm/*_chat.py"))))
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)


@given(
    st.recursive(
        LEAVES, lambda inner: st.lists(inner) | st.dictionaries(FIELD_NAMES, inner), max_leaves=20
    )
)
def test_any_json_is_read_without_an_exception(value):
    for name in ("openai", "anthropic", "ollama"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("ANTHROPIC_API_KEY", "none")
            model = connect(ModelConfig(provider=name, model="m", base_url="http://127.0.0.1:1"))
        assert isinstance(model.read(Body(value)).text, str)


@pytest.mark.parametrize("name", ["openai", "ollama"])
def test_the_timeout_bounds_a_reply_that_drips(provider, name):
    provider.answer = lambda body: Response(" " * 1000, drip=0.02)
    with pytest.raises(ModelError, match="timed out"):
        ask({"provider": name, "model": "m", "base_url": provider.url, "timeout": 0.3})
    assert 1 <= len(provider.requests) <= 3


def test_the_docs_name_only_models_that_are_current_and_priced():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("notebooks/*.ipynb")]
    text = "".join(map(Path.read_text, [*pages, *ROOT.glob("examples/*.*")]))
    names = set(re.findall(r"\b(?:openai|anthropic|gemini|groq|openrouter):[\w/.-]*\w", text))
    chat_models = openai.types.shared.chat_model
    shutting_down = Path(chat_models.__file__).read_text().partition("Deprecated values")[2]
    current = {
        "openai": {
            each for each in get_args(chat_models.ChatModel) if f'"{each}"' not in shutting_down
        },
        "anthropic": set(get_args(get_args(anthropic.types.Model)[0]))
        - anthropic.resources.messages.messages.DEPRECATED_MODELS.keys(),
    }
    assert "gpt-4o" not in current["openai"]
    assert len(names) >= 5
    for config in map(ModelConfig.named, names):
        assert cost(config, 1, 1), config.name
        maker, _, model = config.model.rpartition("/")
        maker = maker if config.provider == "openrouter" else config.provider
        assert model in current.get(maker, [model]), config.name
