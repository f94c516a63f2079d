"""Our agents in OpenSpiel's games, and its policies and bots in ours."""

import numpy as np
import pytest

import golf_env
from tests.openspiel.games import CROWDED, OPEN, wander

pyspiel = pytest.importorskip("pyspiel")
policy = pytest.importorskip("open_spiel.python.policy")
ismcts = pytest.importorskip("open_spiel.python.algorithms.ismcts")
mcts = pytest.importorskip("open_spiel.python.algorithms.mcts")


class Spy(policy.UniformRandomPolicy):
    def action_probabilities(self, state, player_id=None):
        self.told = state.information_state_string()
        return super().action_probabilities(state)


@pytest.mark.parametrize("seed", range(3))
def test_a_policy_is_in_the_same_information_state_here_as_there(seed):
    game = golf_env.openspiel_game(CROWDED)
    spy = Spy(game)
    agent, move, asked = golf_env.openspiel_agent(spy, game), None, 0
    for state in wander(game, seed):
        if state.history() and (last := state.full_history()[-1]).player >= 0:
            move = last.player, last.action
        if state.current_player() >= 0:
            for seat in range(3) if move else ():
                agent.inform(state.moment.view(seat), *move)
            assert agent.act(state.moment.view(state.current_player())) in state.legal_actions()
            assert spy.told == state.information_state_string()
            asked += "totals" in spy.told
    assert asked


def test_a_round_trip_leaves_an_agent_as_it_was():
    game = golf_env.openspiel_game(CROWDED)
    direct = golf_env.evaluate("greedy", "random", CROWDED, games=6, luck=False)
    for there in (golf_env.openspiel_policy("greedy", game), golf_env.openspiel_bot("greedy", game)):
        back = golf_env.evaluate(
            golf_env.openspiel_agent(there, game), "random", CROWDED, games=6, luck=False
        )
        assert back.margin == direct.margin


def test_ismcts_beats_the_librarys_random_bots_here():
    game, random = golf_env.openspiel_game(OPEN, peek=True, knock=True), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, random), 10, 30, random_state=random)
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    bot.set_resampler(
        lambda state, seat: state.resample_from_infostate(seat, sampler)
    )  # the default has no seed
    others = [pyspiel.make_uniform_random_bot(seat, 0) for seat in range(2)]
    agents = [golf_env.openspiel_agent(each, game) for each in (bot, others)]
    assert golf_env.evaluate(*agents, game.rules, games=80, luck=False).margin.mean > 0.5


def test_a_memory_hears_of_every_move_once():
    heard = []

    class Listener:
        def reset(self):
            heard.clear()

        def inform(self, view, player, action):
            heard.append((player, action))

        def act(self, view):
            return view.legal_actions[0]

    game = golf_env.openspiel_game(CROWDED)
    bots = [golf_env.openspiel_bot(each, game) for each in ("random", Listener(), "greedy")]
    for seed in range(2):
        state = game.new_initial_state()
        assert sum(pyspiel.evaluate_bots(state, bots, seed)) == pytest.approx(0)
        moves = [(each.player, each.action) for each in state.full_history() if each.player >= 0]
        assert heard == moves[: max(index for index, (player, _) in enumerate(moves) if player == 1)]
    with pytest.raises(golf_env.InputError, match="openspiel_bot"):
        golf_env.openspiel_policy(Listener(), game)


def test_refusals():
    game = golf_env.openspiel_game(OPEN)
    with pytest.raises(golf_env.InputError, match="openspiel_game"):
        golf_env.openspiel_bot("greedy", pyspiel.load_game("kuhn_poker"))
    with pytest.raises(golf_env.InputError, match="policy or a bot"):
        golf_env.openspiel_agent("greedy", game)
    agent, ours = golf_env.openspiel_agent(Spy(game), game), golf_env.Game(OPEN, 0)
    ours.step(0)
    with pytest.raises(golf_env.AgentError, match="informed of every move"):
        agent.act(ours.view(0))
