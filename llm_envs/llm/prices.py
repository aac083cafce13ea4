"""What a call costs."""

from dataclasses import replace
from pathlib import Path

from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_toml
from llm_envs.llm.access import address
from llm_envs.llm.config import ModelConfig, Price
from llm_envs.llm.model import Completion

# What OpenAI and Anthropic charge for writing to the cache, as a multiple of the input price.
_CACHE_WRITE_FACTOR = 1.25


def read_prices(path: Path) -> dict[str, Price]:
    """A TOML file's prices, by "PROVIDER:MODEL" or "MODEL"."""
    prices = {}
    for name, entry in read_toml(path).items():
        if not isinstance(entry, dict) or any(isinstance(each, dict) for each in entry.values()):
            raise UsageError(
                f"{path}: {name!r} is not a model's prices. Each model is a table with its name in"
                ' quotes, such as ["gemini:gemini-3.8-flash"], holding input and output.'
            )
        prices[name] = Price.read(entry, f"price for {name!r} in {path}:")
    return prices


def cost(
    config: ModelConfig,
    input_tokens: int,
    output_tokens: int,
    cached_tokens: int = 0,
    cache_write_tokens: int = 0,
    service_tier: str = "",
) -> float | None:
    """US dollars by the user's price, else by genai-prices, else None."""
    cached = min(cached_tokens, input_tokens)
    written = min(cache_write_tokens, input_tokens - cached)
    if price := config.price:
        per_read = price.input if price.cached_input is None else price.cached_input
        usual_write = _CACHE_WRITE_FACTOR * price.input
        per_write = usual_write if price.cache_write is None else price.cache_write
        prompt = (input_tokens - cached - written) * price.input
        prompt += cached * per_read + written * per_write
        return (prompt + output_tokens * price.output) / 1e6
    if not (price_list := config.service.price_list):
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=written,
    )
    asked = config.extra_body
    tiers = {"service_tier": service_tier or asked.get("service_tier"), "speed": asked.get("speed")}
    context = {name: tier for name, tier in tiers.items() if isinstance(tier, str)}
    # OpenAI lists its open models, which anybody may serve at any price.
    is_open = price_list == "openai" and "gpt-oss" in config.model.lower()
    url = address(config) if is_open else config.base_url
    # A server that genai-prices knows by its address has prices of its own.
    lookups = [{"provider_api_url": url}] if url else []
    if not is_open:
        lookups.append({"provider_id": price_list})
    for lookup in lookups:
        try:
            listed = calc_price(usage, config.model, price_context=context, **lookup)  # type: ignore[call-overload]
        except LookupError:
            continue
        return float(listed.total_price)
    return None


def with_cost(reply: Completion, config: ModelConfig) -> Completion:
    """The reply with its cost: the provider's own figure, else that of its tokens, else None.

    A figure of zero is not believed of a model that has a price.
    """
    if reply.cost or (reply.cost == 0 and not cost(config, 1, 1)):
        return reply
    if reply.input_tokens is None or reply.output_tokens is None:
        return replace(reply, cost=0.0 if cost(config, 1, 1) == 0 else None)
    tokens = reply.input_tokens, reply.output_tokens, reply.cached_tokens, reply.cache_write_tokens
    return replace(reply, cost=cost(config, *tokens, reply.service_tier))
