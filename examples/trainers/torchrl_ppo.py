"""Train TorchRL's PPO on `mini`, with a masked distribution. Needs `pip install torchrl`."""

import torch
from shared import masked_env, measure
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

STEPS, ROLLOUT, MINIBATCH, EPOCHS = 8192, 512, 128, 4

torch.set_num_threads(1)  # a network this small gains nothing from more
torch.manual_seed(0)
env = GymWrapper(masked_env(), categorical_action_encoding=True)
env.set_seed(0)

features = env.observation_spec["observation"].shape[-1]
network = MLP(features, env.action_spec.n, num_cells=[64, 64])
actor = ProbabilisticActor(
    TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(features, 1, num_cells=[64, 64]))
advantage = GAE(gamma=1.0, lmbda=0.9, value_network=critic, average_gae=True)
objective = ClipPPOLoss(actor, critic)
optimiser = torch.optim.Adam(objective.parameters(), lr=3e-3)
collector = Collector(
    env, actor, frames_per_batch=ROLLOUT, total_frames=STEPS, auto_register_policy_transforms=True
)

for rollout in collector:
    with torch.no_grad():
        advantage(rollout)
    for _ in range(EPOCHS):
        for rows in torch.randperm(ROLLOUT).split(MINIBATCH):
            losses = objective(rollout[rows])
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()

measure("TorchRL", network)
