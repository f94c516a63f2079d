"""Two people at one screen: a lifted curtain belongs to one page, and a request to one position."""

from playwright.sync_api import expect

from golf_env.games.golf.core.state import DISCARD, DRAW, KNOCK, TAKE
from tests.play.web.browser import PHONE
from tests.play.web.client import dealt, saved, saved_game
from tests.play.web.pages import button, hurried, middle, press, prompt, touch

PEOPLE = (None, None)
PRIVATE = ".remembered, .hand .face"


def show_my_cards(page):
    button(page, "Show my cards").tap()
    page.locator(PRIVATE).first.wait_for()


def expect_curtain(page, heading):
    expect(page.locator(".curtain h2")).to_have_text(heading)
    expect(page.locator(PRIVATE)).to_have_count(0)


def test_a_page_that_is_opened_anew_has_its_curtain_down(site):
    _, id = saved_game("four-card", PEOPLE, dealt)
    page = site.open(PHONE, f"#play/{id}")

    def by_the_list():
        page.get_by_role("link", name="Games").tap()
        page.get_by_role("link", name="Continue").tap()

    def from_another_tab():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def from_the_browsers_cache():
        page.evaluate("dispatchEvent(new PageTransitionEvent('pagehide'))")
        assert not page.locator(PRIVATE).count()
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")

    for come_back in (by_the_list, page.reload, from_another_tab, from_the_browsers_cache):
        show_my_cards(page)
        come_back()
        expect_curtain(page, "Pass to Ann")


def test_a_stale_tab_shows_no_hand_and_says_why(site, records):
    _, id = saved_game("four-card", PEOPLE, dealt)
    stale, other = (site.open(PHONE, f"#play/{id}") for _ in range(2))
    show_my_cards(other)
    press(other, "d", "x")
    show_my_cards(other)
    button(stale, "Show my cards").tap()
    expect_curtain(stale, "Pass to Bob")
    expect(stale.locator(".prompt .bad")).to_contain_text("The game had moved on")

    show_my_cards(stale)
    press(other, "d")
    prompt(other)
    stale.evaluate("scrollTo(0, 9999)")
    press(stale, "h")
    expect_curtain(stale, "Pass to Bob")
    expect(stale.locator(".prompt .bad")).to_be_in_viewport()
    assert saved(records).moves == [DRAW, DISCARD, DRAW]


def test_a_tap_counts_from_when_it_was_made_and_the_curtains_button_is_elsewhere(site, records):
    _, id = saved_game("four-card", PEOPLE, dealt)
    page = site.open(PHONE, f"#play/{id}")
    for seat, name in ((".away", "Bob"), (".home", "Ann")):  # Ann's cards lie low, and Bob's high
        show_my_cards(page)
        press(page, "d")
        prompt(page)
        finger = middle(page.locator(f".seat:not({seat} *) .slot").first)
        page.evaluate("window.madeAt = performance.now()")  # for every tap, however late it is handled
        touch(page, finger)
        lift = middle(button(page, "Show my cards"))
        assert abs(lift[1] - finger[1]) > 60
        touch(page, lift)
        expect_curtain(page, f"Pass to {name}")
        page.evaluate("window.madeAt = null")
    assert len(saved(records).moves) == 4

    page.evaluate("window.earlier = performance.now()")
    show_my_cards(page)
    page.evaluate("window.madeAt = earlier")
    press(page, "d")
    prompt(page)
    assert len(saved(records).moves) == 4


def test_a_card_that_the_curtain_names_is_not_taken_back(site, records):
    _, id = saved_game("four-card", PEOPLE, dealt, names=("Ann", "You"))
    page = site.open(PHONE, f"#play/{id}")
    show_my_cards(page)
    press(page, "d", "x")
    expect_curtain(page, "Your turn")
    expect(page.locator(".before")).to_contain_text("Ann discarded the")
    button(page, "Undo").tap()
    expect(page.locator(".prompt .bad")).to_contain_text("other people are playing")
    assert saved(records).moves == [DRAW, DISCARD]


def test_undo_asks_about_anothers_move_and_names_it(site, records):
    _, id = saved_game("four-card", PEOPLE, lambda game: game.player == 1)
    page, before = site.open(PHONE, f"#play/{id}"), saved(records).moves
    show_my_cards(page)
    press(page, "k", "Enter")
    show_my_cards(page)
    button(page, "Undo").tap()
    expect(page.get_by_role("dialog", name="Take back Bob's move?")).to_contain_text("Bob knocked.")
    assert saved(records).moves == [*before, KNOCK]
    button(page, "Yes, take it back").tap()
    expect_curtain(page, "Pass to Bob")
    expect(page.locator(".before")).to_contain_text("Taken back: Bob knocked.")

    _, id = saved_game("mini", until=lambda game: game.hole_ended, holes=2)
    page.goto(f"{site.url}#play/{id}")
    button(page, "Next hole").tap()
    press(page, "u")
    expect(page.locator("dialog")).to_contain_text("It reopens hole 1.")


def test_a_restart_loses_no_move_in_a_later_hole_or_after_an_undo(site, records):
    record, id = saved_game("four-card", PEOPLE, lambda game: game.hole_ended)
    page = site.open(PHONE, f"#play/{id}")
    press(page, "Enter")
    show_my_cards(page)
    press(page, "t", "u")
    expect(page.locator(".before")).to_contain_text("Taken back")
    site.restart()
    press(page, "h")
    expect(page.locator(".before")).to_contain_text("Coach:")
    site.stop()
    press(page, "t")
    expect(page.locator(".now")).to_contain_text("The table is not answering")
    site.restart()
    with hurried(page):
        page.keyboard.press("Enter")  # Try again
    expect(page.locator(".now")).to_contain_text("to replace")
    assert saved(records).moves == [*record.moves, TAKE]


def test_cards_are_covered_without_the_server_and_try_again_lifts_no_curtain(site, records):
    _, id = saved_game("four-card", PEOPLE, dealt)
    page = site.open(PHONE, f"#play/{id}")

    def expect_no_secret():
        expect(page.locator(".remembered:visible, .ranked")).to_have_count(0)
        expect(page.locator(".before")).to_be_empty()

    show_my_cards(page)
    press(page, "h")
    expect(page.locator(".before")).to_contain_text("Coach:")
    site.stop()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".now")).to_contain_text("The table is not answering")
    expect_no_secret()
    site.restart()
    page.keyboard.press("d")
    page.keyboard.press("Enter")
    expect_curtain(page, "Pass to Ann")
    assert saved(records).moves == []

    show_my_cards(page)
    press(page, "k", "Enter")
    expect_curtain(page, "Pass to Bob")
    site.stop()
    press(page, "u", "Enter")
    button(page, "Try again").wait_for()
    site.restart()
    page.keyboard.press("Enter")
    expect_curtain(page, "Pass to Ann")

    show_my_cards(page)
    site.stop()
    page.get_by_role("link", name="Games").tap()
    expect(page.locator("#problem")).to_contain_text("The table is not answering")
    expect_no_secret()
