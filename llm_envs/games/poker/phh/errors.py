"""Why a recorded hand that is not at fault gives no stacks."""

from llm_envs.core.errors import UsageError


class Unsupported(UsageError):
    """A hand of another variant, or under a house rule that the engine lacks."""


class Undecided(UsageError):
    """A hand that is legal as far as it goes, but does not say who won how much."""
