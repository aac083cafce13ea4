"""What the pictures of the social games share: the row of players, and the latest news."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from llm_envs.core.drawing import inks
from llm_envs.core.drawing.inks import BLACK, GOLD, MUTED, PANEL, PAPER, RULE, TEXT, Ink
from llm_envs.core.drawing.lettering import wrapped
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH
from llm_envs.core.drawing.targets import rectangle
from llm_envs.core.events import EVERYONE, Speech, agent_name
from llm_envs.core.game import Game
from llm_envs.games.social.talk import InPlay

NEWS_HEIGHT = 56
_PER_ROW, _ROW_HEIGHT, _TILE_HEIGHT = 5, 91, 72


@dataclass
class Portrait:
    """How a seat is drawn."""

    role: str = ""
    ink: Ink = MUTED
    note: str = ""
    office: str = ""
    in_office: bool = True
    """False for a candidate."""
    barred: str = ""
    """Why the seat cannot be given an office."""
    chosen: bool = False
    vote: bool | None = None
    dead: bool = False


def vote_of(seat: int, yes: int, no: int) -> bool | None:
    """A seat's vote, from the sets that voted each way."""
    return bool(yes >> seat & 1) if (yes | no) >> seat & 1 else None


def quoted(claim: str) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{claim}\N{RIGHT DOUBLE QUOTATION MARK}"


def latest_news(game: Game, sight: Sight, *preamble: type) -> list[str]:
    """The last two public events, since one move often closes a round and opens the next.

    `preamble` are the game's own events that only set it up, and are no news.
    """
    told = [
        event
        for event in sight.events
        if event.audience == EVERYONE and not isinstance(event.data, (Speech, InPlay, *preamble))
    ]
    return [game.wording.narrate(event) for event in told[-2:]]


def draw_news(picture: Picture, news: Sequence[str]) -> None:
    *before, last = news
    lines = [(line, True) for line in wrapped(last, 11, WIDTH - 20, 2, True)]
    for sentence in before:
        lines[:0] = [(line, False) for line in wrapped(sentence, 11, WIDTH - 20, 3 - len(lines))]
    for row, (line, is_last) in enumerate(lines):
        y = picture.height - NEWS_HEIGHT / 2 + 14 * row - 7 * (len(lines) - 1)
        picture.text(WIDTH / 2, y, line, 11, TEXT if is_last else MUTED, bold=is_last)


def described(people: Sequence[Portrait]) -> str:
    """The players in words, for a picture's label."""
    facts = ([*filter(None, (each.role, each.office, each.note))] for each in people)
    return "".join(f" {agent_name(n)}: {', '.join(each)}." for n, each in enumerate(facts) if each)


def tiles_height(players: int) -> int:
    return math.ceil(players / _PER_ROW) * _ROW_HEIGHT


def draw_tiles(
    picture: Picture, people: Sequence[Portrait], top: float, own: int | None, votes: Sequence[str]
) -> None:
    """Draw the players in rows. `votes` are the words for no and yes."""
    columns = math.ceil(len(people) / math.ceil(len(people) / _PER_ROW))
    pitch = min(88, (WIDTH - 12) / columns)
    for seat, person in enumerate(people):
        row, column = divmod(seat, columns)
        in_row = min(columns, len(people) - row * columns)
        x, y = WIDTH / 2 + (column - (in_row - 1) / 2) * pitch, top + 9 + row * _ROW_HEIGHT
        _tile(picture, person, x, y, pitch - 4, seat)
        if seat == own:
            picture.text(x - 23, y + 23, "you", 9, MUTED)
        if person.vote is not None:
            look = (TEXT, PAPER, None) if person.vote else (PAPER, TEXT, TEXT)
            picture.pill(x, y + _TILE_HEIGHT, votes[person.vote], look[0], look[1], 9, look[2])


def _tile(picture: Picture, person: Portrait, x: float, y: float, width: float, seat: int) -> None:
    fill = PAPER if person.dead else PANEL if person.ink == MUTED else inks.tint(person.ink)
    rim = inks.AMBER if person.chosen else RULE if person.dead else None
    picture.box(x - width / 2, y, width, _TILE_HEIGHT, fill, 7, rim, 2 if person.chosen else 1)
    picture.target(agent_name(seat), rectangle(x - width / 2, y, width, _TILE_HEIGHT), str(seat))
    picture.disc(x, y + 23, 11, None if person.dead else person.ink, person.ink)
    picture.text(x, y + 23, seat, 13, person.ink if person.dead else PAPER, bold=True)
    if person.dead:
        picture.cross(x + 22, y + 23, 4, MUTED)
    if person.chosen:
        corners = (-5, -6), (5, -6), (5, 2), (0, 7), (-5, 2)
        shield = ((x + 22 + dx, y + 23 + dy) for dx, dy in corners)
        picture.line(*shield, stroke=inks.AMBER, fill=GOLD)
    picture.text(x, y + 44, person.role, 10, person.ink, bold=person.ink != MUTED, room=width - 2)
    picture.text(x, y + (56 if person.role else 46), person.note, 9, MUTED, room=width)
    if not person.office:
        picture.pill(x, y, person.barred, PAPER, MUTED, 9, RULE)
    elif person.in_office:
        picture.pill(x, y, person.office, GOLD, BLACK, 9)
    else:
        picture.pill(x, y, f"{person.office}?", PAPER, inks.AMBER, 9, inks.AMBER)
