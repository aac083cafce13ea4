"""What a person may move with: the listed moves, the forms, and the targets on the picture."""

from collections.abc import Sequence
from typing import Any

from llm_envs.core.composers import Amount, Bundle, Choice, Composer
from llm_envs.core.drawing.picture import Picture
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording, Wording


def move_controls(wording: Wording, observation: Observation) -> dict[str, Any]:
    composers, is_whole = wording.composers(observation), wording.lists_every_move(observation)
    # Free text is listed only where the list is whole and no form stands for it.
    is_listed = not isinstance(wording, FreeformWording) or (is_whole and not composers)
    moves = wording.legal_moves(observation) if is_listed else []
    return {
        "moves": moves,
        "notes": {move: note for move in moves if (note := wording.move_note(move, observation))},
        "lists_every_move": is_listed and is_whole,
        "composers": list(map(_form, composers)),
    }


def targets_of(picture: Picture | None, moves: Sequence[str]) -> list[dict[str, Any]]:
    """Each target once, with all its outlines and the moves that it carries."""
    named: dict[str, dict[str, Any]] = {}
    for target in picture.targets if picture else ():
        entry = named.setdefault(target.name, {"name": target.name, "outlines": [], "moves": []})
        entry["outlines"].append([(round(x, 1), round(y, 1)) for x, y in target.outline])
        entry["moves"] = list(dict.fromkeys([*entry["moves"], *target.carried(moves)]))
    return list(named.values())


def _form(composer: Composer) -> dict[str, Any]:
    return composer._asdict() | {"parts": list(map(_part, composer.parts))}


def _part(part: str | Amount | Bundle | Choice) -> dict[str, Any]:
    if isinstance(part, str):
        return {"kind": "words", "words": part}
    return {"kind": type(part).__name__.lower(), **part._asdict()}
