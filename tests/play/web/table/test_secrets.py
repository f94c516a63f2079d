"""While a game is in play, nothing that the browser receives depends on a card its seat does not know."""

import random

import pytest

from golf_env.play.history import _packed
from golf_env.play.web.table.frames import Frames
from tests.play.web.client import SEED, Tab, client_for, dealt, open_lobby, saved_game, setup


def responses(tab):
    paths = [tab.url + path for path in ("", "/review", "/review/0", "/record")]
    position = tab.client.post("/api/position", json={"game": tab.id})
    got = [tab.client.get(path) for path in (*paths, "/api/lobby")]
    return [response.text for response in (position, tab.ask("hint"), *got)]


def deal_the_unknown_afresh(table, monkeypatch):
    """Change every card that the viewer does not know, and the seed, in the server's own game."""
    game, history, viewer = table.session.game, table.session.history, table.frame()["viewer"]
    twin = game.resample(viewer, seed=1)
    monkeypatch.setattr(game, "state", twin.state)
    monkeypatch.setattr(game, "seed", twin.seed)
    monkeypatch.setattr(table.session.record, "seed", twin.seed)
    monkeypatch.setattr(table.session.record, "shuffles", [])
    monkeypatch.setattr(history, "_states", [*history._states[:-1], _packed(twin.state, twin.state)])
    monkeypatch.setattr(table, "frames", Frames(history))  # it remembers what it has told


@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("four-card", {"holes": 2, "max_turns": 4}),
        ("nine-card", {"holes": 2, "max_turns": 4}),
        ("skip-bo", {"stock_cards": 1, "target": 50, "max_turns": 8}),
    ],
)
def test_responses_are_the_same_whatever_the_hidden_cards(preset, options, monkeypatch):
    lobby, choose = open_lobby(), random.Random(0).choice
    with client_for(lobby) as client:
        tab = Tab(client, setup(preset, ["greedy", "human", "random"], **options))
        table, moments = lobby.table(tab.id), set()
        while tab.frame["waiting"] != "over":
            real = responses(tab)
            assert tab.frame == tab.reload() or table.session.game.hole_ended  # its scores come first
            assert not any(str(SEED) in text or "shuffles" in text for text in real)
            with monkeypatch.context() as patch:
                deal_the_unknown_afresh(table, patch)
                assert responses(tab) == real
            assert "hands" not in tab.frame["table"]
            moments.add(tab.frame["waiting"])
            tab.advance(choose)
        assert moments == {"agent", "move", "scoring"}
        assert str(SEED) in client.get(f"{tab.url}/record").text


def test_a_shared_screen_shows_private_cards_only_to_their_owner():
    lobby, choose = open_lobby(), random.Random(1).choice
    with client_for(lobby) as client:
        tab = Tab(client, setup("four-card", ["human", "human", "greedy"], holes=3, knock=False, max_turns=3))
        game, looking, handovers = lobby.table(tab.id).session.game, None, 0
        while (waiting := tab.frame["waiting"]) != "over":
            table = tab.frame["table"]
            assert all(line.endswith("drew a card.") for line in tab.frame["log"] if " drew " in line)
            if waiting == "move":
                assert looking == game.player
                assert table["grids"] == [list(grid) for grid in game.view(looking).grids]
            else:
                looking, handovers = game.player if waiting == "handover" else None, handovers + 1
                assert tab.ask("hint").status_code == 409
                assert table["showing"] in (None, [0, 0, 0])  # no card lies face up
            if waiting in ("handover", "agent"):
                for seat in range(3):
                    view = game.view(seat)
                    assert table["held"] in (None, view.held)
                    for shown, known in zip(table["grids"], view.grids, strict=True):
                        assert all(card in (None, rank) for card, rank in zip(shown, known, strict=True))
            tab.advance(choose)
        assert handovers > 10


def test_a_shared_screen_shows_a_hand_only_to_its_owner():
    lobby = open_lobby()
    with client_for(lobby) as client:
        tab = Tab(client, setup("skip-bo", ["human", "human", "greedy"], max_turns=3))
        game, looking, moments = lobby.table(tab.id).session.game, None, set()
        while (waiting := tab.frame["waiting"]) != "over":
            looking = game.player if waiting == "handover" else looking
            assert tab.frame["table"]["hand"] == (
                list(game.view(looking).hand) if waiting == "move" else None
            )
            moments.add(waiting)
            tab.advance(min)
        assert moments == {"handover", "move", "agent"}


def test_taking_back_on_a_shared_screen_shows_nobody_elses_cards():
    with client_for(open_lobby()) as client:
        tab = Tab(client, setup("four-card", ["human", "human"]))
        tab.advance()
        anns = tab.frame
        tab.advance(max)  # a knock
        tab.advance()
        tab.frame = tab.ask("take-back").json()
        assert (tab.frame["waiting"], tab.frame["table"]["grids"]) == ("handover", [[None] * 4] * 2)
        tab.advance()
        assert tab.frame == anns


def test_a_skip_bo_card_that_the_others_have_seen_does_not_go_back_into_the_hand():
    with client_for(open_lobby()) as client:
        tab = Tab(client, setup("skip-bo", ["human", "human"]))
        tab.advance()
        tab.advance(max)  # a discard
        assert "other people" in tab.ask("take-back").json()["error"]
        assert tab.reload() == tab.frame


def test_a_sent_game_in_progress_keeps_its_secrets(records):
    record, _ = saved_game("four-card", until=dealt, seed=SEED)
    next(records.iterdir()).unlink()
    with client_for(open_lobby()) as client:
        sent = client.post(
            "/api/records", content=record.to_json(), headers={"content-type": "application/json"}
        )
        url = f"/api/games/{sent.json()['id']}"
        assert {client.get(url + path).status_code for path in ("/review", "/review/0", "/record")} == {409}
        assert client.get(url).json()["table"]["grids"] == [list(grid) for grid in record.game.view(0).grids]
