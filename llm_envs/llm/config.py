"""Naming a model, and connecting to it."""

import re
from pkgutil import resolve_name
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.settings import Settings
from llm_envs.llm.model import Model, Output
from llm_envs.llm.providers import PROVIDERS, Provider, compatible_provider

MAX_PERSONALITY = 10_000
VARIABLE = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}")
"""How a header's value names an environment variable."""
PUBLIC_HEADERS = frozenset({"anthropic-beta", "http-referer", "user-agent", "x-title"})
NOT_STORED = "[not stored]"

_PER_MILLION = "US dollars for a million tokens."
_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")
_ONLY_A_VARIABLE = re.compile(rf"(Bearer |Basic )?{VARIABLE.pattern}")
# The budget's bound on a call, and the reading of its reply, depend on these.
_OWN_FIELDS = {"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens"}


class Price(Settings):
    """What a model's tokens cost."""

    input: float = Field(ge=0, description=_PER_MILLION)
    output: float = Field(ge=0, description=_PER_MILLION)
    cached_input: float | None = Field(None, ge=0, description=_PER_MILLION)
    cache_write: float | None = Field(None, ge=0, description=_PER_MILLION)


class ModelConfig(Settings):
    """A model's settings. They name a key's variable, and never hold the key."""

    provider: str = Field(description=f"One of {', '.join(PROVIDERS)}.")
    model: str = Field(min_length=1, description="The provider's name for the model.")
    base_url: str | None = Field(None, description="The server, such as http://localhost:8000/v1.")
    api_key_env: str | None = Field(
        None,
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="The name, in capitals, of the environment variable that holds the key.",
    )
    personality: str | None = Field(
        None, max_length=MAX_PERSONALITY, description="A built-in one's name, or your own text."
    )
    template: str | None = Field(None, description="A prompt template, or the file that holds it.")
    memory: bool | None = Field(None, description="true or false; by default, as suits the game.")
    max_transcript: int | None = Field(
        None, ge=100, description="The characters of a transcript that it is shown, 100 or more."
    )
    output: Output | None = Field(None, description="legal_moves, json or prose.")
    max_tokens: int = Field(
        8192, ge=1, le=10**9, description="The cap on a reply, thinking included."
    )
    temperature: float | None = Field(None, ge=0, description="0 or more; sent only if set.")
    top_p: float | None = Field(None, gt=0, le=1, description="Up to 1; sent only if set.")
    seed: int | None = Field(None, description="A whole number; sent only if set.")
    reasoning_effort: str | bool | None = Field(
        None, description="Such as none or low; sent only if set."
    )
    headers: dict[str, str] = Field(
        {}, repr=False, description='A table of HTTP headers. A value may be "${VARIABLE}".'
    )
    extra_body: dict[str, JsonValue] = Field({}, description="A table of more request fields.")
    num_ctx: int | None = Field(None, ge=1, description="Ollama's context length, in tokens.")
    requests_per_minute: float | None = Field(None, ge=1, description="At least 1.")
    tokens_per_minute: float | None = Field(None, ge=1, description="At least 1.")
    price: Price | None = Field(None, description=f"input and output, in {_PER_MILLION}")
    timeout: float = Field(600.0, gt=0, description="Seconds to wait for one whole reply.")
    patience: float = Field(300.0, ge=0, description="Seconds to keep retrying a failing call.")

    @classmethod
    def named(cls, name: str, **settings: Any) -> Self:
        """The settings of PROVIDER:MODEL."""
        provider, _, model = name.partition(":")
        return cls.read({"provider": provider, "model": model, **settings}, "model setting")

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def service(self) -> Provider:
        if self.provider not in PROVIDERS:
            raise UsageError(unknown("provider", self.provider, PROVIDERS))
        if self.provider == "openai" and self.base_url:
            return compatible_provider(self.base_url)
        return PROVIDERS[self.provider]

    def stored(self) -> dict[str, Any]:
        """The settings that were given, without any header value that may be a secret."""
        settings = self.model_dump(exclude_unset=True)
        for name, value in self.headers.items():
            if name.lower() not in PUBLIC_HEADERS and not _ONLY_A_VARIABLE.fullmatch(value):
                settings["headers"][name] = NOT_STORED
        return settings

    @field_validator("base_url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("it must start with http:// or https:// and a host")
            if "@" in parts.netloc or parts.query:
                raise ValueError("it may hold no password or query; give a key by api_key_env")
            if not url.isprintable() or " " in url:
                raise ValueError("it may hold no spaces or control characters")
        return url

    @field_validator("headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError("a name is one word, and a value one line of ASCII")
        return headers

    @field_validator("extra_body")
    @classmethod
    def _replaces_nothing(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := _OWN_FIELDS & body.keys():
            raise ValueError(f"it may not set {min(taken)!r}")
        return body


def connect(config: ModelConfig) -> Model:
    """A client for the model. It checks the settings and the key, and makes no call."""
    model: Model = resolve_name(config.service.client)(config)
    return model
