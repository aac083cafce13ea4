"""Web of Lies' options and scripted set-up."""

from pathlib import Path
from typing import Literal

from pydantic import Field, StrictInt, field_validator

from llm_envs.core.settings import Settings

MAX_PEOPLE = 200
MAX_DIFFICULTY = 5


class Options(Settings):
    num_person: int = Field(
        10, ge=4, le=MAX_PEOPLE, description=f"4 to {MAX_PEOPLE} people; half are asked about."
    )
    difficulty: int = Field(
        3,
        ge=1,
        le=MAX_DIFFICULTY,
        description=f"1 to {MAX_DIFFICULTY}: how long the chain of inference is.",
    )
    statement_type: int = Field(
        0,
        ge=0,
        le=2,
        description=(
            "0 for simple claims; 1 adds 'at least one' and 'same kind'; 2 adds counting claims"
            " and the answer unknown."
        ),
    )
    language: Literal["en", "zh"] = Field("en", description="en (English) or zh (Chinese).")
    dataset: str | None = Field(
        None,
        description=(
            "A file of puzzles to play in order instead: from `llm-envs puzzles`, SynLogic, BBH,"
            " BBEH or LiveBench."
        ),
    )

    @field_validator("dataset", mode="before")
    @classmethod
    def _absolute(cls, path: object) -> object:
        """Make the path absolute, since a run may be resumed from another working directory."""
        return str(Path(path).expanduser().absolute()) if isinstance(path, str | Path) else path

    @property
    def questions(self) -> int:
        return self.num_person // 2

    @property
    def offers_unknown(self) -> bool:
        return self.statement_type == 2


class Setup(Settings):
    puzzle: StrictInt | str | dict[str, object] | None = Field(
        None,
        description=(
            "A puzzle's text, a row of a dataset (its question and answer), or the index of a"
            " puzzle in the dataset option."
        ),
    )
