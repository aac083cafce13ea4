import pytest

from llm_envs import UsageError
from llm_envs.llm import ModelConfig, ModelError, Request, connect, loop
from tests.provider import Response, chat
from tests.smol import free_port

REQUEST = Request([{"role": "user", "content": "Hi"}], {"type": "object"})


def ask(settings, times=1, request=REQUEST):
    model = connect(ModelConfig.read(settings, "model setting"))
    try:
        return [loop.run(model.complete(request)) for _ in range(times)][-1]
    finally:
        loop.run(model.close())


def error(status, message, **headers):
    return Response({"error": {"message": message}}, status, headers)


@pytest.mark.parametrize(
    "trouble",
    [
        error(500, "oops"),
        error(429, "Rate limit reached on requests per minute (RPM)", **{"retry-after": "0.05"}),
        Response({"error": {"code": 502, "message": "upstream"}}),
        Response({"choices": []}),
        Response("<html>Bad gateway</html>"),
        Response([1, 2]),
        chat("A1", "error"),
        None,
    ],
)
def test_a_passing_failure_is_waited_out(provider, trouble):
    provider.script += [trouble, trouble, chat("B2")]
    assert ask(provider.settings()).text == "B2"


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, "bad key"), "refused the key"),
        (error(402, "pay"), "lack of credit"),
        (Response({"error": {"code": 402, "message": "pay"}}), "lack of credit"),
        (error(404, "no such model"), "no such model"),
        (error(429, "insufficient_quota"), "lack of credit"),
        (error(429, "GenerateRequestsPerDayPerProject"), "used-up quota"),
        (error(429, "free-models-per-day"), "used-up quota"),
        (error(429, "later", **{"retry-after": "86400"}), "HTTP 429"),
        (error(400, "exceed_context_size_error"), "exceed_context_size_error"),
    ],
)
def test_a_lasting_failure_stops_at_once(provider, response, cause):
    provider.script.append(response)
    with pytest.raises(ModelError, match=cause):
        ask(provider.settings())
    assert len(provider.requests) == 1


def test_retries_are_bounded(provider):
    provider.answer = lambda body: error(503, "down")
    with pytest.raises(ModelError, match="kept failing"):
        ask(provider.settings(patience=0.5))
    assert len(provider.requests) > 1


@pytest.mark.parametrize("name", ["openai", "ollama"])
def test_a_server_that_is_not_there_is_named(name):
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(ModelError, match=f"at {url} could not be reached"):
        ask({"provider": name, "model": "m", "base_url": url, "patience": 0})


def test_only_settings_that_the_user_made_are_sent(provider):
    provider.script += [chat("A1"), chat("A1")]
    ask(provider.settings())
    ask(provider.settings(temperature=0))
    assert set(provider.requests[0]) == {"model", "messages", "max_tokens", "response_format"}
    assert provider.requests[1]["temperature"] == 0


def test_a_server_without_schemas_is_asked_in_prose_from_then_on(provider):
    provider.script += [error(400, "response_format is not supported"), chat("A1"), chat("A1")]
    assert not ask(provider.settings(), times=2).constrained
    assert ["response_format" in body for body in provider.requests] == [True, False, False]


def test_thinking_that_is_billed_is_counted(provider):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 400}
    provider.script.append(chat("A1", usage=usage, reasoning_content="hmm"))
    completion = ask(provider.settings())
    assert (completion.input_tokens, completion.output_tokens) == (100, 300)
    assert (completion.reasoning, completion.model) == ("hmm", "served-1")


def test_openai_credentials_never_go_to_another_server(provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "SECRET")
    provider.script.append(chat("A1"))
    ask(provider.settings())
    assert "SECRET" not in repr(provider.headers)


def test_a_key_is_sent_but_never_shown(provider, monkeypatch):
    monkeypatch.setenv("MY_KEY", " sk-SECRET\n")
    provider.script.append(error(401, "Incorrect key sk-SECRET"))
    with pytest.raises(ModelError) as raised:
        ask(provider.settings(api_key_env="MY_KEY"))
    assert provider.headers[0]["authorization"] == "Bearer sk-SECRET"
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"api_key": "sk-SECRET"}, "Did you mean 'api_key_env'"),
        ({"api_key_env": "gsk_SECRET"}, "name, in capitals"),
        ({"api_key_env": "UNSET_KEY"}, "Set the environment variable UNSET_KEY"),
        ({"base_url": "http://me:SECRET@127.0.0.1/v1"}, "no password"),
        ({"base_url": "localhost:8000"}, "must start with http"),
        ({"provider": "olama"}, "Did you mean 'ollama'"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(provider, settings, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        ask(provider.settings(**settings))
    assert "SECRET" not in str(raised.value)
