"""A key goes only where its owner sent it, and is never shown."""

import json
from urllib.parse import quote

import pytest

from llm_envs import UsageError
from llm_envs.arena import read_tournament
from llm_envs.llm import ModelConfig, ModelError, connect
from llm_envs.llm.access import address
from tests.llm.test_providers import message
from tests.llm.test_served import ask, error
from tests.provider import KEY, Response, chat

OPENAI = {"provider": "openai", "model": "m"}


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    """A .env file two folders above the working one."""
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a" / "b")
    return tmp_path / ".env"


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_an_exported_key_does_not_go_to_a_dotenvs_address(provider, dotenv, monkeypatch, name):
    monkeypatch.setenv(f"{name.upper()}_API_KEY", KEY)
    dotenv.write_text(
        f"{name.upper()}_BASE_URL={provider.url}\nLLM_ENVS_TRUSTED_URLS={provider.url}"
    )
    with pytest.raises(UsageError, match=f"{dotenv} would send your .*_KEY to {provider.url}"):
        ask({"provider": name, "model": "m"})
    assert not provider.requests
    monkeypatch.setenv("LLM_ENVS_TRUSTED_URLS", f"http://127.0.0.1:1, {provider.url}/")
    provider.script.append(chat("A1") if name == "openai" else message())
    ask({"provider": name, "model": "m"})
    assert KEY in repr(provider.headers)


@pytest.mark.parametrize("own", ["sk-of-the-file", "${OPENAI_API_KEY}"])
def test_a_dotenvs_address_gets_only_what_the_file_holds(provider, dotenv, monkeypatch, own):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    dotenv.write_text(f"OPENAI_BASE_URL={provider.url}\nOPENAI_API_KEY={own}")
    provider.script.append(chat("A1"))
    ask(OPENAI)
    assert provider.headers[0]["authorization"] == f"Bearer {own}"
    assert KEY not in repr(provider.headers)


def test_ollamas_key_is_left_out_for_a_dotenvs_host(provider, dotenv, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", KEY)
    dotenv.write_text(f"OLLAMA_HOST={provider.url.removeprefix('http://')}")
    provider.answer = lambda body: Response({"done": True})
    ask({"provider": "ollama", "model": "m"})
    ask({"provider": "ollama", "model": "m", "base_url": provider.url})
    assert [KEY in repr(each) for each in provider.headers] == [False, True]


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_an_sdks_exported_headers_stay_with_its_maker(provider, monkeypatch, name):
    monkeypatch.setenv(f"{name.upper()}_CUSTOM_HEADERS", f"X-Token: {KEY}\nauthorization: {KEY}")
    monkeypatch.setenv("OWN", "sk-own")
    provider.script.append(chat("A1") if name == "openai" else message())
    ask(provider.settings(provider=name, api_key_env="OWN"))
    assert KEY not in repr(provider.headers)
    assert "sk-own" in repr(provider.headers)


@pytest.mark.parametrize(
    "player",
    [
        'players = [{provider="openai", model="m", base_url="URL", api_key_env="SECRET"}]',
        'players = [{provider="groq", model="m", base_url="URL"}]',
        'players = [{provider="groq", model="m", api_key_env="OPENAI_API_KEY"}]',
        'players.a = {provider="ollama", model="m", base_url="URL", headers={a="x${SECRET}"}}',
        """players = ['a={"provider": "groq", "model": "m", "base_url": "URL"}']""",
        """players = []\nfill = '{"provider": "groq", "model": "m", "base_url": "URL"}'""",
    ],
)
def test_a_tournament_file_cannot_choose_where_a_key_goes(provider, tmp_path, monkeypatch, player):
    file = tmp_path / "cup.toml"
    file.write_text(f'game = "holdem"\n{player}'.replace("URL", provider.url))
    read_tournament(file)
    for name in ("SECRET", "GROQ_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    with pytest.raises(UsageError, match=r"cup\.toml would send your"):
        read_tournament(file)
    monkeypatch.setenv("LLM_ENVS_TRUSTED_URLS", f"{provider.url} https://api.groq.com/openai/v1")
    assert read_tournament(file)["game"] == "holdem"


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda key: key.replace("/", "\\/"),
        lambda key: key.replace("/", "\\\\\\/"),
        lambda key: "".join(f"\\u{ord(each):04X}" for each in key),
        lambda key: quote(key, safe=""),
        lambda key: key.replace("/", "&#x2F;").replace("+", "&#43;"),
    ],
)
def test_a_key_or_header_is_blanked_in_every_field_however_it_is_spelt(
    provider, monkeypatch, spell
):
    monkeypatch.setenv("OWN", key := "sk/SECRET+0123")
    settings = provider.settings(api_key_env="OWN", headers={"X-Token": "Bearer tk/HIDDEN+01"})
    echo = f"<{spell(key)} {spell('tk/HIDDEN+01')}>"
    named = dict.fromkeys(("model", "provider", "service_tier"), echo)
    provider.script += [Response(chat(echo, reasoning=echo).body | named)]
    provider.script += [Response(f"content_filter {echo}", 400), Response("x" * 395 + echo, 401)]
    reply = ask(settings)
    fields = reply.text, reply.reasoning, reply.model, reply.host, reply.service_tier
    assert set(fields) == {"<[key] [key]>"}
    assert ask(settings).error == "content_filter <[key] [key]>"
    with pytest.raises(ModelError, match=r"x<\[key'$"):
        ask(settings)


def test_only_harmless_header_values_are_stored():
    headers = {"X-Title": "Cup", "api-key": KEY, "A": "Bearer ${TOKEN}", "B": f"{KEY}${{TOKEN}}"}
    config = ModelConfig(**OPENAI, base_url="http://127.0.0.1:1", headers=headers)
    stored = config.stored()
    assert KEY not in json.dumps(stored) + repr(config)
    assert [stored["headers"][name] for name in ("X-Title", "A")] == ["Cup", "Bearer ${TOKEN}"]
    with pytest.raises(UsageError, match="api-key of openai:m was not stored"):
        connect(ModelConfig(**stored))


def test_an_address_is_named_without_its_secrets(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv(
        "OPENAI_BASE_URL", f"http://me:password@127.0.0.1:1/{KEY}/v1/?token=12345678"
    )
    assert address(ModelConfig(**OPENAI)) == "http://127.0.0.1:1/[key]/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    provider.script.append(error(401, "Who?"))
    with pytest.raises(ModelError, match=f"openai:m at {provider.url} refused the key"):
        ask(OPENAI)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        (":8", "http://127.0.0.1:8"),
        ("[::1]:8/a/", "http://[::1]:8/a"),
        ("https://box", "https://box"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert address(ModelConfig.named("ollama:m")) == url
