"""Whole games in headless Chromium, by mouse and by keyboard."""

from playwright.sync_api import expect

from golf_env.play.history import History
from golf_env.play.review import review
from golf_env.record import Record
from tests.play.web.browser import PHONE
from tests.play.web.pages import cards, deal, prompt

MARKUP = "<img src=x><b>Al"


def test_a_whole_game_on_the_coachs_advice_and_its_review(site, records):
    page = site.open()
    page.get_by_label("Seat 1 name").fill(MARKUP)
    deal(page, "nine-card", holes=2)
    prompt(page)
    page.get_by_role("button", name="Discard pile").click()  # the one move made without advice
    prompt(page)
    page.locator(".home .slot.legal").last.click()
    while not (asked := prompt(page)).startswith("Game over"):
        if "is over" in asked:
            page.keyboard.press("Enter")
            continue
        if not page.locator("[data-mark]").count():
            page.keyboard.press("h")
        page.locator(".legal[data-mark]").dispatch_event("click")

    record = Record.load(next(records.iterdir()))
    assert record.game.over and record.seats[1].agent == "champion"
    totals = [str(total).replace("-", "\N{MINUS SIGN}") for total in record.game.totals]
    expect(page.locator("tfoot td")).to_have_text(totals)
    expect(page.locator(".home .name")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    expect(page.get_by_role("status")).to_contain_text("Game over")

    report = review(record)
    page.get_by_role("button", name="Review the game").click()
    expect(page.locator(".tiles b").first).to_have_text(f"{report.seats[0].points_lost:.1f}")
    expect(page.locator(".now")).to_contain_text(f"Better: {report.worst(0)[0].best.text}")
    assert all(decision.number <= 2 for decision in report.worst(0))
    page.get_by_label("Move", exact=True).press("End")
    expect(page.locator(".now")).to_contain_text("Hole 2 is scored.")
    cancelled = page.locator(".cancelled").count()
    assert cancelled == sum(sum(grid.cancelled) for grid in History(record).holes[-1].details) > 0
    with page.expect_download() as download:
        page.get_by_role("link", name="Save").click()
    assert Record.load(download.value.path()).moves == record.moves


def test_a_reload_keeps_each_tabs_own_game(site):
    first, second = site.open(motion="no-preference"), site.open()
    deal(first, "eight-card")
    deal(second, "mini")
    untouched = cards(second)
    for key in ("1", "ArrowDown", "Enter", "d", "x", "8"):
        prompt(first)
        first.keyboard.press(key)
    played = cards(first)
    assert [cell for cell, label in enumerate(played[-8:]) if "face down" not in label] == [0, 1, 7]
    for page, expected in ((first, played), (second, untouched)):
        page.reload()
        assert cards(page) == expected


def test_a_whole_game_of_skip_bo_by_mouse_and_keyboard(site, records):
    page = site.open(PHONE)
    for _ in range(5):
        page.get_by_role("button", name="Add a player").click()
    page.locator("input[value=skip-bo]").check()
    expect(page.locator(".seats li")).to_have_count(6)
    expect(page.get_by_role("button", name="Add a player")).to_be_disabled()
    expect(page.locator(".complaint")).to_contain_text("the usual opponent is Greedy")
    for seat in (6, 5, 4):
        page.get_by_role("button", name=f"Remove Seat {seat}").click()
    page.get_by_text("House rules").click()
    page.get_by_label("Stock cards").fill("2")
    page.get_by_role("button", name="Deal").click()
    prompt(page)
    for key in ("1", "Escape", "2", "e"):  # the second card in hand, onto the third discard pile
        page.keyboard.press(key)
    while not prompt(page).startswith("Game over"):
        page.keyboard.press("h")
        page.locator("[data-mark=Best]").dispatch_event("click")
        page.locator(".legal[data-mark=here]").dispatch_event("click")
        if page.locator("dialog").count():  # the discard covers a card that could be played
            page.keyboard.press("Enter")

    record = Record.load(next(records.iterdir()))
    history, (winner,) = History(record), record.game.winners
    assert history.view(0, 1).discards[0][2] == history.view(0, 0).hand[1:2]
    assert {each.number for each in review(record).worst(0)} <= {1}
    assert history.players.count(0) > 2
    expect(page.locator(".result h2")).to_have_text(
        f"{record.names[winner]} scored {max(record.game.totals)}"
    )
    expect(page.locator(".winner").get_by_role("button", name="Stock pile, empty")).to_be_visible()
    boxes = page.locator(".slot, .prompt").evaluate_all("all => all.map(one => one.getBoundingClientRect())")
    assert all(0 <= box["left"] <= box["right"] <= PHONE["width"] for box in boxes)
    page.get_by_role("button", name="Review the game").click()
    expect(page.locator(".tiles")).to_contain_text("chance lost")
