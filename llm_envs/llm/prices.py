"""What a call costs."""

from dataclasses import replace
from pathlib import Path

from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_toml
from llm_envs.llm.config import ModelConfig, Price
from llm_envs.llm.model import Completion


def read_prices(path: Path) -> dict[str, Price]:
    """By "PROVIDER:MODEL" or "MODEL"."""
    prices = {}
    for name, entry in read_toml(path).items():
        if not isinstance(entry, dict) or any(isinstance(each, dict) for each in entry.values()):
            raise UsageError(
                f"{path}: {name!r} is not a model's prices. Each model is a table with its name in"
                ' quotes, such as ["openai:gpt-4.1"], holding input and output.'
            )
        prices[name] = Price.read(entry, f"price for {name!r} in {path}:")
    return prices


def cost(
    config: ModelConfig, input_tokens: int, output_tokens: int, cached_tokens: int = 0
) -> float | None:
    """US dollars by the user's price, else by genai-prices, else None."""
    cached_tokens = min(cached_tokens, input_tokens)
    if price := config.price:
        cached = price.input if price.cached_input is None else price.cached_input
        read = (input_tokens - cached_tokens) * price.input + cached_tokens * cached
        return (read + output_tokens * price.output) / 1e6
    if not config.service.price_list:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=cached_tokens
    )
    try:
        # A server that genai-prices knows by its address has prices of its own.
        return float(
            calc_price(usage, config.model, provider_api_url=config.base_url or "-").total_price
        )
    except LookupError:
        pass
    try:
        listed = calc_price(usage, config.model, provider_id=config.service.price_list)
    except LookupError:
        return None
    return float(listed.total_price)


def with_cost(completion: Completion, config: ModelConfig) -> Completion:
    """The provider's own figure stands, if it gave one."""
    read, written = completion.input_tokens, completion.output_tokens
    if completion.cost is not None or read is None or written is None:
        return completion
    return replace(completion, cost=cost(config, read, written, completion.cached_tokens))
