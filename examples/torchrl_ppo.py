"""TorchRL's PPO learns Crazy Eights on a batch of tables. It needs `pip install torchrl`."""

import argparse

import gymnasium
import torch
from suit_network import SuitNetwork
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import DTypeCastTransform, GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import wildsuit

TABLES, ROLLOUT, EPOCHS, BATCH = 256, 2048, 2, 256

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=25 * ROLLOUT, help="to train for")
parser.add_argument("--games", type=int, default=20_000, help="to judge it by")
args = parser.parse_args()

tables = gymnasium.make_vec(
    "wildsuit/CrazyEights-v1",
    TABLES,
    autoreset_mode="Disabled",  # TorchRL resets the finished tables itself.
    mask_in_observation=True,
    opponent="simple",
    reward="win",
    skip_forced=True,
)
env = GymWrapper(tables, categorical_action_encoding=True)
env = env.append_transform(DTypeCastTransform(torch.int8, torch.bool, in_keys=["action_mask"]))
env.set_seed(0)
torch.manual_seed(0)

(width,) = tables.single_observation_space["observation"].shape
network = SuitNetwork()
values = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1))
actor = ProbabilisticActor(
    TensorDictModule(network, ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(values)
advantages = GAE(gamma=1.0, lmbda=0.6, value_network=critic, average_gae=True)
losses = ClipPPOLoss(actor, critic)
optimiser = torch.optim.Adam(losses.parameters(), lr=1e-3)

rollouts = Collector(
    env,
    actor,
    frames_per_batch=ROLLOUT,
    total_frames=args.steps,
    auto_register_policy_transforms=False,
)
for rollout in rollouts:
    with torch.no_grad():
        steps = advantages(rollout).flatten()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(steps)).split(BATCH):
            loss = losses(steps[rows])
            optimiser.zero_grad()
            (loss["loss_objective"] + loss["loss_critic"] + loss["loss_entropy"]).backward()
            optimiser.step()

# A module from observations to logits is an agent as it is.
result = wildsuit.evaluate(network, "random", games=args.games, seed=1)
low, high = result.win_rate_ci
print(f"Against random it wins {result.win_rate:.1%} ({low:.1%} to {high:.1%}).")
