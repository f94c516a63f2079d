"""What the table and the review show, and that a phone shows it."""

import re

import pytest
from playwright.sync_api import expect

from golf_env.games.skipbo.core.state import DISCARDING
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.presenters.card_words import a_card
from golf_env.play.review import review
from tests.play.web.browser import ON_ITS_SIDE, PHONE
from tests.play.web.client import saved_game
from tests.play.web.pages import button, cut_menus, off_screen, press, prompt


def on_turn(number):
    return lambda game: game.player == 0 and game.view(0).turn >= number * game.rules.players


@pytest.mark.parametrize(("preset", "most"), [("nine-card", 8), ("skip-bo", 6)])
def test_a_phone_shows_the_whole_table_either_way_up(site, preset, most):
    page = site.open(PHONE)
    for players in (2, most):
        _, id = saved_game(preset, [None, *["greedy"] * (players - 1)], on_turn(3))
        page.goto(f"{site.url}#play/{id}")
        expect(page.locator(".seat")).to_have_count(players)
        for size in (ON_ITS_SIDE, PHONE):
            page.set_viewport_size(size)
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            assert off_screen(page) == []
            assert page.locator(".home .slot").first.bounding_box()["width"] >= 34
            expect(page.locator(".level:visible", has_text="Greedy")).to_have_count(players - 1)
    widths = page.locator("tfoot tr > *").evaluate_all("all => all.map(one => one.offsetWidth)")
    assert min(widths) >= 30 and max(widths[1:]) - min(widths[1:]) <= 1


def test_a_phone_gives_the_other_seats_room_and_their_piles_names(site):
    page = site.open(PHONE)
    page.locator(".seats select").first.wait_for()
    page.get_by_text("House rules", exact=True).tap()
    assert cut_menus(page) == []
    for preset, players in (("eight-card", 4), ("nine-card", 5), ("skip-bo", 3)):
        _, id = saved_game(preset, [None, *["greedy"] * (players - 1)], on_turn(14 if players == 3 else 1))
        page.goto(f"{site.url}#play/{id}")
        expect(page.locator(".seat")).to_have_count(players)
        assert page.locator(".away .slot").first.bounding_box()["width"] >= 30
        assert off_screen(page) == []
    names = [caption.split()[0] for caption in page.locator(".away .pile .caption").all_inner_texts()]
    assert names == ["Stock", "D1", "D2", "D3", "D4"] * 2
    expect(page.locator(".away .discard .caption b").first).to_contain_text("+")


def test_a_tied_hole_marks_both_winners(site):
    def hole(seed):
        return saved_game("mini", until=lambda game: game.hole_ended, seed=seed, holes=2)

    id = next(id for record, id in map(hole, range(99)) if len(set(record.game.holes[0])) == 1)
    expect(site.open(address=f"#play/{id}").locator(".result .best")).to_have_count(2)


def test_the_running_score_the_last_change_and_a_hints_reasons(site):
    record, id = saved_game("nine-card", until=on_turn(3))
    history, page = History(record), site.open(PHONE, f"#play/{id}")
    scores = history.presenter.running_scores(history.view(0))
    expect(page.locator(".showing b")).to_have_text(
        [str(n).replace("-", "\N{MINUS SIGN}") for n in scores[::-1]]
    )
    changed = page.locator(".away .slot").nth((record.moves[-1] - 4) % 9)
    press(page, "d")
    expect(page.locator(".now")).to_contain_text("Replace")
    expect(page.locator(".changed")).to_have_count(1)
    expect(changed).to_have_accessible_name(re.compile("just changed"))

    history.play(0)
    ranked = Coach(record.rules).rank(history.view(0), history)
    press(page, "h")
    expect(page.locator(".before")).to_have_text(f"Coach: {ranked[0].text}. It {ranked[0].reason}.")
    expect(page.locator(".heading")).to_contain_text("Points lost")
    page.get_by_role("button", name=f"Showing 5 of {len(ranked)}").tap()
    expect(page.locator(".ranked small")).to_have_text([move.reason for move in ranked])
    button(page, "Rules").tap()
    expect(page.locator("dialog li").first).to_be_in_viewport()
    expect(page.locator("dialog")).to_contain_text("X is a joker")


def test_a_review_keeps_its_keys_its_place_and_the_table_in_view(site):
    record, id = saved_game("nine-card", player="random", holes=1, seed=2)
    report, page = review(record), site.open(PHONE, f"#review/{id}")
    (winner,), second_worst = record.game.winners, report.worst(0)[1]
    expect(page.locator(".outcome")).to_contain_text(f"{record.names[winner]} wins")
    mistakes = page.get_by_role("region", name="Worst mistakes")
    expect(mistakes).to_contain_text(f"Showing 5 of {report.seats[0].mistakes}")
    mistakes.get_by_role("button", name=f"move {second_worst.number} ").tap()
    move = page.locator(".before")
    expect(move).to_contain_text(f"Move {second_worst.number}:")
    expect(page.locator(".now")).to_contain_text(second_worst.best.reason)
    assert off_screen(page) == []

    page.get_by_label("Move", exact=True).press("Home")
    page.keyboard.press("m")
    first = next(
        each.number for each in report.decisions if each.mistake and each.seat == 0 and each.number > 1
    )
    expect(move).to_contain_text(f"Move {first}:")
    chooser = page.get_by_label("Whose play")
    chooser.select_option("Bob")
    chooser.press("ArrowLeft")
    expect(page).to_have_url(re.compile(f"/1/{first - 2}$"))
    page.reload()
    expect(move).to_contain_text(f"Move {first - 1}:")
    expect(chooser).to_have_value("Bob")


@pytest.mark.filterwarnings("ignore:champion was trained on other rules")
def test_skip_bo_at_the_turn_limit_and_its_review(site):
    record, id = saved_game("skip-bo", player="random", max_turns=10)
    page = site.open(address=f"#play/{id}")
    assert prompt(page) == "Game over. Nobody won: it is a draw at 0."
    expect(page.locator(".winner")).to_have_count(0)

    decisions = review(record).decisions
    one_card = next(
        each
        for each in decisions
        if each.seat == 0 and each.played != each.best and each.played.action // 4 == each.best.action // 4
    )
    page.goto(f"{site.url}#review/{id}/0/{one_card.number - 1}")
    expect(page.locator("[data-kind=both]")).to_have_attribute("data-mark", "Played\nBest")
    position = next(each.number for each in decisions if each.seat == 1) - 1
    page.goto(f"{site.url}#review/{id}/0/{position}")
    expect(page.locator(".away .held.open")).to_be_visible()
    expect(page.locator(".home .name")).to_have_text("Ann")
    expect(page.locator(".home .hand .index")).to_have_text(list(History(record).view(0, position).hand))


def test_no_skip_bo_card_is_lit_when_none_can_be_played(site):
    def stuck(game):
        return game.player == 0 and min(game.legal_actions()) // 4 >= DISCARDING

    page = site.open(address=f"#play/{saved_game('skip-bo', until=stuck)[1]}")
    assert prompt(page).startswith("Nothing can be played")
    expect(page.locator(".legal:not(.quiet)")).to_have_count(0)


def test_a_holes_last_discard_is_named_and_a_hint_lists_no_9_for_a_9(site):
    record, id = saved_game(
        "six-card", ("greedy", None), lambda game: game.hole_ended, player="random", seed=3
    )
    history = History(record)
    before = history.record.game.engine.revealed(history.states([len(record.moves) - 1])[0])
    covered = before[history.players[-2]][record.moves[-1] - 4]
    page = site.open(address=f"#play/{id}")
    expect(page.locator(".before")).to_contain_text(f"discarding {a_card(covered)}. That ended the hole.")

    def holds_one_that_shows(game):
        view = game.view(0)
        return view.player == 0 and view.phase == "drawn" and view.held in view.grids[0]

    record, id = saved_game("nine-card", until=holds_one_that_shows)
    view = record.game.view(0)
    page.goto(f"{site.url}#play/{id}")
    button(page, "Discard").wait_for()
    press(page, "h")
    listed = len(view.legal_actions) - view.grids[0].count(view.held)
    expect(page.locator(".ranked .more")).to_contain_text(f"Showing 5 of {listed}.")
