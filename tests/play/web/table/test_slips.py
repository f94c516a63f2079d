"""Double taps, held keys and moves that were not meant, with real touches and keys."""

from playwright.sync_api import expect

from golf_env.games.skipbo.core.state import FROM_DISCARDS, FROM_HAND
from tests.play.web.browser import PHONE
from tests.play.web.client import dealt, saved, saved_game
from tests.play.web.pages import button, cards, hurried, middle, press, prompt, touch

PEOPLE = (None, None)


def test_a_double_tap_is_one_tap(site, records):
    _, id = saved_game("four-card", PEOPLE, dealt)
    page = site.open(PHONE, f"#play/{id}")

    def double_tap(name):
        point = middle(button(page, name))
        with hurried(page):
            for _ in range(3):
                touch(page, point)
        return point

    double_tap("Show my cards")
    assert "Your turn" in prompt(page) and not page.locator("dialog").count()
    point = double_tap("Draw")
    assert saved(records).moves == [0]
    under_the_finger = page.evaluate("point => document.elementFromPoint(...point).textContent", point)
    assert under_the_finger.startswith(("Discard", "Hint"))
    double_tap("Discard")
    expect(page.locator(".curtain")).to_contain_text("Pass to Bob")
    expect(page.locator(".seat .face")).to_have_count(0)
    assert saved(records).moves == [0, 2]
    button(page, "Show my cards").tap()
    expect(page.locator(".remembered")).to_have_count(2)


def test_only_a_new_press_lifts_the_curtain_after_a_hole(site):
    _, id = saved_game("four-card", PEOPLE, lambda game: game.hole_ended)
    page = site.open(PHONE, f"#play/{id}")

    def twice():
        with hurried(page):
            press(page, "Enter", "Enter")

    def held():
        for _ in range(3):  # each after the first is a repeat, and long after the one before
            page.keyboard.down("Enter")
            prompt(page)
        page.keyboard.up("Enter")

    def tapped_twice():
        point = middle(button(page, "Next hole"))
        with hurried(page):
            touch(page, point)
            touch(page, point)
            touch(page, middle(page.locator(".curtain button")))

    for slip in (twice, held, tapped_twice):
        assert prompt(page) == "Hole 1 is over."
        slip()
        assert prompt(page).endswith("is next to play.")
        expect(page.locator(".seat .face")).to_have_count(0)
        press(page, "Enter")
        expect(page.locator(".remembered")).to_have_count(2)
        page.reload()  # which shows the last hole's scores again


def test_a_knock_asks_first_and_a_move_can_be_taken_back(site, records):
    _, id = saved_game("four-card", until=dealt, holes=1)
    page = site.open(PHONE, f"#play/{id}")
    dealt_cards = cards(page)
    button(page, "Knock").tap()
    button(page, "Cancel").tap()
    button(page, "Take").tap()
    prompt(page)
    finger = middle(button(page, "Undo"))
    with hurried(page):
        touch(page, finger)
        touch(page, finger)
    expect(page.locator(".prompt .bad")).to_have_text("There is no move to take back.")
    assert middle(button(page, "Undo")) == finger
    assert cards(page) == dealt_cards and not saved(records).take_backs

    button(page, "Draw").tap()
    press(page, "u")
    expect(page.locator("dialog")).to_contain_text("the review will say")
    page.keyboard.press("Enter")
    expect(button(page, "Take")).to_be_visible()
    assert cards(page) == dealt_cards and saved(records).moves == []
    button(page, "Knock").tap()
    button(page, "Yes, knock").tap()
    button(page, "Review the game").tap()
    expect(page.get_by_role("region", name="Review")).to_contain_text("Ann took back a move")


def test_in_skip_bo_a_discard_looks_different_and_asks_before_it_covers_a_play(site, records):
    def could_play_a_discard(game):
        return game.player == 0 and any(
            FROM_DISCARDS <= move // 4 < FROM_HAND for move in game.legal_actions()
        )

    record, id = saved_game("skip-bo", PEOPLE, could_play_a_discard, deck="54")
    page = site.open(PHONE, f"#play/{id}")
    button(page, "Show my cards").tap()
    expect(page.locator(".legend")).to_contain_text("A is 1, J 11 and Q 12. Kings and jokers (K) are wild")
    assert " D" in page.inner_text(".log") and " p1" not in page.inner_text(".log")
    point = middle(page.locator(".home .discard .legal").first)
    page.locator(".hand .legal").first.tap()
    expect(page.locator(".ends-turn")).to_have_count(4)
    expect(page.locator(".building .ends-turn")).to_have_count(0)
    touch(page, point)
    expect(page.locator("dialog")).to_contain_text("End your turn?")
    assert saved(records).moves == record.moves
    button(page, "Yes, discard").tap()
    expect(page.locator(".curtain")).to_contain_text("Pass to Bob")


def test_undo_twice_in_haste_takes_back_two_moves(site, records):
    def played_two_known_cards(game):
        held.append(len(game.view(0).hand) if game.player == 0 else 0)
        return held[-3:] == [5, 4, 3]

    held = []
    record, id = saved_game("skip-bo", until=played_two_known_cards)
    page = site.open(address=f"#play/{id}")
    prompt(page)
    with hurried(page):
        page.keyboard.type("uu")
    expect(page.locator(".hand .face")).to_have_count(5)
    assert saved(records).moves == record.moves[:-2]


def test_enter_goes_on_after_the_menu_was_used(site):
    _, id = saved_game("nine-card", PEOPLE, lambda game: game.hole_ended)
    page = site.open(address=f"#play/{id}")
    page.get_by_label("Pace").select_option("Slow")
    button(page, "Rules").click()
    button(page, "Close").click()
    press(page, "Enter")
    expect(page.locator(".now")).to_contain_text("Your turn")
    page.reload()
    expect(page.get_by_label("Pace")).to_have_value("Slow")
