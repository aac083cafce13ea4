"""Naming a model, and connecting to it."""

from pkgutil import resolve_name
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.settings import Settings
from llm_envs.llm.model import Model, Output
from llm_envs.llm.providers import ANY_SERVER, PROVIDERS, Provider

MAX_PERSONALITY = 10_000
_PER_MILLION = "US dollars for a million tokens."


class Price(Settings):
    input: float = Field(ge=0, description=_PER_MILLION)
    output: float = Field(ge=0, description=_PER_MILLION)
    cached_input: float | None = Field(None, ge=0, description=_PER_MILLION)


class ModelConfig(Settings):
    """All of this may be stored, so it names a key's variable and never holds a key."""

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
    output: Output | None = Field(None, description="legal_moves, json or prose.")
    max_tokens: int = Field(8192, ge=1, description="The cap on a reply, thinking included.")
    temperature: float | None = Field(None, ge=0, description="0 or more; sent only if set.")
    reasoning_effort: str | None = Field(None, description="Such as low; sent only if set.")
    num_ctx: int | None = Field(None, ge=1, description="Ollama's context length, in tokens.")
    requests_per_minute: float | None = Field(None, ge=1, description="At least 1.")
    tokens_per_minute: float | None = Field(None, ge=1, description="At least 1.")
    price: Price | None = Field(None, description=f"input and output, in {_PER_MILLION}")
    timeout: float = Field(600.0, gt=0, description="Seconds to wait for one reply.")
    patience: float = Field(300.0, ge=0, description="Seconds to keep retrying a failing call.")

    @classmethod
    def named(cls, name: str, **settings: Any) -> Self:
        """From PROVIDER:MODEL."""
        provider, _, model = name.partition(":")
        return cls.read({"provider": provider, "model": model, **settings}, "model setting")

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def service(self) -> Provider:
        if self.provider not in PROVIDERS:
            raise UsageError(unknown("provider", self.provider, PROVIDERS))
        service = PROVIDERS[self.provider]
        elsewhere = self.base_url and self.base_url.rstrip("/") != service.url
        return ANY_SERVER if self.provider == "openai" and elsewhere else service

    @field_validator("base_url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("it must start with http:// or https:// and a host")
            if "@" in parts.netloc or parts.query:
                raise ValueError("it may hold no password or query; give a key by api_key_env")
        return url


def connect(config: ModelConfig) -> Model:
    model: Model = resolve_name(config.service.client)(config)
    return model
