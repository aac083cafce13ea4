"""Reading PHH, which is TOML: one hand, or many under numbered tables."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_toml
from llm_envs.core.settings import Settings
from llm_envs.games.poker.table import MAX_PLAYERS

MAX_FILE_BYTES = 100_000_000

Amount = Annotated[Decimal, Field(ge=0, lt=10**10)]
Stack = Annotated[Decimal, Field(ge=Decimal("0.0001"), lt=10**10)]


class History(Settings):
    """One recorded hand. Its lists go by player, from the button's left."""

    model_config = ConfigDict(extra="ignore")

    variant: Literal["NT", "PT", "FT"] = Field(
        description="Only Texas Hold'em, by these codes in capitals, is replayed."
    )
    starting_stacks: list[Stack] = Field(min_length=2, max_length=MAX_PLAYERS)
    antes: list[Amount]
    # A negative blind is one posted out of position.
    blinds_or_straddles: list[Annotated[Decimal, Field(gt=-(10**10), lt=10**10)]]
    ante_trimming_status: bool = False
    min_bet: Amount = Decimal(0)
    small_bet: Amount = Decimal(0)
    big_bet: Amount = Decimal(0)
    actions: list[str]
    finishing_stacks: list[Amount] | None = None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        for name in ("small_bet", "big_bet") if self.variant == "FT" else ("min_bet",):
            if not getattr(self, name):
                raise ValueError(f"variant {self.variant} needs {name}")
        for name in ("antes", "blinds_or_straddles"):
            if len(getattr(self, name)) > len(self.starting_stacks):
                raise ValueError(f"{name} is longer than starting_stacks")
        return self


def read_histories(path: Path) -> Iterator[tuple[str, History]]:
    """Each hand with its name: its table's, or "1" in a file of one hand."""
    document = read_toml(path, MAX_FILE_BYTES, Decimal)
    many = all(isinstance(fields, dict) for fields in document.values())
    for name, fields in document.items() if many else [("1", document)]:
        try:
            yield name, History.read(fields, "field")
        except UsageError as error:
            raise UsageError(f"Hand {name!r} of {path}: {error}") from None
