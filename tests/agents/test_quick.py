"""The compiled way to play a `td` network gives what onnxruntime does."""

import pickle

import numpy as np
import onnx
import pytest
import torch

from golf_env import BatchEnv, NetworkAgent, load_agent, load_rules
from golf_env.agents.champions import CHAMPIONS, champion_path, champion_rules
from golf_env.agents.networks.agent_file import CHECKSUM, AgentInfo
from golf_env.agents.networks.quick_network import QuickNetwork
from golf_training import export_agent
from golf_training.agents.export import finish_model
from golf_training.algorithms.td.network import AfterstateNetwork

SPECIALISTS = [
    rules for rules in map(champion_rules, sorted(CHAMPIONS.glob("*p.onnx"))) if rules.game == "golf"
]


def by_onnxruntime(path, rules=None):
    agent = NetworkAgent.from_file(path, rules)
    agent.quick = None
    return agent


@pytest.mark.parametrize("seed", range(8))
def test_a_network_of_any_shape_gives_what_its_matrices_do(seed):
    random = np.random.default_rng(seed)
    shared, widths = random.integers(40) * (seed % 2), random.integers(1, 150, random.integers(2, 6))
    inputs = [widths[0] + shared, *widths[1:-1]]
    layers = [
        (random.normal(size=shape).astype("f") / 8, random.normal(size=shape[1]).astype("f"))
        for shape in zip(inputs, widths[1:], strict=True)
    ]
    groups, contexts = np.sort(random.integers(9, size=30)), random.normal(size=(9, shared)).astype("f")
    rows = (random.integers(-2, 3, (6, widths[0])) / 3).astype("f")[random.integers(6, size=30)]
    expected = np.hstack([contexts[groups], rows])
    for depth, (matrix, bias) in enumerate(layers):
        expected = (np.maximum(expected, 0) if depth else expected) @ matrix + bias

    network = pickle.loads(pickle.dumps(QuickNetwork(layers)))
    whole = network(rows, groups, contexts)
    np.testing.assert_allclose(whole, expected, atol=1e-4)
    last = groups == groups[-1]
    assert (network(rows[last], groups[last], contexts) == whole[last]).all()  # whatever lies beside them
    assert network(rows[:0], groups[:0], contexts).shape == (0, widths[-1])


@pytest.mark.parametrize(
    "rules", [*SPECIALISTS, load_rules("crazy-nines", players=3)], ids=lambda it: it.brief()
)
def test_a_champion_scores_and_values_as_its_file_does(rules):
    quick, plain = load_agent("champion", rules), by_onnxruntime(champion_path(rules), rules)
    assert quick.quick and load_agent(champion_path(rules), rules).quick
    batch = BatchEnv(rules, 8, seed=0)
    for step in range(50):
        for positions in (batch.positions(), batch.positions(seats=[0] * 8)):
            np.testing.assert_allclose(quick.scores(positions), plain.scores(positions), atol=1e-3)
            np.testing.assert_allclose(quick.values(positions), plain.values(positions), atol=1e-3)
        batch.restart(
            batch.all_games[batch.advance(batch.all_games, batch.positions().random_actions(step)).done]
        )


def test_a_new_file_is_played_quickly_until_it_is_edited(tmp_path):
    torch.manual_seed(0)
    batch, path = BatchEnv("mini", 8, seed=0, encoding="afterstates"), tmp_path / "agent.onnx"
    export_agent(AfterstateNetwork(batch.layout, [20], [7, 5]), "mini", path, encoding="afterstates")
    quick, positions = load_agent(path), batch.positions()
    assert quick.quick
    np.testing.assert_allclose(quick.scores(positions), by_onnxruntime(path).scores(positions), atol=1e-4)

    model = onnx.load(path)
    next(it for it in model.graph.initializer if it.name == "unit").float_data[0] *= 2
    onnx.helper.set_model_props(
        model, {it.key: it.value for it in model.metadata_props if it.key != CHECKSUM}
    )
    onnx.save(model, path)
    np.testing.assert_allclose(load_agent(path).values(positions), 2 * quick.values(positions), atol=1e-4)


@pytest.mark.parametrize("changed", [0, -1], ids=["value", "scores"])
def test_a_network_that_only_borrows_the_names_is_run_as_it_is_written(changed):
    torch.manual_seed(0)
    batch = BatchEnv("mini", 8, seed=0, encoding="afterstates")
    model = AfterstateNetwork(batch.layout, [20], [7, 5]).golf_agent_graph()
    [node for node in model.graph.node if node.op_type == "Relu"][changed].op_type = "Tanh"
    content = finish_model(model, AgentInfo(batch.rules, "afterstates", "points"))
    assert NetworkAgent("tanh", content).quick is None
