"""Naming a model, and connecting to it."""

from pkgutil import resolve_name
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.settings import Settings
from llm_envs.llm.model import Model, Output

# Imported on use, since each SDK takes a while to load.
PROVIDERS = {
    "ollama": "llm_envs.llm.ollama_chat:OllamaModel",
    "openai": "llm_envs.llm.openai_chat:OpenAIModel",
}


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
    output: Output | None = Field(None, description="legal_moves, json or prose.")
    max_tokens: int = Field(8192, ge=1, description="The cap on a reply, thinking included.")
    temperature: float | None = Field(None, ge=0, description="0 or more; sent only if set.")
    reasoning_effort: str | None = Field(None, description="Such as low; sent only if set.")
    num_ctx: int | None = Field(None, ge=1, description="Ollama's context length, in tokens.")
    timeout: float = Field(600.0, gt=0, description="Seconds to wait for one reply.")
    patience: float = Field(300.0, ge=0, description="Seconds to keep retrying a failing call.")

    @classmethod
    def named(cls, name: str, **settings: Any) -> Self:
        """From PROVIDER:MODEL."""
        provider, _, model = name.partition(":")
        return cls.read({"provider": provider, "model": model, **settings}, "model setting")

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
    if config.provider not in PROVIDERS:
        raise UsageError(unknown("provider", config.provider, PROVIDERS))
    model: Model = resolve_name(PROVIDERS[config.provider])(config)
    return model
