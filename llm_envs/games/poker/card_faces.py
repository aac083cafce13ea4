"""Playing cards in a picture."""

from llm_envs.core.drawing.inks import BLACK, WHITE, Ink, fixed
from llm_envs.core.drawing.picture import Picture

BACK = fixed("#35599c")
BACK_PATTERN = fixed("#8fa9d9")
EDGE = fixed("#8a94a3")
CARD_RED = fixed("#b81f14")
_SUITS = {"c": ("♣", BLACK), "d": ("♦", CARD_RED), "h": ("♥", CARD_RED), "s": ("♠", BLACK)}


def draw_card(
    picture: Picture, x: float, y: float, width: float, height: float, name: str, face: Ink = WHITE
) -> None:
    rank, (suit, ink) = name[0].replace("T", "10"), _SUITS[name[1]]
    picture.box(x, y, width, height, face, 3, EDGE, 0.7)
    x += width / 2
    if width > height:
        picture.text(x, y + height / 2, rank + suit, 15, ink, bold=True, room=width - 5)
    else:
        picture.text(x, y + height * 0.29, rank, height * 0.4, ink, bold=True, room=width - 2)
        picture.text(x, y + height * 0.69, suit, height * 0.46, ink)


def draw_back(picture: Picture, x: float, y: float, width: float, height: float) -> None:
    picture.box(x, y, width, height, BACK, 3, WHITE)
    picture.box(x + 4, y + 4, width - 8, height - 4, None, 1, BACK_PATTERN, 0.8)
