"""Tianshou's PPO learns Crazy Eights. It needs `pip install tianshou`."""

import argparse

import gymnasium
import numpy as np
import torch
from suit_network import SuitNetwork
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from torch import nn

import wildsuit

TABLES, ROLLOUT, EPOCHS, BATCH = 128, 2048, 2, 256

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=25 * ROLLOUT, help="to train for")
parser.add_argument("--games", type=int, default=20_000, help="to judge it by")
args = parser.parse_args()


def make_env():
    return gymnasium.make(
        "wildsuit/CrazyEights-v1",
        mask_in_observation=True,
        opponent="simple",
        reward="win",
        skip_forced=True,
    )


class Critic(nn.Sequential):
    def forward(self, seen):
        return super().forward(torch.as_tensor(seen.observation))


class Actor(nn.Sequential):
    def forward(self, seen, state=None, info=None):
        logits = super().forward(torch.as_tensor(seen.observation))
        return logits.masked_fill(torch.as_tensor(seen.action_mask == 0), -1e9), state


envs = DummyVectorEnv([make_env] * TABLES)
envs.seed(0)
np.random.seed(0)
torch.manual_seed(0)

(width,), actions = envs.observation_space[0]["observation"].shape, envs.action_space[0]
network = SuitNetwork()
values = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1))
ppo = PPO(
    policy=DiscreteActorPolicy(actor=Actor(network), action_space=actions),
    critic=Critic(values),
    optim=AdamOptimizerFactory(lr=1e-3),
    gamma=1.0,
    gae_lambda=0.6,
    max_batchsize=ROLLOUT,
)
ppo.run_training(
    OnPolicyTrainerParams(
        training_collector=Collector(ppo, envs, VectorReplayBuffer(ROLLOUT, TABLES)),
        max_epochs=1,
        epoch_num_steps=args.steps,
        collection_step_num_env_steps=ROLLOUT,
        update_step_num_repetitions=EPOCHS,
        batch_size=BATCH,
        show_progress=False,
    )
)

# A module from observations to logits is an agent as it is.
result = wildsuit.evaluate(network, "random", games=args.games, seed=1)
low, high = result.win_rate_ci
print(f"Against random it wins {result.win_rate:.1%} ({low:.1%} to {high:.1%}).")
