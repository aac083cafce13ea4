"""The island, a row for each seat, and the bank."""

import math
from functools import cache

from llm_envs.core.drawing import inks
from llm_envs.core.drawing.inks import BLACK, MUTED, PANEL, PAPER, TEXT, WHITE, mix
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH, Point
from llm_envs.core.drawing.targets import band, circle, rectangle
from llm_envs.core.events import Event, agent_name
from llm_envs.core.game import Game
from llm_envs.games.catan import art
from llm_envs.games.catan.board import (
    CORNER_POINTS,
    EDGE_ENDS,
    EDGE_NAMES,
    HARBOUR_EDGES,
    HEX_CORNERS,
    HEX_NAMES,
    HEX_POINTS,
    PIPS,
)
from llm_envs.games.catan.events import HexLaid
from llm_envs.games.catan.names import ACTION_NAMED, bundle, hex_yield
from llm_envs.games.catan.narration import cards_in_words, counted, sentence
from llm_envs.games.catan.pieces import (
    ANY,
    ANY_RATE,
    AWARD_NAMES,
    CARD_NAMES,
    DESERT,
    LARGEST_ARMY,
    LONGEST_ROAD,
    RESOURCE_NAMES,
    SPECIAL_RATE,
)
from llm_envs.games.catan.position import Holdings, Position

_HALF_HEX = 28.5
_QUARTER_HEIGHT = _HALF_HEX / math.sqrt(3)
_SEA_TOP, _SEA_HEIGHT = 30, 322
_MIDDLE = WIDTH / 2, _SEA_TOP + _SEA_HEIGHT / 2
_SEATS_TOP, _ROW = _SEA_TOP + _SEA_HEIGHT + 6, 46
_HAND_LEFT, _CARD_WIDTH, _CARD_PITCH = 232, 22, 24
_HEADLINES = frozenset(
    (
        *("settlement", "city", "road", "award", "roll", "robber", "buy_card", "play_card"),
        *("bank", "offer", "trade", "no_trade", "win", "stall"),
    )
)


def _placed(point: tuple[int, int]) -> Point:
    return _MIDDLE[0] + (point[0] - 5) * _HALF_HEX, _MIDDLE[1] + (point[1] - 8) * _QUARTER_HEIGHT


def _towards(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


_CENTRES, _CORNERS = (list(map(_placed, points)) for points in (HEX_POINTS, CORNER_POINTS))
_RINGS = [[_CORNERS[corner] for corner in ring] for ring in HEX_CORNERS.tolist()]
_EDGES = [(_CORNERS[low], _CORNERS[high]) for low, high in EDGE_ENDS.tolist()]


def draw(game: Game, sight: Sight) -> Picture:
    position = Position.after(sight.events, game.seats, sight.reader)
    stage = f"Turn {position.turn_number}" if position.turn_number else "Set-up"
    news, bank_top = _news(sight.events), _SEATS_TOP + _ROW * game.seats
    picture = Picture(bank_top + 66, _label(position, stage, news))
    picture.heading(stage, f"first to {game.options.target} points")

    picture.box(4, _SEA_TOP, WIDTH - 8, _SEA_HEIGHT, art.SEA, 14)
    _shore(picture, position)
    for laid in position.hexes.values():
        _hex(picture, position, laid)
    _roads(picture, position)
    _corners(picture, position)
    _dice(picture, position)
    for seat, holdings in enumerate(position.seats):
        _seat(picture, position, seat, holdings, _SEATS_TOP + _ROW * seat)
    _bank(picture, position, bank_top)
    picture.caption(bank_top + 50, news, bold=position.is_over)
    return picture


def _news(events: list[Event]) -> str:
    latest = next((event for event in reversed(events) if event.kind in _HEADLINES), None)
    return sentence(latest) if latest else "The island is empty."


def _label(position: Position, stage: str, news: str) -> str:
    """The picture in words, for a screen reader."""
    seats = []
    for seat, holdings in enumerate(position.seats):
        hand = counted(holdings.hand_size, "resource card")
        if position.sees_hand_of(seat) and holdings.hand_size:
            hand = bundle(holdings.known, ", ")
        points = counted(holdings.points, "point")
        seats.append(f"{agent_name(seat)} has {points} and {hand}")
    robber = f"The robber is on {HEX_NAMES[position.robber]}."
    return f"Catan. {stage}. {'; '.join(seats)}. {robber} {news}"


def _shore(picture: Picture, position: Position) -> None:
    for ring in _RINGS:
        picture.line(*ring, stroke=art.SURF, weight=21, fill=art.SURF)
    for harbour, resource in position.harbours.items():
        _harbour(picture, _EDGES[HARBOUR_EDGES[harbour]], resource)
    for ring in _RINGS:
        picture.line(*ring, stroke=art.SAND, weight=10, fill=art.SAND)


def _harbour(picture: Picture, ends: tuple[Point, Point], resource: int) -> None:
    quay = _towards(*ends, 0.5)
    inland = min(_CENTRES, key=lambda centre: math.dist(centre, quay))
    x, y = _towards(inland, quay, 1.7)
    for end in ends:
        picture.line(end, (x, y), stroke=art.EARTH, weight=2.2)
    if resource == ANY:
        picture.disc(x, y, 11.5, art.IVORY, art.EARTH)
        picture.text(x, y, f"{ANY_RATE}:1", 9, BLACK, bold=True)
    else:
        picture.box(x - 11, y - 14, 22, 28, mix(art.TERRAINS[resource], WHITE, 0.2), 7, art.EARTH)
        art.emblem(picture, x, y - 5, resource)
        picture.text(x, y + 7.5, f"{SPECIAL_RATE}:1", 9, BLACK, bold=True)


def _hex(picture: Picture, position: Position, laid: HexLaid) -> None:
    tile, resource, number = laid
    centre, terrain, name = _CENTRES[tile], art.TERRAINS[resource], HEX_NAMES[tile]
    x, y = centre
    outline = [_towards(centre, corner, 0.87) for corner in _RINGS[tile]]
    picture.line(*outline, stroke=terrain, weight=2, fill=terrain)
    picture.target(f"hex {name}, {hex_yield(resource, number)}", outline, f"robber {name}")
    art.emblem(picture, x, y - (6 if resource == DESERT else 15), resource)
    picture.text(x - 17.5, y - 1.5, name, 9, BLACK)
    is_robbed = tile == position.robber
    if resource != DESERT:
        pays = position.dice is not None and sum(position.dice) == number and not is_robbed
        face = mix(art.IVORY, BLACK, 0.25) if is_robbed else art.IVORY
        picture.disc(x, y + 5, 11.5, face, BLACK if pays else None, 2)
        pips = int(PIPS[number])
        ink = art.HOT if pips == PIPS.max() else BLACK
        picture.text(x, y + 3, number, 11, ink, bold=True)
        for pip in range(pips):
            picture.disc(x + 2.7 * pip - 1.35 * (pips - 1), y + 11, 0.95, ink)
    if is_robbed:
        art.robber(picture, x + 16.5, y + 2)


def _roads(picture: Picture, position: Position) -> None:
    for seat, holdings in enumerate(position.seats):
        for edge in holdings.roads:
            start, end = _EDGES[edge]
            art.road(picture, _towards(start, end, 0.2), _towards(end, start, 0.2), seat)
    for name, (start, end) in zip(EDGE_NAMES, _EDGES, strict=True):
        picture.target(
            f"road {name}", band(_towards(start, end, 0.2), _towards(end, start, 0.2), 12)
        )


def _corners(picture: Picture, position: Position) -> None:
    built = {
        corner: (seat, corner in holdings.cities)
        for seat, holdings in enumerate(position.seats)
        for corner in (*holdings.settlements, *holdings.cities)
    }
    for corner, (x, y) in enumerate(_CORNERS):
        if corner in built:
            seat, is_city = built[corner]
            art.building(picture, x, y, seat, is_city)
            picture.text(x, y + 0.5, corner, 9, art.SEAT_INKS[seat][1], bold=True)
        else:
            picture.disc(x, y, 7.5, art.SAND)
            picture.text(x, y, corner, 9, art.EARTH)
        picture.target(
            f"corner {corner}", circle(x, y, 9), f"settlement {corner}", f"city {corner}"
        )


def _dice(picture: Picture, position: Position) -> None:
    left, y = WIDTH - 56, _SEA_TOP + 20
    for place, face in enumerate(position.dice or (0, 0)):
        art.die(picture, left + 10 + 24 * place, y, face)
    picture.target("dice", rectangle(left - 2, y - 12, 48, 24), "roll")


def _seat(picture: Picture, position: Position, seat: int, holdings: Holdings, top: float) -> None:
    is_lit = seat == (position.winner if position.is_over else position.current)
    rim = inks.AMBER if is_lit else inks.RULE
    picture.box(4, top, WIDTH - 8, _ROW - 4, PAPER if is_lit else PANEL, 8, rim, 2 if is_lit else 1)
    outline = rectangle(4, top, _HAND_LEFT - 8, _ROW - 4)
    picture.target(agent_name(seat), outline, f"steal {seat}", f"trade with {seat}")
    fill, lettering = art.SEAT_INKS[seat]
    picture.disc(23, top + 21, 13, fill, MUTED)
    picture.text(23, top + 21, holdings.points, 13, lettering, bold=True)

    name = f"you ({seat})" if seat == position.reader else agent_name(seat)
    y = top + (12 if holdings.card_count else 21)
    picture.text(43, y, name, 11, TEXT, "start", bold=True)
    tallies = {
        LONGEST_ROAD: f"road {holdings.road_length}",
        LARGEST_ARMY: f"army {holdings.knights}",
    }
    for award, tally in tallies.items():
        x = 135 + 60 * award
        if award in holdings.awards:
            picture.pill(x, y, tally, inks.GOLD, BLACK, 10)
            picture.label += f" {agent_name(seat)} has the {AWARD_NAMES[award]}."
        else:
            picture.text(x, y, tally, 10, MUTED)
    if position.sees_hand_of(seat):
        _development_cards(picture, holdings, top + 30, is_own=seat == position.reader)
        _open_hand(picture, holdings, top + 4, is_own=seat == position.reader)
    else:
        if holdings.card_count:
            cards = counted(holdings.card_count, "development card")
            picture.text(43, top + 30, cards, 10, MUTED, "start")
        _closed_hand(picture, holdings.hand_size, top + 7)


def _development_cards(picture: Picture, holdings: Holdings, y: float, is_own: bool) -> None:
    short_names = ("knight", "roads", "plenty", "monop.", "point")
    held = [(card, count) for card, count in enumerate(holdings.cards) if count]
    pitch = min(61, (_HAND_LEFT - 45) / max(1, len(held)))
    for place, (card, count) in enumerate(held):
        left = 42 + pitch * place
        picture.box(left, y - 7.5, pitch - 2, 15, art.DEVELOPMENT, 4)
        words = f"{count} {short_names[card]}"
        picture.text(left + pitch / 2 - 1, y, words, 9, WHITE, room=pitch - 4)
        if is_own:
            picture.target(CARD_NAMES[card], rectangle(left, y - 8, pitch - 2, 16))
    if held:
        picture.label += f" Development cards seen: {cards_in_words(holdings.cards)}."


def _open_hand(picture: Picture, holdings: Holdings, top: float, is_own: bool) -> None:
    for resource, count in enumerate(holdings.known):
        left, name = _HAND_LEFT + _CARD_PITCH * resource, RESOURCE_NAMES[resource]
        if count or is_own:  # A person picks a pale, empty place to ask for its resource.
            face = mix(art.TERRAINS[resource], WHITE, 0.2 if count else 0.85)
            picture.box(left, top, _CARD_WIDTH, 34, face, 4)
            art.emblem(picture, left + _CARD_WIDTH / 2, top + 10, resource)
            picture.text(left + _CARD_WIDTH / 2, top + 25, count, 11, BLACK, bold=count > 0)
        else:
            picture.box(left, top, _CARD_WIDTH, 34, None, 4, inks.RULE)
        if is_own:
            # No move has this phrase, which leaves the card free to fill in an offer or a discard.
            picture.target(name, rectangle(left, top, _CARD_WIDTH, 34), f"your {name}")


def _closed_hand(picture: Picture, size: int, top: float) -> None:
    """The backs of a hand, fanned out to the left of its count."""
    shown, right = min(size, 12), WIDTH - 32
    for place in range(shown):
        picture.box(right - 8 * (shown - 1 - place), top, _CARD_WIDTH, 28, art.CARD_BACK, 4, PANEL)
    picture.text(right + _CARD_WIDTH / 2, top + 14, size, 11, WHITE if size else MUTED, bold=True)


@cache
def _moves_for(resource: int) -> list[str]:
    """The trades with the bank, at any rate, and the cards that bring a resource."""
    name = RESOURCE_NAMES[resource]
    return [
        move
        for move in ACTION_NAMED
        if (move.startswith("bank") and move.endswith(name))
        or (move.startswith(("year of plenty", "monopoly")) and name in move.split())
    ]


def _bank(picture: Picture, position: Position, top: float) -> None:
    y = top + 14
    picture.text(10, y, "Bank", 11, MUTED, "start")
    for resource, stock in enumerate(position.bank):
        left = 46 + 47 * resource
        picture.box(left, y - 11, 44, 22, mix(art.TERRAINS[resource], WHITE, 0.2), 5)
        art.emblem(picture, left + 12, y, resource)
        picture.text(left + 32, y, stock, 11, BLACK)
        name = RESOURCE_NAMES[resource]
        picture.target(f"bank's {name}", rectangle(left, y - 11, 44, 22), *_moves_for(resource))
    picture.box(286, y - 11, 70, 22, art.DEVELOPMENT, 5)
    picture.text(321, y, f"deck {position.deck_size}", 11, WHITE)
    picture.target("deck", rectangle(286, y - 11, 70, 22), "buy card")
