"""Who serves models, and how each is reached."""

from dataclasses import dataclass

from llm_envs.llm.model import Output

_COMPATIBLE = "llm_envs.llm.openai_chat:OpenAIModel"


@dataclass(frozen=True)
class Provider:
    client: str
    """Imported on use, since each SDK takes a while to load."""
    url: str | None = None
    url_variable: str | None = None
    key_variables: tuple[str, ...] = ()
    output: Output = "legal_moves"
    """Hosted services compile each new schema, which is slow, so they get a fixed one."""
    cap_field: str = "max_tokens"
    price_list: str | None = None
    """Its name in genai-prices. Without one, it runs on the user's own hardware."""
    reports_cost: bool = False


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
    ),
    "hf": Provider("llm_envs.llm.local:LocalModel"),
    "ollama": Provider("llm_envs.llm.ollama_chat:OllamaModel", url_variable="OLLAMA_HOST"),
    "openai": Provider(
        _COMPATIBLE,
        "https://api.openai.com/v1",
        "OPENAI_BASE_URL",
        ("OPENAI_API_KEY",),
        "json",
        "max_completion_tokens",
        "openai",
    ),
    "openrouter": Provider(
        _COMPATIBLE,
        "https://openrouter.ai/api/v1",
        key_variables=("OPENROUTER_API_KEY",),
        output="json",
        price_list="openrouter",
        reports_cost=True,
    ),
}
PROVIDERS["google_genai"] = PROVIDERS["gemini"]
ANY_SERVER = Provider(_COMPATIBLE, price_list="openai")
"""`openai` with another server's address. OpenAI's key must not go there."""
