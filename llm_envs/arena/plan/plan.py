"""What a run will play. The plan and the models' replies decide every result."""

import math
from typing import Any, Literal, Self, TypeAlias

from pydantic import ConfigDict, Field, model_validator

from llm_envs.core.scoring import Distribution, Margin, Metric
from llm_envs.core.settings import Settings
from llm_envs.core.teams import CONCEALMENT
from llm_envs.positions.splits import Split

FORMAT = 2
MAX_GAMES = 10_000_000
MAX_PLAYERS = 200

Kind: TypeAlias = Literal["eval", "suite", "tournament", "play"]
Pairing: TypeAlias = Literal["round_robin", "mixed", "knockout", "teams"]
Silenced: TypeAlias = Literal["none", "the players", "the opponent"]


def speech_of(silenced: Silenced, is_opponent: bool) -> tuple[bool, ...]:
    """For each of a model's prompts, whether it may ask for speech."""
    if silenced == "the opponent" and is_opponent:
        return True, False  # It speaks to another model, and not to a yardstick.
    return (silenced != "the players",)


class Entrant(Settings):
    """A player, as a plan stores it."""

    source: str | dict[str, Any] | None
    """What finds the player again, or None for an object from the caller's program."""
    is_model: bool
    personality: str | None = None
    template: str | None = None

    @property
    def module(self) -> str | None:
        """The module:attribute that finding the player may import."""
        return self.source if isinstance(self.source, str) and ":" in self.source else None

    address: str | None = None
    """The server that a model's calls go to."""


class Section(Settings):
    """One game under one set of options, with all that reading its results takes."""

    model_config = ConfigDict(allow_inf_nan=True, ser_json_inf_nan="strings")

    task: str
    game: str
    found_as: str
    """Its name, or module:Class for a user's own game."""
    rules: int
    options: dict[str, Any]
    changed_options: str
    """Those that differ from the defaults, as they are typed."""
    seats: int = Field(ge=1, le=MAX_PLAYERS)
    games: int = Field(ge=1, le=MAX_GAMES)
    """As asked for, before rounding."""
    most_deals: int | None = Field(ge=1)
    players: list[str] = Field(min_length=1)
    against: str | None = None
    """Who takes the seats that the players leave."""
    listener: str | None = None
    """The model, without a seat, whose suspicions measure deception."""
    sides: list[str] = Field(default_factory=list)
    """In a game of hidden teams, the minority's name and the majority's."""
    blind: list[str] = Field(default_factory=list)
    """In an evaluation, the players that ignore the position. The best of them scores 0."""
    strongest: str | None = None
    """In an evaluation, the player that scores 1."""
    known_ends: tuple[float, float] | None = None
    """The first metric's long-run means at the scores 0 and 1, where the game declares them."""
    versions: dict[str, str]
    """For each player, a digest of all that shapes its play."""
    prompts: dict[str, str]
    """For each model, a digest of its prompt."""
    simulated: list[str] = Field(default_factory=list)
    """The players whose policies the luck remover knows."""
    positions: str | None = None
    """Of graded positions, their series' digest. Each is then a deal, and an answer a game."""
    split: Split = "all"
    """The set from which its positions are drawn."""
    spares_speech: bool = True
    """Whether a model that nobody can hear is not asked to speak."""
    silenced: Silenced = "none"
    """The models that this applies to, whose digests are of the prompt without speech."""
    metrics: list[Metric] = Field(min_length=1)
    distribution: Distribution | None
    margin: Margin | None
    remarks: list[str]

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: Any) -> Any:
        """Format 1 had one player for each end of the scale, and always asked for speech."""
        if isinstance(fields, dict) and "ends" in fields:
            fields = fields | {"spares_speech": False}
            if isinstance(ends := fields.pop("ends"), list) and ends:
                fields |= {"blind": ends[:1], "strongest": ends[-1]}
        return fields

    @property
    def row_noun(self) -> str:
        return "answer" if self.positions else "game"

    @property
    def deals(self) -> int:
        """How many an evaluation plays. A player takes each seat of each."""
        wanted = math.ceil(self.games / self.seats)
        return min(wanted, self.most_deals or wanted)

    def speech_of(self, name: str) -> tuple[bool, ...]:
        return speech_of(self.silenced, name == self.against)

    @property
    def deception_basis(self) -> str | None:
        """Whose suspicions `deception` rests on: "seats", or the listener with its version.

        It is None in a run from a release that also gave that name to concealment.
        """
        if self.listener:
            return f"{self.listener} #{self.versions[self.listener]}"
        return "seats" if any(each.name == CONCEALMENT.name for each in self.metrics) else None

    @property
    def evaluated(self) -> list[str]:
        """The players, then the yardsticks that are not among them."""
        return list(dict.fromkeys(filter(None, (*self.players, *self.blind, self.strongest))))

    @property
    def simulated_tables(self) -> list[str]:
        """The evaluated players at whose table the luck remover knows every seat."""
        return self.simulated if self.against in (None, *self.simulated) else []


class Extension(Settings):
    """What one `extend` added to a run."""

    players: list[str] = Field(default_factory=list)
    games: int = Field(default=0, ge=0)
    positions: int = Field(default=0, ge=0)

    def added_to(self, section: Section) -> int:
        return self.positions if section.positions else self.games


class Plan(Settings):
    """The contents of plan.json."""

    model_config = ConfigDict(ser_json_inf_nan="strings")

    format: int = Field(FORMAT, ge=1, le=FORMAT)
    release: str
    run: str
    started_at: float = Field(ge=0, lt=2**36)
    kind: Kind
    seed: int = Field(ge=0, lt=2**64)
    grade: bool
    entrants: dict[str, Entrant]
    sections: list[Section] = Field(min_length=1)
    pairing: Pairing | None = None
    precision: float | None = Field(None, gt=0)
    suite: str | None = None
    """Of a study, a digest of its tasks, their sizes and the seed."""
    title: str = "all"
    """Of a study, what it is called."""
    fits_budget: bool = False
    """Whether its first sizes were chosen to use up its budget."""
    extensions: list[Extension] = Field(default_factory=list)
    """The sections include them. They keep the numbers of earlier games as they were."""
    model_settings: dict[str, str | int] = Field(default_factory=dict)
    """Those that were given for all models, which a model that is added later gets too."""
    exploit: bool = False
    """Whether its positions are a game's information states, asked to find exploitability."""
    budget: float | None = None
    """The latest that was given, in US dollars."""

    @model_validator(mode="after")
    def _names_known_players(self) -> Self:
        for section in self.sections:
            named = {*section.evaluated, *filter(None, [section.listener])}
            if not named <= section.versions.keys() <= self.entrants.keys():
                raise ValueError("a section names a player that is not among the entrants")
        return self

    @model_validator(mode="after")
    def _can_be_scheduled(self) -> Self:
        for section in self.sections:
            if self.pairing not in (None, "mixed") and len(section.players) < 2:
                raise ValueError(f"the format {self.pairing} needs two players")
            if self.kind in ("eval", "suite") and section.seats > 1 and not section.against:
                raise ValueError(f"nobody takes the other seats of {section.task}")
            if section.against and section.against not in section.versions:
                raise ValueError("a section names an opponent that is not among the entrants")
            if section.known_ends and section.known_ends[0] == section.known_ends[1]:
                raise ValueError(f"the two ends of the score of {section.task} are the same")
            if sum(each.added_to(section) for each in self.extensions) >= section.games:
                raise ValueError(f"{section.task} has fewer games than were added to it")
        return self

    @property
    def may_end_at_budget(self) -> bool:
        """Whether its size was left open. An extension asks for games that must all be played."""
        return (self.fits_budget or self.precision is not None) and not self.extensions

    @property
    def imports(self) -> list[str]:
        """The players and games that are found by importing a module of the user's."""
        games = (section.found_as for section in self.sections if ":" in section.found_as)
        return [*filter(None, (entrant.module for entrant in self.entrants.values())), *games]

    @property
    def row_noun(self) -> str:
        nouns = {section.row_noun for section in self.sections}
        return nouns.pop() if len(nouns) == 1 else "result"

    @property
    def game(self) -> str:
        return self.title if self.kind == "suite" else self.sections[0].game
