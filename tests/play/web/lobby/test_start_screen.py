"""Saved games, rules and seats on the start screen, across restarts of the server."""

import re
import shutil

from playwright.sync_api import expect

from golf_env import Record, load_rules
from golf_env.agents.champions import CHAMPIONS
from golf_env.play.kept_rules import keep, kept_rules
from golf_env.play.review import review
from tests.play.web.browser import PHONE
from tests.play.web.client import dealt, saved_game
from tests.play.web.pages import button, cards, deal, press, prompt


def test_games_and_their_addresses_outlast_the_server(site, records, tmp_path):
    page = site.open(PHONE)
    page.get_by_label("Seat 1 name").fill("<b>Al")
    deal(page, "six-card")
    press(page, "1")
    before, address = cards(page), page.url
    finished, id = saved_game("mini")
    (records / "damaged.json").write_text("{")
    site.restart()
    page.reload()
    assert cards(page) == before

    page.get_by_role("link", name="Games").tap()
    rows = page.locator(".saved li")
    expect(rows.filter(has_text="Six-card")).to_contain_text(re.compile(r"\d{4}.*Unfinished: <b>Al 0, Ada"))
    expect(rows.filter(has_text="Six-card")).to_contain_text(
        "(hole 1 of 1, turn 1)Not in the error rate: unfin"
    )
    expect(rows.filter(has_text="Mini")).to_contain_text(f"Ann {finished.game.totals[0]}, Bob")
    expect(rows.filter(has_text="Mini")).to_contain_text("Not in the error rate: not rated")
    expect(page.get_by_text("1 file could not be read")).to_be_visible()
    expect(page.get_by_label("Seat 1 name")).to_have_value("<b>Al")
    assert page.get_by_role("link", name="Review").get_attribute("href") == f"#review/{id}"
    page.get_by_role("link", name="Continue").tap()
    expect(page).to_have_url(address)
    page.go_back()

    page.get_by_role("button", name="Put away Six-card").tap()
    button(page, "Put it away").tap()
    expect(rows).to_have_count(1)
    page.goto(address)
    expect(page.locator("#problem")).to_contain_text("put away")
    copy = shutil.copy(next((records / "put-away").iterdir()), tmp_path)
    page.get_by_text("1 game put away").tap()
    page.get_by_role("button", name="Bring back Six-card").tap()
    expect(page.get_by_role("link", name="Continue")).to_have_attribute("href", address[address.index("#") :])
    page.locator("input[type=file]").set_input_files(copy)
    assert cards(page) == before


def test_a_long_list_is_cut_and_searched_and_reviews_draw_a_trend(site, records):
    games = [saved_game("mini", player="random", seed=seed) for seed in (1, 2)]
    variants = [saved_game("mini", **options) for options in ({"knock": True}, {"max_turns": 2})]
    for _, id in games + variants:
        assert site.context.request.get(f"{site.url}api/games/{id}/review").ok
    unfinished = saved_game("four-card", until=dealt)[0]
    for number in range(60):
        unfinished.save(records / f"game {number}.json", durable=False)
    page = site.open()
    lines = page.get_by_label("Whose error rate")
    for change in ("knock=true", "max_turns=2"):
        lines.select_option(f"Ann: Mini, house rules ({change}), by champion")
        expect(page.locator(".trend circle")).to_have_count(1)
    lines.select_option("Ann: Mini, by champion")
    expect(page.locator(".trend circle")).to_have_count(2)
    for record, _ in games:
        expect(page.locator(".trend .footnote")).to_contain_text(f"{review(record).seats[0].error_rate:.2f}")
    button(page, "Show more (3 of 65 games)").click()
    expect(page.locator(".saved li")).to_have_count(53)
    page.get_by_label("Find a player").fill("mini ann")
    expect(page.locator(".saved li")).to_contain_text(["In the error rate"] * 4)
    expect(page.locator(".saved li")).to_have_count(4)


def test_a_familys_rules_are_checked_in_view_and_remembered(site, records):
    page = site.open(PHONE)
    page.get_by_label("Holes", exact=True).fill("2")
    page.get_by_text("Common variants").tap()
    page.get_by_label("Ten-card").check()
    expect(page.get_by_label("Holes", exact=True)).to_have_value("2")
    page.get_by_text("House rules", exact=True).tap()
    expect(page.get_by_label("Number of decks")).to_have_value("2")
    square = page.get_by_label("Points for your square")
    square.fill("5000")
    page.evaluate("scrollTo(0, 0)")
    button(page, "Deal").tap()
    expect(page.locator(".complaint")).to_contain_text("“Points for your square of four alike” must")
    expect(page.locator(".complaint")).to_be_in_viewport()
    expect(square).to_be_in_viewport()
    square.fill("-20")
    page.get_by_label("Card values").fill("K=1, K=2")
    button(page, "Deal").tap()
    expect(page.locator(".complaint")).to_contain_text("Rank K is given twice")
    page.get_by_label("Card values").fill("Jokers=-5")
    page.get_by_label("Card values").press("Enter")
    expect(page.locator(".complaint")).to_contain_text("the pack has no jokers")
    page.get_by_label("Card values").fill("Kings=1")
    page.get_by_label("Card values").press("Enter")
    expect(page.locator(".sentences")).to_contain_text("K=1")
    page.get_by_label("A name for these rules").fill("Oma's <i>Golf")
    button(page, "Remember them").tap()
    expect(page.get_by_role("radio", name="Oma's <i>Golf")).to_be_checked()

    site.restart()
    page.reload()
    page.get_by_role("radio", name="Oma's <i>Golf").check()
    button(page, "Deal").tap()
    prompt(page)
    expect(page.locator("#subtitle")).to_contain_text("Oma's <i>Golf")
    (dealt_once,) = records.glob("*.json")  # Enter dealt nothing
    expected = load_rules("six-card", columns=5, decks=2, holes=2, block_bonus=-20, points={"K": 1})
    assert Record.load(dealt_once).rules == expected
    page.go_back()
    expect(page.locator(".saved b")).to_have_text("Oma's <i>Golf")
    page.get_by_role("button", name="Forget Oma").tap()
    button(page, "Forget them").tap()
    expect(page.get_by_role("radio", name="Oma")).to_have_count(0)


def test_nothing_entered_is_lost_or_replaced_unasked(site):
    keep("Family", load_rules("mini"))
    page = site.open()
    knock, name = page.get_by_label("Knock to go out"), page.get_by_label("A name for these rules")
    page.get_by_label("Seat 1 name").fill("Zed")
    page.locator("input[value=mini]").check()
    page.get_by_text("House rules", exact=True).click()
    knock.check()
    button(page, "Remember them").click()
    expect(page.locator(".complaint")).to_contain_text("Give the rules a name")
    expect(page.locator(".complaint")).to_be_in_viewport(ratio=1)
    name.fill("family")
    page.reload()
    expect(page.get_by_label("Seat 1 name")).to_have_value("Zed")
    expect(page.get_by_role("radio", name="Your changes")).to_be_checked()
    page.locator("input[value=mini]").check()
    expect(knock).not_to_be_checked()
    page.get_by_role("radio", name="Your changes").check()
    expect(knock).to_be_checked()

    for answer, knocks in (("Cancel", False), ("Replace them", True)):
        button(page, "Remember them").click()
        button(page, answer).click()
        expect(name).to_have_value("" if knocks else "family")
        assert [kept.rules.knock for kept in kept_rules().values()] == [knocks]


def test_no_opponent_is_swapped_and_seats_get_the_right_names(site, records):
    page = site.open()
    page.get_by_label("Seat 2 player").select_option("beginner")
    page.locator("input[value=skip-bo]").check()
    for _ in range(3):  # five players have no champion, and so no levels
        page.get_by_role("button", name="Add a player").click()
    button(page, "Deal").click()
    expect(page.locator(".complaint")).to_contain_text("Beginner cannot play these rules")
    for seat in (5, 4, 3):
        page.get_by_role("button", name=f"Remove Seat {seat}").click()
    page.locator("input[value=nine-card]").check()
    page.get_by_text("House rules", exact=True).click()
    page.get_by_label("Columns", exact=True).fill("2")
    button(page, "Deal").click()
    expect(page.locator(".away .level")).to_have_text("Beginner")
    assert len(list(records.iterdir())) == 1

    page.go_back()
    page.get_by_label("Seat 1 player").select_option("greedy")
    page.get_by_label("Seat 2 player").select_option("human")
    button(page, "Deal").click()
    expect(page.locator(".home .name")).to_have_text("You")
    expect(page.locator(".away .name")).to_have_text("Ben")


def test_watching_an_agent_from_the_command_line(site, tmp_path):
    site.restart([str(shutil.copy(CHAMPIONS / "mini-2p.onnx", tmp_path / "mine.onnx"))])
    page = site.open(PHONE)
    page.evaluate("localStorage.pace = 'Slow'")
    page.locator("input[value=mini]").check()
    page.get_by_label("Seat 2 player").select_option("own-1")
    button(page, "Only bots, to watch").tap()
    button(page, "Watch").tap()
    button(page, "Pause").tap()
    expect(page.locator(".home .level")).to_have_text("mine")
    button(page, "Step").wait_for()
    moves = page.locator(".log li").count()
    button(page, "Step").tap()
    expect(page.locator(".log li")).to_have_count(moves + 1)
    button(page, "Hint").tap()
    expect(page.locator(".before")).to_contain_text("Coach:")
    button(page, "End of hole").tap()
    assert prompt(page).startswith("Game over")
    page.goto(page.url.partition("#")[0])
    expect(page.locator("input[value=mini]")).to_be_checked()
    expect(page.get_by_label("Seat 1 player")).to_have_value("human")
