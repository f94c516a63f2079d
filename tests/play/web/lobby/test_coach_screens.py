"""Asking the coach about a position, and the words of a review."""

import threading

import pytest
from playwright.sync_api import expect

from golf_env import advise
from golf_env.play.history import History
from golf_env.play.review import review
from golf_env.play.typed_position import as_typed
from golf_env.play.web.table import position
from golf_env.plumbing.errors import InputError
from tests.play.web.browser import PHONE
from tests.play.web.client import saved_game
from tests.play.web.pages import button


def set_up(page, preset):
    page.locator(f"input[value={preset}]").check()
    button(page, "Set up a position for the coach").click()


def put(page, place, cell, answer):
    page.locator(f"{place} .slot").nth(cell).click()
    button(page, answer).click()


def expect_figures(page, moves):
    button(page, "Ask the coach").click()
    expect(page.locator(".now")).to_have_text(f"Coach: {moves[0].text}. It {moves[0].reason}.")
    expect(page.locator(".ranked .row > b")).to_have_text(["best", *(f"{it.loss:.2f}" for it in moves[1:])])


def test_a_tapped_position_says_what_a_typed_one_does_and_is_kept(site):
    page = site.open(PHONE)
    page.get_by_label("Seat 1 name").fill("Zed")
    set_up(page, "four-card")
    button(page, "Ask the coach").click()
    expect(page.locator(".now")).to_contain_text("Tap the discard pile")
    put(page, ".home", 2, "9")
    put(page, ".away", 0, "Swapped in, unseen")
    page.locator(".hand .slot").click()
    page.get_by_label("I took it from the discards").check()
    button(page, "3").click()
    page.get_by_label("Turns played").fill("5")
    page.reload()
    page.get_by_role("link", name="Back").click()
    expect(page.get_by_label("Seat 1 name")).to_have_value("Zed")
    button(page, "Set up a position for the coach").click()
    expect(page.locator(".away .changed")).to_have_count(1)
    expect_figures(page, advise(["? ?/9 ?", "(?) ?/? ?"], "four-card", taken=3, turn=5).moves)


def test_what_if_starts_from_the_reviews_own_figures_and_a_reason_is_the_coachs_line(site):
    record, id = saved_game("four-card", holes=2, seed=3)
    history = History(record)
    for decision in review(record).decisions:
        told = as_typed(history.view(decision.seat, decision.number - 1))
        if told["taken"] and "(?)" in told["grids"][1]:
            break
    step = decision.number - 1 + decision.hole - 1  # each scoring is a step too
    page = site.open(address=f"#review/{id}/{decision.seat}/{step}")
    page.get_by_role("button", name="What if").click()
    expect(page.get_by_label("Turns played")).to_have_value(str(told["turn"]))
    expect(page.locator(".changed")).not_to_have_count(0)
    button(page, "Ask the coach").click()
    losses = [f"{move.loss:.2f}" for move in decision.options[1:]]
    expect(page.locator(".ranked .row > b")).to_have_text(["best", *losses])
    page.get_by_role("link", name="Back").click()
    expect(page.locator(".before")).to_contain_text(f"Move {decision.number}:")

    page.goto(site.url)
    set_up(page, "six-card")
    for place, cell, rank in [(".home", 0, "queen"), (".home", 1, "5"), (".home", 3, "jack")]:
        put(page, place, cell, rank)
    put(page, ".pile", 0, "king")
    put(page, ".away", 0, "8")
    button(page, "Ask the coach").click()
    expect(page.locator(".now")).to_contain_text("Player 2's grid shows 1")
    put(page, ".away", 4, "3")
    button(page, "Ask the coach").click()
    expect(page.locator(".now")).to_contain_text("take the king. It gets a card worth 0 for c1")
    expect(page.locator(".pile .slot")).to_have_attribute("data-mark", "Best")


def test_playing_out_shows_its_progress_and_can_be_cancelled(site, monkeypatch):
    stopped = threading.Event()

    def endless(*_, progress, **__):
        try:
            while not stopped.wait(0.01):
                progress(50)
        except InputError:
            stopped.set()
            raise

    monkeypatch.setattr(position, "advise", endless)
    page = site.open(PHONE)
    set_up(page, "four-card")
    put(page, ".pile", 0, "4")
    try:
        button(page, "Play it out").click()
        expect(page.locator(".before")).to_have_text("50 of 200 times")
        button(page, "Cancel").click()
        assert stopped.wait(30)
    finally:
        stopped.set()
    expect(page.locator(".now")).to_contain_text("Tap any card")


@pytest.mark.filterwarnings("ignore:champion was trained on other rules")
def test_a_review_in_chances_does_not_add_them_up(site):
    record, id = saved_game("skip-bo", player="random", max_turns=2)
    own, page = review(record).seats[0], site.open(address=f"#review/{id}")
    tiles = [f"{own.mistakes}mistakes", f"{own.error_rate:.2f}%chance lost per decision"]
    expect(page.locator(".tiles p")).to_have_text(tiles)
