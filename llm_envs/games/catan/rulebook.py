"""Catan's rules in prose, with the map. They are the same for every board and seat."""

from llm_envs.games.catan.board import CORNER_POINTS, HEX_NAMES, HEX_POINTS
from llm_envs.games.catan.narration import counted
from llm_envs.games.catan.options import Options

_COLUMNS_PER_UNIT = 3


def _map() -> str:
    """The corners' numbers and the hexes' letters, each at its place."""
    labels = {point: str(corner) for corner, point in enumerate(CORNER_POINTS)}
    labels |= dict(zip(HEX_POINTS, HEX_NAMES, strict=True))
    rows: dict[int, str] = {}
    for (x, y), label in sorted(labels.items(), key=lambda item: item[0][::-1]):
        rows[y] = rows.get(y, "").ljust(_COLUMNS_PER_UNIT * x + 2 - len(label)) + label
    return "\n".join(rows.values())


def rules(options: Options) -> str:
    paragraphs = [
        f"You play Catan, as one of {options.players} players. The first to have"
        f" {options.target} points on their own turn wins. A settlement is worth 1, a city 2, a"
        " victory point card 1, the longest road (5 or more, unbroken) 2, and the largest army"
        " (3 or more knights played) 2.",
        "The map has hexes A to S and corners 0 to 53. A road joins two neighbouring corners of a"
        f" hex, and is named by them.\n{_map()}",
        "Set-up: in seat order and then in reverse, each player places a free settlement and a"
        " road from it. The second settlement gives a card for each of its hexes.",
        "A turn starts with two dice. Each hex with the number rolled gives 1 card of its resource"
        " to each settlement on its corners and 2 to each city, unless the robber is on it or the"
        f" bank runs short. On a 7, players with over {options.discard_limit} resource cards"
        " discard half. The roller then moves the robber, and steals a random card from a rival"
        " on the new hex. After the roll, trade and buy in any order:\n"
        "- road (15 at most): 1 wood 1 brick. It joins your road or building, and cannot pass a"
        " rival's building.\n"
        "- settlement (5 at most): 1 wood 1 brick 1 sheep 1 wheat. It goes on your road,"
        " never next to any building.\n"
        "- city (4 at most): 2 wheat 3 ore. It replaces your settlement.\n"
        "- development card: 1 sheep 1 wheat 1 ore. Play one a turn, even before the roll, but"
        " not one bought this turn. The deck has 14 knights (move the robber and steal), 5 victory"
        " points (secret), 2 road building (two free roads), 2 year of plenty (any two resources)"
        " and 2 monopoly (take all of one resource from all rivals).\n"
        "The bank gives 1 resource for 4 of another. A building on a harbour makes that 3, or 2"
        " for the harbour's own resource.",
        _trading(options),
        "Hands are secret. What you can deduce of a rival's is shown in parentheses.",
        "Moves are written as: settlement <corner>, road <corner>-<corner>, city <corner>, buy"
        " card, bank <n> <resource> for 1 <resource>, and as each question shows. A move may be"
        " several steps, as in <step>; <step>; end turn: give all that you have decided at once."
        " Nothing may follow a roll, a purchase of a card, a theft, a monopoly or an offer,"
        " since you are asked again when you have seen the result.",
    ]
    return "\n\n".join(paragraphs)


def _trading(options: Options) -> str:
    if not options.offers:
        return "Players do not trade with each other."
    talk = (
        " Promises do not bind. A rival who cannot pay rejects in silence." if options.talk else ""
    )
    return (
        f"You may make {counted(options.offers, 'offer')} in your turn, to all rivals at once:"
        " what you give for what you get, in any amounts, with no gifts and no resource on both"
        " sides. Each rival accepts, rejects or counters. You then trade with one of them on that"
        f" rival's terms, or with nobody.{talk}"
    )
