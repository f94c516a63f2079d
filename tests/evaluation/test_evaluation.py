import dataclasses
import io
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import golf_env
from golf_env.agents.champions import champion_path
from golf_env.cli import main
from golf_env.evaluation.statistics import Estimate, t_95
from golf_env.evaluation.tournament import _to_leave_out
from golf_env.games.rng import spawn_seeds
from golf_env.parallel.backends import JobFailure, open_backend
from tests.support.cli import golf, golf_json, refusal


class Staller:
    """Never goes out."""

    def act(self, view):
        return 1 if view.phase == "choose" else 4


def test_figures_match_games_played_one_by_one():
    rules, played = golf_env.load_rules("six-card", players=3, holes=2), []
    result = golf_env.evaluate("greedy", ["random", "greedy"], rules, games=31, seed=3, on_game=played.append)
    margins, wins, scores = [], [], []
    for record in played:
        game, seat = golf_env.Game(rules, record.seed), record.agents.index(0)
        for action in record.actions:
            game.step(action)
        scores.append(game.totals[seat] / 2)
        margins.append((sum(game.totals) - 3 * game.totals[seat]) / 2 / 2)
        wins.append((seat in game.winners) / len(game.winners))
    assert [record.seed for record in played] == spawn_seeds(3, 11).repeat(3).tolist()
    assert [record.agents.index(0) for record in played] == [0, 1, 2] * 11
    assert len({tuple(record.agents) for record in played}) == 6
    by_deal = np.reshape(margins, (11, 3))
    assert result.raw_margin.interval == pytest.approx(
        stats.ttest_1samp(by_deal.mean(1), 0).confidence_interval(), abs=0.01
    )
    assert [seat.raw_margin.mean for seat in result.by_seat] == pytest.approx(by_deal.mean(0))
    assert (result.win_rate.mean, result.mean_score) == pytest.approx((np.mean(wins), np.mean(scores)))
    assert (result.games, result.holes, result.verdict) == (33, 66, "better")


@pytest.mark.parametrize("agent", ["random", "greedy", "champion"])
def test_an_agent_is_level_with_itself(agent):
    result = golf_env.evaluate(agent, agent, "mini", games=300)
    assert (result.margin.mean, result.raw_margin.mean, result.win_rate.mean) == pytest.approx(
        (0, 0, 0.5), abs=1e-5
    )
    assert (result.verdict, result.games_to_settle) == ("too close to call", None)


@pytest.mark.parametrize("pair", [("champion", "greedy"), ("greedy", "random")])
def test_swapping_the_agents_mirrors_the_result(pair):
    there, back = (golf_env.evaluate(*order, "mini", games=400) for order in (pair, pair[::-1]))
    assert back.margin.mean == pytest.approx(-there.margin.mean, abs=1e-4)
    assert back.margin.half_width == pytest.approx(there.margin.half_width, abs=1e-4)
    assert back.win_rate.mean == pytest.approx(1 - there.win_rate.mean)
    assert (there.verdict, back.verdict) == ("better", "worse")


def test_a_mixed_table_of_eight():
    result = golf_env.evaluate("greedy", ["random", "greedy"] * 3 + ["random"], players=8, holes=2, games=64)
    everyone = [result, *result.opponents]
    assert sum(part.margin.mean for part in everyone) == pytest.approx(0, abs=1e-6)
    assert sum(part.win_rate.mean for part in everyone) == pytest.approx(1)
    assert all((part.margin.mean > 0) == (part.name == "greedy") for part in everyone)


def test_holes_at_the_turn_limit_are_counted():
    rules = golf_env.load_rules(holes=3, max_turns=4)
    assert golf_env.evaluate(Staller(), Staller(), rules, games=4).holes_at_turn_limit == 12
    assert golf_env.evaluate("greedy", "greedy", games=4).holes_at_turn_limit == 0


def test_a_close_result_says_how_many_games_would_settle_it():
    results = (
        golf_env.evaluate("champion", "greedy", "mini", games=10, seed=seed, luck=False) for seed in range(20)
    )
    close = [result for result in results if result.verdict == "too close to call" and result.margin.mean]
    assert close
    for result in close:
        needed = 10 * (2.8 / 1.96 * result.margin.half_width / result.margin.mean) ** 2
        assert result.games_to_settle == pytest.approx(needed, rel=0.06)


def test_memory_grows_by_only_a_few_numbers_a_game():
    def peak(games):
        tracemalloc.start()
        try:
            golf_env.evaluate("greedy", "greedy", "mini", games=games, luck=False)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    golf_env.evaluate("greedy", "greedy", "mini", games=2, luck=False)  # loads the kernels
    assert peak(22_048) - peak(2048) < 100 * 20_000


def test_t_quantiles():
    for freedom in (*range(1, 40), 1000):
        assert t_95(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=0.003)
        assert t_95(freedom, 1000) == pytest.approx(stats.t.isf(0.025 / 1000, freedom), rel=0.003)


def test_a_clean_sweep_still_has_an_interval():
    assert Estimate.of_shares(np.ones(100)).interval == (0.97, 1)


def test_workers_give_the_same_result(monkeypatch):
    monkeypatch.setattr("golf_env.evaluation.deals.GAMES_PER_JOB", 64)

    def run(backend):
        return golf_env.evaluate("champion", "random", "mini", games=180, backend=backend)

    with open_backend("pool", 2) as pool:
        assert run(pool) == run(None)


def test_one_job_shares_its_search_and_its_luck_between_the_cores(monkeypatch):
    monkeypatch.setattr("golf_env.plumbing.threads._cores", lambda: 2)
    monkeypatch.setattr("golf_env.evaluation.luck_correction._GAMES_AT_ONCE", 8)
    search, meeting, arrived = golf_env.load_agent("search", "mini", depth=2), threading.Barrier(2), set()
    with open_backend("serial") as serial:
        alone = golf_env.evaluate(search, "greedy", "mini", games=40, backend=serial)

    def once_both_are_here(*arguments, correct=search._corrections):
        if threading.get_ident() not in arrived:
            arrived.add(threading.get_ident())
            meeting.wait(30)
        return correct(*arguments)

    search._corrections = once_both_are_here
    assert golf_env.evaluate(search, "greedy", "mini", games=40) == alone
    assert len(arrived) == 2


def test_the_report_shows_corrected_and_raw_figures():
    arguments = ("eval", "champion", "--rules", "mini", "--games", 400)
    report, raw = golf_json(*arguments), golf_json(*arguments, "--no-luck")
    assert np.ptp(report["margin_ci"]) < np.ptp(report["raw_margin_ci"])
    assert report["raw_margin"] == raw["margin"] == raw["raw_margin"]
    assert "Verdict: champion is better." in golf(*arguments).out
    assert "gives no value" in refusal(*arguments, "--value", "greedy")
    assert "Give one opponent, or 3" in refusal(
        "eval", "greedy", "--players", 4, "--vs", "random", "--vs", "greedy"
    )


def test_tournament_ratings_fit_the_cross_table():
    standings = golf_env.tournament(["random", "champion", "greedy"], "mini", games=400, seed=2)
    assert standings.names == ("champion", "greedy", "random")
    match = golf_env.evaluate("champion", "greedy", "mini", games=400, seed=2)
    assert standings.cross_table[0][1].interval == pytest.approx(match.margin.interval)
    assert standings.cross_table[1][0].mean == -standings.cross_table[0][1].mean
    edges = [standings.cross_table[a][b].mean for a, b in ((0, 1), (0, 2), (1, 2))]
    fitted = np.linalg.lstsq([[1, 0], [1, -1], [0, -1]], edges)[0]
    assert [rating.mean for rating in standings.ratings] == pytest.approx([fitted[0], 0, fitted[1]])
    assert standings.ratings[0].interval[0] > 0 > standings.ratings[2].interval[1]


def test_tournament_command(tmp_path):
    picture = tmp_path / "table.png"
    report = golf_json(
        "tournament", "greedy", "random", "random", "--players", 3, "--games", 30, "--picture", picture
    )
    assert list(report["ratings"]) == ["greedy", "random", "random (2)"]
    assert len(Image.open(picture).getcolors(2**24)) > 20
    assert "2 to 200 agents" in refusal("tournament", "greedy")


@pytest.mark.parametrize("mean", [3e-16, -3e-16])
def test_rounding_is_no_difference(mean):
    level = golf_env.evaluate("greedy", "greedy", "mini", games=4, luck=False)
    result = dataclasses.replace(level, margin=Estimate(mean, 1e-16), raw_margin=Estimate(0, 0))
    assert (result.verdict, result.games_to_settle, result.variance_cut) == ("too close to call", None, 1)


def test_one_deal_is_not_called_level():
    assert "play more games" in golf("eval", "greedy", "--vs", "random", "--rules", "mini", "--games", 1).out


def test_opponents_size_the_table_only_if_nothing_else_does():
    arguments = ("eval", "greedy", "--vs", "random", "--vs", "greedy", "--games", 1)
    assert golf_json(*arguments)["rules"]["players"] == 3
    assert "Give one opponent, or 3" in refusal(*arguments, "--set", "Players=4")


def test_a_users_prints_stay_out_of_the_json(tmp_path, monkeypatch):
    (tmp_path / "chatty_agent.py").write_text(
        "import golf_env\n"
        "def make(rules, seed):\n"
        "    print('loading weights')\n"
        "    return golf_env.load_agent('greedy', rules)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    agent, options = "chatty_agent:make", ("--rules", "mini", "--set", "columns=1", "--set", "max_turns=1")
    assert golf_json("eval", agent, *options, "--games", 2, "--record", tmp_path / "games")["games"] == 2
    assert agent in golf_json("tournament", agent, "random", *options, "--games", 2)["ratings"]
    assert golf_json("exploit", agent, *options)["exact"]
    assert golf_json("review", min((tmp_path / "games").iterdir()), "--coach", agent)["decisions"]


@pytest.mark.parametrize("command", ["eval", "tournament", "review"])
@pytest.mark.parametrize("path", ["~runs-without-a-slash/a", "x" * 5000], ids=["tilde", "long"])
def test_an_impossible_path_gets_one_message(command, path):
    assert refusal(command, path).count("\n") == 1


class Tiring:
    """Plays as greedy for a few moves, and then raises."""

    moves = 0

    def act_batch(self, positions):
        self.moves += 1
        if self.moves > 3:
            raise RuntimeError("worn out")
        return positions.greedy_actions()


@pytest.mark.parametrize("players", [2, 3])
def test_a_tournament_goes_on_without_an_entrant_that_raises(players):
    options = {"games": 12, "luck": False, "players": players, "holes": 1}
    with pytest.warns(UserWarning, match="Tiring is left out.*worn out"):
        standings = golf_env.tournament(["random", Tiring(), "greedy"], **options)
    assert "worn out" in standings.to_dict()["failed"]["Tiring"] and "Tiring" in repr(standings)
    assert dataclasses.replace(standings, failed={}) == golf_env.tournament(["random", "greedy"], **options)
    with pytest.raises(golf_env.AgentError, match="worn out"):
        golf_env.tournament(["random", Tiring()], **options)


def test_dead_workers_are_put_down_to_the_entrant_that_they_share():
    assert list(_to_leave_out(dict.fromkeys([(0, 2), (1, 2), (2, 3)], JobFailure("died")))) == [2]


def test_an_agent_file_brings_its_own_rules(tmp_path, monkeypatch):
    mini, six = golf_env.load_rules("mini"), golf_env.load_rules("six-card", holes=1)
    agent = champion_path(six)
    assert golf_env.evaluate("greedy", agent, games=2, luck=False, holes=1).rules == six
    assert golf_env.tournament(["greedy", agent], games=2, luck=False, holes=1).rules == six
    assert golf_json("eval", agent, "--games", 2, "--no-luck", "--set", "holes=1")["rules"] == six.to_dict()
    assert "does not fit" in refusal("eval", agent, "--rules", "nine-card")
    with pytest.warns(UserWarning):
        assert golf_env.exploit(champion_path(mini), max_turns=1).rules.shape() == mini.shape()
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    shown = golf("play", "--vs", agent, "--save", tmp_path / "game.json").out
    assert "was trained on: six-card" in " ".join(shown.split())  # the path decides where it wraps
    assert golf_env.Record.load(tmp_path / "game.json").rules.shape() == six.shape()


def test_a_misspelt_keyword_may_be_an_argument_or_an_option():
    for typo, meant in (("gmaes", "games"), ("hoels", "holes")):
        with pytest.raises(golf_env.InputError, match=f"Did you mean '{meant}'"):
            golf_env.evaluate("greedy", **{typo: 2})


def test_repeated_games_among_the_records_are_counted(tmp_path):
    arguments = ("eval", "greedy", "--rules", "mini", "--games", 20, "--no-luck", "--record", tmp_path)
    assert f"20 files in {tmp_path}. They hold 10 different games" in golf(*arguments).out
    assert golf_json(*arguments)["records"] == {"files": 20, "different_games": 10}


def test_a_name_that_the_output_cannot_show_is_escaped(tmp_path, monkeypatch):
    (agent := tmp_path / "山.onnx").write_bytes(champion_path(golf_env.load_rules("mini")).read_bytes())
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    with pytest.raises(SystemExit, match="0"):
        main(["eval", str(agent), "--games", "2", "--no-luck"])
    assert rb"\u5c71.onnx against greedy" in out.buffer.getvalue()


def test_results_print_as_short_tables():
    result = golf_env.evaluate("greedy", "random", "mini", games=40, luck=False)
    title, _, own, *others = repr(result).splitlines()
    assert title == "greedy against random, 40 games: better"
    assert result.margin.brief() in own and len(others) == 3
    assert f"<td>{result.margin.brief()}</td>" in result._repr_html_()
    assert repr(Estimate(1, 0.5)) == "<Estimate +1.00 (95% interval +0.50 to +1.50)>"
