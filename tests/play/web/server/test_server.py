"""What the server refuses, and that its games come to no harm."""

import json
import mimetypes
import shutil
import socket

import pytest

from golf_env import RECIPES, load_rules
from golf_env.agents.champions import CHAMPIONS
from golf_env.games import presets
from golf_env.play.session import Session
from golf_env.play.web.drawings import drawing_for
from golf_env.play.web.lobby import open_games
from golf_env.play.web.server.app import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, STATIC
from golf_env.play.web.server.listening import address, listen
from golf_env.plumbing.errors import InputError
from golf_env.record import Record
from tests.play.web.client import ORIGIN, SECRET, Tab, client_for, dealt, open_lobby, saved_game, setup
from tests.support import ROOT

JSON = {"content-type": "application/json"}


@pytest.fixture
def client():
    with client_for(open_lobby()) as client:
        yield client


@pytest.fixture
def tab(client):
    """A game that is waiting for a move, and must be just the same after the test."""
    tab = Tab(client, setup())
    yield tab
    assert tab.reload() == tab.frame
    tab.finish()


@pytest.mark.parametrize("action", [2, 5, -1, 10**25, 0.5, True, None, "draw", [0]])
def test_illegal_moves_are_refused(client, tab, action):
    url, body = tab.next_request()
    assert client.post(url, json=body | {"action": action}).status_code == 400


def test_stale_repeated_and_untimely_requests_are_refused(client, tab):
    assert tab.ask("continue").status_code == 409
    assert client.post(f"{tab.url}/move", json={"step": "1", "action": 0}).status_code == 409
    while tab.frame["waiting"] != "over":
        url, body = tab.next_request()
        if tab.frame["waiting"] == "agent":
            assert client.post(f"{tab.url}/move", json=body | {"action": 0}).status_code == 409
        tab.advance()
        assert client.post(url, json=body).status_code == 409
    assert tab.ask("continue").status_code == 409


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://example.test"},
        {"origin": "http://127.0.0.1:9"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"host": "example.test:8018", "origin": "http://example.test:8018"},
        {"host": "localhost.example.test"},
    ],
)
def test_other_origins_and_host_names_are_refused(client, tab, headers):
    url, body = tab.next_request()
    assert client.post(url, json=body, headers=headers).status_code == 403
    assert client.get(tab.url, headers=headers).status_code == 403


@pytest.mark.parametrize("prefix", ["", "/", f"/{SECRET[:-1]}", f"/{SECRET}0", "/é"])
def test_without_the_secret_nothing_is_shown_or_changed(client, tab, prefix):
    url, body = tab.next_request()
    answers = [client.post(ORIGIN + prefix + url, json=body)]
    answers += [client.get(ORIGIN + prefix + path) for path in ("/", "/api/lobby", tab.url, "/static/api.js")]
    assert {answer.status_code for answer in answers} == {403}
    assert not any(SECRET in answer.text + str(answer.headers) for answer in answers) and not client.cookies


def test_media_types_are_ours_whatever_the_system_says():
    expected = {"": "text/html", "static/css/base.css": "text/css", "static/api.js": "text/javascript"}
    expected["static/icon.svg"] = "image/svg+xml"
    for suffix in {file.suffix for file in STATIC.rglob("*.*")}:
        mimetypes.add_type("text/plain", suffix)
    with client_for(open_lobby()) as client:
        assert {page: client.get(page).headers["content-type"].split(";")[0] for page in expected} == expected


def test_an_unreadable_folder_of_games_is_named_on_the_start_screen(client, records):
    records.write_text("a file, where the folder should be")
    (problem,) = client.get("/api/lobby").json()["damaged"]
    assert "Cannot read the folder" in problem


def test_bad_bodies_are_refused(client, tab):
    url, body = tab.next_request()
    move = json.dumps(body).encode()
    assert client.post(url, content=move, headers={"content-type": "text/plain"}).status_code == 415
    padded = move + b" " * MAX_BODY_BYTES
    assert client.post(url, content=padded, headers=JSON).status_code == 413
    assert client.post(url, content=iter([padded]), headers=JSON).status_code == 413  # of no stated length
    for junk in (b"", b"[]", b"\xff", b"[" * 4000, b'{"step": 0}', b'{"\\ud800": 0}'):
        assert client.post(url, content=junk, headers=JSON).status_code == 400


def test_the_page_is_confined_to_its_own_server(client):
    page = client.get("/", headers={"origin": ORIGIN})
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert client.get("/static/%2e%2e/app.py").status_code == 404
    assert client.get("/api/games/unknown").status_code == 404


def test_a_request_names_no_file_or_module(client, tmp_path):
    (rule_file := tmp_path / "rules.toml").write_text('preset = "mini"')
    refused = [
        setup(agents=["human", str(CHAMPIONS / "mini-2p.onnx")]),
        setup(agents=["human", "golf_env.agents.base:RandomAgent"]),
        setup(str(rule_file)),
        setup() | {"options": {"preset": str(rule_file)}},
    ]
    for chosen in refused:
        response = client.post("/api/games", json=chosen)
        assert (response.status_code, response.json()["error"][:7]) == (400, "Unknown")


def test_an_agent_from_the_command_line_is_offered_without_its_path(tmp_path):
    path = shutil.copy(CHAMPIONS / "mini-2p.onnx", tmp_path / "mine.onnx")
    with client_for(open_lobby([str(path)])) as client:
        preview = client.post("/api/preview", json={"preset": "mini", "options": {}, "players": 2})
        own = preview.json()["opponents"][0]
        tab = Tab(client, setup(agents=["human", own["id"]]))
        tab.finish()
        assert own["label"] == tab.frame["seats"][1]["agent"] == "mine"
        assert tmp_path.name not in preview.text + json.dumps(tab.frame)


@pytest.mark.parametrize(
    "chosen",
    [
        setup(holes=37),
        setup(max_turns=101),
        setup(decks=100),
        setup(deck={"K": 9000}),
        setup(rows=4),
        setup(points="K"),
        setup(agents=["human"]),
        setup("nine-card", ["human"] * 9),
        setup("skip-bo", ["human"] * 7),
        setup("skip-bo", target=1001),
        setup("skip-bo", ["human", *["casual"] * 4]),
        setup() | {"seats": [{"name": "x" * 41, "agent": "human"}] * 2},
    ],
)
def test_oversized_or_impossible_games_are_refused(client, chosen):
    assert client.post("/api/games", json=chosen).status_code == 400
    assert client.get("/api/lobby").json()["games"] == []


def test_house_rules_are_read_as_the_form_sends_them(client, records):
    Tab(
        client, setup("six-card", holes="3", points="k = 5; 2: -1", never_cancel="a, 10", knock=True)
    ).advance()
    changes = {"holes": 3, "points": {"K": 5, "2": -1}, "never_cancel": ["A", "10"], "knock": True}
    assert Record.load(next(records.iterdir())).rules == load_rules("six-card", **changes)


def test_house_rules_name_their_game_and_warn_of_the_champions_training(client):
    assert (
        Tab(client, setup("skip-bo", ("human", "greedy", "greedy"), stock_cards=1)).frame["title"]
        == "Skip-Bo, house rules"
    )
    for options in ({}, {"stock_cards": "5"}):
        chosen = {"preset": "skip-bo", "options": options, "players": 2}
        assert ("other rules" in client.post("/api/preview", json=chosen).json()["note"]) == bool(options)


def test_each_presets_own_values_are_accepted(client):
    lobby = client.get("/api/lobby").json()
    rules = {name: load_rules(name) for name in presets()}
    rules |= {name: load_rules(recipe.preset, **recipe.options) for name, recipe in RECIPES.items()}
    offered = lobby["presets"] + lobby["recipes"]
    assert sorted(preset["id"] for preset in offered) == sorted(rules)
    for preset in offered:
        options = {option["name"]: option["value"] for option in preset["options"]}
        preview = client.post("/api/preview", json={"preset": preset["id"], "options": options, "players": 2})
        assert preview.json()["about"] == rules[preset["id"]].explain()


def test_a_full_server_lets_games_wait_in_their_files(monkeypatch):
    monkeypatch.setattr(open_games, "MAX_GAMES", 2)
    with client_for(lobby := open_lobby()) as client:
        tabs = [Tab(client, setup()) for _ in range(3)]
        for tab in tabs:
            tab.advance(min)
        assert [tab.reload() for tab in tabs] == [tab.frame for tab in tabs]
        assert len(lobby._games) == 2


def test_a_game_that_went_on_in_a_terminal_is_read_again(client, records):
    tab = Tab(client, setup())
    stale_move = tab.next_request(min)
    Session.resume(next(records.iterdir())).play(0)
    assert client.post(stale_move[0], json=stale_move[1]).status_code == 409
    assert tab.reload()["moves"] == 1


def test_a_step_names_the_moves_and_not_their_number(client):
    tab = Tab(client, setup())
    first = tab.frame
    tab.advance(max)
    url, stale_move = tab.next_request()
    tab.frame = tab.ask("take-back").json()
    assert tab.frame == first
    tab.advance(min)
    with client_for(open_lobby()) as restarted:
        assert restarted.post(url, json=stale_move).status_code == 409
        assert restarted.post(url, json=tab.next_request()[1]).status_code == 200


def test_a_record_loads_only_the_command_lines_agents(client):
    agent = "golf_env.agents.base:RandomAgent"
    (_, unfinished), (_, finished) = (
        saved_game("mini", [None, agent], **how) for how in ({"until": dealt}, {})
    )
    assert "name it again" in client.get(f"/api/games/{unfinished}").json()["error"]
    assert client.get(f"/api/games/{finished}").status_code == 404
    assert client.get(f"/api/games/{finished}/review").json()["finished"]
    own = str(CHAMPIONS / "mini-2p.onnx")
    with client_for(open_lobby([own])) as later:
        assert later.get(f"/api/games/{unfinished}").status_code == 400
        assert later.get(f"/api/games/{saved_game('mini', [None, own], dealt)[1]}").status_code == 200


def test_a_sent_record_may_be_large_but_not_huge(client):
    record, id = saved_game("nine-card", holes=30)
    assert len(record.to_json()) > MAX_BODY_BYTES
    assert client.post("/api/records", content=record.to_json(), headers=JSON).json() == {
        "id": id,
        "over": True,
    }
    assert client.post("/api/records", content=b" " * (MAX_UPLOAD_BYTES + 1), headers=JSON).status_code == 413
    assert "not a usable game record" in client.post("/api/records", json={}).json()["error"]


@pytest.mark.filterwarnings("ignore:The game is not being saved")
def test_a_game_is_not_put_away_until_its_moves_are_saved(client, records):
    records.write_text("a file, where the folder should be")
    tab = Tab(client, setup())
    tab.advance(min)
    assert "not being saved" in client.post(f"{tab.url}/put-away", json={}).json()["error"]
    assert tab.reload() == tab.frame
    records.unlink()
    assert client.post(f"{tab.url}/put-away", json={}).status_code == 200
    assert len(Record.load(next((records / "put-away").iterdir())).moves) == 1


def test_no_address_is_a_files_name(client, records):
    saved_game("mini")
    name = next(records.iterdir()).stem
    assert client.get(f"/api/games/{name}/review").status_code == 404
    assert client.post(f"/api/games/{name}/put-away", json={}).status_code == 404


def test_only_a_game_between_bots_can_be_skipped_through(client):
    tab = Tab(client, setup(agents=["greedy", "human"]))
    assert tab.ask("skip").status_code == 409


@pytest.mark.parametrize(
    ("options", "field", "complaint"),
    [
        ({"points": "K=1, k=2"}, "points", "“Card values”: Rank K is given twice."),
        ({"points": "K=1, king=2"}, "points", "“Card values”: Rank K is given twice."),
        ({"holes": "0"}, "holes", "“Holes” must be a whole number from 1 to 36"),
        ({"opening_flips": "9"}, "opening_flips", "“Cards turned up to start” must leave a card face down"),
        ({"columns": "4", "cancel": "full-line-diagonal"}, "cancel", "Use “A whole row or column”."),
        ({"columns": "6", "players_per_deck": "8"}, "decks", "Add decks."),
    ],
)
def test_a_bad_house_rule_is_refused_in_its_fields_words(client, options, field, complaint):
    refusal = client.post("/api/games", json=setup("nine-card", ["human"] * 3, **options)).json()
    assert refusal["field"] == field and complaint in refusal["error"]


def test_a_position_is_played_out_or_refused_in_the_pages_words(client):
    def ask(preset="mini", play_out=False, **changes):
        grids = [["9", None, None, None], ["K", None, None, None]]
        position = {"grids": grids, "discard": "4", "drawn": "9", "seen": []}
        choice = {"preset": preset, "options": {}, "players": 2}
        question = {
            "choice": choice,
            "position": position | {"went_out": None} | changes,
            "play_out": play_out,
        }
        return client.post("/api/advice", json=question).json()

    played_out = ask(play_out=True)
    assert played_out["moves"][0]["text"] == "put the 9 on a2" and played_out["moves"][1]["loss_ci"]
    assert ask(went_out=1)["error"].startswith("Player 2 cannot have gone out")
    assert "Too many" in ask(seen=["9"] * 5)["error"]
    assert "Golf" in ask("skip-bo")["error"]


def test_every_option_has_a_field():
    for rules in map(load_rules, presets()):
        fields = {option.name for option in drawing_for(rules).options}
        assert fields == rules.to_dict().keys() - {"game", "players"}


def test_kept_rules_of_the_first_version_are_offered_beside_a_newer_file(client, records):
    (folder := records / "house-rules").mkdir(parents=True)
    shutil.copy(ROOT / "tests/fixtures/kept-rules-v1.json", folder)
    (folder / "newer.json").write_text('{"version": 2}')
    lobby = client.get("/api/lobby").json()
    (kept,), (problem,) = lobby["kept"], lobby["damaged"]
    assert "newer version" in problem
    Tab(client, setup(kept["id"]))
    assert kept["title"] == "Grandma's Golf"
    assert Record.load(next(records.glob("*.json"))).rules == load_rules("six-card", knock=True)


def test_a_saved_game_can_be_resumed_or_reviewed(client, records):
    tab = Tab(client, setup("four-card"))
    tab.advance(min)
    lobby, path = open_lobby(), next(records.iterdir())
    resumed, reviewed = lobby.add_session(Session.resume(path)), lobby.add_record(Record.load(path))
    with client_for(lobby) as later:
        assert later.get(f"/api/games/{resumed}").json() == tab.frame
        assert later.get(f"/api/games/{reviewed}").status_code == 404
        assert later.get(f"/api/games/{reviewed}/review").json()["steps"] == 2
        assert later.get(f"/api/games/{reviewed}/review/1").json()["table"] == tab.frame["table"]
        assert later.get(f"/api/games/{reviewed}/review/2").status_code == 400


def test_responses_are_sent_without_delay():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_it_listens_only_on_loopback_and_says_when_a_port_is_taken():
    with pytest.raises(InputError, match="served only on"):
        listen("example.test", 0)
    with listen("127.0.0.1", 0) as taken, pytest.raises(InputError, match="Cannot listen"):
        assert address(taken, "").startswith("http://127.0.0.1:")
        listen("127.0.0.1", taken.getsockname()[1])
