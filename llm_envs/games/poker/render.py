"""A poker table, with the reader's seat at the bottom."""

from typing import NamedTuple

from llm_envs.core.drawing import inks
from llm_envs.core.drawing.inks import BLACK, GOLD, MUTED, PANEL, PAPER, TEXT, WHITE, Ink, fixed
from llm_envs.core.drawing.lettering import width_of, wrapped
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH
from llm_envs.core.drawing.targets import rectangle
from llm_envs.core.events import agent_name
from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.card_faces import CARD_RED, draw_back, draw_card
from llm_envs.games.poker.cards import hand_name, unpacked
from llm_envs.games.poker.position import Hand, Position, Seat
from llm_envs.games.poker.text import STREET_NAMES

FELT = Ink("#1f7550", "#17523b")
SHADE = Ink("#15563a", "#0f3a29")
RAIL = Ink("#5b4636", "#45362b")
MUCKED = fixed("#c3c9d1")

_MIDDLE = WIDTH / 2
_PLATE = 82
# By the seats on each long side: how far the end seats are from the centre, and the side seats.
_REACH = (116, 126, 134, 152, 166)
_SIDE_ROWS = ((), (0,), (52, -52), (88, 0, -88), (117, 39, -39, -117))


class _Place(NamedTuple):
    x: float
    y: float
    bet_x: float
    bet_y: float


def draw(game: Poker, sight: Sight) -> Picture:
    position = Position.after(sight.events)
    hand = position.hand
    options, reach = game.options, _REACH[(game.seats - 1) // 2]
    centre = reach + 64
    stage = "Result" if hand.wins else STREET_NAMES[game.hand_size][hand.street]
    if options.hands > 1:
        stage = f"Hand {hand.number:,} of {options.hands:,} · {stage}"
    news = _news(hand, position.last_hand)
    picture = Picture(centre + reach + 80, _label(hand, stage, news))
    stakes = f"{options.betting.replace('_', ' ')} {options.small_blind:,}/{options.big_blind:,}"
    if options.ante:
        stakes += f", ante {options.ante:,}"
    picture.heading(stage, stakes)

    picture.box(36, centre - reach, WIDTH - 72, 2 * reach, FELT, 104, RAIL, 8)
    _middle(picture, hand, centre, game.hand_size == 2)
    first = sight.reader if sight.reader in range(game.seats) else 0
    for offset, place in enumerate(_places(game.seats, centre)):
        seat = ((first or 0) + offset) % game.seats
        _seat(picture, hand, seat, place, game.hand_size, seat == sight.reader)
    picture.caption(picture.height - 20, news, bold=bool(hand.wins))
    return picture


def _news(hand: Hand, last_hand: Hand | None) -> str:
    if hand.turn is None:
        return f"{_winners(hand)}."
    # A hand ends and the next is dealt in one move, so a result would otherwise never show.
    if last_hand and hand.street == 0:
        return f"Last hand: {_winners(last_hand)}."
    price = f", with {hand.choices.to_call:,} to call" if hand.choices.to_call else ""
    return f"{agent_name(hand.turn)} is to act{price}."


def _winners(hand: Hand) -> str:
    clauses = []
    for seat, player in sorted(hand.seats().items(), key=lambda item: -item[1].won):
        if player.won:
            shown = "" if player.strength is None else f" with {hand_name(player.strength)}"
            clauses.append(f"{agent_name(seat)} wins {player.won:,}{shown}")
    return "; ".join(clauses) or "The pot was empty"


def _label(hand: Hand, stage: str, news: str) -> str:
    """The picture in words, for a screen reader."""
    seats = []
    for seat, player in sorted(hand.seats().items()):
        cards = f" and {unpacked(player.cards)}" if player.cards else ""
        seats.append(
            f"{agent_name(seat)} has {player.stack:,}{', folded' if player.folded else cards}"
        )
    board = f" Board: {unpacked(hand.board)}." if hand.board else ""
    return f"Poker table. {stage}.{board} Pot: {hand.pot:,}. {'; '.join(seats)}. {news}"


def _places(seats: int, centre: float) -> list[_Place]:
    """Where each seat and its bet are drawn, clockwise from the bottom."""
    reach, rows = _REACH[(seats - 1) // 2], _SIDE_ROWS[(seats - 1) // 2]
    if seats == 3:
        rows = (-60,)
    left = []
    for row in rows:
        x = 46 + max(0, abs(row) - 60) / 3
        # Bets keep clear of the board and the pots.
        bet_row = max(60, min(row, reach - 68)) if row > 0 else min(-42, max(row, 66 - reach))
        left.append(_Place(x, centre + row, x + 47, centre + bet_row))
    right = [each._replace(x=WIDTH - each.x, bet_x=WIDTH - each.bet_x) for each in left[::-1]]
    top = [_Place(_MIDDLE, centre - reach, _MIDDLE, centre - reach + 53)] if seats % 2 == 0 else []
    return [_Place(_MIDDLE, centre + reach, _MIDDLE, centre + reach - 46), *left, *top, *right]


def _middle(picture: Picture, hand: Hand, y: float, has_board: bool) -> None:
    board = unpacked(hand.board).split()
    for slot in range(5 if has_board else 0):
        x = _MIDDLE - 84 + 34 * slot
        if slot < len(board):
            draw_card(picture, x, y - 28, 32, 42, board[slot])
        else:
            picture.box(x, y - 28, 32, 42, SHADE, 3)
    y += 27 if has_board else -4
    picture.pill(_MIDDLE, y, f"Pot {hand.pot:,}", SHADE, WHITE, 11 if has_board else 14)
    picture.target("the pot", rectangle(_MIDDLE - 44, y - 12, 88, 24), "check", "call")
    main, *sides = hand.pots() or [0]
    if sides:
        split = f"main {main:,} · side {' + '.join(f'{pot:,}' for pot in sides)}"
        for row, line in enumerate(wrapped(split, 9, 176, 2)):
            picture.text(_MIDDLE, y + (16 if has_board else 20) + 11 * row, line, 9, WHITE)


def _seat(picture: Picture, hand: Hand, seat: int, at: _Place, cards: int, is_own: bool) -> None:
    player, (x, y, *_) = hand.seats().get(seat), at
    if player:
        _hole_cards(picture, player, x, y - 33, cards, is_own)
    lit = seat == hand.turn or bool(player and player.won)
    ink = TEXT if player and not player.folded else MUTED
    rim = inks.AMBER if lit else inks.RULE
    picture.box(
        x - _PLATE / 2, y - 4, _PLATE, 31, PANEL if ink == MUTED else PAPER, 6, rim, 2 if lit else 1
    )
    picture.text(x, y + 4, f"you ({seat})" if is_own else agent_name(seat), 10, MUTED)
    picture.text(x, y + 17, f"{player.stack:,}" if player else "out", 12, ink, bold=True, room=76)
    if not player:
        return
    if is_own:
        picture.target("your chips", rectangle(x - _PLATE / 2, y - 4, _PLATE, 31), "bet", "raise")
    if status := _status(player, seat == hand.turn):
        picture.pill(x, y + 33, status, *((GOLD, BLACK) if lit else (MUTED, PAPER)), size=9)
    if seat == hand.button:
        side = x + (_PLATE / 2 + 1) * (-1 if x > _MIDDLE else 1)
        picture.disc(side, y + 22, 8, WHITE, BLACK)
        picture.text(side, y + 22, "D", 10, BLACK, bold=True)
    if player.bet:
        _bet(picture, at.bet_x, at.bet_y, f"{player.bet:,}")


def _status(player: Seat, on_turn: bool) -> str:
    if player.won:
        return f"+{player.won:,}"
    if player.folded:
        return "folded"
    now = "to act" if on_turn else player.last_action if player.stack else "all in"
    drew = "" if player.drew is None else f"drew {player.drew}" if player.drew else "pat"
    return " · ".join(filter(None, (drew, now)))


def _bet(picture: Picture, x: float, y: float, chips: str) -> None:
    """A chip and an amount. A side seat's grows from its plate towards the middle."""
    share = 0 if x < _MIDDLE else 1 if x > _MIDDLE else 0.5
    left = x - (width_of(chips, 10, True) + 14) * share
    picture.disc(left + 5, y, 5, CARD_RED, WHITE, 1.2)
    picture.disc(left + 5, y, 2, None, WHITE, 0.8)
    picture.text(left + 14, y, chips, 10, WHITE, "start", bold=True)


def _hole_cards(
    picture: Picture, player: Seat, x: float, top: float, count: int, is_own: bool
) -> None:
    if player.folded and not player.cards:
        return
    # The reader's five cards are wide enough for a finger.
    width = 34 if count == 2 else 28 if is_own else 16
    for index, name in enumerate(unpacked(player.cards).split() or [""] * count):
        left = x - count * width / 2 + index * width
        if name:
            draw_card(picture, left, top, width, 29, name, MUCKED if player.folded else WHITE)
            if is_own:
                picture.target(name, rectangle(left, top, width, 29))
        else:
            draw_back(picture, left, top + 8, width, 24)
