"""Who serves models, and how each is reached."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from llm_envs.llm.model import Output

_COMPATIBLE = "llm_envs.llm.openai_chat:OpenAIModel"
_OPENAI_URL = re.compile(r"https://([a-z0-9-]+\.)?api\.openai\.com/v1/?")
_AZURE_DOMAINS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


@dataclass(frozen=True)
class Provider:
    """A service's address, key and dialect."""

    client: str
    """The class that calls it. It is imported on use, since each SDK takes a while to load."""
    url: str | None = None
    url_variable: str | None = None
    key_variables: tuple[str, ...] = ()
    output: Output = "legal_moves"
    """Hosted services compile each new schema, which is slow, so they get a fixed one."""
    cap_field: str = "max_tokens"
    price_list: str | None = None
    """Its name in genai-prices. Without one, it runs on the user's own hardware."""
    quota_counts_cap: Literal["never", "in_flight", "always"] = "never"
    """When its limit on tokens a minute counts a reply's cap in place of the reply."""
    needs_key: bool = True

    @property
    def is_hosted(self) -> bool:
        return self.output == "json"

    def owns(self, url: str) -> bool:
        """Whether the address is the provider's own, as OpenAI's regional ones are."""
        if self.url and _OPENAI_URL.fullmatch(self.url):
            return bool(_OPENAI_URL.fullmatch(url))
        return url.rstrip("/") == self.url


PROVIDERS = {
    "anthropic": Provider(
        "llm_envs.llm.anthropic_chat:AnthropicModel",
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY",),
        "json",
        price_list="anthropic",
    ),
    "gemini": Provider(
        _COMPATIBLE,
        "https://generativelanguage.googleapis.com/v1beta/openai",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        output="json",
        price_list="google",
    ),
    "groq": Provider(
        _COMPATIBLE,
        "https://api.groq.com/openai/v1",
        key_variables=("GROQ_API_KEY",),
        output="json",
        cap_field="max_completion_tokens",
        price_list="groq",
        quota_counts_cap="in_flight",
    ),
    "hf": Provider("llm_envs.llm.local:LocalModel"),
    "ollama": Provider(
        "llm_envs.llm.ollama_chat:OllamaModel",
        "http://127.0.0.1:11434",
        "OLLAMA_HOST",
        ("OLLAMA_API_KEY",),
        needs_key=False,
    ),
    "openai": Provider(
        _COMPATIBLE,
        "https://api.openai.com/v1",
        "OPENAI_BASE_URL",
        ("OPENAI_API_KEY",),
        "json",
        cap_field="max_completion_tokens",
        price_list="openai",
        quota_counts_cap="always",
    ),
    "openrouter": Provider(
        _COMPATIBLE,
        "https://openrouter.ai/api/v1",
        key_variables=("OPENROUTER_API_KEY",),
        output="json",
        price_list="openrouter",
    ),
}
PROVIDERS["google_genai"] = PROVIDERS["gemini"]
_AZURE = Provider(
    _COMPATIBLE,
    output="json",
    cap_field="max_completion_tokens",
    price_list="azure",
    quota_counts_cap="always",
)
_ANY_SERVER = Provider(_COMPATIBLE, price_list="openai")


def compatible_provider(url: str) -> Provider:
    """Who serves `openai` at an address. Only OpenAI itself is sent OpenAI's key unasked."""
    if PROVIDERS["openai"].owns(url):
        return PROVIDERS["openai"]
    return _AZURE if (urlsplit(url).hostname or "").endswith(_AZURE_DOMAINS) else _ANY_SERVER
