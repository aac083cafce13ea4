"""Moving on the picture and in the forms, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.viewer.browsing import PHONE, at, button, check_access, visit
from tests.viewer.served import SMALL

SOLO = SMALL | {"players": 1}


def target(page, name):
    return page.locator(f'.target[data-name="{name}"]')


def played(lobby, game, count, seat=0):
    """The person's moves, once there are so many."""

    def own(story):
        moves = (frame["move"] for frame in story["frames"])
        return [move["name"] for move in moves if move and move["seat"] == seat]

    return own(lobby.until(game, lambda story: len(own(story)) >= count))


def skip_to(lobby, game, verb):
    """Make quiet moves until one with this verb is legal."""
    while True:
        turn = lobby.until(game, lambda story: story["turn"])["turn"]
        if any(move.startswith(verb) for move in turn["moves"]):
            return turn
        quiet = [move for move in turn["moves"] if move in ("end turn", "roll")]
        quiet += [move for move in turn["moves"] if move != "fold"]
        lobby.tell(f"{game}/move", turn=turn["number"], move=quiet[0])


def test_a_cell_is_fired_at_by_mouse_and_by_keyboard(page, lobby):
    game = lobby.start("battleship", ["human"], SOLO)
    visit(page, lobby, game)
    expect(page.locator(".target")).to_have_count(25)
    check_access(page)
    box = page.locator(".picture svg").first.bounding_box()
    scale = box["height"] / 418  # The grid is 310 units wide, from (32, 40).
    left = box["x"] + (box["width"] - 360 * scale) / 2
    page.mouse.click(left + (32 + 2.5 * 62) * scale, box["y"] + (40 + 1.5 * 62) * scale)
    expect(page.locator(".target")).to_have_count(24)
    expect(target(page, "B3")).to_have_count(0)

    target(page, "D1").focus()
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".target")).to_have_count(23)
    expect(page.locator(".target:focus")).to_have_count(1)
    assert played(lobby, game, 2) == ["B3", "E2"]

    button(page, "Previous move").click()
    at(page, 1)
    expect(page.locator(".target")).to_have_count(0)


def test_a_finger_confirms_a_small_cell(browser, lobby):
    game = lobby.start("battleship", ["human", "random"], {})
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        visit(page := context.new_page(), lobby, game)
        for cell in ("C3", "C4"):
            target(page, cell).tap()
            expect(page.locator(".picks")).to_contain_text(f"{cell}:")
        target(page, "C4").tap()
        assert played(lobby, game, 1) == ["C4"]


def test_every_discard_is_in_sight_and_cards_are_picked(page, lobby):
    game = lobby.start("draw_poker", ["human", "call"], {})
    turn = skip_to(lobby, game, "discard")
    visit(page, lobby, game)
    listed = page.get_by_role("group", name="Legal moves")
    expect(listed.get_by_role("button")).to_have_text(turn["moves"])
    assert len(turn["moves"]) == 32
    assert listed.evaluate("(box) => box.scrollHeight <= box.clientHeight")

    cards = turn["moves"][-1].split()[1:]
    for card in (cards[3], cards[1], cards[0], cards[1]):
        target(page, card).click()
    expect(page.locator(".target[aria-pressed=true]")).to_have_count(2)
    check_access(page)
    before = len(played(lobby, game, 0))
    page.locator(".picks .primary").click()
    assert played(lobby, game, before + 1)[before] == f"discard {cards[0]} {cards[3]}"


def test_a_team_is_picked_seat_by_seat(page, lobby):
    game = lobby.start("avalon", ["human", *["random"] * 4], {"players": 5, "talk": 0}, seed=3)
    size = len(skip_to(lobby, game, "propose")["moves"][0].split()) - 1
    before = len(played(lobby, game, 0))
    visit(page, lobby, game)
    for seat in (0, 4, 1, 2)[: size + 1]:  # One too many, so the first gives way.
        target(page, f"player_{seat}").click()
    page.locator(".picks .primary").click()
    team = " ".join(map(str, sorted((4, 1, 2)[:size])))
    assert played(lobby, game, before + 1)[before] == f"propose {team}"


def test_a_bet_is_set_by_slider_or_typed_bare(page, lobby):
    game = lobby.start("holdem", ["call", "human"], {})
    visit(page, lobby, game)
    expect(button(page, "call 5")).to_be_visible()
    page.get_by_role("slider", name="Chips").fill("40")
    page.get_by_role("slider", name="Chips").press("ArrowRight")
    expect(page.get_by_label("Chips, exactly")).to_have_value("41")
    check_access(page)
    button(page, "raise to 41").click()
    expect(page.get_by_role("form", name="Bet")).to_be_visible()
    page.get_by_label("Chips, exactly").fill("3")
    expect(button(page, "Submit")).to_be_disabled()
    page.get_by_label("Or type a move").fill("137")
    page.keyboard.press("Enter")
    assert played(lobby, game, 2, seat=1) == ["raise to 41", "bet 137"]


def test_a_puzzle_is_answered_on_the_picture_or_in_the_form(page, lobby):
    game = lobby.start("web_of_lies", ["human"], {"num_person": 4})
    visit(page, lobby, game)
    target(page, "Question 1").click()
    target(page, "Question 1").click()
    expect(page.get_by_role("radiogroup", name="Question 1").get_by_label("no")).to_be_checked()
    page.get_by_role("radiogroup", name="Question 2").get_by_label("yes").check()
    expect(target(page, "Question 2")).to_have_attribute("aria-label", "Question 2: yes")
    check_access(page)
    page.locator(".composer .primary").click()
    assert played(lobby, game, 1) == ["no, yes"]


def test_catan_is_settled_robbed_and_traded_on_the_picture(page, lobby):
    game = lobby.start("catan", ["human", "random", "random"], {"players": 3}, seed=5)

    def at_turn(verb):
        """The next turn with such a move, and a function for what was then played."""
        turn = skip_to(lobby, game, verb)
        at(page, len(lobby.ask(game)["frames"]) - 1)
        count = len(played(lobby, game, 0))
        return turn, lambda: played(lobby, game, count + 1)[count]

    visit(page, lobby, game)
    _, outcome = at_turn("settlement")
    target(page, "corner 20").click()
    assert outcome() == "settlement 20"
    target(page, "road 20-21").click()
    assert played(lobby, game, 2)[1] == "road 20-21"

    turn, outcome = at_turn("robber")
    _, tile, _, victim = next(move for move in turn["moves"] if "steal" in move).split()
    page.locator(f'.target[data-name^="hex {tile}"]').click()
    target(page, f"player_{victim}").click()
    check_access(page)
    page.locator(".picks .primary").click()
    assert outcome() == f"robber {tile} steal {victim}"

    turn, outcome = at_turn("offer")
    held = next(iter(turn["composers"][0]["parts"][1]["stock"]))
    wanted = "wood" if held == "ore" else "ore"
    target(page, held).click()
    for _ in range(3):  # More than any listed offer asks.
        page.get_by_role("group", name="You get").get_by_label(f"More {wanted}").click()
    check_access(page)
    page.locator(".composer .primary").click()
    assert outcome() == f"offer 1 {held} for 3 {wanted}"


def pick(page, turn, move):
    """Play a move on the picture, or with its button if no part of the picture carries it."""
    carriers = [each for each in turn["targets"] if move in each["moves"]]
    for each in carriers:
        target(page, each["name"]).click()
    if [each["moves"] for each in carriers] != [[move]]:
        place = page.locator(".picks" if carriers else ".turn")
        place.get_by_role("button", name=move).first.click()
    return bool(carriers)


@pytest.mark.slow
def test_a_person_plays_catan_to_its_end_on_the_picture(page, lobby):
    options = {"players": 2, "target": 4, "offers": 0, "discard_limit": 95}
    game = lobby.start("catan", ["human", "greedy"], options, seed=5)
    liked = "city", "settlement", "rob", "roll", "buy", "road", "bank", "end"
    visit(page, lobby, game)
    moves, off_the_picture = [], set()

    def has_news(story):
        return story["status"] == "finished" or (story["turn"] or {}).get("number", 0) > len(moves)

    while turn := (story := lobby.until(game, has_news)).get("turn"):
        at(page, len(story["frames"]) - 1)
        moves.append(
            next(each for verb in liked for each in turn["moves"] if each.startswith(verb))
        )
        if moves[-1] == "end turn":
            expect(page.locator(".question")).to_contain_text("City: 2 wheat, 3 ore.")
        if len(moves) == 1:
            expect(page.locator(".picture")).to_be_in_viewport(ratio=1)
        if not pick(page, turn, moves[-1]):
            off_the_picture.add(moves[-1])
    expect(page.locator(".status")).to_contain_text("The game is over: player_")
    assert played(lobby, game, len(moves)) == moves
    assert any(move.startswith("bank") for move in moves)
    assert off_the_picture == {"end turn"}
