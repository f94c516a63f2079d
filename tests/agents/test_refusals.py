"""What an agent refuses to act on."""

from typing import Any

import pytest

import golf_env

RULES = golf_env.load_rules("nine-card")


def test_an_agent_is_not_blamed_for_what_it_is_given() -> None:
    class First:
        def act(self, view: Any) -> Any:
            return view.legal_actions[0]

    game = golf_env.Game(RULES, seed=0)
    for agent in ("random", First()):
        with pytest.raises(golf_env.InputError, match=r"^An agent acts on a view"):
            golf_env.load_agent(agent, RULES).act(game.observe(0))
        with pytest.raises(golf_env.InputError, match=r"^Seat 1 has no move"):
            golf_env.load_agent(agent, RULES).act(game.view(1))


def test_an_agent_file_refuses_positions_of_another_grid_of_the_same_size() -> None:
    agent = golf_env.load_agent("champion", "mini")
    batch = golf_env.BatchEnv(golf_env.load_rules("mini", rows=1, columns=4), 2)
    with pytest.raises(golf_env.InputError, match="rows: 2 there, 1 here"):
        agent.act_batch(batch.positions())
    assert golf_env.NetworkAgent("copy", agent.model, "mini").rules == agent.rules
