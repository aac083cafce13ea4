"""The picture of a hand of Kuhn or Leduc poker."""

from llm_envs.core.drawing.inks import MUTED
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.targets import rectangle
from llm_envs.core.events import agent_name
from llm_envs.games.poker.card_faces import draw_back, draw_card
from llm_envs.games.small_poker.base import SmallPoker
from llm_envs.games.small_poker.position import Position

_SEAT_COLUMNS = (70, 290)
_MIDDLE, _CARD_TOP, _CARD_WIDTH, _CARD_HEIGHT = 180, 40, 44, 60


def draw(game: SmallPoker, sight: Sight) -> Picture:
    position, deck = Position(), game.variant.deck
    for event in sight.events:
        position.hear(event)
    latest = [*position.rounds[-1][-2:], *filter(None, [position.ending])]
    news = " ".join(map(game.wording.narrate, latest)) or "player_0 is to act."
    pot = f"Pot {sum(position.stakes)}"
    picture = Picture(190, f"{game.variant.title}. {pot}. {news}")
    picture.heading(game.variant.title, pot)

    def card(x: float, number: int | None) -> None:
        place = x - _CARD_WIDTH / 2, _CARD_TOP, _CARD_WIDTH, _CARD_HEIGHT
        if number is None:
            draw_back(picture, *place)
        else:
            draw_card(picture, *place, deck[number].ljust(2, "s"))  # Kuhn's are drawn as spades.

    for seat, x in enumerate(_SEAT_COLUMNS):
        card(x, position.cards.get(seat))
        picture.text(x, 114, agent_name(seat), 12, bold=True)
        picture.text(x, 130, f"{position.stakes[seat]} in the pot", 11, MUTED)
        if seat == sight.reader:
            picture.target("your stake", rectangle(x - 44, 104, 88, 36), "bet", "raise")
        else:
            picture.target("the other stake", rectangle(x - 44, 104, 88, 36), "check", "call")
    if position.board is not None:
        card(_MIDDLE, position.board)
    picture.caption(164, news)
    return picture
