"""Reading PHH, which is TOML: one hand, or many under numbered tables."""

import re
import warnings
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_toml
from llm_envs.core.settings import Settings
from llm_envs.games.poker.phh.errors import Unsupported
from llm_envs.games.poker.table import MAX_PLAYERS

MAX_FILE_BYTES = 100_000_000
# PHH's other variants, and our own codes for five-card draw.
_OTHER_VARIANT = re.compile(r"(?![NPF]T$)[NPF][A-Z0-9/]{1,7}")

Amount = Annotated[Decimal, Field(ge=0, lt=10**10)]
Stack = Annotated[Decimal, Field(ge=Decimal("0.0001"), lt=10**10)]
Unknown = Annotated[Decimal, Field(ge=Decimal("inf"), allow_inf_nan=True)]  # PHH writes inf


class History(Settings):
    """One recorded hand. Its lists go by player, from the button's left."""

    model_config = ConfigDict(extra="ignore")

    variant: Literal["NT", "PT", "FT"] = Field(
        description="Only Texas Hold'em, by these codes in capitals, is replayed."
    )
    starting_stacks: list[Stack | Unknown] = Field(min_length=2, max_length=MAX_PLAYERS)
    antes: list[Amount]
    # A negative blind is one posted out of position.
    blinds_or_straddles: list[Annotated[Decimal, Field(gt=-(10**10), lt=10**10)]]
    ante_trimming_status: bool = False
    min_bet: Amount = Decimal(0)
    small_bet: Amount = Decimal(0)
    big_bet: Amount = Decimal(0)
    actions: list[str]
    finishing_stacks: list[Amount | Unknown] | None = None
    winnings: list[Decimal] | None = None  # what each took from the pot, after any rake

    def stacks_after(self, net: Sequence[Decimal]) -> list[Decimal]:
        return [stack + won for stack, won in zip(self.starting_stacks, net, strict=True)]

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
    """Each hold'em hand with its name. A warning names each hand of another variant."""
    tables, passed_over = read_tables(path), 0
    for name, fields in tables.items():
        try:
            yield name, as_history(fields)
        except UsageError as error:
            passed_over += 1
            problem = f"Hand {name!r} of {path}: {error}"
            if not isinstance(error, Unsupported) or passed_over == len(tables):
                raise UsageError(problem) from None
            warnings.warn(problem, stacklevel=2)


def read_tables(path: Path) -> dict[str, dict[str, Any]]:
    """Each hand's fields by its name: its table's, or "1" in a file of one hand."""
    document = read_toml(path, MAX_FILE_BYTES, Decimal)
    many = all(isinstance(fields, dict) for fields in document.values())
    return document if many else {"1": document}


def as_history(fields: dict[str, Any]) -> History:
    variant = fields.get("variant")
    if isinstance(variant, str) and _OTHER_VARIANT.fullmatch(variant):
        raise Unsupported(f"the variant {variant} is not Texas Hold'em (NT, PT or FT).")
    return History.read(fields, "field")
