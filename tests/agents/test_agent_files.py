"""What an agent file may be used for, and what happens to a bad one."""

import pickle
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import external_data_helper, helper, numpy_helper

import golf_env
from golf_env import AgentError, BatchEnv, InputError
from golf_env.agents import NetworkAgent
from golf_env.agents.networks.onnx_bytes import has_external_data
from tests.support import FIXTURES
from tests.support.cli import refusal

FIXTURE = FIXTURES / "agent-v1.onnx"  # one linear layer, for mini


def test_the_first_format_plays_a_game_and_survives_pickle():
    rules = golf_env.load_rules("mini")
    agent, game = (
        pickle.loads(pickle.dumps(golf_env.load_agent(FIXTURE, rules))),
        golf_env.Game(rules, seed=0),
    )
    while not game.over:
        game.step(agent.act(game.view(game.player)))
    assert (agent.info.rules, agent.info.encoding, agent.info.scores) == (rules, "features", "ranking")


def test_rules_that_it_does_not_fit_are_refused_with_the_difference():
    mini = golf_env.load_rules("mini")
    assert f"columns: {mini.columns} there, 3 here" in refusal("eval", FIXTURE, "--rules", "nine-card")
    assert "(players: 2 there, 3 here)" in refusal(
        "eval", FIXTURE, "--rules", "mini", "--players", 3, "--set", "decks=2"
    )
    with pytest.raises(InputError, match="ranks: '4 9 K' there"):
        golf_env.load_agent(FIXTURE, "nine-card")


def test_other_rules_of_the_same_shape_get_a_warning_and_holes_none():
    with pytest.warns(UserWarning, match="trained on other rules.*deck"):
        golf_env.load_agent(FIXTURE, golf_env.load_rules("mini", decks=2))
    with pytest.warns(UserWarning, match=r"worse \(points.K: 0 there, 1 here\)"):
        golf_env.load_agent(FIXTURE, golf_env.load_rules("mini", points={"K": 1}))
    with warnings.catch_warnings(action="error"):
        golf_env.load_agent(FIXTURE, golf_env.load_rules("mini", holes=5))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("format", "3", "newer version"),
        ("format", None, "metadata has no"),
        ("rules", "{", "rules are damaged"),
        ("rules", '{"preset": "nine-card"}', "inputs must be"),
        ("ranges", '{"max_turns": [1]}', "ranges are damaged"),
        ("ranges", '{"deck": [1, 2]}', "ranges are damaged"),
        ("encoding", "pixels", "Unknown encoding"),
    ],
)
def test_bad_metadata_is_named(key, value, message):
    model = onnx.load(FIXTURE)
    metadata = {entry.key: entry.value for entry in model.metadata_props} | {f"golf_env.{key}": value}
    helper.set_model_props(model, {name: text for name, text in metadata.items() if text})
    with pytest.raises(InputError, match=f"not a usable agent file.*{message}"):
        NetworkAgent("bad", model.SerializeToString())


def test_truncated_and_foreign_files_get_one_message():
    content, random = FIXTURE.read_bytes(), np.random.default_rng(0)
    cuts = [content[:length] for length in random.integers(len(content), size=20)]
    for bad in (b"", b"PK\3\4", content[:-1], *cuts, *(random.bytes(50) for _ in range(50))):
        with pytest.raises(InputError, match="not a usable agent file"):
            NetworkAgent("bad", bad)


def test_a_new_file_notices_damage_to_its_weights():
    content = (FIXTURES / "agent-v2.onnx").read_bytes()
    weights = max((it.raw_data for it in onnx.load_from_string(content).graph.initializer), key=len)
    with pytest.raises(InputError, match="checksum is wrong"):
        NetworkAgent("bad", content.replace(weights[:400], bytes(400)))


def test_what_onnxruntime_cannot_run_is_not_called_damaged():
    models = [onnx.load(FIXTURE) for _ in range(3)]
    models[0].opset_import[0].version, models[1].ir_version, models[2].graph.node[0].op_type = (
        999,
        999,
        "Zork",
    )
    for model, message in zip(
        models, ["too new.*Opset 999", "too new.*999", "cannot run.*Zork"], strict=True
    ):
        with pytest.raises(InputError, match=message):
            NetworkAgent("new", model.SerializeToString())


def test_a_file_that_gives_nan_is_named():
    model = onnx.load(FIXTURE)
    weight = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    weight.raw_data = np.full(weight.dims, np.nan, np.float32).tobytes()
    with pytest.raises(AgentError, match="Agent spoilt gave NaN"):
        NetworkAgent("spoilt", model.SerializeToString()).act_batch(BatchEnv("mini", 2).positions())


def test_weights_in_another_file_are_refused_even_where_they_could_be_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load(FIXTURE), "split.onnx", save_as_external_data=True, location="weights.bin")
    assert Path("weights.bin").stat().st_size
    assert "keeps weights in other files" in refusal("eval", "split.onnx", "--rules", "mini")


@pytest.mark.parametrize("external", [False, True])
def test_external_data_is_found_wherever_a_tensor_can_be(external):
    tensor = numpy_helper.from_array(np.zeros(1, np.float32), "weight")
    if external:
        external_data_helper.set_external_data(tensor, "weights.bin")
    sparse = helper.make_sparse_tensor(tensor, numpy_helper.from_array(np.zeros(1, np.int64)), [1])
    inner = onnx.GraphProto(initializer=[tensor])
    values = (tensor, [tensor], sparse, [sparse], inner, [inner])
    nodes = [helper.make_node("Any", [], [], value=value) for value in values]
    graphs = [inner, onnx.GraphProto(sparse_initializer=[sparse])]
    graphs += [onnx.GraphProto(node=[node]) for node in nodes]
    models = [onnx.ModelProto(graph=graph) for graph in graphs]
    models.append(onnx.ModelProto(functions=[onnx.FunctionProto(node=nodes[:1])]))
    assert {has_external_data(model.SerializeToString()) for model in models} == {external}


@pytest.mark.parametrize("text", [b"golf_env.format", b"players", b"observation", b"Gemm", b"scores"])
def test_an_agent_file_with_damaged_text_gets_one_message(text, capfd):
    model = FIXTURE.read_bytes()
    with pytest.raises(golf_env.InputError, match="mine is not a usable agent file"):
        golf_env.NetworkAgent("mine", model.replace(text, b"\xff" + text[1:]))
    assert not capfd.readouterr().out
