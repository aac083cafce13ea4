"""The colours and small figures of Catan's picture."""

from llm_envs.core.drawing.inks import BLACK, WHITE, Ink, fixed, mix
from llm_envs.core.drawing.picture import Picture
from llm_envs.core.drawing.shapes import Point
from llm_envs.games.catan.pieces import BRICK, ORE, SHEEP, WHEAT, WOOD

SEA = Ink("#8ec9e3", "#1d4a66")
SURF = Ink("#b4def0", "#2b6283")
SAND = Ink("#f1e4bf", "#dccb9f")
EARTH = fixed("#6b5530")
IVORY = fixed("#fffaea")
HOT = fixed("#c0271a")
"""Of the two likeliest numbers."""
CARD_BACK = fixed("#51607a")
DEVELOPMENT = fixed("#6b4aa0")
TERRAINS = tuple(map(fixed, ("#4c9a5b", "#dd8459", "#abd36f", "#f3cd52", "#a3adbb", "#e2cf9c")))
"""By resource, and then the desert."""
SEAT_INKS = ((fixed("#cf2e2e"), WHITE), (fixed("#1f5fd0"), WHITE), (WHITE, BLACK),
    (fixed("#33303d"), WHITE))  # fmt: skip
"""Each seat's pieces, and the lettering on them."""

_HOUSE = ((-8.5, 7), (-8.5, -3.5), (0, -11), (8.5, -3.5), (8.5, 7))
_CASTLE = (
    *((-11, 8), (-11, -11), (-6.5, -11), (-6.5, -7), (-2.2, -7), (-2.2, -11)),
    *((2.2, -11), (2.2, -7), (6.5, -7), (6.5, -11), (11, -11), (11, 8)),
)
_DIAGONAL, _CROSSWISE = ((-1, -1), (1, 1)), ((1, -1), (-1, 1))
_DIE_FACES = (
    ((0, 0),),
    _DIAGONAL,
    (*_DIAGONAL, (0, 0)),
    (*_DIAGONAL, *_CROSSWISE),
    (*_DIAGONAL, *_CROSSWISE, (0, 0)),
    (*_DIAGONAL, *_CROSSWISE, (-1, 0), (1, 0)),
)


def _figure(
    picture: Picture,
    x: float,
    y: float,
    points: tuple[Point, ...],
    fill: Ink,
    rim: Ink | None = None,
) -> None:
    """A filled outline around (x, y)."""
    placed = ((x + across, y + down) for across, down in points)
    picture.line(*placed, stroke=rim or fill, weight=1.1 if rim else 0.5, fill=fill)


def emblem(picture: Picture, x: float, y: float, resource: int) -> None:
    """A resource's sign, some 14 units each way, to lie on its terrain. The desert has dunes."""
    dark = mix(TERRAINS[resource], BLACK, 0.55)
    if resource == WOOD:
        fir = ((0, -7), (3.5, -1.5), (2, -1.5), (5.5, 4), (-5.5, 4), (-2, -1.5), (-3.5, -1.5))
        picture.line((x, y + 3), (x, y + 6.2), stroke=dark, weight=1.8)
        _figure(picture, x, y, fir, dark)
    elif resource == BRICK:
        for left, top in ((-3.3, -4.6), (-7, 0.4), (0.4, 0.4)):
            picture.box(x + left, y + top, 6.6, 4.2, fixed("#8e3418"), 0.6)
    elif resource == SHEEP:
        for leg in (-3.5, 1.5):
            picture.line((x + leg, y + 2), (x + leg, y + 5.5), stroke=dark, weight=1.3)
        for across, down in ((-4, 0), (-1.5, -1.8), (1.5, -1.2), (1, 0.8), (-1.8, 0.8)):
            picture.disc(x + across, y + down, 3, WHITE)
        picture.disc(x + 5, y - 1.8, 2.1, dark)
    elif resource == WHEAT:
        straw = fixed("#94660a")
        picture.line((x, y - 6.5), (x, y + 6.5), stroke=straw, weight=1.2)
        for top in (-5, -2, 1):
            ear = (x - 3.3, y + top), (x, y + top + 2.8), (x + 3.3, y + top)
            picture.line(*ear, stroke=straw, weight=1.5)
    elif resource == ORE:
        _figure(picture, x, y, ((-7.5, 5), (-2, -6), (1.5, 0), (3.5, -2.5), (7.5, 5)), dark)
        _figure(picture, x, y, ((-3.7, -2.4), (-2, -5.6), (-0.1, -2.4)), WHITE)
    else:
        for left, down in ((-8, 1), (-1, 5)):
            dune = ((x + left + 3 * n, y + down - rise) for n, rise in enumerate((0, 2.5, 2.5, 0)))
            picture.line(*dune, stroke=fixed("#b59a55"), weight=1.3)


def building(picture: Picture, x: float, y: float, seat: int, is_city: bool) -> None:
    fill, _ = SEAT_INKS[seat]
    _figure(picture, x, y, _CASTLE if is_city else _HOUSE, fill, BLACK)


def road(picture: Picture, start: Point, end: Point, seat: int) -> None:
    picture.line(start, end, stroke=BLACK, weight=6.4)
    picture.line(start, end, stroke=SEAT_INKS[seat][0], weight=4.4)


def robber(picture: Picture, x: float, y: float) -> None:
    """A hooded figure."""
    cloak = ((0, -12), (4.5, -8), (4.5, -3.5), (3, -1.5), (6.5, 9), (-6.5, 9), (-3, -1.5))
    _figure(picture, x, y, (*cloak, (-4.5, -3.5), (-4.5, -8)), fixed("#4a1d63"), WHITE)
    for eye in (-1.7, 1.7):
        picture.disc(x + eye, y - 6, 1, fixed("#ffe37a"))


def die(picture: Picture, x: float, y: float, face: int) -> None:
    """A die centred on (x, y). With the face 0 it is yet to be thrown."""
    picture.box(x - 10, y - 10, 20, 20, IVORY if face else SURF, 4, BLACK if face else None)
    for across, down in _DIE_FACES[face - 1] if face else ():
        picture.disc(x + 5 * across, y + 5 * down, 1.9, BLACK)
