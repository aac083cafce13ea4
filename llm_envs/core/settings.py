"""Validated settings: a game's options, a scripted set-up, a model's parameters."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from llm_envs.core.errors import UsageError, unknown


class Settings(BaseModel):
    """Immutable fields. Each `description` names the allowed values, for errors and for help."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def read(cls, values: Mapping[str, Any], kind: str) -> Self:
        """Validate `values`. `kind` is what an error calls a field, such as "model setting"."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise UsageError(f"Wrong {kind}: {reason}.")
        name = str(problem["loc"][0])
        if name not in cls.model_fields:
            raise UsageError(unknown(kind, name, cls.model_fields))
        allowed = cls.model_fields[name].description
        raise UsageError(f"Wrong {kind} {name!r}: {reason}." + (f" {allowed}" if allowed else ""))


def as_typed(value: object) -> str:
    """A setting's value as it is given on the command line."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
