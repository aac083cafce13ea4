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
        f"You play Catan, with {options.players} players. Have {options.target} points on your own"
        " turn to win: 1 for a settlement or a victory point card, 2 for a city, the longest road"
        f" (5 or more) or the largest army (3 or more knights).{_stall(options)}",
        "The map has hexes A to S and corners 0 to 53. A road joins neighbouring corners."
        f"\n{_map()}",
        "Set-up: each player places a free settlement and road, then again in reverse order. The"
        " second settlement gives a card for each of its hexes.",
        "A turn starts with two dice. Each hex with that number gives 1 resource to each settlement"
        " on it and 2 to each city, unless the robber is there or the bank runs short. On a 7,"
        f" hands of over {options.discard_limit} resources lose half, and the roller moves the"
        " robber and steals a random card from a rival there. Then trade and buy in any order:\n"
        "- road (15 at most): wood, brick. It extends yours, but not past a rival's building.\n"
        "- settlement (5 at most): wood, brick, sheep, wheat. On your road, next to no building.\n"
        "- city (4 at most): 2 wheat, 3 ore. It replaces your settlement.\n"
        "- development card: sheep, wheat, ore. Play one a turn, even before the roll, unless just"
        " bought. There are 14 knights (move the robber, steal), 5 secret victory points, and 2"
        " each of road building (two free roads), year of plenty (any two resources) and monopoly"
        " (take all rivals' cards of one resource).\n"
        "The bank trades at 4:1, or at the rate of a harbour that you have built on.",
        _trading(options),
        "Hands are secret. What you can deduce of them is in parentheses.",
        "Write moves as the options show. To do several things, join the steps in one move: bank"
        " <n> <resource> for 1 <resource>; road <corner>-<corner>; settlement <corner>; city"
        " <corner>; end turn. No step may follow a roll, a bought card, a theft, a monopoly or an"
        " offer: you are asked again after it.",
    ]
    return "\n\n".join(paragraphs)


def _stall(options: Options) -> str:
    turns = counted(options.patience, "turn")
    return f" After {turns} with no purchase or trade, nobody wins." if options.patience else ""


def _trading(options: Options) -> str:
    if not options.offers:
        return "Players do not trade with each other."
    talk = " Promises do not bind." if options.talk else ""
    return (
        f"You may make {counted(options.offers, 'offer')} a turn, to all rivals at once, of any"
        " resources for any others. Each accepts, rejects or counters, and you choose one to trade"
        f" with, or none.{talk}"
    )
