"""No way of showing a record tells a person of a card that is still hidden from them."""

import json

import pytest

from golf_env import Record, Seat, load_agent, load_rules
from golf_env.play.history import History
from golf_env.play.review import review
from tests.play.web.client import client_for, open_lobby
from tests.support.cli import golf, golf_json, refusal

pytestmark = pytest.mark.filterwarnings("ignore:champion was trained on other rules")

GAMES = {"four-card": {"holes": 2}, "skip-bo": {"stock_cards": 1, "target": 500}}
PEOPLE, ALONE, BOTS = (None, None), (None, "greedy"), ("greedy", "greedy")


def into_second_hole(preset, agents):
    """A record in which both seats have moved in the second hole, and the length of the first."""
    rules = load_rules(preset, **GAMES[preset])
    record, greedy = Record(rules, map(Seat, ("Ann", "Bob"), agents), 1), load_agent("greedy", rules)
    game, first, movers = record.game, 0, set()
    while len(movers) < 2:
        movers |= {game.player} if game.holes else set()
        first += not game.holes
        record.play(greedy.act(game.view(game.player)))
    assert len(game.holes) == 1
    return record, first


def in_the_browser(record):
    lobby = open_lobby()
    url = f"/api/games/{lobby.add_record(record)}"
    with client_for(lobby) as client:
        assert client.get(f"{url}/record").status_code == 409
        summary = client.get(f"{url}/review").json()
        return summary, [client.get(f"{url}/review/{step}").json() for step in range(summary["steps"])]


@pytest.mark.parametrize("preset", GAMES)
def test_the_hole_in_play_is_withheld_between_people(preset, tmp_path):
    record, first = into_second_hole(preset, PEOPLE)
    record.save(path := tmp_path / "game.json")
    command = ["review", path, "--coach", "greedy"]
    report = golf_json(*command)
    assert {each["hole"] for each in report["decisions"]} == {1}
    assert report["withheld"] == len(record.moves) - first
    text = golf(*command, "--all").out
    assert "are withheld" in text and f"Move {first + 1}," not in text
    assert "withheld" in refusal(*command, "--move", first + 1)
    assert "<- played" in golf(*command, "--move", report["decisions"][-1]["number"]).out


@pytest.mark.parametrize("preset", GAMES)
@pytest.mark.parametrize(("agents", "seats"), [(ALONE, {0}), (BOTS, {0, 1})])
def test_one_person_sees_their_own_moves_and_bots_have_no_secrets(preset, agents, seats):
    record, _ = into_second_hole(preset, agents)
    assert {each.seat for each in review(record, "greedy").decisions if each.hole == 2} == seats


@pytest.mark.parametrize("preset", GAMES)
def test_the_browser_shows_only_public_cards_of_the_hole_in_play(preset):
    record, first = into_second_hole(preset, PEOPLE)
    (summary, frames), history = in_the_browser(record), History(record)
    in_play = [frame for frame in frames if frame["moves"] >= first and not frame["scored"]]
    assert in_play and frames[0]["decision"] and summary["withheld_note"]
    for frame in in_play:
        table = frame["table"]
        assert not (frame["decision"] or frame["position"] or table.get("hand") or table.get("hands"))
        if "grids" in table:
            knowers = [cell for grid in history.view(0, frame["moves"]).known_by for cell in grid]
            cards = [card for grid in table["grids"] for card in grid]
            assert [card is not None for card in cards] == [len(each) == 2 for each in knowers]


def test_a_card_just_drawn_is_withheld_under_any_rules():
    rules, shown = load_rules("mini", opening_flips=0), set()
    order = list(Record(rules, [Seat("Ann"), Seat("Bob")], 1).shuffles[0])
    drawn = set()
    for top in range(2 * rules.cells + 1, len(order)):  # another card on top of the stock
        cards = order[: 2 * rules.cells + 1] + order[top:] + order[2 * rules.cells + 1 : top]
        record = Record(rules, [Seat("Ann"), Seat("Bob")], 1, shuffles=[cards], moves=[0])
        if (held := record.game.view(0).held) not in drawn and len(drawn) < 2:
            drawn.add(held)
            shown.add(json.dumps(in_the_browser(record)))
    assert (len(drawn), len(shown)) == (2, 1)
