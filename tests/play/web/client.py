"""Playing through the server's API, as the page does."""

from starlette.testclient import TestClient

from golf_env import Record, Seat, load_agent, load_rules
from golf_env.play.folders import new_record_path
from golf_env.play.web.lobby.game_list import address_of
from golf_env.play.web.lobby.menu import Menu
from golf_env.play.web.lobby.open_games import Lobby
from golf_env.play.web.server.app import build_app

ORIGIN = "http://127.0.0.1:8018"
SECRET = "5ec2e7"
NAMES = ("Ann", "Bob", "Cleo", "Dev", "Eve", "Finn", "Gia", "Hugo")
SEED = 7_654_321_987


def open_lobby(agents=(), seed=SEED):
    return Lobby(Menu(load_rules("nine-card"), agents), seed=seed)


def client_for(lobby):
    return TestClient(build_app(lobby, SECRET), base_url=f"{ORIGIN}/{SECRET}")


def setup(preset="mini", agents=("human", "greedy"), **options):
    seats = [{"name": f"P{seat}", "agent": agent} for seat, agent in enumerate(agents)]
    return {"preset": preset, "options": options, "seats": seats}


class Tab:
    """One game, and the last frame that was received for it."""

    def __init__(self, client, chosen):
        response = client.post("/api/games", json=chosen)
        assert response.status_code == 200, response.text
        self.client, self.id = client, response.json()["id"]
        self.url = f"/api/games/{self.id}"
        self.frame = self.reload()

    def reload(self):
        return self.client.get(self.url).json()

    def next_request(self, choose=max):
        if self.frame["waiting"] == "move":
            return f"{self.url}/move", {"step": self.frame["step"], "action": choose(self.frame["legal"])}
        return f"{self.url}/continue", {"step": self.frame["step"]}

    def advance(self, choose=max):
        url, body = self.next_request(choose)
        response = self.client.post(url, json=body)
        assert response.status_code == 200, response.text
        self.frame = response.json()

    def ask(self, verb):
        return self.client.post(f"{self.url}/{verb}", json={"step": self.frame["step"]})

    def finish(self):
        while self.frame["waiting"] != "over":
            self.advance()


def saved_game(
    preset,
    agents=(None, "greedy"),
    until=lambda game: game.over,
    player="greedy",
    seed=1,
    names=NAMES,
    **options,
):
    """A record in the folder of games, which `player` played in every seat, and its id in the browser."""
    rules = load_rules(preset, players=len(agents), **options)
    record = Record(rules, map(Seat, names, agents), seed)
    agent = load_agent(player, rules, seed)
    while not until(record.game):
        record.play(agent.act(record.game.view(record.game.player)))
    record.save(path := new_record_path(), durable=False)
    return record, address_of(path)


def saved(records):
    return Record.load(next(records.glob("*.json")))


def dealt(game):
    return True
