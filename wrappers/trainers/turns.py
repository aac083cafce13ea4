"""What self-play returns: a record of each turn, with its regret and its advantage."""

from collections import defaultdict
from collections.abc import Callable, Iterable, MutableMapping, Sequence
from statistics import fmean
from typing import Any, TypeAlias

RoleMeans: TypeAlias = MutableMapping[str, float]
RoleRewards: TypeAlias = Sequence[tuple[str, float]]
"""The role and the reward of each seat that had a turn in one game."""

MEAN_DECAY = 0.95


def _after_grading(method: Callable[..., Any]) -> Any:
    def call(turn: "TurnRecord", *arguments: Any) -> Any:
        turn.get("regret")
        return method(turn, *arguments)

    return call


class TurnRecord(dict[str, Any]):
    """A dict whose "regret" is worked out when first read, as that can cost far more than play.

    Whatever takes the dict as a whole, such as `json.dumps` or pickle, reads it too.
    """

    __slots__ = ("grade",)
    grade: Callable[[], float | None] | None

    def __missing__(self, key: str) -> float | None:
        if key != "regret" or self.grade is None:
            raise KeyError(key)
        regret, self.grade = self.grade(), None
        self[key] = regret
        return regret

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or (key == "regret" and self.grade is not None)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def __eq__(self, other: object) -> bool:
        return isinstance(other, dict) and dict(self) == dict(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    __iter__ = _after_grading(dict.__iter__)
    __len__ = _after_grading(dict.__len__)
    __repr__ = _after_grading(dict.__repr__)
    __delitem__ = _after_grading(dict.__delitem__)
    keys = _after_grading(dict.keys)
    values = _after_grading(dict.values)
    items = _after_grading(dict.items)
    pop = _after_grading(dict.pop)
    setdefault = _after_grading(dict.setdefault)


def start_means(means: RoleMeans, games: Iterable[RoleRewards]) -> None:
    """Give each new role its mean in these games. From 0, a game's usual loss would look bad."""
    for role, rewards in _by_role(pair for game in games for pair in game).items():
        means.setdefault(role, fmean(rewards))


def update_means(means: RoleMeans, game: RoleRewards) -> None:
    """Move each role's running mean towards its reward in one game."""
    for role, rewards in _by_role(game).items():
        means[role] += (1 - MEAN_DECAY) * (sum(rewards) / len(rewards) - means[role])


def _by_role(pairs: Iterable[tuple[str, float]]) -> dict[str, list[float]]:
    rewards = defaultdict(list)
    for role, reward in pairs:
        rewards[role].append(reward)
    return rewards
