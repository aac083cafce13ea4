"""Battleship's grids, with the hints as a heat map."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from llm_envs.core.drawing.inks import BLACK, MUTED, PAPER, RED, RULE, TEXT, WHITE, Ink, fixed, mix
from llm_envs.core.drawing.lettering import width_of
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH, Point
from llm_envs.core.drawing.targets import rectangle
from llm_envs.core.errors import UsageError
from llm_envs.core.events import agent_name
from llm_envs.core.types import Array
from llm_envs.games.battleship.game import Battleship
from llm_envs.games.battleship.position import Attack, Position
from llm_envs.games.battleship.rules import ShotResult

WATER = Ink("#e3f0fa", "#16293d")
GRID = Ink("#b9d3e8", "#2f4a66")
SPLASH = Ink("#4a76a0", "#8fb4d9")
HULL = Ink("#8793a3", "#75839a")
FIRE = fixed("#d63a24")
WARMTH = Ink("#fff8e6", "#262a38")
HEAT = Ink("#f59e0b", "#a85f00")

_SMALL_BOARDS_UP_TO = 12
_HEADING, _FLEET, _FOOT = 40, 22, 46


def draw(game: Battleship, sight: Sight) -> Picture:
    position = Position(game.options.fleet, game.seats)
    for event in sight.events:
        position.hear(event)
    attacks, seats = position.attacks, range(game.seats)
    news = game.wording.narrate(position.news) if position.news else "No shot has been fired."
    own = sight.reader if sight.reader in seats else None
    hints = {}
    if sight.hints is not None:
        on_turn = sum(len(attack.shots) for attack in attacks) % game.seats
        hints[on_turn if own is None else own] = _checked(sight.hints, game.options.size)

    titles = ["Your shots" if seat == own else f"{agent_name(seat)}'s shots" for seat in seats]
    tallies = (f"{titles[seat]}: {len(a.shots)}, {a.hits} hits." for seat, a in enumerate(attacks))
    label = f"Battleship. {' '.join(tallies)} {news}"
    if game.seats == 2 and game.options.size <= _SMALL_BOARDS_UP_TO:
        places, side = [(22, 0), (198, 0)], 154
    else:
        places, side = [(32, seat * (_HEADING + 310 + _FLEET)) for seat in seats], 310
    picture = Picture(places[-1][1] + _HEADING + side + _FLEET + _FOOT, label)
    for seat, (x, y) in zip(sorted(seats, key=lambda seat: seat != own), places, strict=True):
        painter = _AttackPainter(picture, game, attacks[seat], hints.get(seat), side)
        painter.draw(titles[seat], x, y + _HEADING)
        if own is not None and attacks[seat] is _grid_in_play(game, position, own):
            painter.target_cells(game.wording.names.cells)
    picture.text(WIDTH / 2, picture.height - 35, news, 12, bold=True)
    _legend(picture, game, picture.height - 14, sight.hints is not None)
    return picture


def _grid_in_play(game: Battleship, position: Position, seat: int) -> Attack:
    """Where a seat's next move goes: on its own waters until its fleet is laid."""
    waters = position.attack_on(seat)
    is_placing = game.wording.names.players_place and len(waters.ships) < len(game.options.fleet)
    return waters if is_placing else position.attacks[seat]


def _checked(hints: Array, size: int) -> Array:
    chances = np.asarray(hints, float).ravel()
    if len(chances) != size**2 or not (np.isfinite(chances) & (chances >= 0)).all():
        raise UsageError(f"hints are {size} by {size} probabilities, one for each cell.")
    return chances


class _AttackPainter:
    """Draws one seat's shots on a square of the picture, over any chances of a hit."""

    def __init__(
        self, picture: Picture, game: Battleship, attack: Attack, chances: Array | None, side: float
    ) -> None:
        self.picture, self.options = picture, game.options
        self.attack, self.chances = attack, chances
        self.side, self.size = side, game.options.size
        self.cell = side / self.size
        self.numbered = game.wording.names.numbered

    def draw(self, title: str, x: float, y: float) -> None:
        picture, shots = self.picture, self.attack.shots
        self.x, self.y = x, y
        picture.text(x, y - 26, title, 12, anchor="start", bold=True)
        picture.text(x + self.side, y - 26, len(shots), 12, MUTED, "end")
        picture.box(x, y, self.side, self.side, WATER)
        untried = sorted(set(range(self.size**2)) - {shot.cell for shot in shots})
        likeliest = self._heat(untried)
        self._grid()
        self._coordinates()
        self._ships()
        self._numbers(untried)
        # Shapes that look alike are kept together, which makes the SVG shorter.
        for shot in sorted(shots, key=lambda shot: shot.result):
            _peg(picture, *self._centre(shot.cell), self.cell, shot.result)
        if likeliest is not None:
            picture.disc(*self._centre(likeliest), self.cell * 0.46, None, TEXT, 1.2)
        if shots:
            self._square(shots[-1].cell, None, TEXT)
        self._fleet(y + self.side + 12)

    def target_cells(self, names: Sequence[str]) -> None:
        for cell, name in enumerate(names):
            (x, y), side = self._centre(cell), self.cell
            self.picture.target(name, rectangle(x - side / 2, y - side / 2, side, side))

    def _centre(self, cell: int) -> Point:
        row, column = divmod(cell, self.size)
        return self.x + (column + 0.5) * self.cell, self.y + (row + 0.5) * self.cell

    def _square(self, cell: int, fill: Ink | None, stroke: Ink | None = None) -> None:
        (x, y), side = self._centre(cell), self.cell
        self.picture.box(x - side / 2, y - side / 2, side, side, fill, 0, stroke, 1.5)

    def _heat(self, untried: list[int]) -> int | None:
        """Shade the cells by their chances, and return the likeliest."""
        chances = self.chances
        if chances is None or not untried or not (top := chances[untried].max()):
            return None
        for cell in sorted(untried, key=chances.__getitem__):
            if level := round(12 * chances[cell] / top):
                self._square(cell, mix(WARMTH, HEAT, level / 12))
        return max(untried, key=chances.__getitem__)

    def _grid(self) -> None:
        x, y, side = self.x, self.y, self.side
        for line in range(self.size + 1):
            at = line * self.cell
            self.picture.line((x + at, y), (x + at, y + side), stroke=GRID, weight=0.7)
            self.picture.line((x, y + at), (x + side, y + at), stroke=GRID, weight=0.7)

    def _coordinates(self) -> None:
        size = 11 if self.cell > 24 else 9
        columns = [f"+{n}" if self.numbered else str(n + 1) for n in range(self.size)]
        every = 1 if width_of(columns[-1], size) < self.cell - 1 else 2
        for n in range(self.size):
            at = (n + 0.5) * self.cell
            row = n * self.size if self.numbered else ascii_uppercase[n]
            self.picture.text(self.x - (10 if self.numbered else 8), self.y + at, row, size, MUTED)
            if n % every == 0:
                self.picture.text(self.x + at, self.y - 8, columns[n], size, MUTED)

    def _ships(self) -> None:
        half = self.cell * 0.41
        for cells in self.attack.ships:
            (left, top), (right, bottom) = self._centre(cells[0]), self._centre(cells[-1])
            width, height = right - left + 2 * half, bottom - top + 2 * half
            # An outline leaves the heat under it to be seen.
            fill = HULL if self.chances is None else None
            self.picture.box(left - half, top - half, width, height, fill, half, HULL, half / 5)

    def _numbers(self, untried: list[int]) -> None:
        if self.cell < 24:
            return
        chances = self.chances
        for cell in untried:
            if chances is not None and chances[cell] >= 0.005:
                self.picture.text(*self._centre(cell), f"{100 * chances[cell]:.0f}", 11)
            elif chances is None and self.numbered:
                on_ship = any(cell in cells for cells in self.attack.ships)
                self.picture.text(*self._centre(cell), cell, 11, BLACK if on_ship else MUTED)

    def _fleet(self, y: float) -> None:
        """The ships to sink, or as much of the score as is announced."""
        fleet, sunk = self.options.fleet, self.attack.sunk_ships
        score = f"{len(sunk)} of {len(fleet)} sunk"
        if self.options.announce == "hit_miss":
            score = f"{self.attack.hits} of {sum(fleet)} hit"
        self.picture.text(self.x + self.side, y, score, 10, MUTED, "end")
        room = self.side - width_of(f"{sum(fleet)} of {len(fleet)} sunk", 10)
        unit = min(9, (room - 3 * len(fleet)) / sum(fleet))
        x = self.x
        for ship, length in enumerate(fleet if unit >= 2.5 else ()):
            afloat = ship not in sunk
            self.picture.box(x, y - 3, length * unit, 6, HULL if afloat else RULE, 3)
            if not afloat:
                self.picture.cross(x + length * unit / 2, y, 3, RED)
            x += length * unit + 3


def _peg(picture: Picture, x: float, y: float, cell: float, result: ShotResult) -> None:
    if result == ShotResult.MISS:
        picture.disc(x, y, cell * 0.14, SPLASH)
        return
    if result == ShotResult.HIT:
        picture.disc(x, y, cell * 0.33, FIRE)
    else:
        half = cell * 0.31
        picture.box(x - half, y - half, 2 * half, 2 * half, TEXT, cell * 0.08)
    picture.cross(x, y, cell * 0.13, WHITE if result == ShotResult.HIT else PAPER, cell * 0.08)


def _legend(picture: Picture, game: Battleship, y: float, has_heat: bool) -> None:
    pegs = {"miss": ShotResult.MISS, "hit": ShotResult.HIT}
    if game.options.announce != "hit_miss":
        pegs["sinking"] = ShotResult.SUNK
    names = [*pegs, "latest", "chance"] if has_heat else [*pegs, "latest"]
    widths = [width_of(name, 10) + 28 for name in names]
    x = (WIDTH - sum(widths)) / 2 + 12
    for name, width in zip(names, widths, strict=True):
        if name == "latest":
            picture.box(x - 5, y - 5, 10, 10, None, 0, TEXT, 1.5)
        elif name == "chance":
            picture.box(x - 6, y - 6, 12, 12, HEAT)
        else:
            _peg(picture, x, y, 18, pegs[name])
        picture.text(x + 10, y, name, 10, MUTED, "start")
        x += width
