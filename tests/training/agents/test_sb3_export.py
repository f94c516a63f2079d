"""Exporting a stable-baselines3 zip: faithfully, without unpickling, or not at all."""

import io
import json
import pickle
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

import golf_env
from golf_env import InputError
from golf_training import GolfVecEnv
from golf_training.agents import sb3_export
from golf_training.agents.sb3_export import export_sb3_zip
from tests.support.cli import golf


class Doubled(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


def save(path, learner=MaskablePPO, env=None, **policy):
    model = learner("MlpPolicy", env or GolfVecEnv("nine-card", 8), policy_kwargs=policy, seed=0)
    for weight in model.policy.parameters():  # fresh logits are all near 0, which would hide a fault
        nn.init.normal_(weight, std=0.2)
    model.save(path)
    return model


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {member: change(members[member])}).items():
            archive.writestr(name, content)


def saved(value):
    torch.save(value, stream := io.BytesIO())
    return stream.getvalue()


def junk_pickles(text):
    return json.dumps(
        json.loads(
            text, object_hook=lambda table: table | {":serialized:": "junk"} if ":type:" in table else table
        )
    )


def real_positions(encoding):
    batch = golf_env.BatchEnv("nine-card", 10, seed=0)
    for step in range(100):
        yield batch.positions().observe(encoding)
        batch.step(batch.positions().random_actions(step))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my modèl.zip"


def refusal(path, rules="nine-card"):
    out = path.with_name("agent.onnx")
    with pytest.raises(InputError, match="Cannot export") as error:
        export_sb3_zip(path, rules, out)
    assert not out.exists()
    return str(error.value)


@pytest.mark.parametrize(
    ("learner", "encoding", "policy"),
    [
        (MaskablePPO, "features", {}),
        (MaskablePPO, "raw", {"net_arch": []}),
        (PPO, "features", {"net_arch": {"pi": [32, 16, 8], "vf": [4]}, "activation_fn": nn.ReLU}),
    ],
)
def test_the_file_gives_the_policys_logits_though_the_pickles_are_junk(path, learner, encoding, policy):
    policy = save(path, learner, GolfVecEnv(encoding=encoding), **policy).policy
    rewrite(path, "data", junk_pickles)
    for member in ("policy.optimizer.pth", "pytorch_variables.pth"):
        rewrite(path, member, lambda _: b"junk")
    export_sb3_zip(path, "nine-card", out := path.with_name("agent.onnx"), encoding)

    agent = golf_env.load_agent(out, "nine-card")
    observations, masks = map(np.concatenate, zip(*real_positions(encoding), strict=True))
    with torch.no_grad():
        features = policy.extract_features(torch.from_numpy(observations))
        logits = policy.action_net(policy.mlp_extractor.forward_actor(features)).numpy()
    for size in (1, 64):
        rows = [slice(first, first + size) for first in range(0, 1000, size)]
        scores = np.concatenate([agent.run("scores", observations[row], masks[row]) for row in rows])
        np.testing.assert_allclose(scores, np.where(masks, logits, -np.inf), rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("learner", "policy", "words"),
    [
        (DQN, {}, "not the MlpPolicy"),
        (PPO, {"features_extractor_class": Doubled}, "features extractor"),
        (PPO, {"activation_fn": nn.Softsign}, "Softsign"),
    ],
)
def test_what_cannot_be_rebuilt_is_refused(path, learner, policy, words):
    save(path, learner, GolfVecEnv("mini"), **policy)
    assert words in refusal(path, "mini")


def test_normalised_observations_are_refused(path):
    env = VecNormalize(GolfVecEnv("mini", 8))
    MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=1).learn(1).save(path)
    assert "VecNormalize" in refusal(path, "mini")


def test_gymnasiums_wrappers_show_in_the_bounds(path):
    wrappers, low, high = gymnasium.wrappers, np.float32(-1), np.float32(1)
    for wrap in (wrappers.NormalizeObservation, lambda env: wrappers.RescaleObservation(env, low, high)):
        save(path, env=wrap(gymnasium.make("golf/mini-v0")))
        assert "through a wrapper such as NormalizeObservation" in refusal(path, "mini")


def test_a_misfit_shows_the_difference(path):
    save(path, env=GolfVecEnv(encoding="afterstates"))
    assert "fits the encoding 'afterstates'" in refusal(path)
    assert "actions: 22 there, 12 here" in refusal(path, "mini")


def test_pickled_code_among_the_weights_never_runs(path):
    marker = path.with_name("ran")

    class Touch:
        def __reduce__(self):
            return marker.touch, ()

    save(path)
    for content in (saved({"action_net.weight": Touch()}), pickle.dumps(Touch())):
        rewrite(path, "policy.pth", lambda _, content=content: content)
        assert "damaged" in refusal(path)
    assert not marker.exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"action_net.bias": torch.zeros(3)}, "wrong shape"),
        ({"action_net.bias": torch.full((22,), torch.nan)}, "NaN"),
        ({"action_net.bias": torch.zeros(1).expand(10**12)}, "too large"),
        ({"log_std": torch.zeros(3)}, "log_std"),
    ],
)
def test_odd_weights_are_refused(path, change, words):
    weights = save(path).policy.state_dict()
    rewrite(path, "policy.pth", lambda _: saved(weights | change))
    assert words in refusal(path)


def test_damaged_and_oversized_zips_are_refused(path, monkeypatch):
    save(path)
    rewrite(path, "data", lambda _: b" " * 200_000)
    assert "settings are damaged" in refusal(path)
    monkeypatch.setattr(sb3_export, "MAX_UNZIPPED_BYTES", 100_000)
    assert "too large" in refusal(path)
    path.write_bytes(path.read_bytes()[:1000])
    assert "not a stable-baselines3 zip" in refusal(path)


def test_a_zip_of_other_rules_is_not_stamped_with_the_default_ones(tmp_path):
    env = golf_env.SingleSeatEnv("nine-card", points={"K": 60})
    MaskablePPO("MlpPolicy", env, policy_kwargs={"net_arch": [4]}).save(zipped := tmp_path / "model.zip")
    assert "Give the rules that it learnt" in golf("export", zipped, "--out", tmp_path / "agent.onnx").err
    assert not (tmp_path / "agent.onnx").exists()
